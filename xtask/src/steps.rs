//! A slow suite's steps, which can be run one at a time.

use std::time::Instant;

use anyhow::{Context, Result, ensure};

pub type NamedCheck = (&'static str, fn() -> Result<()>);

/// Runs them all, or only the one named.
pub fn run(steps: &[NamedCheck], only: Option<&str>) -> Result<()> {
    let names: Vec<_> = steps.iter().map(|(name, _)| *name).collect();
    ensure!(only.is_none_or(|only| names.contains(&only)), "there is no such step; there are {}", names.join(", "));
    for (name, step) in steps.iter().filter(|(name, _)| only.is_none_or(|only| only == *name)) {
        let start = Instant::now();
        step().with_context(|| format!("the step `{name}` failed"))?;
        println!("The step `{name}` passed in {} s.", start.elapsed().as_secs());
    }
    Ok(())
}

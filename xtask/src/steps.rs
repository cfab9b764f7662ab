//! A slow suite's steps, which can be run one at a time.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::shell::Run;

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

/// Runs a Rust test program, and fails unless it passes at least one test. A stale filter would pass none.
pub fn expect_tests(what: &str, tests: &mut Command) -> Result<()> {
    let report = tests.read()?;
    let result = report.lines().find(|line| line.starts_with("test result: ok.")).unwrap_or_default();
    ensure!(!result.is_empty() && !result.contains(" 0 passed"), "{report}\n{what} ran no test");
    println!("{what}: {result}");
    Ok(())
}

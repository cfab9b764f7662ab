//! Plays both samples for a hundred years, and fails if their memory grows.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::native::{Library, Linking};
use crate::shell::{Run, scratch};

pub fn run() -> Result<()> {
    let program = Library::release()?.link_with_sample("soak", Linking::Static, &scratch("soak")?)?;
    for sample in ["crowns", "colony"] {
        Command::new(&program).arg(sample).run().with_context(|| format!("soaking {sample}"))?;
    }
    // The same check must catch one byte leaked each day.
    let leaking = Command::new(&program).arg("leak").output()?;
    ensure!(leaking.status.code() == Some(2), "the soak did not notice a planted leak");
    Ok(())
}

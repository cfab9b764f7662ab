//! Plays the sample game for a hundred years, and fails if its memory grows.

use std::process::Command;

use anyhow::Result;

use crate::native::{Library, Linking};
use crate::shell::{Run, files, scratch};

pub fn run() -> Result<()> {
    let mut sources = files("examples/c", &["c"])?;
    sources.retain(|source| !source.ends_with("main.c"));
    sources.push("tests/native/soak.c".into());
    let program = Library::release()?.link(&sources, Linking::Static, scratch("soak")?.join("soak"))?;
    Command::new(&program).run()?;
    // The same check must catch the smallest leak that a day of the game could have.
    let leaking = Command::new(&program).arg("leak").output()?;
    anyhow::ensure!(leaking.status.code() == Some(2), "the soak did not notice a planted leak");
    Ok(())
}

//! The Godot addon's chores.

mod bench;
mod log;
mod package;
mod project;
mod suite;

pub use bench::bench;

use anyhow::{Result, bail};

pub fn test() -> Result<()> {
    suite::lint()?;
    suite::run_cases()?;
    package::run_manual()
}

pub fn dist() -> Result<()> {
    println!("Packed {}", package::pack()?.display());
    Ok(())
}

pub fn demo() -> Result<()> {
    bail!("there is no godot game yet")
}

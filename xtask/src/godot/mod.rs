//! The Godot addon's chores.

mod bench;
mod editor;
mod game;
mod log;
mod package;
mod project;
mod suite;

pub use bench::bench;

use anyhow::Result;

pub fn test() -> Result<()> {
    suite::lint()?;
    suite::run_cases()?;
    editor::test()?;
    game::test()?;
    package::run_manual()
}

pub fn dist() -> Result<()> {
    println!("Packed {}", package::pack()?.display());
    Ok(())
}

pub fn demo() -> Result<()> {
    game::demo()
}

//! The Godot addon's chores.

mod android;
mod bench;
mod editor;
mod export;
mod game;
mod log;
mod package;
mod project;
mod released;
mod suite;

pub use bench::bench;
pub use package::play_unpacked;
pub use project::{copy_addon, entry_symbol, library_folder};
pub use released::{store, test as run_released};

use anyhow::Result;

pub fn test() -> Result<()> {
    suite::lint()?;
    suite::run_cases()?;
    released::test(&crate::released::Mode::Check)?;
    editor::test()?;
    export::test()?;
    game::test()?;
    package::run_manual()
}

pub fn demo() -> Result<()> {
    game::demo()
}

//! The Godot addon's chores.

mod android;
mod bench;
mod colony;
mod editor;
mod export;
mod game;
mod log;
mod package;
mod project;
mod released;
mod suite;

pub use bench::bench;
pub use colony::{demo as colony_demo, play_unpacked as play_colony_unpacked};
pub use package::play_unpacked;
pub use project::{copy_addon, entry_symbol, library_folder};
pub use released::{store, test as run_released};

use anyhow::Result;

use crate::jobs::Job;

pub fn jobs() -> Result<Vec<Job>> {
    crate::shell::keel("")?;
    project::library()?;
    Ok(vec![
        Job::new("Godot: lint", 5, suite::lint),
        Job::new("Godot: cases", 20, suite::run_cases),
        Job::new("Godot: released clients", 8, || released::test(&crate::released::Mode::Check)),
        Job::new("Godot: editor", 30, editor::test),
        Job::new("Godot: exports", 30, export::test),
        Job::new("Godot: sample game", 30, game::test),
        Job::new("Godot: colony", 10, colony::test),
        Job::new("Godot: manual", 15, package::run_manual),
    ])
}

pub fn demo() -> Result<()> {
    game::demo()
}

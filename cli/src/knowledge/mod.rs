//! The commands for game data.

use keel_core::base::Result;

use crate::console::Console;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _: &mut Console) -> Result<()> {
        match self {}
    }
}

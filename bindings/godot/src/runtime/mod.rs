//! The runtime node, its worlds, and the scripts that it runs.

mod command;
mod debugger;
mod event;
mod forks;
mod game_mode;
mod host;
mod node;
mod notices;
mod players;
mod reload;
mod save_file;
mod saves;
mod scripts;
mod setup;
mod steps;
mod subsystem;
mod view;
mod warnings;
mod watch;
mod world;

pub use command::KeelCommand;
pub use node::KeelRuntime;
pub use world::{KeelWorld, WorldRef};

pub fn enums() -> Vec<crate::bridge::enums::Declaration> {
    vec![subsystem::Scope::declaration()]
}

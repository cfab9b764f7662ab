//! The runtime node, its worlds, and the scripts that it runs.

mod host;
mod messages;
mod node;
mod save_file;
mod saves;
mod scripts;
mod setup;
mod steps;
mod world;

pub use node::KeelRuntime;
pub use world::WorldRef;

pub fn enums() -> Vec<crate::bridge::enums::Declaration> {
    vec![
        node::Phase::declaration(),
        scripts::Scope::declaration(),
        scripts::StartMode::declaration(),
        scripts::Status::declaration(),
        messages::Kind::declaration(),
        world::Authority::declaration(),
    ]
}

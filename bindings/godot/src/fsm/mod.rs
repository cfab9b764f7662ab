//! State machines: baked ones, crowds, and the node for one character.

mod changes;
mod machine;
mod node;
mod population;

pub use population::KeelPopulation;

pub fn enums() -> Vec<crate::bridge::enums::Declaration> {
    vec![node::Stepping::declaration(), node::TimerUnit::declaration()]
}

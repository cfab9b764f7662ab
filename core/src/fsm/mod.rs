//! State machines for crowds.
//!
//! A [`Machine`] is baked from a being's `StateGroup` aspect. It steps [`Agents`] that live in the
//! caller's arrays, or those that a [`Population`] owns.

mod agents;
mod candidates;
mod definition;
mod explain;
mod graph;
mod hierarchy;
mod interpreter;
mod kernel;
pub mod limits;
mod machine;
mod migrate;
mod population;
mod read;

pub use agents::{Agents, Change, Report, SignalList, set_in_mask};
pub use definition::{Condition, ConditionList, Influence, Operator, Transition};
pub use explain::{Explanation, Judgement, Reason, Verdict};
pub use kernel::{Kernel, Signal, SignalType, SignalValue, Words, WordsMut};
pub use machine::{Machine, Route, StateInfo};
pub use population::Population;
pub use read::{ASPECT, check_machines};

//! State machines for crowds.
//!
//! A [`Machine`] is baked from a being's `StateGroup` aspect. It steps [`Agents`] that live in the
//! caller's arrays, or those that a [`Population`] owns. A [`RowMachine`] steps the rows of a table of rules.

mod agents;
mod candidates;
mod completion;
mod definition;
mod events;
mod explain;
mod formulas;
mod graph;
mod hierarchy;
mod interpreter;
mod kernel;
pub mod limits;
mod machine;
mod migrate;
mod number;
mod own_keys;
mod population;
mod read;
mod rows;

use agents::set_in_mask;
pub use agents::{Agents, Change, Report, SignalList};
pub use definition::{Condition, ConditionList, Influence, Operator, Transition};
pub use explain::{Explanation, Judgement, Reason, Verdict};
pub use formulas::Formula;
pub use kernel::{Kernel, Signal, SignalType, SignalValue, Words, WordsMut};
pub use machine::{Machine, Route, StateInfo};
pub use number::Number;
pub use population::Population;
pub use read::{ASPECT, check_machines};
pub use rows::{RowFault, RowMachine, RowMigration, RowScratch, SignalKind};

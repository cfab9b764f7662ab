//! What keeps a mod from hanging a game or taking all its memory.

pub use crate::syntax::MOST_NESTING;

/// The most steps of `range` in one run of a rule, an action or a call, and in one derived value.
pub const MOST_RANGE_STEPS: u64 = 1 << 24;
/// The most steps of all loops in one row's turn.
pub const MOST_STEPS: u64 = 1 << 27;
/// The most bytes of lists and texts that one row's turn holds at once.
pub const MOST_HELD_BYTES: usize = 1 << 28;
/// The most tables, with the hidden ones. It leaves the host some of a world's parts.
pub const MOST_TABLES: usize = 4000;
/// The most calls that wait.
pub const MOST_WAITING_CALLS: usize = 1 << 22;
/// How deep formulas nest, through all the functions, columns and hooks that they use.
pub const MOST_DEPTH: u32 = 400;
/// How many operations one pass through a formula or a rule may come to, with all that it calls.
pub const MOST_OPERATIONS: u64 = 1 << 24;
/// The most events that one run emits.
pub const MOST_EMITS: u64 = 1 << 20;
/// The most faults and prints that wait for the host.
pub const MOST_REPORTS: usize = 4096;
/// The most errors that a check lists.
pub const MOST_ERRORS: usize = 200;
pub use super::value::MOST_VALUE_DEPTH;
/// The most bytes in a host's formula.
pub const LONGEST_FORMULA: usize = 1 << 16;
/// The most writes that the history of a cell lists.
pub const MOST_LISTED_WRITES: usize = 1000;
/// The most rows in a page of a table.
pub const MOST_PAGE_ROWS: usize = 10_000;

//! What one machine or population may hold.

/// States in a machine.
pub const MOST_STATES: usize = 65_535;
/// Transitions in a machine.
pub const MOST_TRANSITIONS: usize = 65_535;
/// Signals and distinct formulas in a machine.
pub const MOST_SIGNALS: usize = 4096;
/// Events in a machine.
pub const MOST_EVENTS: usize = 4096;
/// Levels of states within states.
pub const MOST_LEVELS: u32 = 1024;
/// The longest `after`. Timers count on to twice this, and stop there.
pub const LONGEST_AFTER: u32 = i32::MAX as u32;
/// Transitions, conditions and influences, each counted once for every state that it applies in.
pub const MOST_BAKED_TERMS: usize = 1 << 22;
/// With `runToCompletion`: events that wait for one agent's next step.
pub const MOST_QUEUED_EVENTS: usize = 32;
/// With `runToCompletion`: transitions in a row with no event and no time between them.
pub const MOST_CHAINED: usize = 256;
/// With `runToCompletion`: transitions of one agent in a step.
pub const MOST_CHANGES_OF_AGENT: usize = 65_536;
/// With `runToCompletion`: transitions of all agents in a step.
pub const MOST_CHANGES: usize = 1 << 24;
/// Machines in a population.
pub const MOST_MACHINES: usize = 256;
/// Bytes of signals, states, timers, history, events, masks and changes in a population.
pub const MOST_POPULATION_BYTES: u64 = 1 << 33;

//! Agents that live in the caller's arrays.

use keel_core::fsm::limits::MOST_SIGNALS;
use keel_core::fsm::{Agents, Change, Report, Signal, SignalList, SignalType, Words, WordsMut};
use keel_core::refuse;

use super::machine::{KeelMachine, MACHINES};
use crate::abi::array::*;
use crate::abi::{
    KEEL_ERROR_BUFFER_TOO_SMALL, KeelStatus, Out, OutStructs, Outcome, Refusal, growable, null, read_structs,
    required_struct,
};

/// Agents in the caller's own arrays, which may be fields of one array of structs and need not be aligned.
///
/// A stride is the bytes from one agent to the next, and zero means that they lie side by side. A `*_words` is how
/// many `uint32_t` each agent has there; it must reach that of `KeelMachineInfo`. What the machine does not use may
/// stay zero. In a mask, the state or event with id `n` is bit `(n - 1) % 32` of word `(n - 1) / 32`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelAgents {
    /// `sizeof(KeelAgents)`.
    pub struct_size: u32,
    /// How many agents there are.
    pub count: u32,
    /// The words of each agent's timers.
    pub timer_words: u32,
    /// The words of each agent's history.
    pub history_words: u32,
    /// The words of each mask of events.
    pub event_words: u32,
    /// The words of each mask of viable states.
    pub viable_words: u32,
    /// Each agent's state, read and written. An agent in state 0 is started, and then stepped.
    pub states: *mut u32,
    /// The stride of `states`.
    pub state_stride: usize,
    /// An array for each of the machine's signals, in the order of their ids, of any `KEEL_TYPE_*`. It has a value
    /// for each agent, or one value that all share.
    pub signals: *const KeelArray,
    /// How many arrays `signals` has.
    pub signal_count: usize,
    /// Each agent's timers, read and written. They mean nothing to the caller.
    pub timers: *mut u32,
    /// The stride of `timers`.
    pub timer_stride: usize,
    /// Each agent's history, read and written. It means nothing to the caller.
    pub history: *mut u32,
    /// The stride of `history`.
    pub history_stride: usize,
    /// Null, or each agent's mask of the events that it gets in this step. The caller clears it afterwards. With
    /// `runToCompletion` the words are no mask, but the ids of the events in order, up to the first 0.
    pub events: *const u32,
    /// The stride of `events`.
    pub event_stride: usize,
    /// Null, or each agent's mask of the states that it may target.
    pub viable: *const u32,
    /// The stride of `viable`.
    pub viable_stride: usize,
    /// Null, or one mask of the states that any agent may target. With both masks, a target needs both bits.
    pub viable_for_all: *const u32,
    /// `sizeof(KeelArray)`. Zero takes it from the `struct_size` of the first of `signals`.
    pub signal_array_size: usize,
}

/// A transition that an agent took.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelStateChange {
    /// `sizeof(KeelStateChange)`.
    pub struct_size: u32,
    /// The agent's index in a batch, or its id in a population.
    pub agent: u32,
    /// The state before, or 0 if a reload took that state away.
    pub from_state: u32,
    /// The state after, which is `from_state` again for some transitions with `reenter`.
    pub to_state: u32,
    /// The transition's id, or 0 after a reload.
    pub transition: u32,
    /// Zero.
    pub reserved: u32,
    /// The winning score plus `priorityTier * tierScale`, for ranking one machine against another.
    pub score: f64,
}
growable!(KeelAgents, KeelStateChange);

/// Writes changes to the output `(changes, capacity, stride, needed)`.
#[inline]
pub(super) unsafe fn write_changes(
    (first, capacity, stride, needed): (*mut KeelStateChange, usize, usize, *mut usize),
    count: usize,
    changes: impl Iterator<Item = Change>,
) -> Outcome {
    let out = OutStructs::new(first, capacity, stride, needed, "changes")?;
    let mut changes = changes.map(|Change { agent, from, to, transition, score }| KeelStateChange {
        agent,
        from_state: from,
        to_state: to,
        transition,
        score,
        ..Default::default()
    });
    if stride != size_of::<KeelStateChange>() || count > capacity {
        return out.set_from((0..count).map(|_| changes.next().unwrap_or_default()));
    }
    // Writing whole structs directly is faster than the general copy, which handles any size of struct.
    changes.take(count).enumerate().for_each(|(index, change)| first.add(index).write_unaligned(change));
    Out::optional(needed).set(count)
}

/// The stride of `count` runs of `width` words.
#[inline]
fn checked_stride(first: *const u32, stride: usize, count: usize, width: u32, name: &str) -> Outcome<usize> {
    let size = (width as usize).saturating_mul(size_of::<u32>());
    let stride = if stride == 0 { size } else { stride };
    if first.is_null() && count > 0 && width > 0 {
        return Err(null(name));
    } else if stride < size || count.checked_mul(stride).is_none_or(|all| all > isize::MAX as usize) {
        refuse!(InvalidArgument, "`{name}` cannot have {count} times {width} words, {stride} bytes apart");
    }
    Ok(stride)
}

impl KeelAgents {
    /// A batch with only the arrays that a step writes.
    #[inline]
    unsafe fn memory<'a>(&self) -> Outcome<Agents<'a>> {
        let count = self.count as usize;
        let words = |first: *mut u32, stride, width, name| -> Outcome<_> {
            Ok(WordsMut::from_raw(
                first.cast(),
                checked_stride(first, stride, count, width, name)?,
                count,
                width as usize,
            ))
        };
        Ok(Agents {
            count,
            states: words(self.states, self.state_stride, 1, "states")?,
            timers: words(self.timers, self.timer_stride, self.timer_words, "timers")?,
            history: words(self.history, self.history_stride, self.history_words, "history")?,
            ..Agents::default()
        })
    }

    #[inline]
    unsafe fn push_signals(&self, signals: &mut SignalList<'_>) -> Outcome {
        if self.signal_count > MOST_SIGNALS {
            refuse!(LimitExceeded, "a machine has at most {MOST_SIGNALS} signals");
        }
        let size = match self.signal_array_size {
            0 if self.signal_count > 0 && !self.signals.is_null() => {
                self.signals.cast::<u32>().read_unaligned() as usize
            }
            size => size,
        };
        for array in read_structs(self.signals, self.signal_count, size, "signals")? {
            let array = array?;
            Array::from_struct(array, "signals")?;
            let (number, width) = match array.element_type {
                KEEL_TYPE_U8 => (SignalType::U8, 1),
                KEEL_TYPE_U16 => (SignalType::U16, 2),
                KEEL_TYPE_U32 => (SignalType::U32, 4),
                KEEL_TYPE_U64 => (SignalType::U64, 8),
                KEEL_TYPE_I32 => (SignalType::I32, 4),
                KEEL_TYPE_I64 => (SignalType::I64, 8),
                KEEL_TYPE_F32 => (SignalType::F32, 4),
                KEEL_TYPE_F64 => (SignalType::F64, 8),
                _ => (SignalType::Fixed, 8),
            };
            let (stride, count) =
                if array.count == 1 { (0, usize::MAX) } else { (array.stride.max(width), array.count) };
            signals.push(Signal::from_raw(array.data.cast(), stride, count, number));
        }
        Ok(())
    }
}

/// Checks the caller's batch, and calls `work` with it.
#[inline]
pub(super) unsafe fn with_agents(agents: *const KeelAgents, work: impl FnOnce(&Agents<'_>) -> Outcome) -> Outcome {
    let given = required_struct(agents, "agents")?;
    let mask = |first: *const u32, stride, count, width, name| {
        let view = |stride| Words::from_raw(first.cast(), stride, count, width as usize);
        (!first.is_null()).then(|| checked_stride(first, stride, count, width, name).map(view)).transpose()
    };
    let (count, mut signals) = (given.count as usize, SignalList::new());
    given.push_signals(&mut signals)?;
    work(&Agents {
        signals: &signals,
        events: mask(given.events, given.event_stride, count, given.event_words, "events")?,
        viable: mask(given.viable, given.viable_stride, count, given.viable_words, "viable")?,
        viable_for_all: mask(given.viable_for_all, 0, 1, given.viable_words, "viable_for_all")?,
        ..given.memory()?
    })
}

/// The optional output `(changes, capacity, stride, change_count)`.
struct Changes {
    first: *mut KeelStateChange,
    capacity: usize,
    stride: usize,
    count: *mut usize,
}

impl Changes {
    /// Runs work that reports at most `most` changes. The room is checked first, as work cannot be undone.
    #[inline]
    unsafe fn collect(
        self,
        most: impl FnOnce() -> keel_core::base::Result<usize>,
        work: impl FnOnce(Report<'_>) -> keel_core::base::Result<()>,
    ) -> Outcome {
        let Self { first, capacity, stride, count } = self;
        if first.is_null() && capacity == 0 && count.is_null() {
            return Ok(work(None)?);
        }
        OutStructs::new(first, capacity, stride, count, "changes")?;
        let most = if first.is_null() { 0 } else { most()? };
        if capacity < most {
            Out::optional(count).set(most)?;
            let message = format!("`changes` has room for {capacity}, but the agents may make {most} changes");
            return Err(Refusal::new(KEEL_ERROR_BUFFER_TOO_SMALL, message));
        }
        let (mut written, mut outcome) = (0, Ok(()));
        work(Some(&mut |changes| {
            if capacity > 0 && outcome.is_ok() {
                let room =
                    (first.wrapping_byte_add(written * stride), capacity - written, stride, std::ptr::null_mut());
                outcome = write_changes(room, changes.len(), changes.iter().copied());
            }
            written += changes.len();
        }))?;
        outcome.and_then(|()| Out::optional(count).set(written))
    }
}

/// Adds `elapsed` units to the timers of each agent (1 counts steps), and takes at most one transition for each. It
/// runs on the calling thread, takes no lock and copies no array, so jobs may step different agents of one machine at once.
///
/// `changes` may be null, or gets the transitions in the order of the agents; it needs room for every agent, or the call
/// gives `KEEL_ERROR_BUFFER_TOO_SMALL`. `change_count` may be null. `KEEL_ERROR_NOT_FOUND` if an agent's state is not
/// the machine's, and `KEEL_ERROR_INVALID_ARGUMENT` if an array is too short or the machine has a `when`.
///
/// With `runToCompletion` an agent may take several transitions. If `changes` is too small for them, nothing is stepped
/// and `change_count` gets their number. `KEEL_ERROR_LIMIT_EXCEEDED` if an agent would not come to rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_machine_step(
    machine: KeelMachine,
    agents: *const KeelAgents,
    elapsed: u32,
    changes: *mut KeelStateChange,
    capacity: usize,
    stride: usize,
    change_count: *mut usize,
) -> KeelStatus {
    MACHINES.with(machine, |machine| {
        let changes = Changes { first: changes, capacity, stride, count: change_count };
        with_agents(agents, |agents| {
            changes.collect(|| machine.most_changes(agents, elapsed), |report| machine.step(agents, elapsed, report))
        })
    })
}

/// After a reload, writes to `agents` the states, timers and history of `old_agents`, who ran `old_machine`, matching
/// them by name. The two may share memory if each agent stays where it is. An agent whose state is gone goes to the
/// default, and is listed in `changes` as coming from state 0. The outputs are those of `keel_machine_step`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_machine_migrate(
    machine: KeelMachine,
    agents: *const KeelAgents,
    old_machine: KeelMachine,
    old_agents: *const KeelAgents,
    changes: *mut KeelStateChange,
    capacity: usize,
    stride: usize,
    change_count: *mut usize,
) -> KeelStatus {
    MACHINES.with(machine, |machine| {
        let (old_machine, agents) = (MACHINES.get(old_machine)?, required_struct(agents, "agents")?.memory()?);
        let old_agents = required_struct(old_agents, "old_agents")?.memory()?;
        let changes = Changes { first: changes, capacity, stride, count: change_count };
        changes.collect(|| Ok(agents.count), |report| machine.migrate(&agents, &old_machine, &old_agents, report))
    })
}

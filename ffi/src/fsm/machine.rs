//! Baking a machine, and asking about it.

use std::ffi::c_char;
use std::sync::Arc;

use keel_core::base::BeingId;
use keel_core::fsm::{Machine, StateInfo, check_machines};
use keel_core::refuse;

use crate::abi::{Buffer, KeelStatus, Out, OutStruct, Registry, TextBuffer, growable, guard, text};
use crate::diagnostics::{KeelDiagnostics, collect_diagnostics};
use crate::knowledge::{KNOWLEDGE, KeelKnowledge};

/// A baked state machine. It is immutable, holds no agent, and outlives the knowledge that it came from.
/// Its states, signals, events and transitions have ids from 1, which are the same in every process.
pub type KeelMachine = u64;

pub(crate) static MACHINES: Registry<Arc<Machine>> = Registry::new(0x20, "machine");

/// The name of the machine's being.
pub const KEEL_MACHINE_TEXT_NAME: u32 = 0;
/// The machine's `groupId`, or else its name.
pub const KEEL_MACHINE_TEXT_GROUP_ID: u32 = 1;
/// The machine as a Mermaid state diagram.
pub const KEEL_MACHINE_TEXT_GRAPH: u32 = 2;

/// The size of a machine, and of what an agent needs to run it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelMachineInfo {
    /// `sizeof(KeelMachineInfo)`.
    pub struct_size: u32,
    /// How many states there are.
    pub state_count: u32,
    /// How many signals there are.
    pub signal_count: u32,
    /// How many events there are.
    pub event_count: u32,
    /// How many transitions there are.
    pub transition_count: u32,
    /// The `defaultState`.
    pub default_state: u32,
    /// Where a new agent begins: the default state, and on through `initial` children.
    pub start_state: u32,
    /// The `uint32_t` words of timers that an agent needs.
    pub timer_words: u32,
    /// The words of history that an agent needs.
    pub history_words: u32,
    /// The words in a mask of events, or with `runToCompletion` in a list of them.
    pub event_words: u32,
    /// The words in a mask of viable states.
    pub viable_words: u32,
    /// How many levels the deepest state has, and so the most exits, or entries, of a change.
    pub depth: u32,
    /// `priorityTier * tierScale`, which reported scores include.
    pub tier_score: f64,
    /// How many distinct `when` formulas there are. Only rules can step a machine that has any.
    pub formula_count: u32,
    /// 1 if it has `runToCompletion`.
    pub runs_to_completion: u32,
}

/// A state's place in the hierarchy.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelStateInfo {
    /// `sizeof(KeelStateInfo)`.
    pub struct_size: u32,
    /// The state around it, or 0.
    pub parent: u32,
    /// The child that entering it goes on to, or 0.
    pub initial: u32,
    /// 1 if entering it goes on to the child last active.
    pub history: u32,
    /// 1 for a top state.
    pub depth: u32,
}
growable!(KeelMachineInfo, KeelStateInfo);

/// Bakes the `StateGroup` aspect of a being. The caller destroys the machine. `KEEL_ERROR_NOT_FOUND` if the being
/// has no such aspect; `KEEL_ERROR_BAD_DATA` if it has errors, which `diagnostics` (or zero) lists with the warnings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_machine_create_from_knowledge(
    knowledge: KeelKnowledge,
    being: u32,
    diagnostics: KeelDiagnostics,
    machine: *mut KeelMachine,
) -> KeelStatus {
    guard(|| {
        let (knowledge, machine) = (KNOWLEDGE.get(knowledge)?, Out::new(machine, "machine")?);
        let baked = collect_diagnostics(diagnostics, |found| Ok(Machine::bake(&knowledge, BeingId(being), found)?))?;
        machine.set(MACHINES.insert(Arc::new(baked))?)
    })
}

/// Lists in `diagnostics` what baking every machine of a knowledge would. `KEEL_ERROR_BAD_DATA` if one has an error.
#[unsafe(no_mangle)]
pub extern "C" fn keel_knowledge_check_machines(knowledge: KeelKnowledge, diagnostics: KeelDiagnostics) -> KeelStatus {
    guard(|| {
        let knowledge = KNOWLEDGE.get(knowledge)?;
        collect_diagnostics(diagnostics, |found| {
            check_machines(&knowledge, found);
            Ok(found.refuse_on_error()?)
        })
    })
}

/// Destroys a machine's handle. Populations that run the machine go on.
#[unsafe(no_mangle)]
pub extern "C" fn keel_machine_destroy(machine: KeelMachine) -> KeelStatus {
    MACHINES.destroy(machine)
}

/// The size of a machine, and of what an agent needs to run it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_machine_get_info(machine: KeelMachine, info: *mut KeelMachineInfo) -> KeelStatus {
    MACHINES.with(machine, |machine| {
        OutStruct::new(info, "info")?.set(KeelMachineInfo {
            state_count: machine.state_count(),
            signal_count: machine.signals().len() as u32,
            event_count: machine.events().len() as u32,
            transition_count: machine.transitions().len() as u32,
            default_state: machine.default_state(),
            start_state: machine.start_state(),
            timer_words: machine.timer_count() as u32,
            history_words: machine.history_count() as u32,
            event_words: machine.event_words() as u32,
            viable_words: machine.viable_words() as u32,
            depth: machine.depth(),
            tier_score: machine.tier_score(),
            formula_count: machine.formulas().len() as u32,
            runs_to_completion: machine.runs_to_completion().into(),
            ..Default::default()
        })
    })
}

/// One of a machine's texts, chosen by a `KEEL_MACHINE_TEXT_*`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_machine_get_text(
    machine: KeelMachine,
    which: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    MACHINES.with(machine, |machine| {
        let buffer = TextBuffer::new(buffer, capacity, needed)?;
        match which {
            KEEL_MACHINE_TEXT_NAME => buffer.set(machine.name()),
            KEEL_MACHINE_TEXT_GROUP_ID => buffer.set(machine.group_id()),
            KEEL_MACHINE_TEXT_GRAPH => buffer.set(&machine.to_mermaid()),
            _ => refuse!(InvalidArgument, "{which} is no KEEL_MACHINE_TEXT_*"),
        }
    })
}

/// The id of a state. `KEEL_ERROR_NOT_FOUND` if the machine has none of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_machine_find_state(
    machine: KeelMachine,
    name: *const c_char,
    name_length: usize,
    state: *mut u32,
) -> KeelStatus {
    MACHINES
        .with(machine, |machine| Out::new(state, "state")?.set(machine.find_state(text(name, name_length, "name")?)?))
}

/// The name of a state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_machine_get_state_name(
    machine: KeelMachine,
    state: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    MACHINES.with(machine, |machine| TextBuffer::new(buffer, capacity, needed)?.set(machine.state_name(state)?))
}

/// The id of a signal. `KEEL_ERROR_NOT_FOUND` if the machine has none of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_machine_find_signal(
    machine: KeelMachine,
    name: *const c_char,
    name_length: usize,
    signal: *mut u32,
) -> KeelStatus {
    MACHINES.with(machine, |machine| {
        Out::new(signal, "signal")?.set(machine.find_signal(text(name, name_length, "name")?)?)
    })
}

/// The name of a signal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_machine_get_signal_name(
    machine: KeelMachine,
    signal: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    MACHINES.with(machine, |machine| TextBuffer::new(buffer, capacity, needed)?.set(machine.signal_name(signal)?))
}

/// The id of an event. `KEEL_ERROR_NOT_FOUND` if the machine has none of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_machine_find_event(
    machine: KeelMachine,
    name: *const c_char,
    name_length: usize,
    event: *mut u32,
) -> KeelStatus {
    MACHINES
        .with(machine, |machine| Out::new(event, "event")?.set(machine.find_event(text(name, name_length, "name")?)?))
}

/// The name of an event.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_machine_get_event_name(
    machine: KeelMachine,
    event: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    MACHINES.with(machine, |machine| TextBuffer::new(buffer, capacity, needed)?.set(machine.event_name(event)?))
}

/// A state's place in the hierarchy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_machine_get_state_info(
    machine: KeelMachine,
    state: u32,
    info: *mut KeelStateInfo,
) -> KeelStatus {
    MACHINES.with(machine, |machine| {
        let StateInfo { parent, initial, history, depth } = machine.state_info(state)?;
        OutStruct::new(info, "info")?.set(KeelStateInfo {
            parent,
            initial,
            history: history.into(),
            depth,
            ..Default::default()
        })
    })
}

/// The value of one of the game's own keys in a state, or else in the nearest state around it that has the key. It
/// is a value id of `knowledge`, or 0 if there is none. `KEEL_ERROR_NOT_FOUND` if that has no machine of this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_machine_get_state_value(
    machine: KeelMachine,
    knowledge: KeelKnowledge,
    state: u32,
    key: *const c_char,
    key_length: usize,
    value: *mut u32,
) -> KeelStatus {
    MACHINES.with(machine, |machine| {
        let (knowledge, key, value) =
            (KNOWLEDGE.get(knowledge)?, text(key, key_length, "key")?, Out::new(value, "value")?);
        value.set(machine.state_value(&knowledge, state, key)?.map_or(0, |found| found.id().0))
    })
}

/// The states that a change leaves, innermost first, and after them those that it enters, outermost first. The
/// first `exit_count` are the exits. `from_state` is 0 for an agent that starts, and `to_state` for one that ends.
/// `transition` may be 0, and matters only if it has `reenter`. Twice the machine's `depth` is always room enough.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_machine_list_exits_and_entries(
    machine: KeelMachine,
    from_state: u32,
    to_state: u32,
    transition: u32,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
    exit_count: *mut usize,
) -> KeelStatus {
    MACHINES.with(machine, |machine| {
        let (buffer, exit_count) = (Buffer::new(buffer, capacity, needed)?, Out::new(exit_count, "exit_count")?);
        let route = machine.route(from_state, to_state, transition)?;
        let states = route.exits().chain(route.entries());
        buffer.claim(states.clone().count())?.write(0, states);
        exit_count.set(route.exits().count())
    })
}

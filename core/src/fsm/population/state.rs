//! A population in saves, snapshots and hashes. Each machine's numbers are written with the names
//! behind them, so that a load after the data has changed can match them anew.

use std::collections::BTreeSet;

use super::member::Member;
use super::memory::{Memory, PerAgent, clear_bits};
use super::{Population, check_size};
use crate::base::Result;
use crate::base::codec::{FieldType, Losses, State, StateReader, StateWriter};
use crate::base::names::same;
use crate::fsm::limits::{MOST_EVENTS, MOST_STATES};
use crate::fsm::migrate::{Layout, Migration};
use crate::fsm::{Change, Machine};
use crate::refuse;

const LAYOUT_COLUMNS: [&str; 3] = ["parents", "timers", "history"];

impl State for Population {
    fn write_state(&self, out: &mut StateWriter<'_>) {
        out.group("agents", |out| self.table.write_state(out));
        out.group("machines", |out| {
            self.members.iter().for_each(|member| out.group(member.machine.name(), |out| member.write(out)));
        });
    }

    /// A machine that the state lacks starts afresh for every agent.
    fn read_state(&mut self, input: StateReader<'_>, losses: &mut Losses) -> Result<()> {
        self.table.read_state(input.group("agents")?, losses)?;
        let count = self.agents().len();
        check_size(self.machines(), count)?;
        let mut unread = [true; crate::fsm::limits::MOST_MACHINES];
        for saved in input.group("machines")?.fields() {
            let saved = saved?;
            let named = self.machines().position(|machine| same(machine.name(), saved.name));
            let renamed = |machine: &Machine| machine.definition.former_names.iter().any(|name| same(name, saved.name));
            match named.or_else(|| self.machines().position(|machine| renamed(machine))) {
                Some(index) if std::mem::take(&mut unread[index]) => {
                    self.members[index].read(saved.group()?, count, losses)?;
                }
                _ => losses.missing("state machine", saved.name),
            }
        }
        for (member, unread) in self.members.iter_mut().zip(unread) {
            if unread {
                losses.added("state machine", member.machine.name());
                member.set_changes([]);
                member.memory = Memory::new(&member.machine, count);
            }
        }
        Ok(())
    }
}

impl Member {
    fn write(&self, out: &mut StateWriter<'_>) {
        let (machine, memory) = (&self.machine, &self.memory);
        out.group("layout", |out| {
            out.names("states", machine.states());
            out.names("events", machine.events());
            LAYOUT_COLUMNS
                .iter()
                .zip(machine.layout_columns())
                .for_each(|(name, column)| out.values_from(name, column));
        });
        out.tracked("state", &memory.states);
        out.tracked("timers", &memory.timers.words);
        out.tracked("history", &memory.history.words);
        out.tracked("events", &memory.masks.events.words);
        match memory.masks.blocked {
            0 => out.values::<u32>("viable", &[]),
            _ => out.tracked("viable", &memory.masks.viable.words),
        }
        out.values("viable_for_all", &memory.masks.viable_for_all);
        if !out.is_version_1() && self.changes().len() > 0 {
            out.tracked("changes", &self.recorded_changes());
        }
    }

    fn read(&mut self, input: StateReader<'_>, count: usize, losses: &mut Losses) -> Result<()> {
        let (machine, layout) = (&*self.machine.clone(), input.group("layout")?);
        if is_layout_of(machine, layout)? {
            self.read_changes(input, machine.states().len(), |change| known_transition(change, machine))?;
            return read_memory(&mut self.memory, input, count, machine.states().len());
        }
        let old = read_layout(layout)?;
        let width = |slots: &[u32]| slots.iter().copied().max().unwrap_or(0) as usize;
        let (events, viable) = (old.events.len().div_ceil(32), old.states.len().div_ceil(32));
        let mut saved = Memory::with_widths(width(&old.timers), width(&old.history), events, viable);
        read_memory(&mut saved, input, count, old.states.len())?;
        let (memory, gone) = saved.migrated(&old, machine);
        for state in gone.displaced.iter().map(|&(_, state)| state as usize).collect::<BTreeSet<_>>() {
            losses.missing("state", &format!("{}.{}", machine.name(), old.states[state - 1]));
        }
        for (event, _) in old.events.iter().zip(gone.events).filter(|pair| pair.1) {
            losses.missing("pending event", &format!("{}.{event}", machine.name()));
        }
        self.memory = memory;
        // Transitions have no names to be matched by. An agent that was moved has a state to enter, as in a reload.
        let renamed = Migration::new(&old, machine).states;
        self.read_changes(input, old.states.len(), |change| {
            let [from, to] = [change.from, change.to].map(|state| renamed[state as usize]);
            Change { from, to: if to == 0 { machine.start_state() } else { to }, transition: 0, ..change }
        })
    }

    /// Takes the changes of the last step before the save, of a machine with so many states.
    fn read_changes(&mut self, input: StateReader<'_>, states: usize, adapt: impl Fn(Change) -> Change) -> Result<()> {
        let Some(saved) = input.find("changes")? else {
            self.set_changes([]);
            return Ok(());
        };
        saved.array_as::<u32>(FieldType::U32)?.with_values(|words| {
            let changes = words.bytes().chunks_exact(size_of::<Change>()).map(bytemuck::pod_read_unaligned::<Change>);
            if !input.is_snapshot() && changes.clone().any(|change| change.from.max(change.to) as usize > states) {
                refuse!(Corrupt, "a saved change is of a state that its machine lacks");
            }
            self.set_changes(changes.map(adapt));
            Ok(())
        })
    }
}

fn known_transition(change: Change, machine: &Machine) -> Change {
    let is_known = change.transition as usize <= machine.definition.transitions.len();
    Change { transition: if is_known { change.transition } else { 0 }, ..change }
}

fn is_layout_of(machine: &Machine, layout: StateReader<'_>) -> Result<bool> {
    let mut equal = layout.texts("states")?.eq(machine.states()) && layout.texts("events")?.eq(machine.events());
    for (name, column) in LAYOUT_COLUMNS.iter().zip(machine.layout_columns()) {
        equal &= layout.values::<u32>(name)?.iter().eq(column);
    }
    Ok(equal)
}

fn read_layout(layout: StateReader<'_>) -> Result<Layout<'_>> {
    let states: Vec<_> = layout.texts("states")?.take(MOST_STATES + 1).collect();
    let events: Vec<_> = layout.texts("events")?.take(MOST_EVENTS + 1).collect();
    if states.len() > MOST_STATES || events.len() > MOST_EVENTS {
        refuse!(Corrupt, "a saved machine has more states or events than a machine can");
    }
    let column = |name: &str, highest: usize| -> Result<Vec<u32>> {
        let column = layout.exactly::<u32>(name, states.len() + 1)?;
        if column.iter().any(|number| number as usize > highest) {
            refuse!(Corrupt, "the saved `{name}` of a machine do not fit its states");
        }
        Ok(column.iter().collect())
    };
    let [parents, timers, history] = LAYOUT_COLUMNS;
    let (parents, timers) = (column(parents, states.len())?, column(timers, states.len() + 1)?);
    Ok(Layout { parents, timers, history: column(history, states.len())?, states, events })
}

/// Fills memory that has the saved widths.
fn read_memory(memory: &mut Memory, input: StateReader<'_>, count: usize, state_count: usize) -> Result<()> {
    input.array("state", count)?.copy_to(&mut memory.states);
    let is_unknown = |state: &u32| state.wrapping_sub(1) as usize >= state_count;
    if !input.is_snapshot() && memory.states.iter().any(is_unknown) {
        refuse!(Corrupt, "a saved agent is in a state that its machine lacks");
    }
    let masks = &mut memory.masks;
    input.exactly("viable_for_all", masks.viable.width)?.copy_to(&mut masks.viable_for_all);
    let read = |name: &str, array: &mut PerAgent, count: usize| {
        input.array(name, count.saturating_mul(array.width)).map(|saved| saved.copy_to(&mut array.words))
    };
    read("timers", &mut memory.timers, count)?;
    read("history", &mut memory.history, count)?;
    if read("events", &mut masks.events, count)? {
        masks.has_events = masks.events.words.iter().fold(0, |any, word| any | word) != 0;
    }
    let has_masks = !input.field("viable")?.array_as::<u32>(FieldType::U32)?.is_empty();
    if read("viable", &mut masks.viable, if has_masks { count } else { 0 })? {
        masks.blocked = clear_bits(&masks.viable.words);
    }
    Ok(())
}

//! A population in saves, snapshots and hashes. Each machine's numbers are written with the names
//! behind them, so that a load after the data has changed can match them anew.

use std::borrow::Cow;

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
/// The length of each queue of events. Only a machine with `runToCompletion` writes it.
const QUEUE: &str = "queue";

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
            if machine.runs_to_completion() {
                out.values(QUEUE, &[machine.event_words() as u32]);
            }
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
            read_memory(&mut self.memory, input, count, machine.states().len())?;
            let is_unknown = |&event: &u32| event as usize > machine.events().len();
            if machine.runs_to_completion()
                && !input.is_snapshot()
                && self.memory.masks.has_events
                && self.memory.masks.events.words.iter().any(is_unknown)
            {
                refuse!(Corrupt, "a saved agent waits for an event that its machine lacks");
            }
            return Ok(());
        }
        let old = read_layout(layout)?;
        let (events, viable) = (old.event_format().words(), old.states.len().div_ceil(32));
        let mut saved = Memory::with_widths(old.timer_count(), old.history_count(), events, viable);
        read_memory(&mut saved, input, count, old.states.len())?;
        let (memory, gone) = saved.migrated(&old, machine);
        gone.report(&old, machine, losses);
        self.memory = memory;
        // Transitions have no names, so saved changes cannot be matched to new ones. As in a reload, list only the
        // agents that were moved.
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
    equal &= layout.find(QUEUE)?.is_some() == machine.runs_to_completion();
    for (name, column) in LAYOUT_COLUMNS.iter().zip(machine.layout_columns()) {
        equal &= layout.values::<u32>(name)?.iter().eq(column);
    }
    Ok(equal)
}

fn read_layout(layout: StateReader<'_>) -> Result<Layout<'_>> {
    let states: Vec<_> = layout.texts("states")?.take(MOST_STATES + 1).map(Cow::from).collect();
    let events: Vec<_> = layout.texts("events")?.take(MOST_EVENTS + 1).map(Cow::from).collect();
    let column = |name| layout.values::<u32>(name).map(|column| column.iter().take(MOST_STATES + 2).collect());
    let [parents, timers, history] = LAYOUT_COLUMNS.map(column);
    let queue = layout.find(QUEUE)?.is_some();
    let read = Layout { states, events, queue, parents: parents?, timers: timers?, history: history? };
    read.check().map(|()| read)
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

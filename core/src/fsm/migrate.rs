//! Migrates agents to another version of their machine, matching states by name or former name.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::definition::GROUP;
use super::events::EventFormat;
use super::limits::{MOST_EVENTS, MOST_LEVELS, MOST_STATES};
use super::{Agents, Change, Machine, Report};
use crate::base::Result;
use crate::base::codec::Losses;
use crate::refuse;

/// The part of a machine that a save keeps, which gives meaning to the agents' stored numbers.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Layout<'a> {
    pub states: Vec<Cow<'a, str>>,
    pub events: Vec<Cow<'a, str>>,
    /// Whether pending events are a queue rather than a mask.
    pub queue: bool,
    /// By state id, from the group on.
    pub parents: Vec<u32>,
    /// Likewise: 0, or one more than the index of the state's timer.
    pub timers: Vec<u32>,
    /// Likewise for its history.
    pub history: Vec<u32>,
}

impl Layout<'_> {
    /// Refuses a saved layout that no machine can have.
    pub fn check(&self) -> Result<()> {
        let count = self.states.len();
        if count > MOST_STATES || self.events.len() > MOST_EVENTS {
            refuse!(Corrupt, "a saved machine has more states or events than a machine can");
        }
        let columns =
            [("parents", &self.parents, count), ("timers", &self.timers, count + 1), ("history", &self.history, count)];
        for (name, column, highest) in columns {
            if column.len() != count + 1 || column.iter().any(|&number| number as usize > highest) {
                refuse!(Corrupt, "the saved `{name}` of a machine do not fit its states");
            }
        }
        Ok(())
    }

    pub fn timer_count(&self) -> usize {
        self.timers.iter().copied().max().unwrap_or(0) as usize
    }

    pub fn history_count(&self) -> usize {
        self.history.iter().copied().max().unwrap_or(0) as usize
    }

    pub fn event_format(&self) -> EventFormat {
        EventFormat { count: self.events.len(), is_queue: self.queue }
    }
}

/// What agents lost in a migration to a new version of their machine.
#[derive(Default)]
pub(super) struct MigrationLosses {
    /// The index and old state of each agent whose state is gone.
    pub displaced: Vec<(usize, u32)>,
    /// The old ids of pending events.
    events: BTreeSet<u32>,
}

impl MigrationLosses {
    pub fn report(&self, old: &Layout<'_>, machine: &Machine, losses: &mut Losses) {
        for state in self.displaced.iter().map(|&(_, state)| state as usize).collect::<BTreeSet<_>>() {
            losses.missing("state", &format!("{}.{}", machine.name(), old.states[state - 1]));
        }
        for &event in &self.events {
            losses.missing("pending event", &format!("{}.{}", machine.name(), old.events[event as usize - 1]));
        }
    }
}

impl Machine {
    /// The parents, timers and history of its [`Layout`].
    pub(super) fn layout_columns(&self) -> [impl ExactSizeIterator<Item = u32>; 3] {
        [0, 1, 2].map(|column| {
            (0..self.state_count() + 1).map(move |state| {
                let node = self.tree.node(state);
                [Some(node.parent), node.timer.map(|slot| slot + 1), node.history.map(|slot| slot + 1)][column]
                    .unwrap_or(0)
            })
        })
    }

    pub(super) fn layout(&self) -> Layout<'_> {
        let [parents, timers, history] = self.layout_columns().map(Iterator::collect);
        let (states, events) = (self.states().map(Cow::from).collect(), self.events().map(Cow::from).collect());
        Layout { states, events, queue: self.runs_to_completion(), parents, timers, history }
    }

    /// Writes to `agents` the states, timers and history of `old_agents`, who ran `old`. The two may share memory
    /// if each agent stays where it is. One whose state is gone goes to the default, and is reported as coming from 0.
    pub fn migrate(
        &self,
        agents: &Agents<'_>,
        old: &Self,
        old_agents: &Agents<'_>,
        mut report: Report<'_>,
    ) -> Result<()> {
        self.check_memory(agents).and(old.check_memory(old_agents))?;
        if agents.count != old_agents.count {
            refuse!(InvalidArgument, "{} agents cannot become {}", old_agents.count, agents.count);
        }
        (0..agents.count).try_for_each(|index| old.state_at(old_agents, index).map(drop))?;
        Migration::new(&old.layout(), self).carry(old_agents, agents, |index, _| {
            report.iter_mut().for_each(|report| report(&mut [self.displacement(index as u32)]));
        });
        Ok(())
    }

    pub(super) fn displacement(&self, agent: u32) -> Change {
        Change { agent, to: self.start_state(), ..Change::default() }
    }
}

pub(super) struct Migration<'a> {
    old: &'a Layout<'a>,
    machine: &'a Machine,
    /// The new id of each old state, or 0.
    pub states: Vec<u32>,
}

impl<'a> Migration<'a> {
    pub fn new(old: &'a Layout<'a>, machine: &'a Machine) -> Self {
        let found = old.states.iter().map(|name| machine.definition.state_or_renamed(name).unwrap_or(0));
        Self { old, machine, states: [GROUP].into_iter().chain(found).collect() }
    }

    /// Adds one agent's pending events to its new words, by name.
    pub fn carry_events(&self, from: &[u32], to: &mut [u32], gone: &mut MigrationLosses) {
        for old in self.old.event_format().pending(from) {
            let event = self.machine.event_id(&self.old.events[old as usize - 1]);
            if !event.is_some_and(|event| self.machine.event_format().add(to, event)) {
                gone.events.insert(old);
            }
        }
    }

    /// `displaced` gets the index and the old state of each agent whose state is gone.
    pub fn carry(&self, from: &Agents<'_>, to: &Agents<'_>, mut displaced: impl FnMut(usize, u32)) {
        let (machine, tree) = (self.machine, &self.machine.tree);
        let renamed = |state: u32| self.states.get(state as usize).copied().unwrap_or(0);
        let both_remember = self.states.iter().zip(&self.old.history).filter_map(|(&state, &old_slot)| {
            Some((state, old_slot.checked_sub(1)? as usize, tree.node(state).history? as usize))
        });
        let both_remember: Vec<_> = both_remember.collect();
        let (mut timers, mut history) = (vec![0; machine.timer_count()], vec![0; machine.history_count()]);
        for index in 0..to.count {
            let old_state = from.states.get(index, 0);
            timers.fill(0);
            history.fill(0);
            for &(parent, old_slot, slot) in &both_remember {
                let child = renamed(from.history.get(index, old_slot));
                history[slot] = if tree.node(child).parent == parent { child } else { 0 };
            }
            // A state that has gained children is entered further, as any parent is.
            let state = match renamed(old_state) {
                _ if old_state == 0 => 0,
                0 => {
                    displaced(index, old_state);
                    machine.start_state()
                }
                state => tree.enter(state, |_| 0),
            };
            // A saved layout may be forged, so its parents may never reach the group.
            let lineage =
                std::iter::successors(Some(old_state), |&at| (at != GROUP).then(|| self.old.parents[at as usize]));
            for ancestor in lineage.take(MOST_LEVELS as usize + 1) {
                let (now, old_slot) = (renamed(ancestor), self.old.timers[ancestor as usize].checked_sub(1));
                let stays_active = (now != GROUP || ancestor == GROUP) && tree.contains(now, state);
                if let (true, Some(old_slot), Some(slot)) = (stays_active, old_slot, tree.node(now).timer) {
                    timers[slot as usize] = from.timers.get(index, old_slot as usize);
                }
            }
            to.states.set(index, 0, state);
            timers.iter().enumerate().for_each(|(slot, &timer)| to.timers.set(index, slot, timer));
            history.iter().enumerate().for_each(|(slot, &child)| to.history.set(index, slot, child));
        }
    }
}

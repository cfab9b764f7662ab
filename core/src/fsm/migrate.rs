//! Carries agents over, by name or former name, to another version of their machine.

use super::definition::GROUP;
use super::limits::MOST_LEVELS;
use super::{Agents, Change, Machine, Report};
use crate::base::Result;

/// What gives meaning to an agent's numbers: the part of a machine that a save keeps.
#[derive(PartialEq)]
pub(super) struct Layout<'a> {
    pub states: Vec<&'a str>,
    pub events: Vec<&'a str>,
    /// By state id, from the group on.
    pub parents: Vec<u32>,
    /// Likewise: 0, or one more than the index of the state's timer.
    pub timers: Vec<u32>,
    /// Likewise for its history.
    pub history: Vec<u32>,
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
        Layout { states: self.states().collect(), events: self.events().collect(), parents, timers, history }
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
            crate::refuse!(InvalidArgument, "{} agents cannot become {}", old_agents.count, agents.count);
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

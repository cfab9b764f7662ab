//! Agents whose states, timers, history and signals Keel owns.

mod member;
mod memory;
mod reload;
mod state;

use std::ops::Range;
use std::sync::Arc;

use member::Member;
use memory::Memory;
use smallvec::SmallVec;

use super::interpreter::Agent;
use super::limits::{MOST_MACHINES, MOST_POPULATION_BYTES};
use super::{Agents, Change, Explanation, Machine, set_in_mask};
use crate::base::Result;
use crate::base::names::{NameTable, same};
use crate::base::tracked::ChangeLog;
use crate::table::{ColumnId, ColumnType, Part, Table};
use crate::{error, refuse};

/// Agents that each run the same machines side by side. A machine is addressed by its index.
///
/// The agents are the rows of a [`Table`], with a column for each signal, and a read-only column
/// `NAME.state` for each machine. Machines share signals and events by name.
#[derive(Clone, Debug)]
pub struct Population {
    table: Table,
    members: Vec<Member>,
    /// Those of all machines.
    events: NameTable,
}

impl Population {
    /// A population with no agents yet.
    pub fn new(machines: impl IntoIterator<Item = Arc<Machine>>) -> Result<Self> {
        let machines: Vec<_> = machines.into_iter().take(MOST_MACHINES + 1).collect();
        if machines.is_empty() {
            refuse!(InvalidArgument, "a population needs a machine");
        } else if machines.len() > MOST_MACHINES {
            refuse!(LimitExceeded, "a population runs at most {MOST_MACHINES} machines");
        }
        let mut table = Table::default();
        for (index, machine) in machines.iter().enumerate() {
            if machines[..index].iter().any(|earlier| same(earlier.name(), machine.name())) {
                refuse!(AlreadyExists, "machine `{}` is listed twice", machine.name());
            }
            table.add_built_in(&format!("{}.state", machine.name()), ColumnType::Int32)?;
        }
        let members =
            machines.into_iter().map(|machine| Member::new(machine.clone(), Memory::new(&machine, 0), &mut table));
        let members: Vec<_> = members.collect::<Result<_>>()?;
        Ok(Self { table, events: events_of(&members), members })
    }

    /// The machines, by index.
    pub fn machines(&self) -> impl ExactSizeIterator<Item = &Arc<Machine>> + Clone {
        self.members.iter().map(|member| &member.machine)
    }

    /// One of the machines.
    pub fn machine(&self, machine: usize) -> Result<&Arc<Machine>> {
        self.member(machine).map(|member| &member.machine)
    }

    /// The agents' ids, in the order of the table's rows.
    pub fn agents(&self) -> &[u32] {
        self.table.ids()
    }

    /// Adds agents in the default states, with their columns' first values. Their ids are never used again.
    pub fn spawn(&mut self, count: usize) -> Result<Range<u32>> {
        check_size(self.machines(), self.agents().len().saturating_add(count))?;
        let spawned = self.table.add_rows(count)?;
        let count = self.agents().len();
        self.members.iter_mut().for_each(|member| member.memory.grow(count, member.machine.start_state()));
        Ok(spawned)
    }

    /// The table's column of a signal.
    pub fn find_signal(&self, name: &str) -> Result<ColumnId> {
        let column = self.table.find_column(name)?;
        self.table.signals(column).map(|_| column)
    }

    /// The population's id for an event of any of its machines. The first machine's ids are its own.
    pub fn find_event(&self, name: &str) -> Result<u32> {
        let missing =
            || error!(NotFound, "no machine here has an event `{name}`").suggesting(name, self.events.candidates());
        self.events.find(name).map(|index| index + 1).ok_or_else(missing)
    }

    /// Sends an event to some agents, or to all, for the next step of each machine that knows it.
    pub fn send_event(&mut self, event: u32, agents: Option<&[u32]>) -> Result<()> {
        let name =
            self.events.get(event.wrapping_sub(1)).ok_or_else(|| error!(NotFound, "there is no event {event}"))?;
        self.check_agents(agents.unwrap_or_default())?;
        for Member { machine, memory, .. } in self.members.iter().filter(|it| it.machine.runs_to_completion()) {
            let Some(own) = machine.event_id(name) else { continue };
            // An agent that is listed twice gets the event twice.
            let mut listed: SmallVec<[usize; 64]> = indexes(&self.table, agents).collect();
            listed.sort_unstable();
            if let Some(full) = listed.chunk_by(usize::eq).find(|run| run.len() > memory.masks.room_in_queue(run[0])) {
                return Err(machine.full_queue(own).within(format_args!("agent {}", self.table.ids()[full[0]])));
            }
        }
        for Member { machine, memory, .. } in &mut self.members {
            if let Some(own) = machine.event_id(name) {
                indexes(&self.table, agents).for_each(|index| memory.masks.send(machine, index, own));
            }
        }
        Ok(())
    }

    /// Allows or forbids a state as a target, in the masks of some agents or else in the one that all share.
    /// A target is viable if both masks allow it.
    pub fn set_viable(&mut self, machine: usize, state: u32, agents: Option<&[u32]>, viable: bool) -> Result<()> {
        self.machine(machine)?.state_name(state)?;
        self.check_agents(agents.unwrap_or_default())?;
        let masks = &mut self.members[machine].memory.masks;
        match agents {
            Some(_) => masks.set_viable(self.table.ids().len(), indexes(&self.table, agents), state, viable),
            None => drop(set_in_mask(&mut masks.viable_for_all, state, viable)),
        }
        Ok(())
    }

    /// Moves some agents, or all, as a transition with `reenter` would. It is not listed among the changes.
    pub fn set_state(&mut self, machine: usize, state: u32, agents: Option<&[u32]>) -> Result<()> {
        self.machine(machine)?.state_name(state)?;
        self.check_agents(agents.unwrap_or_default())?;
        let Member { machine, memory, .. } = &mut self.members[machine];
        let move_all = |batch: &Agents<'_>| {
            for index in 0..batch.count {
                let (agent, from) = (Agent { machine, agents: batch, index }, batch.states.get(index, 0));
                let kept = machine.tree.shared_ancestor(machine.tree.node(state).parent, from);
                agent.land(agent.travel(from, kept, state), machine.tree.node(kept).timers_in_use);
            }
        };
        match agents {
            Some(_) => indexes(&self.table, agents).for_each(|index| memory.with_agent(index, move_all)),
            None => move_all(&memory.agents()),
        }
        Ok(())
    }

    /// Steps every machine of every agent once. A large crowd is shared among Keel's threads. If an agent of a
    /// machine with `runToCompletion` would not come to rest, the step is refused and nothing changes.
    pub fn step(&mut self, elapsed: u32) -> Result<()> {
        self.members.iter_mut().try_for_each(|member| member.dry_run(&self.table, elapsed))?;
        self.members.iter_mut().try_for_each(|member| member.step(&self.table, elapsed))
    }

    /// The transitions of the last step, in the order that the rows had. After a [reload](Self::reload), the
    /// agents that it moved. They are part of the state.
    pub fn changes(&self, machine: usize) -> Result<impl ExactSizeIterator<Item = Change> + Clone> {
        self.member(machine).map(Member::changes)
    }

    /// Makes `copy` hold the [`changes`](Self::changes), which is faster than collecting them.
    pub fn copy_changes(&self, machine: usize, copy: &mut Vec<Change>) -> Result<()> {
        self.member(machine).map(|member| member.copy_changes(copy))
    }

    /// Every agent's current state, in the order of [`agents`](Self::agents).
    pub fn states(&self, machine: usize) -> Result<&[u32]> {
        self.member(machine).map(|member| &member.memory.states[..])
    }

    /// One agent's current state.
    #[inline]
    pub fn state_of(&self, machine: usize, agent: u32) -> Result<u32> {
        Ok(self.states(machine)?[self.index_of(agent)?])
    }

    /// The agents for which a state is active, as their current state or an ancestor of it, in row order.
    pub fn agents_in(&self, machine: usize, state: u32) -> Result<impl Iterator<Item = u32> + Clone> {
        let Member { machine, memory, .. } = self.member(machine)?;
        machine.state_name(state)?;
        let agents = self.agents().iter().zip(memory.states.iter());
        Ok(agents.filter(move |&(_, &current)| machine.tree.contains(state, current)).map(|(&agent, _)| agent))
    }

    /// Judges an agent as the next step of `elapsed` would, and changes nothing.
    pub fn explain(&self, machine: usize, agent: u32, elapsed: u32) -> Result<Explanation<'_>> {
        self.member(machine)?.explain(&self.table, self.index_of(agent)?, elapsed)
    }

    /// Refuses unless each id names an agent.
    pub fn check_agents(&self, agents: &[u32]) -> Result<()> {
        agents.iter().try_for_each(|&agent| self.index_of(agent).map(drop))
    }

    #[inline]
    fn member(&self, machine: usize) -> Result<&Member> {
        let missing = || error!(NotFound, "there is no index {machine} among {} machines", self.members.len());
        self.members.get(machine).ok_or_else(missing)
    }

    #[inline]
    fn index_of(&self, agent: u32) -> Result<usize> {
        self.table.index_of(agent).ok_or_else(|| error!(NotFound, "there is no agent {agent}"))
    }
}

impl Part for Population {
    fn kind(&self) -> &'static str {
        "population"
    }

    fn tables(&self) -> &[Table] {
        std::slice::from_ref(&self.table)
    }

    fn tables_mut(&mut self) -> &mut [Table] {
        std::slice::from_mut(&mut self.table)
    }

    fn reload(&mut self, reload: &mut crate::table::Reload<'_>) -> Result<()> {
        self.reload_in_world(reload)
    }

    fn edition(&self) -> usize {
        self.machines().fold(0, |sum, machine| sum.wrapping_add(Arc::as_ptr(machine).addr()))
    }

    fn can_drop_rows(&self) -> bool {
        true
    }

    /// Swap-removes the agents.
    fn drop_rows(&mut self, agents: &[u32]) -> Result<()> {
        self.check_agents(agents)?;
        self.table
            .remove_rows(agents, |index| self.members.iter_mut().for_each(|member| member.memory.swap_remove(index)))
    }

    fn built_in_log(&self, _: u32, built_in: u32) -> Option<&dyn ChangeLog> {
        Some(&self.members[built_in as usize].memory.states)
    }

    fn read_built_in(&self, _: u32, built_in: u32, start: usize, out: &mut [i64]) {
        let states = &self.members[built_in as usize].memory.states[start..];
        out.iter_mut().zip(states).for_each(|(cell, &state)| *cell = state.into());
    }
}

/// The indexes of checked agents, or of all.
fn indexes<'a>(table: &'a Table, agents: Option<&'a [u32]>) -> impl Iterator<Item = usize> {
    let everyone = 0..if agents.is_none() { table.ids().len() } else { 0 };
    everyone.chain(agents.unwrap_or_default().iter().filter_map(|&agent| table.index_of(agent)))
}

fn events_of(members: &[Member]) -> NameTable {
    let mut events = NameTable::default();
    members.iter().flat_map(|member| member.machine.events()).for_each(|name| _ = events.intern(name));
    events
}

fn check_size<'a>(machines: impl Iterator<Item = &'a Arc<Machine>>, count: usize) -> Result<()> {
    let bytes = machines.map(|machine| {
        let masks = machine.event_words() + machine.viable_words();
        let words = 1 + machine.signals().len() + machine.timer_count() + machine.history_count() + masks;
        (words * size_of::<u32>() + size_of::<Change>()) as u64
    });
    if bytes.sum::<u64>().saturating_mul(count as u64) > MOST_POPULATION_BYTES {
        refuse!(
            LimitExceeded,
            "{count} agents would need more than a population's limit of {MOST_POPULATION_BYTES} bytes"
        );
    }
    Ok(())
}

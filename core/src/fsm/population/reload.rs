//! Moves a population to the machines of another knowledge.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::member::Member;
use super::{Population, check_size, events_of};
use crate::base::codec::Losses;
use crate::base::names::same;
use crate::base::{Diagnostic, Diagnostics, Place, Result};
use crate::fsm::migrate::Migration;
use crate::fsm::{ASPECT, Change, Machine};
use crate::knowledge::Knowledge;
use crate::refuse;
use crate::table::Reload;

impl Population {
    /// Bakes each machine again from `knowledge`. Agents keep their states, timers, history, events and masks by
    /// name. Those whose state is gone go to the default: each such state is a warning, each such agent is listed
    /// among the [changes](Self::changes) as coming from state 0, and their number is returned.
    ///
    /// Ids of states and events may change; those of agents and columns do not. A refusal changes nothing.
    pub fn reload(&mut self, knowledge: &Knowledge, diagnostics: &mut Diagnostics) -> Result<usize> {
        let bake = |old: &Arc<Machine>| {
            let being =
                knowledge.find_being_or_renamed(old.name()).map_or_else(|| knowledge.require_being(old.name()), Ok);
            Machine::bake(knowledge, being?, diagnostics).map(Arc::new)
        };
        let baked = self.machines().map(bake).collect();
        self.take_machines(baked, false, diagnostics, &mut Losses::default())
    }

    /// As [`reload`](Self::reload), for a world. A machine that did not come from the world's knowledge stays, and so
    /// does one that is gone from it, which is a loss.
    pub(super) fn reload_in_world(&mut self, reload: &mut Reload<'_>) -> Result<()> {
        let Reload { old, new, losses, diagnostics } = reload;
        let bake = |machine: &Arc<Machine>| {
            let holder = |knowledge: &Knowledge| {
                knowledge
                    .find_being_or_renamed(machine.name())
                    .filter(|&being| knowledge.aspect(being, ASPECT).is_some())
            };
            match (old.map(holder), holder(new)) {
                (Some(Some(_)) | None, Some(being)) => return Machine::bake(new, being, diagnostics).map(Arc::new),
                (Some(Some(_)), None) => losses.missing("state machine", machine.name()),
                (Some(None), _) | (None, None) => {}
            }
            Ok(Arc::clone(machine))
        };
        let baked = self.machines().map(bake).collect();
        self.take_machines(baked, true, diagnostics, losses).map(drop)
    }

    /// All machines are baked before any refusal, so that the diagnostics are complete.
    fn take_machines(
        &mut self,
        baked: Vec<Result<Arc<Machine>>>,
        keeps_changes: bool,
        diagnostics: &mut Diagnostics,
        losses: &mut Losses,
    ) -> Result<usize> {
        let machines: Vec<_> = baked.into_iter().collect::<Result<_>>()?;
        for (index, machine) in machines.iter().enumerate() {
            if machines[..index].iter().any(|earlier| same(earlier.name(), machine.name())) {
                refuse!(AlreadyExists, "two of the population's machines are now `{}`", machine.name());
            }
        }
        check_size(machines.iter(), self.agents().len())?;

        let (mut table, mut members, mut warnings) = (self.table.clone(), Vec::new(), Vec::new());
        for (old, machine) in self.members.iter_mut().zip(machines) {
            let layout = old.machine.layout();
            let (memory, gone) = old.memory.migrated(&layout, &machine);
            gone.report(&layout, &machine, losses);
            let mut counts = BTreeMap::<u32, usize>::new();
            gone.displaced.iter().for_each(|&(_, state)| *counts.entry(state).or_default() += 1);
            for (state, count) in counts {
                let (name, start) = (machine.name(), machine.source_name(machine.start_state()));
                let state = old.machine.source_name(state);
                let message =
                    format!("machine `{name}` has lost the state `{state}`; agents moved to `{start}`: {count}");
                warnings.push(Diagnostic::warning("state-gone", Place::default(), message));
            }
            let mut member = Member::new(machine.clone(), memory, &mut table)?;
            let renamed = Migration::new(&layout, &machine).states;
            let transitions = |machine: &Machine| machine.definition.transitions.len();
            let is_alike = layout == machine.layout() && transitions(&old.machine) == transitions(&machine);
            let kept = old.changes().filter(|_| keeps_changes).map(|change| {
                let [from, to] = [change.from, change.to].map(|state| renamed[state as usize]);
                Change { from, to, transition: if is_alike { change.transition } else { 0 }, ..change }
            });
            let displaced = gone.displaced.iter().map(|&(index, _)| machine.displacement(table.ids()[index]));
            member.set_changes(kept.filter(|change| change.to != 0).chain(displaced));
            members.push(member);
        }
        diagnostics.extend(warnings);
        *self = Self { table, events: events_of(&members), members };
        Ok(self.members.iter().map(|member| member.changes().len()).sum())
    }
}

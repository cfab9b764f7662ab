//! Moves a store, its baselines and its world's snapshots to another knowledge.

use std::sync::Arc;

use super::parts::{Beings, Parts};
use super::{Store, loans};
use crate::base::codec::{Losses, Snapshot, StateReader, StateWriter};
use crate::base::{BeingId, Diagnostics, Result, names};
use crate::knowledge::Knowledge;
use crate::table::{ColumnType, Part};

/// A change of knowledge, as a [`Part`] sees it.
pub struct Reload<'a> {
    /// What the world had, if anything.
    pub old: Option<&'a Knowledge>,
    /// What it gets.
    pub new: &'a Arc<Knowledge>,
    /// What the part uses and the new knowledge lacks.
    pub losses: Losses,
    /// The faults of the new data.
    pub diagnostics: Diagnostics,
}

impl<'a> Reload<'a> {
    fn new(old: Option<&'a Knowledge>, new: &'a Arc<Knowledge>) -> Self {
        Self { old, new, losses: Losses::default(), diagnostics: Diagnostics::default() }
    }

    /// A copy of a part under the new knowledge.
    fn copy_of(&mut self, part: &dyn Part) -> Result<Arc<dyn Part>> {
        let mut copy = part.duplicate();
        let part = unshared(&mut copy);
        // A cache of new ids, by old id.
        let mut moved = vec![None; self.old.map_or(0, |old| old.being_count() as usize + 1)];
        let mut new_id = |id: u32| {
            let Some(name) = self.old.and_then(|old| old.being_name(BeingId(id))) else { return id };
            *moved[id as usize].get_or_insert_with(|| {
                let found = self.new.find_being_or_renamed(name);
                found.ok_or_else(|| self.losses.missing("being", name)).unwrap_or(BeingId::NONE).0
            })
        };
        for table in part.tables_mut() {
            table.translate_ids(|item| item.scalar == ColumnType::Being, &mut new_id);
        }
        part.reload(self).map(|()| copy)
    }

    /// Converts an earlier state of a part to the new knowledge. `scratch` is a copy of the part under the old one.
    fn past_of(&mut self, scratch: &mut Arc<dyn Part>, past: StateReader<'_>) -> Result<Snapshot> {
        unshared(scratch).read_state(past, &mut Losses::default())?;
        let part = self.copy_of(&**scratch)?;
        Ok(StateWriter::lone_snapshot(|out| part.write_state(out)))
    }
}

fn unshared(copy: &mut Arc<dyn Part>) -> &mut dyn Part {
    Arc::get_mut(copy).expect("nobody else has a new copy")
}

/// A store's parts under a new knowledge, beside the old ones.
pub(crate) struct Reloading<'a> {
    old: &'a Parts,
    old_knowledge: Option<Arc<Knowledge>>,
    knowledge: &'a Arc<Knowledge>,
    /// The parts that will take over.
    pub next: Parts,
    /// By index, a copy of each part under the old knowledge and one under the new, for passing snapshots through.
    scratch: Vec<Option<[Arc<dyn Part>; 2]>>,
    /// What the new knowledge lacks.
    pub losses: Losses,
}

impl Parts {
    /// The parts by name, and then those that are set aside.
    fn all_indexes(&self) -> impl Iterator<Item = usize> {
        let is_aside = |index: &usize| self.entries[*index].is_some() && !self.by_name.contains(index);
        self.by_name.iter().copied().chain((0..self.entries.len()).filter(is_aside))
    }
}

impl Store {
    /// Converts the parts to another knowledge and shows the result to `decide`, which commits it by returning true.
    pub(crate) fn reload(
        &self,
        knowledge: &Arc<Knowledge>,
        diagnostics: &mut Diagnostics,
        decide: impl FnOnce(&mut Reloading<'_>) -> Result<bool>,
    ) -> Result<()> {
        let _turn = self.0.loans.wait(loans::LOAD_TIMEOUT);
        let mut parts = self.0.parts.write();
        let mut reloading = Reloading::new(&parts, knowledge, diagnostics)?;
        if decide(&mut reloading)? {
            *parts = reloading.next;
        }
        Ok(())
    }
}

impl<'a> Reloading<'a> {
    fn new(old: &'a Parts, knowledge: &'a Arc<Knowledge>, diagnostics: &mut Diagnostics) -> Result<Self> {
        let old_knowledge = old.knowledge().cloned();
        let (mut next, mut losses) = (old.copy(), Losses::default());
        next.beings = Beings::Known(Arc::clone(knowledge));
        let mut scratch = vec![None; old.entries.len()];
        for index in old.all_indexes() {
            let (entry, mut reload) = (next.entry_mut(index), Reload::new(old_knowledge.as_deref(), knowledge));
            let part = reload.copy_of(&*entry.part);
            diagnostics.extend(std::mem::take(&mut reload.diagnostics));
            let part =
                part.map_err(|cause| cause.within(format_args!("the {} `{}`", entry.part.kind(), entry.name)))?;
            losses.0.extend(reload.losses.0.iter().map(|loss| format!("{loss} in `{}`", entry.name)));
            let [before, _] = scratch[index].insert([entry.part.duplicate(), part.duplicate()]);
            // Losses in the baseline are not reported, since a new game would lack those things too.
            if let Some(baseline) = &mut entry.baseline {
                *baseline = Arc::new(reload.past_of(before, baseline.reader())?);
            }
            entry.part = part;
        }
        Ok(Self { old, old_knowledge, knowledge, next, scratch, losses })
    }

    /// A snapshot of the world with its group `parts` under the new knowledge. None if one of its parts has ended
    /// since, so that there is nothing to read it with.
    pub fn snapshot(&mut self, snapshot: &Snapshot) -> Result<Option<Snapshot>> {
        let (world, mut parts) = (snapshot.reader(), Vec::new());
        for (field, kind) in world.group("parts")?.fields().zip(world.texts("part_kinds")?) {
            let field = field?;
            let found = self.old.all_indexes().find(|&index| {
                self.old.part_at(index).kind() == kind && names::same(&self.old.entry(index).name, field.name)
            });
            let Some([before, after]) = found.and_then(|index| self.scratch[index].as_mut()) else { return Ok(None) };
            let mut reload = Reload::new(self.old_knowledge.as_deref(), self.knowledge);
            // Converting every snapshot through the same scratch part lets them share their common data.
            let past = reload.past_of(before, field.group()?)?;
            unshared(after).read_state(past.reader(), &mut Losses::default())?;
            for table in unshared(after).tables_mut() {
                let beings = table.non_members(self.knowledge);
                for being in beings.iter().filter_map(|it| self.knowledge.being_name(it.2)) {
                    reload.losses.0.push(format!("being `{being}`, which has left its concept, in a snapshot"));
                }
                table.drop_beings(&beings);
            }
            self.losses.0.extend(reload.losses.0.iter().map(|loss| format!("{loss} in `{}`", field.name)));
            parts.push((field.name, Arc::clone(after)));
        }
        let write = |out: &mut StateWriter<'_>| {
            parts.iter().for_each(|(name, part)| out.group(name, |out| part.write_state(out)));
        };
        snapshot.with_group("parts", write).map(Some)
    }
}

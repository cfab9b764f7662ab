//! The registered subsystems, and the order that follows from their dependencies.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use super::subsystem::check_name;
use super::{Scope, StartMode, SubsystemId, SubsystemOptions};
use crate::base::events::EventKind;
use crate::base::{Error, Result, names};
use crate::{error, refuse};

/// The most subsystems that a runtime holds at once. It also bounds each one's dependencies and subscriptions.
pub const MOST_SUBSYSTEMS: usize = 4096;

/// A registered subsystem.
#[derive(Clone, Debug)]
pub struct Subsystem {
    /// What was declared.
    pub options: SubsystemOptions,
    /// The dependencies, once they are resolved.
    pub(super) needs: Vec<SubsystemId>,
    /// Its place in the start order, once there is one.
    pub(super) rank: usize,
    /// It is to be removed at the next safe point.
    pub(super) is_removed: bool,
}

/// The subsystems of one runtime, and the order that they start in.
#[derive(Clone, Debug)]
pub struct Registry {
    entries: BTreeMap<SubsystemId, Subsystem>,
    /// By folded name, without those that are about to be removed.
    ids: BTreeMap<String, SubsystemId>,
    order: Vec<SubsystemId>,
    issued: u32,
}

impl Default for Registry {
    fn default() -> Self {
        let mut registry = Self { entries: BTreeMap::new(), ids: BTreeMap::new(), order: Vec::new(), issued: 0 };
        registry.insert(SubsystemOptions { name: "WorldManager".into(), scope: Scope::Global, ..Default::default() });
        registry
    }
}

impl Registry {
    /// The subsystem of that name.
    pub fn find(&self, name: &str) -> Result<SubsystemId> {
        self.id_of(name)
            .ok_or_else(|| error!(NotFound, "there is no subsystem `{name}`").suggesting(name, self.candidates()))
    }

    /// The subsystem with that id.
    pub fn get(&self, id: SubsystemId) -> Result<&Subsystem> {
        self.entries.get(&id).ok_or_else(|| error!(NotFound, "there is no subsystem {}", id.0))
    }

    /// The subsystems in start order: globals first, dependencies first, ties by name. Empty before the first start.
    pub fn order(&self) -> &[SubsystemId] {
        &self.order
    }

    fn id_of(&self, name: &str) -> Option<SubsystemId> {
        self.ids.get(&*names::fold(name)).copied()
    }

    /// The subsystem of that name, if a world can run it.
    pub(super) fn startable(&self, name: &str) -> Option<SubsystemId> {
        self.id_of(name).filter(|id| {
            let options = &self.entries[id].options;
            options.scope == Scope::World && options.start != StartMode::Disabled
        })
    }

    /// The kinds of event that any subsystem subscribes to, sorted.
    pub(super) fn subscriptions(&self) -> Vec<EventKind> {
        let enabled = self.entries.values().filter(|subsystem| subsystem.options.start != StartMode::Disabled);
        let kinds: BTreeSet<_> = enabled.flat_map(|subsystem| &subsystem.options.events).copied().collect();
        kinds.into_iter().collect()
    }

    pub(super) fn name(&self, id: SubsystemId) -> &str {
        self.entries.get(&id).map_or("", |subsystem| &subsystem.options.name)
    }

    /// Registers a subsystem. With `resolve`, its dependencies must be there already.
    pub(super) fn add(&mut self, mut options: SubsystemOptions, resolve: bool) -> Result<SubsystemId> {
        self.check(&options)?;
        options.events.sort_unstable();
        let id = self.insert(options);
        if resolve && let Err(refusal) = self.resolve() {
            self.forget(id);
            self.issued -= 1;
            return Err(refusal);
        }
        Ok(id)
    }

    /// Marks a subsystem for removal, unless another depends on it.
    pub(super) fn mark_removed(&mut self, id: SubsystemId) -> Result<()> {
        let Subsystem { options: SubsystemOptions { name, .. }, is_removed, .. } = self.get(id)?;
        if id == SubsystemId::WORLD_MANAGER {
            refuse!(InvalidArgument, "`{name}` is built in and cannot be removed");
        }
        if *is_removed {
            refuse!(NotFound, "`{name}` has been removed already");
        }
        let needs_it = |other: &&Subsystem| {
            other.options.start != StartMode::Disabled
                && !other.is_removed
                && other.options.dependencies.iter().any(|needed| names::same(needed, name))
        };
        if let Some(other) = self.entries.values().find(needs_it) {
            refuse!(WrongState, "`{name}` cannot be removed while `{}` depends on it", other.options.name);
        }
        self.ids.retain(|_, other| *other != id);
        self.entries.entry(id).and_modify(|subsystem| subsystem.is_removed = true);
        Ok(())
    }

    pub(super) fn forget(&mut self, id: SubsystemId) {
        self.entries.remove(&id);
        self.ids.retain(|_, other| *other != id);
        self.order.retain(|&other| other != id);
    }

    /// Links the dependencies and fixes the order. A refusal changes nothing.
    pub(super) fn resolve(&mut self) -> Result<()> {
        let needs = self.entries.iter().map(|(&id, subsystem)| Ok((id, self.link(subsystem)?)));
        let mut needs = needs.collect::<Result<BTreeMap<_, _>>>()?;
        self.order = self.sort(&needs)?;
        for (rank, id) in self.order.iter().enumerate() {
            if let Some(subsystem) = self.entries.get_mut(id) {
                (subsystem.rank, subsystem.needs) = (rank, needs.remove(id).unwrap_or_default());
            }
        }
        Ok(())
    }

    /// These subsystems and all that they need, in start order.
    pub(super) fn with_dependencies(&self, wanted: impl Iterator<Item = SubsystemId>) -> Vec<SubsystemId> {
        let mut found = BTreeMap::new();
        let mut unvisited: Vec<_> = wanted.collect();
        while let Some(id) = unvisited.pop() {
            if let Some(subsystem) = self.entries.get(&id)
                && found.insert(subsystem.rank, id).is_none()
            {
                unvisited.extend(&subsystem.needs);
            }
        }
        found.into_values().collect()
    }

    /// The subsystems of a scope that start by themselves.
    pub(super) fn automatic(&self, scope: Scope) -> impl Iterator<Item = SubsystemId> {
        let starts = move |options: &SubsystemOptions| options.scope == scope && options.start == StartMode::Automatic;
        self.entries.iter().filter(move |(_, subsystem)| starts(&subsystem.options)).map(|(&id, _)| id)
    }

    fn insert(&mut self, options: SubsystemOptions) -> SubsystemId {
        self.issued += 1;
        let id = SubsystemId(self.issued);
        self.ids.insert(names::fold(&options.name).into_owned(), id);
        self.entries.insert(id, Subsystem { options, needs: Vec::new(), rank: 0, is_removed: false });
        id
    }

    fn candidates(&self) -> names::Candidates {
        self.ids.values().map(|&id| self.name(id)).collect()
    }

    fn check(&self, options: &SubsystemOptions) -> Result<()> {
        let SubsystemOptions { name, scope, dependencies, steps, events, .. } = options;
        check_name("a subsystem", name)?;
        if name.trim() != name {
            refuse!(InvalidArgument, "a subsystem's name has no space at either end, unlike {name:?}");
        }
        dependencies.iter().try_for_each(|needed| check_name("a dependency", needed))?;
        if let Some(taken) = self.id_of(name) {
            refuse!(AlreadyExists, "there is a subsystem `{}` already", self.name(taken));
        }
        if self.entries.len() >= MOST_SUBSYSTEMS || self.issued == u32::MAX {
            refuse!(LimitExceeded, "a runtime holds at most {MOST_SUBSYSTEMS} subsystems");
        }
        if dependencies.len().max(events.len()) > MOST_SUBSYSTEMS {
            refuse!(LimitExceeded, "`{name}` has more than {MOST_SUBSYSTEMS} dependencies or subscriptions");
        }
        if *scope == Scope::Global && !(steps.only_phases() && events.is_empty()) {
            refuse!(InvalidArgument, "`{name}` is global and can only want phases; the other steps belong to a world");
        }
        let for_interface = EventKind::FIRST_OF_RUNTIME..EventKind::FIRST_OF_GAME;
        if let Some(EventKind(kind)) = events.iter().find(|kind| for_interface.contains(kind)) {
            refuse!(
                InvalidArgument,
                "`{name}` cannot subscribe to {kind:#x}: the events of the clock and the runtime can only be drained"
            );
        }
        Ok(())
    }

    fn link(&self, subsystem: &Subsystem) -> Result<Vec<SubsystemId>> {
        let SubsystemOptions { name, scope, start, dependencies, .. } = &subsystem.options;
        if subsystem.is_removed || *start == StartMode::Disabled {
            return Ok(subsystem.needs.iter().copied().filter(|id| self.entries.contains_key(id)).collect());
        }
        let link_one = |needed: &String| {
            let Some(id) = self.id_of(needed) else {
                let missing = error!(NotFound, "`{name}` depends on `{needed}`, which is not registered");
                return Err(missing.suggesting(needed, self.candidates()));
            };
            match &self.get(id)?.options {
                SubsystemOptions { start: StartMode::Disabled, .. } => {
                    refuse!(NotFound, "`{name}` depends on `{needed}`, which is disabled")
                }
                SubsystemOptions { scope: Scope::World, .. } if *scope == Scope::Global => {
                    refuse!(InvalidArgument, "`{name}` is global and cannot depend on `{needed}`, which is per world")
                }
                _ => Ok(id),
            }
        };
        dependencies.iter().map(link_one).collect()
    }

    fn sort(&self, needs: &BTreeMap<SubsystemId, Vec<SubsystemId>>) -> Result<Vec<SubsystemId>> {
        let key = |id: SubsystemId| {
            let options = &self.entries[&id].options;
            Reverse((options.scope, id != SubsystemId::WORLD_MANAGER, names::fold(&options.name), id))
        };
        let mut dependents = BTreeMap::<_, Vec<_>>::new();
        for (&id, needed) in needs {
            needed.iter().for_each(|&needed| dependents.entry(needed).or_default().push(id));
        }
        let mut unmet: BTreeMap<_, _> = needs.iter().map(|(&id, needed)| (id, needed.len())).collect();
        let mut ready: BinaryHeap<_> = unmet.iter().filter(|(_, count)| **count == 0).map(|(&id, _)| key(id)).collect();
        let mut order = Vec::new();
        while let Some(Reverse((.., id))) = ready.pop() {
            order.push(id);
            unmet.remove(&id);
            for dependent in dependents.remove(&id).unwrap_or_default() {
                let count = unmet.entry(dependent).or_default();
                *count -= 1;
                if *count == 0 {
                    ready.push(key(dependent));
                }
            }
        }
        if unmet.is_empty() { Ok(order) } else { Err(self.cycle(needs, &unmet)) }
    }

    /// The error for a cycle. Each subsystem in `unmet` depends on another in it, so following them finds one.
    fn cycle(&self, needs: &BTreeMap<SubsystemId, Vec<SubsystemId>>, unmet: &BTreeMap<SubsystemId, usize>) -> Error {
        let mut trail = Vec::new();
        let mut next = unmet.keys().next();
        while let Some(id) = next {
            let seen_at = trail.iter().position(|seen| seen == id);
            trail.push(*id);
            next = needs[id].iter().find(|needed| unmet.contains_key(needed));
            if let Some(start) = seen_at {
                trail.drain(..start);
                break;
            }
        }
        let names: Vec<_> = trail.iter().map(|&id| format!("`{}`", self.name(id))).collect();
        error!(InvalidArgument, "subsystems depend on each other in a cycle: {}", names.join(" -> "))
    }
}

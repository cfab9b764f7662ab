//! The parts that ticks have adopted. They are game state, so a load or a restore adds and removes them.

use super::state::saved_parts;
use crate::base::codec::{StateReader, StateWriter};
use crate::base::{Result, names};
use crate::table::{Part, SetAside, Shared, Store, Table};

const FIELD: &str = "tick_parts";

#[derive(Default)]
pub(crate) struct TickParts {
    /// Those that are in the world.
    present: Vec<String>,
    /// Those that have left it, and that a snapshot or a load's backup may bring back.
    aside: Vec<SetAside>,
}

impl TickParts {
    /// Notes that a part has been adopted. It takes the place of one of its name that was set aside.
    pub fn adopted(&mut self, store: &Store, name: &str, by_tick: bool) {
        self.aside.extract_if(.., |part| names::same(&part.name, name)).for_each(|part| store.end(part));
        if by_tick {
            self.present.push(name.into());
            store.forgo_set_up(name);
        }
    }

    pub fn contains(&self, name: &str) -> bool {
        self.present.iter().any(|present| names::same(present, name))
    }

    /// Writes which of the world's parts these are.
    pub fn write<'a>(&self, out: &mut StateWriter<'_>, parts: impl Iterator<Item = &'a str> + Clone) {
        if !self.present.is_empty() {
            out.names(FIELD, parts.filter(|name| self.contains(name)));
        }
    }

    /// Whether `bring_back` can supply this part of a state. A table can be rebuilt from its saved state alone.
    pub fn can_supply(&self, state: StateReader<'_>, name: &str, kind: &str) -> bool {
        self.find_aside(name, kind).is_some() || (kind == Table::default().kind() && lists(state, name))
    }

    /// Adds the parts that a saved state has and the world lacks. Returns whether there were any.
    pub fn bring_back(&mut self, store: &Store, state: StateReader<'_>) -> Result<bool> {
        let count = self.present.len();
        if !self.aside.is_empty() || state.find(FIELD)?.is_some() {
            for saved in saved_parts(state)? {
                let (name, kind, _) = saved?;
                if store.read().get(name).is_none() && self.can_supply(state, name, kind) {
                    match self.find_aside(name, kind) {
                        Some(index) => store.put_back(self.aside.remove(index)),
                        None => store.adopt(name, &Shared::new(Table::default()))?,
                    }
                    self.adopted(store, name, true);
                } else if lists(state, name) && !self.contains(name) && store.read().get(name).is_some() {
                    // The host has adopted it for this load, and it counts as a tick's from now on.
                    self.adopted(store, name, true);
                }
            }
        }
        Ok(self.present.len() > count)
    }

    /// Takes the parts that a saved state lacks out of the world.
    pub fn set_aside(&mut self, store: &Store, state: StateReader<'_>) -> Result<()> {
        if !self.present.is_empty() {
            let saved = state.group("parts")?;
            let is_saved = |name: &str| saved.fields().flatten().any(|part| names::same(part.name, name));
            self.aside
                .extend(self.present.extract_if(.., |name| !is_saved(name)).flat_map(|name| store.set_aside(&name)));
        }
        Ok(())
    }

    /// Ends those that are set aside and that none of the `kept` states can bring back.
    pub fn end_unneeded<'a>(&mut self, store: &Store, kept: impl Iterator<Item = StateReader<'a>> + Clone) {
        let unneeded = self.aside.extract_if(.., |part| !kept.clone().any(|state| lists(state, &part.name)));
        unneeded.for_each(|part| store.end(part));
    }

    fn find_aside(&self, name: &str, kind: &str) -> Option<usize> {
        self.aside.iter().position(|part| part.kind == kind && names::same(&part.name, name))
    }
}

/// Whether a state says that a tick adopted this part.
fn lists(state: StateReader<'_>, name: &str) -> bool {
    let listed = state.find(FIELD).ok().flatten().and_then(|field| field.texts().ok());
    listed.is_some_and(|mut listed| listed.any(|other| names::same(other, name)))
}

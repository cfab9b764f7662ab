//! Reads and edits the states of a machine.

use super::{MachineEditor, check_declared_name, find, name_in};
use crate::authoring::document::JsonPath;
use crate::authoring::json::Json;
use crate::base::Result;
use crate::base::names::{NameTable, hint, same};
use crate::{error, refuse};

/// A state, without its transitions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State {
    /// Its name, as `states` spells it.
    pub name: String,
    /// The state that it is inside.
    pub parent: Option<String>,
    /// The child that entering it goes on to.
    pub initial: Option<String>,
    /// Whether entering it goes on to the child that was last active.
    pub history: bool,
    /// Whether a parent being or another file declares it, so that it cannot be renamed or removed here.
    pub is_shared: bool,
}

fn is(reference: &Option<String>, name: &str) -> bool {
    reference.as_ref().is_some_and(|reference| same(reference, name))
}

impl MachineEditor<'_> {
    /// The states: those that are declared elsewhere, and then the file's in its order.
    pub fn states(&self) -> Vec<State> {
        let mut states = self.outside.states.clone();
        let mut names = NameTable::default();
        states.iter().for_each(|state| _ = names.intern(&state.name));
        for (_, name, view) in self.view(&self.group.key("states")).map(find::members).unwrap_or_default() {
            let (index, is_new) = names.intern(name);
            states.extend(is_new.then(|| State { name: name.to_owned(), ..State::default() }));
            let state = &mut states[index as usize];
            for (key, field) in [("parent", &mut state.parent), ("initial", &mut state.initial)] {
                if view.get(key).is_some() {
                    *field = name_in(view, key).map(str::to_owned);
                }
            }
            state.history = view.get("history").map_or(state.history, |flag| flag.scalar() == Some(&true.into()));
        }
        states
    }

    /// One state, by its name in any spelling.
    pub fn state(&self, name: &str) -> Result<State> {
        let states = self.states();
        states.iter().find(|state| same(&state.name, name)).cloned().ok_or_else(|| {
            let hint = hint(name, states.iter().map(|state| state.name.as_str()));
            error!(NotFound, "the machine `{}` has no state `{name}`{hint}", self.being)
        })
    }

    /// The state that agents start in.
    pub fn default_state(&self) -> Option<String> {
        let own = self.view(&self.group).and_then(|group| name_in(group, "defaultState"));
        own.map(str::to_owned).or_else(|| self.outside.default_state.clone())
    }

    /// Adds an empty state, at the top or inside a parent.
    pub fn add_state(&mut self, name: &str, parent: Option<&str>) -> Result<()> {
        self.check_free(name)?;
        let parent = parent.map(|parent| self.state(parent)).transpose()?;
        let state = Json::object(parent.map(|parent| ("parent", parent.name.into())));
        self.document.set(&self.state_path(name), &state)
    }

    /// Removes a state and the transitions to it. Its children move up to its parent.
    ///
    /// Where it was the default or an initial state, its own initial child takes its place if it has one.
    pub fn remove_state(&mut self, name: &str) -> Result<()> {
        let gone = self.own_state(name)?;
        let others: Vec<_> = self.states().into_iter().filter(|state| !same(&state.name, name)).collect();
        let Some(first) = others.first() else {
            refuse!(WrongState, "`{}` is the only state of `{}`, and a machine needs one", gone.name, self.being);
        };
        let other = |wanted: &Option<String>| Some(others.iter().find(|state| is(wanted, &state.name))?.name.as_str());
        let (parent, heir) = (other(&gone.parent), other(&gone.initial));
        self.edit(|editor| {
            for (path, key) in editor.references(name).into_iter().rev() {
                match (key, parent, heir) {
                    ("targetState", ..) => editor.document.remove(&path)?,
                    ("defaultState", ..) => editor.refer(&path, key, heir.or(parent).unwrap_or(&first.name))?,
                    ("parent", Some(other), _) | ("initial", _, Some(other)) => editor.refer(&path, key, other)?,
                    _ => editor.document.remove(&path.key(key))?,
                }
            }
            editor.document.remove(&editor.state_path(name))
        })
    }

    /// Renames a state, and every reference to it in this machine's text.
    pub fn rename_state(&mut self, name: &str, new_name: &str) -> Result<()> {
        self.own_state(name)?;
        if !same(name, new_name) {
            self.check_free(new_name)?;
        }
        self.edit(|editor| {
            for (path, key) in editor.references(name) {
                editor.document.set(&path.key(key), &new_name.into())?;
            }
            editor.document.rename(&editor.state_path(name), new_name)
        })
    }

    /// Moves a state inside another, or to the top. It stops being the initial state of its old parent.
    pub fn set_parent(&mut self, name: &str, parent: Option<&str>) -> Result<()> {
        let (state, parent) = (self.state(name)?, parent.map(|parent| self.state(parent)).transpose()?);
        let states = self.states();
        let mut names = NameTable::default();
        states.iter().for_each(|state| _ = names.intern(&state.name));
        let parent_of = |state: &State| Some(&states[names.find(state.parent.as_ref()?)? as usize]);
        // The file may hold a cycle already.
        let mut lineage = std::iter::successors(parent.as_ref(), |state| parent_of(state)).take(states.len());
        if lineage.any(|ancestor| same(&ancestor.name, name)) {
            refuse!(InvalidArgument, "`{}` cannot go inside itself or one of its own states", state.name);
        }
        let parent = parent.as_ref().map(|parent| parent.name.as_str());
        let left = parent_of(&state).filter(|old| is(&old.initial, name) && Some(old.name.as_str()) != parent);
        self.edit(|editor| {
            left.map_or(Ok(()), |old| editor.set_reference(old, "initial", None))?;
            editor.set_reference(&state, "parent", parent)
        })
    }

    /// Chooses the state that agents start in.
    pub fn set_default_state(&mut self, name: &str) -> Result<()> {
        let state = self.state(name)?;
        self.refer(&self.group.clone(), "defaultState", &state.name)
    }

    /// Chooses the child that entering a state goes on to. With none, agents rest in the state itself.
    pub fn set_initial(&mut self, name: &str, child: Option<&str>) -> Result<()> {
        let (state, child) = (self.state(name)?, child.map(|child| self.state(child)).transpose()?);
        if let Some(stranger) = child.as_ref().filter(|child| !is(&child.parent, name)) {
            refuse!(
                InvalidArgument,
                "`{}` is no child of `{}`, so it cannot be its initial state",
                stranger.name,
                state.name
            );
        }
        self.set_reference(&state, "initial", child.as_ref().map(|child| child.name.as_str()))
    }

    /// Chooses whether entering a state goes on to the child that was last active.
    pub fn set_history(&mut self, name: &str, history: bool) -> Result<()> {
        let state = self.state(name)?;
        let path = self.state_path(&state.name).key("history");
        match (state.history == history, history || state.is_shared) {
            (true, _) => Ok(()),
            (false, true) => self.document.set(&path, &history.into()),
            (false, false) => self.document.remove(&path),
        }
    }

    pub(super) fn state_path(&self, name: &str) -> JsonPath {
        self.group.key("states").key(name)
    }

    fn check_free(&self, name: &str) -> Result<()> {
        check_declared_name(name)?;
        match self.state(name) {
            Ok(taken) => refuse!(AlreadyExists, "the machine `{}` has a state `{}` already", self.being, taken.name),
            Err(_) => Ok(()),
        }
    }

    fn own_state(&self, name: &str) -> Result<State> {
        let state = self.state(name)?;
        if state.is_shared {
            refuse!(WrongState, "`{}` is declared by a parent being or another file; change it there", state.name);
        }
        Ok(state)
    }

    /// Makes a key name a state, unless it does so in some spelling.
    fn refer(&mut self, object: &JsonPath, key: &str, name: &str) -> Result<()> {
        match self.view(object).and_then(|object| name_in(object, key)) {
            Some(written) if same(written, name) => Ok(()),
            _ => self.document.set(&object.key(key), &name.into()),
        }
    }

    fn set_reference(&mut self, state: &State, key: &str, name: Option<&str>) -> Result<()> {
        let path = self.state_path(&state.name);
        match name {
            Some(name) => self.refer(&path, key, name),
            // An inherited value can only be removed by writing `null`.
            None if state.is_shared => self.document.set(&path.key(key), &Json::Null),
            None if self.view(&path).and_then(|state| name_in(state, key)).is_none() => Ok(()),
            None => self.document.remove(&path.key(key)),
        }
    }

    /// Each object that names a state, with the key that does. Later items of a list come later.
    fn references(&self, name: &str) -> Vec<(JsonPath, &'static str)> {
        let states_path = self.group.key("states");
        let states = self.view(&states_path).map(find::members).unwrap_or_default();
        let states = states.into_iter().map(|(index, _, _)| (states_path.index(index), &["parent", "initial"][..]));
        let mut found = Vec::new();
        for (owner, keys) in std::iter::once((self.group.clone(), &["defaultState"][..])).chain(states) {
            let list = self.list_in(&owner);
            let count = self.view(&list).filter(|list| list.is_list()).map_or(0, |list| list.entries().len());
            let own = keys.iter().map(|&key| (owner.clone(), key));
            found.extend(own.chain((0..count).map(|index| (list.index(index), "targetState"))).filter(
                |(path, key)| {
                    self.view(path).and_then(|object| name_in(object, key)).is_some_and(|written| same(written, name))
                },
            ));
        }
        found
    }
}

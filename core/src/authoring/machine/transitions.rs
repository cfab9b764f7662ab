//! Reads and edits the lists of transitions.

use super::{MachineEditor, Transition};
use crate::authoring::document::JsonPath;
use crate::authoring::json::{Json, Keys, merge};
use crate::base::Result;
use crate::base::names::same;
use crate::refuse;

impl MachineEditor<'_> {
    /// The transitions that this text gives a source. Indexes count these, and not those written elsewhere.
    pub fn transitions(&self, source: Option<&str>) -> Result<Vec<Transition>> {
        let (list, count) = self.list(source)?;
        (0..count).map(|index| self.read_transition(&list.index(index))).collect()
    }

    /// Adds a transition after the source's others, and returns its index.
    pub fn add_transition(&mut self, source: Option<&str>, transition: &Transition) -> Result<usize> {
        let target = self.state(&transition.target)?.name;
        transition.check()?;
        let value = Transition { target, ..transition.clone() }.to_json()?;
        let (list, count) = self.list(source)?;
        self.edit(|editor| {
            let list = editor.make_list(source, list)?;
            editor.document.insert(&list, count, &value)
        })?;
        Ok(count)
    }

    /// Changes a transition. What stays the same stays as it is written, notes and comments too.
    pub fn set_transition(&mut self, source: Option<&str>, index: usize, transition: &Transition) -> Result<()> {
        let path = self.transition_path(source, index)?;
        let seen = self.read_transition(&path)?;
        let target = match same(&seen.target, &transition.target) && !seen.target.is_empty() {
            true => seen.target.clone(),
            false => self.state(&transition.target)?.name,
        };
        transition.check()?;
        let wanted = Transition { target, ..transition.clone() }.to_json()?;
        let stored = self.document.get(&path).unwrap_or_default();
        self.document.set(&path, &merge(Keys::Names, &stored, Some(&seen.to_json()?), &wanted))
    }

    /// Removes a transition.
    pub fn remove_transition(&mut self, source: Option<&str>, index: usize) -> Result<()> {
        self.document.remove(&self.transition_path(source, index)?)
    }

    /// Moves a transition, with its comments, to another place among its source's or to another source.
    pub fn move_transition(&mut self, from: (Option<&str>, usize), to: (Option<&str>, usize)) -> Result<()> {
        let (path, (list, _)) = (self.transition_path(from.0, from.1)?, self.list(to.0)?);
        self.edit(|editor| {
            let list = editor.make_list(to.0, list)?;
            editor.document.move_entry(&path, &list, to.1)
        })
    }

    /// The path of a transition, for [`Document::place`](crate::authoring::document::Document::place).
    pub fn transition_path(&self, source: Option<&str>, index: usize) -> Result<JsonPath> {
        let (list, count) = self.list(source)?;
        if index >= count {
            let owner = source.unwrap_or(&self.being);
            refuse!(NotFound, "`{owner}` has {count} transitions in this file, so none has the index {index}");
        }
        Ok(list.index(index))
    }

    /// Where the transitions of a state or of the machine are listed. A patch lists them under `$append`.
    pub(super) fn list_in(&self, owner: &JsonPath) -> JsonPath {
        let path = owner.key("transitions");
        if self.view(&path).is_some_and(|value| value.is_object()) { path.key("$append") } else { path }
    }

    /// A source's list, which may not be there yet, and its length.
    fn list(&self, source: Option<&str>) -> Result<(JsonPath, usize)> {
        let owner = source.map(|name| self.state(name).map(|state| self.state_path(&state.name))).transpose()?;
        let path = self.list_in(owner.as_ref().unwrap_or(&self.group));
        match self.view(&path) {
            Some(list) if !list.is_list() => refuse!(BadData, "{}: this should be a list", self.document.place(&path)),
            list => Ok((path, list.map_or(0, |list| list.entries().len()))),
        }
    }

    /// Writes a list that is not there yet. A plain one would replace the transitions that are written elsewhere.
    fn make_list(&mut self, source: Option<&str>, mut list: JsonPath) -> Result<JsonPath> {
        if self.view(&list).is_none() {
            let is_untouched = self.document.view(&list).is_none() && list.last_key() != Some("$append");
            if is_untouched && self.outside.has_transitions(source) {
                list = list.key("$append");
            }
            self.document.set(&list, &Json::List(Vec::new()))?;
        }
        Ok(list)
    }

    fn read_transition(&self, path: &JsonPath) -> Result<Transition> {
        let view = self.document.view(path).expect("the index is within the list");
        Transition::read(view).map_err(|fault| fault.within(self.document.place(path)))
    }
}

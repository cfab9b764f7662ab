//! The edits of a [`Document`].

use super::assign::assign;
use super::layout::{self, Placement, new_key};
use super::path::Segment;
use super::tree::{Container, Node};
use super::{Document, JsonPath};
use crate::authoring::json::Json;
use crate::base::Result;
use crate::{error, refuse};

impl Document {
    /// Gives a path a value, and adds the objects that lead to it. What is equal already stays as it is written.
    pub fn set(&mut self, path: &JsonPath, value: &Json) -> Result<()> {
        value.check_depth(path.0.len())?;
        let Some((indexes, node)) = self.follow(path) else {
            return self.start(&self.wrap(path, 0, value)?);
        };
        let keys = self.keys;
        match path.0.get(indexes.len()) {
            None => {
                let (node, placement) = self.descend(&indexes);
                let mut draft = node.clone();
                assign(&mut draft, value, keys, &placement).map(|()| *node = draft)
            }
            Some(Segment::Key(key)) if node.container().is_some_and(|container| container.is_object) => {
                let value = self.wrap(path, indexes.len() + 1, value)?;
                let (object, placement) = self.descend_to_container(&indexes);
                object.insert(object.entries.len(), Some(new_key(key, placement.style)), &value, &placement)
            }
            Some(Segment::Key(_)) if node.container().is_none() => {
                let parent = JsonPath(path.0[..indexes.len()].to_vec());
                refuse!(WrongType, "{}: {parent} is no object, so it cannot hold {path}", self.name)
            }
            Some(_) => Err(self.missing(path)),
        }
    }

    /// Adds an item to a list, before the one at `index`, or at the end if that is the list's length.
    pub fn insert(&mut self, list: &JsonPath, index: usize, value: &Json) -> Result<()> {
        self.insert_entry(list, index, None, value)
    }

    /// Adds a member to an object at a position of choice. [`set`](Self::set) adds one at the end.
    pub fn insert_member(&mut self, object: &JsonPath, index: usize, key: &str, value: &Json) -> Result<()> {
        self.insert_entry(object, index, Some(key), value)
    }

    /// Removes an item, or a member and any earlier one with its key.
    ///
    /// A comment on a line that the entry has to itself goes with it. All others stay.
    pub fn remove(&mut self, path: &JsonPath) -> Result<()> {
        let (parent, index) = self.entry(path)?;
        let duplicates = self.duplicates(&parent, index);
        let (container, placement) = self.descend_to_container(&parent);
        duplicates.into_iter().rev().for_each(|index| container.remove(index, &placement));
        Ok(())
    }

    /// Gives a member another key, where it stands.
    pub fn rename(&mut self, path: &JsonPath, key: &str) -> Result<()> {
        let (parent, index) = self.entry(path)?;
        let duplicates = self.duplicates(&parent, index);
        let container = self.container_at(&parent);
        if !container.is_object {
            refuse!(WrongType, "{}: {path} is an item of a list, and has no key", self.name);
        }
        if container.find(&Segment::Key(key.to_owned()), self.keys).is_some_and(|taken| !duplicates.contains(&taken)) {
            refuse!(AlreadyExists, "{}: there is a key `{key}` beside {path} already", self.name);
        }
        let (object, placement) = self.descend_to_container(&parent);
        for index in duplicates {
            if let Some(old) = object.entries[index].key.as_mut().filter(|old| old.name != key) {
                (old.name, old.literal) = (key.to_owned(), placement.style.quote(key));
            }
        }
        Ok(())
    }

    /// Moves an item to a list, or a member to an object, with its comments. It ends up at `index`.
    pub fn move_entry(&mut self, from: &JsonPath, to: &JsonPath, index: usize) -> Result<()> {
        let (source, old_index) = self.entry(from)?;
        let mut target = self.require(to)?;
        let moved = &self.container_at(&source).entries[old_index];
        let key = moved.key.as_ref().map(|key| key.name.as_str());
        if target.starts_with(&source) && target.get(source.len()) == Some(&old_index) {
            refuse!(InvalidArgument, "{}: {from} cannot move into itself", self.name);
        }
        if self.duplicates(&source, old_index).len() > 1 {
            refuse!(BadData, "{}: {from} is given twice; remove one before moving it", self.name);
        }
        self.check_room(to, index, key, target == source)?;
        moved.value.to_json(self.keys).check_depth(target.len() + 1)?;
        if (&target, index) == (&source, old_index) {
            return Ok(());
        }
        if target.starts_with(&source)
            && let Some(later) = target.get_mut(source.len()).filter(|later| **later > old_index)
        {
            *later -= 1;
        }
        self.transaction(|draft| {
            let (container, placement) = draft.descend_to_container(&source);
            let entry = container.lift(old_index, &placement);
            let old_indent = placement.within(&entry.lead).indent;
            let (container, placement) = draft.descend_to_container(&target);
            container.land(index, entry, &old_indent, &placement)
        })
    }

    fn insert_entry(&mut self, path: &JsonPath, index: usize, key: Option<&str>, value: &Json) -> Result<()> {
        let indexes = self.require(path)?;
        self.check_room(path, index, key, false)?;
        value.check_depth(indexes.len() + 1)?;
        let (container, placement) = self.descend_to_container(&indexes);
        container.insert(index, key.map(|key| new_key(key, placement.style)), value, &placement)
    }

    /// Checks that the value at `path` can take an entry, which may be one of its own.
    fn check_room(&self, path: &JsonPath, index: usize, key: Option<&str>, is_own: bool) -> Result<()> {
        let container = self.view(path).and_then(|view| view.node.container());
        let Some(container) = container.filter(|container| container.is_object == key.is_some()) else {
            refuse!(WrongType, "{}: {path} is not {}", self.name, if key.is_some() { "an object" } else { "a list" });
        };
        let last = container.entries.len() - usize::from(is_own);
        if index > last {
            refuse!(InvalidArgument, "{}: the positions in {path} run from 0 to {last}, not to {index}", self.name);
        }
        match key.filter(|&key| !is_own && container.find(&Segment::Key(key.to_owned()), self.keys).is_some()) {
            Some(key) => refuse!(AlreadyExists, "{}: {path} has a key `{key}` already", self.name),
            None => Ok(()),
        }
    }

    /// Gives a blank file its value, below any comments.
    fn start(&mut self, value: &Json) -> Result<()> {
        self.root = Some(layout::parse(&self.style.outermost(value))?);
        if !self.before.is_empty() && !self.before.ends_with(['\r', '\n']) {
            self.before.push_str(self.style.line_end);
        }
        self.after = self.style.line_end.to_owned();
        Ok(())
    }

    /// Puts a value inside an object for each step of a path from `first` on.
    fn wrap(&self, path: &JsonPath, first: usize, value: &Json) -> Result<Json> {
        path.0[first..].iter().rev().try_fold(value.clone(), |inner, step| match step {
            Segment::Key(key) => Ok(Json::object([(key, inner)])),
            Segment::Index(_) => Err(self.missing(path)),
        })
    }

    fn missing(&self, path: &JsonPath) -> crate::base::Error {
        error!(NotFound, "{}: there is nothing at {path}", self.name)
    }

    fn require(&self, path: &JsonPath) -> Result<Vec<usize>> {
        let indexes = self.follow(path).map(|(indexes, _)| indexes);
        indexes.filter(|indexes| indexes.len() == path.0.len()).ok_or_else(|| self.missing(path))
    }

    /// The indexes that lead to an entry's container, and its index there.
    fn entry(&self, path: &JsonPath) -> Result<(Vec<usize>, usize)> {
        let mut indexes = self.require(path)?;
        let index = indexes.pop().ok_or_else(|| error!(InvalidArgument, "{}: {path} can only be set", self.name))?;
        Ok((indexes, index))
    }

    /// The indexes of an entry and of the others with the same key.
    fn duplicates(&self, parent: &[usize], index: usize) -> Vec<usize> {
        let Container { is_object: true, entries, .. } = self.container_at(parent) else { return vec![index] };
        (0..entries.len()).filter(|&other| self.keys.same(entries[other].name(), entries[index].name())).collect()
    }

    fn container_at(&self, indexes: &[usize]) -> &Container {
        let node = self.root.as_ref().map(|root| indexes.iter().fold(root, |node, &at| &node.entries()[at].value));
        node.and_then(Node::container).expect("the way leads to a container")
    }

    fn descend(&mut self, indexes: &[usize]) -> (&mut Node, Placement<'_>) {
        let mut node = self.root.as_mut().expect("a way was found");
        let mut placement = Placement { style: &self.style, indent: String::new(), owns_line: true };
        for &index in indexes {
            let Node::Container(container) = node else { unreachable!("the way leads through containers") };
            let entry = &mut container.entries[index];
            (placement, node) = (placement.within(&entry.lead), &mut entry.value);
        }
        (node, placement)
    }

    fn descend_to_container(&mut self, indexes: &[usize]) -> (&mut Container, Placement<'_>) {
        match self.descend(indexes) {
            (Node::Container(container), placement) => (container, placement),
            _ => unreachable!("the way leads to a container"),
        }
    }
}

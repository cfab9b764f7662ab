//! Reads by a path of names, such as `Goblin.Loot[2].Item`.

use super::limits::NAME_BYTES;
use super::{Kind, Knowledge, Value};
use crate::base::{BeingId, Result};
use crate::error;

/// Each way to take a name off the front of a path, shortest first, since a name may hold a dot or a bracket.
fn splits(path: &str) -> impl Iterator<Item = (&str, &str)> {
    let ends = path.match_indices(['.', '[']).map(|mark| mark.0).chain([path.len()]);
    ends.take_while(|&end| end <= NAME_BYTES)
        .map(|end| (&path[..end], path[end..].strip_prefix('.').unwrap_or(&path[end..])))
}

impl<'a> Value<'a> {
    /// The value at a path of keys and indexes below this one, such as `Loot[2].Item`. An empty path is this one.
    pub fn find(self, path: &str) -> Option<Self> {
        if path.is_empty() {
            return Some(self);
        }
        self.first_steps(path).find_map(|(inner, rest)| inner.find(rest))
    }

    fn first_steps<'p>(self, path: &'p str) -> impl Iterator<Item = (Value<'a>, &'p str)> {
        let index = path.strip_prefix('[').filter(|_| self.kind() == Kind::List).and_then(|rest| rest.split_once(']'));
        let item =
            index.and_then(|(index, rest)| Some((self.item(index.parse().ok()?)?, rest.trim_start_matches('.'))));
        item.into_iter().chain(splits(path).filter_map(move |(key, rest)| Some((self.get(key)?, rest))))
    }

    /// Like [`find`](Self::find), with a refusal that names the step that failed and suggests a near key.
    pub fn require(self, path: &str) -> Result<Self> {
        self.find(path).ok_or_else(|| {
            let steps = std::iter::successors(Some((self, path)), |&(value, rest)| value.first_steps(rest).next());
            let (holder, rest) = steps.last().unwrap_or((self, path));
            let key = splits(rest).next().map_or(rest, |split| split.0);
            error!(NotFound, "there is no `{path}`").suggesting(key, holder.entries().map(|entry| entry.0).collect())
        })
    }
}

impl Knowledge {
    /// The being that a path starts with, and the rest of the path.
    pub fn split_path<'p>(&self, path: &'p str) -> Result<(BeingId, &'p str)> {
        let mut readings = splits(path).filter_map(|(name, rest)| Some((self.find_being(name)?, rest))).peekable();
        let first = readings.peek().copied();
        let leads_somewhere =
            |&(being, rest): &(BeingId, &str)| self.being(being).and_then(|it| it.find(rest)).is_some();
        match readings.find(leads_somewhere).or(first) {
            Some(reading) => Ok(reading),
            None => self.require_being(splits(path).next().map_or(path, |split| split.0)).map(|being| (being, "")),
        }
    }

    /// The value at a path that starts with a being's name, such as `Goblin.Health.Max`.
    pub fn find_value(&self, path: &str) -> Result<Value<'_>> {
        let (being, rest) = self.split_path(path)?;
        let name = self.being_name(being).unwrap_or_default();
        self.require(being, super::FieldId::NONE)?
            .require(rest)
            .map_err(|refusal| refusal.within(format!("in `{name}`")))
    }
}

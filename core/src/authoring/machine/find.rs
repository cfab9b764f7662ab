//! Finds state machines in a data file.

use crate::authoring::document::{Document, JsonPath, View};
use crate::authoring::json::Json;
use crate::base::names::{NameTable, same};

pub const ASPECT: &str = "StateGroup";
/// What may follow a `$` without naming a concept.
const DIRECTIVES: &str =
    "description schema aspects concepts key inherits abstract renamedFrom ref add mul append remove";

/// One being's text. A list of beings may have several for one name.
pub struct Being<'a> {
    pub name: String,
    pub path: JsonPath,
    view: View<'a>,
}

pub fn is_concept(key: &str) -> bool {
    let is_directive = |name: &str| name.starts_with('$') || DIRECTIVES.split(' ').any(|known| same(known, name));
    key.strip_prefix('$').is_some_and(|name| !is_directive(name))
}

/// The effective members of an object, with their indexes. Notes, `null` and overridden duplicates are left out.
pub fn members(object: View<'_>) -> Vec<(usize, &str, View<'_>)> {
    let mut met = NameTable::default();
    let last_first = object.entries().enumerate().rev().filter(|(_, (key, _))| object.is_object() && met.intern(key).1);
    let counted = last_first.filter(|(_, (key, value))| !key.starts_with('$') && value.scalar() != Some(&Json::Null));
    let mut members: Vec<_> = counted.map(|(index, (key, value))| (index, key, value)).collect();
    members.reverse();
    members
}

pub fn beings(document: &Document) -> Vec<Being<'_>> {
    let Some(root) = document.view(&JsonPath::ROOT) else { return Vec::new() };
    let being = |index, name, view| Being { name, path: JsonPath::ROOT.index(index), view };
    if root.is_object() {
        return members(root).into_iter().map(|(index, name, view)| being(index, name.to_owned(), view)).collect();
    }
    let named = root.entries().enumerate().filter_map(|(index, (_, view))| {
        let key = view.get("$key").or_else(|| view.get("key"))?.scalar()?;
        Some(being(index, key.as_text().map_or_else(|| key.to_string(), str::to_owned), view))
    });
    named.collect()
}

impl Being<'_> {
    /// The path of its machine, directly in it or in one of its concepts. Of several, the last wins.
    pub fn machine(&self) -> Option<JsonPath> {
        self.view.entries().enumerate().rev().find_map(|(index, (key, value))| match is_concept(key) {
            true => value.get(ASPECT).filter(|group| group.is_object()).map(|_| self.path.index(index).key(ASPECT)),
            false => (same(key, ASPECT) && value.is_object()).then(|| self.path.index(index)),
        })
    }
}

/// The beings to which a file gives a `StateGroup`, in its order.
pub fn machines_in(document: &Document) -> Vec<String> {
    let mut met = NameTable::default();
    let machines = beings(document).into_iter().filter(|being| being.machine().is_some());
    machines.map(|being| being.name).filter(|name| met.intern(name).1).collect()
}

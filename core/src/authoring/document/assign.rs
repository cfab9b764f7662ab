//! Gives a node a new value by the fewest changes, so that comments inside it survive.

use foldhash::HashMap;

use super::layout::{Placement, new_key};
use super::tree::{Container, Node};
use crate::authoring::json::{Json, Keys};
use crate::base::Result;

pub fn assign(node: &mut Node, wanted: &Json, keys: Keys, placement: &Placement<'_>) -> Result<()> {
    match (&mut *node, wanted) {
        (Node::Scalar { value, .. }, _) if value == wanted => Ok(()),
        (Node::Container(object), Json::Object(_)) if object.is_object => {
            assign_members(object, wanted, keys, placement)
        }
        (Node::Container(list), Json::List(items)) if !list.is_object => assign_items(list, items, keys, placement),
        _ => placement.render(wanted).map(|new| *node = new),
    }
}

fn assign_entry(
    container: &mut Container,
    index: usize,
    wanted: &Json,
    keys: Keys,
    placement: &Placement<'_>,
) -> Result<()> {
    let entry = &mut container.entries[index];
    assign(&mut entry.value, wanted, keys, &placement.within(&entry.lead))
}

fn assign_members(object: &mut Container, wanted: &Json, keys: Keys, placement: &Placement<'_>) -> Result<()> {
    let names: Vec<_> = object.entries.iter().map(|entry| keys.fold(entry.name()).into_owned()).collect();
    let places: HashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
    for (key, value) in wanted.members() {
        match places.get(&*keys.fold(key)) {
            Some(&index) => assign_entry(object, index, value, keys, placement)?,
            None => object.insert(object.entries.len(), Some(new_key(key, placement.style)), value, placement)?,
        }
    }
    // Remove last, so that the new entries could copy the layout of the old ones.
    let wanted = keys.index(wanted);
    for index in (0..names.len()).rev().filter(|&index| !wanted.contains_key(names[index].as_str())) {
        object.remove(index, placement);
    }
    Ok(())
}

/// Equal items at both ends stay as they are, so one insertion or removal touches nothing else.
fn assign_items(list: &mut Container, wanted: &[Json], keys: Keys, placement: &Placement<'_>) -> Result<()> {
    let old: Vec<_> = list.entries.iter().map(|entry| entry.value.to_json(keys)).collect();
    let start = old.iter().zip(wanted).take_while(|(old, new)| old == new).count();
    let ends = old[start..].iter().rev().zip(wanted[start..].iter().rev());
    let kept = ends.take_while(|(old, new)| old == new).count();
    let (old_end, new_end) = (old.len() - kept, wanted.len() - kept);
    for (index, item) in wanted.iter().enumerate().take(new_end).skip(start) {
        match index < old_end {
            true => assign_entry(list, index, item, keys, placement)?,
            false => list.insert(index, None, item, placement)?,
        }
    }
    (new_end..old_end).rev().for_each(|index| list.remove(index, placement));
    Ok(())
}

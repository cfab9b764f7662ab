//! Validates a baked file's arrays. A checksum can be forged, so this checks everything that reads assume.

use super::flat::{Flat, HOST, Named, Node, role, tag};
use super::limits::DEPTH;
use crate::base::{Error, Result};
use crate::error;

pub(super) fn damaged(part: &str) -> Error {
    error!(Corrupt, "the baked file is damaged ({part}); bake it again")
}

pub(super) fn ensure(sound: bool, part: &str) -> Result<()> {
    if sound { Ok(()) } else { Err(damaged(part)) }
}

/// Refuses arrays in which a read could go out of bounds or never end.
pub(super) fn check(flat: &Flat) -> Result<()> {
    check_tables(flat).and_then(|()| check_values(flat))
}

fn check_tables(flat: &Flat) -> Result<()> {
    let is_id = |id: u32, count: usize| (id as usize).wrapping_sub(1) < count;
    let tile = |records: &[Named], count: usize| {
        let next =
            |end: usize, record: &Named| Some(record.related.range()).filter(|it| it.start == end).map(|it| it.end);
        records.iter().try_fold(0, next) == Some(count)
    };
    let beings = flat.beings.len();
    ensure(flat.bodies.len() == beings && tile(&flat.beings, flat.memberships.len()), "beings")?;
    ensure(flat.memberships.iter().all(|&concept| is_id(concept, flat.concepts.len())), "beings")?;
    ensure(tile(&flat.concepts, flat.members.len()) && flat.members.iter().all(|it| is_id(it.0, beings)), "concepts")?;
    // A read probes up to the shape's mask, so an unchecked mask could mean four billion probes.
    let has_shape =
        |start: usize| flat.shapes.get(start).is_some_and(|head| (head.value as usize) < flat.shapes.len() - start - 1);
    ensure(flat.bodies.iter().all(|body| has_shape(body.shape as usize)), "shapes")?;
    ensure(flat.renames.iter().all(|rename| is_id(rename.being.0, beings)), "former names")?;
    ensure(flat.removals.iter().all(|removal| (removal.object as usize) < flat.nodes.len()), "removals")?;
    let mut depths = vec![0];
    for field in &flat.fields {
        let depth = depths.get(field.parent as usize).map(|depth| depth + 1).filter(|&depth| depth <= 2 * DEPTH);
        depths.push(depth.filter(|_| (field.key as usize) < flat.keys.len()).ok_or_else(|| damaged("fields"))?);
    }
    let has_source = |source: u32| source == HOST || (source as usize) < flat.sources.len();
    ensure(flat.files.iter().all(|file| file.role <= role::LAST && has_source(file.source)), "files")?;
    ensure(flat.files.is_sorted_by_key(|file| file.extent.start), "files")
}

/// The nodes must form trees of bounded depth, and each history must end.
fn check_values(flat: &Flat) -> Result<()> {
    let is_sound = |node: &Node, history: usize| {
        let is_finite = node.tag != tag::FLOAT || f64::from_bits(node.data).is_finite();
        let has_target = node.tag != tag::REF || node.data.wrapping_sub(1) < flat.beings.len() as u64;
        let in_range = (node.key as usize) < flat.keys.len() && node.earlier as usize <= history;
        in_range & is_finite & has_target & (node.tag <= tag::OBJECT)
    };
    ensure(flat.history.iter().enumerate().all(|(index, node)| is_sound(node, index)), "history")?;
    let mut depths = vec![0u8; flat.nodes.len()];
    for (index, node) in flat.nodes.iter().enumerate() {
        ensure(is_sound(node, flat.history.len()), "values")?;
        if node.is_container() {
            let depth = depths[index] + 1;
            let fits = node.children().start > index && usize::from(depth) <= 2 * DEPTH;
            for child in depths.get_mut(node.children()).filter(|_| fits).ok_or_else(|| damaged("nesting"))? {
                ensure(std::mem::replace(child, depth) == 0, "nesting")?;
            }
        }
    }
    let is_root = |root: u32| depths.get(root as usize) == Some(&0) && flat.nodes[root as usize].tag == tag::OBJECT;
    ensure(
        flat.bodies.iter().all(|body| is_root(body.root)) && flat.bodies.is_sorted_by(|a, b| a.root < b.root),
        "beings",
    )
}

#[cfg(test)]
mod tests {
    use crate::base::NamedBytes;
    use crate::knowledge::Pipeline;

    #[test]
    fn a_shape_that_claims_more_slots_than_there_are_is_refused() {
        let file = NamedBytes::new("a.json", r#"{"Bare": {"$U": {}}, "X": {"$U": {"N": 1}}}"#);
        let mut flat = Pipeline::new().add_to_source("s", file).build(&mut Default::default()).unwrap().flat;
        super::check(&flat).unwrap();
        flat.shapes[flat.bodies[1].shape as usize].value = 1 << 31;
        assert!(super::check(&flat).unwrap_err().message().contains("shapes"));
    }
}

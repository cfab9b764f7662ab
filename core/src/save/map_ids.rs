//! Decides whether a load may renumber the saved countries and terrains to match the game's.
//!
//! Keel updates a map's own fields, profiles and links. It cannot update an id that the game saved as a plain number,
//! so a save that may hold one keeps its saved ids.

use crate::base::Result;
use crate::base::codec::{Field, FieldType, StateReader};
use crate::map::events::{COUNTRY_FLAGS_CHANGED, OWNER_CHANGED};
use crate::table::ColumnType;

/// Sets `keeps_ids` in each map of a world's state whose ids must not change.
pub(super) fn keep_where_needed(state: &mut [u8]) -> Result<()> {
    let (world, mut places) = (StateReader::new(state), Vec::new());
    for (part, kind) in world.group("parts")?.fields().zip(world.texts("part_kinds")?) {
        let map = part?.group()?;
        let Some(flag) = map.find("keeps_ids")?.filter(|flag| kind == "map" && flag.payload.len() == 1) else {
            continue;
        };
        let highest = map.texts("terrains")?.count().max(map.group("countries")?.texts("tag")?.count());
        if has_own_bytes(world)? || has_column_of_ids(world.group("parts")?, highest as i64, 2)? {
            places.push(flag.payload.as_ptr().addr() - state.as_ptr().addr());
        }
    }
    places.into_iter().for_each(|place| state[place] = 1);
    Ok(())
}

/// Whether subsystems, waiting commands, events or players hold bytes that are opaque to Keel.
fn has_own_bytes(world: StateReader<'_>) -> Result<bool> {
    let mut found = world.group("subsystems")?.fields().flatten().any(|state| !state.payload.is_empty());
    for group in ["commands", "events", "players"] {
        found |= !world.group(group)?.bytes("bytes")?.is_empty();
    }
    let names_ids = |kind| (OWNER_CHANGED.0..=COUNTRY_FLAGS_CHANGED.0).contains(&kind);
    Ok(found || world.group("events")?.values::<u32>("kind")?.iter().any(names_ids))
}

/// Looks at the tables that lie up to `depth` groups inside `state`.
fn has_column_of_ids(state: StateReader<'_>, highest: i64, depth: u32) -> Result<bool> {
    if let (Some(columns), Some(_)) = (state.find("columns")?, state.find("last_id")?.filter(|id| !is_group(id))) {
        let declarations = state.find("declarations")?.map(Field::group).transpose()?;
        for column in columns.group()?.fields() {
            let column = column?;
            let declared = declarations.map(|all| all.find(column.name)).transpose()?.flatten();
            let is_link = |lane| -> Result<bool> {
                let Some(declared) = declared else { return Ok(false) };
                Ok(declared.group()?.group(lane)?.value::<u8>("type")? == ColumnType::Link as u8)
            };
            let lanes = match is_group(&column) {
                true => [("key", column.group()?.find("keys")?), ("item", column.group()?.find("items")?)],
                false => [("key", None), ("item", Some(column))],
            };
            for (lane, cells) in lanes {
                if cells.is_some_and(|cells| could_be_ids(cells, highest)) && !is_link(lane)? {
                    return Ok(true);
                }
            }
        }
    } else if depth > 0 {
        for inner in state.fields().flatten().filter(is_group) {
            if has_column_of_ids(inner.group()?, highest, depth - 1)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn is_group(field: &Field<'_>) -> bool {
    field.field_type == FieldType::Group
}

/// Whether the cells are whole numbers that all lie in the range of the ids, and are not all "none".
fn could_be_ids(cells: Field<'_>, highest: i64) -> bool {
    let mut lanes = cells.payload.chunks_exact(cells.field_type.width()).map(|cell| cells.field_type.lane(cell));
    matches!(cells.field_type, FieldType::U32 | FieldType::I32 | FieldType::I64)
        && lanes.clone().all(|lane| lane <= highest)
        && lanes.any(|lane| lane > 0)
}

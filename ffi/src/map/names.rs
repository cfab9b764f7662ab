use std::ffi::c_char;

use keel_core::map::EdgeKind;
use keel_core::refuse;

use super::{KeelMap, narrow, reading};
use crate::abi::{KeelStatus, Out, TextBuffer, text};

/// A province's name in the definitions, which may be empty or shared with others.
pub const KEEL_MAP_NAME_PROVINCE: u32 = 0;
/// A country's tag.
pub const KEEL_MAP_NAME_COUNTRY_TAG: u32 = 1;
/// A country's name for players.
pub const KEEL_MAP_NAME_COUNTRY: u32 = 2;
/// A terrain's name.
pub const KEEL_MAP_NAME_TERRAIN: u32 = 3;
/// The name of a kind of edge.
pub const KEEL_MAP_NAME_EDGE_KIND: u32 = 4;

/// The `KEEL_MAP_NAME_*` of a province, country, terrain or kind of edge.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_get_name(
    map: KeelMap,
    which: u32,
    id: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    reading(map, |map| {
        TextBuffer::new(buffer, capacity, needed)?.set(match which {
            KEEL_MAP_NAME_PROVINCE => map.province_details(id)?.name,
            KEEL_MAP_NAME_COUNTRY_TAG => map.country_tag(narrow(id, "country")?)?,
            KEEL_MAP_NAME_COUNTRY => &map.country_details(narrow(id, "country")?)?.name,
            KEEL_MAP_NAME_TERRAIN => &map.terrain(narrow(id, "terrain")?)?.name,
            KEEL_MAP_NAME_EDGE_KIND => map.adjacency().kind_name(EdgeKind(narrow(id, "kind of edge")?))?,
            _ => refuse!(InvalidArgument, "{which} is no KEEL_MAP_NAME_*"),
        })
    })
}

/// The id that has a `KEEL_MAP_NAME_*`, in any letter case; the lowest, if several provinces or countries share it.
/// Find country and terrain ids again after a load. `KEEL_ERROR_NOT_FOUND` suggests a near name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_find_name(
    map: KeelMap,
    which: u32,
    name: *const c_char,
    name_length: usize,
    id: *mut u32,
) -> KeelStatus {
    reading(map, |map| {
        let (name, id) = (text(name, name_length, "name")?, Out::new(id, "id")?);
        id.set(match which {
            KEEL_MAP_NAME_PROVINCE => map.province_named(name)?,
            KEEL_MAP_NAME_COUNTRY_TAG => map.country_tagged(name)?.into(),
            KEEL_MAP_NAME_COUNTRY => map.country_named(name)?.into(),
            KEEL_MAP_NAME_TERRAIN => map.terrain_named(name)?.into(),
            KEEL_MAP_NAME_EDGE_KIND => map.adjacency().kind_named(name)?.0.into(),
            _ => refuse!(InvalidArgument, "{which} is no KEEL_MAP_NAME_*"),
        })
    })
}

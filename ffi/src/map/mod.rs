//! The map: provinces, countries, terrains and edges.

mod countries;
mod create;
mod edges;
mod events;
mod names;
mod pixels;
mod provinces;
mod regions;
mod terrains;

pub use countries::*;
pub use create::*;
pub use edges::*;
pub use events::*;
pub use names::*;
pub use pixels::*;
pub use provinces::*;
pub use regions::*;
pub use terrains::*;

use keel_core::map::{COUNTRY_TABLE, Map, PROVINCE_TABLE};
use keel_core::path::Pathfinder;
use keel_core::refuse;
use keel_core::table::Shared;

use crate::abi::{KeelStatus, Out, OutStruct, Outcome, Registry, growable};
use crate::table::{KeelTable, table_handle};

/// Provinces, countries, terrains, the edges between provinces, and the paths along them.
pub type KeelMap = u64;

pub(crate) static MAPS: Registry<Shared<Pathfinder>> = Registry::new(0x30, "map");

/// The whole body of an export that reads a map.
#[inline]
fn reading(map: KeelMap, body: impl FnOnce(&Map) -> Outcome) -> KeelStatus {
    MAPS.with(map, |finder| body(&finder.read().map))
}

/// The whole body of an export that changes a map.
#[inline]
fn writing(map: KeelMap, body: impl FnOnce(&mut Map) -> Outcome) -> KeelStatus {
    MAPS.with(map, |finder| body(&mut finder.write()?.map))
}

/// Narrows an id, which crosses the ABI as 32 bits.
#[inline]
fn narrow<T: TryFrom<u32>>(id: u32, what: &str) -> Outcome<T> {
    match T::try_from(id) {
        Ok(id) => Ok(id),
        Err(_) => refuse!(NotFound, "the map has no {what} {id}"),
    }
}

/// What a map holds.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelMapInfo {
    /// `sizeof(KeelMapInfo)`.
    pub struct_size: u32,
    /// How many provinces there are.
    pub province_count: u32,
    /// How many one-way edges there are; their ids run from 1 to this.
    pub edge_count: u32,
    /// How many countries there are; their ids run from 1 to this.
    pub country_count: u32,
    /// The highest terrain id.
    pub terrain_count: u32,
    /// How many kinds of edge there are; their ids run from 1 to this.
    pub edge_kind_count: u32,
    /// The image's width in pixels, or 0 for a map built from edges.
    pub width: u32,
    /// The image's height in pixels, or 0.
    pub height: u32,
    /// 1 if the image's right edge meets its left.
    pub wraps: u32,
    /// Zero.
    pub reserved: u32,
    /// Grows with every change to a province or an edge, from 1. It is not saved, and never goes back.
    pub revision: u64,
}
growable!(KeelMapInfo);

/// Destroys a map, with its tables. `KEEL_ERROR_WRONG_STATE` if a world has adopted it.
#[unsafe(no_mangle)]
pub extern "C" fn keel_map_destroy(map: KeelMap) -> KeelStatus {
    MAPS.destroy(map)
}

/// The map's counts, size and revision.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_get_info(map: KeelMap, info: *mut KeelMapInfo) -> KeelStatus {
    reading(map, |map| {
        let [width, height] = map.image_size().unwrap_or_default();
        OutStruct::new(info, "info")?.set(KeelMapInfo {
            province_count: map.province_count() as u32,
            edge_count: map.edge_count() as u32,
            country_count: map.country_count() as u32,
            terrain_count: map.terrain_count() as u32,
            edge_kind_count: map.adjacency().kind_names().len() as u32,
            width,
            height,
            wraps: map.wraps().into(),
            revision: map.revision(),
            ..Default::default()
        })
    })
}

/// The tables of the provinces and of the countries, for the game's own columns; either output may be
/// null. A row's id is its province's or country's. The map owns both handles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_get_tables(
    map: KeelMap,
    provinces: *mut KeelTable,
    countries: *mut KeelTable,
) -> KeelStatus {
    MAPS.with(map, |finder| {
        let handles = (table_handle(finder, PROVINCE_TABLE)?, table_handle(finder, COUNTRY_TABLE)?);
        Out::optional(provinces).set(handles.0)?;
        Out::optional(countries).set(handles.1)
    })
}

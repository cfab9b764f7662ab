//! The three ways to make a map.

use std::ffi::{c_char, c_void};
use std::path::Path;
use std::sync::Arc;

use keel_core::base::{Diagnostics, Fixed, NamedBytes};
use keel_core::map::{EdgeKind, EdgeList, Map, MapOptions, NewEdge, Point, limits};
use keel_core::path::Pathfinder;
use keel_core::refuse;
use keel_core::table::Shared;

use super::terrains::{KeelTerrain, read_terrain};
use super::{KeelMap, MAPS};
use crate::KeelFixed;
use crate::abi::{
    KeelStatus, Out, Outcome, flag, growable, guard, lines, optional_slice, optional_text, read_struct, read_structs,
    required_struct, slice, text,
};
use crate::diagnostics::{KeelDiagnostics, collect_diagnostics};
use crate::knowledge::{KNOWLEDGE, KeelKnowledge};

/// How a map is built.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelMapOptions {
    /// `sizeof(KeelMapOptions)`.
    pub struct_size: u32,
    /// Whether the image's right edge meets its left.
    pub wrap: u32,
    /// Whether an edge with no given length is as long as its ends' centres are apart, in place of 1.
    pub lengths_from_centres: u32,
    /// Whether warnings are errors.
    pub strict: u32,
    /// `sizeof(KeelTerrain)`, if there are `terrains`.
    pub terrain_stride: u32,
    /// Zero.
    pub reserved: u32,
    /// A knowledge whose `Terrain`, `Country` and `Province` beings fill the map, or zero. The map
    /// keeps what it needs, so the handle may be destroyed afterwards.
    pub knowledge: KeelKnowledge,
    /// Terrains, which take the first ids. Given here, they are known when the terrain image is read.
    pub terrains: *const KeelTerrain,
    /// How many `terrains` there are.
    pub terrain_count: usize,
    /// The encoding of the map's text files, such as `windows-1252`. With null they are UTF-8, and a
    /// name that is not gets a warning. A byte-order mark outweighs it.
    pub encoding: *const c_char,
    /// The bytes in `encoding`, or `KEEL_NUL_TERMINATED`.
    pub encoding_length: usize,
}

/// One of a map's files, in memory.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelMapFile {
    /// `sizeof(KeelMapFile)`.
    pub struct_size: u32,
    /// Zero.
    pub reserved: u32,
    /// Its name or path, which tells what it is and which diagnostics show.
    pub name: *const c_char,
    /// The bytes in `name`, or `KEEL_NUL_TERMINATED`.
    pub name_length: usize,
    /// Its content.
    pub data: *const c_void,
    /// The bytes in `data`.
    pub size: usize,
}

/// A map as arrays. Their order does not matter: edges get their ids in order of `from`, then `to`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelEdgeList {
    /// `sizeof(KeelEdgeList)`.
    pub struct_size: u32,
    /// Whether each edge also runs from `to` to `from`.
    pub two_way: u32,
    /// The province that each edge leaves.
    pub from: *const u32,
    /// The province that each edge enters. An edge that enters the one it leaves is dropped.
    pub to: *const u32,
    /// Each edge's length, which is not negative; or null.
    pub lengths: *const KeelFixed,
    /// Each edge's kind, or null. 0 is `KEEL_EDGE_BORDER` too, and 3 is the first of `kind_names`.
    pub kinds: *const u8,
    /// How many elements those four have.
    pub edge_count: usize,
    /// Every province's id, or null for the ends of the edges.
    pub provinces: *const u32,
    /// The x and the y of each of `provinces` in turn, or null.
    pub centres: *const KeelFixed,
    /// How many `provinces` there are.
    pub province_count: usize,
    /// The names of further kinds of edge, one a line; or null.
    pub kind_names: *const c_char,
    /// The bytes in `kind_names`, or `KEEL_NUL_TERMINATED`.
    pub kind_names_length: usize,
}
growable!(KeelMapOptions: reserved, KeelMapFile: reserved, KeelEdgeList);

/// Makes a map from arrays of edges, which the caller destroys unless a world adopts it.
/// `KEEL_ERROR_INVALID_ARGUMENT` for a zero id, a negative length or no provinces at all;
/// `KEEL_ERROR_NOT_FOUND` for an edge whose end or kind is not listed; `KEEL_ERROR_BAD_DATA` for faults
/// in the knowledge.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_create(
    edges: *const KeelEdgeList,
    options: *const KeelMapOptions,
    diagnostics: KeelDiagnostics,
    map: *mut KeelMap,
) -> KeelStatus {
    create(options, diagnostics, map, |options, found| {
        Ok(Map::from_edges(read_edge_list(required_struct(edges, "edges")?)?, options, found)?)
    })
}

/// Makes a map from files in memory, which are known by name: `provinces.png` or `.bmp`, with any of
/// `definition.csv`, `adjacencies.csv` and `terrain.png` or `.bmp`; or else `edges.csv`. A later file
/// replaces an earlier one, as a mod's does the game's. A lone file of another name is the province
/// image or the edge list. `KEEL_ERROR_BAD_DATA` or `KEEL_ERROR_LIMIT_EXCEEDED`, with diagnostics.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_load_bytes(
    files: *const KeelMapFile,
    file_count: usize,
    stride: usize,
    options: *const KeelMapOptions,
    diagnostics: KeelDiagnostics,
    map: *mut KeelMap,
) -> KeelStatus {
    let copy = |file: Outcome<KeelMapFile>| {
        let KeelMapFile { name, name_length, data, size, .. } = file?;
        Ok(NamedBytes::new(text(name, name_length, "files->name")?, slice(data.cast::<u8>(), size, "files->data")?))
    };
    create(options, diagnostics, map, |options, found| {
        let files = read_structs(files, file_count, stride, "files")?.map(copy).collect::<Outcome<Vec<_>>>()?;
        Ok(Map::load(&files, options, found)?)
    })
}

/// Like `keel_map_load_bytes`, for the files in a folder, or for one file. `KEEL_ERROR_IO` if the path
/// cannot be read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_load_path(
    path: *const c_char,
    path_length: usize,
    options: *const KeelMapOptions,
    diagnostics: KeelDiagnostics,
    map: *mut KeelMap,
) -> KeelStatus {
    create(options, diagnostics, map, |options, found| {
        let files = keel_files::read_map(Path::new(text(path, path_length, "path")?))?;
        Ok(Map::load(&files, options, found)?)
    })
}

unsafe fn create(
    options: *const KeelMapOptions,
    diagnostics: KeelDiagnostics,
    map: *mut KeelMap,
    build: impl FnOnce(&MapOptions, &mut Diagnostics) -> Outcome<Map>,
) -> KeelStatus {
    guard(|| {
        let (out, options) = (Out::new(map, "map")?, read_options(read_struct(options, "options")?)?);
        let map = collect_diagnostics(diagnostics, |found| build(&options, found))?;
        out.set(MAPS.insert(Shared::new(Pathfinder::new(map)))?)
    })
}

unsafe fn read_options(options: KeelMapOptions) -> Outcome<MapOptions> {
    let (count, stride) = (options.terrain_count, options.terrain_stride as usize);
    let terrains = read_structs(options.terrains, count, stride, "options->terrains")?;
    Ok(MapOptions {
        wrap: flag(options.wrap),
        lengths_from_centres: flag(options.lengths_from_centres),
        strict: flag(options.strict),
        encoding: optional_text(options.encoding, options.encoding_length, "options->encoding")?
            .map(str::parse)
            .transpose()?,
        terrains: terrains.take(limits::TERRAINS + 1).map(|terrain| read_terrain(terrain?)).collect::<Outcome<_>>()?,
        knowledge: KNOWLEDGE.optional(options.knowledge)?.map(|knowledge| Arc::clone(&knowledge)),
    })
}

unsafe fn read_edge_list(given: KeelEdgeList) -> Outcome<EdgeList> {
    let (edges, provinces) = (given.edge_count, given.province_count);
    limits::check(edges.saturating_mul(1 + usize::from(flag(given.two_way))), limits::EDGES, "edges")?;
    limits::check(provinces, limits::PROVINCES, "provinces")?;
    let (from, to) = (slice(given.from, edges, "edges->from")?, slice(given.to, edges, "edges->to")?);
    let lengths = optional_slice(given.lengths, edges, "edges->lengths")?;
    let kinds = optional_slice(given.kinds, edges, "edges->kinds")?;
    let centres = optional_slice(given.centres, provinces * 2, "edges->centres")?.as_chunks().0;

    let mut list = EdgeList::default();
    list.provinces = slice(given.provinces, provinces, "edges->provinces")?.to_vec();
    list.centres = centres.iter().map(|&[x, y]| Point { x: Fixed::from_bits(x), y: Fixed::from_bits(y) }).collect();
    for (name, id) in lines(given.kind_names, given.kind_names_length, "edges->kind_names")?.zip(3u32..) {
        if u32::from(list.kind(name.trim())?.0) != id {
            refuse!(AlreadyExists, "the kind of edge `{name}` is built in or named twice");
        }
    }
    for (index, (&from, &to)) in from.iter().zip(to).enumerate() {
        let kind = kinds.get(index).map_or(EdgeKind::BORDER, |&kind| EdgeKind(kind).max(EdgeKind::BORDER));
        let edge = NewEdge { from, to, kind, length: lengths.get(index).copied().map(Fixed::from_bits) };
        if flag(given.two_way) { list.both_ways(edge) } else { list.edges.push(edge) }
    }
    Ok(list)
}

use keel_core::base::{Fixed, Output};
use keel_core::map::{Crossing, EdgeKind};
use keel_core::refuse;

use super::provinces::list_changes;
use super::{KeelMap, reading, writing};
use crate::KeelFixed;
use crate::abi::{Buffer, KeelStatus, Out, OutStruct, Outcome, flag, growable, output, required_struct, slice};

/// The kind `border`: a plain edge.
pub const KEEL_EDGE_BORDER: u32 = 1;
/// The kind `impassable`, which nothing crosses unless a profile says so.
pub const KEEL_EDGE_IMPASSABLE: u32 = 2;
const _: () =
    assert!(KEEL_EDGE_BORDER == EdgeKind::BORDER.0 as u32 && KEEL_EDGE_IMPASSABLE == EdgeKind::IMPASSABLE.0 as u32);

/// A question counts the edges that are open and not `impassable`.
pub const KEEL_CROSSING_PASSABLE: u32 = 0;
/// A question counts all edges.
pub const KEEL_CROSSING_ANY: u32 = 1;

#[inline]
pub(super) fn read_crossing(crossing: u32) -> Outcome<Crossing> {
    match crossing {
        KEEL_CROSSING_PASSABLE => Ok(Crossing::Passable),
        KEEL_CROSSING_ANY => Ok(Crossing::Any),
        _ => refuse!(InvalidArgument, "{crossing} is no KEEL_CROSSING_*"),
    }
}

/// One one-way edge.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelEdgeInfo {
    /// `sizeof(KeelEdgeInfo)`.
    pub struct_size: u32,
    /// The province that it leaves.
    pub from: u32,
    /// The province that it enters.
    pub to: u32,
    /// A `KEEL_EDGE_*`, or a kind of this map's own.
    pub kind: u32,
    /// 1 if it is open.
    pub open: u32,
    /// The province that it passes through, as `adjacencies.csv` gives it, or 0.
    pub through: u32,
    /// Its length now.
    pub length: KeelFixed,
}

/// Where `keel_map_copy_adjacency` writes. An array that is null is left out. Provinces are given by
/// index, and the edge at index `i` has the id `i + 1`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelAdjacencyArrays {
    /// `sizeof(KeelAdjacencyArrays)`.
    pub struct_size: u32,
    /// Zero.
    pub reserved: u32,
    /// The edges that leave province `p` run from `first_edges[p]` up to, and without, `first_edges[p + 1]`.
    pub first_edges: *mut u32,
    /// The room in `first_edges`: at least the number of provinces plus one.
    pub first_edges_capacity: usize,
    /// The province that each edge leaves.
    pub sources: *mut u32,
    /// The province that each edge enters.
    pub targets: *mut u32,
    /// Each edge's length.
    pub lengths: *mut KeelFixed,
    /// Each edge's kind.
    pub kinds: *mut u8,
    /// 1 for each edge that is open, and 0 for the others.
    pub open: *mut u8,
    /// The room in each of those five: at least the number of edges.
    pub edge_capacity: usize,
}
growable!(KeelEdgeInfo, KeelAdjacencyArrays: reserved);

/// The edge from one province to another, or 0 if they are not adjacent, in constant time. Of parallel
/// edges, whose ids follow each other, it gives the first. `crossing` is a `KEEL_CROSSING_*`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_find_edge(
    map: KeelMap,
    from: u32,
    to: u32,
    crossing: u32,
    edge: *mut u32,
) -> KeelStatus {
    reading(map, |map| Out::new(edge, "edge")?.set(map.find_edge(from, to, read_crossing(crossing)?)?.unwrap_or(0)))
}

/// `keel_map_find_edge` for `count` pairs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_find_edges(
    map: KeelMap,
    from: *const u32,
    to: *const u32,
    count: usize,
    crossing: u32,
    edges: *mut u32,
) -> KeelStatus {
    reading(map, |map| {
        let (from, to, crossing) = (slice(from, count, "from")?, slice(to, count, "to")?, read_crossing(crossing)?);
        let mut edges = output(edges, count, "edges")?;
        from.iter().chain(to).try_for_each(|&id| map.province_index(id).map(drop))?;
        for (index, (&from, &to)) in from.iter().zip(to).enumerate() {
            edges.copy(index, &[map.find_edge(from, to, crossing)?.unwrap_or(0)]);
        }
        Ok(())
    })
}

/// The provinces one step away from a province, ascending and each once. `crossing` is a `KEEL_CROSSING_*`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_list_neighbours(
    map: KeelMap,
    province: u32,
    crossing: u32,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    reading(map, |map| {
        let neighbours = map.neighbours(province, read_crossing(crossing)?)?;
        Buffer::new(buffer, capacity, needed)?.claim(neighbours.clone().count())?.write(0, neighbours);
        Ok(())
    })
}

/// One edge. `KEEL_ERROR_NOT_FOUND` for an unknown id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_get_edge_info(map: KeelMap, edge: u32, info: *mut KeelEdgeInfo) -> KeelStatus {
    reading(map, |map| {
        let edge = map.edge(edge)?;
        OutStruct::new(info, "info")?.set(KeelEdgeInfo {
            from: edge.from,
            to: edge.to,
            kind: edge.kind.0.into(),
            open: edge.open.into(),
            through: map.passes_through(edge.id)?,
            length: edge.length.to_bits(),
            ..Default::default()
        })
    })
}

/// Opens or closes every edge between two provinces, in both directions. `KEEL_ERROR_NOT_FOUND` if
/// there is none.
#[unsafe(no_mangle)]
pub extern "C" fn keel_map_set_border_open(map: KeelMap, one: u32, other: u32, open: u32) -> KeelStatus {
    writing(map, |map| Ok(map.set_border_open(one, other, flag(open))?))
}

/// Opens or closes one-way edges: all of them, or none if one is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_set_edges_open(
    map: KeelMap,
    edges: *const u32,
    edge_count: usize,
    open: u32,
) -> KeelStatus {
    writing(map, |map| Ok(map.set_edges_open(slice(edges, edge_count, "edges")?.iter().map(|&id| (id, flag(open))))?))
}

/// Gives one-way edges a length each: all of them, or none. `KEEL_ERROR_INVALID_ARGUMENT` for a negative one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_set_edge_lengths(
    map: KeelMap,
    edges: *const u32,
    lengths: *const KeelFixed,
    count: usize,
) -> KeelStatus {
    writing(map, |map| {
        let writes = slice(edges, count, "edges")?.iter().zip(slice(lengths, count, "lengths")?);
        Ok(map.set_edge_lengths(writes.map(|(&id, &length)| (id, Fixed::from_bits(length))))?)
    })
}

/// Like `keel_map_list_changed_provinces`, for the edges that were opened, closed or given another length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_list_changed_edges(
    map: KeelMap,
    since: u64,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
    revision: *mut u64,
) -> KeelStatus {
    reading(map, |map| {
        let changed = map.edges_changed_since(since).map(|index| index + 1);
        list_changes(map, changed, Buffer::new(buffer, capacity, needed)?, revision)
    })
}

/// Copies the edges out as compact arrays, for Burst jobs and searches of your own. `keel_map_get_info`
/// gives the sizes. `KEEL_ERROR_BUFFER_TOO_SMALL`, with nothing written, if an array is too short.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_copy_adjacency(map: KeelMap, arrays: *const KeelAdjacencyArrays) -> KeelStatus {
    reading(map, |map| {
        let (arrays, adjacency) = (required_struct(arrays, "arrays")?, map.adjacency());
        let (capacity, count) = (arrays.edge_capacity, map.edge_count());
        let first_edges = room(arrays.first_edges, arrays.first_edges_capacity, map.province_count() + 1)?;
        let (sources, targets) = (room(arrays.sources, capacity, count)?, room(arrays.targets, capacity, count)?);
        let (kinds, open) = (room(arrays.kinds, capacity, count)?, room(arrays.open, capacity, count)?);
        copy(room(arrays.lengths, capacity, count)?, map.edge_lengths(), Fixed::to_bits);
        copy(first_edges, adjacency.first_out(), u32::from);
        copy(sources, adjacency.sources(), u32::from);
        copy(targets, adjacency.targets(), u32::from);
        copy(kinds, adjacency.kinds(), |kind| kind.0);
        copy(open, map.edges_open(), u8::from);
        Ok(())
    })
}

/// The first `count` elements of an array, or none of one that is null.
unsafe fn room<'a, T: Copy>(array: *mut T, capacity: usize, count: usize) -> Outcome<Output<'a, T>> {
    if array.is_null() {
        Ok(Output::Init(&mut []))
    } else {
        Buffer::new(array, capacity, std::ptr::null_mut())?.claim(count)
    }
}

fn copy<T: Copy, U: Copy>(mut room: Output<'_, T>, values: &[U], convert: impl Fn(U) -> T) {
    room.write(0, values.iter().copied().map(convert));
}

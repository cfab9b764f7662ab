use keel_core::map::RegionRule;
use keel_core::refuse;

use super::edges::read_crossing;
use super::provinces::province_field;
use super::{KeelMap, reading};
use crate::abi::{Buffer, KeelStatus, Out, OutStruct, growable, read_struct};

/// What joins two provinces into one region. An edge in either direction will do.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelRegionRule {
    /// `sizeof(KeelRegionRule)`.
    pub struct_size: u32,
    /// The edges that count: a `KEEL_CROSSING_*`.
    pub crossing: u32,
    /// A field that the two must share, such as `KEEL_PROVINCE_OWNER`, or 0.
    pub same_field: u32,
    /// Flags on which the two must agree. `KEEL_PROVINCE_FLAG_WATER` parts land masses from seas.
    pub same_flags: u32,
}

/// Figures about a map's edges.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelMapStatistics {
    /// `sizeof(KeelMapStatistics)`.
    pub struct_size: u32,
    /// Provinces.
    pub provinces: u32,
    /// One-way edges.
    pub edges: u32,
    /// Edges that are closed.
    pub closed_edges: u32,
    /// Edges of the kind `impassable`.
    pub impassable_edges: u32,
    /// Pairs of provinces with an edge between them, in either direction.
    pub pairs: u32,
    /// Provinces that no edge leaves or enters.
    pub isolated: u32,
    /// The fewest neighbours that a province has.
    pub fewest_neighbours: u32,
    /// The most neighbours that a province has.
    pub most_neighbours: u32,
    /// Regions that passable edges connect.
    pub regions: u32,
}
growable!(KeelRegionRule, KeelMapStatistics);

/// Each province's connected region, by index. Regions count from 1 in order of their lowest province;
/// `region_count`, which may be null, gets their number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_label_regions(
    map: KeelMap,
    rule: *const KeelRegionRule,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
    region_count: *mut u32,
) -> KeelStatus {
    reading(map, |map| {
        let KeelRegionRule { crossing, same_field, same_flags, .. } = read_struct(rule, "rule")?;
        let Ok(same_flags) = same_flags.try_into() else {
            refuse!(InvalidArgument, "`same_flags` must be from 0 to 255, and {same_flags} is not");
        };
        let same_field = (same_field != 0).then(|| province_field(same_field)).transpose()?;
        let rule = RegionRule { crossing: read_crossing(crossing)?, same_field, same_flags };
        let labels = Buffer::new(buffer, capacity, needed)?.claim_zeroed(map.province_count())?;
        Out::optional(region_count).set(map.label_regions(rule, labels)?)
    })
}

/// Counts over the whole map, in time that grows with its edges.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_get_statistics(map: KeelMap, statistics: *mut KeelMapStatistics) -> KeelStatus {
    reading(map, |map| {
        let (out, figures) = (OutStruct::new(statistics, "statistics")?, map.statistics());
        out.set(KeelMapStatistics {
            provinces: figures.provinces,
            edges: figures.edges,
            closed_edges: figures.closed_edges,
            impassable_edges: figures.impassable_edges,
            pairs: figures.pairs,
            isolated: figures.isolated,
            fewest_neighbours: figures.fewest_neighbours,
            most_neighbours: figures.most_neighbours,
            regions: figures.regions,
            ..Default::default()
        })
    })
}

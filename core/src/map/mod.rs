//! Provinces, countries, terrains and the edges between provinces.
//!
//! Hosts name things by *id*. Searches walk dense *indexes*: provinces in ascending order of id, and
//! edges in ascending order of their ends, where an edge's id is its index plus one.

mod adjacency;
mod bit_set;
mod build;
mod bulk;
mod changes;
mod colour;
mod countries;
mod declared;
mod edges;
pub mod events;
mod geometry;
mod holdings;
mod image;
pub mod limits;
mod load;
mod name_index;
mod patch;
mod picture;
mod province_ids;
mod provinces;
mod regions;
mod reload;
mod state;
mod straight_line;
mod tables;
mod terrains;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub use adjacency::{Adjacency, EdgeKind};
pub use build::{EdgeList, NewEdge};
pub use colour::Colour;
pub use countries::{Country, CountryDetails};
pub use edges::{Crossing, Edge};
pub use geometry::{Geometry, Point};
pub use holdings::Holding;
pub use load::{MapOptions, Query};
pub use picture::{IdImage, ProvinceDetails};
pub use provinces::{ProvinceField, ProvinceState, WATER};
pub use regions::{AdjacencyStatistics, RegionRule};
pub use tables::{COUNTRY_TABLE, PROVINCE_TABLE};
pub use terrains::Terrain;

pub(crate) use patch::{Matching, Numbering};
pub(crate) use straight_line::{LengthBound, Plane};

use crate::base::Fixed;
use crate::base::codec::Memo;
use changes::Changes;
use countries::Countries;
use edges::Edges;
use events::LockedEvents;
use name_index::NameIndex;
use picture::Picture;
use province_ids::ProvinceIds;
use provinces::Provinces;
use tables::Tables;
use terrains::Terrains;

/// A province's id, which its map's author chose. 0 is none.
pub type ProvinceId = u32;
/// A country's id. 0 is none.
pub type CountryId = u16;
/// A terrain's id. 0 is none.
pub type TerrainId = u8;
/// A one-way edge's id: its index plus one. 0 is none.
pub type EdgeId = u32;

/// A province map. Its shape is fixed, and shared between clones; who holds each province, and which
/// edges are open, can change.
#[derive(Clone, Debug)]
pub struct Map {
    shape: Arc<Shape>,
    provinces: Provinces,
    edges: Edges,
    countries: Countries,
    terrains: Terrains,
    tables: Tables,
    changes: Changes,
    events: LockedEvents,
    /// Whether countries or terrains have other ids than a new game gives them, so that a save must keep its own.
    keeps_ids: bool,
    /// How the last load renumbered the countries, so that the store can update the links to them.
    renumbered: Option<Arc<Numbering>>,
}

/// What never changes once a map is built.
#[derive(Debug)]
struct Shape {
    ids: ProvinceIds,
    adjacency: Adjacency,
    /// By province index, or empty.
    centres: Vec<Point>,
    /// The width at which distances wrap.
    wrap: Option<Fixed>,
    plane: Plane,
    picture: Option<Picture>,
    /// An index of the provinces' names, built by the first lookup.
    by_name: OnceLock<NameIndex>,
    /// By edge index, the province that a strait passes through.
    through: BTreeMap<u32, ProvinceId>,
    /// A hash of the provinces' ids and the edges' ends.
    fingerprint: u64,
    /// The edges as a save lists them.
    written_edges: Memo,
}

impl Map {
    /// The edges' fixed part, by index.
    #[inline]
    pub fn adjacency(&self) -> &Adjacency {
        &self.shape.adjacency
    }
}

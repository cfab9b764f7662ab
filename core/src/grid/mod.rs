//! Tile and hex grids. Neighbours are arithmetic, so there is no edge list, and an edit is a write.
//!
//! Cells are numbered from 0, row by row. Every answer depends on the costs and the request alone.

mod costs;
mod directions;
mod files;
mod flood;
mod layout;
mod levels;
mod line;
mod part;
mod paths;
mod queue;
mod regions;
mod search;
mod shape;
mod sight;
mod territories;
mod uniform;

pub use costs::{BLOCKED, Costs};
pub use files::{GridOptions, MOST_TEXT_BYTES};
pub use flood::{Flow, Reached};
pub use layout::Layout;
pub use part::Grid;
pub use paths::Path;
pub use search::Scratch;
pub use shape::{MOST_CELLS, MOST_SIDE, Neighbours, Shape};
pub use territories::Territories;

//! How much a map can hold. `docs/map.md` lists these.

use crate::base::Result;
use crate::refuse;

/// The most provinces.
pub const PROVINCES: usize = 1 << 22;
/// The most one-way edges.
pub const EDGES: usize = 1 << 26;
/// The most countries.
pub const COUNTRIES: usize = u16::MAX as usize;
/// The most terrains.
pub const TERRAINS: usize = u8::MAX as usize;
/// The most kinds of edge, the two built in among them.
pub const EDGE_KINDS: usize = u8::MAX as usize;

pub(super) fn check(count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit {
        refuse!(LimitExceeded, "a map holds at most {limit} {what}");
    }
    Ok(())
}

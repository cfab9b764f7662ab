//! How much a map can hold. `docs/limits.md` lists these.

use crate::base::Result;
use crate::refuse;

/// The most provinces.
pub const PROVINCES: usize = 1 << 22;
/// The most one-way edges: eight for each of the most provinces, where a flat map has under six.
pub const EDGES: usize = 1 << 25;
/// The most countries.
pub const COUNTRIES: usize = u16::MAX as usize;
/// The most terrains.
pub const TERRAINS: usize = u8::MAX as usize;
/// The most colours that stand for one terrain.
pub const TERRAIN_COLOURS: usize = 256;
/// The most kinds of edge, the two built in among them.
pub const EDGE_KINDS: usize = u8::MAX as usize;
/// The most pixels along one side of an image.
pub const IMAGE_SIDE: u32 = u16::MAX as u32;
/// The most pixels in an image: 32,768 by 16,384.
pub const IMAGE_PIXELS: u64 = 1 << 29;
/// The most stretches of one colour along the rows of an image. Only noise comes near it.
pub const IMAGE_RUNS: usize = 1 << 27;

/// Refuses a `count` of `what` that is past its `limit`.
pub fn check(count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit {
        refuse!(LimitExceeded, "a map holds at most {limit} {what}");
    }
    Ok(())
}

//! Where provinces lie.

use super::Map;
use crate::base::{Fixed, Result};
use crate::error;

/// A position. In an image, x runs right and y down from the top left corner, in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point {
    /// To the east.
    pub x: Fixed,
    /// To the south.
    pub y: Fixed,
}

/// The pixels of one province. All is 0 for a province that has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Geometry {
    /// How many there are.
    pub area: u32,
    /// The first column of their bounds.
    pub left: u16,
    /// The first row of their bounds.
    pub top: u16,
    /// The columns in their bounds. On a map that wraps, these may run on past the right edge.
    pub width: u16,
    /// The rows in their bounds.
    pub height: u16,
    /// The pixel nearest to the centre, as column and row. It is inside the province, which the centre may not be.
    pub anchor: [u16; 2],
}

impl Point {
    /// The straight distance, rounded down, and the shorter way round if the world wraps at a width.
    /// `None` if it does not fit.
    pub(super) fn distance(self, other: Self, wrap: Option<Fixed>) -> Option<Fixed> {
        let apart = |a: Fixed, b: Fixed| u128::from(a.to_bits().abs_diff(b.to_bits()));
        let (across, down) = (apart(self.x, other.x), apart(self.y, other.y));
        let across = wrap.map_or(across, |width| across.min(apart(width, Fixed::ZERO).abs_diff(across)));
        let root = (across * across).checked_add(down * down)?.isqrt();
        i64::try_from(root).ok().map(Fixed::from_bits)
    }
}

impl Map {
    /// The provinces' centres by index, if the map was given them or scanned from an image.
    #[inline]
    pub fn centres(&self) -> Option<&[Point]> {
        Some(&self.shape.centres[..]).filter(|centres| !centres.is_empty())
    }

    /// The straight distance between the centres of the provinces at two indexes, rounded down, and the shorter way
    /// round if the map wraps.
    pub fn distance_at(&self, a: u32, b: u32) -> Result<Fixed> {
        let centres =
            self.centres().ok_or_else(|| error!(InvalidArgument, "the map has no centres to measure between"))?;
        centres[a as usize].distance(centres[b as usize], self.shape.wrap).ok_or_else(|| {
            let [a, b] = [a, b].map(|index| self.province_ids()[index as usize]);
            error!(Overflow, "provinces {a} and {b} are further apart than fixed point holds")
        })
    }
}

//! Lower bounds that steer A*, and the two kinds that need no index.

use super::costs::{HIGHEST, ONE};
use super::search_graph::Place;
use crate::map::{LengthBound, Map, Plane};

/// Far more than the rounding of the floats, so that it never makes a bound too high.
const MARGIN: f64 = 1e-6;
/// The straight line's bounds are worked out in units of `2^UNIT_BITS`, so that any cost fits a float's mantissa.
const UNIT_BITS: u32 = 12;

/// Lower bounds on the cost from the start to a province.
pub(super) trait Bounds {
    /// Below 2^63.
    fn bound(&mut self, place: Place) -> u64;
}

/// Always 0.
pub(super) struct NoBounds;

impl Bounds for NoBounds {
    #[inline]
    fn bound(&mut self, _: Place) -> u64 {
        0
    }
}

/// Bounds from the straight line between centres.
#[derive(Clone, Copy)]
pub(super) struct CentreBounds<'a> {
    plane: &'a Plane,
    start: [f64; 2],
    /// Two bounds, each a cost for each unit of distance and an amount to take off. The higher counts.
    lines: [(f64, f64); 2],
}

impl<'a> CentreBounds<'a> {
    /// No step may cost less than `least_factor` times its length, which is 1 unless `uses_lengths`.
    #[inline]
    pub fn new(map: &'a Map, start: u32, least_factor: f64, uses_lengths: bool) -> Option<Self> {
        let plane = map.plane()?;
        let LengthBound { least_ratio, ratio, savings } = match uses_lengths {
            true => map.length_bound(),
            false => LengthBound { least_ratio: ONE as f64 / plane.longest_span, ratio: 0.0, savings: 0.0 },
        };
        // Each step's cost is rounded down by less than one bit.
        let (factor, rounding) = (least_factor * (1.0 - MARGIN), map.province_count() as f64);
        // A bound is rounded to the nearest unit, so one more is taken off.
        let in_units =
            |slope: f64, discount: f64| (slope / f64::from(1 << UNIT_BITS), discount / f64::from(1 << UNIT_BITS) + 1.0);
        let lines =
            [in_units(least_ratio * factor, rounding), in_units(ratio * factor, savings * least_factor + rounding)];
        Some(Self { plane, start: plane.point(start), lines })
    }

    /// Whether the start is within about this many edges of a province.
    #[inline]
    pub fn is_within(&self, place: Place, edges: f64) -> bool {
        self.plane.squared_distance(self.start, place.point) <= (edges * self.plane.mean_span).powi(2)
    }
}

impl Bounds for CentreBounds<'_> {
    #[inline]
    fn bound(&mut self, place: Place) -> u64 {
        let distance = self.plane.squared_distance(self.start, place.point).sqrt();
        let [first, second] = self.lines.map(|(slope, discount)| slope * distance - discount);
        // These comparisons are one instruction each, unlike `max` and `min`, and turn a NaN into 0.
        let higher = if second > first { second } else { first };
        let positive = if higher > 0.0 { higher } else { 0.0 };
        let most = (HIGHEST >> UNIT_BITS) as f64;
        let units = if positive < most { positive } else { most };
        // Adding 2^52 leaves the nearest whole number in the mantissa, which is quicker than a checked cast.
        (units + (1u64 << 52) as f64).to_bits() << UNIT_BITS
    }
}

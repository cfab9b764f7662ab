//! Lower bounds on the length of a path, from the straight line between its ends' centres.
//!
//! Nearly every edge is at least `ratio` times as long as its ends are apart. The others are *shortcuts*: portals,
//! and edges that were shortened in play. A path takes each shortcut once at most, so it is no shorter than `ratio`
//! times the straight line, less what all shortcuts save together.
//!
//! Floats are safe here, since a bound only steers a search and never decides its answer.

use super::{Adjacency, Map, Point};
use crate::base::Fixed;

/// Up to this many edges of a new map count as shortcuts, so that a few portals do not weaken every bound.
const MOST_BUILT_SHORTCUTS: usize = 16;
/// Shortcuts are counted by their share of the length that `ratio` expects, in this many classes.
const CLASSES: usize = 64;

/// The centres as floats, and how the built lengths relate to them. Distances are in the bits of a [`Fixed`].
#[derive(Debug, Default)]
pub(crate) struct Plane {
    /// By province, or empty.
    points: Vec<[f32; 2]>,
    /// The width at which x wraps, or infinity.
    wrap: f64,
    ratio: f64,
    /// The distance between the ends of the edge that reaches furthest.
    pub longest_span: f64,
    /// The mean distance between the ends of an edge.
    pub mean_span: f64,
}

impl Plane {
    pub(super) fn new(centres: &[Point], wrap: Option<Fixed>, adjacency: &Adjacency, lengths: &[Fixed]) -> Self {
        let Some(left) = centres.iter().map(|centre| centre.x.to_bits()).min() else { return Self::default() };
        let top = centres.iter().map(|centre| centre.y.to_bits()).min().unwrap_or(0);
        let point = |at: &Point| [at.x.to_bits().abs_diff(left) as f32, at.y.to_bits().abs_diff(top) as f32];
        let wrap = wrap.map_or(f64::INFINITY, |width| width.to_bits() as f64);
        let mut plane = Self { points: centres.iter().map(point).collect(), wrap, ..Self::default() };

        let mut lowest_ratios = vec![f64::INFINITY; 1 + (lengths.len() / 64).min(MOST_BUILT_SHORTCUTS)];
        for (edge, length) in lengths.iter().enumerate() {
            let span = plane.span(adjacency, edge);
            plane.longest_span = plane.longest_span.max(span);
            plane.mean_span += span;
            let ratio = length.to_bits() as f64 / span;
            if ratio < lowest_ratios[0] {
                lowest_ratios[0] = ratio;
                lowest_ratios.sort_unstable_by(|a, b| b.total_cmp(a));
            }
        }
        plane.mean_span /= lengths.len().max(1) as f64;
        plane.ratio = lowest_ratios.into_iter().find(|ratio| ratio.is_finite()).unwrap_or(0.0) * (1.0 - 1e-9);
        plane
    }

    #[inline]
    pub fn point(&self, province: u32) -> [f64; 2] {
        self.points[province as usize].map(f64::from)
    }

    #[inline]
    pub fn squared_distance(&self, a: [f64; 2], b: [f64; 2]) -> f64 {
        let (across, down) = ((a[0] - b[0]).abs(), a[1] - b[1]);
        let around = self.wrap - across;
        let across = if around < across { around } else { across };
        across * across + down * down
    }

    fn span(&self, adjacency: &Adjacency, edge: usize) -> f64 {
        self.squared_distance(self.point(adjacency.sources()[edge]), self.point(adjacency.targets()[edge])).sqrt()
    }
}

/// The shortcuts that a map has now.
#[derive(Clone, Debug)]
pub(super) struct Shortcuts {
    counts: [u32; CLASSES],
    /// A bit for each class that has a shortcut.
    classes: u64,
    savings: i128,
}

impl Shortcuts {
    pub fn new(plane: &Plane, adjacency: &Adjacency, lengths: &[Fixed]) -> Self {
        let mut shortcuts = Self { counts: [0; CLASSES], classes: 0, savings: 0 };
        lengths.iter().enumerate().for_each(|(edge, &length)| shortcuts.count(plane, adjacency, edge, length, 1));
        shortcuts
    }

    /// Adds an edge of this length if `sign` is 1, and removes it if `sign` is -1.
    #[inline]
    pub fn count(&mut self, plane: &Plane, adjacency: &Adjacency, edge: usize, length: Fixed, sign: i32) {
        if plane.ratio == 0.0 {
            return;
        }
        let (expected, length) = (plane.ratio * plane.span(adjacency, edge), length.to_bits() as f64);
        if length < expected {
            let class = ((length / expected * CLASSES as f64) as usize).min(CLASSES - 1);
            self.counts[class] = self.counts[class].wrapping_add_signed(sign);
            self.classes = self.classes & !(1 << class) | u64::from(self.counts[class] > 0) << class;
            self.savings += i128::from(sign) * ((expected - length).ceil() as i128).min(1 << 100);
        }
    }
}

/// A path whose ends are `d` apart is at least `d * least_ratio` long, and at least `d * ratio - savings`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LengthBound {
    pub least_ratio: f64,
    pub ratio: f64,
    pub savings: f64,
}

impl Map {
    /// `None` if the map has no centres, or they are all the same.
    #[inline]
    pub(crate) fn plane(&self) -> Option<&Plane> {
        Some(&self.shape.plane).filter(|plane| plane.longest_span > 0.0)
    }

    #[inline]
    pub(crate) fn length_bound(&self) -> LengthBound {
        let (ratio, Shortcuts { classes, savings, .. }) = (self.shape.plane.ratio, &self.edges.shortcuts);
        let least_ratio = ratio * f64::from(classes.trailing_zeros()) / CLASSES as f64;
        LengthBound { least_ratio, ratio, savings: i64::try_from(*savings).map_or(f64::MAX, |savings| savings as f64) }
    }
}

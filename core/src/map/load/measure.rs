//! Each province's centre, area and bounds, in whole numbers.

use std::collections::BTreeMap;

use crate::base::Fixed;
use crate::map::image::{Run, Runs};
use crate::map::{Geometry, Point};

#[derive(Clone, Copy)]
struct Sums {
    /// Sums of the pixels' centres, doubled so that they are whole numbers.
    x: u64,
    y: u64,
    area: u32,
    left: u32,
    right: u32,
    top: u32,
    bottom: u32,
}

impl Sums {
    const EMPTY: Self = Self { x: 0, y: 0, area: 0, left: u32::MAX, right: 0, top: u32::MAX, bottom: 0 };

    #[inline]
    fn add(&mut self, start: u32, end: u32, y: u32) {
        let length = end - start;
        self.x += u64::from(length) * u64::from(start + end);
        self.y += u64::from(length) * u64::from(2 * y + 1);
        self.area += length;
        (self.left, self.right) = (self.left.min(start), self.right.max(end));
        (self.top, self.bottom) = (self.top.min(y), self.bottom.max(y + 1));
    }

    fn finish(self, image_width: u32) -> (Point, Geometry) {
        if self.area == 0 {
            return Default::default();
        }
        let mean = |sum: u64| ((u128::from(sum) << 31) / u128::from(self.area)) as i64;
        let (x, y) = (mean(self.x) % (i64::from(image_width) << 32), mean(self.y));
        let geometry = Geometry {
            area: self.area,
            left: self.left as u16,
            top: self.top as u16,
            width: (self.right - self.left) as u16,
            height: (self.bottom - self.top) as u16,
            anchor: [x, y].map(|bits| (bits >> 32) as u16),
        };
        (Point { x: Fixed::from_bits(x), y: Fixed::from_bits(y) }, geometry)
    }
}

/// By province index, where a run's value is that index plus one.
pub fn measure(runs: &Runs, provinces: usize, wraps: bool) -> (Vec<Point>, Vec<Geometry>) {
    let mut sums = vec![Sums::EMPTY; provinces + 1];
    runs.for_each(|run, y| sums[run.value as usize].add(run.start, run.end, y));
    if wraps {
        join_across_seam(runs, &mut sums);
    }
    let (centres, mut geometry): (Vec<_>, Vec<_>) = sums[1..].iter().map(|sums| sums.finish(runs.width())).unzip();
    move_anchors_inside(runs, &mut geometry, wraps);
    (centres, geometry)
}

/// Measures a province again with its western part moved east of the seam, if that makes it narrower.
fn join_across_seam(runs: &Runs, sums: &mut [Sums]) {
    let width = runs.width();
    let mut wide = BTreeMap::<u32, Vec<(Run, u32)>>::new();
    runs.for_each(|run, y| {
        let Sums { left, right, .. } = sums[run.value as usize];
        if run.value != 0 && (right - left) * 2 > width {
            wide.entry(run.value).or_default().push((run, y));
        }
    });
    for (slot, mut parts) in wide {
        let sums = &mut sums[slot as usize];
        parts.sort_unstable_by_key(|(run, _)| run.start);
        let (mut widest_gap, mut cut, mut reached) = (sums.left + width - sums.right, 0, sums.left);
        for (run, _) in &parts {
            if run.start.saturating_sub(reached) > widest_gap {
                (widest_gap, cut) = (run.start - reached, run.start);
            }
            reached = reached.max(run.end);
        }
        *sums = Sums::EMPTY;
        for (run, y) in parts {
            let shift = if run.start < cut { width } else { 0 };
            sums.add(run.start + shift, run.end + shift, y);
        }
    }
}

/// An anchor starts as the pixel under the centre. If that is another province's, the nearest of its
/// own takes its place, the first in reading order among equals.
fn move_anchors_inside(runs: &Runs, geometry: &mut [Geometry], wraps: bool) {
    let mut searches = vec![None; geometry.len() + 1];
    for (&Geometry { area, anchor: [x, y], .. }, slot) in geometry.iter().zip(1..) {
        if area > 0 && runs.at(x.into(), y.into()) != slot {
            searches[slot as usize] = Some(([i64::from(x), i64::from(y)], i64::MAX));
        }
    }
    if searches.iter().all(Option::is_none) {
        return;
    }
    let lap = if wraps { i64::from(runs.width()) } else { 0 };
    runs.for_each(|run, y| {
        let Some(([centre_x, centre_y], nearest)) = &mut searches[run.value as usize] else { return };
        for centre_x in [*centre_x - lap, *centre_x, *centre_x + lap] {
            let x = centre_x.clamp(run.start.into(), i64::from(run.end) - 1);
            let distance = (x - centre_x).pow(2) + (i64::from(y) - *centre_y).pow(2);
            if distance < *nearest {
                (*nearest, geometry[run.value as usize - 1].anchor) = (distance, [x as u16, y as u16]);
            }
        }
    });
}

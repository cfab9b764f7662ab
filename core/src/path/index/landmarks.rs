//! Lower bounds from the distances to and from a few provinces that lie far apart.
//!
//! They are weaker than a hierarchy's, but any map can have them, in memory that grows with its size alone.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::job::Work;
use super::kernel::FAR;
use crate::map::Adjacency;
use crate::path::bounds::Bounds;
use crate::path::search_graph::Place;

/// The numbers of landmarks to choose from, best first.
pub(super) const COUNTS: [usize; 4] = [16, 12, 8, 4];

#[derive(Debug)]
pub(super) struct Landmarks {
    /// A row for each province: for each landmark, the distance from it negated and the distance to it. By the
    /// triangle inequality, no entry falls by more along a path than the path costs.
    rows: Vec<i32>,
    /// The length of a row. Each entry takes one search.
    columns: usize,
    provinces: usize,
    searched: usize,
    landmark: u32,
}

impl Landmarks {
    pub fn new(provinces: usize, count: usize) -> Self {
        Self { rows: vec![0; provinces * 2 * count], columns: 2 * count, provinces, searched: 0, landmark: 0 }
    }

    /// With the distances and the queue of a search that fills them.
    pub fn bytes(provinces: usize, count: usize) -> usize {
        provinces * (2 * count + 3) * size_of::<i32>()
    }

    pub fn work(provinces: usize, count: usize) -> Work {
        (provinces * 2 * count) as Work
    }

    pub fn pending(&self) -> Work {
        (self.provinces * (self.columns - self.searched)) as Work
    }

    #[inline]
    fn row(&self, province: u32) -> &[i32] {
        &self.rows[province as usize * self.columns..][..self.columns]
    }

    pub fn outdate(&mut self) {
        self.searched = 0;
    }

    /// Runs the next searches, until about `work` is done.
    pub fn advance(&mut self, adjacency: &Adjacency, weights: &[u32], work: Work) {
        let (goal, mut queue) = (self.pending().saturating_sub(work), BinaryHeap::new());
        let mut distances = Vec::new();
        while self.pending() > goal {
            let outwards = self.searched.is_multiple_of(2);
            if outwards {
                self.landmark = self.remotest(adjacency, weights);
            }
            distances.clear();
            distances.resize(self.provinces, FAR);
            distances[self.landmark as usize] = 0;
            queue.push(Reverse(u64::from(self.landmark)));
            while let Some(Reverse(entry)) = queue.pop() {
                let (distance, province) = ((entry >> 32) as u32, entry as u32);
                if distance > distances[province as usize] {
                    continue;
                }
                let mut relax = |edge: usize, ends: &[u32]| {
                    let (further, end) = (distance + weights[edge], ends[edge]);
                    if further < distances[end as usize] {
                        distances[end as usize] = further;
                        queue.push(Reverse(u64::from(further) << 32 | u64::from(end)));
                    }
                };
                if outwards {
                    adjacency.outgoing(province).for_each(|edge| relax(edge, adjacency.targets()));
                } else {
                    adjacency.incoming(province).iter().for_each(|&edge| relax(edge as usize, adjacency.sources()));
                }
            }
            for (row, &distance) in self.rows.chunks_exact_mut(self.columns).zip(&distances) {
                row[self.searched] = if outwards { -(distance as i32) } else { distance as i32 };
            }
            self.searched += 1;
        }
    }

    /// The province that is furthest from the landmarks so far. Until half are placed, that may be one
    /// that none of them reaches, so that an island cannot take them all.
    fn remotest(&self, adjacency: &Adjacency, weights: &[u32]) -> u32 {
        let remoteness = |province: &u32| {
            let from_landmarks = self.row(*province)[..self.searched].iter().step_by(2);
            let nearest = from_landmarks.map(|distance| distance.unsigned_abs()).min().unwrap_or(FAR);
            let is_open = adjacency.incoming(*province).iter().any(|&edge| weights[edge as usize] < FAR);
            if is_open && (nearest < FAR || self.searched < self.columns / 2) { nearest } else { 0 }
        };
        (0..self.provinces as u32).max_by_key(remoteness).unwrap_or(0)
    }

    /// Bounds on the distance from `start`.
    pub fn bounds_from(&self, start: u32, shift: u32) -> LandmarkBounds<'_> {
        LandmarkBounds { landmarks: self, start: self.row(start), shift }
    }
}

pub(in crate::path) struct LandmarkBounds<'a> {
    landmarks: &'a Landmarks,
    start: &'a [i32],
    shift: u32,
}

impl Bounds for LandmarkBounds<'_> {
    #[inline]
    fn bound(&mut self, place: Place) -> u64 {
        let gaps = self.landmarks.row(place.province).iter().zip(self.start).map(|(here, start)| start - here);
        (gaps.fold(0, i32::max) as u64) << self.shift
    }
}

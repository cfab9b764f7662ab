//! Lower bounds from the distances to and from a few far-flung provinces.
//!
//! They are weaker than a hierarchy's, but any map can have them, in memory that grows with its size alone.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::job::Work;
use super::kernel::FAR;
use crate::map::Adjacency;
use crate::path::bounds::Bounds;

const COUNT: usize = 16;
/// A search out from each landmark, and one back to it.
const SEARCHES: usize = 2 * COUNT;

/// For each landmark, the distance from it negated and the distance to it. By the triangle inequality,
/// no entry falls by more along a path than the path costs.
type Row = [i32; SEARCHES];

#[derive(Debug)]
pub(super) struct Landmarks {
    rows: Vec<Row>,
    searched: usize,
    landmark: u32,
}

impl Landmarks {
    pub fn new(provinces: usize) -> Self {
        Self { rows: vec![[0; SEARCHES]; provinces], searched: 0, landmark: 0 }
    }

    pub fn bytes(provinces: usize) -> usize {
        provinces * size_of::<Row>()
    }

    pub fn work(provinces: usize) -> Work {
        (provinces * SEARCHES) as Work
    }

    pub fn pending(&self) -> Work {
        (self.rows.len() * (SEARCHES - self.searched)) as Work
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
            distances.resize(self.rows.len(), FAR);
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
            for (row, &distance) in self.rows.iter_mut().zip(&distances) {
                row[self.searched] = if outwards { -(distance as i32) } else { distance as i32 };
            }
            self.searched += 1;
        }
    }

    /// The province that is furthest from the landmarks so far. Until half are placed, that may be one
    /// that none of them reaches, so that an island cannot take them all.
    fn remotest(&self, adjacency: &Adjacency, weights: &[u32]) -> u32 {
        let remoteness = |province: &u32| {
            let from_landmarks = self.rows[*province as usize][..self.searched].iter().step_by(2);
            let nearest = from_landmarks.map(|distance| distance.unsigned_abs()).min().unwrap_or(FAR);
            let is_open = adjacency.incoming(*province).iter().any(|&edge| weights[edge as usize] < FAR);
            if is_open && (nearest < FAR || self.searched < COUNT) { nearest } else { 0 }
        };
        (0..self.rows.len() as u32).max_by_key(remoteness).unwrap_or(0)
    }

    /// Bounds on the distance to the nearest of `goals`.
    pub fn towards(&self, goals: &[u32], shift: u32) -> LandmarkBounds<'_> {
        let highest = |column: usize| goals.iter().map(|&goal| self.rows[goal as usize][column]).max().unwrap_or(0);
        LandmarkBounds { rows: &self.rows, goal: std::array::from_fn(highest), shift }
    }
}

pub(in crate::path) struct LandmarkBounds<'a> {
    rows: &'a [Row],
    goal: Row,
    shift: u32,
}

impl Bounds for LandmarkBounds<'_> {
    #[inline]
    fn bound(&mut self, province: u32) -> u64 {
        let gaps = self.rows[province as usize].iter().zip(&self.goal).map(|(here, goal)| here - goal);
        (gaps.fold(0, i32::max) as u64) << self.shift
    }
}

//! The paths that were last found on a map. An order tends to find its goal, ask for its cost and then walk it.

use std::ops::Range;

use foldhash::HashMap;

use crate::base::Fixed;

/// Past so many provinces in all, it starts again.
const MOST_KEPT: usize = 1 << 16;

/// A route's argument, and the indexes of the two ends.
pub type Request = (i64, u32, u32);

#[derive(Default)]
pub struct Ways {
    /// Of the route's costs and the map's edges.
    version: u64,
    found: HashMap<Request, (Fixed, Range<usize>)>,
    provinces: Vec<u32>,
}

impl Ways {
    pub fn get(&self, version: u64, request: Request) -> Option<(Fixed, &[u32])> {
        let (cost, way) = self.found.get(&request).filter(|_| version == self.version)?;
        Some((*cost, &self.provinces[way.clone()]))
    }

    pub fn put(&mut self, version: u64, request: Request, (cost, way): (Fixed, &[u32])) {
        if std::mem::replace(&mut self.version, version) != version || self.provinces.len() > MOST_KEPT {
            self.found.clear();
            self.provinces.clear();
        }
        self.found.insert(request, (cost, self.provinces.len()..self.provinces.len() + way.len()));
        self.provinces.extend_from_slice(way);
    }
}

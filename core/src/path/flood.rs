//! Finds out early that a goal is cut off, by flooding back from it while the search goes forward.
//!
//! Whichever runs dry first settles the matter, so the work is bounded by the smaller side.

use super::pricing::{BLOCKED, Pricing};

#[derive(Debug, Default)]
pub(super) struct Flood {
    /// A bit for each province in `queue`.
    seen: Vec<u64>,
    queue: Vec<u32>,
    done: usize,
    has_met: bool,
}

impl Flood {
    pub fn start(&mut self, provinces: usize, goals: &[u32]) {
        self.queue.drain(..).for_each(|province| self.seen[province as usize / 64] = 0);
        self.seen.resize(provinces.div_ceil(64), 0);
        (self.done, self.has_met) = (0, false);
        goals.iter().for_each(|&goal| self.add(goal));
    }

    fn has_seen(&self, province: u32) -> bool {
        self.seen[province as usize / 64] >> (province % 64) & 1 != 0
    }

    fn add(&mut self, province: u32) {
        self.seen[province as usize / 64] |= 1 << (province % 64);
        self.queue.push(province);
    }

    /// Floods up to `count` more provinces, and returns whether the goals are proven to be cut off.
    pub fn runs_dry(&mut self, count: usize, pricing: &Pricing<'_>, is_reached: impl Fn(u32) -> bool) -> bool {
        let adjacency = pricing.map.adjacency();
        for _ in 0..count {
            let Some(&province) = self.queue.get(self.done).filter(|_| !self.has_met) else { break };
            self.done += 1;
            self.has_met = is_reached(province);
            let toll = pricing.toll(province);
            for &edge in adjacency.incoming(province) {
                let source = adjacency.sources()[edge as usize];
                if !self.has_seen(source) && pricing.step(edge as usize, toll) != BLOCKED {
                    self.add(source);
                }
            }
        }
        !self.has_met && self.done == self.queue.len()
    }
}

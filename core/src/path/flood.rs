//! Finds out early that a goal is cut off, by flooding back from it while the search goes forward.
//!
//! Whichever side runs out of provinces first decides, so the work is bounded by the smaller side.

use super::costs::{BLOCKED, Costs};
use super::query::Query;

/// How many provinces are flooded in one turn.
const TURN: usize = 4;

#[derive(Debug, Default)]
pub(super) struct Flood {
    /// A bit for each province in `queue`.
    seen: Vec<u64>,
    queue: Vec<u32>,
    done: usize,
    has_met: bool,
}

impl Flood {
    /// The flood takes a turn each time the search has expanded this many provinces.
    pub const PERIOD: u32 = 128;

    fn start(&mut self, provinces: usize, goals: &[u32]) {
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

    /// Takes the flood's turn, once the search has `expanded` a multiple of [`PERIOD`](Self::PERIOD) provinces.
    #[inline(never)]
    pub fn proves_cut_off(
        &mut self,
        query: &Query<'_>,
        costs: &mut impl Costs,
        expanded: u32,
        is_reached: impl Fn(u32) -> bool,
    ) -> bool {
        if expanded == Self::PERIOD {
            self.start(query.map.province_count(), query.goals);
        }
        let adjacency = query.map.adjacency();
        for _ in 0..TURN {
            let Some(&province) = self.queue.get(self.done).filter(|_| !self.has_met) else { break };
            self.done += 1;
            self.has_met = is_reached(province);
            let toll = costs.toll(province);
            for &edge in adjacency.incoming(province) {
                let source = adjacency.sources()[edge as usize];
                if !self.has_seen(source) && costs.step(edge as usize, toll) != BLOCKED {
                    self.add(source);
                }
            }
        }
        !self.has_met && self.done == self.queue.len()
    }
}

//! Finds out early that there is no route, by flooding from the end that the search did not begin at.
//!
//! Whichever side runs out of provinces first decides, so the work is bounded by the smaller side.

use super::costs::{BLOCKED, Costs};
use super::query::Query;

/// How many provinces are flooded in one turn.
const TURN: usize = 4;

/// The end that the flood spreads from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Start,
    Goals,
}

#[derive(Debug, Default)]
pub(super) struct CutOffCheck {
    /// A bit for each province in `queue`.
    seen: Vec<u64>,
    queue: Vec<u32>,
    done: usize,
    /// Whether the flood has met the search, so that there is a route.
    has_met: bool,
}

impl CutOffCheck {
    /// The flood takes a turn each time the search has expanded this many provinces.
    pub const PERIOD: u32 = 128;

    fn restart(&mut self, provinces: usize, origins: &[u32]) {
        self.queue.drain(..).for_each(|province| self.seen[province as usize / 64] = 0);
        self.seen.resize(provinces.div_ceil(64), 0);
        (self.done, self.has_met) = (0, false);
        origins.iter().for_each(|&origin| self.add(origin));
    }

    fn has_seen(&self, province: u32) -> bool {
        self.seen[province as usize / 64] >> (province % 64) & 1 != 0
    }

    fn add(&mut self, province: u32) {
        self.seen[province as usize / 64] |= 1 << (province % 64);
        self.queue.push(province);
    }

    /// Takes the flood's turn, once the search has `expanded` a multiple of [`PERIOD`](Self::PERIOD) provinces. Returns
    /// whether there is certainly no route.
    #[inline(never)]
    pub fn proves(
        &mut self,
        query: &Query<'_>,
        side: Side,
        costs: &mut impl Costs,
        expanded: u32,
        is_reached: impl Fn(u32) -> bool,
    ) -> bool {
        if expanded == Self::PERIOD {
            let origins = if side == Side::Start { std::slice::from_ref(&query.start) } else { query.goals };
            self.restart(query.map.province_count(), origins);
        }
        let adjacency = query.map.adjacency();
        for _ in 0..TURN {
            let Some(&province) = self.queue.get(self.done).filter(|_| !self.has_met) else { break };
            self.done += 1;
            self.has_met = is_reached(province);
            let mut follow = |edge: usize, end: u32, entered: u32| {
                if !self.has_seen(end) {
                    let toll = costs.toll(entered);
                    if costs.step(edge, toll) != BLOCKED {
                        self.add(end);
                    }
                }
            };
            match side {
                Side::Start => {
                    for edge in adjacency.outgoing(province) {
                        follow(edge, adjacency.targets()[edge], adjacency.targets()[edge]);
                    }
                }
                Side::Goals => {
                    for &edge in adjacency.incoming(province) {
                        follow(edge as usize, adjacency.sources()[edge as usize], province);
                    }
                }
            }
        }
        !self.has_met && self.done == self.queue.len()
    }
}

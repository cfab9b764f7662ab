//! Lower bounds for one set of rules, kept in step with the map.
//!
//! A guide weighs each edge with its cost rounded down to 31 bits. Its bounds stay true while edges only
//! get dearer. Once one gets cheaper, the guide is not used until it has been repaired.

use std::sync::Arc;

use super::Guidance;
use super::hierarchy::Hierarchy;
use super::job::Work;
use super::kernel::FAR;
use super::landmarks::Landmarks;
use super::metric::{Bench, Metric};
use super::sweep::Sweep;
use crate::map::Map;
use crate::path::costs::{BLOCKED, Costs};
use crate::path::pricing::Pricing;
use crate::path::rules::Rules;

/// No open edge weighs more, so that a few huge costs cannot use up the range.
const HEAVIEST: u64 = 1 << 23;
/// How many edges are looked at to choose the unit of weight.
const SAMPLES: usize = 512;

/// What guides are made of on one map.
#[derive(Clone, Debug)]
pub(super) enum Design {
    Hierarchy(Arc<Hierarchy>),
    Landmarks,
}

impl Design {
    /// The memory of one guide.
    pub fn bytes(&self, map: &Map) -> usize {
        let distances = match self {
            Self::Hierarchy(hierarchy) => Metric::bytes(hierarchy),
            Self::Landmarks => Landmarks::bytes(map.province_count()),
        };
        distances + map.edge_count() * size_of::<u32>()
    }

    /// The work of making one guide.
    pub fn work(&self, map: &Map) -> Work {
        let distances = match self {
            Self::Hierarchy(hierarchy) => hierarchy.work,
            Self::Landmarks => Landmarks::work(map.province_count()),
        };
        distances + weighing_work(map)
    }
}

fn weighing_work(map: &Map) -> Work {
    1 + map.edge_count() as Work / 12
}

#[derive(Debug)]
enum Distances {
    Metric(Metric),
    Landmarks(Landmarks),
}

#[derive(Debug)]
pub(super) struct Guide {
    distances: Distances,
    /// By edge, in units of `2^shift`.
    weights: Vec<u32>,
    shift: u32,
    /// The edition of the rules that the weights are of, once there are any.
    edition: Option<u64>,
    revision: u64,
    /// Whether the distances are all of one set of weights, none of them above today's.
    is_sound: bool,
}

impl Guide {
    pub fn new(design: &Design, map: &Map) -> Self {
        let distances = match design {
            Design::Hierarchy(hierarchy) => Distances::Metric(Metric::new(Arc::clone(hierarchy))),
            Design::Landmarks => Distances::Landmarks(Landmarks::new(map.province_count())),
        };
        Self { distances, weights: vec![0; map.edge_count()], shift: 0, edition: None, revision: 0, is_sound: false }
    }

    /// Whether the guide gave true bounds for this edition when it last looked at the map.
    pub fn was_sound(&self, edition: u64) -> bool {
        self.is_sound && self.edition == Some(edition)
    }

    pub fn is_behind(&self, map: &Map, rules: &Rules) -> bool {
        self.revision < rules.revision(map)
    }

    /// The work that is known to be left until the bounds are as tight as can be.
    pub fn pending(&self, map: &Map, edition: u64) -> Work {
        let weighing = if self.edition == Some(edition) { 0 } else { weighing_work(map) };
        weighing
            + match &self.distances {
                Distances::Metric(metric) => metric.pending(),
                Distances::Landmarks(landmarks) => landmarks.pending(),
            }
    }

    /// Weighs again the edges that the map's changes touch. `rules` are those of the last weighing.
    pub fn catch_up(&mut self, map: &Map, rules: &Rules) {
        let pricing = Pricing::new(map, rules);
        for province in map.movement_changed_since(self.revision) {
            self.weigh_edges_into(province, &pricing);
        }
        for edge in map.edges_changed_since(self.revision) {
            self.weigh(map, edge as usize, pricing.cost(edge as usize));
        }
        self.revision = map.movement_revision();
    }

    /// Does about `work` of what is pending.
    pub fn advance(&mut self, map: &Map, rules: &Rules, edition: u64, mut work: Work, bench: &mut Bench) {
        if self.edition == Some(edition) {
            self.catch_up(map, rules);
        } else {
            self.weigh_all(map, rules);
            self.edition = Some(edition);
            work = work.saturating_sub(weighing_work(map));
        }
        if work > 0 && self.pending(map, edition) > 0 {
            match &mut self.distances {
                Distances::Metric(metric) => metric.advance(&self.weights, work, bench),
                Distances::Landmarks(landmarks) => landmarks.advance(map.adjacency(), &self.weights, work),
            }
            self.is_sound = self.pending(map, edition) == 0;
        }
    }

    pub fn towards<'a>(&'a self, goals: &[u32], sweep: &'a mut Sweep) -> Guidance<'a> {
        match &self.distances {
            Distances::Metric(metric) => Guidance::Hierarchy(sweep.towards(goals, metric, &self.weights, self.shift)),
            Distances::Landmarks(landmarks) => Guidance::Landmarks(landmarks.towards(goals, self.shift)),
        }
    }

    fn weigh_all(&mut self, map: &Map, rules: &Rules) {
        let pricing = Pricing::new(map, rules);
        let shift = fitting_shift(&pricing);
        if self.edition.is_none() || shift.abs_diff(self.shift) > 1 {
            // Should no weight change, the old distances are true in the new unit too.
            self.shift = shift;
        }
        (0..map.province_count() as u32).for_each(|province| self.weigh_edges_into(province, &pricing));
        self.revision = map.movement_revision();
    }

    fn weigh_edges_into(&mut self, province: u32, pricing: &Pricing<'_>) {
        let toll = pricing.toll_of(province);
        for &edge in pricing.map.adjacency().incoming(province) {
            self.weigh(pricing.map, edge as usize, pricing.step(edge as usize, toll));
        }
    }

    #[inline]
    fn weigh(&mut self, map: &Map, edge: usize, cost: u64) {
        let weight = if cost == BLOCKED { FAR } else { (cost >> self.shift).min(HEAVIEST) as u32 };
        let before = std::mem::replace(&mut self.weights[edge], weight);
        if weight != before && self.edition.is_some() {
            self.is_sound &= weight > before;
            match &mut self.distances {
                Distances::Metric(metric) => {
                    metric.outdate(map.adjacency().sources()[edge], map.adjacency().targets()[edge])
                }
                Distances::Landmarks(landmarks) => landmarks.outdate(),
            }
        }
    }
}

/// A unit of weight in which a typical edge keeps many bits, and a path across the map still fits.
fn fitting_shift(pricing: &Pricing<'_>) -> u32 {
    let (edges, across) = (pricing.map.edge_count(), pricing.map.province_count().isqrt() + 1);
    let costs = (0..edges).step_by(edges / SAMPLES + 1).map(|edge| pricing.cost(edge));
    let magnitudes = costs.filter(|&cost| cost != BLOCKED).filter_map(u64::checked_ilog2);
    let (count, sum) = magnitudes.fold((0, 0), |(count, sum), magnitude| (count + 1, sum + magnitude));
    let typical = u32::checked_div(sum, count).unwrap_or(32);
    (typical + across.ilog2()).saturating_sub(21).min(32)
}

//! Lower bounds for one set of rules, kept in step with the map.
//!
//! A heuristic weighs each edge with its cost rounded down to 31 bits. Its bounds stay true while edges only
//! get dearer. Once one gets cheaper, the heuristic is not used until it has been repaired.

use std::sync::Arc;

use super::IndexBounds;
use super::hierarchy::Hierarchy;
use super::job::Work;
use super::kernel::FAR;
use super::landmarks::Landmarks;
use super::metric::{Metric, MetricScratch};
use super::sweep::Sweep;
use crate::map::Map;
use crate::path::costs::{BLOCKED, Costs};
use crate::path::layout::Layout;
use crate::path::pricing::Pricing;
use crate::path::rules::Rules;
use crate::path::search_graph::SearchGraph;

/// No open edge weighs more, so that a few huge costs cannot use up the range.
const HEAVIEST: u64 = 1 << 23;
/// How many edges are looked at to choose the unit of weight.
const SAMPLES: usize = 512;

/// What the heuristics of one map are made of.
#[derive(Clone, Debug)]
pub(super) enum Method {
    Hierarchy(Arc<Hierarchy>),
    /// This many landmarks.
    Landmarks(usize),
}

impl Method {
    /// The memory that all heuristics share.
    pub fn shared_bytes(&self) -> usize {
        if let Self::Hierarchy(hierarchy) = self { hierarchy.bytes() } else { 0 }
    }

    /// The memory of one heuristic.
    pub fn bytes(&self, map: &Map) -> usize {
        let distances = match self {
            Self::Hierarchy(hierarchy) => Metric::bytes(hierarchy),
            &Self::Landmarks(count) => Landmarks::bytes(map.province_count(), count),
        };
        distances + map.edge_count() * size_of::<u32>()
    }

    /// The work of making one heuristic.
    pub fn work(&self, map: &Map) -> Work {
        let distances = match self {
            Self::Hierarchy(hierarchy) => hierarchy.work,
            &Self::Landmarks(count) => Landmarks::work(map.province_count(), count),
        };
        distances + weighing_work(map)
    }
}

fn weighing_work(map: &Map) -> Work {
    1 + map.edge_count() as Work / 12
}

#[derive(Debug)]
enum Distances {
    Metric(Metric, Arc<Layout>),
    Landmarks(Landmarks),
}

#[derive(Debug)]
pub(super) struct Heuristic {
    distances: Distances,
    /// By the layout's arc for a metric, and by edge for landmarks. In units of `2^shift`.
    weights: Vec<u32>,
    shift: u32,
    /// The edition of the rules that the weights are of, once there are any.
    edition: Option<u64>,
    revision: u64,
    /// Whether the distances were all worked out from the same weights, and none of those has fallen since.
    is_admissible: bool,
}

impl Heuristic {
    pub fn new(method: &Method, layout: Option<&Arc<Layout>>, map: &Map) -> Self {
        let distances = match method {
            Method::Hierarchy(hierarchy) => {
                let layout = layout.expect("a hierarchy is built over a layout");
                Distances::Metric(Metric::new(Arc::clone(hierarchy)), Arc::clone(layout))
            }
            &Method::Landmarks(count) => Distances::Landmarks(Landmarks::new(map.province_count(), count)),
        };
        Self {
            distances,
            weights: vec![0; map.edge_count()],
            shift: 0,
            edition: None,
            revision: 0,
            is_admissible: false,
        }
    }

    /// Whether the heuristic gave true bounds for this edition when it last looked at the map.
    pub fn was_admissible(&self, edition: u64) -> bool {
        self.is_admissible && self.edition == Some(edition)
    }

    pub fn is_behind(&self, map: &Map, rules: &Rules) -> bool {
        self.revision < rules.revision(map)
    }

    /// The work that is known to be left until the bounds are as tight as can be.
    pub fn pending(&self, map: &Map, edition: u64) -> Work {
        let weighing = if self.edition == Some(edition) { 0 } else { weighing_work(map) };
        weighing
            + match &self.distances {
                Distances::Metric(metric, _) => metric.pending(),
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
    pub fn advance(&mut self, map: &Map, rules: &Rules, edition: u64, mut work: Work, scratch: &mut MetricScratch) {
        if self.edition == Some(edition) {
            self.catch_up(map, rules);
        } else {
            self.weigh_all(map, rules);
            self.edition = Some(edition);
            work = work.saturating_sub(weighing_work(map));
        }
        if work > 0 && self.pending(map, edition) > 0 {
            match &mut self.distances {
                Distances::Metric(metric, _) => metric.advance(&self.weights, work, scratch),
                Distances::Landmarks(landmarks) => landmarks.advance(map.adjacency(), &self.weights, work),
            }
            self.is_admissible = self.pending(map, edition) == 0;
        }
    }

    pub fn towards<'a>(&'a self, map: &Map, goals: &[u32], sweep: &'a mut Sweep) -> IndexBounds<'a> {
        match &self.distances {
            Distances::Metric(metric, layout) => {
                IndexBounds::Hierarchy(sweep.towards(goals, metric, layout.graph(map), &self.weights, self.shift))
            }
            Distances::Landmarks(landmarks) => IndexBounds::Landmarks(landmarks.towards(goals, self.shift)),
        }
    }

    fn weigh_all(&mut self, map: &Map, rules: &Rules) {
        let pricing = Pricing::new(map, rules);
        let shift = fitting_shift(&pricing);
        if self.edition.is_none() || shift.abs_diff(self.shift) > 1 {
            // Distances depend on the weights alone, so `weigh` outdates all that the new unit changes.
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
        let (adjacency, is_tracked) = (map.adjacency(), self.edition.is_some());
        let place = match &self.distances {
            Distances::Metric(_, layout) => layout.graph(map).arc_of(adjacency, edge),
            Distances::Landmarks(_) => edge,
        };
        let before = std::mem::replace(&mut self.weights[place], weight);
        if weight != before && is_tracked {
            self.is_admissible &= weight > before;
            match &mut self.distances {
                Distances::Metric(metric, layout) => {
                    let graph = layout.graph(map);
                    metric.outdate(graph.node(adjacency.sources()[edge]), graph.target(place));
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

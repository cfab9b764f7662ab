//! Lower bounds for one cost model, kept in step with the map.
//!
//! A heuristic weighs each edge with its cost rounded down to 31 bits. Its bounds stay true while edges only
//! get dearer. Once one gets cheaper, the heuristic is not used until it has been repaired.

use std::ops::Range;
use std::sync::Arc;

use super::IndexBounds;
use super::hierarchy::Hierarchy;
use super::job::Work;
use super::kernel::FAR;
use super::landmarks::Landmarks;
use super::metric::{Metric, MetricScratch};
use super::sweep::Sweep;
use crate::map::Map;
use crate::path::cost_model::CostModel;
use crate::path::costs::{BLOCKED, Costs};
use crate::path::layout::Layout;
use crate::path::pricing::Pricing;
use crate::path::search_graph::SearchGraph;

/// No open edge weighs more, so that a few huge costs cannot use up the range.
const HEAVIEST: u64 = 1 << 23;
/// The bytes allowed for what a heuristic keeps besides its arrays: its entry, and the cost model of its group.
const BOOKKEEPING: usize = 8 << 10;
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
        distances + map.edge_count() * size_of::<u32>() + BOOKKEEPING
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
    /// By the hierarchy's arc for a metric, and by edge for landmarks. In units of `2^shift`.
    weights: Vec<u32>,
    shift: u32,
    /// The version of the model that the weights are of, once there are any.
    version: Option<u64>,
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
            version: None,
            revision: 0,
            is_admissible: false,
        }
    }

    /// Whether the heuristic gave true bounds for this version when it last looked at the map.
    pub fn was_admissible(&self, version: u64) -> bool {
        self.is_admissible && self.version == Some(version)
    }

    pub fn is_behind(&self, map: &Map, model: &CostModel) -> bool {
        self.revision < model.revision(map)
    }

    /// The work that is known to be left until the bounds are as tight as can be.
    pub fn pending(&self, map: &Map, version: u64) -> Work {
        let weighing = if self.version == Some(version) { 0 } else { weighing_work(map) };
        weighing
            + match &self.distances {
                Distances::Metric(metric, _) => metric.pending(),
                Distances::Landmarks(landmarks) => landmarks.pending(),
            }
    }

    /// Weighs again the edges that the map's changes touch. `model` is that of the last weighing.
    pub fn catch_up(&mut self, map: &Map, model: &CostModel) {
        let pricing = Pricing::new(map, model);
        for province in map.movement_changed_since(self.revision) {
            self.weigh_province(province, &pricing);
        }
        for edge in map.edges_changed_since(self.revision) {
            let province = map.adjacency().targets()[edge as usize];
            let rank = map.adjacency().incoming(province).partition_point(|&other| other < edge);
            self.weigh_edges_into(province, rank..rank + 1, &pricing);
        }
        self.revision = map.movement_revision();
    }

    /// Does about `work` of what is pending.
    pub fn advance(&mut self, map: &Map, model: &CostModel, version: u64, mut work: Work, scratch: &mut MetricScratch) {
        if self.version == Some(version) {
            self.catch_up(map, model);
        } else {
            self.weigh_all(map, model);
            self.version = Some(version);
            work = work.saturating_sub(weighing_work(map));
        }
        if work > 0 && self.pending(map, version) > 0 {
            match &mut self.distances {
                Distances::Metric(metric, _) => metric.advance(&self.weights, work, scratch),
                Distances::Landmarks(landmarks) => landmarks.advance(map.adjacency(), &self.weights, work),
            }
            self.is_admissible = self.pending(map, version) == 0;
        }
    }

    pub fn bounds_from<'a>(&'a self, map: &Map, start: u32, sweep: &'a mut Sweep) -> IndexBounds<'a> {
        match &self.distances {
            Distances::Metric(metric, layout) => {
                IndexBounds::Hierarchy(sweep.bounds_from(start, metric, layout.graph(map), &self.weights, self.shift))
            }
            Distances::Landmarks(landmarks) => IndexBounds::Landmarks(landmarks.bounds_from(start, self.shift)),
        }
    }

    fn weigh_all(&mut self, map: &Map, model: &CostModel) {
        let pricing = Pricing::new(map, model);
        let shift = fitting_shift(&pricing);
        if self.version.is_none() || shift.abs_diff(self.shift) > 1 {
            // Distances depend on the weights alone, so weighing outdates all that the new unit changes.
            self.shift = shift;
        }
        (0..map.province_count() as u32).for_each(|province| self.weigh_province(province, &pricing));
        self.revision = map.movement_revision();
    }

    fn weigh_province(&mut self, province: u32, pricing: &Pricing<'_>) {
        self.weigh_edges_into(province, 0..pricing.map.adjacency().incoming(province).len(), pricing);
    }

    /// `ranks` are places in the list of the edges into `province`.
    fn weigh_edges_into(&mut self, province: u32, ranks: Range<usize>, pricing: &Pricing<'_>) {
        let (map, toll) = (pricing.map, pricing.toll_of(province));
        for rank in ranks {
            let edge = map.adjacency().incoming(province)[rank] as usize;
            let cost = pricing.step(edge, toll);
            let weight = if cost == BLOCKED { FAR } else { (cost >> self.shift).min(HEAVIEST) as u32 };
            let (slot, place) = match &self.distances {
                Distances::Metric(metric, layout) => {
                    let slot = metric.hierarchy.slots[layout.graph(map).node(province) as usize];
                    (slot, metric.hierarchy.outgoing(slot).start + rank)
                }
                Distances::Landmarks(_) => (0, edge),
            };
            let before = std::mem::replace(&mut self.weights[place], weight);
            if weight != before && self.version.is_some() {
                self.is_admissible &= weight > before;
                match &mut self.distances {
                    Distances::Metric(metric, _) => metric.outdate(slot, place),
                    Distances::Landmarks(landmarks) => landmarks.outdate(),
                }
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

//! Chooses among the cheapest paths that A* found, by the [order](super::order) of paths.

use bytemuck::{Pod, Zeroable};

use super::astar::AStar;
use super::labels::Labels;
use super::order::{Tie, tie_break};
use super::search_graph::SearchGraph;
use crate::map::Map;

/// Free edges can form loops, which take more than one pass. After this many, Dijkstra's algorithm is quicker.
const MOST_PASSES: usize = 16;
const UNKNOWN: Tie = Tie(u64::MAX);

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Label {
    /// The least sum of tie-breaks from the start, and the province before this one on that path.
    best: Tie,
    /// The node of that province.
    previous: u32,
    /// The label is in use if this is the round.
    round: u32,
}

/// The memory that breaking ties works in.
#[derive(Debug, Default)]
pub(super) struct TieBreaker {
    labels: Labels<Label>,
    /// The nodes on any cheapest path, each with its cost.
    nodes: Vec<(u64, u32)>,
}

impl TieBreaker {
    /// Appends the nodes of the best path, from `goal` back to `start`. Returns false if it gives up.
    #[inline]
    pub fn trace(
        &mut self,
        search: &AStar,
        map: &Map,
        graph: impl SearchGraph,
        start: u32,
        goal: u32,
        path: &mut Vec<u32>,
    ) -> bool {
        let mut node = goal;
        while node != start {
            let mut previous = search.previous(node);
            let (Some(only), None) = (previous.next(), previous.next()) else {
                return self.trace_tied(search, map, graph, start, node, path);
            };
            path.push(std::mem::replace(&mut node, only));
        }
        path.push(start);
        true
    }

    fn trace_tied(
        &mut self,
        search: &AStar,
        map: &Map,
        graph: impl SearchGraph,
        start: u32,
        end: u32,
        path: &mut Vec<u32>,
    ) -> bool {
        let round = self.labels.next_round(map.province_count());
        let (labels, nodes, ids) = (self.labels.all_mut(), &mut self.nodes, map.province_ids());
        labels[start as usize] = Label { best: Tie::new(0, 0), previous: start, round };
        labels[end as usize] = Label { best: UNKNOWN, previous: end, round };
        nodes.clear();
        nodes.push((search.cost(end), end));
        let (mut done, mut has_free_edge) = (0, false);
        while let Some(&(cost, node)) = nodes.get(done) {
            done += 1;
            for from in search.previous(node) {
                has_free_edge |= search.cost(from) == cost && from != start;
                if labels[from as usize].round != round {
                    labels[from as usize] = Label { best: UNKNOWN, previous: from, round };
                    nodes.push((search.cost(from), from));
                }
            }
        }

        // By ascending cost, a node comes after all that lead to it, except over free edges.
        nodes.reverse();
        if !nodes.is_sorted_by_key(|&(cost, _)| cost) {
            nodes.sort_unstable_by_key(|&(cost, _)| cost);
        }
        for _ in 0..MOST_PASSES {
            let mut has_changed = false;
            for &(_, node) in nodes.iter() {
                let id = ids[graph.province(node) as usize];
                for from in search.previous(node) {
                    let (before, province) = (labels[from as usize].best, graph.province(from));
                    let tie = Tie::new(before.sum() + u64::from(tie_break(ids[province as usize], id)), province);
                    if before != UNKNOWN && tie < labels[node as usize].best {
                        labels[node as usize] = Label { best: tie, previous: from, round };
                        has_changed = true;
                    }
                }
            }
            if !(has_free_edge && has_changed) {
                let previous = |&node: &u32| (node != start).then(|| labels[node as usize].previous);
                path.extend(std::iter::successors(Some(end), previous));
                return true;
            }
        }
        false
    }
}

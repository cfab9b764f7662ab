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
    /// The least sum of tie-breaks from the fork, and the province before this one on that path.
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
    /// The nodes on any cheapest path from the fork, each with its cost to the goal.
    nodes: Vec<(u64, u32)>,
}

impl TieBreaker {
    /// Appends the nodes of the best path from `start`, which ends at the nearest goal with the lowest id. Returns false
    /// if it gives up.
    #[inline]
    pub fn trace(
        &mut self,
        search: &AStar,
        map: &Map,
        graph: impl SearchGraph,
        start: u32,
        path: &mut Vec<u32>,
    ) -> bool {
        let mut node = start;
        loop {
            path.push(node);
            let mut successors = search.successors(node);
            match (successors.next(), successors.next()) {
                (Some(only), None) if only == node => return true,
                (Some(only), None) => node = only,
                _ => return self.trace_from_fork(search, map, graph, node, path),
            }
        }
    }

    /// Appends the nodes after `fork`, where the cheapest paths first part.
    fn trace_from_fork(
        &mut self,
        search: &AStar,
        map: &Map,
        graph: impl SearchGraph,
        fork: u32,
        path: &mut Vec<u32>,
    ) -> bool {
        let round = self.labels.next_round(map.province_count());
        let (labels, nodes, ids) = (self.labels.all_mut(), &mut self.nodes, map.province_ids());
        labels[fork as usize] = Label { best: Tie::new(0, 0), previous: fork, round };
        nodes.clear();
        nodes.push((search.cost(fork), fork));
        let (mut done, mut has_free_edge, mut goal) = (0, false, u32::MAX);
        while let Some(&(cost, node)) = nodes.get(done) {
            done += 1;
            for to in search.successors(node) {
                if to == node {
                    goal = goal.min(graph.province(node));
                    continue;
                }
                has_free_edge |= search.cost(to) == cost;
                if labels[to as usize].round != round {
                    labels[to as usize] = Label { best: UNKNOWN, previous: to, round };
                    nodes.push((search.cost(to), to));
                }
            }
        }

        // By descending cost, a node comes after all that lead to it, except over free edges.
        if !nodes.is_sorted_by_key(|&(cost, _)| !cost) {
            nodes.sort_unstable_by_key(|&(cost, _)| !cost);
        }
        for _ in 0..MOST_PASSES {
            let mut has_changed = false;
            for &(_, node) in nodes.iter() {
                let (before, province) = (labels[node as usize].best, graph.province(node));
                for to in search.successors(node).filter(|_| before != UNKNOWN) {
                    let step = tie_break(ids[province as usize], ids[graph.province(to) as usize]);
                    let tie = Tie::new(before.sum() + u64::from(step), province);
                    if tie < labels[to as usize].best {
                        labels[to as usize] = Label { best: tie, previous: node, round };
                        has_changed = true;
                    }
                }
            }
            if !(has_free_edge && has_changed) {
                let backwards = std::iter::successors(Some(graph.node(goal)), |&at| Some(labels[at as usize].previous));
                let first = path.len();
                path.extend(backwards.take_while(|&node| node != fork));
                path[first..].reverse();
                return true;
            }
        }
        false
    }
}

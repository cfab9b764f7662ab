//! The strongest plain peer: A* over flat arrays, written for this one map.
//!
//! It allocates and clears nothing for a query, keeps a key and a province in one word of its heap, estimates by the
//! straight line, and takes any path among equals.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use keel_bench::seconds;
use keel_core::base::Result;

use crate::workloads::{EIGHTHS, Query, Workload};

/// A heap entry's low bits hold the province.
const INDEX_BITS: u32 = 14;

#[derive(Clone, Copy, Default)]
struct Node {
    cost: u64,
    previous: u32,
    /// The query's round once the node is reached, and one more once it is closed.
    round: u32,
}

struct FlatAStar {
    first_edge: Vec<u32>,
    targets: Vec<u32>,
    /// Divided by [`EIGHTHS`] only after the product with a weight.
    lengths: Vec<u64>,
    centres: Vec<[f32; 2]>,
    /// The least cost of one pixel of distance.
    scale: f32,
    nodes: Vec<Node>,
    heap: BinaryHeap<Reverse<u64>>,
    round: u32,
    path: Vec<u32>,
}

impl FlatAStar {
    fn new(workload: &Workload<'_>) -> Self {
        let map = &workload.finder.map;
        assert!(map.province_count() <= 1 << INDEX_BITS);
        let longest = map.edge_lengths().iter().map(|length| length.to_f64()).fold(0.0, f64::max);
        let lengths = map.edge_lengths().iter().map(|length| length.to_bits() as u64);
        Self {
            first_edge: map.adjacency().first_out().to_vec(),
            targets: map.adjacency().targets().to_vec(),
            lengths: lengths.map(|length| if workload.counts_steps() { 1 << 32 } else { length }).collect(),
            centres: workload.world.centres.iter().map(|centre| [centre.x as f32, centre.y as f32]).collect(),
            // A shade under the truth, so that rounding never makes it an overestimate.
            scale: (0.9999 * f64::from(u32::MAX) / if workload.counts_steps() { longest } else { 1.0 }) as f32,
            nodes: vec![Node::default(); map.province_count()],
            heap: BinaryHeap::with_capacity(map.province_count()),
            round: 0,
            path: Vec::with_capacity(map.province_count()),
        }
    }

    /// Finds the path, and checks its cost.
    fn answer(&mut self, query: &Query, weight: impl Fn(usize) -> u32) {
        let (start, goal) = (query.start as usize - 1, query.goal as usize - 1);
        let [goal_x, goal_y] = self.centres[goal];
        self.round += 2;
        self.heap.clear();
        self.heap.push(Reverse(start as u64));
        self.nodes[start] = Node { cost: 0, previous: 0, round: self.round };
        while let Some(Reverse(entry)) = self.heap.pop() {
            let from = entry as usize % (1 << INDEX_BITS);
            if from == goal {
                break;
            } else if self.nodes[from].round != self.round {
                continue;
            }
            self.nodes[from].round += 1;
            let (so_far, edges) =
                (self.nodes[from].cost, self.first_edge[from] as usize..self.first_edge[from + 1] as usize);
            for (&to, &length) in self.targets[edges.clone()].iter().zip(&self.lengths[edges]) {
                let (weight, node) = (weight(to as usize), &mut self.nodes[to as usize]);
                let cost = so_far + length * u64::from(weight) / u64::from(EIGHTHS);
                if weight != 0 && (node.round < self.round || cost < node.cost) {
                    *node = Node { cost, previous: from as u32, round: self.round };
                    let [x, y] = self.centres[to as usize];
                    let estimate = ((x - goal_x).powi(2) + (y - goal_y).powi(2)).sqrt() * self.scale;
                    self.heap.push(Reverse((cost + estimate as i64 as u64) << INDEX_BITS | u64::from(to)));
                }
            }
        }
        self.path.clear();
        let previous = |&at: &u32| (at as usize != start).then(|| self.nodes[at as usize].previous);
        self.path.extend(std::iter::successors(Some(goal as u32), previous));
        self.path.reverse();
        assert_eq!(self.nodes[goal].cost, query.cost.to_bits() as u64);
    }
}

/// The seconds for each query. Edits cost the peer nothing.
pub fn play(workload: &Workload<'_>) -> Result<f64> {
    let (mut peer, mut map, mut total) = (FlatAStar::new(workload), workload.finder.map.clone(), 0.0);
    for round in &workload.rounds {
        round.apply(&mut map)?;
        total += if let [only] = &workload.travellers[..] {
            let weights: Vec<u8> = only.weights(&map).into_iter().map(|weight| weight as u8).collect();
            seconds(|| round.queries.iter().for_each(|query| peer.answer(query, |at| weights[at].into())))
        } else {
            let (terrains, owners) = (map.province_terrains(), map.owners());
            seconds(|| {
                for query in &round.queries {
                    let traveller = &workload.travellers[query.traveller];
                    peer.answer(query, |at| traveller.weight(terrains[at], owners[at]));
                }
            })
        };
    }
    Ok(total / workload.queries().count() as f64)
}

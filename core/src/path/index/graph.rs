//! A piece of the map as an undirected graph, with its own dense numbering.

use crate::map::Adjacency;
use crate::path::layout::LayoutGraph;
use crate::path::search_graph::SearchGraph;

pub(super) const NONE: u32 = u32::MAX;

#[derive(Debug)]
pub(super) struct Graph {
    /// By node, its number in the layout.
    pub layout_nodes: Vec<u32>,
    first: Vec<u32>,
    neighbours: Vec<u32>,
}

impl Graph {
    /// The whole map, numbered as its layout is. Every edge counts, since any may be opened.
    pub fn of(adjacency: &Adjacency, layout: LayoutGraph<'_>) -> Self {
        let layout_nodes: Vec<u32> = (0..layout.node_count()).collect();
        let (mut first, mut neighbours, mut row) = (vec![0], Vec::new(), Vec::new());
        for province in layout_nodes.iter().map(|&node| layout.province(node)) {
            row.clear();
            row.extend(&adjacency.targets()[adjacency.outgoing(province)]);
            let sources = adjacency.incoming(province).iter().map(|&edge| adjacency.sources()[edge as usize]);
            if !sources.clone().eq(row.iter().copied()) {
                row.extend(sources);
                row.sort_unstable();
            }
            row.dedup();
            neighbours.extend(row.iter().map(|&neighbour| layout.node(neighbour)));
            first.push(neighbours.len() as u32);
        }
        Self { layout_nodes, first, neighbours }
    }

    pub fn len(&self) -> usize {
        self.layout_nodes.len()
    }

    /// About how much work one pass over the graph is.
    pub fn pass(&self) -> usize {
        1 + self.neighbours.len() / 24
    }

    #[inline]
    pub fn neighbours(&self, node: u32) -> &[u32] {
        &self.neighbours[self.first[node as usize] as usize..self.first[node as usize + 1] as usize]
    }

    /// The fewest steps from `origin` to each node of a connected graph, and a node that is furthest.
    pub fn steps_from(&self, origin: u32) -> (Vec<u32>, u32) {
        let (mut steps, mut queue) = (vec![NONE; self.len()], vec![origin; self.len() + 1]);
        steps[origin as usize] = 0;
        let (mut head, mut tail) = (0, 1);
        while head < tail {
            let node = queue[head];
            let further = steps[node as usize] + 1;
            head += 1;
            // Free of branches, which would be mispredicted half of the time.
            for &next in self.neighbours(node) {
                let known = steps[next as usize];
                queue[tail] = next;
                tail += usize::from(known == NONE);
                steps[next as usize] = known.min(further);
            }
        }
        (steps, queue[tail - 1])
    }

    /// The connected pieces that are left without the `removed` nodes, each numbered breadth first.
    pub fn pieces_without(&self, removed: &[u32]) -> Vec<Self> {
        const REMOVED: u32 = NONE - 1;
        let mut numbers = vec![NONE; self.len()];
        removed.iter().for_each(|&node| numbers[node as usize] = REMOVED);
        let mut pieces = Vec::new();
        for seed in 0..self.len() {
            if numbers[seed] != NONE {
                continue;
            }
            numbers[seed] = 0;
            let (mut nodes, mut first, mut neighbours) = (vec![seed as u32], vec![0], Vec::new());
            while let Some(&node) = nodes.get(first.len() - 1) {
                for &next in self.neighbours(node) {
                    let number = &mut numbers[next as usize];
                    if *number == NONE {
                        *number = nodes.len() as u32;
                        nodes.push(next);
                    }
                    if *number != REMOVED {
                        neighbours.push(*number);
                    }
                }
                first.push(neighbours.len() as u32);
            }
            nodes.iter_mut().for_each(|node| *node = self.layout_nodes[*node as usize]);
            pieces.push(Self { layout_nodes: nodes, first, neighbours });
        }
        pieces
    }
}

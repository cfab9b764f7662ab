//! Finds a few nodes that cut a connected graph into parts of like size.
//!
//! Nodes are lined up along an axis, and a maximum flow gives the smallest set of nodes between the two
//! ends. Axes come from counts of steps, so a map needs no coordinates.

use super::graph::{Graph, NONE};
use super::job::Budget;

/// The share of the nodes, in hundredths, at each end of an axis.
const END_PERCENT: usize = 35;
/// Larger graphs try a second axis, and from the next size on two diagonals too.
const TWO_AXES: usize = 48;
const FOUR_AXES: usize = 1000;

/// In place of a node's predecessor: its unit of flow starts at it.
const SOURCE: u32 = NONE - 1;

/// `None` if every cut that was tried has more than `most` nodes.
pub(super) async fn find(graph: &Graph, most: usize, budget: &Budget) -> Option<Vec<u32>> {
    // A piece is numbered breadth first, so its last node lies on its outline.
    let (first_axis, off_axis) = axis_from(graph, graph.len() as u32 - 1, budget).await;
    let mut axes = vec![first_axis];
    if graph.len() >= TWO_AXES {
        axes.push(axis_from(graph, off_axis, budget).await.0);
    }
    if graph.len() >= FOUR_AXES {
        axes.extend([1, -1].map(|sign| axes[0].iter().zip(&axes[1]).map(|(a, b)| a + sign * b).collect::<Vec<i32>>()));
    }
    let mut best: Option<(u64, Vec<u32>)> = None;
    for axis in &axes {
        let most = best.as_ref().map_or(most, |(_, cut)| cut.len() * 9 / 8);
        if let Some((cut, behind)) = Flow::new(graph, axis).smallest_cut(most, budget).await {
            let balance = (behind as u64 + 1) * ((graph.len() - cut.len() - behind) as u64 + 1);
            let score = ((cut.len() as u64) << 44) / balance;
            if best.as_ref().is_none_or(|&(least, _)| score < least) {
                best = Some((score, cut));
            }
        }
    }
    best.map(|(_, cut)| cut)
}

/// Each node's place between `origin` and the node furthest from it, and a node that is far from both.
async fn axis_from(graph: &Graph, origin: u32, budget: &Budget) -> (Vec<i32>, u32) {
    let (from_origin, opposite) = graph.steps_from(origin);
    budget.spend(graph.pass()).await;
    let (from_opposite, _) = graph.steps_from(opposite);
    budget.spend(graph.pass()).await;
    let steps = from_origin.iter().zip(&from_opposite);
    let off_axis = steps.clone().zip(0..).max_by_key(|&((a, b), _)| a.min(b) + a + b).map_or(origin, |(_, node)| node);
    (steps.map(|(&a, &b)| a as i32 - b as i32).collect(), off_axis)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Source,
    Between,
    Sink,
}

/// A node of the flow network. It is split into an entrance and an exit, between which one unit of flow fits.
#[derive(Clone, Copy)]
struct Node {
    role: Role,
    /// Where its unit comes from, or [`NONE`].
    fed_by: u32,
    /// The last pass that got to its exit.
    pass: u32,
    /// How that pass got there: from which exit, and through which entrance.
    came: (u32, u32),
}

struct Flow<'a> {
    graph: &'a Graph,
    axis: &'a [i32],
    nodes: Vec<Node>,
    /// The sources that touch anything else.
    boundary: Vec<u32>,
    pass: u32,
    stack: Vec<u32>,
    visited: usize,
}

impl<'a> Flow<'a> {
    fn new(graph: &'a Graph, axis: &'a [i32]) -> Self {
        let end = (graph.len() * END_PERCENT / 100).max(1);
        let mut line: Vec<u64> =
            axis.iter().zip(0u64..).map(|(&at, node)| ((i64::from(at) + (1 << 30)) as u64) << 32 | node).collect();
        line.select_nth_unstable(end);
        line[end..].select_nth_unstable(graph.len() - 2 * end);
        let mut nodes = vec![Node { role: Role::Between, fed_by: NONE, pass: 0, came: (NONE, NONE) }; graph.len()];
        line[..end].iter().for_each(|&key| nodes[key as u32 as usize].role = Role::Source);
        line[graph.len() - end..].iter().for_each(|&key| nodes[key as u32 as usize].role = Role::Sink);
        let is_source = |node: &u32| nodes[*node as usize].role == Role::Source;
        let sources = (0..graph.len() as u32).filter(is_source);
        let boundary = sources.filter(|&node| !graph.neighbours(node).iter().all(is_source)).collect();
        Self { graph, axis, nodes, boundary, pass: 0, stack: Vec::new(), visited: 0 }
    }

    /// The cut, and how many nodes lie on the sources' side of it.
    async fn smallest_cut(mut self, most: usize, budget: &Budget) -> Option<(Vec<u32>, usize)> {
        budget.spend(self.graph.pass()).await;
        let mut units = 0;
        loop {
            self.pass += 1;
            let added = (0..self.boundary.len()).filter(|&at| self.send_from(self.boundary[at])).count();
            budget.spend(std::mem::take(&mut self.visited) / 12).await;
            units += added;
            if units > most {
                return None;
            } else if added == 0 {
                break;
            }
        }
        // The cut is where the last pass got to a node's entrance, and not to its exit.
        let is_passed = |node: &u32| self.nodes[*node as usize].pass == self.pass;
        let is_source = |node: u32| self.nodes[node as usize].role == Role::Source;
        let nodes = 0..self.graph.len() as u32;
        let full = nodes.clone().filter(|node| self.nodes[*node as usize].fed_by != NONE && !is_passed(node));
        let cut: Vec<u32> =
            full.filter(|&node| is_source(node) || self.graph.neighbours(node).iter().any(is_passed)).collect();
        let cut_sources = cut.iter().filter(|&&node| is_source(node)).count();
        Some((cut, nodes.filter(|node| is_source(*node) || is_passed(node)).count() - cut_sources))
    }

    /// Looks for a way for one more unit, depth first and along the axis, and sends it.
    fn send_from(&mut self, source: u32) -> bool {
        if self.nodes[source as usize].fed_by != NONE {
            return false;
        }
        self.enter(SOURCE, source);
        while let Some(exit) = self.stack.pop() {
            let node = self.nodes[exit as usize];
            if node.role == Role::Sink {
                self.send_to(exit);
                return true;
            }
            let (graph, first_new) = (self.graph, self.stack.len());
            if node.fed_by != NONE {
                self.enter(exit, exit);
            }
            self.visited += graph.neighbours(exit).len();
            for &next in graph.neighbours(exit) {
                if self.nodes[next as usize].role != Role::Source {
                    self.enter(exit, next);
                }
            }
            let new = &mut self.stack[first_new..];
            if let Some(foremost) = (0..new.len()).max_by_key(|&at| self.axis[new[at] as usize]) {
                new.swap(foremost, new.len() - 1);
            }
        }
        false
    }

    /// A free node's entrance leads to its own exit, and a full one's back to the exit that feeds it.
    #[inline]
    fn enter(&mut self, from: u32, entrance: u32) {
        let exit = match self.nodes[entrance as usize].fed_by {
            SOURCE => return,
            NONE => entrance,
            feeder => feeder,
        };
        let node = &mut self.nodes[exit as usize];
        if node.pass != self.pass {
            (node.pass, node.came) = (self.pass, (from, entrance));
            self.stack.push(exit);
        }
    }

    fn send_to(&mut self, mut exit: u32) {
        while exit != SOURCE {
            let (from, entrance) = self.nodes[exit as usize].came;
            self.nodes[entrance as usize].fed_by = if from == entrance { NONE } else { from };
            exit = from;
        }
        // Nodes that were never explored stay available to the other units of this pass.
        self.stack.drain(..).for_each(|exit| self.nodes[exit as usize].pass = 0);
    }
}

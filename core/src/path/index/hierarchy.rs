//! The part of the index that depends only on the map's shape: a nested dissection into cells.
//!
//! A cell's *members* cut its region into the regions of its children. Its *boundary* is the provinces
//! outside the region that touch it, all of them members of its ancestors. Every path out of the region
//! crosses the boundary. This is a customizable contraction hierarchy in which a whole separator is
//! contracted at once, so that its shortcuts form dense matrices.
//!
//! Its *arcs* are the map's edges reversed, since A* goes from the goals back to the start and wants distances to that.

use std::ops::Range;

use super::graph::{Graph, NONE};
use super::job::{Budget, Job, Work};
use super::kernel::LANES;
use super::separator;
use crate::map::{Adjacency, Map};
use crate::path::layout::LayoutGraph;
use crate::path::search_graph::SearchGraph;

/// A region this small is not cut further.
const LEAF: usize = 32;
/// A region this small is customized as one *unit*, so the distances across its parts need not be kept.
const UNIT: u32 = 200;
/// A hierarchy is not built if its matrices, or its crossings, would have more blocks than this for each province.
const MOST_BLOCKS: usize = 40;
/// A hierarchy is not built if a front would be wider than this, since customizing it takes a square matrix.
const WIDEST_FRONT: usize = 1 << 14;

#[derive(Clone, Debug, Default)]
pub(super) struct Cell {
    /// [`NONE`] for a root. A cell's descendants come just before it in `cells`.
    pub parent: u32,
    pub first_descendant: u32,
    /// The cell whose customization includes this one's: itself, or an ancestor.
    pub unit: u32,
    /// A node's *slot* is its place in a query's distances. Members have consecutive ones, from this block on.
    pub first_block: u32,
    pub members: u32,
    /// Its range in `boundaries` and `boundary_places`.
    boundary: Range<u32>,
    /// Its range in `edges`.
    edges: Range<u32>,
    /// Where its blocks start in a metric.
    pub matrices: usize,
    /// Where its *crossings* start, the distances between all provinces of its boundary. Those of a unit are kept in
    /// the metric, and the others lie in scratch memory.
    pub crossings: usize,
    /// The work of customizing it, with all that its unit includes.
    pub work: Work,
}

impl Cell {
    #[inline]
    pub fn member_blocks(&self) -> usize {
        (self.members as usize).div_ceil(LANES)
    }

    #[inline]
    pub fn blocks(&self) -> Range<usize> {
        self.first_block as usize..self.first_block as usize + self.member_blocks()
    }

    #[inline]
    pub fn boundary_len(&self) -> usize {
        self.boundary.len()
    }

    /// The blocks in a row of its *front*: the members, padded, and then the boundary.
    #[inline]
    pub fn width(&self) -> usize {
        self.member_blocks() + self.boundary_len().div_ceil(LANES)
    }

    /// A row for each member, of the distances to it from the whole front.
    #[inline]
    pub fn to_members(&self) -> Range<usize> {
        self.matrices..self.matrices + self.members as usize * self.width()
    }

    /// A row for each province of the boundary, of the distances to it from the members.
    #[inline]
    pub fn to_boundary(&self) -> Range<usize> {
        self.to_members().end..self.to_members().end + self.boundary_len() * self.member_blocks()
    }

    fn place_of(&self, slot: u32, boundaries: &[u32]) -> u16 {
        let in_boundary =
            || self.member_blocks() * LANES + boundaries[span(&self.boundary)].partition_point(|&other| other < slot);
        let member = slot as usize - self.first_block as usize * LANES;
        (if member < self.members as usize { member } else { in_boundary() }) as u16
    }
}

#[inline]
fn span(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// An arc, in the front of the lower cell of its two ends.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct FrontEdge {
    pub arc: u32,
    pub from: u16,
    pub to: u16,
}

#[derive(Debug, Default)]
pub(super) struct Hierarchy {
    pub cells: Vec<Cell>,
    /// By node of the layout.
    pub slots: Vec<u32>,
    /// By slot.
    pub nodes: Vec<u32>,
    pub cell_of_block: Vec<u32>,
    /// By slot, the arcs that leave it, in the order of the edges into its province.
    outgoing: Vec<Range<u32>>,
    /// By arc.
    pub target_slots: Vec<u32>,
    /// The slots of each cell's boundary, ascending.
    boundaries: Vec<u32>,
    /// The place of each in the parent's front.
    boundary_places: Vec<u16>,
    edges: Vec<FrontEdge>,
    pub matrix_blocks: usize,
    pub kept_crossings: usize,
    pub scratch_crossings: usize,
    /// The blocks of the largest front.
    pub front_blocks: usize,
    /// The most cells from a leaf to a root.
    pub depth: u32,
    /// The work of customizing every cell.
    pub work: Work,
}

impl Hierarchy {
    /// The job gives `None` for a map with no small separators, such as one full of portals.
    pub fn start(adjacency: &Adjacency, layout: LayoutGraph<'_>) -> Job<Option<Self>> {
        let graph = Graph::of(adjacency, layout);
        let mut ends = Vec::with_capacity(adjacency.edge_count());
        for node in 0..layout.node_count() {
            let edges = adjacency.incoming(layout.province(node)).iter();
            ends.extend(edges.map(|&edge| [node, layout.node(adjacency.sources()[edge as usize])]));
        }
        Job::new(|budget| async move {
            budget.spend(2 * graph.pass()).await;
            let mut hierarchy = Self::default();
            let members = hierarchy.dissect(&graph, &budget).await?;
            hierarchy.find_boundaries(&graph, &members, &budget).await?;
            drop((graph, members));
            hierarchy.place_edges(&ends, &budget).await;
            hierarchy.plan_units();
            hierarchy.cells.shrink_to_fit();
            hierarchy.cell_of_block.shrink_to_fit();
            hierarchy.boundaries.shrink_to_fit();
            hierarchy.boundary_places.shrink_to_fit();
            Some(hierarchy)
        })
    }

    /// Less than a hierarchy and one metric take on a flat map, and more than building the hierarchy takes.
    pub fn least_bytes(map: &Map) -> usize {
        map.province_count() * 20 * map.province_count().ilog2().max(8) as usize + map.edge_count() * 32
    }

    #[inline]
    pub fn boundary(&self, cell: &Cell) -> &[u32] {
        &self.boundaries[span(&cell.boundary)]
    }

    pub fn boundary_places(&self, cell: &Cell) -> &[u16] {
        &self.boundary_places[span(&cell.boundary)]
    }

    pub fn edges(&self, cell: &Cell) -> &[FrontEdge] {
        &self.edges[span(&cell.edges)]
    }

    #[inline]
    pub fn outgoing(&self, slot: u32) -> Range<usize> {
        span(&self.outgoing[slot as usize])
    }

    #[inline]
    pub fn cell_of_slot(&self, slot: u32) -> u32 {
        self.cell_of_block[slot as usize / LANES]
    }

    /// The cell whose front holds the edges between two nodes.
    fn cell_between(&self, a: u32, b: u32) -> u32 {
        self.cell_of_slot(self.slots[a as usize].min(self.slots[b as usize]))
    }

    pub fn children(&self, cell: usize) -> impl Iterator<Item = usize> {
        let first = self.cells[cell].first_descendant as usize;
        let before = move |next: usize| (next > first).then(|| next - 1);
        std::iter::successors(before(cell), move |&child| before(self.cells[child].first_descendant as usize))
    }

    /// With the scratch memory that customizing it takes.
    pub fn bytes(&self) -> usize {
        let words = self.scratch_crossings
            + self.front_blocks * LANES
            + self.slots.len()
            + self.nodes.len()
            + self.cell_of_block.len()
            + 2 * self.outgoing.len()
            + self.target_slots.len()
            + self.boundaries.len();
        size_of_val(&self.cells[..]) + 4 * words + size_of_val(&self.boundary_places[..]) + size_of_val(&self.edges[..])
    }

    /// Makes the cells and gives out slots. Returns each cell's members.
    async fn dissect(&mut self, graph: &Graph, budget: &Budget) -> Option<Vec<Vec<u32>>> {
        let widest_cut = 32 + 4 * graph.len().isqrt();
        let mut waiting: Vec<_> = graph.pieces_without(&[]).into_iter().map(|piece| (piece, NONE, 1)).collect();
        let (mut members, mut parents) = (Vec::new(), Vec::new());
        while let Some((piece, parent, depth)) = waiting.pop() {
            budget.spend(2 * piece.pass()).await;
            self.depth = self.depth.max(depth);
            if piece.len() <= LEAF {
                members.push(piece.layout_nodes);
            } else {
                let cut = separator::find(&piece, widest_cut, budget).await?;
                waiting
                    .extend(piece.pieces_without(&cut).into_iter().map(|part| (part, parents.len() as u32, depth + 1)));
                members.push(cut.iter().map(|&node| piece.layout_nodes[node as usize]).collect());
            }
            parents.push(parent);
        }
        // Parents were made first, so reversing puts every cell after its descendants.
        members.reverse();
        self.slots = vec![0; graph.len()];
        for ((provinces, &parent), index) in members.iter().zip(parents.iter().rev()).zip(0..) {
            let parent = if parent == NONE { NONE } else { parents.len() as u32 - 1 - parent };
            let (first_block, members) = (self.cell_of_block.len() as u32, provinces.len() as u32);
            let cell = Cell { parent, first_descendant: index, first_block, members, ..Cell::default() };
            provinces.iter().zip(first_block * LANES as u32..).for_each(|(&at, slot)| self.slots[at as usize] = slot);
            self.cell_of_block.resize(cell.blocks().end, index);
            self.cells.push(cell);
        }
        Some(members)
    }

    async fn find_boundaries(&mut self, graph: &Graph, members: &[Vec<u32>], budget: &Budget) -> Option<()> {
        let mut boundary = Vec::new();
        for (index, members) in members.iter().enumerate() {
            boundary.clear();
            boundary
                .extend(members.iter().flat_map(|&member| graph.neighbours(member)).map(|&at| self.slots[at as usize]));
            self.children(index).for_each(|child| boundary.extend(self.boundary(&self.cells[child])));
            budget.spend(1 + boundary.len() / 8).await;
            boundary.retain(|&slot| slot as usize / LANES >= self.cells[index].blocks().end);
            boundary.sort_unstable();
            boundary.dedup();

            let cell = &mut self.cells[index];
            cell.boundary = self.boundaries.len() as u32..(self.boundaries.len() + boundary.len()) as u32;
            cell.matrices = self.matrix_blocks;
            self.matrix_blocks = cell.to_boundary().end;
            if self.matrix_blocks > MOST_BLOCKS * graph.len() || cell.width() * LANES > WIDEST_FRONT {
                return None;
            }
            let (parent, first_descendant) = (cell.parent, cell.first_descendant);
            if let Some(parent) = self.cells.get_mut(parent as usize) {
                parent.first_descendant = parent.first_descendant.min(first_descendant);
            }
            self.boundaries.extend(&boundary);
        }
        for cell in &self.cells {
            let places = self.boundaries[span(&cell.boundary)].iter();
            self.boundary_places
                .extend(places.map(|&slot| self.cells[cell.parent as usize].place_of(slot, &self.boundaries)));
            budget.spend(cell.boundary_len() / 4).await;
        }
        // The distances across a region grow with the square of its boundary, however few its members are.
        let crossings: usize = self.cells.iter().map(|cell| cell.boundary_len().pow(2)).sum();
        (crossings <= MOST_BLOCKS * LANES * graph.len()).then_some(())
    }

    async fn place_edges(&mut self, ends: &[[u32; 2]], budget: &Budget) {
        let mut counts = vec![0; self.cells.len()];
        ends.iter().for_each(|&[from, to]| counts[self.cell_between(from, to) as usize] += 1);
        let mut next = 0;
        for (cell, count) in self.cells.iter_mut().zip(counts) {
            cell.edges = next..next;
            next += count;
        }
        self.edges = vec![FrontEdge::default(); ends.len()];
        self.outgoing = vec![0..0; self.cell_of_block.len() * LANES];
        self.nodes = vec![0; self.outgoing.len()];
        self.slots.iter().zip(0..).for_each(|(&slot, node)| self.nodes[slot as usize] = node);
        self.target_slots = ends.iter().map(|&[_, to]| self.slots[to as usize]).collect();
        for (&[from, to], arc) in ends.iter().zip(0u32..) {
            let outgoing = &mut self.outgoing[self.slots[from as usize] as usize];
            *outgoing = if outgoing.end == 0 { arc } else { outgoing.start }..arc + 1;
            let index = self.cell_between(from, to) as usize;
            let cell = &mut self.cells[index];
            let [from, to] = [from, to].map(|end| cell.place_of(self.slots[end as usize], &self.boundaries));
            self.edges[cell.edges.end as usize] = FrontEdge { arc, from, to };
            cell.edges.end += 1;
            if arc.is_multiple_of(1024) {
                budget.spend(256).await;
            }
        }
    }

    fn plan_units(&mut self) {
        let mut sizes: Vec<u32> = self.cells.iter().map(|cell| cell.members).collect();
        for (index, cell) in self.cells.iter().enumerate().filter(|(_, cell)| cell.parent != NONE) {
            sizes[cell.parent as usize] += sizes[index];
        }
        let mut scratch = 0;
        for index in (0..self.cells.len()).rev() {
            let parent = self.cells[index].parent as usize;
            let is_unit = sizes.get(parent).is_none_or(|&size| size > UNIT);
            let unit = if is_unit { index } else { self.cells[parent].unit as usize };
            let cell = &mut self.cells[index];
            let next = if is_unit { &mut self.kept_crossings } else { &mut scratch };
            (cell.unit, cell.crossings) = (unit as u32, *next);
            *next += cell.boundary_len().pow(2);
            self.scratch_crossings = self.scratch_crossings.max(scratch);
            if is_unit {
                scratch = 0;
            }
            let (members, front) = (cell.members as usize, cell.width() * LANES);
            self.front_blocks = self.front_blocks.max(front * cell.width());
            let work = (2 + members * front * cell.width() / 200 + front * front / 80) as Work;
            self.cells[unit].work += work;
            self.work += work;
        }
    }
}

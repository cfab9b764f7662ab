//! A hierarchy's distances under one set of edge weights.

use std::sync::Arc;

use super::graph::NONE;
use super::hierarchy::Hierarchy;
use super::job::Work;
use super::kernel::{Block, FAR, LANES, lanes, lanes_mut, lower};

#[derive(Debug)]
pub(super) struct Metric {
    pub hierarchy: Arc<Hierarchy>,
    /// Each cell's distances to its members and to its boundary, over paths inside its region.
    pub matrices: Vec<Block>,
    /// For each unit, the distances across its region: a row for each province of the boundary, from each other.
    crossings: Vec<u32>,
    /// By cell, whether its unit must be customized again.
    outdated: Vec<bool>,
    /// No earlier cell is outdated.
    first_outdated: usize,
    pending: Work,
    /// By cell, the highest distance in its front short of [`FAR`].
    highest: Vec<u32>,
    /// Whether no distance is so long that it could be mistaken for [`FAR`].
    pub far_means_cut_off: bool,
}

/// The memory that customizing works in.
#[derive(Debug, Default)]
pub(super) struct MetricScratch {
    front: Vec<Block>,
    row: Vec<Block>,
    crossings: Vec<u32>,
}

impl Metric {
    /// Every cell starts outdated. Memory is filled as the cells are customized.
    pub fn new(hierarchy: Arc<Hierarchy>) -> Self {
        Self {
            matrices: Vec::with_capacity(hierarchy.matrix_blocks),
            crossings: vec![0; hierarchy.kept_crossings],
            outdated: vec![true; hierarchy.cells.len()],
            first_outdated: 0,
            pending: hierarchy.work,
            highest: vec![0; hierarchy.cells.len()],
            far_means_cut_off: false,
            hierarchy,
        }
    }

    pub fn bytes(hierarchy: &Hierarchy) -> usize {
        hierarchy.matrix_blocks * size_of::<Block>() + hierarchy.kept_crossings * 4 + hierarchy.cells.len() * 5
    }

    pub fn pending(&self) -> Work {
        self.pending
    }

    /// Notes that an arc out of a slot has another weight.
    pub fn outdate(&mut self, slot: u32, arc: usize) {
        let cells = &self.hierarchy.cells;
        let mut unit = cells[self.hierarchy.cell_of_slot(slot.min(self.hierarchy.target_slots[arc])) as usize].unit;
        self.first_outdated = self.first_outdated.min(unit as usize);
        while unit != NONE && !std::mem::replace(&mut self.outdated[unit as usize], true) {
            self.pending += cells[unit as usize].work;
            unit = cells[unit as usize].parent;
        }
    }

    /// Customizes outdated units, lowest first, until about `work` is done.
    pub fn advance(&mut self, weights: &[u32], work: Work, scratch: &mut MetricScratch) {
        let hierarchy = Arc::clone(&self.hierarchy);
        scratch.crossings.resize(hierarchy.scratch_crossings, 0);
        scratch.front.clear();
        scratch.front.reserve_exact(hierarchy.front_blocks);
        let goal = self.pending.saturating_sub(work);
        while self.pending > goal {
            let (index, cell) = (self.first_outdated, &hierarchy.cells[self.first_outdated]);
            self.first_outdated += 1;
            if std::mem::take(&mut self.outdated[index]) && cell.unit as usize == index {
                let is_whole = index > 0 && hierarchy.cells[index - 1].unit as usize == index;
                let first = if is_whole { cell.first_descendant as usize } else { index };
                (first..=index).for_each(|part| self.customize(&hierarchy, part, weights, scratch));
                self.pending -= cell.work;
            }
        }
        if self.pending == 0 {
            // A best path is at most one distance from each front on the way up, and one on the way down.
            let highest = self.highest.iter().copied().max().unwrap_or(0);
            self.far_means_cut_off = u64::from(highest) * u64::from(2 * hierarchy.depth + 2) < u64::from(FAR);
        }
    }

    /// Fills a front with its own edges and its children's crossings. A row holds the distances *to* its province.
    fn assemble(&self, hierarchy: &Hierarchy, index: usize, weights: &[u32], scratch: &mut MetricScratch) {
        let cell = &hierarchy.cells[index];
        let side = cell.width() * LANES;
        scratch.front.clear();
        scratch.front.resize(side * cell.width(), Block::FAR);
        let front = lanes_mut(&mut scratch.front);
        for child in hierarchy.children(index) {
            let is_unit = hierarchy.cells[child].unit as usize == child;
            let child = &hierarchy.cells[child];
            let (places, crossings) =
                (hierarchy.boundary_places(child), if is_unit { &self.crossings } else { &scratch.crossings });
            for (&to, distances) in places.iter().zip(crossings[child.crossings..].chunks_exact(places.len())) {
                let row = &mut front[usize::from(to) * side..][..side];
                for (&from, &distance) in places.iter().zip(distances) {
                    row[usize::from(from)] = row[usize::from(from)].min(distance);
                }
            }
        }
        for edge in hierarchy.edges(cell) {
            let distance = &mut front[usize::from(edge.to) * side + usize::from(edge.from)];
            *distance = (*distance).min(weights[edge.arc as usize]);
        }
        (0..cell.members as usize).for_each(|member| front[member * side + member] = 0);
    }

    /// Lets the paths of a front pass through its members.
    fn customize(&mut self, hierarchy: &Hierarchy, index: usize, weights: &[u32], scratch: &mut MetricScratch) {
        self.assemble(hierarchy, index, weights, scratch);
        let cell = &hierarchy.cells[index];
        let (members, width, member_blocks) = (cell.members as usize, cell.width(), cell.member_blocks());
        let (member_rows, boundary_rows) = scratch.front.split_at_mut(member_blocks * LANES * width);
        let member_rows = &mut member_rows[..members * width];
        close(member_rows, width, &mut scratch.row);
        if self.matrices.len() < cell.to_boundary().end {
            self.matrices.resize(cell.to_boundary().end, Block::FAR);
        }
        self.matrices[cell.to_members()].copy_from_slice(member_rows);

        let crossings = if cell.unit as usize == index { &mut self.crossings } else { &mut scratch.crossings };
        let crossings = crossings[cell.crossings..].chunks_exact_mut(cell.boundary_len().max(1));
        let to_boundary = self.matrices[cell.to_boundary()].chunks_exact_mut(member_blocks);
        for ((row, to_boundary), crossings) in boundary_rows.chunks_exact_mut(width).zip(to_boundary).zip(crossings) {
            to_boundary.copy_from_slice(&row[..member_blocks]);
            lower(row, member_rows, lanes(to_boundary)[..members].iter().copied());
            to_boundary.copy_from_slice(&row[..member_blocks]);
            crossings.copy_from_slice(&lanes(&row[member_blocks..])[..crossings.len()]);
        }
        // Adding one turns `FAR` into the lowest signed number.
        let highest = lanes(&scratch.front).iter().fold(0, |highest, &distance| highest.max((distance + 1) as i32));
        self.highest[index] = highest as u32;
    }
}

/// Closes the members' rows over paths through members, by elimination and back substitution.
fn close(rows: &mut [Block], width: usize, before: &mut Vec<Block>) {
    let members = rows.len() / width;
    for next in 1..members {
        // The earlier rows are closed among themselves. Close the next over them, then them over it.
        let (earlier, later) = rows.split_at_mut(next * width);
        let row = &mut later[..width];
        before.clear();
        before.extend_from_slice(&row[..next.div_ceil(LANES)]);
        lower(row, earlier, lanes(before)[..next].iter().copied());
        for other in earlier.chunks_exact_mut(width) {
            let through = lanes(other)[next];
            lower(other, row, std::iter::once(through));
        }
    }
}

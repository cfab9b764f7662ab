//! The nearest goal of every cell, repaired as goals and costs change: a Voronoi diagram by path cost.

use super::costs::{Costs, MOST};
use super::queue::Queue;
use super::search::by_layout;
use super::shape::Shape;
use crate::base::Fixed;

/// The cost from a cell to its nearest goal, and that goal's number. The lower is the better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Label(u128);

impl Label {
    const fn new(cost: u64, goal: u32) -> Self {
        Self((cost as u128) << 64 | goal as u128)
    }

    fn cost(self) -> u64 {
        (self.0 >> 64) as u64
    }

    fn goal(self) -> u32 {
        self.0 as u32
    }
}

const NO_LABEL: Label = Label::new(u64::MAX, 0);
/// How many cells are compared at a time when looking for changes.
const CHUNK: usize = 64;

/// Each goal's territory: the cells that have no nearer goal, nor one as near with a lower number.
#[derive(Debug, Default)]
pub struct Territories {
    shape: Option<Shape>,
    labels: Vec<Label>,
    /// The goals and the costs that the labels were worked out from.
    goals: Vec<u32>,
    costs: Vec<Fixed>,
    goal_count: usize,
    /// The cells whose labels must be found again.
    outdated: Vec<u32>,
    /// For each of those, its best label by way of a neighbour that is up to date.
    seeds: Vec<Label>,
    queue: Queue,
}

/// Makes `known` equal to `now`, and lists where it was not.
fn catch_up<T: Copy + PartialEq>(known: &mut [T], now: &[T], changed: &mut Vec<u32>) {
    for (first, (known, now)) in (0..).step_by(CHUNK).zip(known.chunks_mut(CHUNK).zip(now.chunks(CHUNK))) {
        if known.iter().zip(now).fold(false, |any, (a, b)| any | (a != b)) {
            changed.extend((first..).zip(known.iter().zip(now)).filter(|(_, (a, b))| a != b).map(|it| it.0));
            known.copy_from_slice(now);
        }
    }
}

impl Territories {
    /// Follows the costs, and the number of the goal at each cell, with 0 for none. Call [`repair`](Self::repair) next.
    pub fn follow(&mut self, costs: &Costs, goals: &[u32]) {
        if self.shape.replace(costs.shape) != Some(costs.shape) {
            (self.labels, self.goals) = (vec![NO_LABEL; goals.len()], vec![0; goals.len()]);
            costs.cells().clone_into(&mut self.costs);
        }
        self.follow_costs(costs);
        catch_up(&mut self.goals, goals, &mut self.outdated);
        self.goal_count = goals.iter().map(|&goal| u32::from(goal != 0)).sum::<u32>() as usize;
    }

    /// The same for the costs alone.
    pub fn follow_costs(&mut self, costs: &Costs) {
        let start = self.outdated.len();
        catch_up(&mut self.costs, costs.cells(), &mut self.outdated);
        // A cell's cost decides the steps into it, and the diagonal ones past it.
        for at in start..self.outdated.len() {
            self.outdated.extend_from_slice(&costs.shape.neighbours(self.outdated[at]));
        }
    }

    /// The same for the goal at one cell.
    pub fn set_goal(&mut self, cell: u32, goal: u32) {
        let before = std::mem::replace(&mut self.goals[cell as usize], goal);
        if before != goal {
            self.goal_count = self.goal_count + usize::from(goal != 0) - usize::from(before != 0);
            self.outdated.push(cell);
        }
    }

    /// Redoes the territories that the changes touch, and returns how many cells that took.
    pub fn repair(&mut self, costs: &Costs) -> usize {
        if self.outdated.is_empty() { 0 } else { by_layout!(costs.repair_territories(self)) }
    }

    /// How many cells have a goal.
    pub fn goal_count(&self) -> usize {
        self.goal_count
    }

    /// The number of the goal that is nearest to a cell, or 0. Nothing if its cost is too high to tell.
    pub fn goal(&self, cell: u32) -> Option<u32> {
        Some(self.labels[cell as usize]).filter(|label| label.cost() != MOST).map(Label::goal)
    }

    #[inline(always)]
    fn relax(&mut self, cell: u32, label: Label) {
        if label < self.labels[cell as usize] {
            self.labels[cell as usize] = label;
            self.queue.push((label.cost(), cell));
        }
    }
}

impl Costs {
    fn repair_territories<const N: usize>(&self, map: &mut Territories) -> usize {
        let mut outdated = std::mem::take(&mut map.outdated);
        for at in 0..outdated.len() {
            self.clear_territory::<N>(map, outdated[at], &mut outdated);
        }
        map.queue.restart((0, outdated[0]), self.least().max(1 << 26).saturating_mul(256));
        map.seeds.clear();
        for &cell in &outdated {
            let goal = map.goals[cell as usize];
            let mut label = if goal == 0 { NO_LABEL } else { Label::new(0, goal) };
            for next in self.around::<N>(cell) {
                label = label.min(self.label_via::<N>(cell, next, map.labels[next as usize]));
            }
            map.seeds.push(label);
        }
        outdated.iter().enumerate().for_each(|(at, &cell)| map.relax(cell, map.seeds[at]));
        let mut work = outdated.len();
        while let Some((cost, cell)) = map.queue.pop() {
            let label = map.labels[cell as usize];
            if cost == label.cost() && self.is_open(cell) {
                work += 1;
                for from in self.around::<N>(cell) {
                    map.relax(from, self.label_via::<N>(from, cell, label));
                }
            }
        }
        outdated.clear();
        map.outdated = outdated;
        work
    }

    /// Clears the labels of the whole territory that a cell lies in, and lists its other cells.
    fn clear_territory<const N: usize>(&self, map: &mut Territories, cell: u32, outdated: &mut Vec<u32>) {
        let (goal, mut at) = (std::mem::replace(&mut map.labels[cell as usize], NO_LABEL).goal(), outdated.len());
        let mut next = Some(cell).filter(|_| goal != 0);
        while let Some(cell) = next {
            for beside in self.around::<N>(cell) {
                if map.labels[beside as usize].goal() == goal {
                    map.labels[beside as usize] = NO_LABEL;
                    outdated.push(beside);
                }
            }
            (next, at) = (outdated.get(at).copied(), at + 1);
        }
    }

    /// The label that `from` would get by a step to `to`, which has `label`.
    #[inline(always)]
    fn label_via<const N: usize>(&self, from: u32, to: u32, label: Label) -> Label {
        // Only diagonal steps depend on more than the cell that they enter.
        let step = match N {
            8 => self.step_cost(from, to).map_or(u64::MAX, |step| step.to_bits() as u64),
            _ => self.bits(to),
        };
        if (label.goal() == 0) | (from == to) | (step > MOST) {
            NO_LABEL
        } else {
            Label::new(label.cost().wrapping_add(step).min(MOST), label.goal())
        }
    }
}

//! The nearest goal of every cell, kept right as goals come and go and costs change.

use super::costs::{Costs, MOST};
use super::queue::Queue;
use super::search::by_layout;
use super::shape::Shape;
use crate::base::Fixed;

/// The cost from a cell to its nearest goal, and that goal's number. The lower is the better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Claim(u128);

impl Claim {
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

const UNCLAIMED: Claim = Claim::new(u64::MAX, 0);
/// So many cells are compared at a time.
const CHUNK: usize = 64;

/// Each goal's territory: the cells that have no nearer goal, nor one as near with a lower number.
#[derive(Debug, Default)]
pub struct Territories {
    shape: Option<Shape>,
    claims: Vec<Claim>,
    /// The goals and the costs that the claims go by.
    goals: Vec<u32>,
    costs: Vec<Fixed>,
    goal_count: usize,
    /// The cells whose claims must be found again.
    vacant: Vec<u32>,
    /// What each of those can claim by the cells that have kept theirs.
    rim: Vec<Claim>,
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
    /// Follows the costs, and the number of the goal at each cell, with 0 for none. Call [`mend`](Self::mend) next.
    pub fn follow(&mut self, costs: &Costs, goals: &[u32]) {
        if self.shape.replace(costs.shape) != Some(costs.shape) {
            (self.claims, self.goals) = (vec![UNCLAIMED; goals.len()], vec![0; goals.len()]);
            costs.cells().clone_into(&mut self.costs);
        }
        self.follow_costs(costs);
        catch_up(&mut self.goals, goals, &mut self.vacant);
        self.goal_count = goals.iter().map(|&goal| u32::from(goal != 0)).sum::<u32>() as usize;
    }

    /// The same for the costs alone.
    pub fn follow_costs(&mut self, costs: &Costs) {
        let start = self.vacant.len();
        catch_up(&mut self.costs, costs.cells(), &mut self.vacant);
        // A cell's cost decides the steps into it, and the diagonal ones past it.
        for at in start..self.vacant.len() {
            self.vacant.extend_from_slice(&costs.shape.neighbours(self.vacant[at]));
        }
    }

    /// The same for the goal at one cell.
    pub fn set_goal(&mut self, cell: u32, goal: u32) {
        let before = std::mem::replace(&mut self.goals[cell as usize], goal);
        if before != goal {
            self.goal_count = self.goal_count + usize::from(goal != 0) - usize::from(before != 0);
            self.vacant.push(cell);
        }
    }

    /// Redoes the territories that the changes touch, and returns how many cells that took.
    pub fn mend(&mut self, costs: &Costs) -> usize {
        if self.vacant.is_empty() { 0 } else { by_layout!(costs.redraw(self)) }
    }

    /// How many cells have a goal.
    pub fn goal_count(&self) -> usize {
        self.goal_count
    }

    /// The number of the goal that is nearest to a cell, or 0. Nothing if its cost is too high to tell.
    pub fn goal(&self, cell: u32) -> Option<u32> {
        Some(self.claims[cell as usize]).filter(|claim| claim.cost() != MOST).map(Claim::goal)
    }

    #[inline(always)]
    fn offer(&mut self, cell: u32, claim: Claim) {
        if claim < self.claims[cell as usize] {
            self.claims[cell as usize] = claim;
            self.queue.push((claim.cost(), cell));
        }
    }
}

impl Costs {
    fn redraw<const N: usize>(&self, map: &mut Territories) -> usize {
        let mut vacant = std::mem::take(&mut map.vacant);
        for at in 0..vacant.len() {
            self.vacate::<N>(map, vacant[at], &mut vacant);
        }
        map.queue.restart((0, vacant[0]), self.least().max(1 << 26).saturating_mul(256));
        map.rim.clear();
        for &cell in &vacant {
            let goal = map.goals[cell as usize];
            let mut claim = if goal == 0 { UNCLAIMED } else { Claim::new(0, goal) };
            for next in self.around::<N>(cell) {
                claim = claim.min(self.through::<N>(cell, next, map.claims[next as usize]));
            }
            map.rim.push(claim);
        }
        vacant.iter().enumerate().for_each(|(at, &cell)| map.offer(cell, map.rim[at]));
        let mut work = vacant.len();
        while let Some((cost, cell)) = map.queue.pop() {
            let claim = map.claims[cell as usize];
            if cost == claim.cost() && self.is_open(cell) {
                work += 1;
                for from in self.around::<N>(cell) {
                    map.offer(from, self.through::<N>(from, cell, claim));
                }
            }
        }
        vacant.clear();
        map.vacant = vacant;
        work
    }

    /// Takes the claims from the whole territory that a cell lies in, and lists its other cells.
    fn vacate<const N: usize>(&self, map: &mut Territories, cell: u32, vacant: &mut Vec<u32>) {
        let (goal, mut at) = (std::mem::replace(&mut map.claims[cell as usize], UNCLAIMED).goal(), vacant.len());
        let mut next = Some(cell).filter(|_| goal != 0);
        while let Some(cell) = next {
            for beside in self.around::<N>(cell) {
                if map.claims[beside as usize].goal() == goal {
                    map.claims[beside as usize] = UNCLAIMED;
                    vacant.push(beside);
                }
            }
            (next, at) = (vacant.get(at).copied(), at + 1);
        }
    }

    /// What a cell can claim by a step to a neighbour with some claim.
    #[inline(always)]
    fn through<const N: usize>(&self, from: u32, to: u32, claim: Claim) -> Claim {
        // Only diagonal steps depend on more than the cell that they enter.
        let step = match N {
            8 => self.step_cost(from, to).map_or(u64::MAX, |step| step.to_bits() as u64),
            _ => self.bits(to),
        };
        if (claim.goal() == 0) | (from == to) | (step > MOST) {
            UNCLAIMED
        } else {
            Claim::new(claim.cost().wrapping_add(step).min(MOST), claim.goal())
        }
    }
}

//! The nearest goal of every cell, kept right as goals come and go and costs change.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::costs::{Costs, MOST};
use super::search::by_layout;
use super::shape::Shape;
use crate::base::Fixed;

/// The cost from a cell to its nearest goal, and that goal's number. The lower is the better.
type Claim = (u64, u32);
const UNCLAIMED: Claim = (u64::MAX, 0);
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
    /// The cells whose claims must be found again.
    vacant: Vec<u32>,
    queue: BinaryHeap<Reverse<(Claim, u32)>>,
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
    /// Follows the costs, and the number of the goal at each cell, with 0 for none. It redoes only the territories
    /// that a change touches, and returns how many cells that took.
    pub fn update(&mut self, costs: &Costs, goals: &[u32]) -> usize {
        if self.shape.replace(costs.shape) != Some(costs.shape) {
            (self.claims, self.goals) = (vec![UNCLAIMED; goals.len()], vec![0; goals.len()]);
            costs.cells().clone_into(&mut self.costs);
        }
        by_layout!(costs.redraw(self, goals))
    }

    /// The number of the goal that is nearest to a cell, or 0. Nothing if its cost is too high to tell.
    pub fn goal(&self, cell: u32) -> Option<u32> {
        Some(self.claims[cell as usize]).filter(|claim| claim.0 != MOST).map(|claim| claim.1)
    }

    #[inline]
    fn offer(&mut self, cell: u32, claim: Claim) {
        if claim < self.claims[cell as usize] {
            self.claims[cell as usize] = claim;
            self.queue.push(Reverse((claim, cell)));
        }
    }
}

impl Costs {
    fn redraw<const N: usize>(&self, map: &mut Territories, goals: &[u32]) -> usize {
        let mut vacant = std::mem::take(&mut map.vacant);
        vacant.clear();
        // A cell's cost decides the steps into it, and the diagonal ones past it.
        catch_up(&mut map.costs, self.cells(), &mut vacant);
        (0..vacant.len()).for_each(|at| vacant.extend(self.around::<N>(vacant[at])));
        catch_up(&mut map.goals, goals, &mut vacant);
        for at in 0..vacant.len() {
            self.vacate::<N>(map, vacant[at], &mut vacant);
        }
        for &cell in &vacant {
            let by_neighbour = |next: u32| self.through(cell, next, map.claims[next as usize]);
            let claim = self.around::<N>(cell).into_iter().map(by_neighbour).fold(UNCLAIMED, Claim::min);
            map.offer(cell, if goals[cell as usize] == 0 { claim } else { claim.min((0, goals[cell as usize])) });
        }
        let mut work = vacant.len();
        while let Some(Reverse((claim, cell))) = map.queue.pop() {
            if claim == map.claims[cell as usize] && self.is_open(cell) {
                work += 1;
                for from in self.around::<N>(cell) {
                    if map.claims[from as usize] > claim {
                        map.offer(from, self.through(from, cell, claim));
                    }
                }
            }
        }
        map.vacant = vacant;
        work
    }

    /// Takes the claims from the whole territory that a cell lies in, and lists its other cells.
    fn vacate<const N: usize>(&self, map: &mut Territories, cell: u32, vacant: &mut Vec<u32>) {
        let (goal, mut at) = (std::mem::replace(&mut map.claims[cell as usize], UNCLAIMED).1, vacant.len());
        let mut next = Some(cell).filter(|_| goal != 0);
        while let Some(cell) = next {
            for beside in self.around::<N>(cell) {
                if map.claims[beside as usize].1 == goal {
                    map.claims[beside as usize] = UNCLAIMED;
                    vacant.push(beside);
                }
            }
            (next, at) = (vacant.get(at).copied(), at + 1);
        }
    }

    /// What a cell can claim by a step to a neighbour with some claim.
    #[inline]
    fn through(&self, from: u32, to: u32, (cost, goal): Claim) -> Claim {
        match if goal == 0 { None } else { self.step_cost(from, to) } {
            Some(step) => ((cost + step.to_bits() as u64).min(MOST), goal),
            None => UNCLAIMED,
        }
    }
}

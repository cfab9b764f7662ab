//! A* on squares with 4 neighbours that do not wrap, one *level* at a time: all the cells that have the same key.
//!
//! A step raises the key by the cost of its cell, minus the least cost if it goes towards the goal, and plus that if it
//! goes away. Two things follow. A step towards the goal into a cheapest cell keeps the key, so it goes on a stack and
//! never sees the queue. And of the steps into a cell, only the first towards the goal and the first away from it can be
//! the best, so a cell needs a small mark in place of its cost. A cell is expanded with no branch on either.

use std::hint::select_unpredictable;

use super::costs::{Costs, MOST};
use super::queue::Queue;
use super::shape::Shape;
use crate::base::Fixed;

/// A mark is a multiple of this that numbers the search, plus 4 times a state, plus the direction of the step in. The
/// states are 1 if a step away from the goal has been queued, 2 if one towards it has, and 3 if the cost is final.
const ROUND: u32 = 16;
const AWAY: u32 = 4;
const FINAL: u32 = 3 * 4;
/// The most cells that are expanded between two checks of the lists' room.
const BURST: usize = 64;

/// The working memory of the search.
#[derive(Debug, Default)]
pub(super) struct Levels {
    marks: Vec<u16>,
    round: u32,
    queue: Queue,
    /// The cells of this level that are still to be expanded.
    stack: Vec<u32>,
}

/// What stays the same throughout a search.
#[derive(Clone, Copy)]
struct Request {
    shape: Shape,
    to: u32,
    goal: (u32, u32),
    least: u64,
    round: u32,
}

/// Grows a list to at least `length`.
#[inline(always)]
fn make_room(list: &mut Vec<u32>, length: usize) {
    if list.len() < length {
        list.resize(2 * length, 0);
    }
}

impl Request {
    /// Expands cells from the stack until it is empty, the goal is met, or there have been `BURST`. Lists the steps to
    /// later levels: each a cell times 8, plus 4 if it goes towards the goal, plus its direction. Returns the new height
    /// of the stack, and the counts of those steps and of the expansions.
    #[inline(never)]
    fn expand(
        &self,
        cells: &[Fixed],
        marks: &mut [u16],
        (stack, mut top): (&mut [u32], usize),
        later: &mut [u32; 4 * BURST],
    ) -> (usize, usize, usize) {
        let (marks, mut waiting, mut expanded) = (&mut marks[..cells.len()], 0, 0);
        while top > 0 && expanded < BURST && stack[top - 1] != self.to {
            (top, expanded) = (top - 1, expanded + 1);
            let (cell, (x, y)) = (stack[top], self.shape.xy(stack[top]));
            // The cell ahead on an axis, the one behind, the direction of the first, and whether it is towards the goal.
            // Past an edge lies the cell itself, whose mark is final.
            let along = |axis: u32, at: u32, goal: u32, size: u32, stride: u32| {
                let (up, down) = (cell + stride * u32::from(at + 1 < size), cell - stride * u32::from(at > 0));
                let (ahead, behind) =
                    (select_unpredictable(at > goal, down, up), select_unpredictable(at > goal, up, down));
                (ahead, behind, axis + 2 * u32::from(at > goal), u32::from(at != goal))
            };
            let (width, height) = (self.shape.width(), self.shape.height());
            let axes = [along(0, x, self.goal.0, width, 1), along(1, y, self.goal.1, height, width)];
            // All is read before the first write, since a load may have to wait for the address of a store.
            let read = |cell: u32| (u32::from(marks[cell as usize]), cells[cell as usize].to_bits());
            let known = [(read(axes[0].0), read(axes[0].1)), (read(axes[1].0), read(axes[1].1))];
            for axis in 0..2 {
                let ((ahead, behind, direction, towards), ((mark, cost), (back_mark, back_cost))) =
                    (axes[axis], known[axis]);
                let keeps_key = towards & u32::from(cost as u64 == self.least);
                let state = self.round + AWAY + 4 * (towards + keeps_key);
                let (is_new, back_is_new) = (mark < state, back_mark < self.round + AWAY);
                marks[ahead as usize] = select_unpredictable(is_new, state + direction, mark) as u16;
                marks[behind as usize] = back_mark.max(self.round + AWAY) as u16;
                stack[top] = ahead;
                top += (u32::from(is_new) & keeps_key) as usize;
                later[waiting % later.len()] = ahead * 8 + 4 * towards + direction;
                waiting += (u32::from(is_new & (cost >= 0)) & !keeps_key) as usize;
                later[waiting % later.len()] = behind * 8 + (direction ^ 2);
                waiting += usize::from(back_is_new & (back_cost >= 0));
            }
        }
        (top, waiting, expanded)
    }
}

impl Levels {
    /// The cost of a shortest path, if that is less than `bound`.
    pub fn search(&mut self, costs: &Costs, from: u32, to: u32, bound: u64) -> Option<u64> {
        if self.marks.len() < costs.cells.len() || self.round + 2 * ROUND > u32::from(u16::MAX) {
            (self.marks, self.round) = (vec![0; costs.cells.len()], 0);
        }
        self.round += ROUND;
        let Self { marks, round, queue, stack } = self;
        let (cells, shape, least, done) = (costs.cells(), costs.shape, costs.estimated_step(), *round + FINAL);
        let request = Request { shape, to, goal: shape.xy(to), least, round: *round };
        let (mut later, mut expanded) = ([0; 4 * BURST], 0);
        queue.restart((costs.estimator::<4>(to)(from), from * 8), costs.queue_span());
        loop {
            let (level, first) = queue.pop().filter(|&(level, _)| level < bound)?;
            let (mut next, mut top) = (Some(first), 0);
            while let Some(step) = next {
                let mark = u32::from(marks[step as usize / 8]);
                marks[step as usize / 8] = select_unpredictable(mark < done, done + step % 4, mark) as u16;
                make_room(stack, top + 1);
                stack[top] = step / 8;
                top += usize::from(mark < done);
                next = queue.pop_equal(level);
            }
            while top > 0 && u32::from(marks[to as usize]) < done {
                make_room(stack, top + BURST + 2);
                let (height, waiting, count) = request.expand(cells, marks, (stack, top), &mut later);
                if u32::from(marks[to as usize]) >= done {
                    break;
                } else if !costs.may_go_on(expanded..expanded + count as u32, from, &[to]) {
                    return None;
                }
                (top, expanded) = (height, expanded + count as u32);
                for &step in &later[..waiting] {
                    let entered = level + cells[step as usize / 8].to_bits() as u64;
                    let key = select_unpredictable(step & 4 != 0, entered - least, entered.saturating_add(least));
                    queue.push((key.min(MOST), step));
                }
            }
            if u32::from(marks[to as usize]) >= done {
                return Some(level);
            }
        }
    }

    /// The direction of the step into a cell on the path that was found.
    #[inline]
    pub fn direction(&self, cell: u32) -> u8 {
        self.marks[cell as usize] as u8 % 4
    }
}

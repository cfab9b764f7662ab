//! Jump point search (Harabor and Grastien) over the core of a grid, a word of cells at a time.
//!
//! Between two corners, some shortest path first *sweeps* and then goes straight. A sweep is diagonal, or with 4
//! neighbours vertical. So only corners are queued, and a passage one cell wide is followed to its end at once.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::dead_ends::{DeadEnds, step};
use crate::grid::Costs;
use crate::grid::costs::diagonal;
use crate::grid::layout::SQUARE_STEPS;
use crate::grid::queue::Queue;

/// A sweep is queued again after this many steps, so that a short request does not sweep a whole open grid.
const LONGEST_SWEEP: u16 = 24;

/// The working memory of the search.
#[derive(Debug, Default)]
pub struct Jumps {
    nodes: Vec<Node>,
    by_cell: HashMap<u32, u32>,
    queue: Queue,
    /// The directions of the steps along every passage that was followed.
    trail: Vec<u8>,
    chain: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    cell: u32,
    cost: u64,
    /// The directions to go on in, and those of them that have been tried.
    directions: u8,
    tried: u8,
    parent: u32,
    /// The way from the parent: two directions, each with its count of steps, and then a part of the trail.
    legs: [(u8, u16); 2],
    trail: (u32, u32),
}

/// One search on squares with `N` neighbours.
pub struct JumpSearch<'a, const N: usize, E> {
    pub costs: &'a Costs,
    pub core: &'a DeadEnds,
    pub memory: &'a mut Jumps,
    pub goal: (u32, u32),
    pub estimate: E,
    /// The cost of every open cell.
    pub unit: u64,
}

impl<const N: usize, E: Fn(u32) -> u64> JumpSearch<'_, N, E> {
    /// Appends the cells after `from`, and gives their cost. `may_go_on` is told how many corners have been tried.
    pub fn run(
        mut self,
        from: u32,
        cells: &mut Vec<u32>,
        directions: &mut Vec<u8>,
        may_go_on: impl Fn(u32) -> bool,
    ) -> Option<u64> {
        let Jumps { nodes, by_cell, queue, trail, .. } = &mut *self.memory;
        // Clearing a table costs its capacity, which a long search may have left large.
        match nodes.len() * 32 < by_cell.capacity() {
            true => nodes.iter().for_each(|node| _ = by_cell.remove(&node.cell)),
            false => by_cell.clear(),
        }
        nodes.clear();
        trail.clear();
        nodes.push(Node { cell: from, directions: ((1 << N) - 1) as u8, ..Node::default() });
        by_cell.insert(from, 0);
        queue.restart(((self.estimate)(from), 0), self.unit * 128);
        for count in 1.. {
            let index = self.memory.queue.pop().filter(|_| may_go_on(count))?.1;
            let node = &mut self.memory.nodes[index as usize];
            let (mut untried, cost, (x, y)) =
                (node.directions & !node.tried, node.cost, self.costs.shape.xy(node.cell));
            node.tried = node.directions;
            if (x, y) == self.goal {
                self.trace(index, cells, directions);
                return Some(cost);
            }
            while untried != 0 {
                let direction = untried.trailing_zeros() as u8;
                untried &= untried - 1;
                let way = Node { cost, parent: index, legs: [(direction, 0); 2], ..Node::default() };
                if N == 8 && direction >= 4 {
                    self.sweep_diagonally(x, y, way);
                } else if N == 4 && direction % 2 == 1 {
                    self.sweep_vertically(x, y, way);
                } else {
                    self.jump(x, y, direction, &way);
                }
            }
        }
        None
    }

    #[inline(always)]
    fn sweep_diagonally(&mut self, mut x: u32, mut y: u32, mut way: Node) {
        let (rows, direction) = (&self.core.rows, way.legs[0].0);
        let (right, down) = SQUARE_STEPS[usize::from(direction % 8)];
        let (across, along, price) = (right as isize, down as isize * rows.stride as isize, diagonal(self.unit));
        loop {
            let is_open = |offset: isize| rows.get(rows.place(y, x).wrapping_add_signed(offset));
            if !(is_open(along) & is_open(across) & is_open(across + along)) {
                return;
            }
            (x, y) = step(x, y, direction);
            way.cost += price;
            way.legs[0].1 += 1;
            self.jump(x, y, if right > 0 { 0 } else { 2 }, &way);
            self.jump(x, y, if down > 0 { 1 } else { 3 }, &way);
            if way.legs[0].1 == LONGEST_SWEEP || (x, y) == self.goal {
                return self.arrive(x, y, Node { directions: 1 << direction, ..way });
            }
        }
    }

    /// Most rows, as in a room, end at a wall with no corner on the way. One word of each tells that, with no jump.
    #[inline(always)]
    fn sweep_vertically(&mut self, x: u32, first_y: u32, from: Node) {
        let (rows, direction) = (&self.core.rows, from.legs[0].0);
        let down = SQUARE_STEPS[usize::from(direction % 8)].1;
        let to_goal = self.goal.1.wrapping_sub(first_y).wrapping_mul(down as u32);
        let mut next_window = rows.windows(rows.place(first_y, x), down as isize * rows.stride as isize);
        let (mut last, mut row, mut steps) = (next_window(), next_window(), 0u16);
        while row.is_centre_set() {
            steps += 1;
            let next = next_window();
            let ((right, left), has_goal) = (row.may_meet_corners(last, next), u32::from(steps) == to_goal);
            if right || left || has_goal || steps == LONGEST_SWEEP {
                let y = first_y.wrapping_add_signed(down * i32::from(steps));
                let cost = from.cost + self.unit * u64::from(steps);
                let way = Node { cost, legs: [(direction, steps), from.legs[1]], ..from };
                if right || has_goal {
                    self.jump(x, y, 0, &way);
                }
                if left || has_goal {
                    self.jump(x, y, 2, &way);
                }
                if steps == LONGEST_SWEEP || (x, y) == self.goal {
                    return self.arrive(x, y, Node { directions: 1 << direction, ..way });
                }
            }
            (last, row) = (row, next);
        }
    }

    /// Goes straight to the next corner, or to the goal.
    #[inline(always)]
    fn jump(&mut self, x: u32, y: u32, direction: u8, way: &Node) {
        let (bits, (at, line), (goal_at, goal_line)) = match direction % 2 {
            0 => (&self.core.rows, (x, y), self.goal),
            _ => (&self.core.columns, (y, x), (self.goal.1, self.goal.0)),
        };
        let (steps, is_corner) = bits.scan(bits.place(line, at), direction < 2);
        let to_goal = if direction < 2 { goal_at.wrapping_sub(at) } else { at.wrapping_sub(goal_at) };
        if line == goal_line && (1..=steps as u32).contains(&to_goal) {
            self.turn(x, y, direction, to_goal, way);
        } else if is_corner {
            self.turn(x, y, direction, steps as u32, way);
        }
    }

    /// Queues the end of a straight leg, or the end of the passage that it is in.
    fn turn(&mut self, x: u32, y: u32, mut direction: u8, steps: u32, way: &Node) {
        let (rows, trail, (right, down)) =
            (&self.core.rows, &mut self.memory.trail, SQUARE_STEPS[usize::from(direction % 8)]);
        let (mut x, mut y) = (x.wrapping_add_signed(right * steps as i32), y.wrapping_add_signed(down * steps as i32));
        let (legs, start, goal) =
            ([way.legs[0], (direction, steps as u16)], trail.len(), rows.place(self.goal.1, self.goal.0));
        let (mut place, strides) = (rows.place(y, x), [1, rows.stride, usize::MAX, rows.stride.wrapping_neg()]);
        let (first, mut exits) = (place, rows.exits(place) & !(1 << (direction ^ 2)));
        while exits.is_power_of_two() && place != goal {
            direction = exits.trailing_zeros() as u8 % 4;
            trail.push(direction);
            ((x, y), place) = (step(x, y, direction), place.wrapping_add(strides[usize::from(direction)]));
            exits = rows.exits(place) & !(1 << (direction ^ 2));
            if place == first {
                return;
            }
        }
        if trail.len() == start {
            // A side that was open a step earlier is reached as cheaply from there.
            exits &= !rows.exits(place.wrapping_sub(strides[usize::from(direction % 4)])) | 1 << direction;
        }
        let diagonals = if N == 8 { exits & (exits >> 1 | exits << 3) } else { 0 };
        let cost = way.cost + self.unit * u64::from(steps + (trail.len() - start) as u32);
        let trail = (start as u32, trail.len() as u32);
        self.arrive(x, y, Node { cost, directions: (exits | diagonals << 4) as u8, legs, trail, ..*way });
    }

    #[inline]
    fn arrive(&mut self, x: u32, y: u32, node: Node) {
        let (Jumps { nodes, by_cell, queue, .. }, cell) = (&mut *self.memory, y * self.costs.shape.width() + x);
        let index = match by_cell.entry(cell) {
            Entry::Vacant(entry) => {
                nodes.push(Node { cell, ..node });
                *entry.insert(nodes.len() as u32 - 1)
            }
            Entry::Occupied(entry) => {
                let known = &mut nodes[*entry.get() as usize];
                if node.cost < known.cost {
                    *known = Node { cell, ..node };
                } else if node.cost == known.cost && node.directions & !known.directions != 0 {
                    known.directions |= node.directions;
                } else {
                    return;
                }
                *entry.get()
            }
        };
        queue.push((node.cost + (self.estimate)(cell), index));
    }

    /// Appends the cells of the way to a node, and straightens them between the passages.
    fn trace(&mut self, last: u32, cells: &mut Vec<u32>, directions: &mut Vec<u8>) {
        let Jumps { nodes, trail, chain, .. } = &mut *self.memory;
        let strides = SQUARE_STEPS.map(|(right, down)| down * self.costs.shape.width() as i32 + right);
        let mut cell = nodes[0].cell;
        let mut advance = |direction: u8| {
            cell = cell.wrapping_add_signed(strides[usize::from(direction % 8)]);
            cell
        };
        chain.extend(
            std::iter::successors(Some(last), |&index| Some(nodes[index as usize].parent))
                .take_while(|&index| index > 0),
        );
        directions.clear();
        while let Some(index) = chain.pop() {
            let Node { legs, trail: (start, end), .. } = nodes[index as usize];
            for (direction, steps) in legs {
                directions.extend(std::iter::repeat_n(direction, steps.into()));
                cells.extend((0..steps).map(|_| advance(direction)));
            }
            if start < end || index == last {
                self.costs.straighten::<N>(cells, directions);
                directions.clear();
                cells.extend(trail[start as usize..end as usize].iter().map(|&direction| advance(direction)));
            }
        }
    }
}

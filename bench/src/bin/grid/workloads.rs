//! Seeded grids, and the queries and edits that are played on them.

use keel_core::base::{Fixed, Random, Result};
use keel_core::grid::{BLOCKED, Costs, Layout, Shape};

/// A wall is built or removed after so many queries.
pub const QUERIES_PER_EDIT: usize = 10;
const ROOM: u32 = 16;
const PATCH: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ground {
    Open,
    /// Rooms of 15 x 15 cells. Four walls in five have a door.
    Rooms,
    /// Passages one cell wide, with one way between any two cells until a wall is removed.
    Maze,
    /// Patches of 8 x 8 cells that cost 1, 2, 3 or 5. One in ten is blocked.
    Patches,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Range {
    /// At least half the grid's side apart.
    Far,
    /// Within 20 cells as the crow flies.
    Near,
}

/// Queries, which all have a way, and then an edit.
pub struct Round {
    pub queries: [(u32, u32); QUERIES_PER_EDIT],
    pub edit: (u32, Fixed),
}

pub struct Workload {
    pub shape: Shape,
    pub cells: Vec<Fixed>,
    pub rounds: Vec<Round>,
}

impl Workload {
    pub fn new(ground: Ground, side: u32, layout: Layout, range: Range, queries: usize) -> Result<Self> {
        let (shape, random) = (Shape::new(side, side, layout)?, &mut Random::new(side.into()));
        let cells = match ground {
            Ground::Open => vec![Fixed::ONE; shape.cell_count()],
            Ground::Rooms => rooms(side, random),
            Ground::Maze => maze(shape, random),
            Ground::Patches => patches(side, random),
        };
        let mut workload = Self { shape, cells, rounds: Vec::new() };
        let mut costs = workload.costs();
        for round in 0..queries / QUERIES_PER_EDIT {
            let queries = std::array::from_fn(|_| query(&costs, range, random));
            let builds = round % 2 == 0 || ground == Ground::Open;
            let cell = pick(&costs, builds, random);
            let edit = (cell, if builds { BLOCKED } else { Fixed::ONE });
            costs.set(edit.0, edit.1);
            workload.rounds.push(Round { queries, edit });
        }
        Ok(workload)
    }

    /// The grid before the first round.
    pub fn costs(&self) -> Costs {
        let mut costs = Costs::new(self.shape, Fixed::ONE);
        costs.fill(&self.cells);
        costs
    }
}

fn pick(costs: &Costs, is_open: bool, random: &mut Random) -> u32 {
    loop {
        let cell = random.below(costs.cells().len() as u64) as u32;
        if costs.is_open(cell) == is_open {
            return cell;
        }
    }
}

fn query(costs: &Costs, range: Range, random: &mut Random) -> (u32, u32) {
    let shape = costs.shape();
    loop {
        let from = pick(costs, true, random);
        let to = match range {
            Range::Far => Some(pick(costs, true, random))
                .filter(|&to| !shape.is_within(from, to, Fixed::from_int((shape.width() / 2).into()))),
            Range::Near => {
                let [x, y] = <[u32; 2]>::from(shape.xy(from)).map(|at| i64::from(at) + random.below(41) as i64 - 20);
                shape.cell(x, y).filter(|&to| shape.is_within(from, to, Fixed::from_int(20)))
            }
        };
        if let Some(to) = to.filter(|&to| costs.connected(from, to)) {
            return (from, to);
        }
    }
}

fn rooms(side: u32, random: &mut Random) -> Vec<Fixed> {
    let is_wall = |cell: u32| (cell % side).is_multiple_of(ROOM) || (cell / side).is_multiple_of(ROOM);
    let mut cells: Vec<_> = (0..side * side).map(|cell| if is_wall(cell) { BLOCKED } else { Fixed::ONE }).collect();
    for room in 0..(side / ROOM).pow(2) {
        let corner = (room / (side / ROOM) * side + room % (side / ROOM)) * ROOM;
        for stride in [1, side] {
            if random.below(5) > 0 {
                cells[(corner + stride * (1 + random.below((ROOM - 1).into()) as u32)) as usize] = Fixed::ONE;
            }
        }
    }
    cells
}

/// Dug depth first, which gives long winding passages.
fn maze(shape: Shape, random: &mut Random) -> Vec<Fixed> {
    let (mut cells, mut trail) = (vec![BLOCKED; shape.cell_count()], vec![0]);
    cells[0] = Fixed::ONE;
    while let Some(&cell) = trail.last() {
        let (x, y) = shape.xy(cell);
        let steps = [(2, 0), (0, 2), (-2, 0), (0, -2)].into_iter();
        let around = steps.filter_map(|(right, down)| shape.cell(i64::from(x) + right, i64::from(y) + down));
        let undug: Vec<u32> = around.filter(|&next| cells[next as usize] == BLOCKED).collect();
        if undug.is_empty() {
            trail.pop();
        } else {
            let next = undug[random.below(undug.len() as u64) as usize];
            (cells[next as usize], cells[cell.midpoint(next) as usize]) = (Fixed::ONE, Fixed::ONE);
            trail.push(next);
        }
    }
    cells
}

fn patches(side: u32, random: &mut Random) -> Vec<Fixed> {
    let draw = |_| Fixed::from_int([1, 1, 1, 1, 2, 2, 3, 3, 5, -1][random.below(10) as usize]);
    let patches: Vec<Fixed> = (0..(side / PATCH).pow(2)).map(draw).collect();
    (0..side * side)
        .map(|cell| patches[(cell / side / PATCH * (side / PATCH) + cell % side / PATCH) as usize])
        .collect()
}

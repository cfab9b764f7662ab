//! Random grids, and the plain answers that the queries are held to.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use keel_core::base::{Fixed, Random};
use keel_core::grid::{BLOCKED, Costs, Layout, Shape};

const PALETTES: [&[&str]; 9] = [
    &["1"],
    &["1"],
    &["2.5"],
    &["1", "1", "1", "2", "3"],
    &["0", "1", "1", "0.7"],
    &["0"],
    &["0.001", "1", "1.0001", "900"],
    &["0.0000000003", "0.0000000005"],
    &["1", "900000000", "2147483647"],
];

pub fn number(text: &str) -> Fixed {
    text.parse().unwrap()
}

pub struct Dice {
    random: Random,
    palette: &'static [&'static str],
    walls_in_100: u32,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        let mut dice = Self { random: Random::new(seed), palette: &[], walls_in_100: 0 };
        (dice.palette, dice.walls_in_100) = (dice.pick(&PALETTES), dice.pick(&[0, 2, 10, 25, 40]));
        dice
    }

    pub fn below(&mut self, bound: usize) -> u32 {
        self.random.below(bound as u64) as u32
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len()) as usize]
    }

    pub fn cost(&mut self) -> Fixed {
        number(if self.below(100) < self.walls_in_100 { "-3" } else { self.pick(self.palette) })
    }

    pub fn shape(&mut self, most: usize) -> Shape {
        let any = self.pick(&Layout::ALL);
        let layout = self.pick(&[Layout::Square4, Layout::Square8, any]);
        let shape = Shape::new(1 + self.below(most), 1 + self.below(most), layout).unwrap();
        shape.wrapping(self.below(4) == 0, self.below(4) == 0).unwrap_or(shape)
    }

    /// Squares that all cost the same, with passages and rooms dug out of rock.
    pub fn dungeon(&mut self, most: usize) -> Costs {
        let (layout, unit) = (self.pick(&[Layout::Square4, Layout::Square8]), self.pick(&PALETTES[1..3]));
        let shape = Shape::new(1 + self.below(most), 1 + self.below(most), layout).unwrap();
        (self.palette, self.walls_in_100) = (unit, 50);
        let (mut costs, mut corner) = (Costs::new(shape, BLOCKED), (0, 0));
        let sizes =
            self.pick(&[&[(3, 1), (1, 3)][..], &[(5, 1), (1, 5), (9, 1), (1, 9), (7, 7)], &[(70, 3), (2, 40), (9, 9)]]);
        let (wide, tall) = sizes[0];
        for _ in 0..shape.cell_count() / (wide * tall * 2) as usize + 1 {
            let (wide, tall) = self.pick(sizes);
            for cell in (0..wide * tall).filter_map(|at| shape.cell(corner.0 + at % wide, corner.1 + at / wide)) {
                costs.set(cell, number(unit[0]));
            }
            corner = (
                i64::from(self.below(shape.width() as usize) & !1),
                i64::from(self.below(shape.height() as usize) & !1),
            );
        }
        costs
    }

    pub fn grid(&mut self, most: usize) -> Costs {
        let shape = self.shape(most);
        self.patches(shape)
    }

    /// Patches of one cost, from single cells to long walls.
    pub fn patches(&mut self, shape: Shape) -> Costs {
        let (wide, tall) = self.pick(&[(1, 1), (1, 1), (3, 3), (9, 1), (2, 7)]);
        let patches: Vec<Fixed> = (0..shape.cell_count()).map(|_| self.cost()).collect();
        let places = (0..shape.cell_count() as u32).map(|cell| shape.xy(cell));
        let cells: Vec<Fixed> = places.map(|(x, y)| patches[(y / tall * shape.width() + x / wide) as usize]).collect();
        let mut costs = Costs::new(shape, Fixed::ONE);
        costs.fill(&cells);
        costs
    }
}

/// The cost of a step between neighbours, from the rule as the manual words it.
pub fn step(costs: &Costs, from: u32, to: u32) -> Option<Fixed> {
    let (shape, entry) = (costs.shape(), costs.cells()[to as usize]);
    let ((x, y), (to_x, to_y)) = (shape.xy(from), shape.xy(to));
    if shape.layout().is_hex() || x == to_x || y == to_y {
        return costs.is_open(to).then_some(entry);
    }
    let cells = [to, y * shape.width() + to_x, to_y * shape.width() + x];
    cells.iter().all(|&cell| costs.is_open(cell)).then(|| entry * Fixed::from_int(2).sqrt().unwrap())
}

/// The least cost to every cell.
pub fn dijkstra(costs: &Costs, from: u32) -> Vec<Option<Fixed>> {
    let mut best = vec![None; costs.cells().len()];
    let mut heap = BinaryHeap::from([Reverse((Fixed::ZERO, from))]);
    while let Some(Reverse((cost, cell))) = heap.pop() {
        if best[cell as usize].is_none() {
            best[cell as usize] = Some(cost);
            for &next in costs.shape().neighbours(cell).iter().filter(|&&next| best[next as usize].is_none()) {
                heap.extend(step(costs, cell, next).map(|step| Reverse((cost + step, next))));
            }
        }
    }
    best
}

/// The sum of a path's steps, each of which must be allowed.
pub fn walked(costs: &Costs, cells: &[u32]) -> Fixed {
    cells.windows(2).fold(Fixed::ZERO, |sum, pair| {
        assert!(costs.shape().neighbours(pair[0]).contains(&pair[1]), "{pair:?} are no neighbours");
        sum + step(costs, pair[0], pair[1]).unwrap()
    })
}

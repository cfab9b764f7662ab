//! Paths packed as directions, which is how movers keep their plans.
//!
//! A word has three bits for each of its steps, the first in its lowest bits, and a 1 above the last. Its highest bits
//! name the layout, so that a plan from a save is never followed on a grid of another kind.

use super::costs::Costs;
use super::search::by_layout;

const STEPS_IN_WORD: usize = 19;
const LAYOUT_SHIFT: u32 = 58;
const STEP_BITS: i64 = (1 << LAYOUT_SHIFT) - 1;

impl Costs {
    /// Appends the words of a path that has both its ends, the last word first.
    pub fn pack(&self, cells: &[u32], words: &mut Vec<i64>) {
        by_layout!(self.pack_steps(cells, words));
    }

    fn pack_steps<const N: usize>(&self, cells: &[u32], words: &mut Vec<i64>) {
        let is_plain = self.shape.is_plain() && self.shape.width() > 2;
        let direction = |step: &[u32]| {
            let around = if is_plain { self.plain_around::<N>(step[0]) } else { self.around::<N>(step[0]) };
            (0..N).fold(0, |found, direction| found | (i64::from(around[direction] == step[1]) * direction as i64))
        };
        for first in (0..cells.len() - 1).step_by(STEPS_IN_WORD).rev() {
            let steps = cells[first..cells.len().min(first + STEPS_IN_WORD + 1)].windows(2);
            words.push(steps.rev().fold(1, |word, step| word << 3 | direction(step)) | self.layout_bits());
        }
    }

    /// As [`around`](Self::around) on squares that do not wrap, but with no regard for the edges.
    #[inline(always)]
    fn plain_around<const N: usize>(&self, cell: u32) -> [u32; N] {
        let mut around = [cell; N];
        around.iter_mut().zip(self.strides[0]).for_each(|(cell, stride)| *cell = cell.wrapping_add_signed(stride));
        around
    }

    /// Where a word's first step leads from a cell, and the word without that step. Nothing if it has none left.
    /// The word may come from a save, so ask [`step_cost`](Self::step_cost) whether there is such a step.
    #[inline(always)]
    pub fn unpack(&self, cell: u32, word: i64) -> Option<(u32, i64)> {
        let (steps, direction) = (word ^ self.layout_bits(), word as usize & 7);
        if !(8..=STEP_BITS).contains(&steps) {
            return None;
        }
        let next = match self.shape.is_plain() {
            true => cell.wrapping_add_signed(self.strides[0][direction]),
            false => self.beside(cell, (direction % self.shape.layout().steps().len()) as u8)?,
        };
        ((next as usize) < self.shape.cell_count()).then_some((next, steps >> 3 | self.layout_bits()))
    }

    #[inline(always)]
    fn layout_bits(&self) -> i64 {
        (self.shape.layout() as i64) << LAYOUT_SHIFT
    }
}

#[cfg(test)]
mod tests {
    use crate::base::{Fixed, Random};
    use crate::grid::{Costs, Layout, Shape};

    #[test]
    fn a_packed_walk_unpacks_to_itself_on_its_own_layout_only() {
        let mut random = Random::new(3);
        for (layout, round) in Layout::ALL.into_iter().flat_map(|layout| (0..60).map(move |round| (layout, round))) {
            let shape = Shape::new(1 + round % 6, 4, layout).unwrap();
            let shape = shape.wrapping(round % 4 == 1, round % 5 == 1).unwrap_or(shape);
            let (costs, mut walk, mut words) = (Costs::new(shape, Fixed::ONE), vec![0], Vec::new());
            for _ in 0..round {
                let around = shape.neighbours(walk[walk.len() - 1]);
                walk.extend(around.get(random.below(around.len().max(1) as u64) as usize));
            }
            costs.pack(&walk, &mut words);
            let other = Shape::new(shape.width(), 4, Layout::ALL[(layout as usize + 1) % 14]).unwrap();
            let mut found = vec![0];
            for mut word in words.into_iter().rev() {
                assert_eq!(Costs::new(other, Fixed::ONE).unpack(found[found.len() - 1], word), None);
                while let Some((next, rest)) = costs.unpack(found[found.len() - 1], word) {
                    found.push(next);
                    word = rest;
                }
            }
            assert_eq!(found, walk, "{shape:?}");
        }
    }
}

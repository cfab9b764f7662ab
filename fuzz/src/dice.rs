use keel_core::base::Random;
use keel_core::base::hash::hash_bytes;

/// Choices that follow from a seed.
pub struct Dice(Random);

impl Dice {
    /// The same seed gives the same choices.
    pub fn new(seed: u64) -> Self {
        Self(Random::new(seed))
    }

    /// Choices that follow from an input, so that a fault can be repeated from it alone.
    pub fn of(input: &[u8]) -> Self {
        Self::new(hash_bytes(input))
    }

    /// A number below `bound`, or 0 if that is 0.
    pub fn below(&mut self, bound: usize) -> usize {
        self.0.below(bound.max(1) as u64) as usize
    }

    /// True once in so many times.
    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    /// One of some items, of which there must be any.
    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// A number of `width` bytes to put in the place of `old`: near it, small, or at the edge of a type.
    pub fn odd_number(&mut self, old: u64, width: usize) -> u64 {
        let nudge = |dice: &mut Self, number: u64| number.wrapping_add(dice.below(5) as u64).wrapping_sub(2);
        match self.below(8) {
            0 | 1 => nudge(self, old),
            2 | 3 => self.below(20) as u64,
            4 => old ^ 1 << self.below(8 * width),
            5 => nudge(self, 0),
            6 => nudge(self, 1 << (8 * width - 1)),
            _ => {
                let power = 1 << self.below(8 * width);
                nudge(self, power)
            }
        }
    }
}

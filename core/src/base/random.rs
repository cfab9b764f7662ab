use super::hash::mix;
use super::{Fixed, Result};
use crate::refuse;

/// The seeded generator: xoshiro256**, seeded by SplitMix64. Its sequence is part of the save format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Random([u64; 4]);

impl Random {
    /// Any seed is good, zero too.
    pub fn new(seed: u64) -> Self {
        Self([1u64, 2, 3, 4].map(|draw| mix(seed.wrapping_add(draw.wrapping_mul(0x9E37_79B9_7F4A_7C15)))))
    }

    /// Continues from a [`state`](Self::state).
    pub fn from_state(state: [u64; 4]) -> Result<Self> {
        if state == [0; 4] {
            refuse!(InvalidArgument, "a generator's state cannot be all zeros; seed it first");
        }
        Ok(Self(state))
    }

    /// The generator's whole state, for saving.
    pub fn state(&self) -> [u64; 4] {
        self.0
    }

    /// 64 uniform bits.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        let [a, b, c, d] = self.0;
        let (c, d) = (c ^ a, d ^ b);
        self.0 = [a ^ d, b ^ c, c ^ (b << 17), d.rotate_left(45)];
        b.wrapping_mul(5).rotate_left(7).wrapping_mul(9)
    }

    /// Uniform in `0..bound`, without bias. A bound of zero stands for 2^64.
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
        if bound == 0 {
            return self.next_u64();
        }
        loop {
            let wide = u128::from(self.next_u64()) * u128::from(bound);
            let low = wide as u64;
            if low >= bound || low >= bound.wrapping_neg() % bound {
                return (wide >> 64) as u64;
            }
        }
    }

    /// Uniform from `low` to `high`, both included.
    pub fn between(&mut self, low: i64, high: i64) -> Result<i64> {
        if low > high {
            refuse!(InvalidArgument, "the range from {low} to {high} is empty");
        }
        Ok(low.wrapping_add_unsigned(self.below(high.abs_diff(low).wrapping_add(1))))
    }

    /// Uniform from 0 up to, and without, 1.
    #[inline]
    pub fn fraction(&mut self) -> Fixed {
        Fixed::from_bits((self.next_u64() >> 32) as i64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sequence_is_the_published_one() {
        let mut random = Random::from_state([1, 2, 3, 4]).unwrap();
        let drawn = [(); 4].map(|()| random.next_u64());
        assert_eq!(drawn, [11520, 0, 1_509_978_240, 1_215_971_899_390_074_240]);
    }

    #[test]
    fn ranges_include_both_ends_and_nothing_else() {
        let mut random = Random::new(0);
        let seen: std::collections::BTreeSet<_> = (0..200).map(|_| random.between(-2, 2).unwrap()).collect();
        assert!(seen.into_iter().eq(-2..=2));
        assert!(random.between(i64::MIN, i64::MAX).is_ok());
        assert!(random.between(1, 0).is_err());
        assert!(Random::from_state([0; 4]).is_err());
    }
}

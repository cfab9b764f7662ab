//! One table of a profile: what it charges for each terrain, country, flag, kind of edge or province.

use crate::base::{Fixed, Result};
use crate::refuse;

/// A factor on the cost of a step, or a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Charge(pub(super) u64);

impl Charge {
    /// Changes nothing.
    pub const ONE: Self = Self(1 << 32);
    /// The step cannot be taken.
    pub const BLOCKED: Self = Self(u64::MAX);

    /// Multiplies the cost. Zero is allowed, and a negative factor is refused.
    pub fn times(factor: Fixed) -> Result<Self> {
        if factor < Fixed::ZERO {
            refuse!(InvalidArgument, "a charge cannot be negative, and {factor} is");
        }
        Ok(Self(factor.to_bits() as u64))
    }

    /// The factor, or `None` for a block.
    pub fn factor(self) -> Option<Fixed> {
        i64::try_from(self.0).ok().map(Fixed::from_bits)
    }
}

/// A usual charge and its exceptions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Charges {
    usual: Charge,
    /// In ascending order of key. None equals `usual`, so equal tables are stored alike.
    exceptions: Vec<(u32, Charge)>,
    /// By key, up to the last exception. Empty where that would be mostly gaps.
    dense: Vec<Charge>,
    least: Charge,
}

impl Charges {
    pub const fn all(usual: Charge) -> Self {
        Self { usual, exceptions: Vec::new(), dense: Vec::new(), least: usual }
    }

    #[inline]
    pub fn get(&self, key: u32) -> Charge {
        match self.dense.get(key as usize) {
            Some(&charge) => charge,
            None if self.dense.is_empty() && !self.exceptions.is_empty() => self.search(key),
            None => self.usual,
        }
    }

    fn search(&self, key: u32) -> Charge {
        self.exceptions.binary_search_by_key(&key, |&(key, _)| key).map_or(self.usual, |at| self.exceptions[at].1)
    }

    pub fn usual(&self) -> Charge {
        self.usual
    }

    pub fn exceptions(&self) -> &[(u32, Charge)] {
        &self.exceptions
    }

    /// No key is charged less.
    pub fn least(&self) -> Charge {
        self.least
    }

    /// The table that charges for each key the less of the two.
    pub fn least_of_both(&self, other: &Self) -> Self {
        let mut least = Self::all(self.usual.min(other.usual));
        let keys = self.exceptions.iter().chain(&other.exceptions);
        least.set(keys.map(|&(key, _)| (key, self.get(key).min(other.get(key)))));
        least
    }

    /// Whether the table changes no cost.
    #[inline]
    pub fn is_neutral(&self) -> bool {
        self.usual == Charge::ONE && self.exceptions.is_empty()
    }

    /// Charges `usual` for every key.
    pub fn reset(&mut self, usual: Charge) {
        self.exceptions.clear();
        self.dense.clear();
        (self.usual, self.least) = (usual, usual);
    }

    /// Writes in order, so the last charge given for a key counts.
    pub fn set(&mut self, writes: impl Iterator<Item = (u32, Charge)>) {
        let sorted = self.exceptions.len();
        for (key, charge) in writes {
            match self.exceptions[..sorted].binary_search_by_key(&key, |&(key, _)| key) {
                Ok(at) => self.exceptions[at].1 = charge,
                Err(_) => self.exceptions.push((key, charge)),
            }
        }
        if !self.exceptions.is_sorted_by(|earlier, later| earlier.0 < later.0) {
            self.exceptions.sort_by_key(|&(key, _)| key);
            self.exceptions.dedup_by(|later, kept| {
                if later.0 == kept.0 {
                    kept.1 = later.1;
                }
                later.0 == kept.0
            });
        }
        self.exceptions.retain(|&(_, charge)| charge != self.usual);
        self.least = self.exceptions.iter().fold(self.usual, |least, &(_, charge)| least.min(charge));

        self.dense.clear();
        let span = self.exceptions.last().map_or(0, |&(key, _)| key as usize + 1);
        if span <= 1024 + 32 * self.exceptions.len() {
            self.dense.resize(span, self.usual);
            self.exceptions.iter().for_each(|&(key, charge)| self.dense[key as usize] = charge);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::base::Random;

    #[test]
    fn dense_and_sparse_tables_act_like_a_sorted_map() {
        let mut random = Random::new(1);
        for spacing in [1, 5000] {
            let (mut table, mut model) = (Charges::all(Charge(1)), BTreeMap::new());
            for _ in 0..100 {
                let writes = [(); 6].map(|()| (random.below(20) as u32 * spacing, Charge(random.below(3))));
                table.set(writes.into_iter());
                model.extend(writes);
                model.retain(|_, charge| *charge != Charge(1));
                assert_eq!(table.exceptions(), Vec::from_iter(model.clone()));
                assert!(
                    (0..25)
                        .map(|key| key * spacing)
                        .all(|key| table.get(key) == *model.get(&key).unwrap_or(&Charge(1)))
                );
            }
        }
    }
}

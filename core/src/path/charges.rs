//! One table of a profile: what it charges for each terrain, country, flag, kind of edge or province.

use std::sync::OnceLock;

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

/// How many keys share a page, which bounds what one write has to move.
const PAGE: usize = 1024;

/// A usual charge and its exceptions.
#[derive(Clone, Debug)]
pub(super) struct Charges {
    usual: Charge,
    /// The exceptions, in ascending order of key. None equals `usual`.
    pages: Vec<Vec<(u32, Charge)>>,
    count: usize,
    /// One past the highest key that has had an exception.
    end: usize,
    /// The charges by key, for quick lookups. It stops short of `end` if most keys would be unused.
    dense: Vec<Charge>,
    /// The least charge. Raising that charge empties this, and the next read works it out again.
    least: OnceLock<Charge>,
}

impl PartialEq for Charges {
    fn eq(&self, other: &Self) -> bool {
        (self.usual, self.count) == (other.usual, other.count) && self.exceptions().eq(other.exceptions())
    }
}

impl Eq for Charges {}

impl Charges {
    pub fn all(usual: Charge) -> Self {
        Self { usual, pages: Vec::new(), count: 0, end: 0, dense: Vec::new(), least: usual.into() }
    }

    #[inline]
    pub fn get(&self, key: u32) -> Charge {
        match self.dense.get(key as usize) {
            Some(&charge) => charge,
            None if (key as usize) < self.end => self.search(key),
            None => self.usual,
        }
    }

    fn search(&self, key: u32) -> Charge {
        let page = &self.pages[key as usize / PAGE];
        page.binary_search_by_key(&key, |&(key, _)| key).map_or(self.usual, |at| page[at].1)
    }

    pub fn usual(&self) -> Charge {
        self.usual
    }

    #[inline]
    pub fn has_exceptions(&self) -> bool {
        self.count > 0
    }

    /// In ascending order of key.
    pub fn exceptions(&self) -> impl ExactSizeIterator<Item = (u32, Charge)> + Clone {
        let mut all = self.pages.iter().flatten();
        (0..self.count).map(move |_| *all.next().expect("the exceptions are counted"))
    }

    /// The least charge for any key.
    pub fn least(&self) -> Charge {
        *self.least.get_or_init(|| self.exceptions().fold(self.usual, |least, (_, charge)| least.min(charge)))
    }

    /// The table that charges for each key the less of the two.
    pub fn least_of_both(&self, other: &Self) -> Self {
        let mut least = Self::all(self.usual.min(other.usual));
        let keys = self.exceptions().chain(other.exceptions());
        least.set(keys.map(|(key, _)| (key, self.get(key).min(other.get(key)))));
        least
    }

    /// Whether the table changes no cost.
    #[inline]
    pub fn is_neutral(&self) -> bool {
        self.usual == Charge::ONE && !self.has_exceptions()
    }

    /// Charges `usual` for every key.
    pub fn reset(&mut self, usual: Charge) {
        self.pages.iter_mut().for_each(Vec::clear);
        self.dense.clear();
        (self.usual, self.least, self.count, self.end) = (usual, usual.into(), 0, 0);
    }

    /// Writes in order, so the last charge given for a key counts.
    pub fn set(&mut self, writes: impl Iterator<Item = (u32, Charge)>) {
        writes.for_each(|(key, charge)| self.set_one(key, charge));
        let copied = self.dense.len();
        if copied < self.end && self.end <= PAGE + 32 * self.count {
            self.dense.resize(self.end, self.usual);
            let pages = self.pages[copied / PAGE..].iter();
            for page in pages.map(|page| &page[page.partition_point(|&(key, _)| (key as usize) < copied)..]) {
                page.iter().for_each(|&(key, charge)| self.dense[key as usize] = charge);
            }
        }
    }

    fn set_one(&mut self, key: u32, charge: Charge) {
        let before = self.get(key);
        if before == charge {
            return;
        }
        self.end = self.end.max(key as usize + 1);
        self.pages.resize_with(self.pages.len().max(self.end.div_ceil(PAGE)), Vec::new);
        let page = &mut self.pages[key as usize / PAGE];
        match page.binary_search_by_key(&key, |&(key, _)| key) {
            Ok(at) if charge == self.usual => {
                page.remove(at);
                self.count -= 1;
            }
            Ok(at) => page[at].1 = charge,
            Err(at) => {
                page.insert(at, (key, charge));
                self.count += 1;
            }
        }
        if let Some(copy) = self.dense.get_mut(key as usize) {
            *copy = charge;
        }
        match self.least.get_mut() {
            Some(least) if charge < *least => *least = charge,
            Some(least) if before == *least && before != self.usual => self.least = OnceLock::new(),
            _ => {}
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
        for spacing in [1, 70, 5000] {
            let (mut table, mut model) = (Charges::all(Charge(1)), BTreeMap::new());
            for _ in 0..100 {
                let writes = [(); 6].map(|()| (random.below(20) as u32 * spacing, Charge(random.below(3))));
                table.set(writes.into_iter());
                model.extend(writes);
                model.retain(|_, charge| *charge != Charge(1));
                assert!(table.exceptions().eq(model.clone()));
                assert_eq!(table.least(), model.values().copied().fold(Charge(1), Charge::min));
                assert!(
                    (0..25)
                        .map(|key| key * spacing)
                        .all(|key| table.get(key) == *model.get(&key).unwrap_or(&Charge(1)))
                );
            }
        }
    }
}

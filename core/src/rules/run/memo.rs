//! Remembers a formula's value by the cells that decide it. A search meets many provinces, but few kinds of them.

use super::data::{Data, lane};
use crate::base::hash::mix;
use crate::rules::analysis::MOST_INPUTS;

/// An argument, and then the cells.
pub type Key = [i64; 1 + MOST_INPUTS];

#[inline(always)]
pub fn key_of(data: &Data, inputs: &[usize], index: usize, argument: i64) -> Key {
    let mut key = [argument; 1 + MOST_INPUTS];
    for (word, &column) in key[1..].iter_mut().zip(inputs) {
        *word = lane(data.cells(column), index);
    }
    key
}

/// A key has one place, and takes it from any other.
#[derive(Default)]
pub struct Memo<T> {
    /// An entry holds while its stamp is `epoch`.
    entries: Vec<(u64, Key, T)>,
    epoch: u64,
}

impl<T: Copy + Default> Memo<T> {
    /// Forgets all, and makes room for about so many keys.
    pub fn restart(&mut self, keys: usize) {
        self.epoch += 1;
        self.entries.resize(keys.next_power_of_two(), Default::default());
    }

    #[inline(always)]
    fn place(&self, key: &Key) -> usize {
        let [a, b, c, d, e, f] = *key;
        let all = a ^ b.rotate_left(11) ^ c.rotate_left(22) ^ d.rotate_left(33) ^ e.rotate_left(44) ^ f.rotate_left(55);
        mix(all as u64) as usize & (self.entries.len() - 1)
    }

    #[inline(always)]
    pub fn get(&self, key: &Key) -> Option<T> {
        let (stamp, known, value) = &self.entries[self.place(key)];
        (*stamp == self.epoch && known == key).then_some(*value)
    }

    pub fn put(&mut self, key: Key, value: T) {
        let place = self.place(&key);
        self.entries[place] = (self.epoch, key, value);
    }
}

//! A priority queue for searches, whose keys never fall below the last one taken.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

const BUCKETS: usize = 64 * 64;
/// The most entries that an insertion walks past. One that belongs deeper goes into the heap.
const LONGEST_INSERTION: usize = 12;

/// A key, and a cell or an index.
pub(super) type Entry = (u64, u32);

/// An entry in a list. A list ends with the index 0, whose key is above all others.
#[derive(Clone, Copy, Debug)]
struct Link {
    key: u64,
    item: u32,
    next: u32,
}

/// A ring of narrow buckets, each a sorted list with the newest of equal keys first. The order is exact for any keys:
/// the width of the buckets affects only the speed, and the order of ties.
#[derive(Debug, Default)]
pub(super) struct Queue {
    heads: Vec<u32>,
    /// A bit for each bucket that has an entry, and a bit for each word of those that is not zero.
    filled: Vec<u64>,
    filled_words: u64,
    links: Vec<Link>,
    /// The first of the list of unused links.
    spare: u32,
    /// Entries beyond the ring, and those that lie too deep in their bucket.
    others: BinaryHeap<Reverse<Entry>>,
    shift: u32,
    /// The last key that was taken, shifted.
    turn: u64,
}

impl Queue {
    /// Leaves one entry, and makes the ring about `span` wide.
    #[inline]
    pub fn restart(&mut self, first: Entry, span: u64) {
        self.heads.resize(BUCKETS, 0);
        self.filled.resize(BUCKETS / 64, 0);
        while self.filled_words != 0 {
            let word = self.filled_words.trailing_zeros() as usize;
            self.heads[word * 64 + self.filled[word].trailing_zeros() as usize] = 0;
            self.filled[word] &= self.filled[word] - 1;
            self.filled_words ^= u64::from(self.filled[word] == 0) << word;
        }
        self.others.clear();
        self.links.clear();
        self.links.push(Link { key: u64::MAX, item: 0, next: 0 });
        (self.spare, self.shift) = (0, (span / BUCKETS as u64).max(1).ilog2());
        self.turn = first.0 >> self.shift;
        self.push(first);
    }

    #[inline(always)]
    pub fn push(&mut self, (key, item): Entry) {
        let turn = key >> self.shift;
        let bucket = turn as usize % BUCKETS;
        let (mut before, mut next, mut depth) = (0, self.heads[bucket], 0);
        while self.links[next as usize].key < key && depth < LONGEST_INSERTION {
            (before, next, depth) = (next, self.links[next as usize].next, depth + 1);
        }
        if depth == LONGEST_INSERTION || turn - self.turn >= BUCKETS as u64 {
            return self.others.push(Reverse((key, item)));
        }
        let (link, mut index) = (Link { key, item, next }, self.spare);
        if index == 0 {
            index = self.links.len() as u32;
            self.links.push(link);
        } else {
            self.spare = std::mem::replace(&mut self.links[index as usize], link).next;
        }
        if before == 0 {
            self.heads[bucket] = index;
            self.filled[bucket / 64] |= 1 << (bucket % 64);
            self.filled_words |= 1 << (bucket / 64);
        } else {
            self.links[before as usize].next = index;
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Entry> {
        let bucket = self.next_filled(self.turn as usize % BUCKETS);
        let index = self.heads[bucket];
        let link = &self.links[index as usize];
        let entry = if index == 0 || self.others.peek().is_some_and(|Reverse(other)| other.0 < link.key) {
            self.others.pop()?.0
        } else {
            self.unlink(bucket)
        };
        self.turn = entry.0 >> self.shift;
        Some(entry)
    }

    /// Takes another item with the key that was last taken, if one is at hand.
    #[inline(always)]
    pub fn pop_equal(&mut self, key: u64) -> Option<u32> {
        let bucket = self.turn as usize % BUCKETS;
        (self.links[self.heads[bucket] as usize].key == key).then(|| self.unlink(bucket).1)
    }

    /// Takes the first entry of a bucket that has one.
    #[inline(always)]
    fn unlink(&mut self, bucket: usize) -> Entry {
        let index = self.heads[bucket];
        let link = &mut self.links[index as usize];
        let (entry, next) = ((link.key, link.item), std::mem::replace(&mut link.next, self.spare));
        (self.heads[bucket], self.spare) = (next, index);
        self.filled[bucket / 64] ^= u64::from(next == 0) << (bucket % 64);
        self.filled_words ^= u64::from(self.filled[bucket / 64] == 0) << (bucket / 64);
        entry
    }

    /// The first bucket round the ring from `start` that has an entry, or any bucket if none has.
    #[inline(always)]
    fn next_filled(&self, start: usize) -> usize {
        let near = self.filled[start / 64] >> (start % 64);
        if near != 0 {
            return start + near.trailing_zeros() as usize;
        }
        let after = start / 64 + 1;
        let word = (after + self.filled_words.rotate_right(after as u32).trailing_zeros() as usize) % 64;
        word * 64 + self.filled[word].trailing_zeros() as usize % 64
    }
}

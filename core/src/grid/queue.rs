//! A priority queue for searches, whose keys never fall below the last one taken.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

const BUCKETS: usize = 512;

/// A key and a cell.
pub(super) type Entry = (u64, u32);

/// A ring of buckets, each sorted when its turn comes. The order is exact for any keys: the width of the buckets
/// affects only the speed, and the order of ties.
#[derive(Debug, Default)]
pub(super) struct Queue {
    /// The current bucket, with its least key last.
    current: Vec<Entry>,
    ring: Vec<Vec<Entry>>,
    filled: [u64; BUCKETS / 64],
    /// Entries beyond the ring, and those that would have to go into the middle of `current`.
    others: BinaryHeap<Reverse<Entry>>,
    first_key: u64,
    shift: u32,
    /// The number of the current bucket, counted from `first_key`.
    turn: u64,
}

impl Queue {
    /// Leaves one entry, and makes buckets about `width` wide.
    #[inline]
    pub fn restart(&mut self, first: Entry, width: u64) {
        self.ring.resize_with(BUCKETS, Vec::new);
        for (word, buckets) in self.filled.iter_mut().zip(self.ring.chunks_exact_mut(64)) {
            while *word != 0 {
                buckets[word.trailing_zeros() as usize].clear();
                *word &= *word - 1;
            }
        }
        self.others.clear();
        self.current.clear();
        self.current.push(first);
        (self.first_key, self.shift, self.turn) = (first.0, width.max(1).ilog2(), 0);
    }

    #[inline(always)]
    pub fn push(&mut self, entry: Entry) {
        let turn = (entry.0 - self.first_key) >> self.shift;
        if turn.wrapping_sub(self.turn + 1) < BUCKETS as u64 - 1 {
            let bucket = turn as usize % BUCKETS;
            self.ring[bucket].push(entry);
            self.filled[bucket / 64] |= 1 << (bucket % 64);
        } else if turn == self.turn && self.current.last().is_none_or(|least| entry.0 <= least.0) {
            self.current.push(entry);
        } else {
            self.others.push(Reverse(entry));
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Entry> {
        if self.current.is_empty() {
            self.advance();
        }
        match self.others.peek() {
            Some(Reverse(other)) if self.current.last().is_none_or(|least| other.0 < least.0) => {
                self.others.pop().map(|entry| entry.0)
            }
            _ => self.current.pop(),
        }
    }

    /// Moves on to the first bucket that has an entry, in the ring or among the others.
    fn advance(&mut self) {
        let other = self.others.peek().map(|Reverse(entry)| (entry.0 - self.first_key) >> self.shift);
        match self.next_filled() {
            Some(turn) if other.is_none_or(|other| turn <= other) => {
                let bucket = turn as usize % BUCKETS;
                self.filled[bucket / 64] &= !(1 << (bucket % 64));
                self.current.append(&mut self.ring[bucket]);
                if !self.current.is_sorted_by(|a, b| a.0 >= b.0) {
                    self.current.sort_unstable_by(|a, b| b.cmp(a));
                }
                self.turn = turn;
            }
            _ => self.turn = other.unwrap_or(self.turn),
        }
    }

    #[inline]
    fn next_filled(&self) -> Option<u64> {
        let mut turn = self.turn;
        while turn < self.turn + BUCKETS as u64 {
            let word = self.filled[turn as usize % BUCKETS / 64] >> (turn % 64);
            if word != 0 {
                return Some(turn + u64::from(word.trailing_zeros()));
            }
            turn = (turn | 63) + 1;
        }
        None
    }
}

//! The open list of A*: a bucket queue whose buckets widen with their distance from a base key.
//!
//! A push and a pop take constant time, whatever the scale of the costs. In return, keys within 2% of each other, as
//! measured from the base, come out in any order.

/// 64 for each power of two.
const BUCKETS: usize = 64 * 64;
const END: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Entry {
    cost: u64,
    node: u32,
    /// The next entry of its bucket, or [`END`].
    next: u32,
}

#[derive(Debug)]
pub(super) struct BucketQueue {
    base: u64,
    /// Added to each key's distance from the base, so that the first buckets are not needlessly narrow. At least 1.
    offset: f32,
    /// A bit for each word of `occupied` that is not 0.
    occupied_words: u64,
    /// A bit for each bucket that has entries.
    occupied: [u64; 64],
    /// By occupied bucket, its latest entry.
    heads: Box<[u32; BUCKETS]>,
    /// All that were pushed since the restart.
    entries: Vec<Entry>,
    len: usize,
}

impl Default for BucketQueue {
    fn default() -> Self {
        let heads = Box::new([END; BUCKETS]);
        Self { base: 0, offset: 1.0, occupied_words: 0, occupied: [0; 64], heads, entries: Vec::new(), len: 0 }
    }
}

impl BucketQueue {
    /// Empties the queue. Keys below `base` count as equal to it. The narrowest bucket is about a 64th of `scale` wide,
    /// which is below 2^62.
    #[inline]
    pub fn restart(&mut self, base: u64, scale: u64) {
        while self.occupied_words != 0 {
            self.occupied[self.occupied_words.trailing_zeros() as usize] = 0;
            self.occupied_words &= self.occupied_words - 1;
        }
        self.entries.clear();
        (self.base, self.offset, self.len) = (base, (scale | 1) as i64 as f32, 0);
    }

    /// Makes the lowest key the base, given the key of a node at a cost.
    #[cold]
    pub fn rebase(&mut self, mut key: impl FnMut(u32, u64) -> u64) {
        let first = self.entries.len();
        let mut batch = [(0, 0); 8];
        while let count @ 1.. = self.pop_batch(usize::MAX, usize::MAX, &mut batch) {
            self.entries.extend(batch[..count].iter().map(|&(node, cost)| Entry { cost, node, next: END }));
        }
        self.offset = 1.0;
        self.base = self.entries[first..].iter().map(|entry| key(entry.node, entry.cost)).min().unwrap_or(0);
        for index in first..self.entries.len() {
            let Entry { cost, node, .. } = self.entries[index];
            self.entries[index].next = self.link(self.bucket(key(node, cost)), index);
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Each node that was pushed since the restart, once or more.
    #[inline]
    pub fn ever_queued(&self) -> impl Iterator<Item = u32> {
        self.entries.iter().map(|entry| entry.node)
    }

    /// The bucket of a key below 2^63. A higher key never has a lower bucket.
    #[inline]
    pub fn bucket(&self, key: u64) -> usize {
        // A float's exponent and the first six bits of its mantissa are a logarithmic scale.
        let above_base = key.saturating_sub(self.base) as i64 as f32 + self.offset;
        ((above_base.to_bits() >> 17) as usize - (127 << 6)) % BUCKETS
    }

    #[inline]
    pub fn push(&mut self, bucket: usize, node: u32, cost: u64) {
        let next = self.link(bucket % BUCKETS, self.entries.len());
        self.entries.push(Entry { cost, node, next });
    }

    /// Makes an entry the first of its bucket, and returns the one that was.
    #[inline]
    fn link(&mut self, bucket: usize, index: usize) -> u32 {
        let (word, bit) = (bucket / 64, 1 << (bucket % 64));
        let next = std::hint::select_unpredictable(self.occupied[word] & bit != 0, self.heads[bucket], END);
        self.heads[bucket] = index as u32;
        self.occupied[word] |= bit;
        self.occupied_words |= 1 << word;
        self.len += 1;
        next
    }

    /// Takes nodes and their costs in order, from the lowest bucket and at most `spread` more, but none past
    /// `last_bucket`. Returns how many. It may stop early, but gives 0 only if no bucket up to the last has any.
    #[inline(always)]
    pub fn pop_batch<const N: usize>(
        &mut self,
        spread: usize,
        last_bucket: usize,
        batch: &mut [(u32, u64); N],
    ) -> usize {
        let word = self.occupied_words.trailing_zeros() as usize;
        let Some((&(mut bits), last)) = self.occupied.get(word).zip(last_bucket.checked_sub(word * 64)) else {
            return 0;
        };
        let last = last.min(spread.saturating_add(bits.trailing_zeros() as usize)).min(63);
        let (heads, mut count) = (&mut self.heads[word * 64..][..64], 0);
        while count < N && bits.trailing_zeros() as usize <= last {
            let bit = bits.trailing_zeros() as usize % 64;
            let Entry { cost, node, next } = self.entries[heads[bit] as usize];
            (heads[bit], batch[count]) = (next, (node, cost));
            bits ^= u64::from(next == END) << bit;
            count += 1;
        }
        self.occupied[word] = bits;
        self.occupied_words ^= u64::from(bits == 0) << word;
        self.len -= count;
        count
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Random;

    #[test]
    fn keys_of_any_size_come_out_once_and_nearly_in_order() {
        let (mut queue, mut random) = (BucketQueue::default(), Random::new(1));
        for base in [0, 1000, 1 << 50] {
            queue.push(5, 0, 5);
            queue.restart(base, 0);
            let mut keys: Vec<u64> = (0..2000).map(|at| random.next_u64() >> (1 + at % 63)).collect();
            keys.push(i64::MAX as u64);
            keys.iter().zip(0..).for_each(|(&key, at)| queue.push(queue.bucket(key), at, key));
            let (mut order, mut batch) = (Vec::new(), [(0, 0); 3]);
            while let count @ 1.. = queue.pop_batch(2, usize::MAX, &mut batch) {
                order.extend(batch[..count].iter().map(|&(at, _)| at));
            }
            let above_base = |at: u32| keys[at as usize].saturating_sub(base);
            assert!(order.is_sorted_by(|&a, &b| above_base(a) <= above_base(b) + above_base(b) / 50 + 1));
            order.sort_unstable();
            assert!(order.into_iter().eq(0..keys.len() as u32));
        }
    }
}

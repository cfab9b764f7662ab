//! The open list of A*: a bucket queue whose buckets widen with their distance from a base key.
//!
//! A push and a pop take constant time, whatever the scale of the costs. In return, keys within 2% of each other, as
//! measured from the base, come out in any order.

/// 64 for each power of two.
const BUCKETS: usize = 64 * 64;
const END: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Entry {
    node: u32,
    /// The next entry of its bucket, or [`END`].
    next: u32,
}

#[derive(Debug)]
pub(super) struct BucketQueue {
    base: u64,
    /// A bit for each word of `occupied` that is not 0.
    occupied_words: u64,
    /// A bit for each bucket that has entries.
    occupied: [u64; 64],
    /// By occupied bucket, its latest entry.
    heads: Box<[u32; BUCKETS]>,
    entries: Vec<Entry>,
    len: usize,
}

impl Default for BucketQueue {
    fn default() -> Self {
        let heads = Box::new([END; BUCKETS]);
        Self { base: 0, occupied_words: 0, occupied: [0; 64], heads, entries: Vec::new(), len: 0 }
    }
}

impl BucketQueue {
    /// Empties the queue. Keys below `base` count as equal to it.
    #[inline]
    pub fn restart(&mut self, base: u64) {
        while self.occupied_words != 0 {
            self.occupied[self.occupied_words.trailing_zeros() as usize] = 0;
            self.occupied_words &= self.occupied_words - 1;
        }
        self.entries.clear();
        (self.base, self.len) = (base, 0);
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The bucket of a key below 2^63. A higher key never has a lower bucket.
    #[inline]
    pub fn bucket(&self, key: u64) -> usize {
        // A float's exponent and the first six bits of its mantissa are a logarithmic scale.
        let above_base = (key.saturating_sub(self.base) | 1) as i64 as f32;
        ((above_base.to_bits() >> 17) as usize - (127 << 6)) % BUCKETS
    }

    #[inline]
    pub fn push(&mut self, key: u64, node: u32) {
        let bucket = self.bucket(key);
        let (word, bit) = (bucket / 64, 1 << (bucket % 64));
        let next = std::hint::select_unpredictable(self.occupied[word] & bit != 0, self.heads[bucket], END);
        self.heads[bucket] = self.entries.len() as u32;
        self.entries.push(Entry { node, next });
        self.occupied[word] |= bit;
        self.occupied_words |= 1 << word;
        self.len += 1;
    }

    #[inline]
    pub fn lowest_bucket(&self) -> Option<usize> {
        let word = self.occupied_words.trailing_zeros() as usize;
        Some(word * 64 + self.occupied.get(word)?.trailing_zeros() as usize % 64)
    }

    /// Takes a node from the lowest bucket, unless that is past `last_bucket`.
    #[inline]
    pub fn pop(&mut self, last_bucket: usize) -> Option<u32> {
        let bucket = self.lowest_bucket().filter(|&bucket| bucket <= last_bucket)?;
        let (word, bit) = (bucket / 64, bucket % 64);
        let Entry { node, next } = self.entries[self.heads[bucket] as usize];
        self.heads[bucket] = next;
        self.occupied[word] ^= u64::from(next == END) << bit;
        self.occupied_words ^= u64::from(self.occupied[word] == 0) << word;
        self.len -= 1;
        Some(node)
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
            queue.push(5, 0);
            queue.restart(base);
            let mut keys: Vec<u64> = (0..2000).map(|at| random.next_u64() >> (1 + at % 63)).collect();
            keys.push(i64::MAX as u64);
            keys.iter().zip(0..).for_each(|(&key, at)| queue.push(key, at));
            let mut order: Vec<u32> = std::iter::from_fn(|| queue.pop(usize::MAX)).collect();
            let above_base = |at: u32| keys[at as usize].saturating_sub(base);
            assert!(order.is_sorted_by(|&a, &b| above_base(a) <= above_base(b) + above_base(b) / 50 + 1));
            order.sort_unstable();
            assert!(order.into_iter().eq(0..keys.len() as u32));
        }
    }
}

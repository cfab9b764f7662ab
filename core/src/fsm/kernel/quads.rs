//! Transposes four arrays so that each agent's four keys are adjacent, and one load fetches them.

use super::batch::{Batch, CACHE_LINE, CHUNK};
use super::guard::Input;
use super::lanes::{LANES, Lanes};

/// How far ahead to prefetch. The hardware's own prefetch stops at each page, which matters once a crowd outgrows the
/// cache.
const CHUNKS_AHEAD: usize = 8;

/// An input, and the bits of it that count.
pub(super) type Source = (Input, u32);

/// A buffer for inputs that are not packed in the caller's memory.
pub(super) type SpareBuffer = [[u32; CHUNK]; 4];

/// Up to four sources, for a chunk of agents.
pub(super) struct Quad<'a> {
    runs: [(*const [u32; CHUNK], u32); 4],
    borrowed: std::marker::PhantomData<&'a SpareBuffer>,
}

impl<'a> Quad<'a> {
    #[inline(always)]
    pub fn new<L: Lanes>(
        batch: &Batch<'a>,
        sources: &[Source],
        (start, count): (usize, usize),
        spare: &'a mut SpareBuffer,
    ) -> Self {
        static UNUSED: [u32; CHUNK] = [0; CHUNK];
        let mut runs = [(&raw const UNUSED, 0); 4];
        for ((run, spare), &(input, bits)) in runs.iter_mut().zip(spare).zip(sources) {
            *run = (batch.column(input).run(start, count, spare), bits);
            for line in 0..size_of::<[u32; CHUNK]>() / CACHE_LINE {
                L::prefetch(run.0.wrapping_add(CHUNKS_AHEAD).cast::<u8>().wrapping_add(line * CACHE_LINE));
            }
        }
        Self { runs, borrowed: std::marker::PhantomData }
    }

    /// The keys of one vector of the chunk's agents, [transposed](Lanes::transpose).
    #[inline(always)]
    pub fn keys<L: Lanes>(&self, vector: usize) -> [L; 4] {
        assert!(vector < CHUNK / LANES);
        let mut inputs = [L::splat(0); 4];
        for (input, (run, bits)) in inputs.iter_mut().zip(self.runs) {
            // SAFETY: each run is a whole chunk, in the batch's arrays or in the borrowed spare.
            let words = unsafe { run.cast::<[u32; LANES]>().add(vector).read_unaligned() };
            *input = L::from_words(words).and(L::splat(bits)).order_key();
        }
        L::transpose(inputs)
    }
}

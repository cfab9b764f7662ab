//! A label for each province, which the next search uses again without clearing it.

use std::marker::PhantomData;

use bytemuck::Pod;

#[derive(Debug)]
pub(super) struct Labels<T> {
    /// As plain words, the system hands the memory over untouched, so a short search on a large map pays only for the
    /// pages that it uses.
    words: Vec<u64>,
    round: u32,
    label: PhantomData<T>,
}

impl<T> Default for Labels<T> {
    fn default() -> Self {
        Self { words: Vec::new(), round: 0, label: PhantomData }
    }
}

impl<T: Pod> Labels<T> {
    /// Starts a search, and returns its round. No label holds that number or the next.
    #[inline]
    pub fn next_round(&mut self, provinces: usize) -> u32 {
        // One more leaves room to align them.
        let words = (provinces + 1) * size_of::<T>() / size_of::<u64>();
        if self.words.len() < words || self.round >= u32::MAX - 2 {
            (self.words, self.round) = (vec![0; words], 0);
        }
        self.round += 2;
        self.round
    }

    #[inline]
    pub fn all_mut(&mut self) -> &mut [T] {
        bytemuck::pod_align_to_mut(&mut self.words).1
    }
}

//! Arrays that know what changed.
//!
//! A [`Tracked`] array logs each word that a scattered write changes, and notes a rewrite of the whole with one flag.
//! Everything that must follow the array reads that one log: its hash, its snapshots, and any number of others.

mod digest;
mod history;
mod journal;
mod lists;

use std::marker::PhantomData;
use std::ops::Deref;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use parking_lot::Mutex;

pub use history::Image;
use journal::Journal;
pub use lists::{Lists, MOST_LIST_BYTES};

const WORD: usize = size_of::<u64>();

/// One who reads an array's log, by a number that nobody else uses for that array.
#[derive(Clone, Copy, Debug)]
pub struct Follower(pub usize);

/// A [`Tracked`] array of any type, as its followers see it.
pub trait ChangeLog {
    /// Visits the index of each cell that was written since the follower last asked, perhaps more than once and
    /// perhaps past the end. False if the log does not go back that far, so that any cell may have changed.
    fn changed_cells(&self, follower: Follower, visit: &mut dyn FnMut(usize)) -> bool;
}

/// An array of cells of up to eight bytes, whose hash and snapshots cost what has changed since the last ones.
#[derive(Debug)]
pub struct Tracked<T> {
    /// The cells, and then zeros up to a whole word.
    words: Vec<u64>,
    len: usize,
    // Hashes and snapshots are taken under a read lock. Writers reach it with no locking.
    journal: Mutex<Journal>,
    cell: PhantomData<T>,
}

impl<T: Pod> Tracked<T> {
    const PER_WORD: usize = WORD / size_of::<T>();

    /// So many zeros.
    pub fn zeroed(len: usize) -> Self {
        Self { words: vec![0; len.div_ceil(Self::PER_WORD)], len, journal: Mutex::default(), cell: PhantomData }
    }

    /// Writes one cell.
    #[inline]
    pub fn set(&mut self, index: usize, value: T) {
        let place = index / Self::PER_WORD;
        let before = self.words[place];
        self.unlogged()[index] = value;
        self.journal.get_mut().record(place, before, self.words[place], self.words.len());
    }

    /// Writes scattered cells, in order.
    #[inline]
    pub fn set_many(&mut self, writes: impl Iterator<Item = (usize, T)> + Clone) {
        if !self.journal.get_mut().is_followed() {
            let cells = self.unlogged();
            return writes.for_each(|(index, value)| cells[index] = value);
        }
        // The log needs each old word. A loop that only reads them waits for many cache misses at once.
        std::hint::black_box(writes.clone().fold(0, |any, (index, _)| any | self.words[index / Self::PER_WORD]));
        writes.for_each(|(index, value)| self.set(index, value));
    }

    /// The cells, to rewrite many of them. Every follower will look at them all.
    #[inline]
    pub fn edit(&mut self) -> &mut [T] {
        self.journal.get_mut().lose_all();
        self.unlogged()
    }

    /// The cells, with nothing logged. Whoever changes one must call [`edit`](Self::edit) or
    /// [`log_written`](Self::log_written) afterwards.
    #[inline]
    pub fn unlogged(&mut self) -> &mut [T] {
        &mut cast_slice_mut(&mut self.words)[..self.len]
    }

    /// Logs cells that were written unlogged, given the index of each and its values before and after.
    pub fn log_written(&mut self, written: impl ExactSizeIterator<Item = (usize, T, T)> + Clone) {
        if !self.journal.get_mut().is_followed() || written.len() > self.words.len() / 32 {
            return self.journal.get_mut().lose_all();
        }
        // All are undone first, since two may share a word.
        written.clone().for_each(|(index, before, _)| self.unlogged()[index] = before);
        written.for_each(|(index, _, after)| self.set(index, after));
    }

    /// Drops cells from the end, or appends copies of `value`.
    pub fn resize(&mut self, len: usize, value: T) {
        (len..self.len).for_each(|index| self.set(index, T::zeroed()));
        let added = self.len..len;
        self.set_len(len);
        if bytemuck::bytes_of(&value).iter().any(|&byte| byte != 0) {
            added.for_each(|index| self.set(index, value));
        }
    }

    /// Appends a cell.
    #[inline]
    pub fn push(&mut self, value: T) {
        self.set_len(self.len + 1);
        self.set(self.len - 1, value);
    }

    /// Removes a cell, whose place the last one takes.
    pub fn swap_remove(&mut self, index: usize) -> T {
        let (removed, last) = (self[index], self.len - 1);
        self.set(index, self[last]);
        self.resize(last, T::zeroed());
        removed
    }

    /// Makes every cell zero, and logs only those that were not.
    pub fn zero(&mut self) {
        let (journal, length) = (self.journal.get_mut(), self.words.len());
        if !journal.is_followed() {
            return self.words.fill(0);
        }
        for (place, word) in self.words.iter_mut().enumerate() {
            journal.record(place, std::mem::take(word), 0, length);
        }
    }

    /// Becomes the cells that lie in `bytes`, which need not be aligned.
    pub fn copy_bytes(&mut self, bytes: &[u8]) {
        self.copy_pieces([bytes].into_iter());
    }

    /// The same for bytes that lie in pieces.
    pub fn copy_pieces<'a>(&mut self, pieces: impl Iterator<Item = &'a [u8]> + Clone) {
        self.set_len(pieces.clone().map(<[u8]>::len).sum::<usize>() / size_of::<T>());
        self.words.last_mut().into_iter().for_each(|padded| *padded = 0);
        let mut rest: &mut [u8] = cast_slice_mut(self.edit());
        pieces.for_each(|piece| rest.split_off_mut(..piece.len()).unwrap_or_default().copy_from_slice(piece));
    }

    /// A hash of the cells, which does not depend on how they came to be.
    pub fn digest(&self) -> u64 {
        self.journal.lock().digest(&self.words)
    }

    /// The cells as they are now, for a snapshot. Images of one array share what they have in common.
    pub fn image(&self) -> Image {
        self.journal.lock().image(&self.words, self.size())
    }

    /// The same as a plain copy, for a snapshot that no other will follow, and so needs no log.
    pub fn lone_image(&self) -> Image {
        Image::whole(None, &self.words, self.size())
    }

    /// Whether nothing has been written since the array was `image`.
    pub fn is(&self, image: &Image) -> bool {
        self.size() == image.size() && self.journal.lock().unchanged_since(image)
    }

    /// Becomes an image of this or another array. Returns false if it already was that.
    pub fn restore(&mut self, image: &Image) -> bool {
        if self.is(image) {
            return false;
        }
        let now = self.journal.get_mut().follows_image().then(|| self.image());
        self.journal.get_mut().head_for(image);
        if !now.is_some_and(|now| now.patch_to(image, |patch| self.flip(patch))) {
            self.journal.get_mut().lose_all();
            image.copy_to(&mut self.words);
        }
        self.set_len(image.size() / size_of::<T>());
        self.journal.get_mut().rest_at(image);
        true
    }

    /// As [`ChangeLog::changed_cells`], with the value that each cell had before.
    pub fn edits(&self, follower: Follower, mut visit: impl FnMut(usize, T)) -> bool {
        self.journal.lock().follow(follower, |edit| {
            let [before, after] = [&edit.before, &edit.after].map(bytemuck::bytes_of);
            let cells = before.chunks_exact(size_of::<T>()).zip(after.chunks_exact(size_of::<T>()));
            for ((before, after), index) in cells.zip(edit.place as usize * Self::PER_WORD..) {
                if before != after {
                    visit(index, bytemuck::pod_read_unaligned(before));
                }
            }
        })
    }

    /// Counts the log as read by a follower.
    pub fn skip_edits(&self, follower: Follower) {
        self.journal.lock().skip(follower);
    }

    /// Stops keeping the log for a follower, until it asks again.
    pub fn unfollow(&self, follower: Follower) {
        self.journal.lock().unfollow(follower);
    }

    fn size(&self) -> usize {
        self.len * size_of::<T>()
    }

    #[inline]
    fn set_len(&mut self, len: usize) {
        self.words.resize(len.div_ceil(Self::PER_WORD), 0);
        self.len = len;
    }

    /// Flips bits of some words, which may lie past the end on the way between two images.
    fn flip(&mut self, patch: &[(u32, u64)]) {
        let length = patch.iter().map(|&(place, _)| place as usize + 1).fold(self.words.len(), usize::max);
        self.words.resize(length, 0);
        let (journal, words) = (self.journal.get_mut(), &mut self.words[..]);
        if !journal.is_followed() {
            return patch.iter().for_each(|&(place, bits)| words[place as usize] ^= bits);
        }
        for &(place, bits) in patch {
            let word = &mut words[place as usize];
            journal.record(place as usize, *word, *word ^ bits, length);
            *word ^= bits;
        }
    }
}

impl<T: Pod> ChangeLog for Tracked<T> {
    fn changed_cells(&self, follower: Follower, visit: &mut dyn FnMut(usize)) -> bool {
        self.edits(follower, |index, _| visit(index))
    }
}

impl<T: Pod> Deref for Tracked<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &cast_slice(&self.words)[..self.len]
    }
}

impl<T: Pod> Default for Tracked<T> {
    fn default() -> Self {
        Self::zeroed(0)
    }
}

/// A clone has no followers yet.
impl<T> Clone for Tracked<T> {
    fn clone(&self) -> Self {
        Self { words: self.words.clone(), len: self.len, journal: Mutex::default(), cell: PhantomData }
    }
}

impl<T: Pod> FromIterator<T> for Tracked<T> {
    fn from_iter<I: IntoIterator<Item = T>>(cells: I) -> Self {
        let mut array = Self::default();
        cells.into_iter().for_each(|cell| array.push(cell));
        array
    }
}

//! Cells of any length, for columns of text, lists and maps.

use std::cell::RefCell;
use std::ops::Range;

use bytemuck::cast_slice;

use super::digest::term;
use super::{Image, Tracked, WORD};
use crate::base::hash::mix;

/// The most bytes that the cells of one [`Lists`] may hold, each rounded up to whole words.
pub const MOST_LIST_BYTES: usize = 1 << 30;

/// The first word of the arena counts the words in use, so that a restore brings the count along.
const IN_USE: usize = 0;

thread_local! {
    static MOVED: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
}

/// An array of byte strings in one arena. Where a cell lies depends on the past, so only the digests are hashed.
///
/// A cell has room up to the next power of two of its words. One that outgrows it moves to the arena's end.
#[derive(Clone, Debug)]
pub struct Lists {
    /// Each cell's first word in the arena (high half) and length in bytes (low half).
    spans: Tracked<u64>,
    arena: Tracked<u64>,
    /// Each cell's hash; zero for an empty one.
    digests: Tracked<u64>,
}

fn room_for(size: usize) -> usize {
    if size == 0 { 0 } else { size.div_ceil(WORD).next_power_of_two() }
}

impl Lists {
    /// So many empty cells.
    pub fn new(len: usize) -> Self {
        Self { spans: Tracked::zeroed(len), arena: Tracked::zeroed(1), digests: Tracked::zeroed(len) }
    }

    /// One cell, which is aligned for words.
    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        let (start, size) = self.span(index);
        &cast_slice(&self.arena[start..])[..size]
    }

    /// All cells.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        (0..self.spans.len()).map(|index| self.get(index))
    }

    /// One cell of whole words.
    #[inline(always)]
    pub fn lanes(&self, index: usize) -> &[i64] {
        let (start, size) = self.span(index);
        cast_slice(&self.arena[start..start + size / WORD])
    }

    /// Replaces one word of a cell of whole words.
    pub fn set_lane(&mut self, index: usize, at: usize, lane: i64) {
        let change = term(at, lane as u64).wrapping_sub(term(at, self.lanes(index)[at] as u64));
        self.arena.set(self.span(index).0 + at, lane as u64);
        self.digests.set(index, self.digests[index].wrapping_add(change));
    }

    /// The cells' hashes, which change when their cells do.
    pub fn digests(&self) -> &Tracked<u64> {
        &self.digests
    }

    /// Whether so many more bytes in each of so many cells stay within [`MOST_LIST_BYTES`].
    pub fn has_room(&self, cells: usize, size: usize) -> bool {
        cells.saturating_mul(size.div_ceil(WORD)).saturating_add(self.arena[IN_USE] as usize) <= MOST_LIST_BYTES / WORD
    }

    /// Replaces a cell.
    pub fn set(&mut self, index: usize, bytes: &[u8]) {
        let words = bytes.chunks(WORD).map(|piece| {
            let mut word = [0; WORD];
            word[..piece.len()].copy_from_slice(piece);
            u64::from_le_bytes(word)
        });
        self.write(index, 0, words, bytes.len());
    }

    /// Replaces some words of a cell of whole words. It costs those words, and the later ones if they move.
    pub fn splice(&mut self, index: usize, replaced: Range<usize>, lanes: &[i64]) {
        let cell = self.lanes(index);
        let size = (cell.len() - replaced.len() + lanes.len()) * WORD;
        MOVED.with_borrow_mut(|moved| {
            moved.clear();
            moved.extend_from_slice(cast_slice(lanes));
            if replaced.len() != lanes.len() {
                moved.extend_from_slice(cast_slice(&self.lanes(index)[replaced.end..]));
            }
            self.write(index, replaced.start, moved.iter().copied(), size);
        });
    }

    /// Changes the words of a cell in place, as part of a rewrite of many. `change` returns how many stay.
    pub fn rewrite(&mut self, index: usize, change: impl FnOnce(&mut [i64]) -> usize) {
        let ((start, size), arena) = (self.span(index), self.arena.edit());
        let cell = &mut arena[start..][..size / WORD];
        let length = change(bytemuck::cast_slice_mut(cell));
        self.digests.set(index, super::digest::sum(&cell[..length]).wrapping_add(mix((length * WORD) as u64)));
        arena[IN_USE] -= (size / WORD - length) as u64;
        self.spans.set(index, if length == 0 { 0 } else { (start as u64) << 32 | (length * WORD) as u64 });
    }

    /// Becomes a copy of another, in the memory that it has.
    pub fn copy_from(&mut self, other: &Self) {
        for (own, other) in [&mut self.spans, &mut self.arena, &mut self.digests].into_iter().zip(other.arrays()) {
            own.copy_bytes(cast_slice(other));
        }
    }

    /// Drops the entries of a cell, each of so many words, that are not to be kept.
    pub fn retain(&mut self, index: usize, stride: usize, mut keep: impl FnMut(&[i64]) -> bool) {
        MOVED.with_borrow_mut(|kept| {
            kept.clear();
            let entries = self.lanes(index).chunks_exact(stride);
            entries.filter(|entry| keep(entry)).for_each(|entry| kept.extend_from_slice(cast_slice(entry)));
            self.write(index, 0, kept.iter().copied(), kept.len() * WORD);
        });
    }

    /// Appends cells until there are `len`.
    pub fn grow(&mut self, len: usize, bytes: &[u8]) {
        let added = self.spans.len()..len;
        self.spans.resize(len, 0);
        self.digests.resize(len, 0);
        if !bytes.is_empty() {
            added.for_each(|index| self.set(index, bytes));
        }
    }

    /// Removes a cell, whose place the last one takes.
    pub fn swap_remove(&mut self, index: usize) {
        self.set(index, &[]);
        self.spans.swap_remove(index);
        self.digests.swap_remove(index);
    }

    /// The arrays that it is made of, for a snapshot.
    pub fn arrays(&self) -> [&Tracked<u64>; 3] {
        [&self.spans, &self.arena, &self.digests]
    }

    /// Becomes the images of the [`arrays`](Self::arrays) of this or another.
    pub fn restore(&mut self, images: &[Image]) {
        for (array, image) in [&mut self.spans, &mut self.arena, &mut self.digests].into_iter().zip(images) {
            array.restore(image);
        }
    }

    #[inline(always)]
    fn span(&self, index: usize) -> (usize, usize) {
        ((self.spans[index] >> 32) as usize, self.spans[index] as u32 as usize)
    }

    /// Gives a cell a new size and writes its words from `from` on, which must include any that it gains.
    fn write(&mut self, index: usize, from: usize, words: impl Iterator<Item = u64>, size: usize) {
        let old_size = self.span(index).1;
        let [old_length, length] = [old_size, size].map(|size| size.div_ceil(WORD));
        if room_for(size) > room_for(old_size) {
            self.move_to_end(index, room_for(size));
        }
        let start = self.span(index).0;
        let mut digest = self.digests[index].wrapping_sub(mix(old_size as u64)).wrapping_add(mix(size as u64));
        for place in length..old_length {
            digest = digest.wrapping_sub(term(place, self.arena[start + place]));
        }
        for (word, place) in words.zip(from..) {
            if place < old_length {
                digest = digest.wrapping_sub(term(place, self.arena[start + place]));
            }
            digest = digest.wrapping_add(term(place, word));
            self.arena.set(start + place, word);
        }
        self.arena.set(IN_USE, self.arena[IN_USE] + length as u64 - old_length as u64);
        self.spans.set(index, if size == 0 { 0 } else { (start as u64) << 32 | size as u64 });
        self.digests.set(index, digest);
    }

    fn move_to_end(&mut self, index: usize, room: usize) {
        // Rounding up at most doubles the words in use, so at least as many again have been left behind.
        if self.arena.len() > 4 * self.arena[IN_USE] as usize + self.spans.len() + 1024 {
            self.compact();
        }
        let ((start, size), end) = (self.span(index), self.arena.len());
        self.arena.resize(end + room, 0);
        (0..size.div_ceil(WORD)).for_each(|place| self.arena.set(end + place, self.arena[start + place]));
        self.spans.set(index, (end as u64) << 32 | size as u64);
    }

    fn compact(&mut self) {
        thread_local! {
            static PACKED: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
        }
        PACKED.with_borrow_mut(|packed| {
            packed.clear();
            packed.push(self.arena[IN_USE]);
            for span in self.spans.edit().iter_mut().filter(|span| **span != 0) {
                let (start, size, end) = ((*span >> 32) as usize, *span as u32 as usize, packed.len());
                packed.extend_from_slice(&self.arena[start..][..size.div_ceil(WORD)]);
                packed.resize(end + room_for(size), 0);
                *span = (end as u64) << 32 | size as u64;
            }
            self.arena.copy_bytes(cast_slice(packed));
        });
    }
}

//! The log of an array's writes, and how far each follower has read it.

use smallvec::SmallVec;

use super::digest::{self, term};
use super::{Follower, Image};

/// The cursors of the hash and of the snapshots. Those of the [`Follower`]s come after them.
const HASH: usize = 0;
const IMAGE: usize = 1;
const OWN_CURSORS: usize = 2;

#[derive(Clone, Copy, Debug)]
pub struct Edit {
    /// The word's index.
    pub place: u32,
    pub before: u64,
    pub after: u64,
}

#[derive(Debug, Default)]
pub struct Journal {
    edits: Vec<Edit>,
    /// How many edits each has read. None if it has never asked or has fallen too far behind.
    cursors: SmallVec<[Option<u32>; 4]>,
    /// Whether there is any cursor. Without one, nothing is logged.
    followed: bool,
    /// The digest at the hash's cursor, and how many words the array had then.
    sum: u64,
    summed: usize,
    /// The image that was last taken or restored.
    image: Option<Image>,
}

impl Journal {
    /// Logs a write to an array of `length` words.
    #[inline]
    pub fn record(&mut self, place: usize, before: u64, after: u64, length: usize) {
        if self.followed && before != after {
            // Past this many edits, looking at every word is as fast as reading the log.
            let most = length / 8 + 64;
            if self.edits.len() >= most.min(self.edits.capacity()) {
                self.make_room(most);
            }
            self.edits.push(Edit { place: place as u32, before, after });
        }
    }

    #[inline]
    pub fn is_followed(&self) -> bool {
        self.followed
    }

    /// Notes that any word may have changed.
    #[inline]
    pub fn lose_all(&mut self) {
        if std::mem::take(&mut self.followed) {
            self.cursors.fill(None);
            self.edits.clear();
        }
    }

    pub fn follow(&mut self, follower: Follower, visit: impl FnMut(&Edit)) -> bool {
        let known = self.unread(OWN_CURSORS + follower.0).map(|edits| edits.iter().for_each(visit)).is_some();
        self.catch_up(OWN_CURSORS + follower.0);
        known
    }

    pub fn skip(&mut self, follower: Follower) {
        self.catch_up(OWN_CURSORS + follower.0);
    }

    pub fn unfollow(&mut self, follower: Follower) {
        self.lose(OWN_CURSORS + follower.0);
    }

    pub fn digest(&mut self, words: &[u64]) -> u64 {
        self.sum = match self.unread(HASH) {
            // An array grows by zeros and is zeroed before it shrinks, so its length adds only terms of zero.
            Some(edits) => {
                let grown = (self.summed..words.len()).map(|place| term(place, 0));
                let shrunk = (words.len()..self.summed).map(|place| term(place, 0).wrapping_neg());
                let edited = edits.iter().map(|edit| {
                    term(edit.place as usize, edit.after).wrapping_sub(term(edit.place as usize, edit.before))
                });
                grown.chain(shrunk).chain(edited).fold(self.sum, u64::wrapping_add)
            }
            None => digest::sum(words),
        };
        self.summed = words.len();
        self.catch_up(HASH);
        self.sum
    }

    pub fn image(&mut self, words: &[u64], size: usize) -> Image {
        let mut image = match (self.image.take(), self.unread(IMAGE)) {
            (Some(last), Some([])) if last.size() == size => last,
            (Some(last), Some(edits)) => {
                last.patched(edits.iter().map(|edit| (edit.place, edit.before ^ edit.after)), words, size)
            }
            (Some(last), None) => last.rewritten(words, size),
            (None, _) => Image::whole(None, words, size),
        };
        let is_summed = self.unread(HASH).is_some_and(<[Edit]>::is_empty) && self.summed == words.len();
        image.digest = is_summed.then_some(self.sum);
        self.rest_at(&image);
        image
    }

    /// Stops logging for those who will know all that they need once the array is `image`.
    pub fn head_for(&mut self, image: &Image) {
        self.lose(IMAGE);
        if image.digest.is_some() {
            self.lose(HASH);
        }
    }

    /// Notes that the array is now `image`.
    pub fn rest_at(&mut self, image: &Image) {
        self.image = Some(image.clone());
        self.catch_up(IMAGE);
        if let Some(digest) = image.digest {
            (self.sum, self.summed) = (digest, image.size().div_ceil(super::WORD));
            self.catch_up(HASH);
        }
    }

    pub fn follows_image(&self) -> bool {
        self.unread(IMAGE).is_some()
    }

    pub fn unchanged_since(&self, image: &Image) -> bool {
        self.unread(IMAGE).is_some_and(<[Edit]>::is_empty) && self.image.as_ref() == Some(image)
    }

    fn unread(&self, cursor: usize) -> Option<&[Edit]> {
        self.cursors.get(cursor)?.map(|read| &self.edits[read as usize..])
    }

    fn lose(&mut self, cursor: usize) {
        self.cursors.get_mut(cursor).into_iter().for_each(|cursor| *cursor = None);
        self.followed = self.cursors.iter().any(Option::is_some);
    }

    fn catch_up(&mut self, cursor: usize) {
        if self.cursors.len() <= cursor {
            self.cursors.resize(cursor + 1, None);
        }
        let end = self.edits.len() as u32;
        (self.cursors[cursor], self.followed) = (Some(end), true);
        if self.cursors.iter().flatten().all(|&read| read == end) {
            self.drop_edits(end);
        }
    }

    /// Grows the log to `most` edits in one go, so that no later tick allocates. A full log drops its older half or
    /// more, and the cursors that were still in it.
    #[cold]
    fn make_room(&mut self, most: usize) {
        if self.edits.len() < most {
            return self.edits.reserve(most - self.edits.len());
        }
        let end = self.edits.len() as u32;
        self.cursors.iter_mut().for_each(|cursor| _ = cursor.take_if(|read| *read < end / 2));
        let oldest = self.cursors.iter().flatten().copied().min();
        self.followed = oldest.is_some();
        self.drop_edits(oldest.unwrap_or(end));
    }

    fn drop_edits(&mut self, count: u32) {
        self.edits.drain(..count as usize);
        self.cursors.iter_mut().flatten().for_each(|read| *read -= count);
    }
}

//! A save on its way to a guest, in pieces that are compressed one by one, so that no frame does much of the work.

use std::sync::Arc;

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_slice_iter_to_slice;

use super::channel::Channel;
use super::limits::LARGEST_STATE;
use super::message::ToGuest;
use crate::base::Result;
use crate::refuse;

/// The bytes of the save in one piece.
const PIECE: usize = 1 << 16;
/// How many pieces may be under way, so that ticks never queue behind many.
const WINDOW: u32 = 16;
/// Deflate's fastest level.
const LEVEL: u8 = 1;

pub(super) struct Sending {
    file: Arc<Vec<u8>>,
    pub sent: u32,
    received: u32,
}

impl Sending {
    pub fn new(file: Arc<Vec<u8>>) -> Self {
        Self { file, sent: 0, received: 0 }
    }

    /// Whether a piece is left, and the guest has room for it.
    pub fn can_send(&self) -> bool {
        (self.sent as usize) < self.file.len().div_ceil(PIECE) && self.sent - self.received < WINDOW
    }

    pub fn send_piece(&mut self, channel: &mut Channel) {
        let piece = self.file.chunks(PIECE).nth(self.sent as usize).unwrap_or_default();
        channel.send(ToGuest::Piece { bytes: &compress_to_vec(piece, LEVEL) });
        self.sent += 1;
    }

    /// Takes the guest's count of pieces, and returns whether it has risen.
    pub fn acknowledge(&mut self, pieces: u32) -> Result<bool> {
        if !(self.received..=self.sent).contains(&pieces) {
            refuse!(Corrupt, "it counts {pieces} pieces of the state, and {} were sent", self.sent);
        }
        Ok(std::mem::replace(&mut self.received, pieces) < pieces)
    }

    /// Whether the guest has acknowledged every piece sent, so that any delay is the host's.
    pub fn waits_for_host(&self) -> bool {
        self.received == self.sent && !self.is_complete()
    }

    pub fn is_complete(&self) -> bool {
        self.received as usize == self.file.len().div_ceil(PIECE)
    }
}

pub(super) struct Receiving {
    pub file: Vec<u8>,
    size: usize,
}

impl Receiving {
    /// Takes no memory until the pieces come.
    pub fn new(size: usize) -> Result<Self> {
        check_size(size).map(|()| Self { file: Vec::new(), size })
    }

    pub fn add_piece(&mut self, compressed: &[u8]) -> Result<()> {
        let start = self.file.len();
        let length = PIECE.min(self.size - start);
        self.file.resize(start + length, 0);
        let unpacked = decompress_slice_iter_to_slice(&mut self.file[start..], [compressed].into_iter(), false, true);
        if length == 0 || unpacked != Ok(length) {
            refuse!(Corrupt, "a piece of the host's state is damaged");
        }
        Ok(())
    }

    pub fn progress(&self) -> f64 {
        self.file.len() as f64 / self.size.max(1) as f64
    }

    pub fn is_complete(&self) -> bool {
        self.file.len() == self.size
    }
}

pub(super) fn check_size(size: usize) -> Result<()> {
    if size > LARGEST_STATE {
        refuse!(LimitExceeded, "the host's state has {size} bytes, and the limit in a match is {LARGEST_STATE}");
    }
    Ok(())
}

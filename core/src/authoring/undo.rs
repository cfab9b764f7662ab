//! Undo and redo for anything that can be written as JSON.

use std::collections::VecDeque;

use super::json::check_syntax;
use crate::base::Result;
use crate::refuse;

/// Snapshots of one model, oldest first, of which one is current. Push the model when it opens and after each edit.
///
/// A snapshot comes back byte for byte, so it may be a whole file with its comments and encoding.
#[derive(Clone, Debug)]
pub struct UndoHistory {
    /// The current snapshot is the last.
    past: VecDeque<Box<[u8]>>,
    /// The next to redo is the last.
    future: Vec<Box<[u8]>>,
    bytes: usize,
    most_steps: usize,
    most_bytes: usize,
}

impl Default for UndoHistory {
    fn default() -> Self {
        Self::new(0, 0)
    }
}

impl UndoHistory {
    /// A history that forgets its oldest snapshots beyond so many steps of undo (0 means 100) or bytes (64 MiB).
    pub fn new(most_steps: usize, most_bytes: usize) -> Self {
        let most_steps = if most_steps == 0 { 100 } else { most_steps };
        let most_bytes = if most_bytes == 0 { 64 << 20 } else { most_bytes };
        Self { past: VecDeque::new(), future: Vec::new(), bytes: 0, most_steps, most_bytes }
    }

    /// Makes a snapshot current and forgets what could be redone. If it is current already, gives false instead.
    pub fn push(&mut self, json: &[u8]) -> Result<bool> {
        if json.len() > self.most_bytes {
            refuse!(LimitExceeded, "a snapshot of {} bytes does not fit a history of {}", json.len(), self.most_bytes);
        }
        if self.current() == Some(json) {
            return Ok(false);
        }
        check_syntax("the snapshot", json)?;
        self.bytes -= self.future.drain(..).map(|undone| undone.len()).sum::<usize>();
        self.bytes += json.len();
        self.past.push_back(json.into());
        while self.undo_count() > self.most_steps || self.bytes > self.most_bytes {
            self.bytes -= self.past.pop_front().map_or(0, |oldest| oldest.len());
        }
        Ok(true)
    }

    /// Steps back, and returns the snapshot that is now current.
    pub fn undo(&mut self) -> Result<&[u8]> {
        if self.undo_count() == 0 {
            refuse!(WrongState, "there is nothing to undo");
        }
        self.future.extend(self.past.pop_back());
        Ok(self.current().unwrap_or_default())
    }

    /// Steps forward again, and returns the snapshot that is now current.
    pub fn redo(&mut self) -> Result<&[u8]> {
        let Some(undone) = self.future.pop() else { refuse!(WrongState, "there is nothing to redo") };
        self.past.push_back(undone);
        Ok(self.current().unwrap_or_default())
    }

    /// The current snapshot, once one has been pushed.
    pub fn current(&self) -> Option<&[u8]> {
        self.past.back().map(|snapshot| &**snapshot)
    }

    /// How many times [`undo`](Self::undo) would work.
    pub fn undo_count(&self) -> usize {
        self.past.len().saturating_sub(1)
    }

    /// How many times [`redo`](Self::redo) would work.
    pub fn redo_count(&self) -> usize {
        self.future.len()
    }

    /// The size of all snapshots.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Forgets every snapshot.
    pub fn clear(&mut self) {
        *self = Self::new(self.most_steps, self.most_bytes);
    }
}

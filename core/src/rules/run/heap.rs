//! Texts and collections while a turn works with them. They are freed in the order of a stack.
//!
//! A handle is 0 for an empty one, above 0 for a buffer here, and below 0 for a cell of a table.

use super::Vm;
use crate::rules::limits::MOST_HELD_BYTES;
use crate::syntax::Span;
use crate::table::{LONGEST_TEXT, MOST_ITEMS};

#[derive(Clone, Debug, Default)]
pub struct Buffer {
    pub lanes: Vec<i64>,
    pub text: Vec<u8>,
    /// The turn's count of removed rows when it last dropped those.
    pub purged_at: u64,
    /// What it counts for in `held`.
    counted: usize,
}

#[derive(Debug, Default)]
pub struct Heap {
    buffers: Vec<Buffer>,
    spare: Vec<Buffer>,
    /// Buffers below this stay until the body returns, since an older local may hold them.
    floor: usize,
    /// Bytes, as the limit counts them.
    pub held: usize,
}

#[derive(Clone, Copy)]
pub struct Mark {
    len: usize,
    floor: usize,
}

impl Heap {
    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { len: self.buffers.len(), floor: self.floor }
    }

    /// Frees what a body has made.
    #[inline]
    pub fn go_back(&mut self, mark: Mark) {
        self.floor = mark.floor;
        self.release(mark);
    }

    /// Frees what one step of a loop has made.
    #[inline]
    pub fn release(&mut self, mark: Mark) {
        if self.buffers.len() > mark.len {
            self.truncate(mark.len.max(self.floor));
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.go_back(Mark { len: 0, floor: 0 });
    }

    #[inline(never)]
    fn truncate(&mut self, len: usize) {
        while self.buffers.len() > len
            && let Some(buffer) = self.buffers.pop()
        {
            self.held -= buffer.counted;
            self.recycle(buffer);
        }
    }

    pub fn pin(&mut self) {
        self.floor = self.buffers.len();
    }

    /// An empty buffer, to fill and then [`keep`](Vm::keep) or [`recycle`](Self::recycle).
    pub fn blank(&mut self) -> Buffer {
        self.spare.pop().unwrap_or_default()
    }

    pub fn recycle(&mut self, mut buffer: Buffer) {
        buffer.lanes.clear();
        buffer.text.clear();
        self.spare.push(Buffer { purged_at: 0, counted: 0, ..buffer });
    }

    pub fn buffer(&mut self, handle: i64) -> &mut Buffer {
        &mut self.buffers[handle as usize - 1]
    }
}

pub fn cell_handle(column: usize, index: usize) -> i64 {
    !((column as i64) << 32 | index as i64)
}

impl Vm<'_> {
    #[inline(always)]
    pub fn lanes(&self, handle: i64) -> &[i64] {
        match handle {
            0 => &[],
            1.. => &self.heap.buffers[handle as usize - 1].lanes,
            _ => self.data.lists((!handle >> 32) as usize).lanes(!handle as u32 as usize),
        }
    }

    pub fn bytes(&self, handle: i64) -> &[u8] {
        match handle {
            0 => &[],
            1.. => &self.heap.buffers[handle as usize - 1].text,
            _ => self.data.lists((!handle >> 32) as usize).get(!handle as u32 as usize),
        }
    }

    pub fn text(&self, handle: i64) -> &str {
        std::str::from_utf8(self.bytes(handle)).unwrap_or_default()
    }

    pub fn keep(&mut self, buffer: Buffer, span: Span) -> i64 {
        self.heap.buffers.push(buffer);
        let handle = self.heap.buffers.len() as i64;
        self.recount(handle, span);
        handle
    }

    /// Holds a buffer that has changed to the limits.
    pub fn recount(&mut self, handle: i64, span: Span) {
        let buffer = self.heap.buffer(handle);
        let (size, is_too_long) = (64 + 8 * buffer.lanes.len() + buffer.text.len(), buffer.text.len() > LONGEST_TEXT);
        self.heap.held = self.heap.held + size - std::mem::replace(&mut self.heap.buffer(handle).counted, size);
        if is_too_long {
            self.stop(span, &format_args!("a text has at most {LONGEST_TEXT} bytes"));
        } else if self.heap.held > MOST_HELD_BYTES {
            self.stop(
                span,
                &format_args!("the lists and texts of one row's turn hold at most {MOST_HELD_BYTES} bytes"),
            );
        }
    }

    /// Whether a list or a map may have so many items.
    pub fn has_room(&mut self, items: usize, span: Span) -> bool {
        if items > MOST_ITEMS {
            self.stop(span, &format_args!("a list or a map holds at most {MOST_ITEMS} items"));
        }
        items <= MOST_ITEMS
    }

    pub fn keep_text(&mut self, text: &str, span: Span) -> i64 {
        let mut buffer = self.heap.blank();
        buffer.text.extend_from_slice(text.as_bytes());
        self.keep(buffer, span)
    }

    /// A buffer of its own with what a handle holds.
    pub fn copy(&mut self, handle: i64, span: Span) -> i64 {
        let mut buffer = self.heap.blank();
        let is_text =
            handle < 0 && self.program.columns[(!handle >> 32) as usize].ty == crate::rules::types::Type::Text;
        if handle > 0 || is_text {
            buffer.text.extend_from_slice(self.bytes(handle));
        }
        if !is_text {
            buffer.lanes.extend_from_slice(self.lanes(handle));
        }
        self.step(buffer.lanes.len() as u64 / 16 + buffer.text.len() as u64 / 128, span);
        self.keep(buffer, span)
    }
}

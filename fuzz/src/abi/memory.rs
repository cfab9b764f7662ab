//! The memory that a call is lent, and checks of what it did there.

use super::header::{Field, Record};

const FENCE: [u8; 32] = [0xA5; 32];

/// The memory behind one pointer, with guard bytes on either side.
pub struct Block {
    pub field: &'static Field,
    /// The struct that the block holds, and the bytes from one to the next.
    pub layout: Option<(&'static Record, usize)>,
    words: Vec<u64>,
    before: Vec<u8>,
}

impl Block {
    pub fn new(field: &'static Field, bytes: Vec<u8>) -> Self {
        let mut words = vec![0; (bytes.len() + 2 * FENCE.len()).div_ceil(8)];
        let fenced = [&FENCE[..], &bytes, &FENCE].concat();
        bytemuck::cast_slice_mut(&mut words)[..fenced.len()].copy_from_slice(&fenced);
        Self { field, layout: None, words, before: bytes }
    }

    pub fn address(&mut self) -> u64 {
        self.words.as_mut_ptr() as u64 + FENCE.len() as u64
    }

    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[FENCE.len()..][..self.before.len()]
    }

    pub fn has_changed(&self) -> bool {
        self.bytes() != self.before
    }

    pub fn is_fenced(&self) -> bool {
        let (front, rest) = bytemuck::cast_slice::<_, u8>(&self.words).split_at(FENCE.len());
        front == FENCE && rest[self.before.len()..].starts_with(&FENCE)
    }

    /// Each value of a block of structs or handles.
    pub fn values(&self) -> Vec<(&'static Field, u64)> {
        let (fields, stride) = match self.layout {
            Some((record, stride)) => (&record.fields[..], stride),
            None => (std::slice::from_ref(self.field), 8),
        };
        let mut values = Vec::new();
        for mut element in self.bytes().chunks(stride) {
            for field in fields {
                let Some(bytes) = element.split_off(..self.layout.map_or(8, |_| field.width())) else { break };
                values.push((field, bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))));
            }
        }
        values
    }
}

/// Appends the low `width` bytes of a word.
pub fn put(bytes: &mut Vec<u8>, word: u64, width: usize) {
    bytes.extend_from_slice(&word.to_le_bytes()[..width]);
}

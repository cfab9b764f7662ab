use bytemuck::Pod;

use super::{FieldType, IMAGE_FLAG, Scalar, Shape, Snapshot};
use crate::base::hash::Hasher;
use crate::base::names::{folded_letters, with_folded};
use crate::base::tracked::{Lists, Tracked};

/// Writes state to memory or straight into a hash, allocating nothing of its own.
pub struct StateWriter<'a>(Sink<'a>);

enum Sink<'a> {
    Bytes(&'a mut Vec<u8>),
    Hash { hasher: &'a mut Hasher, version_1: bool },
    Snapshot { snapshot: &'a mut Snapshot, lone: bool },
}

impl<'a> StateWriter<'a> {
    /// Appends to `bytes`.
    pub fn to_bytes(bytes: &'a mut Vec<u8>) -> Self {
        Self(Sink::Bytes(bytes))
    }

    /// Feeds `hasher`.
    pub fn to_hash(hasher: &'a mut Hasher) -> Self {
        Self(Sink::Hash { hasher, version_1: false })
    }

    /// Feeds `hasher` in the form of version 1 replays, which hashes every array whole.
    pub fn to_version_1_hash(hasher: &'a mut Hasher) -> Self {
        Self(Sink::Hash { hasher, version_1: true })
    }

    /// Replaces what `snapshot` holds.
    pub fn to_snapshot(snapshot: &'a mut Snapshot) -> Self {
        snapshot.bytes.clear();
        snapshot.images.clear();
        Self(Sink::Snapshot { snapshot, lone: false })
    }

    /// Takes a one-off snapshot, which does not make arrays start logging their writes.
    pub fn lone_snapshot(content: impl FnOnce(&mut StateWriter<'_>)) -> Snapshot {
        let mut snapshot = Snapshot::default();
        content(&mut StateWriter(Sink::Snapshot { snapshot: &mut snapshot, lone: true }));
        snapshot
    }

    /// Whether it feeds a hash.
    pub fn is_hash(&self) -> bool {
        matches!(self.0, Sink::Hash { .. })
    }

    /// Whether it feeds the hash of a version 1 replay, which must get just the fields that version 1 had.
    pub fn is_version_1(&self) -> bool {
        matches!(self.0, Sink::Hash { version_1: true, .. })
    }

    /// Writes a tracked array, whose hash and snapshot are updated incrementally. [`array`](super::StateReader::array)
    /// reads it.
    pub fn tracked<T: Scalar>(&mut self, name: &str, array: &Tracked<T>) {
        self.tracked_as(name, T::TYPE, array);
    }

    /// Like [`tracked`](Self::tracked), but tagged as another type of the same width.
    pub fn tracked_as<T: Pod>(&mut self, name: &str, field_type: FieldType, array: &Tracked<T>) {
        match self.0 {
            Sink::Hash { version_1: false, .. } => {
                self.header(field_type, name, size_of_val(&array[..]));
                self.put(&array.digest().to_le_bytes());
            }
            Sink::Snapshot { .. } => self.images(name, field_type, &[array], [0; 2]),
            _ => self.field(field_type, name, bytemuck::cast_slice(array)),
        }
    }

    /// Like [`tracked`](Self::tracked), for variable-length cells.
    pub fn lists(&mut self, name: &str, shape: Shape, lists: &Lists) {
        match self.0 {
            Sink::Hash { .. } => self.tracked(name, lists.digests()),
            Sink::Snapshot { .. } => self.images(name, FieldType::U64, &lists.arrays(), shape.tags()),
            Sink::Bytes(_) => self.cells(name, shape, lists.iter()),
        }
    }

    /// Nests what `content` writes under a name.
    pub fn group(&mut self, name: &str, content: impl FnOnce(&mut Self)) {
        self.header(FieldType::Group, name, 0);
        content(self);
        self.header(FieldType::End, "", 0);
    }

    /// One value.
    pub fn value<T: Scalar>(&mut self, name: &str, value: T) {
        self.values(name, &[value]);
    }

    /// An array, at the speed of a copy. A NaN among floats must already be canonical.
    pub fn values<T: Scalar>(&mut self, name: &str, values: &[T]) {
        self.field(T::TYPE, name, bytemuck::cast_slice(values));
    }

    /// An array whose values come from an iterator.
    pub fn values_from<T: Scalar>(&mut self, name: &str, mut values: impl ExactSizeIterator<Item = T>) {
        self.header(T::TYPE, name, values.len() * size_of::<T>());
        let mut block = [T::zeroed(); 1024];
        while values.len() > 0 {
            let count = values.len().min(block.len());
            block.iter_mut().zip(&mut values).for_each(|(slot, value)| *slot = value);
            self.put(bytemuck::cast_slice(&block[..count]));
        }
    }

    /// An array of bytes, joined from several slices.
    pub fn joined<'p>(&mut self, name: &str, pieces: impl Iterator<Item = &'p [u8]> + Clone) {
        self.pieces(FieldType::U8, name, pieces);
    }

    /// An array of any type, joined from several slices of bytes.
    pub fn pieces<'p>(&mut self, field_type: FieldType, name: &str, pieces: impl Iterator<Item = &'p [u8]> + Clone) {
        self.header(field_type, name, pieces.clone().map(<[u8]>::len).sum());
        pieces.for_each(|piece| self.put(piece));
    }

    /// A group whose fields are already encoded.
    pub fn written_group(&mut self, name: &str, fields: &[u8]) {
        self.group(name, |out| out.put(fields));
    }

    /// One text.
    pub fn text(&mut self, name: &str, text: &str) {
        self.texts(name, std::iter::once(text));
    }

    /// A list of texts, each as its length (4 bytes) and its UTF-8.
    pub fn texts<'t>(&mut self, name: &str, texts: impl Iterator<Item = &'t str> + Clone) {
        self.header(FieldType::Texts, name, texts.clone().map(|text| size_of::<u32>() + text.len()).sum());
        texts.for_each(|text| self.put_text(text));
    }

    /// A list of names, which a hash takes folded, since any spelling of one gives the same game.
    pub fn names<'t>(&mut self, name: &str, names: impl Iterator<Item = &'t str> + Clone) {
        let length = names.clone().map(|name| size_of::<u32>() + self.name_length(name)).sum();
        self.header(FieldType::Names, name, length);
        names.for_each(|name| self.put_name(name));
    }

    pub(super) fn field(&mut self, field_type: FieldType, name: &str, payload: &[u8]) {
        self.header(field_type, name, payload.len());
        self.put(payload);
    }

    pub(crate) fn is_snapshot(&self) -> bool {
        matches!(self.0, Sink::Snapshot { .. })
    }

    pub(super) fn images<T: Pod>(&mut self, name: &str, field_type: FieldType, arrays: &[&Tracked<T>], shape: [u8; 2]) {
        let Sink::Snapshot { snapshot, lone } = &mut self.0 else { return };
        let place = [snapshot.images.len() as u32, arrays.len() as u32];
        snapshot.images.extend(arrays.iter().map(|array| if *lone { array.lone_image() } else { array.image() }));
        self.put(&[field_type as u8 | IMAGE_FLAG]);
        self.put_name(name);
        self.put(&((size_of_val(&place) + shape.len()) as u64).to_le_bytes());
        self.put(bytemuck::bytes_of(&place));
        self.put(&shape);
    }

    fn header(&mut self, field_type: FieldType, name: &str, payload_length: usize) {
        // A tick's hash takes a header for each column, and one piece costs it far less than four.
        let (mut whole, end) = ([0; 64], 5 + name.len());
        if end + 8 <= whole.len() && name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
            (whole[0], whole[1]) = (field_type as u8, name.len() as u8);
            whole[5..end].copy_from_slice(name.as_bytes());
            whole[end..end + 8].copy_from_slice(&(payload_length as u64).to_le_bytes());
            return self.put(&whole[..end + 8]);
        }
        self.put(&[field_type as u8]);
        self.put_name(name);
        self.put(&(payload_length as u64).to_le_bytes());
    }

    fn name_length(&self, name: &str) -> usize {
        match self.0 {
            Sink::Hash { .. } if !name.is_ascii() => folded_letters(name).map(char::len_utf8).sum(),
            _ => name.len(),
        }
    }

    fn put_name(&mut self, name: &str) {
        self.put(&(self.name_length(name) as u32).to_le_bytes());
        match &mut self.0 {
            Sink::Hash { hasher, .. } if !name.is_ascii() => {
                folded_letters(name).for_each(|letter| hasher.update(letter.encode_utf8(&mut [0; 4]).as_bytes()));
            }
            Sink::Hash { hasher, .. } if name.bytes().any(|byte| byte.is_ascii_uppercase()) => {
                with_folded(name, |folded| hasher.update(folded));
            }
            _ => self.put(name.as_bytes()),
        }
    }

    fn put_text(&mut self, text: &str) {
        self.put(&(text.len() as u32).to_le_bytes());
        self.put(text.as_bytes());
    }

    fn put(&mut self, piece: &[u8]) {
        match &mut self.0 {
            Sink::Bytes(bytes) => bytes.extend_from_slice(piece),
            Sink::Hash { hasher, .. } => hasher.update(piece),
            Sink::Snapshot { snapshot, .. } => snapshot.bytes.extend_from_slice(piece),
        }
    }
}

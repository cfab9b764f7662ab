use super::{FieldType, Scalar};
use crate::base::hash::Hasher;
use crate::base::names::{folded_letters, with_folded};

/// Writes state to memory or straight into a hash, allocating nothing of its own.
pub struct StateWriter<'a>(Sink<'a>);

enum Sink<'a> {
    Bytes(&'a mut Vec<u8>),
    Hash(&'a mut Hasher),
}

impl<'a> StateWriter<'a> {
    /// Appends to `bytes`.
    pub fn to_bytes(bytes: &'a mut Vec<u8>) -> Self {
        Self(Sink::Bytes(bytes))
    }

    /// Feeds `hasher`.
    pub fn to_hash(hasher: &'a mut Hasher) -> Self {
        Self(Sink::Hash(hasher))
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
        self.header(T::TYPE, name, size_of_val(values));
        self.put(bytemuck::cast_slice(values));
    }

    /// An array that does not lie in memory as one.
    pub fn values_from<T: Scalar>(&mut self, name: &str, mut values: impl ExactSizeIterator<Item = T>) {
        self.header(T::TYPE, name, values.len() * size_of::<T>());
        let mut block = [T::zeroed(); 1024];
        while values.len() > 0 {
            let count = values.len().min(block.len());
            block.iter_mut().zip(&mut values).for_each(|(slot, value)| *slot = value);
            self.put(bytemuck::cast_slice(&block[..count]));
        }
    }

    /// An array of bytes that lies in memory in pieces.
    pub fn joined<'p>(&mut self, name: &str, pieces: impl Iterator<Item = &'p [u8]> + Clone) {
        self.header(FieldType::U8, name, pieces.clone().map(<[u8]>::len).sum());
        pieces.for_each(|piece| self.put(piece));
    }

    /// A group whose fields have been written before.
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

    fn header(&mut self, field_type: FieldType, name: &str, payload_length: usize) {
        self.put(&[field_type as u8]);
        self.put_name(name);
        self.put(&(payload_length as u64).to_le_bytes());
    }

    fn name_length(&self, name: &str) -> usize {
        match self.0 {
            Sink::Hash(_) if !name.is_ascii() => folded_letters(name).map(char::len_utf8).sum(),
            _ => name.len(),
        }
    }

    fn put_name(&mut self, name: &str) {
        self.put(&(self.name_length(name) as u32).to_le_bytes());
        match &mut self.0 {
            Sink::Hash(hasher) if !name.is_ascii() => {
                folded_letters(name).for_each(|letter| hasher.update(letter.encode_utf8(&mut [0; 4]).as_bytes()));
            }
            Sink::Hash(hasher) if name.bytes().any(|byte| byte.is_ascii_uppercase()) => {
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
            Sink::Hash(hasher) => hasher.update(piece),
        }
    }
}

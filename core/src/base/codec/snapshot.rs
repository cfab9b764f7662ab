//! State that stays in memory, where large arrays are shared and not copied.

use std::cell::RefCell;

use super::reader::entries;
use super::{Shape, StateReader, StateWriter, Values};
use crate::base::tracked::{Image, Lists, Tracked};
use crate::base::{Result, codec::Scalar};

/// A written state whose tracked arrays are shared images. Taking one costs time in proportion to what has changed
/// since the last.
#[derive(Debug, Default)]
pub struct Snapshot {
    pub(super) bytes: Vec<u8>,
    pub(super) images: Vec<Image>,
    /// A number of its owner's, which is no part of the state.
    pub tag: u64,
}

impl Snapshot {
    /// Reads it.
    pub fn reader(&self) -> StateReader<'_> {
        StateReader { bytes: &self.bytes, images: Some(&self.images) }
    }

    /// About how many bytes it takes to keep this snapshot as well as an earlier one.
    pub fn size_beyond(&self, earlier: &Self) -> usize {
        let size =
            |(at, image): (usize, &Image)| earlier.images.get(at).map_or(image.size(), |it| image.size_beyond(it));
        self.bytes.len() + size_of_val(&self.images[..]) + self.images.iter().enumerate().map(size).sum::<usize>()
    }

    /// A copy in which `content` rewrites the group `name`, which is the only group that has images.
    pub fn with_group(&self, name: &str, content: impl Fn(&mut StateWriter<'_>)) -> Result<Self> {
        let mut changed = Self::default();
        let out = &mut StateWriter::to_snapshot(&mut changed);
        for field in self.reader().fields() {
            match field? {
                field if field.name == name => out.group(name, &content),
                field if field.field_type == super::FieldType::Group => out.written_group(field.name, field.payload),
                field => out.field(field.field_type, field.name, field.payload),
            }
        }
        Ok(changed)
    }

    /// The same state as plain bytes, for a file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let out = &mut StateWriter::to_bytes(&mut bytes);
        for field in entries(self.reader()) {
            let field = field?;
            match field.images() {
                None => out.field(field.field_type, field.name, field.payload),
                Some([image]) if field.is_memo() => with_bytes(image, |bytes| out.written_group(field.name, bytes)),
                Some([image]) => with_bytes(image, |bytes| out.field(field.field_type, field.name, bytes)),
                Some(images) => {
                    let mut lists = Lists::new(0);
                    lists.restore(images);
                    out.cells(field.name, Shape::of_image(field)?, lists.iter());
                }
            }
        }
        Ok(bytes)
    }
}

impl Clone for Snapshot {
    fn clone(&self) -> Self {
        Self { bytes: self.bytes.clone(), images: self.images.clone(), tag: self.tag }
    }

    fn clone_from(&mut self, source: &Self) {
        self.bytes.clone_from(&source.bytes);
        self.images.clone_from(&source.images);
        self.tag = source.tag;
    }
}

/// What [`StateWriter::tracked`] wrote: plain values in a file, and an image in a snapshot.
#[derive(Clone, Copy, Debug)]
pub enum SavedArray<'a, T> {
    /// Values from a file, which may be damaged or forged.
    Plain(Values<'a, T>),
    /// An earlier version of a tracked array, which needs no checks.
    Image(&'a Image),
}

impl<T: Scalar> SavedArray<'_, T> {
    /// How many cells there are.
    pub fn len(&self) -> usize {
        match self {
            Self::Plain(values) => values.len(),
            Self::Image(image) => image.size() / size_of::<T>(),
        }
    }

    /// Whether there is no cell.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Makes `array` hold these cells. Returns false if it is known to have held them already.
    pub fn copy_to(&self, array: &mut Tracked<T>) -> bool {
        match self {
            Self::Plain(values) => {
                array.copy_bytes(values.bytes());
                true
            }
            Self::Image(image) => array.restore(image),
        }
    }

    /// Whether `array` is known to hold these cells.
    pub fn is_in(&self, array: &Tracked<T>) -> bool {
        match self {
            Self::Plain(values) => values.equals(array),
            Self::Image(image) => array.is(image),
        }
    }

    /// Calls `read` with the cells as plain values. `read` must not call this again.
    pub fn with_values<R>(&self, read: impl FnOnce(Values<'_, T>) -> R) -> R {
        match self {
            Self::Plain(values) => read(*values),
            Self::Image(image) => with_bytes(image, |bytes| read(Values::new(bytes))),
        }
    }
}

fn with_bytes<R>(image: &Image, read: impl FnOnce(&[u8]) -> R) -> R {
    thread_local! {
        static WORDS: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
    }
    WORDS.with_borrow_mut(|words| {
        image.copy_to(words);
        let result = read(&bytemuck::cast_slice(words)[..image.size()]);
        // Keep a small buffer, which each rollback reuses, but free a large one, which only a save needs.
        words.clear();
        words.shrink_to(1 << 20);
        result
    })
}

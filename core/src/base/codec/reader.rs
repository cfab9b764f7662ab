use std::marker::PhantomData;

use super::{FieldType, IMAGE_FLAG, SavedArray, Scalar};
use crate::base::tracked::Image;
use crate::base::{Error, Result};
use crate::{error, refuse};

/// Reads the fields of one group by name. It validates all input, and does not allocate.
#[derive(Clone, Copy, Debug)]
pub struct StateReader<'a> {
    pub(super) bytes: &'a [u8],
    /// The snapshot's images, or `None` when reading a file.
    pub(super) images: Option<&'a [Image]>,
}

/// One field of a group.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its type, which is never `End`.
    pub field_type: FieldType,
    /// Its array or texts, or the fields of a group.
    pub payload: &'a [u8],
    is_image: bool,
    images: Option<&'a [Image]>,
}

/// An array in a state, which need not be aligned.
#[derive(Clone, Copy, Debug)]
pub struct Values<'a, T>(&'a [u8], PhantomData<T>);

impl<'a> StateReader<'a> {
    /// Reads what a [`StateWriter`](super::StateWriter) wrote.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, images: None }
    }

    /// Whether it reads a [`Snapshot`](super::Snapshot) rather than a file.
    pub fn is_snapshot(self) -> bool {
        self.images.is_some()
    }

    /// The fields in the order they were written. Stops after the first error.
    pub fn fields(self) -> impl Iterator<Item = Result<Field<'a>>> + Clone {
        self.taking(take_field)
    }

    fn taking(self, take: fn(&mut Self) -> Option<Field<'a>>) -> impl Iterator<Item = Result<Field<'a>>> + Clone {
        let mut rest = self;
        std::iter::from_fn(move || {
            let field = (!rest.bytes.is_empty()).then(|| take(&mut rest).ok_or_else(damaged))?;
            if field.is_err() {
                rest.bytes = &[];
            }
            Some(field)
        })
    }

    /// The field of that name, if there is one.
    pub fn find(self, name: &str) -> Result<Option<Field<'a>>> {
        self.fields().find(|field| field.as_ref().map_or(true, |field| field.name == name)).transpose()
    }

    /// The field of that name.
    pub fn field(self, name: &str) -> Result<Field<'a>> {
        self.find(name)?.ok_or_else(|| error!(Corrupt, "the saved state lacks `{name}`"))
    }

    /// A nested group.
    pub fn group(self, name: &str) -> Result<Self> {
        self.field(name)?.group()
    }

    /// One value.
    pub fn value<T: Scalar>(self, name: &str) -> Result<T> {
        only(name, self.values(name)?.iter())
    }

    /// An array.
    pub fn values<T: Scalar>(self, name: &str) -> Result<Values<'a, T>> {
        self.field(name)?.values()
    }

    /// An array that must have `count` elements.
    pub fn exactly<T: Scalar>(self, name: &str, count: usize) -> Result<Values<'a, T>> {
        match self.values(name)? {
            values if values.len() == count => Ok(values),
            values => refuse!(Corrupt, "the saved `{name}` has {} values in place of {count}", values.len()),
        }
    }

    /// A tracked array that must have `count` cells.
    pub fn array<T: Scalar>(self, name: &str, count: usize) -> Result<SavedArray<'a, T>> {
        match self.field(name)?.array_as(T::TYPE)? {
            array if array.len() == count => Ok(array),
            array => refuse!(Corrupt, "the saved `{name}` has {} values in place of {count}", array.len()),
        }
    }

    /// An array of bytes, borrowed from the input.
    pub fn bytes(self, name: &str) -> Result<&'a [u8]> {
        self.field(name)?.payload_of(FieldType::U8)
    }

    /// The byte range of the payload of every field of a type, at any depth.
    pub fn places_of(self, field_type: FieldType) -> Result<Vec<std::ops::Range<usize>>> {
        let mut places = Vec::new();
        let mut rest = self;
        while !rest.bytes.is_empty() {
            let field = take_entry(&mut rest).ok_or_else(damaged)?;
            let end = self.bytes.len() - rest.bytes.len();
            places.extend((field.field_type == field_type).then(|| end - field.payload.len()..end));
        }
        Ok(places)
    }

    /// One text.
    pub fn text(self, name: &str) -> Result<&'a str> {
        only(name, self.texts(name)?)
    }

    /// A list of texts.
    pub fn texts(self, name: &str) -> Result<impl Iterator<Item = &'a str> + Clone + use<'a>> {
        self.field(name)?.texts()
    }
}

impl<'a> Field<'a> {
    /// The field as a group.
    pub fn group(self) -> Result<StateReader<'a>> {
        self.payload_of(FieldType::Group).map(|bytes| StateReader { bytes, images: self.images })
    }

    /// The field as a tracked array of `field_type`, which is as wide as `T`.
    pub fn array_as<T: Scalar>(self, field_type: FieldType) -> Result<SavedArray<'a, T>> {
        match self.images() {
            Some([image]) if self.field_type == field_type => Ok(SavedArray::Image(image)),
            _ => self.payload_of(field_type).map(|bytes| SavedArray::Plain(Values::new(bytes))),
        }
    }

    /// The images that stand for the field in a snapshot.
    pub fn images(self) -> Option<&'a [Image]> {
        let place = self.payload.first_chunk::<8>().filter(|_| self.is_image)?;
        let [first, count]: [u32; 2] = bytemuck::pod_read_unaligned(place);
        self.images?.get(first as usize..)?.get(..count as usize)
    }

    /// The field as an array.
    pub fn values<T: Scalar>(self) -> Result<Values<'a, T>> {
        Ok(Values(self.payload_of(T::TYPE)?, PhantomData))
    }

    /// The field as a list of texts or of names.
    pub fn texts(self) -> Result<impl Iterator<Item = &'a str> + Clone + use<'a>> {
        let mut rest =
            self.payload_of(if self.field_type == FieldType::Names { self.field_type } else { FieldType::Texts })?;
        let mut unchecked = rest;
        while !unchecked.is_empty() {
            take_text(&mut unchecked).ok_or_else(damaged)?;
        }
        Ok(std::iter::from_fn(move || take_text(&mut rest)))
    }

    pub(super) fn payload_of(self, wanted: FieldType) -> Result<&'a [u8]> {
        if self.field_type != wanted || self.is_image {
            refuse!(Corrupt, "the saved `{}` is of type {:?} in place of {wanted:?}", self.name, self.field_type);
        }
        Ok(self.payload)
    }
}

impl<'a, T: Scalar> Values<'a, T> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self(bytes, PhantomData)
    }

    /// The elements' bytes.
    pub fn bytes(&self) -> &'a [u8] {
        self.0
    }

    /// How many elements there are.
    pub fn len(&self) -> usize {
        self.0.len() / size_of::<T>()
    }

    /// Whether there is no element.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The elements.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = T> + Clone + use<'a, T> {
        self.0.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// Whether `other` has the same bits.
    pub fn equals(&self, other: &[T]) -> bool {
        self.0 == bytemuck::cast_slice::<T, u8>(other)
    }

    /// Replaces the content of `target`, at the speed of a copy.
    pub fn copy_to(&self, target: &mut Vec<T>) {
        target.resize(self.len(), T::zeroed());
        bytemuck::cast_slice_mut(target).copy_from_slice(self.0);
    }
}

fn damaged() -> Error {
    error!(Corrupt, "the saved state is cut short or damaged")
}

fn only<T>(name: &str, mut values: impl Iterator<Item = T>) -> Result<T> {
    match (values.next(), values.next()) {
        (Some(value), None) => Ok(value),
        _ => refuse!(Corrupt, "the saved `{name}` should hold one value"),
    }
}

fn take_array<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}

fn take_text<'a>(rest: &mut &'a [u8]) -> Option<&'a str> {
    let length = u32::from_le_bytes(take_array(rest)?);
    std::str::from_utf8(rest.split_off(..length as usize)?).ok()
}

/// Iterates over every field and group marker, at any depth.
pub(super) fn entries(state: StateReader<'_>) -> impl Iterator<Item = Result<Field<'_>>> {
    state.taking(take_entry)
}

/// Takes the next field or group marker. A group's content is left in `state`.
fn take_entry<'a>(state: &mut StateReader<'a>) -> Option<Field<'a>> {
    let (rest, images) = (&mut state.bytes, state.images);
    let tag = *rest.split_off_first()?;
    let is_image = images.is_some() && tag & IMAGE_FLAG != 0;
    let field_type = FieldType::from_tag(if is_image { tag ^ IMAGE_FLAG } else { tag })?;
    let name = take_text(rest)?;
    let length = usize::try_from(u64::from_le_bytes(take_array(rest)?)).ok()?;
    let payload = rest.split_off(..length)?;
    let field = Field { name, field_type, payload, is_image, images };
    (is_image || length.is_multiple_of(field_type.width())).then_some(field)
}

fn take_field<'a>(rest: &mut StateReader<'a>) -> Option<Field<'a>> {
    let mut field = take_entry(rest).filter(|field| field.field_type != FieldType::End)?;
    let inside = rest.bytes;
    let mut depth = usize::from(field.field_type == FieldType::Group);
    while depth > 0 {
        field.payload = &inside[..inside.len() - rest.bytes.len()];
        match take_entry(rest)?.field_type {
            FieldType::Group => depth += 1,
            FieldType::End => depth -= 1,
            _ => {}
        }
    }
    Some(field)
}

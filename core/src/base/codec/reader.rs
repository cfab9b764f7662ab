use std::marker::PhantomData;

use super::{FieldType, Scalar};
use crate::base::{Error, Result};
use crate::{error, refuse};

/// Reads the fields of one group by name, trusting nothing and allocating nothing.
#[derive(Clone, Copy, Debug)]
pub struct StateReader<'a>(&'a [u8]);

/// One field of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its type, which is never `End`.
    pub field_type: FieldType,
    /// Its array or texts, or the fields of a group.
    pub payload: &'a [u8],
}

/// An array in a state, which need not be aligned.
#[derive(Clone, Copy, Debug)]
pub struct Values<'a, T>(&'a [u8], PhantomData<T>);

impl<'a> StateReader<'a> {
    /// Reads what a [`StateWriter`](super::StateWriter) wrote.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// The fields in the order they were written. Stops after the first error.
    pub fn fields(self) -> impl Iterator<Item = Result<Field<'a>>> + Clone {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let field = (!rest.is_empty()).then(|| take_field(&mut rest).ok_or_else(damaged))?;
            if field.is_err() {
                rest = &[];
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

    /// An array of bytes, where it lies.
    pub fn bytes(self, name: &str) -> Result<&'a [u8]> {
        self.field(name)?.payload_of(FieldType::U8)
    }

    /// Where the payload of every field of a type lies in the bytes, however deep its group.
    pub fn places_of(self, field_type: FieldType) -> Result<Vec<std::ops::Range<usize>>> {
        let mut places = Vec::new();
        let mut rest = self.0;
        while !rest.is_empty() {
            let field = take_entry(&mut rest).ok_or_else(damaged)?;
            let end = self.0.len() - rest.len();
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
        self.payload_of(FieldType::Group).map(StateReader)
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

    fn payload_of(self, wanted: FieldType) -> Result<&'a [u8]> {
        if self.field_type != wanted {
            refuse!(Corrupt, "the saved `{}` is of type {:?} in place of {wanted:?}", self.name, self.field_type);
        }
        Ok(self.payload)
    }
}

impl<'a, T: Scalar> Values<'a, T> {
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

/// One field or marker, without what a group holds.
fn take_entry<'a>(rest: &mut &'a [u8]) -> Option<Field<'a>> {
    let field_type = FieldType::from_tag(*rest.split_off_first()?)?;
    let name = take_text(rest)?;
    let length = usize::try_from(u64::from_le_bytes(take_array(rest)?)).ok()?;
    let payload = rest.split_off(..length)?;
    length.is_multiple_of(field_type.width()).then_some(Field { name, field_type, payload })
}

fn take_field<'a>(rest: &mut &'a [u8]) -> Option<Field<'a>> {
    let mut field = take_entry(rest).filter(|field| field.field_type != FieldType::End)?;
    let inside = *rest;
    let mut depth = usize::from(field.field_type == FieldType::Group);
    while depth > 0 {
        field.payload = &inside[..inside.len() - rest.len()];
        match take_entry(rest)?.field_type {
            FieldType::Group => depth += 1,
            FieldType::End => depth -= 1,
            _ => {}
        }
    }
    Some(field)
}

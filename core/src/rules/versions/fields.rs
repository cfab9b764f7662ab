//! One level of a saved state, taken apart so that its fields can be renamed, dropped and replaced.

use std::borrow::Cow;

use crate::base::codec::{FieldType, StateReader, StateWriter};
use crate::base::{Result, names};
use crate::error;

#[derive(Clone)]
pub struct Field<'a> {
    pub name: String,
    pub field_type: FieldType,
    pub payload: Cow<'a, [u8]>,
}

pub struct Fields<'a>(pub Vec<Field<'a>>);

pub fn bytes_of(write: impl FnOnce(&mut StateWriter<'_>)) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut StateWriter::to_bytes(&mut bytes));
    bytes
}

pub fn group(name: &str, fields: Vec<u8>) -> Field<'static> {
    Field { name: name.into(), field_type: FieldType::Group, payload: fields.into() }
}

impl<'a> Fields<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let fields = StateReader::new(bytes).fields();
        fields
            .map(|field| {
                field.map(|it| Field { name: it.name.into(), field_type: it.field_type, payload: it.payload.into() })
            })
            .collect::<Result<_>>()
            .map(Self)
    }

    pub fn bytes(&self) -> Vec<u8> {
        bytes_of(|out| {
            for Field { name, field_type, payload } in &self.0 {
                match field_type {
                    FieldType::Group => out.written_group(name, payload),
                    _ => out.pieces(*field_type, name, [&**payload].into_iter()),
                }
            }
        })
    }

    pub fn find(&self, name: &str) -> Option<&Field<'a>> {
        self.0.iter().find(|field| names::same(&field.name, name))
    }

    /// A copy of the fields of a group.
    pub fn group(&self, name: &str) -> Result<Fields<'a>> {
        let field = self.find(name).filter(|field| field.field_type == FieldType::Group);
        match &field.ok_or_else(|| error!(Corrupt, "the saved state lacks `{name}`"))?.payload {
            Cow::Borrowed(bytes) => Self::read(bytes),
            Cow::Owned(bytes) => Fields::read(bytes).map(Fields::into_owned),
        }
    }

    fn into_owned(self) -> Fields<'static> {
        Fields(
            self.0
                .into_iter()
                .map(|Field { name, field_type, payload }| Field {
                    name,
                    field_type,
                    payload: payload.into_owned().into(),
                })
                .collect(),
        )
    }

    /// The numbers of a field, or none if it has no such.
    pub fn numbers(&self, name: &str) -> Vec<i64> {
        let field = self
            .find(name)
            .filter(|field| !matches!(field.field_type, FieldType::Group | FieldType::Texts | FieldType::Names));
        field
            .into_iter()
            .flat_map(|it| it.payload.chunks_exact(it.field_type.width()).map(|cell| it.field_type.lane(cell)))
            .collect()
    }

    /// Takes the fields that `write` writes, in place of those of their names.
    pub fn put(&mut self, write: impl FnOnce(&mut StateWriter<'_>)) -> Result<()> {
        Fields::read(&bytes_of(write))?.into_owned().0.into_iter().for_each(|field| self.replace(field));
        Ok(())
    }

    pub fn put_group(&mut self, name: &str, fields: Vec<u8>) {
        self.replace(group(name, fields));
    }

    fn replace(&mut self, field: Field<'a>) {
        match self.0.iter_mut().find(|old| names::same(&old.name, &field.name)) {
            Some(old) => *old = field,
            None => self.0.push(field),
        }
    }
}

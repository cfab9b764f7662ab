//! Reads into the host's own types: one value, a column, or the members of a struct.

use std::sync::Arc;

use super::flat::tag;
use super::{FieldId, Knowledge, Value};
use crate::base::{BeingId, Error, Output, Result};
use crate::{error, refuse};

/// A number type of the host.
///
/// The integer types take whole numbers that fit, and `true` or `false` as 1 or 0. `U32` also takes a reference,
/// as its being's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Scalar {
    U8,
    U16,
    U32,
    U64,
    I32,
    I64,
    F32,
    F64,
    Fixed,
}

impl Scalar {
    /// Its size in bytes.
    pub fn width(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 | Self::Fixed => 8,
        }
    }

    /// A value as this type, in the low bytes of the result.
    #[inline]
    pub fn bits_of(self, value: Value<'_>) -> Option<u64> {
        let whole = |least: i64, most: i64| {
            let whole = value.as_int().or_else(|| value.as_bool().map(i64::from))?;
            (least..=most).contains(&whole).then_some(whole as u64)
        };
        match self {
            Self::U32 if matches!(value.node.tag, tag::REF | tag::LINK) => value.as_being().map(|being| being.0.into()),
            Self::U8 => whole(0, u8::MAX.into()),
            Self::U16 => whole(0, u16::MAX.into()),
            Self::U32 => whole(0, u32::MAX.into()),
            Self::U64 => whole(0, i64::MAX),
            Self::I32 => whole(i32::MIN.into(), i32::MAX.into()),
            Self::I64 => whole(i64::MIN, i64::MAX),
            Self::F32 => value.as_f32().map(|float| float.to_bits().into()),
            Self::F64 => value.as_float().map(f64::to_bits),
            Self::Fixed => value.as_fixed().map(|fixed| fixed.to_bits() as u64),
        }
    }

    /// The type's name, for a message.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::U8 => "a whole number from 0 to 255",
            Self::U16 => "a whole number from 0 to 65535",
            Self::U32 => "a reference or an unsigned 32-bit whole number",
            Self::U64 => "a whole number from 0 up",
            Self::I32 => "a 32-bit whole number",
            Self::I64 => "a whole number",
            Self::F32 => "a number that fits a 32-bit float",
            Self::F64 => "a number",
            Self::Fixed => "a number in fixed point's range",
        }
    }
}

impl Value<'_> {
    /// Any number in an `f32`'s range, rounded once from what is stored.
    #[inline]
    pub fn as_f32(self) -> Option<f32> {
        match self.node.tag {
            tag::INT => Some(self.node.data as i64 as f32),
            tag::FIXED => self.as_fixed().map(|fixed| fixed.to_f32()),
            _ => self.as_float().map(|float| float as f32).filter(|float| float.is_finite()),
        }
    }
}

impl Knowledge {
    /// A being's value for a field, or the whole being for [`FieldId::NONE`]. The refusal says what is missing.
    #[inline]
    pub fn require(&self, being: BeingId, field: FieldId) -> Result<Value<'_>> {
        let whole = || self.being(being).filter(|_| field == FieldId::NONE);
        self.get(being, field).or_else(whole).ok_or_else(|| self.absence(being, field))
    }

    /// A being's number, flag or reference, by way of `convert`, which takes what `wanted` says: "a number".
    ///
    /// `convert` may only use the value's `as_` methods.
    #[inline(always)]
    pub fn read<T>(
        &self,
        being: BeingId,
        field: FieldId,
        wanted: &str,
        convert: impl Fn(Value<'_>) -> Option<T> + Copy,
    ) -> Result<T> {
        match self.read_cell(being, field, convert) {
            Some(value) => Ok(value),
            None => self.read_node(being, field, wanted, convert),
        }
    }

    #[inline(always)]
    fn read_cell<T>(&self, being: BeingId, field: FieldId, convert: impl Fn(Value<'_>) -> Option<T>) -> Option<T> {
        convert(Value { knowledge: self, node: &self.cell(being, field)? })
    }

    /// Like [`read`](Self::read), for any kind of value.
    #[inline(never)]
    pub fn read_node<'a, T>(
        &'a self,
        being: BeingId,
        field: FieldId,
        wanted: &str,
        convert: impl FnOnce(Value<'a>) -> Option<T>,
    ) -> Result<T> {
        self.get(being, field).and_then(convert).ok_or_else(|| self.misfit(being, field, wanted))
    }

    /// Like [`read`](Self::read) for a host's type, and gives nothing if the being lacks the field.
    #[inline]
    pub fn read_optional(&self, being: BeingId, field: FieldId, scalar: Scalar) -> Result<Option<u64>> {
        if let Some(bits) = self.read_cell(being, field, |value| scalar.bits_of(value)) {
            return Ok(Some(bits));
        }
        match self.get(being, field) {
            Some(value) => scalar.bits_of(value).map(Some).ok_or_else(|| self.misfit(being, field, scalar.phrase())),
            None if self.being(being).is_some() => Ok(None),
            None => Err(self.absence(being, field)),
        }
    }

    #[cold]
    fn absence(&self, being: BeingId, field: FieldId) -> Error {
        match (self.being_name(being), self.field_path(field)) {
            (None, _) => error!(NotFound, "there is no being with id {}", being.0),
            (_, None) => error!(NotFound, "there is no field with id {}", field.0),
            (Some(name), Some(path)) => error!(NotFound, "`{name}` has no `{path}`"),
        }
    }

    #[cold]
    fn misfit(&self, being: BeingId, field: FieldId, wanted: &str) -> Error {
        let Some(value) = self.get(being, field) else { return self.absence(being, field) };
        let (name, path) = (self.being_name(being).unwrap_or_default(), self.field_path(field).unwrap_or_default());
        error!(WrongType, "`{name}.{path}` is {}, not {wanted}", value.describe())
    }
}

/// What a [`Binding`] writes, and what it does when a being lacks the field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// The value; a being without one is refused.
    Required,
    /// The value; without one, the member stays as it is.
    Optional,
    /// The value's id, or 0, for text, lists and objects.
    ValueId,
}

/// One member of a host's struct.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    /// The field that fills it. Unless it is required it may be none, which no being has.
    pub field: FieldId,
    /// Its type.
    pub scalar: Scalar,
    /// Its offset in bytes.
    pub offset: usize,
    /// What is written.
    pub presence: Presence,
}

/// How to fill a host's struct from a being.
#[derive(Debug)]
pub struct Layout {
    knowledge: Arc<Knowledge>,
    bindings: Vec<Binding>,
    size: usize,
}

impl Layout {
    /// Checks that the fields exist and that no two members overlap.
    pub fn new(knowledge: Arc<Knowledge>, mut bindings: Vec<Binding>) -> Result<Self> {
        bindings.sort_by_key(|binding| binding.offset);
        let mut size = 0;
        for &Binding { field, scalar, offset, presence } in &bindings {
            if field.0 > knowledge.field_count() || (field == FieldId::NONE && presence == Presence::Required) {
                refuse!(NotFound, "there is no field with id {}", field.0);
            } else if presence == Presence::ValueId && scalar != Scalar::U32 {
                refuse!(
                    InvalidArgument,
                    "the member at offset {offset} holds a value's id, so it must be a 32-bit unsigned"
                );
            } else if offset < size {
                refuse!(InvalidArgument, "the member at offset {offset} overlaps the one before it");
            }
            size = offset.saturating_add(scalar.width());
        }
        Ok(Self { knowledge, bindings, size })
    }

    /// Fills one struct for each being, `stride` bytes apart. A refusal writes nothing.
    pub fn read<'a>(&self, beings: &[BeingId], structs: impl Into<Output<'a, u8>>, stride: usize) -> Result<()> {
        let (size, mut structs) = (self.size, structs.into());
        if stride < size.max(1) || structs.room() / stride < beings.len() {
            refuse!(InvalidArgument, "the layout takes {size} bytes, and the structs are {stride} bytes apart");
        }
        for &being in beings {
            self.knowledge.require(being, FieldId::NONE)?;
            self.bindings.iter().try_for_each(|binding| self.member(being, binding).map(drop))?;
        }
        for (index, &being) in beings.iter().enumerate() {
            for binding in &self.bindings {
                let Some(bits) = self.member(being, binding)? else { continue };
                let (member, bytes) = (index * stride + binding.offset, bits.to_le_bytes());
                // With a constant length, each copy compiles to one store.
                match binding.scalar.width() {
                    1 => structs.copy(member, &bytes[..1]),
                    2 => structs.copy(member, &bytes[..2]),
                    4 => structs.copy(member, &bytes[..4]),
                    _ => structs.copy(member, &bytes),
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn member(&self, being: BeingId, &Binding { field, scalar, presence, .. }: &Binding) -> Result<Option<u64>> {
        let knowledge = &*self.knowledge;
        match presence {
            Presence::Required => knowledge.read(being, field, scalar.phrase(), |it| scalar.bits_of(it)).map(Some),
            Presence::Optional => knowledge.read_optional(being, field, scalar),
            Presence::ValueId => Ok(Some(knowledge.get(being, field).map_or(0, |value| value.id().0.into()))),
        }
    }
}

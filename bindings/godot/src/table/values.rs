//! Converts between a script's values and the numbers that cells, items and keys hold.

use std::sync::Arc;

use godot::prelude::*;
use keel_core::base::{Fixed, Result};
use keel_core::table::{ColumnType, Values, ValuesMut};
use keel_core::time::Calendar;
use keel_core::{error, refuse};

use super::KeelTable;
use crate::bridge::{Any, Numbers, fixed};
use crate::time::KeelDate;

/// Numbers on their way to or from the core.
pub enum Buffer {
    Ints(Vec<i64>),
    Fixed(Vec<Fixed>),
    Floats(Vec<f64>),
}

impl Buffer {
    /// Room to read so many values of a type.
    pub fn new(kind: ColumnType, count: usize) -> Self {
        match kind {
            ColumnType::Fixed => Self::Floats(vec![0.0; count]),
            _ => Self::Ints(vec![0; count]),
        }
    }

    pub fn values(&self) -> Values<'_> {
        match self {
            Self::Ints(values) => Values::I64(values),
            Self::Fixed(values) => Values::Fixed(values),
            Self::Floats(values) => Values::F64(values),
        }
    }

    pub fn room(&mut self) -> ValuesMut<'_> {
        match self {
            Self::Ints(values) => values.as_mut_slice().into(),
            Self::Fixed(values) => values.as_mut_slice().into(),
            Self::Floats(values) => values.as_mut_slice().into(),
        }
    }
}

impl KeelTable {
    /// One value of a type, or any array of them.
    pub fn buffer(&self, kind: ColumnType, given: &Any, what: &str) -> Result<Buffer> {
        if matches!(kind, ColumnType::Bool | ColumnType::Date | ColumnType::Being) {
            let items = match given.0.get_type() {
                VariantType::BOOL | VariantType::OBJECT | VariantType::STRING | VariantType::STRING_NAME => {
                    Some(vec![given.clone()])
                }
                VariantType::PACKED_STRING_ARRAY => {
                    Some(given.0.to::<PackedStringArray>().as_slice().iter().map(|it| Any(it.to_variant())).collect())
                }
                _ => given.items(),
            };
            if let Some(items) = items {
                return items.iter().map(|item| self.whole(kind, item, what)).collect::<Result<_>>().map(Buffer::Ints);
            }
        }
        Ok(match given.numbers(what)? {
            Numbers::Ints(values) => Buffer::Ints(values),
            // The core takes floats only into signals.
            Numbers::Floats(values) if kind == ColumnType::Fixed => {
                Buffer::Fixed(values.into_iter().map(fixed).collect::<Result<_>>()?)
            }
            Numbers::Floats(values) => Buffer::Floats(values),
        })
    }

    /// The keys and the values of a `Dictionary`.
    pub(super) fn entries(&self, key: ColumnType, value: ColumnType, given: &Any) -> Result<(Buffer, Buffer)> {
        let entries = given.entries().ok_or_else(|| given.mismatch("a map", "a Dictionary"))?;
        let (keys, values): (VarArray, VarArray) = entries.into_iter().map(|(key, value)| (key.0, value.0)).unzip();
        let (keys, values) = (Any(keys.to_variant()), Any(values.to_variant()));
        Ok((self.buffer(key, &keys, "the keys")?, self.buffer(value, &values, "the values")?))
    }

    /// Values that were read, as an array of their script type.
    pub(super) fn array(&self, kind: ColumnType, read: Buffer) -> Result<AnyArray> {
        Ok(match (read, kind) {
            (Buffer::Ints(cells), ColumnType::Bool) => {
                Array::from_iter(cells.iter().map(|&cell| cell != 0)).upcast_any_array()
            }
            (Buffer::Ints(cells), ColumnType::Date) => {
                cells.into_iter().map(|hours| self.date(hours)).collect::<Result<Array<_>>>()?.upcast_any_array()
            }
            (Buffer::Ints(cells), _) => Array::from_iter(cells).upcast_any_array(),
            (Buffer::Fixed(cells), _) => Array::from_iter(cells.into_iter().map(Fixed::to_f64)).upcast_any_array(),
            (Buffer::Floats(cells), _) => Array::from_iter(cells).upcast_any_array(),
        })
    }

    pub(super) fn date(&self, hours: i64) -> Result<Gd<KeelDate>> {
        let calendar = self.context.borrow().calendar.clone().unwrap_or_else(Calendar::standard);
        Ok(KeelDate::wrap(&calendar, calendar.to_date(hours)?))
    }

    fn whole(&self, kind: ColumnType, given: &Any, what: &str) -> Result<i64> {
        match (kind, given.0.get_type()) {
            (_, VariantType::INT) => Ok(given.0.to()),
            (ColumnType::Bool, VariantType::BOOL) => Ok(given.0.to::<bool>().into()),
            (ColumnType::Bool, _) => Err(given.mismatch(what, "true or false")),
            (ColumnType::Date, _) => self.hours(given),
            _ => Ok(given
                .id("a being", |name| match self.table.knowledge() {
                    Some(knowledge) => Ok(knowledge.require_being(name)?.0),
                    None => refuse!(WrongState, "`{name}` is a name, and this table is in no world with knowledge"),
                })?
                .into()),
        }
    }

    fn hours(&self, date: &Any) -> Result<i64> {
        let mut context = self.context.borrow_mut();
        if let Ok(date) = date.0.try_to::<Gd<KeelDate>>() {
            context.calendar.get_or_insert_with(|| Arc::clone(&date.bind().calendar));
        }
        let no_calendar = || error!(WrongType, "this table is in no world, so it needs a KeelDate to know a calendar");
        let calendar = context.calendar.as_ref().ok_or_else(no_calendar)?;
        calendar.to_hours(KeelDate::argument(date, calendar)?)
    }
}

//! The values that hosts and rules give each other, and their form as bytes.
//!
//! Each is a head of 16 bytes: its type and a count (4 bytes each) and a number (8), little-endian. The UTF-8 of a
//! text follows its head, then a zero, then zeros up to a multiple of 16. The items of a list follow likewise, and
//! the keys and values of a map in turn. Events and waiting actions are saved so, and so this never changes.

use std::fmt;

use crate::base::{BeingId, Fixed, Result};
use crate::knowledge::Knowledge;
pub use crate::knowledge::outline::ValueType;
use crate::time::Calendar;
use crate::{error, refuse};

const HEAD: usize = 16;
/// How deep the lists and maps of a host's value nest.
pub const MOST_VALUE_DEPTH: usize = 16;

/// An argument, a result, or a part of one.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// No value. As an argument it stands for `none`.
    #[default]
    Nothing,
    /// A whole number. As an argument it may also be the id of a row or a being.
    Int(i64),
    /// Fixed point.
    Fixed(Fixed),
    /// True or false.
    Bool(bool),
    /// Text. As an argument it may also be a being's name.
    Text(String),
    /// Hours since the start of year 1.
    Date(i64),
    /// The id of a row, or 0 for none.
    Row(u32),
    /// A being, or none.
    Being(BeingId),
    /// Items in order.
    List(Vec<Self>),
    /// Keys with their values. An explanation is a map whose keys are texts.
    Map(Vec<(Self, Self)>),
}

pub(super) fn write_head(kind: ValueType, count: usize, number: i64, out: &mut Vec<u8>) {
    out.extend((kind as u32).to_le_bytes());
    out.extend((count as u32).to_le_bytes());
    out.extend(number.to_le_bytes());
}

pub(super) fn write_text(text: &str, out: &mut Vec<u8>) {
    write_head(ValueType::Text, text.len(), 0, out);
    out.extend_from_slice(text.as_bytes());
    out.resize(out.len() + HEAD - text.len() % HEAD, 0);
}

impl Value {
    /// What it is.
    pub fn value_type(&self) -> ValueType {
        match self {
            Self::Nothing => ValueType::Nothing,
            Self::Int(_) => ValueType::Int,
            Self::Fixed(_) => ValueType::Fixed,
            Self::Bool(_) => ValueType::Bool,
            Self::Text(_) => ValueType::Text,
            Self::Date(_) => ValueType::Date,
            Self::Row(_) => ValueType::Row,
            Self::Being(_) => ValueType::Being,
            Self::List(_) => ValueType::List,
            Self::Map(_) => ValueType::Map,
        }
    }

    /// A map with these names for its keys.
    pub fn record<const N: usize>(fields: [(&str, Self); N]) -> Self {
        Self::Map(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }

    /// The value under a name in such a map.
    pub fn get(&self, name: &str) -> Option<&Self> {
        let Self::Map(entries) = self else { return None };
        entries.iter().find(|entry| matches!(&entry.0, Self::Text(key) if key == name)).map(|entry| &entry.1)
    }

    /// Gives each being in it another id.
    pub(crate) fn map_beings(&mut self, new_id: &mut impl FnMut(BeingId) -> BeingId) {
        match self {
            Self::Being(being) if being.0 != 0 => *being = new_id(*being),
            Self::List(items) => items.iter_mut().for_each(|item| item.map_beings(new_id)),
            Self::Map(entries) => {
                entries.iter_mut().flat_map(|(key, value)| [key, value]).for_each(|part| part.map_beings(new_id));
            }
            _ => {}
        }
    }

    /// Appends its bytes.
    pub fn write(&self, out: &mut Vec<u8>) {
        let (count, number) = match *self {
            Self::Text(ref text) => return write_text(text, out),
            Self::Nothing => (0, 0),
            Self::Int(number) | Self::Date(number) => (0, number),
            Self::Fixed(number) => (0, number.to_bits()),
            Self::Bool(is_true) => (0, is_true.into()),
            Self::Row(id) | Self::Being(BeingId(id)) => (0, id.into()),
            Self::List(ref items) => (items.len(), 0),
            Self::Map(ref entries) => (entries.len(), 0),
        };
        write_head(self.value_type(), count, number, out);
        match self {
            Self::List(items) => items.iter().for_each(|item| item.write(out)),
            Self::Map(entries) => entries.iter().flat_map(|(key, value)| [key, value]).for_each(|part| part.write(out)),
            _ => {}
        }
    }

    /// Reads bytes that hold one value and no more.
    pub fn read(mut bytes: &[u8]) -> Result<Self> {
        let value = Self::read_from(&mut bytes, 0)?;
        if !bytes.is_empty() {
            refuse!(InvalidArgument, "{} bytes are left over after the value", bytes.len());
        }
        Ok(value)
    }

    fn read_from(bytes: &mut &[u8], depth: usize) -> Result<Self> {
        let cut_short = || error!(InvalidArgument, "the bytes of a value are cut short");
        let [head, number]: [[u8; 8]; 2] = bytemuck::pod_read_unaligned(bytes.split_off(..HEAD).ok_or_else(cut_short)?);
        let (head, number) = (u64::from_le_bytes(head), i64::from_le_bytes(number));
        let (count, id) =
            ((head >> 32) as usize, || u32::try_from(number).map_err(|_| error!(InvalidArgument, "{number} is no id")));
        let mut inner = || match depth < MOST_VALUE_DEPTH {
            true => Self::read_from(bytes, depth + 1),
            false => refuse!(LimitExceeded, "a value nests at most {MOST_VALUE_DEPTH} lists or maps"),
        };
        Ok(match head as u32 {
            0 => Self::Nothing,
            1 => Self::Int(number),
            2 => Self::Fixed(Fixed::from_bits(number)),
            3 => Self::Bool(number != 0),
            4 => {
                let text = bytes.split_off(..(count | (HEAD - 1)).saturating_add(1)).ok_or_else(cut_short)?;
                Self::Text(
                    str::from_utf8(&text[..count])
                        .map_err(|_| error!(InvalidArgument, "the text of a value is not UTF-8"))?
                        .into(),
                )
            }
            5 => Self::Date(number),
            6 => Self::Row(id()?),
            7 => Self::Being(BeingId(id()?)),
            8 => Self::List((0..count).map(|_| inner()).collect::<Result<_>>()?),
            9 => Self::Map((0..count).map(|_| Ok((inner()?, inner()?))).collect::<Result<_>>()?),
            other => refuse!(InvalidArgument, "{other} is no type of value"),
        })
    }

    /// As rules insert it in a text, and as `keel run` prints it.
    pub fn shown<'a>(&'a self, knowledge: &'a Knowledge, calendar: &'a Calendar) -> impl fmt::Display + 'a {
        fmt::from_fn(move |out| self.show(knowledge, calendar, out))
    }

    fn show(&self, knowledge: &Knowledge, calendar: &Calendar, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing | Self::Row(0) => out.write_str("none"),
            Self::Int(number) => write!(out, "{number}"),
            Self::Fixed(number) => {
                let millionths = (u128::from(number.to_bits().unsigned_abs()) * 1_000_000 + (1 << 31)) >> 32;
                write!(
                    out,
                    "{}{}",
                    if number.to_bits() < 0 && millionths > 0 { "-" } else { "" },
                    millionths / 1_000_000
                )?;
                let (mut fraction, mut places) = (millionths % 1_000_000, 6);
                while fraction > 0 && fraction % 10 == 0 {
                    (fraction, places) = (fraction / 10, places - 1);
                }
                if fraction > 0 { write!(out, ".{fraction:0places$}") } else { Ok(()) }
            }
            Self::Bool(is_true) => write!(out, "{is_true}"),
            Self::Text(text) => out.write_str(text),
            Self::Date(hours) => match calendar.to_date(*hours) {
                Ok(date) => write!(out, "{}-{}-{}", date.year, date.month, date.day),
                Err(_) => out.write_str("beyond the calendar"),
            },
            Self::Row(id) => write!(out, "{id}"),
            Self::Being(being) => out.write_str(knowledge.being_name(*being).unwrap_or("none")),
            Self::List(items) => Self::show_all(items.iter().map(|item| (None, item)), knowledge, calendar, out),
            Self::Map(entries) => {
                Self::show_all(entries.iter().map(|(key, value)| (Some(key), value)), knowledge, calendar, out)
            }
        }
    }

    fn show_all<'a>(
        entries: impl Iterator<Item = (Option<&'a Self>, &'a Self)>,
        knowledge: &Knowledge,
        calendar: &Calendar,
        out: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        out.write_str("[")?;
        for (index, (key, value)) in entries.enumerate() {
            out.write_str(if index > 0 { ", " } else { "" })?;
            key.into_iter()
                .try_for_each(|key| key.show(knowledge, calendar, out).and_then(|()| out.write_str(": ")))?;
            value.show(knowledge, calendar, out)?;
        }
        out.write_str("]")
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

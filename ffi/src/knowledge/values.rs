use std::ffi::c_char;

use keel_core::base::{BeingId, Result};
use keel_core::knowledge::{FieldId, Kind, Knowledge, Value, ValueId};
use keel_core::{error, refuse};

use super::names::check_field;
use super::{KNOWLEDGE, KeelKnowledge, LAST_READ};
use crate::KeelFixed;
use crate::abi::{KeelStatus, Out, OutStruct, TextBuffer, growable, text};

/// `null`, which only a list can hold.
pub const KEEL_VALUE_NULL: u32 = 1;
/// True or false.
pub const KEEL_VALUE_BOOL: u32 = 2;
/// A whole number of 64 bits.
pub const KEEL_VALUE_INT: u32 = 3;
/// A `double`.
pub const KEEL_VALUE_FLOAT: u32 = 4;
/// Fixed point.
pub const KEEL_VALUE_FIXED: u32 = 5;
/// A string, or one of an enum's values.
pub const KEEL_VALUE_STRING: u32 = 6;
/// A reference to a being.
pub const KEEL_VALUE_REF: u32 = 7;
/// Items in order.
pub const KEEL_VALUE_LIST: u32 = 8;
/// Items under keys.
pub const KEEL_VALUE_OBJECT: u32 = 9;

/// A value's text, or the name that a reference stands for.
pub const KEEL_VALUE_TEXT_CONTENT: u32 = 0;
/// The key that a value stands under; nothing for a list's item.
pub const KEEL_VALUE_TEXT_KEY: u32 = 1;
/// The whole value as JSON, with references as names.
pub const KEEL_VALUE_TEXT_JSON: u32 = 2;

/// One value. A member that does not apply to it is zero.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelValueInfo {
    /// `sizeof(KeelValueInfo)`.
    pub struct_size: u32,
    /// A `KEEL_VALUE_NULL` to `KEEL_VALUE_OBJECT`.
    pub kind: u32,
    /// A whole number, or 1 for true.
    pub as_int: i64,
    /// Any number.
    pub as_float: f64,
    /// Any number in fixed point's range.
    pub as_fixed: KeelFixed,
    /// The being that a reference or a text names.
    pub as_being: u32,
    /// How many items a list or an object has.
    pub item_count: u32,
    /// The value id of the first item. The others have the ids that follow, in order.
    pub first_item: u32,
    /// A flag: it is a number that `as_int` holds exactly.
    pub is_whole: u32,
}
growable!(KeelValueInfo);

pub(super) fn kind_number(kind: Kind) -> u32 {
    match kind {
        Kind::Null => KEEL_VALUE_NULL,
        Kind::Bool => KEEL_VALUE_BOOL,
        Kind::Int => KEEL_VALUE_INT,
        Kind::Float => KEEL_VALUE_FLOAT,
        Kind::Fixed => KEEL_VALUE_FIXED,
        Kind::Text => KEEL_VALUE_STRING,
        Kind::Ref => KEEL_VALUE_REF,
        Kind::List => KEEL_VALUE_LIST,
        Kind::Object => KEEL_VALUE_OBJECT,
    }
}

pub(super) fn check_value(knowledge: &Knowledge, value: u32) -> Result<Value<'_>> {
    knowledge.value(ValueId(value)).ok_or_else(|| error!(NotFound, "there is no value with id {value}"))
}

#[inline(always)]
unsafe fn read<T: Copy>(
    knowledge: KeelKnowledge,
    (being, field): (u32, u32),
    value: *mut T,
    wanted: &str,
    convert: impl Fn(Value<'_>) -> Option<T> + Copy,
) -> KeelStatus {
    KNOWLEDGE.with_recent(&LAST_READ, knowledge, |it| {
        Out::new(value, "value")?.set(it.read(BeingId(being), FieldId(field), wanted, convert)?)
    })
}

/// A being's field that is exactly a whole number. Like each read by id, it takes constant time,
/// and gives `KEEL_ERROR_NOT_FOUND` if the being lacks the field and `KEEL_ERROR_WRONG_TYPE` if it
/// holds something else.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_get_int(
    knowledge: KeelKnowledge,
    being: u32,
    field: u32,
    value: *mut i64,
) -> KeelStatus {
    read(knowledge, (being, field), value, "a whole number", |it| it.as_int())
}

/// A being's field that is any number, as the nearest `double`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_get_float(
    knowledge: KeelKnowledge,
    being: u32,
    field: u32,
    value: *mut f64,
) -> KeelStatus {
    read(knowledge, (being, field), value, "a number", |it| it.as_float())
}

/// A being's field that is any number in fixed point's range, as the nearest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_get_fixed(
    knowledge: KeelKnowledge,
    being: u32,
    field: u32,
    value: *mut KeelFixed,
) -> KeelStatus {
    read(knowledge, (being, field), value, "a number in fixed point's range", |it| Some(it.as_fixed()?.to_bits()))
}

/// A being's field that is true or false, as 1 or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_get_bool(
    knowledge: KeelKnowledge,
    being: u32,
    field: u32,
    value: *mut u32,
) -> KeelStatus {
    read(knowledge, (being, field), value, "true or false", |it| it.as_bool().map(u32::from))
}

/// The id of the being that a field's reference or text names; zero if there is no such being.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_get_ref(
    knowledge: KeelKnowledge,
    being: u32,
    field: u32,
    value: *mut u32,
) -> KeelStatus {
    read(knowledge, (being, field), value, "a reference", |it| Some(it.as_being()?.0))
}

/// A being's field that is a string or an enum's value, or the name that its reference stands for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_get_string(
    knowledge: KeelKnowledge,
    being: u32,
    field: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let buffer = TextBuffer::new(buffer, capacity, needed)?;
        buffer.set(knowledge.read_node(BeingId(being), FieldId(field), "text", Value::as_text)?)
    })
}

/// The value id of a being's field, or zero if the being lacks it. With `field` zero, the id of
/// the object of all its aspects. `KEEL_ERROR_NOT_FOUND` if there is no such being or field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_get_value(
    knowledge: KeelKnowledge,
    being: u32,
    field: u32,
    value: *mut u32,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let (being, out) = (BeingId(being), Out::new(value, "value")?);
        let whole = knowledge.require(being, FieldId::NONE)?;
        let found = if field == 0 { Some(whole) } else { knowledge.get(being, check_field(knowledge, field)?) };
        out.set(found.map_or(0, |found| found.id().0))
    })
}

/// The value id at a path of names, such as `Loot[2].Item`, below the value `from`. With `from`
/// zero, the path starts with a being: `Goblin.Health.Max`. `KEEL_ERROR_NOT_FOUND` if it leads nowhere.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_find_value(
    knowledge: KeelKnowledge,
    from: u32,
    path: *const c_char,
    path_length: usize,
    value: *mut u32,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let (path, out) = (text(path, path_length, "path")?, Out::new(value, "value")?);
        let found =
            if from == 0 { knowledge.find_value(path)? } else { check_value(knowledge, from)?.require(path)? };
        out.set(found.id().0)
    })
}

/// What a value is and holds. `KEEL_ERROR_NOT_FOUND` if no value has the id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_get_value_info(
    knowledge: KeelKnowledge,
    value: u32,
    info: *mut KeelValueInfo,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let value = check_value(knowledge, value)?;
        OutStruct::new(info, "info")?.set(KeelValueInfo {
            kind: kind_number(value.kind()),
            as_int: value.as_int().or(value.as_bool().map(i64::from)).unwrap_or_default(),
            as_float: value.as_float().unwrap_or_default(),
            as_fixed: value.as_fixed().unwrap_or_default().to_bits(),
            as_being: value.as_being().unwrap_or_default().0,
            item_count: value.len() as u32,
            first_item: value.item(0).map_or(0, |item| item.id().0),
            is_whole: value.as_int().is_some().into(),
            ..Default::default()
        })
    })
}

/// One `KEEL_VALUE_TEXT_*` of a value. `KEEL_ERROR_WRONG_TYPE` for the content of one that is no text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_knowledge_get_value_text(
    knowledge: KeelKnowledge,
    value: u32,
    which: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    KNOWLEDGE.with(knowledge, |knowledge| {
        let (value, buffer) = (check_value(knowledge, value)?, TextBuffer::new(buffer, capacity, needed)?);
        let no_text = || error!(WrongType, "the value is {}, not text", value.describe());
        match which {
            KEEL_VALUE_TEXT_CONTENT => buffer.set(value.as_text().ok_or_else(no_text)?),
            KEEL_VALUE_TEXT_KEY => buffer.set(value.key()),
            KEEL_VALUE_TEXT_JSON => buffer.set(&value.to_string()),
            _ => refuse!(InvalidArgument, "{which} is no KEEL_VALUE_TEXT_*"),
        }
    })
}

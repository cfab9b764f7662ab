//! The values that go into the rules, and come out.

use std::cell::Cell;
use std::ffi::{c_char, c_void};

use keel_core::refuse;
use keel_core::rules::Value;

use crate::abi::{Buffer, KeelStatus, Outcome, bytes, growable, guard, optional_text, read_structs, with_kept};

/// No value. As an argument it stands for `none`.
pub const KEEL_RULE_NOTHING: u32 = 0;
/// A whole number. As an argument it may also be the id of a row or a being.
pub const KEEL_RULE_INT: u32 = 1;
/// Fixed point.
pub const KEEL_RULE_FIXED: u32 = 2;
/// True or false.
pub const KEEL_RULE_BOOL: u32 = 3;
/// Text. As an argument it may also be a being's name.
pub const KEEL_RULE_TEXT: u32 = 4;
/// A date, as the hours since the start of year 1.
pub const KEEL_RULE_DATE: u32 = 5;
/// The id of a row, or 0 for none.
pub const KEEL_RULE_ROW: u32 = 6;
/// The id of a being, or 0 for none.
pub const KEEL_RULE_BEING: u32 = 7;
/// Items in order.
pub const KEEL_RULE_LIST: u32 = 8;
/// Keys with their values.
pub const KEEL_RULE_MAP: u32 = 9;

/// The head of a value, which lies in an array with all that it holds. A list's items follow it, and a map's keys and
/// values in turn. So do a text's bytes, with zeros up to the next head. Saves hold this form, so it never grows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct KeelRuleValue {
    /// A `KEEL_RULE_*`.
    pub kind: u32,
    /// The items of a list, the keys of a map, or the bytes of a text.
    pub count: u32,
    /// An int, a `KeelFixed`, a flag, a `KeelDate` or an id.
    pub number: i64,
}

/// One argument of a formula or an action. `keel_argument`, `keel_text_argument` and `keel_value_argument` make one.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelArgument {
    /// `sizeof(KeelArgument)`.
    pub struct_size: u32,
    /// A `KEEL_RULE_*` other than a list or a map, which go in `value`.
    pub kind: u32,
    /// An int, a `KeelFixed`, a flag, a `KeelDate` or an id.
    pub number: i64,
    /// What a formula calls it. An action's arguments go by their order, and need none.
    pub name: *const c_char,
    /// The bytes in `name`, or `KEEL_NUL_TERMINATED`.
    pub name_length: usize,
    /// The text of a `KEEL_RULE_TEXT`.
    pub text: *const c_char,
    /// The bytes in `text`, or `KEEL_NUL_TERMINATED`.
    pub text_length: usize,
    /// A whole value as an array of `KeelRuleValue`, which takes the place of `kind`, `number` and `text`; or null.
    pub value: *const c_void,
    /// The bytes in `value`.
    pub value_size: usize,
}
growable!(KeelArgument);

impl KeelArgument {
    unsafe fn read<'a>(self) -> Outcome<(&'a str, Value)> {
        let name = optional_text(self.name, self.name_length, "arguments->name")?.unwrap_or_default();
        let value = match self.kind {
            _ if self.value_size > 0 => Value::read(bytes(self.value, self.value_size, "arguments->value")?)?,
            KEEL_RULE_TEXT => optional_text(self.text, self.text_length, "arguments->text")?.unwrap_or_default().into(),
            KEEL_RULE_LIST | KEEL_RULE_MAP => refuse!(InvalidArgument, "a list or a map goes in an argument's `value`"),
            kind => Value::read([u64::from(kind).to_le_bytes(), self.number.to_le_bytes()].as_flattened())?,
        };
        Ok((name, value))
    }
}

/// The input `(arguments, count, stride)`, each of which must have a name.
pub(super) unsafe fn named<'a>(
    arguments: *const KeelArgument,
    count: usize,
    stride: usize,
) -> Outcome<Vec<(&'a str, Value)>> {
    let read = |(index, argument): (usize, Outcome<KeelArgument>)| match argument?.read()? {
        ("", _) => refuse!(InvalidArgument, "the argument at index {index} has no name"),
        argument => Ok(argument),
    };
    read_structs(arguments, count, stride, "arguments")?.enumerate().map(read).collect()
}

/// The input `(arguments, count, stride)` as positional arguments, whose names are ignored.
pub(super) unsafe fn ordered(arguments: *const KeelArgument, count: usize, stride: usize) -> Outcome<Vec<Value>> {
    read_structs(arguments, count, stride, "arguments")?.map(|argument| Ok(argument?.read()?.1)).collect()
}

/// Writes a value to the output `(buffer, capacity, needed)`.
pub(super) fn give(out: Buffer<'_, KeelRuleValue>, value: &Value) -> Outcome {
    thread_local! {
        static BYTES: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
    }
    with_kept(&BYTES, |bytes| {
        bytes.clear();
        value.write(bytes);
        out.set_from(bytes.as_chunks::<16>().0.iter().map(|head| {
            let ([kind, count, ..], [_, number]): ([u32; 4], [i64; 2]) = (bytemuck::cast(*head), bytemuck::cast(*head));
            KeelRuleValue { kind, count, number }
        }))
    })
}

/// Checks the payload of an event of the rules or of `KEEL_EVENT_ACTION_REFUSED`, which need not be aligned, and copies
/// it as a value. It takes `size / sizeof(KeelRuleValue)` elements. `KEEL_ERROR_INVALID_ARGUMENT` for other bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_rule_value_read(
    data: *const c_void,
    size: usize,
    buffer: *mut KeelRuleValue,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    guard(|| give(Buffer::new(buffer, capacity, needed)?, &Value::read(bytes(data, size, "data")?)?))
}

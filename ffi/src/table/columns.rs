//! Declaring columns, and asking what they hold.

use std::ffi::c_char;

use keel_core::refuse;
use keel_core::table::{ColumnId, ColumnOptions, ColumnType, FirstValue, ItemOptions};

use super::{KeelTable, TABLES};
use crate::KeelArray;
use crate::abi::{
    Array, KeelStatus, Out, OutStruct, Outcome, TextBuffer, flag, growable, lines, optional_text, required_struct, text,
};

/// 32-bit integers.
pub const KEEL_COLUMN_INT32: u32 = 1;
/// 64-bit integers.
pub const KEEL_COLUMN_INT64: u32 = 2;
/// Fixed point.
pub const KEEL_COLUMN_FIXED: u32 = 3;
/// Ids of beings of the world's knowledge, which a save keeps by name.
pub const KEEL_COLUMN_BEING: u32 = 4;
/// Plain ids, which name no table and are never checked.
pub const KEEL_COLUMN_ROW: u32 = 5;
/// `float` signals for state machines. Operations write them but never read them.
pub const KEEL_COLUMN_SIGNAL: u32 = 6;
/// 0 or 1.
pub const KEEL_COLUMN_BOOL: u32 = 7;
/// A `KeelDate`, which keeps its year, month, day and hour when it is loaded into a changed calendar.
pub const KEEL_COLUMN_DATE: u32 = 8;
/// The id of a row of one table, or 0. It is checked when written, and never names a row that is gone.
pub const KEEL_COLUMN_LINK: u32 = 9;
/// UTF-8 text.
pub const KEEL_COLUMN_TEXT: u32 = 10;
/// A list of items of one type.
pub const KEEL_COLUMN_LIST: u32 = 11;
/// Values by key, in order of key. A missing key reads zero, and an entry that becomes zero is gone.
pub const KEEL_COLUMN_MAP: u32 = 12;

fn known_type(number: u32) -> Outcome<ColumnType> {
    match ColumnType::ALL.into_iter().find(|&known| known as u32 == number) {
        Some(known) => Ok(known),
        None => refuse!(InvalidArgument, "{number} is no KEEL_COLUMN_*"),
    }
}

/// A column's declaration.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelColumnOptions {
    /// `sizeof(KeelColumnOptions)`.
    pub struct_size: u32,
    /// A `KEEL_COLUMN_*`.
    pub column_type: u32,
    /// The `KEEL_COLUMN_*` of a list's items or a map's values: a number, a bool, a date, a being or a link.
    pub item_type: u32,
    /// The `KEEL_COLUMN_*` of a map's keys: an integer, a being or a link.
    pub key_type: u32,
    /// The table that the links point into, whether they are the cells, the items or the values. It is of the same
    /// map or is this very table, or else one world has adopted both.
    pub target: KeelTable,
    /// The same for keys that are links.
    pub key_target: KeelTable,
    /// The concept that the beings must have, or null for any being.
    pub item_concept: *const c_char,
    /// Its length.
    pub item_concept_length: usize,
    /// The same for keys that are beings.
    pub key_concept: *const c_char,
    /// Its length.
    pub key_concept_length: usize,
    /// What a new cell holds: one value, a list's items or a map's values. Null for zero, which links always start as.
    pub first: *const KeelArray,
    /// The keys that go with a map's `first`.
    pub first_keys: *const KeelArray,
    /// What a new cell of text holds, or null for none.
    pub first_text: *const c_char,
    /// Its length.
    pub first_text_length: usize,
    /// The names that older saves know the column by, one on each line, or null.
    pub former_names: *const c_char,
    /// Their length.
    pub former_names_length: usize,
    /// For a column of links: whether a row is removed when the row that it names is. Otherwise the link becomes 0.
    pub cascade: u32,
    /// Zero.
    pub reserved: u32,
}

/// What a column holds.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelColumnInfo {
    /// `sizeof(KeelColumnInfo)`.
    pub struct_size: u32,
    /// A `KEEL_COLUMN_*`.
    pub column_type: u32,
    /// 1 for a map's or a population's own data, which table calls only read.
    pub built_in: u32,
    /// The `KEEL_COLUMN_*` of a list's items or a map's values, and otherwise `column_type`.
    pub item_type: u32,
    /// The `KEEL_COLUMN_*` of a map's keys, and otherwise 0.
    pub key_type: u32,
    /// 1 for links that take their row along.
    pub cascade: u32,
}
growable!(KeelColumnInfo, KeelColumnOptions: reserved);

/// Adds a column of zeros of a `KEEL_COLUMN_*` type and gives its id, or the id of the column that
/// has this name and type already. `KEEL_ERROR_ALREADY_EXISTS` if the name has another type, and
/// `KEEL_ERROR_WRONG_STATE` for beings in a world that has no knowledge. Links, lists and maps need
/// `keel_table_declare_column`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_add_column(
    table: KeelTable,
    name: *const c_char,
    name_length: usize,
    column_type: u32,
    column: *mut u32,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let (name, column) = (text(name, name_length, "name")?, Out::new(column, "column")?);
        column.set(table.add_column(name, known_type(column_type)?)?.0)
    })
}

/// As `keel_table_add_column`, for any column. One that has this name and type already keeps its cells, and takes the
/// other options. `KEEL_ERROR_WRONG_STATE` for a link into a table of another world, or of none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_declare_column(
    table: KeelTable,
    name: *const c_char,
    name_length: usize,
    options: *const KeelColumnOptions,
    column: *mut u32,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let (name, column) = (text(name, name_length, "name")?, Out::new(column, "column")?);
        let given = required_struct(options, "options")?;
        let (target, key_target) = (TABLES.optional(given.target)?, TABLES.optional(given.key_target)?);
        let scalar = |number: u32| (number != 0).then(|| known_type(number)).transpose();
        let former_names: Vec<_> = lines(given.former_names, given.former_names_length, "former_names")?.collect();
        let options = ColumnOptions {
            item: ItemOptions {
                scalar: scalar(given.item_type)?,
                table: target.as_deref(),
                concept: optional_text(given.item_concept, given.item_concept_length, "item_concept")?,
            },
            key: ItemOptions {
                scalar: scalar(given.key_type)?,
                table: key_target.as_deref(),
                concept: optional_text(given.key_concept, given.key_concept_length, "key_concept")?,
            },
            cascade: flag(given.cascade),
            former_names: &former_names,
            ..ColumnOptions::new(known_type(given.column_type)?)
        };
        let declare =
            |first: FirstValue<'_>| column.set(table.declare_column(name, &ColumnOptions { first, ..options })?.0);
        let first_text = optional_text(given.first_text, given.first_text_length, "first_text")?;
        match (first_text, Array::optional(given.first_keys, "first_keys")?, Array::optional(given.first, "first")?) {
            (None, None, None) => declare(FirstValue::Zero),
            (Some(text), None, None) => declare(FirstValue::Text(text)),
            (None, None, Some(values)) => values.read(|values| declare(FirstValue::Values(values))),
            (None, Some(keys), Some(values)) => {
                keys.read(|keys| values.read(|values| declare(FirstValue::Entries(keys, values))))
            }
            _ => refuse!(InvalidArgument, "a first value is `first_text`, `first`, or `first` with `first_keys`"),
        }
    })
}

/// The id of a column, which outlasts loads and rollbacks. `KEEL_ERROR_NOT_FOUND` if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_find_column(
    table: KeelTable,
    name: *const c_char,
    name_length: usize,
    column: *mut u32,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let (name, column) = (text(name, name_length, "name")?, Out::new(column, "column")?);
        column.set(table.inspect(|table| table.find_column(name))?.0)
    })
}

/// The type of a column, and whether it is built in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_get_column_info(
    table: KeelTable,
    column: u32,
    info: *mut KeelColumnInfo,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let (id, out) = (ColumnId(column), OutStruct::new(info, "info")?);
        out.set(table.inspect(|table| {
            let spec = table.column_spec(id)?;
            Ok(KeelColumnInfo {
                column_type: spec.column_type as u32,
                built_in: table.is_built_in(id)?.into(),
                item_type: spec.item.scalar as u32,
                key_type: spec.key.as_ref().map_or(0, |key| key.scalar as u32),
                cascade: spec.cascade.into(),
                ..Default::default()
            })
        })?)
    })
}

/// The name of a column.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_table_get_column_name(
    table: KeelTable,
    column: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    TABLES.with(table, |table| {
        let buffer = TextBuffer::new(buffer, capacity, needed)?;
        table.inspect(|table| Ok(buffer.set(table.column_name(ColumnId(column))?)))?
    })
}

//! Cells of text, lists and maps.

use godot::prelude::*;
use keel_core::base::Result;
use keel_core::table::{ColumnType, ListEdit, MapEdit, Selection};

use super::KeelTable;
use super::values::Buffer;
use crate::bridge::{Answer, Any, narrow, text};

impl KeelTable {
    fn edit_list(&self, row: i64, column: &StringName, edit: ListEdit, items: &Any) -> Result<()> {
        let column = self.holding(column, ColumnType::List)?;
        let (row, items) = ([narrow(row, "a row")?], self.buffer(column.item, items, "the items")?);
        self.table()?.edit_list(column.id, Selection::of(Some(&row)), edit, items.values())
    }

    fn edit_entry(&self, row: i64, column: &StringName, edit: MapEdit, key: &Any, value: &Any) -> Result<()> {
        let (column, row) = (self.holding(column, ColumnType::Map)?, [narrow(row, "a row")?]);
        let (key, value) = (self.buffer(column.key, key, "a key")?, self.buffer(column.item, value, "a value")?);
        self.table()?.edit_map(column.id, Selection::of(Some(&row)), edit, key.values(), value.values())
    }
}

#[godot_api(secondary)]
impl KeelTable {
    /// One cell of a column of text.
    #[func]
    fn get_text(&self, row: i64, column: StringName) -> Answer<GString> {
        let (column, row) = (self.column(&column)?, narrow(row, "a row")?);
        Ok(self.table()?.read_with(|reader| reader.text(column.id, row).map(text))??)
    }

    /// Sets one cell of a column of text.
    #[func]
    fn set_text(&self, row: i64, column: StringName, value: GString) -> Answer {
        Ok(self.set_cell(row, &column, ColumnType::Text, value.to_variant())?)
    }

    /// A copy of one row's list, as a typed array of `int`, `float`, `bool` or [KeelDate].
    #[func]
    fn get_list(&self, row: i64, column: StringName) -> Answer<AnyArray> {
        let (column, row) = (self.holding(&column, ColumnType::List)?, narrow(row, "a row")?);
        let items = self.table()?.read_with(|reader| {
            let mut items = Buffer::new(column.item, reader.item_count(column.id, row)?);
            reader.read_items(column.id, row, items.room()).map(|_| items)
        })??;
        Ok(self.array(column.item, items)?)
    }

    /// Replaces one row's list by any array.
    #[func]
    fn set_list(&self, row: i64, column: StringName, items: Any) -> Answer {
        Ok(self.edit_list(row, &column, ListEdit::Replace, &items)?)
    }

    /// Adds one item, or an array of them, at the end of a row's list.
    #[func]
    fn append_items(&self, row: i64, column: StringName, items: Any) -> Answer {
        Ok(self.edit_list(row, &column, ListEdit::Append, &items)?)
    }

    /// For one item, or each of an array, removes the first equal one from a row's list, if there is one.
    #[func]
    fn remove_items(&self, row: i64, column: StringName, items: Any) -> Answer {
        Ok(self.edit_list(row, &column, ListEdit::Remove, &items)?)
    }

    /// A copy of one row's map, in order of key. Keys are integers or ids.
    #[func]
    fn get_map(&self, row: i64, column: StringName) -> Answer<VarDictionary> {
        let (column, row) = (self.holding(&column, ColumnType::Map)?, narrow(row, "a row")?);
        let (keys, values) = self.table()?.read_with(|reader| {
            let count = reader.item_count(column.id, row)?;
            let (mut keys, mut values) = (vec![0i64; count], Buffer::new(column.item, count));
            reader.read_entries(column.id, row, keys.as_mut_slice().into(), values.room()).map(|_| (keys, values))
        })??;
        let mut entries = VarDictionary::new();
        keys.into_iter()
            .zip(self.array(column.item, values)?.iter_shared())
            .for_each(|(key, value)| entries.set(key, &value));
        Ok(entries)
    }

    /// Replaces one row's map. An entry whose value is zero is left out.
    #[func]
    fn set_map(&self, row: i64, column: StringName, entries: AnyDictionary) -> Answer {
        Ok(self.set_cell(row, &column, ColumnType::Map, entries.to_variant())?)
    }

    /// The value of one key in a row's map, or zero if it lacks the key.
    #[func]
    fn get_entry(&self, row: i64, column: StringName, key: Any) -> Answer<Variant> {
        let (column, row) = (self.holding(&column, ColumnType::Map)?, narrow(row, "a row")?);
        let (keys, mut value) = (self.buffer(column.key, &key, "a key")?, Buffer::new(column.item, 1));
        if !matches!(&keys, Buffer::Ints(keys) if keys.len() == 1) {
            return Err(key.mismatch("a key", "one integer or name").into());
        }
        self.table()?.read_with(|reader| reader.look_up(column.id, row, keys.values(), value.room()))??;
        Ok(self.array(column.item, value)?.at(0))
    }

    /// Sets the value of one key in a row's map. Zero removes the entry.
    #[func]
    fn set_entry(&self, row: i64, column: StringName, key: Any, value: Any) -> Answer {
        Ok(self.edit_entry(row, &column, MapEdit::Set, &key, &value)?)
    }

    /// Adds to the value of one key in a row's map. The sum saturates.
    #[func]
    fn add_to_entry(&self, row: i64, column: StringName, key: Any, amount: Any) -> Answer {
        Ok(self.edit_entry(row, &column, MapEdit::Add, &key, &amount)?)
    }
}

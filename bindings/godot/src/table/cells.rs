//! Reading and writing cells, one at a time and in bulk.

use godot::meta::PackedElement;
use godot::prelude::*;
use keel_core::base::{Fixed, Result};
use keel_core::error;
use keel_core::table::{ColumnType, ListEdit, MapEdit, Selection, Values, ValuesMut};

use super::{Column, KeelTable};
use crate::bridge::{Answer, Any, fixed, ints, narrow};
use crate::time::KeelDate;

impl KeelTable {
    fn get<T: Default>(&self, row: i64, column: &StringName) -> Result<T>
    where
        for<'a> &'a mut [T]: Into<ValuesMut<'a>>,
    {
        let mut cell = [T::default()];
        self.table()?.read(self.column(column)?.id, Some(&[narrow(row, "a row")?]), cell.as_mut_slice().into())?;
        let [value] = cell;
        Ok(value)
    }

    fn read<T: PackedElement>(&self, column: &StringName, rows: &Any, skip_gone: bool) -> Result<PackedArray<T>>
    where
        for<'a> &'a mut [T]: Into<ValuesMut<'a>>,
    {
        let (column, rows) = (self.column(column)?, rows.ids_or_all("the rows")?);
        self.table()?.read_with(|reader| {
            let mut cells = PackedArray::new();
            cells.resize(reader.count(rows.as_deref()));
            reader.read_selected(
                column.id,
                Selection { ids: rows.as_deref(), skip_gone },
                cells.as_mut_slice().into(),
            )?;
            Ok(cells)
        })?
    }

    fn put(&self, row: i64, column: &StringName, value: Values<'_>) -> Result<()> {
        self.table()?.write(self.column(column)?.id, Some(&[narrow(row, "a row")?]), value)
    }

    /// Gives some rows one value of the column's type.
    pub(super) fn put_one(&self, column: Column, rows: Selection<'_>, value: &Any) -> Result<()> {
        let table = self.table()?;
        match column.kind {
            ColumnType::Text => {
                table.write_text(column.id, rows, &value.as_text().ok_or_else(|| value.mismatch("a text", "a string"))?)
            }
            ColumnType::List => {
                let items = self.buffer(column.item, value, "the items")?;
                table.edit_list(column.id, rows, ListEdit::Replace, items.values())
            }
            ColumnType::Map => {
                let (keys, values) = self.entries(column.key, column.item, value)?;
                table.edit_map(column.id, rows, MapEdit::Replace, keys.values(), values.values())
            }
            kind => table.fill(column.id, rows, self.buffer(kind, value, "the value")?.values()),
        }
    }

    pub(super) fn set_cell(&self, row: i64, column: &StringName, kind: ColumnType, value: Variant) -> Result<()> {
        self.put_one(self.holding(column, kind)?, Selection::of(Some(&[narrow(row, "a row")?])), &Any(value))
    }
}

#[godot_api(secondary)]
impl KeelTable {
    /// One cell of a column of integers, beings, links or rows.
    #[func]
    fn get_int(&self, row: i64, column: StringName) -> Answer<i64> {
        Ok(self.get(row, &column)?)
    }

    /// One cell of a column of fixed point, signals or integers.
    #[func]
    fn get_float(&self, row: i64, column: StringName) -> Answer<f64> {
        Ok(self.get(row, &column)?)
    }

    /// One fixed-point cell, in the bits of [KeelFixed].
    #[func]
    fn get_bits(&self, row: i64, column: StringName) -> Answer<i64> {
        Ok(self.get::<Fixed>(row, &column)?.to_bits())
    }

    /// Sets one cell of any column to a whole number.
    #[func]
    fn set_int(&self, row: i64, column: StringName, value: i64) -> Answer {
        Ok(self.put(row, &column, Values::I64(&[value]))?)
    }

    /// Sets one cell of fixed point, or one signal, to the nearest that it can hold.
    #[func]
    fn set_float(&self, row: i64, column: StringName, value: f64) -> Answer {
        Ok(match self.column(&column)?.kind {
            ColumnType::Fixed => self.put(row, &column, Values::Fixed(&[fixed(value)?])),
            _ => self.put(row, &column, Values::F64(&[value])),
        }?)
    }

    /// Sets one fixed-point cell from the bits of [KeelFixed].
    #[func]
    fn set_bits(&self, row: i64, column: StringName, bits: i64) -> Answer {
        Ok(self.put(row, &column, Values::Fixed(&[Fixed::from_bits(bits)]))?)
    }

    /// One cell of a column of bools.
    #[func]
    fn get_bool(&self, row: i64, column: StringName) -> Answer<bool> {
        self.holding(&column, ColumnType::Bool)?;
        Ok(self.get::<u8>(row, &column)? != 0)
    }

    /// Sets one cell of a column of bools.
    #[func]
    fn set_bool(&self, row: i64, column: StringName, value: bool) -> Answer {
        Ok(self.set_cell(row, &column, ColumnType::Bool, value.to_variant())?)
    }

    /// One cell of a column of dates, in the calendar of the table's world. `get_int` gives its hours.
    #[func]
    fn get_date(&self, row: i64, column: StringName) -> Answer<Gd<KeelDate>> {
        self.holding(&column, ColumnType::Date)?;
        Ok(self.date(self.get(row, &column)?)?)
    }

    /// Sets one cell of a column of dates from a [KeelDate], or from a text that the world's calendar reads.
    #[func]
    fn set_date(&self, row: i64, column: StringName, date: Any) -> Answer {
        Ok(self.set_cell(row, &column, ColumnType::Date, date.0)?)
    }

    /// `get_int` for some rows, or for all.
    #[func]
    fn read_ints(
        &self,
        column: StringName,
        #[opt(default = Any::default())] rows: Any,
        #[opt(default = false)] skip_gone: bool,
    ) -> Answer<PackedInt64Array> {
        Ok(self.read(&column, &rows, skip_gone)?)
    }

    /// `get_float` for some rows, or for all.
    #[func]
    fn read_floats(
        &self,
        column: StringName,
        #[opt(default = Any::default())] rows: Any,
        #[opt(default = false)] skip_gone: bool,
    ) -> Answer<PackedFloat64Array> {
        Ok(self.read(&column, &rows, skip_gone)?)
    }

    /// `get_bits` for some rows, or for all.
    #[func]
    fn read_bits(
        &self,
        column: StringName,
        #[opt(default = Any::default())] rows: Any,
        #[opt(default = false)] skip_gone: bool,
    ) -> Answer<PackedInt64Array> {
        let (column, rows) = (self.column(&column)?, rows.ids_or_all("the rows")?);
        self.table()?.read_with(|reader| {
            let mut cells = vec![Fixed::ZERO; reader.count(rows.as_deref())];
            reader.read_selected(
                column.id,
                Selection { ids: rows.as_deref(), skip_gone },
                cells.as_mut_slice().into(),
            )?;
            Ok(ints(cells.into_iter().map(Fixed::to_bits)))
        })?
    }

    /// Sets some rows, or all, from any array with a value for each. If one does not fit, none is written.
    #[func]
    fn write(
        &self,
        column: StringName,
        values: Any,
        #[opt(default = Any::default())] rows: Any,
        #[opt(default = false)] skip_gone: bool,
    ) -> Answer {
        let (column, ids) = (self.column(&column)?, rows.ids_or_all("the rows")?);
        let (table, rows) = (self.table()?, Selection { ids: ids.as_deref(), skip_gone });
        Ok(match values.0.get_type() {
            // Avoid a copy here, since a crowd's signals are written every frame.
            VariantType::PACKED_FLOAT32_ARRAY if column.kind == ColumnType::Signal => {
                table.write_selected(column.id, rows, Values::F32(values.0.to::<PackedFloat32Array>().as_slice()))
            }
            _ if column.kind.is_collection() => {
                Err(error!(WrongType, "{} are written with `fill_rows`, or row by row", column.kind))
            }
            _ => table.write_selected(column.id, rows, self.buffer(column.kind, &values, "the values")?.values()),
        }?)
    }

    /// Gives some rows, or all, one value: a number, a bool, a date, a being, a text, an array or a dictionary.
    #[func]
    fn fill_rows(&self, column: StringName, value: Any, rows: Any, #[opt(default = false)] skip_gone: bool) -> Answer {
        let ids = rows.ids_or_all("the rows")?;
        Ok(self.put_one(self.column(&column)?, Selection { ids: ids.as_deref(), skip_gone }, &value)?)
    }

    /// As `write`, from the bits of [KeelFixed].
    #[func]
    fn write_bits(
        &self,
        column: StringName,
        bits: Any,
        #[opt(default = Any::default())] rows: Any,
        #[opt(default = false)] skip_gone: bool,
    ) -> Answer {
        let values: Vec<_> = bits.ints("the bits")?.into_iter().map(Fixed::from_bits).collect();
        let (column, ids) = (self.column(&column)?, rows.ids_or_all("the rows")?);
        Ok(self.table()?.write_selected(
            column.id,
            Selection { ids: ids.as_deref(), skip_gone },
            Values::Fixed(&values),
        )?)
    }
}

//! Reading and writing cells, one at a time and in bulk.

use godot::meta::PackedElement;
use godot::prelude::*;
use keel_core::base::{Fixed, Result};
use keel_core::table::{ColumnType, Values, ValuesMut};

use super::KeelTable;
use crate::bridge::{Answer, Any, Numbers, fixed, ints, narrow};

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

    fn read<T: PackedElement>(&self, column: &StringName, rows: &Any) -> Result<PackedArray<T>>
    where
        for<'a> &'a mut [T]: Into<ValuesMut<'a>>,
    {
        let (column, rows) = (self.column(column)?, rows.ids_or_all("the rows")?);
        self.table()?.read_with(|reader| {
            let mut cells = PackedArray::new();
            cells.resize(reader.count(rows.as_deref()));
            reader.read(column.id, rows.as_deref(), cells.as_mut_slice().into())?;
            Ok(cells)
        })?
    }

    fn put(&self, column: &StringName, rows: Option<&[u32]>, values: Values<'_>) -> Result<()> {
        self.table()?.write(self.column(column)?.id, rows, values)
    }

    /// The core takes floats only into signals, so those for a fixed-point column are converted here.
    pub fn put_floats(&self, column: &StringName, rows: Option<&[u32]>, values: &[f64]) -> Result<()> {
        match (self.column(column)?.kind, values) {
            (ColumnType::Fixed, &[value]) => self.put(column, rows, Values::Fixed(&[fixed(value)?])),
            (ColumnType::Fixed, _) => {
                let values = values.iter().map(|&value| fixed(value)).collect::<Result<Vec<_>>>()?;
                self.put(column, rows, Values::Fixed(&values))
            }
            _ => self.put(column, rows, Values::F64(values)),
        }
    }
}

#[godot_api(secondary)]
impl KeelTable {
    /// One cell of a column of integers, beings or rows.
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
        Ok(self.put(&column, Some(&[narrow(row, "a row")?]), Values::I64(&[value]))?)
    }

    /// Sets one cell of fixed point, or one signal, to the nearest that it can hold.
    #[func]
    fn set_float(&self, row: i64, column: StringName, value: f64) -> Answer {
        Ok(self.put_floats(&column, Some(&[narrow(row, "a row")?]), &[value])?)
    }

    /// Sets one fixed-point cell from the bits of [KeelFixed].
    #[func]
    fn set_bits(&self, row: i64, column: StringName, bits: i64) -> Answer {
        Ok(self.put(&column, Some(&[narrow(row, "a row")?]), Values::Fixed(&[Fixed::from_bits(bits)]))?)
    }

    /// `get_int` for some rows, or for all.
    #[func]
    fn read_ints(&self, column: StringName, #[opt(default = Any::default())] rows: Any) -> Answer<PackedInt64Array> {
        Ok(self.read(&column, &rows)?)
    }

    /// `get_float` for some rows, or for all.
    #[func]
    fn read_floats(
        &self,
        column: StringName,
        #[opt(default = Any::default())] rows: Any,
    ) -> Answer<PackedFloat64Array> {
        Ok(self.read(&column, &rows)?)
    }

    /// `get_bits` for some rows, or for all.
    #[func]
    fn read_bits(&self, column: StringName, #[opt(default = Any::default())] rows: Any) -> Answer<PackedInt64Array> {
        let (column, rows) = (self.column(&column)?, rows.ids_or_all("the rows")?);
        self.table()?.read_with(|reader| {
            let mut cells = vec![Fixed::ZERO; reader.count(rows.as_deref())];
            reader.read(column.id, rows.as_deref(), cells.as_mut_slice().into())?;
            Ok(ints(cells.into_iter().map(Fixed::to_bits)))
        })?
    }

    /// Sets some rows, or all, from any array with a number for each. If one does not fit, none is written.
    #[func]
    fn write(&self, column: StringName, values: Any, #[opt(default = Any::default())] rows: Any) -> Answer {
        let rows = rows.ids_or_all("the rows")?;
        let (rows, is_signal) = (rows.as_deref(), self.column(&column)?.kind == ColumnType::Signal);
        Ok(match values.0.get_type() {
            // A crowd's signals come every frame, so they are not copied first.
            VariantType::PACKED_FLOAT32_ARRAY if is_signal => {
                self.put(&column, rows, Values::F32(values.0.to::<PackedFloat32Array>().as_slice()))
            }
            _ => match values.numbers("the values")? {
                Numbers::Ints(values) => self.put(&column, rows, Values::I64(&values)),
                Numbers::Floats(values) => self.put_floats(&column, rows, &values),
            },
        }?)
    }

    /// As `write`, from the bits of [KeelFixed].
    #[func]
    fn write_bits(&self, column: StringName, bits: Any, #[opt(default = Any::default())] rows: Any) -> Answer {
        let values: Vec<_> = bits.ints("the bits")?.into_iter().map(Fixed::from_bits).collect();
        Ok(self.put(&column, rows.ids_or_all("the rows")?.as_deref(), Values::Fixed(&values))?)
    }
}

use bytemuck::cast_slice;

use super::column::{Cells, ColumnId, ColumnType};
use super::storage::{Table, check_cells};
use crate::base::codec::{Field, FieldType, Losses, State, StateReader, StateWriter};
use crate::base::{BeingId, Fixed, Result};
use crate::{error, refuse};

impl State for Table {
    fn write_state(&self, out: &mut StateWriter<'_>) {
        out.value("last_id", self.rows.last_id());
        out.values("ids", self.ids());
        out.group("columns", |out| {
            for &index in &self.by_name {
                let (name, column) = (self.name_of(ColumnId(index + 1)), &self.columns[index as usize]);
                match (&column.cells, column.column_type) {
                    _ if !column.in_state => {}
                    (Cells::BuiltIn(_), _) => {}
                    (Cells::Narrow(cells), _) => out.values(name, cells),
                    (Cells::Wide(cells), ColumnType::Fixed) => out.values::<Fixed>(name, cast_slice(cells)),
                    (Cells::Wide(cells), _) => out.values(name, cells),
                    (Cells::Ids(cells), ColumnType::Being) => out.values::<BeingId>(name, cast_slice(cells)),
                    (Cells::Ids(cells), _) => out.values(name, cells),
                    (Cells::Signals(cells), _) => out.values(name, cells),
                }
            }
        });
    }

    /// Takes the saved rows, which a host then checks against its own. Saved columns are added, and
    /// columns that the state lacks become zero.
    fn read_state(&mut self, input: StateReader<'_>, losses: &mut Losses) -> Result<()> {
        let (ids, last_id) = (input.values::<u32>("ids")?, input.value("last_id")?);
        check_cells(ids.len(), self.columns.len())?;
        if ids.equals(self.ids()) {
            self.rows.rewind(last_id);
        } else {
            self.rows.replace(ids.iter(), last_id).map_err(|fault| error!(Corrupt, "in a saved table, {fault}"))?;
        }
        self.columns.iter_mut().for_each(|column| column.in_state = false);
        for field in input.group("columns")?.fields() {
            self.read_column(field?, losses)?;
        }
        for column in self.columns.iter_mut().filter(|column| !column.in_state) {
            column.cells.resize(0);
            column.cells.resize(ids.len());
        }
        Ok(())
    }
}

impl Table {
    fn read_column(&mut self, field: Field<'_>, losses: &mut Losses) -> Result<()> {
        let column_type = match field.field_type {
            FieldType::I32 => ColumnType::Int32,
            FieldType::I64 => ColumnType::Int64,
            FieldType::Fixed => ColumnType::Fixed,
            FieldType::Being => ColumnType::Being,
            FieldType::U32 => ColumnType::Row,
            FieldType::F32 => ColumnType::Signal,
            _ => refuse!(Corrupt, "the saved column `{}` has a type that no column has", field.name),
        };
        let rows = self.ids().len();
        if field.payload.len() != rows * field.field_type.width() {
            refuse!(Corrupt, "the saved column `{}` does not have a cell for each of {rows} rows", field.name);
        }
        let Ok(id) = self.add_column(field.name, column_type) else {
            losses.missing(&format!("column of {column_type}"), field.name);
            return Ok(());
        };
        let cells = self.cells_mut(id);
        cells.resize(rows);
        let bytes: &mut [u8] = match cells {
            Cells::BuiltIn(_) => return Ok(()),
            Cells::Narrow(cells) => bytemuck::cast_slice_mut(cells),
            Cells::Wide(cells) => bytemuck::cast_slice_mut(cells),
            Cells::Ids(cells) => bytemuck::cast_slice_mut(cells),
            Cells::Signals(cells) => bytemuck::cast_slice_mut(cells),
        };
        bytes.copy_from_slice(field.payload);
        Ok(())
    }
}

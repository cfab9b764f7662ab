//! A table in saves, snapshots and hashes. Reading a file is in `load`.

use super::column::{Cells, ColumnId, ColumnType, with_cells};
use super::schema::ColumnSpec;
use super::storage::Table;
use crate::base::Result;
use crate::base::codec::{Field, FieldType, Losses, SavedArray, State, StateReader, StateWriter};

impl State for Table {
    fn write_state(&self, out: &mut StateWriter<'_>) {
        let named =
            self.by_name.iter().map(|&index| (self.name_of(ColumnId(index + 1)), &self.columns[index as usize]));
        let written = named.filter(|(_, column)| column.in_state && !matches!(column.cells, Cells::BuiltIn(_)));
        out.value("last_id", self.rows.last_id());
        out.tracked("ids", self.rows.ids());
        out.group("columns", |out| {
            for (name, column) in written.clone() {
                with_cells!(&column.cells, cells => out.tracked_as(name, column.spec.column_type.field_type(), cells),
                    Cells::Lists(lists) => out.lists(name, column.spec.shape(), lists),
                    Cells::BuiltIn(_) => {}
                );
            }
        });
        // Declarations are not hashed. They are saved only so that a load can create a column that the table lacks.
        let mut declared = written.filter(|(_, column)| !column.spec.is_plain()).peekable();
        if !out.is_hash() && declared.peek().is_some() {
            out.group("declarations", |out| {
                declared.for_each(|(name, column)| out.group(name, |out| column.spec.write(out)))
            });
        }
    }

    /// Loads the saved rows, which the owning part then checks, and adds the saved columns. A column that a snapshot
    /// lacks is reset to its default; one that a file lacks keeps its cells, by row id.
    fn read_state(&mut self, input: StateReader<'_>, losses: &mut Losses) -> Result<()> {
        let SavedArray::<u32>::Image(ids) = input.field("ids")?.array_as(FieldType::U32)? else {
            return self.load(input, losses);
        };
        self.rows.restore(ids, input.value("last_id")?);
        let mut was_in_state = [false; super::MOST_COLUMNS];
        for (column, was) in self.columns.iter_mut().zip(&mut was_in_state) {
            *was = std::mem::take(&mut column.in_state);
        }
        for field in input.group("columns")?.fields() {
            self.restore_column(input, field?)?;
        }
        let rows = self.ids().len();
        for (column, was_in_state) in self.columns.iter_mut().zip(was_in_state).filter(|pair| !pair.0.in_state) {
            if was_in_state {
                column.cells.resize(0, &column.spec);
            }
            column.cells.resize(rows, &column.spec);
        }
        Ok(())
    }
}

impl Table {
    fn restore_column(&mut self, table: StateReader<'_>, field: Field<'_>) -> Result<()> {
        let id = match self.names.find(field.name).filter(|&index| !self.columns[index as usize].is_dropped) {
            Some(index) => ColumnId(index + 1),
            None => self.add_like(field.name, &saved_spec(table.find("declarations")?, field)?)?,
        };
        let column_type = self.column_type(id)?;
        with_cells!(self.cells_mut(id), cells => _ = field.array_as(column_type.field_type())?.copy_to(cells),
            Cells::Lists(lists) => lists.restore(field.images().unwrap_or_default()),
            Cells::BuiltIn(_) => {}
        );
        Ok(())
    }

    /// The declarations of the columns, with their names.
    pub(super) fn specs(&self) -> impl Iterator<Item = (ColumnId, &str, &ColumnSpec)> {
        (1..).map(ColumnId).zip(&self.columns).map(|(id, column)| (id, self.name_of(id), &column.spec))
    }

    /// Whether a column holds beings.
    pub(super) fn has_beings(&self) -> bool {
        self.columns.iter().any(|column| column.spec.holds(ColumnType::Being))
    }
}

/// The declaration of the column whose cells are `field`.
pub(super) fn saved_spec(declarations: Option<Field<'_>>, field: Field<'_>) -> Result<ColumnSpec> {
    match declarations.map(|all| all.group()?.find(field.name)).transpose()?.flatten() {
        Some(declaration) => ColumnSpec::read(declaration.group()?),
        None => ColumnSpec::of_field(field),
    }
}

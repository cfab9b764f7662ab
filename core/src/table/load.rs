//! Loads a saved table into one whose columns may have changed in a later version of the game.

use super::collections::check_room;
use super::column::{Cells, ColumnId, ColumnType, convert, with_cells};
use super::rows::Rows;
use super::schema::{ColumnSpec, ItemType};
use super::state::saved_spec;
use super::storage::{Table, check_cells};
use crate::base::Result;
use crate::base::codec::{Field, Losses, StateReader};
use crate::base::names::NameTable;
use crate::base::tracked::Lists;
use crate::{error, refuse};

impl Table {
    /// Takes a file's rows and columns. In a column that the file lacks, a row keeps the cell that its id has now.
    pub(super) fn load(&mut self, input: StateReader<'_>, losses: &mut Losses) -> Result<()> {
        let (ids, last_id) = (input.values::<u32>("ids")?, input.value("last_id")?);
        check_cells(ids.len(), self.columns.len())?;
        if ids.equals(self.ids()) {
            self.rows.rewind(last_id);
        } else {
            let mut rows = Rows::default();
            rows.replace(ids.iter(), last_id).map_err(|fault| error!(Corrupt, "in a saved table, {fault}"))?;
            let before = std::mem::replace(&mut self.rows, rows);
            for (column, name) in self.columns.iter_mut().zip(self.names.iter()) {
                match &column.cells {
                    Cells::BuiltIn(_) => continue,
                    Cells::Lists(_) => check_room(&Lists::new(0), ids.len(), column.spec.first.len(), name)?,
                    _ => {}
                }
                let old = std::mem::replace(&mut column.cells, Cells::new(&column.spec, ids.len()));
                for (old_index, &id) in before.ids().iter().enumerate() {
                    self.rows.index_of(id).into_iter().for_each(|index| column.cells.copy_cell(index, &old, old_index));
                }
            }
        }
        self.load_columns(input, ids.len(), None, losses)
    }

    /// Takes a file's columns, but keeps its own rows. `present_id` gives the id that a saved row has now. A row that
    /// the file lacks keeps its cells, and the caller reports the rows that are new or gone.
    pub fn read_by_id(
        &mut self,
        input: StateReader<'_>,
        losses: &mut Losses,
        present_id: impl Fn(u32) -> Option<u32>,
    ) -> Result<()> {
        let ids = input.values::<u32>("ids")?;
        let places: Vec<_> = ids.iter().map(|id| self.index_of(present_id(id)?)).collect();
        let in_place = places.iter().copied().eq((0..self.ids().len()).map(Some));
        self.load_columns(input, ids.len(), (!in_place).then_some(&places), losses)
    }

    /// `places` maps each of the `rows` saved rows to its index here, or is `None` if none has moved.
    fn load_columns(
        &mut self,
        input: StateReader<'_>,
        rows: usize,
        places: Option<&[Option<usize>]>,
        losses: &mut Losses,
    ) -> Result<()> {
        let (fields, declarations) = (input.group("columns")?.fields(), input.find("declarations")?);
        let mut saved_names = NameTable::default();
        for field in fields.clone() {
            if !saved_names.intern(field?.name).1 || saved_names.len() > super::MOST_COLUMNS {
                refuse!(Corrupt, "a saved table has a column twice, or more columns than a table can");
            }
        }
        let heirs = self.heirs(&saved_names);
        let mut is_new: Vec<_> = self.columns.iter().map(|column| column.in_state).collect();
        for (field, heir) in fields.zip(heirs) {
            let field = field?;
            let saved = saved_spec(declarations, field)?;
            let cells = read_cells(field, &saved, rows)?;
            let named = heir.or_else(|| self.names.find(field.name).map(|index| ColumnId(index + 1)));
            let named = named.filter(|&id| self.column(id).is_ok());
            let id = named.or_else(|| {
                let id = self.add_like(field.name, &saved).ok()?;
                self.columns[id.0 as usize - 1].is_undeclared = true;
                Some(id)
            });
            let converted = id
                .filter(|&id| self.writable_type(id).is_ok())
                .and_then(|id| Some((id, widened(cells, rows, &saved, self.column_spec(id).ok()?)?)));
            let Some((id, cells)) = converted else {
                losses.missing(&format!("column of {saved}"), field.name);
                continue;
            };
            is_new.get_mut(id.0 as usize - 1).into_iter().for_each(|is_new| *is_new = false);
            let held = self.cells_mut(id);
            match places {
                None => *held = cells,
                Some(places) => places.iter().enumerate().for_each(|(saved_index, place)| {
                    place.iter().for_each(|&index| held.copy_cell(index, &cells, saved_index));
                }),
            }
        }
        self.columns.iter_mut().zip(&is_new).for_each(|(column, &is_new)| column.is_new = is_new);
        for ((id, name, _), is_new) in self.specs().zip(is_new) {
            if is_new && !matches!(self.cells(id), Cells::BuiltIn(_)) {
                losses.added("column", name);
            }
        }
        Ok(())
    }

    /// For a column that is declared after a load: takes over the cells that were loaded under one of its former names.
    pub(super) fn inherit(&mut self, id: ColumnId) {
        let (spec, rows) = (&self.columns[id.0 as usize - 1].spec, self.ids().len());
        let former = spec.former_names.iter().filter_map(|name| self.names.find(name));
        let found = former.map(|index| (index as usize, &self.columns[index as usize])).find_map(|(index, old)| {
            (old.is_undeclared && old.in_state).then_some(())?;
            Some((index, widened(old.cells.clone(), rows, &old.spec, spec)?))
        });
        if let Some((index, cells)) = found {
            *self.cells_mut(id) = cells;
            let old = &mut self.columns[index];
            (old.cells, old.in_state) = (Cells::new(&old.spec, rows), false);
        }
    }

    /// For each saved column, the column that has it as a former name and was not itself saved.
    fn heirs(&self, saved: &NameTable) -> Vec<Option<ColumnId>> {
        let mut heirs = vec![None; saved.len()];
        for (id, _, spec) in self.specs().filter(|(_, name, _)| saved.find(name).is_none()) {
            let mut former = spec.former_names.iter().filter_map(|name| saved.find(name));
            former
                .find(|&index| heirs[index as usize].is_none())
                .into_iter()
                .for_each(|at| heirs[at as usize] = Some(id));
        }
        heirs
    }
}

/// A saved column's cells, checked.
fn read_cells(field: Field<'_>, spec: &ColumnSpec, rows: usize) -> Result<Cells> {
    let (mut cells, mut count, scalar) = (Cells::new(spec, 0), 0, spec.column_type);
    with_cells!(&mut cells, cells => {
            field.array_as(scalar.field_type())?.copy_to(cells);
            count = cells.len();
        },
        Cells::Lists(lists) => field.read_cells(spec.shape(), |cell| {
            check_room(lists, 1, cell.len(), field.name)?;
            count += 1;
            lists.grow(count, &spec.checked_cell(cell)?);
            Ok(())
        })?,
        Cells::BuiltIn(_) => {}
    );
    if count != rows {
        refuse!(Corrupt, "the saved column `{}` does not have a cell for each of {rows} rows", field.name);
    } else if scalar == ColumnType::Bool && (0..rows).any(|at| cells.lane(at) > 1) {
        refuse!(Corrupt, "the saved column `{}` holds something else than {scalar}", field.name);
    }
    Ok(cells)
}

/// Converts saved cells to a column's current type, unless that could lose data.
fn widened(cells: Cells, rows: usize, from: &ColumnSpec, to: &ColumnSpec) -> Option<Cells> {
    if from.is_like(to) {
        return Some(cells);
    }
    let is_same_shape =
        from.column_type == to.column_type || !(from.column_type.is_collection() || to.column_type.is_collection());
    let pairs = from.lane_types().zip(to.lane_types());
    (is_same_shape && pairs.clone().all(|(from, to)| widens(from, to))).then_some(())?;
    let widen = |(&lane, (from, to)): (&i64, (&ItemType, &ItemType))| {
        let mut wide = [lane];
        convert(&mut wide, from.scalar, to.scalar);
        (from.scalar.fraction_bits() == to.scalar.fraction_bits() || wide[0] >> 32 == lane).then_some(wide[0])
    };
    let mut wide = Cells::new(to, rows);
    for index in 0..rows {
        match (&cells, &mut wide) {
            (Cells::Lists(cells), Cells::Lists(wide)) => {
                let lanes: Option<Vec<_>> = cells.lanes(index).iter().zip(pairs.clone().cycle()).map(widen).collect();
                wide.set(index, &to.checked_cell(bytemuck::cast_slice(&lanes?)).ok()?);
            }
            (cells, wide) => wide.set(index, widen((&cells.lane(index), (&from.item, &to.item)))?),
        }
    }
    Some(wide)
}

fn widens(from: &ItemType, to: &ItemType) -> bool {
    use ColumnType::*;
    from.is_like(to)
        || matches!(
            (from.scalar, to.scalar),
            (Bool, Int32 | Int64 | Fixed)
                | (Int32, Int64 | Fixed)
                | (Int64, Fixed | Date)
                | (Row, Link | Int64)
                | (Link, Row)
        )
}

//! A grid as hosts hold it: cells have ids from 1, arguments are checked, and a world can adopt it.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{BLOCKED, Costs, Reached, Scratch, Shape};
use crate::base::codec::{Losses, SavedArray, State, StateReader, StateWriter};
use crate::base::{Fixed, Result};
use crate::table::{ColumnId, ColumnType, Part, RowChanges, TableRef};
use crate::{error, refuse};

/// How many changes are remembered. For an older revision, every cell is reported as changed.
const MOST_LOGGED: usize = 1 << 16;

/// Each grid, and each copy, starts its revisions at a different number, so another grid's revision never matches.
static FIRST_REVISIONS: AtomicU64 = AtomicU64::new(1 << 32);

/// The costs of a grid as a part. A cell's id is its number plus 1.
#[derive(Debug)]
pub struct Grid {
    costs: Costs,
    revision: u64,
    /// The cell of each of the last revisions.
    log: VecDeque<u32>,
}

impl Grid {
    /// Makes a part of some costs.
    pub fn new(costs: Costs) -> Self {
        Self { costs, revision: FIRST_REVISIONS.fetch_add(1 << 32, Ordering::Relaxed), log: VecDeque::new() }
    }

    /// The costs, for queries.
    #[inline]
    pub fn costs(&self) -> &Costs {
        &self.costs
    }

    /// The size and layout.
    #[inline]
    pub fn shape(&self) -> &Shape {
        self.costs.shape()
    }

    /// The cell that has an id.
    #[inline]
    pub fn cell(&self, id: u32) -> Result<u32> {
        let (cell, count) = (id.wrapping_sub(1), self.shape().cell_count());
        if cell as usize >= count {
            refuse!(NotFound, "the grid has no cell {id}; its ids run from 1 to {count}");
        }
        Ok(cell)
    }

    /// The cells that have some ids, or every cell.
    pub fn cells<'a>(&self, ids: Option<&'a [u32]>) -> Result<impl ExactSizeIterator<Item = u32> + Clone + use<'a>> {
        ids.unwrap_or_default().iter().try_for_each(|&id| self.cell(id).map(drop))?;
        let count = ids.map_or(self.shape().cell_count(), <[u32]>::len);
        Ok((0..count).map(move |index| ids.map_or(index as u32, |ids| ids[index] - 1)))
    }

    /// Sets the costs of some cells, or of all, given one cost for each or one for them all.
    pub fn set_costs(&mut self, ids: Option<&[u32]>, costs: &[Fixed]) -> Result<()> {
        let cells = self.cells(ids)?;
        if costs.len() != 1 && costs.len() != cells.len() {
            refuse!(InvalidArgument, "{} costs were given for {} cells", costs.len(), cells.len());
        }
        cells.zip(costs.iter().cycle()).for_each(|(cell, &cost)| self.set(cell, cost));
        Ok(())
    }

    /// The ids of the cells that were changed since an earlier answer's revision, in `ids`.
    pub fn changes<'a>(&self, since: u64, ids: &'a mut Vec<u32>) -> RowChanges<'a> {
        let start =
            usize::try_from(self.revision.wrapping_sub(since)).ok().and_then(|age| self.log.len().checked_sub(age));
        ids.clear();
        match start {
            Some(start) => ids.extend(self.log.range(start..).map(|cell| cell + 1)),
            None => ids.extend(1..=self.shape().cell_count() as u32),
        }
        ids.sort_unstable();
        ids.dedup();
        RowChanges { revision: self.revision, everything: start.is_none(), changed: ids, removed: &[] }
    }

    /// [`Costs::nearest`] for goals that are listed by id.
    pub fn nearest(&self, scratch: &mut Scratch, from: u32, goals: &[u32]) -> Result<Option<Reached>> {
        let (from, goals) = (self.cell(from)?, self.cells(Some(goals))?);
        let mut marks = std::mem::take(&mut scratch.goals);
        marks.resize(marks.len().max(self.shape().cell_count()), false);
        goals.clone().for_each(|goal| marks[goal as usize] = true);
        let nearest = (goals.len() > 0).then(|| self.costs.nearest(scratch, from, |cell| marks[cell as usize]));
        goals.for_each(|goal| marks[goal as usize] = false);
        scratch.goals = marks;
        Ok(nearest.flatten())
    }

    /// Leaves in `rows` the rows of a table whose `column` holds the id of a cell within `radius` of the cell
    /// `centre`, ascending. It takes a shape, so that no grid need be locked while the table is.
    pub fn rows_within(
        shape: &Shape,
        table: &TableRef,
        column: ColumnId,
        centre: u32,
        radius: Fixed,
        rows: &mut Vec<u32>,
    ) -> Result<()> {
        table.read_with(|reader| {
            let (table, count) = (reader.table(), shape.cell_count());
            let (name, holds) = (table.column_name(column)?, table.column_type(column)?);
            if !matches!(holds, ColumnType::Int32 | ColumnType::Int64 | ColumnType::Row | ColumnType::Link) {
                refuse!(WrongType, "column `{name}` holds {holds}, which are no ids of cells");
            }
            rows.resize(table.ids().len(), 0);
            reader.read(column, None, rows.as_mut_slice().into())?;
            for (place, &id) in rows.iter_mut().zip(table.ids()) {
                if *place as usize > count {
                    refuse!(NotFound, "`{name}` of row {id} is {place}, but the grid's ids run from 1 to {count}");
                }
                *place = if *place > 0 && shape.is_within(centre, *place - 1, radius) { id } else { 0 };
            }
            rows.retain(|&id| id > 0);
            rows.sort_unstable();
            Ok(())
        })?
    }

    #[inline]
    fn set(&mut self, cell: u32, cost: Fixed) {
        let before = self.costs.cells()[cell as usize];
        self.costs.set(cell, cost);
        if self.costs.cells()[cell as usize] != before {
            note(&mut self.log, &mut self.revision, cell);
        }
    }

    /// Takes a file's costs for the places that both grids have.
    fn load(&mut self, input: StateReader<'_>, losses: &mut Losses) -> Result<()> {
        let (width, height, shape) = (input.value("width")?, input.value("height")?, *self.shape());
        let saved = Shape::new(width, height, shape.layout()).map_err(|cause| error!(Corrupt, "{cause}"))?;
        // Another width gives the cells other ids, which the game's saved tables may hold.
        if width != shape.width() || height > shape.height() {
            losses.missing("grid size", &format!("{width} x {height}"));
        } else if height < shape.height() {
            losses.added("rows of the grid", &format!("{height} to {}", shape.height() - 1));
        }
        input.array::<Fixed>("costs", saved.cell_count())?.with_values(|costs| {
            for (cell, cost) in (0..).zip(costs.iter()) {
                let (x, y) = saved.xy(cell);
                if cost < Fixed::ZERO && cost != BLOCKED {
                    refuse!(Corrupt, "the cell at {x}, {y} has the cost {cost}");
                } else if x < shape.width() && y < shape.height() {
                    self.set(y * shape.width() + x, cost);
                }
            }
            Ok(())
        })
    }
}

#[inline]
fn note(log: &mut VecDeque<u32>, revision: &mut u64, cell: u32) {
    if log.len() == MOST_LOGGED {
        log.pop_front();
    }
    log.push_back(cell);
    *revision += 1;
}

impl Clone for Grid {
    fn clone(&self) -> Self {
        Self::new(self.costs.clone())
    }
}

impl State for Grid {
    fn write_state(&self, out: &mut StateWriter<'_>) {
        let shape = self.shape();
        out.value("width", shape.width());
        out.value("height", shape.height());
        // The game decides these. They are written so that peers whose grids differ have different hashes.
        out.value("layout", shape.layout() as u8);
        out.values("wraps", &shape.wraps().map(u8::from));
        out.tracked("costs", &self.costs.cells);
    }

    fn read_state(&mut self, input: StateReader<'_>, losses: &mut Losses) -> Result<()> {
        let size = (input.value("width")?, input.value("height")?);
        let is_alike = input.is_snapshot() && size == (self.shape().width(), self.shape().height());
        let saved = is_alike.then(|| input.array::<Fixed>("costs", self.shape().cell_count())).transpose()?;
        let Some(SavedArray::Image(image)) = saved else { return self.load(input, losses) };
        if !self.costs.restore(image, |cell| note(&mut self.log, &mut self.revision, cell)) {
            self.log.clear();
            self.revision += 1;
        }
        Ok(())
    }
}

impl Part for Grid {
    fn kind(&self) -> &'static str {
        "grid"
    }
}

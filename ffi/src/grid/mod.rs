//! Tile and hex grids: their cells and costs.

mod create;
mod queries;

pub use create::*;
pub use queries::*;

use std::cell::Cell;

use keel_core::base::Fixed;
use keel_core::grid::{BLOCKED, Flow, Grid, Scratch, Shape};
use keel_core::table::{ColumnId, Shared};

use crate::KeelFixed;
use crate::abi::{Buffer, KeelStatus, Out, OutStruct, Outcome, Registry, chosen_rows, growable, slice, with_kept};
use crate::table::{KeelChangesInfo, KeelTable, TABLES};

/// Square or hexagonal cells, each with the cost of entering it. The cell at `x`, `y` has the id `y * width + x + 1`,
/// and a call that is given any other id gives `KEEL_ERROR_NOT_FOUND`.
pub type KeelGrid = u64;

pub(crate) static GRIDS: Registry<Shared<Grid>> = Registry::new(0x38, "grid");

/// The cost of a cell that cannot be entered, though it can be left; and the cost where there is no way. It is minus one.
pub const KEEL_GRID_BLOCKED: KeelFixed = -4_294_967_296;
const _: () = assert!(KEEL_GRID_BLOCKED == BLOCKED.to_bits());

#[derive(Default)]
struct Memory {
    scratch: Scratch,
    ids: Vec<u32>,
    flow: Flow,
}

thread_local! {
    static MEMORY: Cell<Option<Box<Memory>>> = Cell::default();
}

/// The whole body of an export that reads a grid.
#[inline]
fn reading(grid: KeelGrid, body: impl FnOnce(&Grid, &mut Memory) -> Outcome) -> KeelStatus {
    GRIDS.with(grid, |grid| with_kept(&MEMORY, |memory| body(&grid.read(), memory.get_or_insert_default())))
}

fn ids(cells: &[u32]) -> impl ExactSizeIterator<Item = u32> {
    cells.iter().map(|cell| cell + 1)
}

/// The size and layout of a grid.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelGridInfo {
    /// `sizeof(KeelGridInfo)`.
    pub struct_size: u32,
    /// The cells in a row.
    pub width: u32,
    /// The rows.
    pub height: u32,
    /// A `KEEL_GRID_LAYOUT_*`.
    pub layout: u32,
    /// 1 if the right edge meets the left.
    pub wraps_x: u32,
    /// 1 if the last row meets the first.
    pub wraps_y: u32,
}
growable!(KeelGridInfo);

impl KeelGridInfo {
    pub(crate) fn of(shape: &Shape) -> Self {
        let (layout, [wraps_x, wraps_y]) = (shape.layout() as u32 + 1, shape.wraps().map(u32::from));
        Self { width: shape.width(), height: shape.height(), layout, wraps_x, wraps_y, ..Default::default() }
    }
}

/// Destroys a grid. `KEEL_ERROR_WRONG_STATE` if a world has adopted it.
#[unsafe(no_mangle)]
pub extern "C" fn keel_grid_destroy(grid: KeelGrid) -> KeelStatus {
    GRIDS.destroy(grid)
}

/// The grid's size and layout, which never change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_get_info(grid: KeelGrid, info: *mut KeelGridInfo) -> KeelStatus {
    reading(grid, |grid, _| OutStruct::new(info, "info")?.set(KeelGridInfo::of(grid.shape())))
}

/// The id of the cell at a column and a row, or 0 outside. An axis that wraps has no outside.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_get_cell(grid: KeelGrid, x: i32, y: i32, cell: *mut u32) -> KeelStatus {
    reading(grid, |grid, _| {
        Out::new(cell, "cell")?.set(grid.shape().cell(x.into(), y.into()).map_or(0, |cell| cell + 1))
    })
}

/// Sets the cost of entering some cells, or `KEEL_ALL_ROWS`, given one cost for each or one for them all. A negative
/// cost blocks a cell.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_set_costs(
    grid: KeelGrid,
    cells: *const u32,
    cell_count: usize,
    costs: *const KeelFixed,
    cost_count: usize,
) -> KeelStatus {
    GRIDS.with(grid, |grid| {
        let (cells, costs) = (chosen_rows(cells, cell_count, "cells")?, slice(costs, cost_count, "costs")?);
        Ok(grid.write()?.set_costs(cells, bytemuck::cast_slice(costs))?)
    })
}

/// Lists the costs of some cells, or of `KEEL_ALL_ROWS`. A blocked cell has `KEEL_GRID_BLOCKED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_list_costs(
    grid: KeelGrid,
    cells: *const u32,
    cell_count: usize,
    buffer: *mut KeelFixed,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    reading(grid, |grid, _| {
        let cells = grid.cells(chosen_rows(cells, cell_count, "cells")?)?;
        Buffer::new(buffer, capacity, needed)?.set_from(cells.map(|cell| grid.costs().cells()[cell as usize].to_bits()))
    })
}

/// Lists the cells whose cost was changed since the revision of an earlier answer, ascending. Loads and rollbacks
/// count. With 0, or a revision that is too old, it lists every cell.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_list_changes(
    grid: KeelGrid,
    since: u64,
    info: *mut KeelChangesInfo,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    reading(grid, |grid, memory| {
        let (info, changes) = (OutStruct::new(info, "info")?, grid.changes(since, &mut memory.ids));
        Buffer::new(buffer, capacity, needed)?.set(changes.changed)?;
        let (everything, changed_count) = (changes.everything.into(), changes.changed.len() as u32);
        info.set(KeelChangesInfo { everything, revision: changes.revision, changed_count, ..Default::default() })
    })
}

/// Lists where to draw some cells, or `KEEL_ALL_ROWS`, as an x and a y for each. Neighbours in line are 1 apart, and
/// the first square has its centre at 0.5, 0.5.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_list_centres(
    grid: KeelGrid,
    cells: *const u32,
    cell_count: usize,
    buffer: *mut f32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    reading(grid, |grid, _| {
        let cells = grid.cells(chosen_rows(cells, cell_count, "cells")?)?;
        let mut out = Buffer::new(buffer, capacity, needed)?.claim(2 * cells.len())?;
        cells.enumerate().for_each(|(index, cell)| out.copy(2 * index, &grid.shape().centre(cell).map(Fixed::to_f32)));
        Ok(())
    })
}

/// Lists the cells next to one, blocked or not, ascending. There are 8 at most.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_list_neighbours(
    grid: KeelGrid,
    cell: u32,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    reading(grid, |grid, _| {
        Buffer::new(buffer, capacity, needed)?.set_from(ids(&grid.shape().sorted_neighbours(grid.cell(cell)?)))
    })
}

/// The distance between two cells as the crow flies, or in steps on hexes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_get_distance(
    grid: KeelGrid,
    from: u32,
    to: u32,
    distance: *mut KeelFixed,
) -> KeelStatus {
    reading(grid, |grid, _| {
        Out::new(distance, "distance")?.set(grid.shape().distance(grid.cell(from)?, grid.cell(to)?).to_bits())
    })
}

/// Lists the cells whose distance from `cell` is at most `radius`, ascending.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_list_within(
    grid: KeelGrid,
    cell: u32,
    radius: KeelFixed,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    reading(grid, |grid, memory| {
        memory.ids.clear();
        memory.ids.extend(grid.shape().within(grid.cell(cell)?, Fixed::from_bits(radius)));
        Buffer::new(buffer, capacity, needed)?.set_from(ids(&memory.ids))
    })
}

/// Lists the rows of a table that stand within `radius` of `cell`, ascending. `column` holds each row's cell, or 0 for
/// none. `KEEL_ERROR_WRONG_TYPE` unless it holds whole numbers or ids of rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_list_rows_within(
    grid: KeelGrid,
    table: KeelTable,
    column: u32,
    cell: u32,
    radius: KeelFixed,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    GRIDS.with(grid, |grid| {
        let (table, shape) = (TABLES.get(table)?, *grid.read().shape());
        let centre = grid.read().cell(cell)?;
        with_kept(&MEMORY, |memory| {
            let rows = &mut memory.get_or_insert_default().ids;
            Grid::rows_within(&shape, &table, ColumnId(column), centre, Fixed::from_bits(radius), rows)?;
            Buffer::new(buffer, capacity, needed)?.set(rows)
        })
    })
}

//! Paths, floods, sight and regions on a grid.

use godot::prelude::*;
use keel_core::grid::{BLOCKED, Costs, Flow, Grid};

use super::{KeelGrid, cell, cell_ids, ids};
use crate::bridge::{Answer, Any, fixed, floats, ints, required};
use crate::table::KeelTable;

/// The way from every cell of a [KeelGrid] to the nearest of some goals. A cell's index is its id less 1.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelGridFlow {
    /// The cell to step to from each cell. It is 0 at a goal, and where there is no way.
    #[var(no_set)]
    next: PackedInt64Array,
    /// The cost from each cell, or `KeelGrid.BLOCKED`.
    #[var(no_set)]
    costs: PackedFloat64Array,
}

#[godot_api(secondary)]
impl KeelGrid {
    /// The cells of a shortest path, with both ends, or none if there is no way. With `approach`, a path to a blocked
    /// cell ends on the nearest cell beside it.
    #[func]
    fn find_path(&self, from: Any, to: Any, #[opt(default = false)] approach: bool) -> Answer<PackedInt64Array> {
        let (grid, mut scratch) = (self.grid()?, self.scratch.borrow_mut());
        let find = if approach { Costs::approach } else { Costs::path };
        let path = find(grid.costs(), &mut scratch, cell(&grid, &from)?, cell(&grid, &to)?);
        Ok(ids(path.map_or(&[], |path| path.cells)))
    }

    /// The cost of a shortest path, or `BLOCKED`.
    #[func]
    fn get_path_cost(&self, from: Any, to: Any) -> Answer<f64> {
        let grid = self.grid()?;
        let cost = grid.costs().cost(&mut self.scratch.borrow_mut(), cell(&grid, &from)?, cell(&grid, &to)?);
        Ok(cost.unwrap_or(BLOCKED).to_f64())
    }

    /// The goal that is cheapest to reach, or 0 if none can be reached. Ties go to the lowest id.
    #[func]
    fn find_nearest(&self, from: Any, goals: Any) -> Answer<i64> {
        let grid = self.grid()?;
        let nearest =
            grid.nearest(&mut self.scratch.borrow_mut(), cell(&grid, &from)? + 1, &cell_ids(&grid, &goals)?)?;
        Ok(nearest.map_or(0, |nearest| i64::from(nearest.cell) + 1))
    }

    /// From each cell that costs at most `budget` to reach, to that cost. They are in order: nearest first, then by id.
    #[func]
    fn get_reach(&self, from: Any, budget: f64) -> Answer<VarDictionary> {
        let (grid, mut scratch, mut costs) = (self.grid()?, self.scratch.borrow_mut(), VarDictionary::new());
        for reached in grid.costs().reach(&mut scratch, cell(&grid, &from)?, fixed(budget)?) {
            costs.set(reached.cell + 1, reached.cost.to_f64());
        }
        Ok(costs)
    }

    /// The way from every cell to its nearest goal.
    #[func]
    fn get_flow_field(&self, goals: Any) -> Answer<Gd<KeelGridFlow>> {
        let (grid, mut flow) = (self.grid()?, Flow::default());
        let goals: Vec<u32> = grid.cells(Some(&cell_ids(&grid, &goals)?))?.collect();
        grid.costs().flow(&mut self.scratch.borrow_mut(), &goals, &mut flow);
        Ok(Gd::from_object(KeelGridFlow { next: ints(flow.next_ids()), costs: floats(flow.costs) }))
    }

    /// Whether no cell between two is blocked. The answer is the same from both ends, which may themselves be blocked.
    #[func]
    fn sees(&self, from: Any, to: Any) -> Answer<bool> {
        let grid = self.grid()?;
        Ok(grid.costs().sees(cell(&grid, &from)?, cell(&grid, &to)?))
    }

    /// The field of view: the cells within `radius` that `from` sees, ascending.
    #[func]
    fn get_visible_cells(&self, from: Any, radius: f64) -> Answer<PackedInt64Array> {
        let (grid, mut scratch) = (self.grid()?, self.scratch.borrow_mut());
        Ok(ids(grid.costs().field_of_view(&mut scratch, cell(&grid, &from)?, fixed(radius)?)))
    }

    /// A cell's region: the lowest id among the open cells that are joined to it, or 0 if it is blocked.
    #[func]
    fn get_region(&self, cell: Any) -> Answer<i64> {
        let grid = self.grid()?;
        Ok(grid.costs().region(self::cell(&grid, &cell)?).map_or(0, |cell| i64::from(cell) + 1))
    }

    /// Whether there is any path, which takes no search.
    #[func]
    fn are_connected(&self, from: Any, to: Any) -> Answer<bool> {
        let grid = self.grid()?;
        Ok(grid.costs().connected(cell(&grid, &from)?, cell(&grid, &to)?))
    }

    /// The rows of a table that stand within `radius` of a cell, ascending. `column` holds each row's cell, or 0.
    #[func]
    fn get_rows_within(
        &self,
        table: Option<Gd<KeelTable>>,
        column: StringName,
        cell: Any,
        radius: f64,
    ) -> Answer<PackedInt64Array> {
        let (table, shape, mut rows) = (required(table)?, *self.grid()?.shape(), Vec::new());
        let (table, centre) = (table.bind(), self::cell(&*self.grid()?, &cell)?);
        Grid::rows_within(&shape, table.table()?, table.column(&column)?.id, centre, fixed(radius)?, &mut rows)?;
        Ok(ints(rows))
    }
}

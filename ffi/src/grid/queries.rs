//! Paths, floods, sight and regions on a grid.

use keel_core::base::Fixed;
use keel_core::grid::{BLOCKED, Costs};

use super::{KEEL_GRID_BLOCKED, KeelGrid, ids, reading};
use crate::KeelFixed;
use crate::abi::{Buffer, KeelStatus, Out, flag, optional_output, slice};

/// Lists the cells of a shortest path, with both ends. `cost` may be null. Where there is no way, the list is empty and
/// the cost is `KEEL_GRID_BLOCKED`. With the flag `approach`, a path to a blocked cell ends on the nearest cell beside it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_find_path(
    grid: KeelGrid,
    from: u32,
    to: u32,
    approach: u32,
    cost: *mut KeelFixed,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    reading(grid, |grid, memory| {
        let (buffer, find) =
            (Buffer::new(buffer, capacity, needed)?, if flag(approach) { Costs::approach } else { Costs::path });
        let path = find(grid.costs(), &mut memory.scratch, grid.cell(from)?, grid.cell(to)?);
        buffer.set_from(ids(path.map_or(&[], |path| path.cells)))?;
        Out::optional(cost).set(path.map_or(KEEL_GRID_BLOCKED, |path| path.cost.to_bits()))
    })
}

/// The cost of a shortest path, or `KEEL_GRID_BLOCKED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_get_path_cost(
    grid: KeelGrid,
    from: u32,
    to: u32,
    cost: *mut KeelFixed,
) -> KeelStatus {
    reading(grid, |grid, memory| {
        let out = Out::new(cost, "cost")?;
        out.set(grid.costs().cost(&mut memory.scratch, grid.cell(from)?, grid.cell(to)?).unwrap_or(BLOCKED).to_bits())
    })
}

/// The goal that is cheapest to reach, or 0 if none can be reached. Ties go to the lowest id. `cost` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_find_nearest(
    grid: KeelGrid,
    from: u32,
    goals: *const u32,
    goal_count: usize,
    cell: *mut u32,
    cost: *mut KeelFixed,
) -> KeelStatus {
    reading(grid, |grid, memory| {
        let out = Out::new(cell, "cell")?;
        let nearest = grid.nearest(&mut memory.scratch, from, slice(goals, goal_count, "goals")?)?;
        out.set(nearest.map_or(0, |nearest| nearest.cell + 1))?;
        Out::optional(cost).set(nearest.map_or(KEEL_GRID_BLOCKED, |nearest| nearest.cost.to_bits()))
    })
}

/// Lists the cells that cost at most `budget` to reach, `from` among them: nearest first, and then by id. `costs`, which
/// may be null, gets the cost of each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_list_reach(
    grid: KeelGrid,
    from: u32,
    budget: KeelFixed,
    cells: *mut u32,
    costs: *mut KeelFixed,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    reading(grid, |grid, memory| {
        let (cells, mut costs) = (Buffer::new(cells, capacity, needed)?, optional_output(costs, capacity, "costs")?);
        let reached = grid.costs().reach(&mut memory.scratch, grid.cell(from)?, Fixed::from_bits(budget));
        cells.set_from(reached.iter().map(|reached| reached.cell + 1))?;
        costs.write(0, reached.iter().map(|reached| reached.cost.to_bits()));
        Ok(())
    })
}

/// Gives every cell its way to the nearest goal, at the index of its id less 1. `next` gets the cell to step to, which is
/// 0 at a goal and where there is no way. `costs`, which may be null, gets the cost of the way, or `KEEL_GRID_BLOCKED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_get_flow_field(
    grid: KeelGrid,
    goals: *const u32,
    goal_count: usize,
    next: *mut u32,
    costs: *mut KeelFixed,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    reading(grid, |grid, memory| {
        let (goals, mut costs) =
            (grid.cells(Some(slice(goals, goal_count, "goals")?))?, optional_output(costs, capacity, "costs")?);
        let mut next = Buffer::new(next, capacity, needed)?.claim(grid.shape().cell_count())?;
        memory.ids.clear();
        memory.ids.extend(goals);
        grid.costs().flow(&mut memory.scratch, &memory.ids, &mut memory.flow);
        next.write(0, memory.flow.next_ids());
        costs.write(0, memory.flow.costs.iter().map(|cost| cost.to_bits()));
        Ok(())
    })
}

/// Whether no cell between two is blocked. The answer is the same from both ends, which may themselves be blocked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_sees(grid: KeelGrid, from: u32, to: u32, sees: *mut u32) -> KeelStatus {
    reading(grid, |grid, _| Out::new(sees, "sees")?.set(grid.costs().sees(grid.cell(from)?, grid.cell(to)?).into()))
}

/// Lists the field of view: the cells within `radius` that `from` sees, ascending.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_list_visible(
    grid: KeelGrid,
    from: u32,
    radius: KeelFixed,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    reading(grid, |grid, memory| {
        let seen = grid.costs().field_of_view(&mut memory.scratch, grid.cell(from)?, Fixed::from_bits(radius));
        Buffer::new(buffer, capacity, needed)?.set_from(ids(seen))
    })
}

/// A cell's region: the lowest id among the open cells that are joined to it, or 0 if it is blocked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_get_region(grid: KeelGrid, cell: u32, region: *mut u32) -> KeelStatus {
    reading(grid, |grid, _| {
        Out::new(region, "region")?.set(grid.costs().region(grid.cell(cell)?).map_or(0, |cell| cell + 1))
    })
}

/// Whether there is any path, which takes no search.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_grid_are_connected(
    grid: KeelGrid,
    from: u32,
    to: u32,
    connected: *mut u32,
) -> KeelStatus {
    reading(grid, |grid, _| {
        Out::new(connected, "connected")?.set(grid.costs().connected(grid.cell(from)?, grid.cell(to)?).into())
    })
}

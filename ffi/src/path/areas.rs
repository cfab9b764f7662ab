use std::cell::Cell;

use keel_core::base::{Fixed, Result};
use keel_core::path::{NO_ROUTE, Reached, Request};
use keel_core::refuse;

use super::request::{KeelPathRequest, require_capacity};
use crate::KeelFixed;
use crate::abi::{KeelStatus, Out, Outcome, optional_output, output, read_struct, required_struct, slice, with_kept};
use crate::map::{KeelMap, MAPS};

/// In a cost table: no route, or none within the maximum cost. It is minus one.
pub const KEEL_COST_NO_ROUTE: KeelFixed = -4_294_967_296;
const _: () = assert!(KEEL_COST_NO_ROUTE == NO_ROUTE.to_bits());

/// The most cells in a cost table.
const MOST_CELLS: usize = 1 << 26;

thread_local! {
    static REACHED: Cell<Vec<Reached>> = Cell::default();
    static COSTS: Cell<Vec<Fixed>> = Cell::default();
}

/// The body of an export that lists provinces with their neighbours on a route, and their costs.
unsafe fn list(
    request: *const KeelPathRequest,
    (provinces, via, costs): (*mut u32, *mut u32, *mut KeelFixed),
    capacity: usize,
    needed: *mut usize,
    find: impl FnOnce(&Request<'_>, &mut Vec<Reached>) -> Result<()>,
) -> Outcome {
    let request = required_struct(request, "request")?.checked()?;
    let (mut provinces, mut via) = (output(provinces, capacity, "provinces")?, optional_output(via, capacity, "via")?);
    let mut costs = optional_output(costs, capacity, "costs")?;
    with_kept(&REACHED, |reached| {
        find(&request, reached)?;
        Out::optional(needed).set(reached.len())?;
        require_capacity(reached.len(), capacity)?;
        provinces.write(0, reached.iter().map(|reached| reached.province));
        via.write(0, reached.iter().map(|reached| reached.via));
        costs.write(0, reached.iter().map(|reached| reached.cost.to_bits()));
        Ok(())
    })
}

/// Lists every province that can be reached from the request's start within its maximum cost, by
/// ascending cost and then id. `previous` gets the province before each on its route, or 0 for the start,
/// and `costs` each route's cost; both may be null. `KEEL_ERROR_NOT_FOUND` if there is no such start, and
/// `KEEL_ERROR_OVERFLOW` if no maximum is given and a cost does not fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_path_get_range(
    map: KeelMap,
    request: *const KeelPathRequest,
    provinces: *mut u32,
    previous: *mut u32,
    costs: *mut KeelFixed,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    MAPS.with(map, |finder| {
        list(request, (provinces, previous, costs), capacity, needed, |request, reached| {
            finder.read().range(request.start, &request.options, reached)
        })
    })
}

/// The reverse of `keel_path_get_range`: lists every province from which the request's goal can be
/// reached. `next` gets the province to step to from each, or 0 for the goal. Following it gives the very
/// route that `keel_path_find` would.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_path_get_flow_field(
    map: KeelMap,
    request: *const KeelPathRequest,
    provinces: *mut u32,
    next: *mut u32,
    costs: *mut KeelFixed,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    MAPS.with(map, |finder| {
        list(request, (provinces, next, costs), capacity, needed, |request, reached| {
            finder.read().flow_field(request.goal, &request.options, reached)
        })
    })
}

/// Writes the cost from each start to each goal, or `KEEL_COST_NO_ROUTE`, to
/// `costs[start_index * goal_count + goal_index]`. It runs on Keel's threads. `request` may be null, and
/// its own start and goal are not read. Statuses as for `keel_path_get_range`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_path_get_cost_table(
    map: KeelMap,
    request: *const KeelPathRequest,
    starts: *const u32,
    start_count: usize,
    goals: *const u32,
    goal_count: usize,
    costs: *mut KeelFixed,
) -> KeelStatus {
    MAPS.with(map, |finder| {
        let cells = start_count.saturating_mul(goal_count);
        if cells > MOST_CELLS {
            refuse!(LimitExceeded, "a cost table has at most {MOST_CELLS} cells, not {start_count} by {goal_count}");
        }
        let (starts, goals) = (slice(starts, start_count, "starts")?, slice(goals, goal_count, "goals")?);
        let (request, mut costs) = (read_struct(request, "request")?.checked()?, output(costs, cells, "costs")?);
        // Filled in scratch memory, so that an overflow leaves the caller's table as it was.
        with_kept(&COSTS, |table| {
            table.resize(cells, NO_ROUTE);
            finder.read().cost_table(starts, goals, &request.options, table)?;
            costs.copy(0, bytemuck::cast_slice(table));
            Ok(())
        })
    })
}

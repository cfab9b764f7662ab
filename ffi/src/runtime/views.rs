//! Views of a world's last finished tick, for other threads.

use std::ffi::c_char;

use keel_core::base::ErrorKind;
use keel_core::fsm::Population;
use keel_core::grid::Grid;
use keel_core::path::Pathfinder;
use keel_core::table::{StoreView, Table, TableRef};
use parking_lot::Mutex;

use super::{KeelWorld, WORLDS};
use crate::abi::{KeelStatus, Out, Registry, text};
use crate::fsm::POPULATIONS;
use crate::grid::GRIDS;
use crate::map::MAPS;
use crate::table::TABLES;

/// A copy of a world's parts that never shows half a tick or a load, and changes only when it is updated.
pub type KeelView = u64;

static VIEWS: Registry<Mutex<StoreView>> = Registry::new(0x63, "view");

/// Makes a view of a world's last finished tick, from any thread. The caller destroys it. If the world has no view yet,
/// this waits for a tick under way to end; within that tick, or after a second, it gives `KEEL_ERROR_BUSY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_view_create(world: KeelWorld, view: *mut KeelView) -> KeelStatus {
    WORLDS.with(world, |world| Out::new(view, "view")?.set(VIEWS.insert(Mutex::new(world.views.view()?))?))
}

/// Destroys a view and its parts.
#[unsafe(no_mangle)]
pub extern "C" fn keel_view_destroy(view: KeelView) -> KeelStatus {
    VIEWS.destroy(view)
}

/// Moves a view on to the last finished tick, at the cost of what has changed, without waiting for one under way.
/// `tick`, which may be null, gets its number. `KEEL_ERROR_WRONG_STATE` once the world has been destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_view_update(view: KeelView, tick: *mut u64) -> KeelStatus {
    VIEWS.with(view, |view| Out::optional(tick).set(view.lock().update()?))
}

/// The handle of a view's copy of a table, a map, a grid or a population. Every call that only reads takes it, and
/// columns have their ids in the world. It lasts through updates for as long as the world has the part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_view_find_part(
    view: KeelView,
    name: *const c_char,
    name_length: usize,
    part: *mut u64,
) -> KeelStatus {
    VIEWS.with(view, |view| {
        let (name, out, view) = (text(name, name_length, "name")?, Out::new(part, "part")?, view.lock());
        if let Ok(grid) = view.part::<Grid>(name) {
            return out.set(GRIDS.insert_part((grid.identity(), 0), || grid)?);
        }
        out.set(match (view.part::<Table>(name), view.part::<Pathfinder>(name)) {
            (Ok(table), _) => TABLES.insert_part((table.identity(), 0), || TableRef::new(table))?,
            (_, Ok(map)) => MAPS.insert_part((map.identity(), 0), || map)?,
            (Err(cause), _) if cause.kind() == ErrorKind::NotFound => return Err(cause.into()),
            _ => {
                let population = view.part::<Population>(name)?;
                POPULATIONS.insert_part((population.identity(), 0), || population)?
            }
        })
    })
}

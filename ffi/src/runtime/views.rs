//! Views of a world's last finished tick, for other threads.

use std::ffi::c_char;

use keel_core::table::StoreView;
use parking_lot::Mutex;

use super::parts::part_handle;
use super::{KeelWorld, WORLDS};
use crate::abi::{KeelStatus, Out, Registry, text};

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
        out.set(part_handle(view.store(), name)?)
    })
}

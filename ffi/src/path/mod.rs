//! Paths over a map: profiles, queries, and the cache and index behind them.

mod areas;
mod profiles;
mod request;
mod routes;
mod settings;

pub use areas::*;
pub use profiles::*;
pub use request::*;
pub use routes::*;
pub use settings::*;

use std::cell::Cell;
use std::thread::LocalKey;

/// Lends `work` memory that the thread keeps between calls, so that a steady call does not allocate.
/// A call from inside a cost callback, or from a thread that is exiting, gets new memory.
fn with_kept<T: Default, R>(kept: &'static LocalKey<Cell<T>>, work: impl FnOnce(&mut T) -> R) -> R {
    let mut memory = kept.try_with(Cell::take).unwrap_or_default();
    let result = work(&mut memory);
    let _ = kept.try_with(|cell| cell.set(memory));
    result
}

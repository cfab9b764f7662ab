//! What every benchmark shares: timing beside a peer, counting allocations, and goals.
//!
//! Each part has a binary of its own, which `cargo xtask bench PART` builds and runs.

mod allocations;
mod godot;
mod report;
mod timing;

pub use allocations::{Allocations, count_allocations};
pub use godot::run_in_godot;
pub use report::Report;
pub use timing::{best_of, race, seconds};

use libloading::Library;

/// The shared library that `$KEEL_LIBRARY` names, for calls made as a host makes them.
pub fn load_library() -> Library {
    let path = std::env::var_os("KEEL_LIBRARY").expect("KEEL_LIBRARY is not set; run `cargo xtask bench`");
    #[expect(unsafe_code, reason = "Keel's library runs no code when it loads")]
    unsafe { Library::new(path) }.expect("the library that KEEL_LIBRARY names should load")
}

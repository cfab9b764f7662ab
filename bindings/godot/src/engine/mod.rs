//! What the `godot` crate does not do, done on the engine's own C interface, which Godot keeps stable.
//!
//! The crate finds the engine's functions through a `get_proc_address` that [`entry`] hands it. For a few of them it
//! gets our wrappers, which add to what the crate registers and then call the engine.
#![expect(unsafe_code, reason = "it calls and wraps functions of the engine's C interface")]

mod calls;
mod constants;
mod entry;
mod first_run;
mod hooks;
mod interface;
mod threads;

pub use calls::call;
pub use threads::while_translating;

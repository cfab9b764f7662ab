//! What the `godot` crate does not do, done on the engine's own C interface, which Godot keeps stable.
//!
//! The crate finds the engine's functions through a look-up that [`entry`] hands it. A few of them are answered with
//! ours, which add to what the crate registers and pass it on.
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

//! What a host asks of a world's rules. `docs/rules-in-hosts.md` describes it.

mod actions;
mod formulas;
mod pages;
mod profile;
mod space;
mod tooltips;
mod values;

pub use actions::*;
pub use formulas::*;
pub use pages::*;
pub use profile::*;
pub use space::*;
pub use tooltips::*;
pub use values::*;

use keel_core::runtime::World;

use crate::abi::{KeelStatus, Out, Outcome};
use crate::runtime::{KeelWorld, with_world};

/// The whole body of an export that works on a world's rules.
fn with_rules(world: KeelWorld, body: impl FnOnce(&mut World) -> Outcome) -> KeelStatus {
    with_world(world, |runtime, world| body(runtime.world_mut(world)?))
}

/// Whether a world's knowledge has rules. Without them, the calls that ask about rules give `KEEL_ERROR_WRONG_STATE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_world_has_rules(world: KeelWorld, has_rules: *mut u32) -> KeelStatus {
    with_rules(world, |world| Out::new(has_rules, "has_rules")?.set(world.has_rules().into()))
}

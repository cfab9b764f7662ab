//! The runtime and its worlds. `docs/runtime.md` describes the step protocol.

mod history;
mod matches;
mod parts;
mod passes;
mod players;
mod reload;
mod save_files;
mod saves;
mod steps;
mod subsystems;
mod traffic;
mod views;
mod worlds;

pub use history::*;
pub use matches::*;
pub use parts::*;
pub use passes::*;
pub use players::*;
pub use reload::*;
pub use save_files::*;
pub use saves::*;
pub use steps::*;
pub use subsystems::*;
pub use traffic::*;
pub use views::*;
pub use worlds::*;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use keel_core::base::Result;
use keel_core::runtime::{Runtime, WorldId};
use keel_core::table::{Membership, Shared, ViewSource};
use keel_core::time::Clock;
use parking_lot::Mutex;

use crate::abi::{KEEL_ERROR_POISONED, KEEL_ERROR_STALE_HANDLE, KeelStatus, Object, Outcome, Refusal, Registry, guard};

/// Owns subsystems and worlds, and tells the host what to run next.
pub type KeelRuntime = u64;
/// One simulation, with a clock and a generator. Its parts save, hash and roll back together.
pub type KeelWorld = u64;

static RUNTIMES: Registry<RuntimeRef> = Registry::new(0x60, "runtime");
static WORLDS: Registry<WorldRef> = Registry::new(0x61, "world");

thread_local! {
    static LAST_REQUEST: Cell<u64> = const { Cell::new(0) };
}

/// A runtime, and the handles that the host knows its worlds by.
#[derive(Default)]
struct Hosted {
    runtime: Runtime,
    worlds: BTreeMap<WorldId, WorldHandles>,
    /// True during a call. A panic leaves it true, which poisons the runtime whichever handle the call used.
    mid_call: bool,
}

struct WorldHandles {
    world: KeelWorld,
    clock: u64,
    /// The handles of its parts, by case-folded name.
    parts: BTreeMap<String, u64>,
}

impl Hosted {
    #[inline]
    fn handle_of(&self, world: WorldId) -> KeelWorld {
        self.worlds.get(&world).map_or(0, |handles| handles.world)
    }
}

#[derive(Clone)]
struct RuntimeRef(Arc<Mutex<Hosted>>);

impl RuntimeRef {
    fn of(runtime: Runtime) -> Self {
        Self(Arc::new(Mutex::new(Hosted { runtime, worlds: BTreeMap::new(), mid_call: false })))
    }

    #[inline]
    fn lock(&self, body: impl FnOnce(&mut Hosted) -> Outcome) -> Outcome {
        let mut hosted = self.0.lock();
        if std::mem::replace(&mut hosted.mid_call, true) {
            return Err(Refusal::new(
                KEEL_ERROR_POISONED,
                "a panic has poisoned this runtime; it can only be destroyed",
            ));
        }
        let outcome = body(&mut hosted);
        if let Some(request) = hosted.runtime.take_request_id() {
            LAST_REQUEST.set(request.0);
        }
        hosted.mid_call = false;
        outcome
    }
}

impl Object for RuntimeRef {
    fn end(&self) -> Result<()> {
        *self.0.lock() = Hosted::default();
        Ok(())
    }
}

struct WorldRef {
    runtime: RuntimeRef,
    id: WorldId,
    /// The clock ends with the world, so it tells whether the world exists without taking the runtime's lock.
    clock: Shared<Clock>,
    /// Makes views of the world, also without the runtime's lock.
    views: ViewSource,
}

impl Object for WorldRef {
    #[inline]
    fn has_ended(&self) -> bool {
        self.clock.membership() == Membership::Ended
    }
}

/// The whole body of an export that works on a runtime.
#[inline]
fn with_runtime(runtime: KeelRuntime, body: impl FnOnce(&mut Hosted) -> Outcome) -> KeelStatus {
    RUNTIMES.with(runtime, |runtime| runtime.lock(body))
}

/// The whole body of an export that works on a world.
#[inline]
pub(crate) fn with_world(world: KeelWorld, body: impl FnOnce(&mut Runtime, WorldId) -> Outcome) -> KeelStatus {
    with_hosted_world(world, |hosted, id| body(&mut hosted.runtime, id))
}

#[inline]
fn with_hosted_world(world: KeelWorld, body: impl FnOnce(&mut Hosted, WorldId) -> Outcome) -> KeelStatus {
    WORLDS.with(world, |found| {
        found.runtime.lock(|hosted| match found.has_ended() {
            // Another thread has ended it while this one waited for the lock.
            true => Err(Refusal::new(KEEL_ERROR_STALE_HANDLE, "this world has been destroyed")),
            false => body(hosted, found.id),
        })
    })
}

/// Runs `then` on what `get` gives, with no lock held for either.
fn after<T>(get: impl FnOnce() -> Outcome<T>, then: impl FnOnce(T) -> KeelStatus) -> KeelStatus {
    let mut got = None;
    let status = guard(|| get().map(|value| got = Some(value)));
    got.map_or(status, then)
}

#[cfg(test)]
mod tests {
    use std::ptr::null;

    use super::*;
    use crate::{KEEL_ERROR_PANIC, KEEL_OK};

    #[test]
    fn a_panic_in_a_world_poisons_its_runtime_and_no_other() {
        let (mut runtimes, mut world) = ([0; 2], 0);
        for runtime in &mut runtimes {
            assert_eq!([unsafe { keel_runtime_create(runtime) }, keel_runtime_start(*runtime)], [KEEL_OK; 2]);
        }
        assert_eq!(unsafe { keel_world_create(runtimes[0], c"W".as_ptr(), 1, null(), null(), &mut world) }, KEEL_OK);
        assert_eq!(with_world(world, |_, _| panic!("planted")), KEEL_ERROR_PANIC);
        assert_eq!(runtimes.map(|runtime| keel_runtime_stop(runtime)), [KEEL_ERROR_POISONED, KEEL_OK]);
        assert_eq!(runtimes.map(|runtime| keel_runtime_destroy(runtime)), [KEEL_OK; 2]);
    }
}

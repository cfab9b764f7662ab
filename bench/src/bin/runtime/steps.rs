//! Steps pulled through the C ABI.

#![expect(unsafe_code, reason = "this calls the ABI as a host does")]

use std::ptr::{null, null_mut};

use keel::event::KeelEvent;
use keel::runtime::*;
use keel::{KEEL_OK, KeelStatus};
use keel_bench::{Report, best_of, count_allocations, load_library};

const SUBSYSTEMS: u32 = 20;
const FRAMES: u32 = 2000;

/// The exports that the frames use, from the linked crate or from the shared library.
macro_rules! api {
    ($($name:ident: fn($($argument:ty),*);)*) => {
        struct Api { $($name: unsafe extern "C" fn($($argument),*) -> KeelStatus),* }

        impl Api {
            const LINKED: Self = Self { $($name),* };

            fn of(library: &libloading::Library) -> Self {
                Self { $($name: *unsafe { library.get(stringify!($name)) }.expect("an export is missing")),* }
            }
        }
    };
}

api! {
    keel_runtime_create: fn(*mut u64);
    keel_runtime_destroy: fn(u64);
    keel_runtime_start: fn(u64);
    keel_runtime_begin_phase: fn(u64, u32, u64);
    keel_runtime_next: fn(u64, *mut KeelStep);
    keel_subsystem_add: fn(u64, *const std::ffi::c_char, usize, *const KeelSubsystemOptions, *mut u32);
    keel_world_create: fn(u64, *const std::ffi::c_char, usize, *const KeelWorldOptions, *const keel::time::KeelClockOptions, *mut u64);
    keel_world_submit: fn(u64, *const KeelCommand, *const std::ffi::c_void, usize, *mut KeelCommand);
    keel_world_drain_events: fn(u64, *mut KeelEvent, usize, usize, *mut std::ffi::c_void, usize, *mut usize, *mut u64);
}

struct Host {
    api: Api,
    runtime: KeelRuntime,
    world: KeelWorld,
}

fn ok(status: KeelStatus) {
    assert_eq!(status, KEEL_OK);
}

impl Host {
    fn new(api: Api, subsystems: u32, steps: u32) -> Self {
        let (mut runtime, mut world) = (0, 0);
        let options = KeelSubsystemOptions { steps, ..Default::default() };
        unsafe {
            ok((api.keel_runtime_create)(&mut runtime));
            for name in (0..subsystems).map(|number| format!("System{number}")) {
                ok((api.keel_subsystem_add)(runtime, name.as_ptr().cast(), name.len(), &options, &mut 0));
            }
            ok((api.keel_runtime_start)(runtime));
            ok((api.keel_world_create)(runtime, c"World".as_ptr(), 5, null(), null(), &mut world));
        }
        let host = Self { api, runtime, world };
        host.frames(0, |_| {});
        host
    }

    /// Runs frames of six phases, and returns how many steps they had.
    fn frames(&self, elapsed: u64, before: impl Fn(&Self)) -> usize {
        let (mut step, mut count) = (KeelStep::default(), 0);
        for _ in 0..FRAMES {
            before(self);
            for phase in KEEL_STEP_BEFORE_FIXED..=KEEL_STEP_AFTER_UPDATE {
                ok(unsafe { (self.api.keel_runtime_begin_phase)(self.runtime, phase, elapsed) });
                while unsafe { (self.api.keel_runtime_next)(self.runtime, &mut step) } == KEEL_OK && step.kind != 0 {
                    assert_ne!(step.kind, KEEL_STEP_FAILED);
                    count += 1;
                }
            }
        }
        count
    }

    fn order_and_drain(&self) {
        let (mut events, size) = ([KeelEvent::default(); 8], size_of::<KeelEvent>());
        unsafe {
            ok((self.api.keel_world_submit)(self.world, null(), c"march".as_ptr().cast(), 5, null_mut()));
            ok((self.api.keel_world_drain_events)(
                self.world,
                events.as_mut_ptr(),
                8,
                size,
                null_mut(),
                0,
                &mut 0,
                &mut 0,
            ));
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        ok(unsafe { (self.api.keel_runtime_destroy)(self.runtime) });
    }
}

pub fn measure(report: &mut Report) {
    const PHASES: u32 = 2 * KEEL_WANT_AFTER_UPDATE - KEEL_WANT_BEFORE_FIXED;
    const A_TICK: u64 = 41_666_667;
    let library = load_library();
    let per_frame = |host: &Host, elapsed| best_of(10, || host.frames(elapsed, |_| {})) / f64::from(FRAMES);

    let busy = Host::new(Api::of(&library), SUBSYSTEMS, PHASES);
    let steps = (busy.frames(0, |_| {}) / FRAMES as usize) as f64;
    report.time("a step through the C ABI, with its share of the passes", per_frame(&busy, 0) / steps);
    let empty = Host::new(Api::of(&library), 0, 0);
    report.time("a frame of six empty passes", per_frame(&empty, 0));
    report.time("the same with a tick of an empty world", per_frame(&empty, A_TICK));

    let linked = Host::new(Api::LINKED, SUBSYSTEMS, PHASES | KEEL_WANT_COMMAND | KEEL_WANT_TICK | KEEL_WANT_HASH);
    linked.frames(A_TICK, Host::order_and_drain);
    let allocations = count_allocations(|| linked.frames(A_TICK, Host::order_and_drain)).1;
    report.at_most("allocations in 2,000 frames through the C ABI", allocations.count as f64, 0.0);
}

//! The runtime through the C ABI.

#![expect(unsafe_code, unsafe_op_in_unsafe_fn, reason = "these tests call the ABI as a host does")]

mod saves;
#[path = "../support/mod.rs"]
mod support;
mod traffic;
mod worlds;

use std::ptr::{null, null_mut};

use keel::runtime::*;
use keel::*;
use support::{ok, refused, text_of};

const NUL: usize = KEEL_NUL_TERMINATED;

struct Host {
    runtime: KeelRuntime,
    world: KeelWorld,
}

impl Host {
    /// A started runtime with one world and one subsystem, `Game`, whose id is 2.
    unsafe fn new(steps: u32) -> Self {
        Self::with(KeelSubsystemOptions { steps, ..Default::default() }, KeelWorldOptions::default())
    }

    unsafe fn with(subsystem: KeelSubsystemOptions, world: KeelWorldOptions) -> Self {
        let mut host = Self { runtime: 0, world: 0 };
        ok(keel_runtime_create(&mut host.runtime));
        ok(keel_subsystem_add(host.runtime, c"Game".as_ptr(), NUL, &subsystem, &mut 0));
        ok(keel_runtime_start(host.runtime));
        ok(keel_world_create(host.runtime, c"One".as_ptr(), NUL, &world, null(), &mut host.world));
        assert_eq!(host.kinds(), [KEEL_STEP_INITIALIZE]);
        host
    }

    /// Pulls every step through `run`, and lists each with its bytes.
    unsafe fn pull(&self, mut run: impl FnMut(KeelStep)) -> Vec<(KeelStep, Vec<u8>)> {
        let (mut step, mut steps) = (KeelStep::default(), Vec::new());
        loop {
            ok(keel_runtime_next(self.runtime, &mut step));
            if step.kind == KEEL_STEP_NONE {
                return steps;
            }
            let mut bytes = vec![0u8; step.size as usize];
            ok(keel_step_read(self.runtime, bytes.as_mut_ptr().cast(), bytes.len(), null_mut()));
            steps.push((step, bytes));
            run(step);
        }
    }

    unsafe fn kinds(&self) -> Vec<u32> {
        self.pull(|_| {}).iter().map(|(step, _)| step.kind).collect()
    }

    unsafe fn ticks(&self, count: u64) -> &Self {
        ok(keel_world_begin_ticks(self.world, count));
        self
    }

    unsafe fn info(&self) -> KeelWorldInfo {
        let mut info = KeelWorldInfo::default();
        ok(keel_world_get_info(self.world, &mut info));
        info
    }

    unsafe fn runtime_info(&self) -> KeelRuntimeInfo {
        let mut info = KeelRuntimeInfo::default();
        ok(keel_runtime_get_info(self.runtime, &mut info));
        info
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        ok(keel_runtime_destroy(self.runtime));
    }
}

#[test]
fn each_wanted_bit_gives_the_step_of_its_name() {
    let pairs = [
        (KEEL_WANT_BEFORE_FIXED, KEEL_STEP_BEFORE_FIXED),
        (KEEL_WANT_ON_FIXED, KEEL_STEP_ON_FIXED),
        (KEEL_WANT_AFTER_FIXED, KEEL_STEP_AFTER_FIXED),
        (KEEL_WANT_BEFORE_UPDATE, KEEL_STEP_BEFORE_UPDATE),
        (KEEL_WANT_ON_UPDATE, KEEL_STEP_ON_UPDATE),
        (KEEL_WANT_AFTER_UPDATE, KEEL_STEP_AFTER_UPDATE),
        (KEEL_WANT_HOUR, KEEL_STEP_HOUR),
        (KEEL_WANT_DAY, KEEL_STEP_DAY),
        (KEEL_WANT_WEEK, KEEL_STEP_WEEK),
        (KEEL_WANT_MONTH, KEEL_STEP_MONTH),
        (KEEL_WANT_YEAR, KEEL_STEP_YEAR),
        (KEEL_WANT_TICK, KEEL_STEP_TICK),
        (KEEL_WANT_HASH, KEEL_STEP_HASH),
    ];
    for ((want, kind), times) in pairs.into_iter().zip([1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 2, 2]) {
        unsafe {
            let host = Host::new(want);
            // The eve of a year that begins a week.
            ok(time::keel_clock_set_date(host.info().clock, 7 * 365 * 24 - 1));
            let mut kinds = host.ticks(2).kinds();
            for phase in 1..=6 {
                ok(keel_runtime_begin_phase(host.runtime, phase, 0));
                kinds.extend(host.kinds());
            }
            kinds.retain(|&kind| kind != KEEL_STEP_TICK_ENDED);
            assert_eq!(kinds, vec![kind; times]);
        }
    }
}

#[test]
fn a_step_has_its_fields_and_may_call_back_in_from_any_thread() {
    unsafe {
        let host = Host::new(KEEL_WANT_ON_UPDATE);
        ok(keel_runtime_begin_phase(host.runtime, KEEL_STEP_ON_UPDATE, 50_000_000));
        let steps = host.pull(|_| {
            assert_eq!(std::thread::scope(|scope| scope.spawn(|| host.runtime_info().in_pass).join().unwrap()), 1);
            refused(keel_runtime_begin_phase(host.runtime, 1, 0), KEEL_ERROR_BUSY, "a pass is open");
            refused(keel_world_begin_ticks(host.world, 1), KEEL_ERROR_BUSY, "a pass is open");
            refused(keel_step_write(host.runtime, null(), 0), KEEL_ERROR_WRONG_STATE, "Save or a Hash");
        });
        let base = KeelStep { world: host.world, tick: 1, date: 1, ..Default::default() };
        let ended = KeelStep { kind: KEEL_STEP_TICK_ENDED, hash: host.info().hash, ..base };
        let update = KeelStep { kind: KEEL_STEP_ON_UPDATE, subsystem: 2, elapsed: 50_000_000, ..base };
        assert_eq!(steps, [(ended, vec![]), (update, vec![])]);
        assert!(ended.hash != 0 && host.runtime_info().in_pass == 0);
        refused(keel_step_read(host.runtime, null_mut(), 0, null_mut()), KEEL_ERROR_WRONG_STATE, "no step");
        refused(keel_runtime_begin_phase(host.runtime, 7, 0), KEEL_ERROR_INVALID_ARGUMENT, "no phase");
    }
}

#[test]
fn a_refused_pull_loses_no_step_and_an_abort_is_reported_as_a_failure() {
    unsafe {
        let (host, mut step) = (Host::new(KEEL_WANT_ON_UPDATE), KeelStep::default());
        ok(keel_runtime_begin_phase(host.runtime, KEEL_STEP_ON_UPDATE, 0));
        refused(keel_runtime_next(host.runtime, null_mut()), KEEL_ERROR_NULL_POINTER, "step");
        let mut unsized_step = KeelStep { struct_size: 0, ..step };
        refused(keel_runtime_next(host.runtime, &mut unsized_step), KEEL_ERROR_UNSUPPORTED_STRUCT, "step");
        ok(keel_runtime_next(host.runtime, &mut step));
        ok(keel_runtime_abort(host.runtime));
        refused(keel_runtime_abort(host.runtime), KEEL_ERROR_WRONG_STATE, "no pass");
        let [(failed, why)] = &host.pull(|_| {})[..] else { panic!("one step should follow") };
        assert_eq!((failed.kind, failed.id, failed.subsystem), (KEEL_STEP_FAILED, KEEL_STEP_ON_UPDATE, 2));
        assert!(failed.status == KEEL_ERROR_HOST_FAILED && why.ends_with(b"the pass was aborted"));
    }
}

#[test]
fn subsystems_are_declared_found_started_and_removed() {
    unsafe {
        let (host, other) = (Host::new(0), Host::new(0));
        let add =
            |name: &std::ffi::CStr, options| keel_subsystem_add(host.runtime, name.as_ptr(), NUL, &options, &mut 0);
        let needing = |names: &std::ffi::CStr| KeelSubsystemOptions {
            dependencies: names.as_ptr(),
            dependencies_length: NUL,
            start: KEEL_START_ON_DEMAND,
            ..Default::default()
        };
        let state = |id, world| {
            let mut state = 9;
            ok(keel_subsystem_get_state(host.runtime, id, world, &mut state));
            state
        };
        ok(add(c"Tags", KeelSubsystemOptions { global: 1, ..needing(c"") }));
        ok(add(c"Audio", needing(c"game\nTags")));
        refused(add(c"AUDIO", needing(c"")), KEEL_ERROR_ALREADY_EXISTS, "Audio");
        refused(add(c"X", needing(c"Gane")), KEEL_ERROR_NOT_FOUND, "did you mean `Game`?");
        refused(
            add(c"X", KeelSubsystemOptions { start: 3, ..needing(c"") }),
            KEEL_ERROR_INVALID_ARGUMENT,
            "KEEL_START",
        );
        refused(
            add(c"X", KeelSubsystemOptions { steps: 1 << 20, ..needing(c"") }),
            KEEL_ERROR_INVALID_ARGUMENT,
            "bits",
        );
        refused(add(c"X", KeelSubsystemOptions { event_count: 1, ..needing(c"") }), KEEL_ERROR_NULL_POINTER, "events");
        ok(add(c"Off", KeelSubsystemOptions { start: KEEL_START_DISABLED, ..needing(c"") }));
        refused(keel_subsystem_start(host.runtime, 5, host.world), KEEL_ERROR_WRONG_STATE, "disabled");

        let (mut audio, mut order) = (0, [0; 5]);
        ok(keel_subsystem_find(host.runtime, c"audio".as_ptr(), NUL, &mut audio));
        assert_eq!(text_of(|to, room, needed| keel_subsystem_get_name(host.runtime, audio, to, room, needed)), "Audio");
        ok(keel_runtime_list_subsystems(host.runtime, order.as_mut_ptr(), 5, null_mut()));
        assert_eq!((order, state(audio, host.world)), ([1, 3, 2, 4, 5], KEEL_SUBSYSTEM_STOPPED));
        refused(keel_subsystem_start(host.runtime, audio, other.world), KEEL_ERROR_INVALID_ARGUMENT, "another runtime");
        ok(keel_subsystem_start(host.runtime, audio, host.world));
        host.pull(|step| {
            if (step.kind, step.subsystem) == (KEEL_STEP_INITIALIZE, audio) {
                ok(keel_step_fail(host.runtime, c"no device".as_ptr(), NUL));
            }
        });
        assert_eq!([state(3, 0), state(audio, host.world)], [KEEL_SUBSYSTEM_RUNNING, KEEL_SUBSYSTEM_FAILED]);

        refused(keel_subsystem_remove(host.runtime, 3), KEEL_ERROR_WRONG_STATE, "`Audio` depends");
        [audio, 3].into_iter().for_each(|id| ok(keel_subsystem_remove(host.runtime, id)));
        assert_eq!(host.kinds(), [KEEL_STEP_DEINITIALIZE]);
        refused(keel_subsystem_get_state(host.runtime, 3, 0, &mut 0), KEEL_ERROR_NOT_FOUND, "no subsystem 3");
        refused(keel_runtime_start(host.runtime), KEEL_ERROR_WRONG_STATE, "already");
        ok(keel_runtime_stop(host.runtime));
        assert_eq!(
            (host.kinds(), host.runtime_info().started),
            (vec![KEEL_STEP_DEINITIALIZE, KEEL_STEP_WORLD_DESTROYED], 0)
        );
    }
}

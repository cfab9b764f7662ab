//! The limits that a peer's own calls meet. Those that only another peer's bytes can pass are in `core/tests/net`.

use keel::runtime::*;

use crate::*;

/// Runs `work` on a new world.
fn with_world(work: impl FnOnce(KeelWorld) -> KeelStatus) -> KeelStatus {
    let runtime = got(|out| unsafe { keel_runtime_create(out) });
    ok(keel_runtime_start(runtime));
    let status = work(got(|out| unsafe { keel_world_create(runtime, chars("W"), 1, null(), null(), out) }));
    std::thread::scope(|scope| _ = scope.spawn(|| ok(keel_runtime_destroy(runtime))));
    status
}

fn host(options: &KeelMatchOptions) -> KeelStatus {
    with_world(|world| unsafe { keel_match_host(world, options) })
}

fn submit(world: KeelWorld, tick: usize, bytes: &[u8]) -> KeelStatus {
    let command = KeelCommand { tick: tick as u64, ..Default::default() };
    unsafe { keel_world_submit(world, &command, bytes.as_ptr().cast(), bytes.len(), null_mut()) }
}

#[test]
fn the_options_of_a_match() {
    let (plain, far) = (KeelMatchOptions::default(), u32::MAX as usize);
    bounded(64, far, |count| KeelMatchOptions { max_players: count as u32, ..plain }, host);
    bounded(256, far, |count| KeelMatchOptions { max_watchers: count as u32, ..plain }, host);
    bounded(255, far, |ticks| KeelMatchOptions { input_delay: ticks as u32, ..plain }, host);
    bounded(600_000, far, |time| KeelMatchOptions { timeout: time as u32, ..plain }, host);
    bounded(600_000, far, |time| KeelMatchOptions { max_lag: time as u32, ..plain }, host);
    bounded(256, 1 << 20, letters, |text| {
        host(&KeelMatchOptions { version: chars(text), version_length: text.len(), ..plain })
    });
}

#[test]
fn the_commands_of_a_match() {
    let hosting = |work: &dyn Fn(KeelWorld)| {
        with_world(|world| {
            ok(unsafe { keel_match_host(world, null()) });
            work(world);
            KEEL_OK
        })
    };
    hosting(&|world| bounded(1 << 16, 1 << 24, |size| vec![0; size], |bytes| submit(world, 0, bytes)));
    hosting(&|world| bounded(1 << 16, usize::MAX, |tick| tick, |&tick| submit(world, tick, &[])));
    hosting(&|world| {
        (0..1024).for_each(|_| ok(submit(world, 0, &[0; 1024 - 32])));
        past(1 << 20, || submit(world, 0, &[]));
    });
}

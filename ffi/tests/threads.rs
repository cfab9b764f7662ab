//! One map and one runtime, called from many threads at once.

#![expect(unsafe_code, reason = "these tests call the ABI as a host does")]

mod support;

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Barrier;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};

use keel::event::KeelEvent;
use keel::{map::*, path::*, runtime::*, table::*, *};
use support::{array, got, last_error, ok};

const NUL: usize = KEEL_NUL_TERMINATED;
const SIDE: u32 = 12;
const PROVINCES: u32 = SIDE * SIDE;
const THREADS: u32 = 8;

/// Runs `lead` once, while each of the other threads runs `follow` over and over with its number and a count.
fn together(lead: impl FnOnce(), follow: impl Fn(u32, u32) + Sync) {
    struct SetWhenDropped<'a>(&'a AtomicBool);
    impl Drop for SetWhenDropped<'_> {
        fn drop(&mut self) {
            self.0.store(true, SeqCst);
        }
    }
    let (start, is_done) = (Barrier::new(THREADS as usize + 1), AtomicBool::new(false));
    std::thread::scope(|scope| {
        for thread in 0..THREADS {
            let (start, is_done, follow) = (&start, &is_done, &follow);
            scope.spawn(move || {
                start.wait();
                for round in (0..).take_while(|&round| round < 20 || !is_done.load(SeqCst)) {
                    follow(thread, round);
                    std::thread::yield_now();
                }
            });
        }
        let _done = SetWhenDropped(&is_done);
        start.wait();
        lead();
    });
}

fn grid() -> KeelMap {
    let neighbours = |id: u32| [(id, id + 1), (id, id + SIDE)].into_iter().skip(id.is_multiple_of(SIDE).into());
    let (from, to): (Vec<_>, Vec<_>) = (1..=PROVINCES).flat_map(neighbours).filter(|edge| edge.1 <= PROVINCES).unzip();
    let (edge_count, from, to) = (from.len(), from.as_ptr(), to.as_ptr());
    let edges = KeelEdgeList { two_way: 1, from, to, edge_count, ..Default::default() };
    got(|out| unsafe { keel_map_create(&edges, null(), 0, out) })
}

/// Gives every edge one of two lengths, in one call.
fn set_lengths(map: KeelMap, pattern: u32) -> KeelStatus {
    let edges: Vec<_> = (1..=4 * SIDE * (SIDE - 1)).collect();
    let lengths: Vec<_> = edges.iter().map(|edge| i64::from(1 + (edge + pattern) * (3 + pattern) % 7) << 32).collect();
    unsafe { keel_map_set_edge_lengths(map, edges.as_ptr(), lengths.as_ptr(), edges.len()) }
}

unsafe extern "C" fn allow(_: *mut c_void, _: *const KeelPathStep, _: *mut KeelFixed) -> u32 {
    KEEL_PRICE_ALLOW
}

/// The route from a province to the one opposite, by one of three calls.
fn route(map: KeelMap, start: u32, way: u32) -> (KeelFixed, Vec<u32>) {
    let request = KeelPathRequest { start, goal: PROVINCES + 1 - start, ..Default::default() };
    let (mut result, mut provinces) = (KeelPathResult::default(), vec![0; PROVINCES as usize]);
    let (into, room, sizes) = (provinces.as_mut_ptr(), provinces.len(), (size_of_val(&request), size_of_val(&result)));
    ok(unsafe {
        match way % 3 {
            0 => keel_path_find(map, &request, &mut result, into, null_mut(), room),
            1 => keel_path_find_batch(map, &request, 1, sizes.0, &mut result, sizes.1, into, null_mut(), room, &mut 0),
            _ => keel_path_find_priced(
                map,
                &request,
                null(),
                Some(allow),
                null_mut(),
                &mut result,
                into,
                null_mut(),
                room,
            ),
        }
    });
    provinces.truncate(result.length as usize);
    (result.cost, provinces)
}

/// A write is refused while another thread's cost callback runs.
fn patiently(write: impl Fn() -> KeelStatus) {
    ok(std::iter::repeat_with(write).find(|&status| status != KEEL_ERROR_BUSY).unwrap());
}

#[test]
fn a_search_sees_the_map_before_a_write_or_after_it() {
    let map = grid();
    let wanted = [0, 1].map(|pattern| {
        ok(set_lengths(map, pattern));
        (1..=PROVINCES).map(|start| route(map, start, 0)).collect::<Vec<_>>()
    });
    assert_ne!(wanted[0], wanted[1]);
    let write = |round: u32| {
        patiently(|| set_lengths(map, round % 2));
        // No other thread's answer from before the write may reach the cache after it.
        assert_eq!(route(map, 1 + round % 4, 0), wanted[round as usize % 2][round as usize % 4]);
        match round % 4 {
            0 => patiently(|| unsafe { keel_path_prepare(map, 0, 0, &mut 0) }),
            1 => patiently(|| keel_path_clear_cache(map)),
            _ => patiently(|| keel_path_next_frame(map)),
        }
    };
    together(
        || (0..100).for_each(write),
        |thread, round| {
            let start = if round % 2 == 0 { round / 2 % 4 } else { round * 7 % PROVINCES };
            let found = route(map, start + 1, if thread == 0 { round } else { thread % 2 });
            assert!(wanted.iter().any(|routes| routes[start as usize] == found), "{found:?}");
        },
    );
}

#[test]
fn columns_gathered_both_ways_between_a_map_and_a_table_are_whole() {
    let tables = [
        got(|out| unsafe { keel_map_get_tables(grid(), out, null_mut()) }),
        got(|out| unsafe { keel_table_create(out) }),
    ];
    ok(unsafe { keel_table_add_rows(tables[1], PROVINCES as usize, null_mut()) });
    let [keys, values] = [(c"key", KEEL_COLUMN_ROW), (c"value", KEEL_COLUMN_INT64)].map(|(name, kind)| {
        tables.map(|table| got(|out| unsafe { keel_table_add_column(table, name.as_ptr(), NUL, kind, out) }))
    });
    let write = |side: usize, column, mut cells: Vec<u32>| {
        ok(unsafe { keel_table_write(tables[side], column, null(), usize::MAX, &array(KEEL_TYPE_U32, &mut cells)) });
    };
    (0..2).for_each(|side| write(side, keys[side], (1..=PROVINCES).rev().collect()));
    together(
        || (0..2000).for_each(|round| write(round % 2, values[round % 2], vec![round as u32; PROVINCES as usize])),
        |thread, _| {
            let (here, there, mut cells) = (thread as usize % 2, 1 - thread as usize % 2, [0i64; PROVINCES as usize]);
            ok(keel_table_gather(tables[here], values[here], keys[here], tables[there], values[there]));
            let into = array(KEEL_TYPE_I64, &mut cells);
            ok(unsafe { keel_table_read(tables[here], values[here], null(), usize::MAX, &into, null_mut()) });
            assert!(cells.iter().all(|&cell| cell == cells[0]), "{cells:?}");
        },
    );
}

#[derive(Clone, Copy)]
struct Game {
    runtime: KeelRuntime,
    world: KeelWorld,
    map: KeelMap,
}

impl Game {
    fn new() -> Self {
        let options = KeelSubsystemOptions { steps: KEEL_WANT_COMMAND, ..Default::default() };
        unsafe {
            let (runtime, map) = (got(|out| keel_runtime_create(out)), grid());
            ok(keel_subsystem_add(runtime, c"Game".as_ptr(), NUL, &options, &mut 0));
            ok(keel_runtime_start(runtime));
            let world = got(|out| keel_world_create(runtime, c"One".as_ptr(), NUL, null(), null(), out));
            ok(keel_world_adopt(world, c"Map".as_ptr(), NUL, map));
            Self { runtime, world, map }
        }
    }

    /// Pulls until nothing is left, and keeps the steps with their bytes. A command develops a province.
    fn pull(self, steps: &mut Vec<(KeelStep, Vec<u8>)>) {
        let next = || got::<KeelStep>(|out| unsafe { keel_runtime_next(self.runtime, out) });
        for step in std::iter::repeat_with(next).take_while(|step| step.kind != KEEL_STEP_NONE) {
            let mut bytes = vec![0u8; step.size as usize];
            ok(unsafe { keel_step_read(self.runtime, bytes.as_mut_ptr().cast(), bytes.len(), null_mut()) });
            assert_ne!(step.kind, KEEL_STEP_FAILED, "{}", String::from_utf8_lossy(&bytes));
            if step.kind == KEEL_STEP_COMMAND {
                let province = 1 + step.id % PROVINCES;
                patiently(|| keel_map_set_province(self.map, province, KEEL_PROVINCE_DEVELOPMENT, step.subject));
            }
            steps.push((step, bytes));
        }
    }

    fn tick(self, count: u64, steps: &mut Vec<(KeelStep, Vec<u8>)>) {
        ok(keel_world_begin_ticks(self.world, count));
        self.pull(steps);
    }
}

fn of_kind(steps: &[(KeelStep, Vec<u8>)], kind: u32) -> impl Iterator<Item = &(KeelStep, Vec<u8>)> {
    steps.iter().filter(move |(step, _)| step.kind == kind)
}

#[test]
fn a_game_that_many_threads_call_replays_on_one_and_its_saves_are_whole() {
    let (game, mut steps) = (Game::new(), Vec::new());
    ok(unsafe { keel_world_record(game.world, null(), 0) });
    game.pull(&mut steps);
    let [submitted, saves, drained] = [0; 3].map(AtomicU64::new);
    let drain = || {
        let (mut events, mut count, mut dropped) = ([KeelEvent::default(); 16], 0, 0);
        let (into, stride) = (events.as_mut_ptr(), size_of::<KeelEvent>());
        ok(unsafe { keel_world_drain_events(game.world, into, 16, stride, null_mut(), 0, &mut count, &mut dropped) });
        assert_eq!(dropped, 0);
        drained.fetch_add(events.iter().filter(|event| event.kind == KEEL_EVENT_GAME_SAVED).count() as u64, SeqCst);
        count
    };
    let call = |thread, round: u32| match thread {
        0..3 if round < 300 => {
            let command = KeelCommand { kind: round, player: thread + 1, ..Default::default() };
            ok(unsafe { keel_world_submit(game.world, &command, null(), 0, null_mut()) });
            submitted.fetch_add(1, SeqCst);
        }
        3 if round < 30 => {
            ok(unsafe { keel_world_save(game.world, null(), 0) });
            saves.fetch_add(1, SeqCst);
        }
        4 | 5 => _ = drain(),
        _ => assert_eq!(route(game.map, 1, round % 2).1.len() as u32, 2 * SIDE - 1),
    };
    together(|| (0..300).for_each(|_| game.tick(1, &mut steps)), call);
    game.tick(1, &mut steps);
    ok(keel_world_end_replay(game.world));
    game.pull(&mut steps);
    while drain() > 0 {}
    let counts = [KEEL_STEP_COMMAND, KEEL_STEP_SAVED, KEEL_STEP_SAVED].map(|kind| of_kind(&steps, kind).count() as u64);
    assert_eq!(counts, [submitted, saves, drained].map(AtomicU64::into_inner));

    let hashes = |steps: &[_]| of_kind(steps, KEEL_STEP_TICK_ENDED).map(|(step, _)| step.hash).collect::<Vec<_>>();
    let (twin, mut replayed) = (Game::new(), Vec::new());
    let load =
        |file: &[u8], flags| ok(unsafe { keel_world_load_bytes(twin.world, file.as_ptr().cast(), file.len(), flags) });
    load(&of_kind(&steps, KEEL_STEP_RECORDED).next().unwrap().1, KEEL_LOAD_REPLAY);
    twin.pull(&mut replayed);
    twin.tick(301, &mut replayed);
    assert_eq!(hashes(&replayed), hashes(&steps));
    for (_, file) in of_kind(&steps, KEEL_STEP_SAVED) {
        load(file, 0);
        twin.pull(&mut replayed);
    }
}

#[test]
fn a_runtime_that_is_destroyed_under_its_callers_gives_them_a_status() {
    for _ in 0..20 {
        let (game, calls) = (Game::new(), AtomicU64::new(0));
        let destroy = || {
            while calls.load(SeqCst) < 40 {
                std::thread::yield_now();
            }
            ok(keel_runtime_destroy(game.runtime));
        };
        together(destroy, |thread, round| unsafe {
            calls.fetch_add(1, SeqCst);
            let status = match (thread + round) % 5 {
                _ if thread == 0 => keel_runtime_next(game.runtime, &mut KeelStep::default()),
                0 => keel_world_submit(game.world, null(), null(), 0, null_mut()),
                1 => keel_world_snapshot(game.world, 1),
                2 => keel_world_get_info(game.world, &mut KeelWorldInfo::default()),
                3 => keel_map_get_tables(game.map, &mut 0, &mut 0),
                _ => set_lengths(game.map, round % 2),
            };
            assert!(matches!(status, KEEL_OK | KEEL_ERROR_STALE_HANDLE), "status {status}: {}", last_error());
        });
        assert_eq!(set_lengths(game.map, 0), KEEL_ERROR_STALE_HANDLE);
    }
}

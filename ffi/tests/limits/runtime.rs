use keel::event::KeelEvent;
use keel::runtime::*;
use keel::table::keel_table_create;

use crate::*;

struct Game {
    runtime: KeelRuntime,
    world: KeelWorld,
}

impl Game {
    /// One world, with a subsystem that saves, and hears commands and the game's events.
    fn new() -> Self {
        let (steps, events) = (KEEL_WANT_SAVE | KEEL_WANT_COMMAND, &KEEL_EVENT_FIRST_OF_GAME);
        let options = KeelSubsystemOptions { steps, events, event_count: 1, ..Default::default() };
        unsafe {
            let runtime = got(|out| keel_runtime_create(out));
            ok(keel_subsystem_add(runtime, c"Game".as_ptr(), NUL, &options, &mut 0));
            ok(keel_runtime_start(runtime));
            let game =
                Self { runtime, world: got(|out| keel_world_create(runtime, chars("W"), 1, null(), null(), out)) };
            game.pull(|_| {});
            game
        }
    }

    fn pull(&self, mut run: impl FnMut(KeelStep)) {
        let next = || got::<KeelStep>(|out| unsafe { keel_runtime_next(self.runtime, out) });
        std::iter::repeat_with(next).take_while(|step| step.kind != KEEL_STEP_NONE).for_each(&mut run);
    }

    /// Serves a request, which must not fail.
    fn served(&self, status: KeelStatus) -> KeelStatus {
        self.pull(|step| assert_ne!(step.kind, KEEL_STEP_FAILED, "{}", self.step_text()));
        status
    }

    fn step_bytes(&self) -> Vec<u8> {
        let mut size = 0;
        unsafe { keel_step_read(self.runtime, null_mut(), 0, &mut size) };
        let mut bytes = vec![0u8; size];
        ok(unsafe { keel_step_read(self.runtime, bytes.as_mut_ptr().cast(), size, null_mut()) });
        bytes
    }

    fn step_text(&self) -> String {
        String::from_utf8_lossy(&self.step_bytes()).into()
    }

    /// A world at a limit must still save, load and tick.
    fn goes_on(&self) {
        let mut file = Vec::new();
        ok(unsafe { keel_world_save(self.world, null(), 0) });
        self.pull(|step| file = if step.kind == KEEL_STEP_SAVED { self.step_bytes() } else { Vec::new() });
        ok(self.served(unsafe { keel_world_load_bytes(self.world, file.as_ptr().cast(), file.len(), 0) }));
        ok(self.served(keel_world_begin_ticks(self.world, 1)));
    }

    fn submit(&self, bytes: &[u8]) -> KeelStatus {
        unsafe { keel_world_submit(self.world, null(), bytes.as_ptr().cast(), bytes.len(), null_mut()) }
    }

    fn emit(&self, bytes: &[u8]) -> KeelStatus {
        let event = KeelEvent { kind: KEEL_EVENT_FIRST_OF_GAME, ..Default::default() };
        unsafe { keel_world_emit(self.world, &event, bytes.as_ptr().cast(), bytes.len()) }
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        keel_runtime_destroy(self.runtime);
    }
}

fn zeros(size: usize) -> Vec<u8> {
    vec![0; size]
}

#[test]
#[ignore = "slow"]
fn subsystems_worlds_and_parts() {
    let game = Game::new();
    fills(4096, 2, |index| {
        game.served(named(index, |name, size| unsafe { keel_subsystem_add(game.runtime, name, size, null(), &mut 0) }))
    });
    let adopt = |name, size| unsafe { keel_world_adopt(game.world, name, size, got(|out| keel_table_create(out))) };
    fills(4096, 0, |index| named(index, adopt));
    game.goes_on();
    let game = Game::new();
    let create = |name, size| unsafe { keel_world_create(game.runtime, name, size, null(), null(), &mut 0) };
    fills(4096, 1, |index| game.served(named(index, create)));
}

#[test]
fn names() {
    let game = Game::new();
    bounded(256, 1 << 20, letters, |name| unsafe {
        keel_world_create(game.runtime, chars(name), name.len(), null(), null(), &mut 0)
    });
    bounded(256, 1 << 20, letters, |name| unsafe {
        keel_subsystem_add(game.runtime, chars(name), name.len(), null(), &mut 0)
    });
    bounded(256, 1 << 20, letters, |name| unsafe {
        keel_world_adopt(game.world, chars(name), name.len(), got(|out| keel_table_create(out)))
    });
    bounded(256, 1 << 20, letters, |name| unsafe { keel_world_set_mode(game.world, chars(name), name.len()) });
}

#[test]
#[ignore = "slow"]
fn players_and_their_states() {
    let game = Game::new();
    fills(65_536, 0, |index| game.served(keel_world_join(game.world, index as u32 + 1)));
    bounded(1 << 28, 1 << 31, zeros, |state| unsafe {
        keel_world_set_state(game.world, 1, null(), state.as_ptr().cast(), state.len())
    });
    game.goes_on();
}

#[test]
fn a_command_and_a_payload() {
    let game = Game::new();
    bounded(1 << 20, 1 << 30, zeros, |bytes| game.submit(bytes));
    bounded(1 << 20, 1 << 30, zeros, |bytes| game.emit(bytes));
    game.goes_on();
}

#[test]
#[ignore = "slow"]
fn waiting_commands() {
    let game = Game::new();
    fills(1 << 20, 0, |_| game.submit(&[]));
    game.goes_on();
    let (game, mebibyte) = (Game::new(), zeros(1 << 20));
    (0..256).for_each(|_| ok(game.submit(&mebibyte)));
    past(1 << 28, || game.submit(&[1]));
    game.goes_on();
}

#[test]
#[ignore = "slow"]
fn waiting_events() {
    for (most, payload) in [(1 << 20, zeros(0)), (256, zeros(1 << 20))] {
        for excess in [0, 1, most] {
            let (game, mut heard, mut failures) = (Game::new(), 0, 0);
            (0..most + excess).for_each(|_| ok(game.emit(&payload)));
            ok(keel_world_begin_ticks(game.world, 1));
            game.pull(|step| {
                heard += usize::from(step.kind == KEEL_STEP_EVENT);
                failures += usize::from(step.status == KEEL_ERROR_LIMIT_EXCEEDED);
            });
            assert_eq!((heard, failures), (most, excess.min(1)));
        }
    }
}

#[test]
#[ignore = "slow"]
fn subscribers_that_answer_each_other_forever() {
    let (game, mut heard, mut refusals) = (Game::new(), 0, Vec::new());
    ok(game.emit(&[]));
    ok(keel_world_begin_ticks(game.world, 1));
    game.pull(|step| match step.kind {
        KEEL_STEP_EVENT => (heard, _) = (heard + 1, game.emit(&[])),
        KEEL_STEP_FAILED => refusals.push(game.step_text()),
        _ => {}
    });
    assert!(heard == 1 << 20 && refusals.len() == 1 && refusals[0].contains("1048576"), "{heard}: {refusals:?}");
}

#[test]
#[ignore = "slow"]
fn bytes_of_a_step() {
    let (game, mut saved) = (Game::new(), 0);
    ok(unsafe { keel_world_save(game.world, null(), 0) });
    game.pull(|step| match step.kind {
        KEEL_STEP_SAVE => bounded(1 << 30, 1 << 31, zeros, |bytes| unsafe {
            keel_step_write(game.runtime, bytes.as_ptr().cast(), bytes.len())
        }),
        _ => saved = step.size,
    });
    assert!(saved > 1 << 30);
}

#[test]
#[ignore = "slow"]
fn waiting_requests() {
    let game = Game::new();
    fills(1 << 17, 0, |_| keel_world_snapshot(game.world, 1));
    ok(game.served(KEEL_OK));
}

#[test]
fn notes_and_snapshots() {
    let game = Game::new();
    bounded(1 << 24, 1 << 30, zeros, |note| {
        game.served(unsafe { keel_world_save(game.world, note.as_ptr().cast(), note.len()) })
    });
    fills(4096, 0, |index| game.served(keel_world_snapshot(game.world, index as u32 + 1)));
}

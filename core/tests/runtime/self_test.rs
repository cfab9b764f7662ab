//! What the self-test finds, and what it lets pass.

use std::cell::Cell;
use std::rc::Rc;

use keel_core::base::ErrorKind::*;
use keel_core::runtime::Stamp;
use keel_core::runtime::StepKind::*;

use crate::game::{CONQUER, Change, END, Game, plain_hashes, scripted};
use crate::system;

fn self_testing() -> Game {
    let mut game = scripted();
    game.world().set_self_test(true);
    game
}

#[test]
fn the_self_test_passes_a_sound_game_and_changes_nothing_that_a_player_sees() {
    let seen = |self_test| {
        let mut game = scripted();
        game.world().set_self_test(self_test);
        game.hook = Box::new(|game, step| {
            if (step.kind, step.tick) == (Tick, 50) {
                game.runtime.save(game.id, b"autosave").unwrap();
                game.runtime.join(game.id, 4).unwrap();
            }
        });
        game.run_to(END);
        let events: Vec<_> =
            game.world().drain_events(usize::MAX, usize::MAX).map(|one| (one.event, one.tick)).collect();
        (
            game.hashes.clone(),
            events,
            game.notices.iter().filter(|notice| notice.0 != Restored).count(),
            game.world().waiting_commands(),
        )
    };
    assert!(seen(true) == seen(false));
    assert_eq!(seen(true).0, plain_hashes());
}

#[test]
fn the_self_test_finds_state_that_is_not_saved_and_names_the_field() {
    for (in_table, place) in [(true, "armies.columns.men[2] (row 3): 1 against 3"), (false, "contributions.Economy[0]")]
    {
        let (mut game, mut unsaved) = (scripted(), 0);
        game.world().set_self_test(true);
        game.hook = Box::new(move |game, step| {
            if (step.kind, step.tick) == (Tick, 77) {
                assert_eq!(step.repeat, unsaved > 0);
                unsaved = unsaved * 2 + 1;
                if in_table { game.add_men(3, unsaved) } else { game.treasury += unsaved }
            }
        });
        game.run_to(100);
        assert_eq!(game.failures.len(), 1);
        assert_eq!(game.failed(TickEnded, Desync, place).tick, 77);
        assert_eq!(game.runtime.world_status(game.id).unwrap().first_desync, Some(77));
    }
}

#[test]
fn a_tick_that_cannot_be_saved_is_run_once_and_one_that_cannot_be_rewound_stops_the_world() {
    for (broken, cause, ticks) in [(Save, "passes this tick over", 3), (Load, "could not rewind", 0)] {
        let mut game = self_testing();
        game.hook = Box::new(move |game, step| _ = (step.kind == broken).then(|| game.runtime.fail_step("no")));
        game.run_to(3);
        assert!(std::mem::take(&mut game.failures).iter().any(|failure| failure.1.contains(cause)));
        assert!(game.hashes.iter().eq(plain_hashes().range(..=ticks)));
        assert_eq!(game.runtime.world_status(game.id).unwrap().torn, broken == Load);
    }
}

#[test]
fn a_cache_that_is_rebuilt_on_restored_stays_right() {
    let hashes = |self_test| {
        let (mut game, mut cached) = (Game::new(), 0);
        game.world().set_self_test(self_test);
        game.hook = Box::new(move |game, step| match step.kind {
            Restored => {
                assert_eq!((step.id, step.repeat), (0, true));
                cached = game.tick() as i64;
            }
            Tick => {
                cached += 1;
                game.add_men(3, cached);
            }
            _ => {}
        });
        game.run_to(5);
        game.hashes.clone()
    };
    assert_eq!(hashes(true), hashes(false));
}

#[test]
fn a_write_between_ticks_is_found_whatever_else_comes_between() {
    let writes: [(Change, &str); 3] = [
        (|game| game.add_men(3, 1), "armies.columns.men[2] (row 3): 0 against 1"),
        (|game| game.treasury += 1, "contributions.Economy"),
        (|game| _ = game.world().random().next_u64(), "random"),
    ];
    let others: [Change; 4] = [
        |_| {},
        |game| game.runtime.apply_commands(game.id).unwrap(),
        |game| game.runtime.snapshot(game.id, 1).and_then(|()| game.runtime.restore(game.id, 1)).unwrap(),
        |game| {
            let file = game.save();
            game.load(&file);
        },
    ];
    for ((write, place), other) in writes.into_iter().flat_map(|write| others.map(|other| (write, other))) {
        let mut game = self_testing();
        // Set-up may write what it likes.
        game.add_men(1, 5);
        game.run_to(5);
        game.order(0, 1, CONQUER, 2);
        other(&mut game);
        game.run_to(6);
        other(&mut game);
        game.pull();
        assert_eq!(game.failures, []);
        write(&mut game);
        game.runtime.apply_commands(game.id).unwrap();
        game.run_to(8);
        write(&mut game);
        game.run_to(10);
        assert_eq!(game.failures.len(), 2);
        assert!(game.failures[0].1.contains(place), "{:?}", game.failures);
        game.failed(TickEnded, Desync, "written between ticks 8 and 9");
        assert_eq!(game.runtime.world_status(game.id).unwrap().first_desync, Some(7));
    }
}

#[test]
fn state_that_is_saved_and_not_hashed_is_found_once_unless_ticks_leave_it_alone() {
    for (steps, changed_in) in [(&[Save][..], Tick), (&[Save, Hash], Tick), (&[Save], TickEnded)] {
        let (mut game, mut secret) = (self_testing(), 0u8);
        let own = game.runtime.add_subsystem(system("Spies", &[], steps)).unwrap();
        game.hook = Box::new(move |game, step| match (step.kind, step.subsystem == own) {
            (Save, true) => game.runtime.write_step(&[secret]).unwrap(),
            (Load, true) => secret = game.runtime.step_bytes().unwrap()[0],
            (kind, _) => secret += u8::from(kind == changed_in && step.tick > 2),
        });
        game.run_to(6);
        assert_eq!(game.failures.len(), usize::from(changed_in == Tick));
        if changed_in == Tick {
            assert_eq!(game.failed(TickEnded, Desync, "`Spies` saves state that it does not hash").tick, 3);
        }
    }
}

#[test]
fn the_second_run_gets_the_stamps_of_the_first_in_any_order() {
    let (mut game, checked) = (Game::new(), Rc::new(Cell::new(0)));
    let (mut first, count) = (Vec::new(), checked.clone());
    game.world().set_self_test(true);
    game.hook = Box::new(move |game, step| {
        let mut submit = |province| game.world().submit(Stamp::default(), CONQUER, &[province]).unwrap().sequence;
        match (step.kind, step.repeat) {
            (Tick, false) => first = [1, 2, 1].map(&mut submit).to_vec(),
            (Tick, true) => {
                assert_eq!([2, 1, 1].map(&mut submit), [first[1], first[0], first[2]]);
                count.set(count.get() + 1);
            }
            _ => {}
        }
    });
    game.run_to(2);
    assert_eq!((checked.get(), game.world().waiting_commands()), (2, 3));
}

//! Recording, playing, and the first desync.

use keel_core::base::ErrorKind::*;
use keel_core::runtime::StepKind::*;
use keel_core::save::{self, Header, SaveFile};

use crate::game::{CONQUER, Change, END, Game, plain_hashes, scripted};
use crate::refused;

pub fn end_recording(game: &mut Game) -> Vec<u8> {
    game.runtime.end_replay(game.id).unwrap();
    game.notice(Recorded)
}

pub fn recorded(mut game: Game, play: impl FnOnce(&mut Game)) -> (Game, Vec<u8>) {
    game.runtime.record(game.id, b"").unwrap();
    game.pull();
    play(&mut game);
    let replay = end_recording(&mut game);
    (game, replay)
}

fn playing(replay: &[u8]) -> Game {
    let mut game = Game::new();
    game.runtime.play(game.id, replay, false).unwrap();
    game.notice(Loaded);
    game
}

#[test]
fn a_replay_gives_the_same_hashes_pauses_at_its_end_and_can_be_played_on() {
    let mut game = scripted();
    game.run_to(20);
    let (_, replay) = recorded(game, |game| game.run_to(300));
    let header = Header::read(&replay).unwrap();
    assert_eq!((header.tick, header.last_tick), (20, 300));
    for self_test in [false, true] {
        let mut game = playing(&replay);
        game.world().set_self_test(self_test);
        refused(game.world().submit(Default::default(), CONQUER, &[1]), WrongState, "playing a replay");
        refused(game.runtime.apply_commands(game.id), WrongState, "playing a replay");
        refused(game.runtime.load(game.id, &replay, false), WrongType, "this is a replay");
        (0..20).for_each(|_| game.frame(1_000_000_000));
        game.notice(ReplayEnded);
        assert_eq!((game.tick(), game.runtime.world_status(game.id).unwrap().replaying), (300, false));
        game.run_to(END);
        assert!(game.hashes.iter().eq(plain_hashes().range(21..)));
    }
}

#[test]
fn a_replay_keeps_the_order_of_orders_given_in_a_pause_even_after_its_last_tick() {
    let (mut game, replay) = recorded(Game::new(), |game| {
        for tick in [10, 20] {
            game.run_to(tick);
            for player in [2, 1] {
                game.order(0, player, CONQUER, 5);
                game.runtime.apply_commands(game.id).unwrap();
                game.pull();
            }
        }
    });
    let mut viewer = playing(&replay);
    viewer.hook = Box::new(|_, step| assert_eq!(step.early, step.kind == Command));
    viewer.run_to(99);
    viewer.notice(ReplayEnded);
    let [left, right] = [game.save(), viewer.save()];
    assert_eq!(save::diff(&SaveFile::open(&left).unwrap(), &SaveFile::open(&right).unwrap()), Ok(None));
}

#[test]
fn a_planted_desync_stops_the_replay_at_its_tick_and_names_the_part() {
    let (_, replay) = recorded(scripted(), |game| game.run_to(200));
    let plants: [(Change, &str); 3] = [
        (|game| game.add_men(3, 1), "tick 123 differs from the replay, first in the table `armies`"),
        (|game| game.treasury += 1, "the subsystem `Economy`"),
        (|game| _ = game.world().random().next_u64(), "the generator"),
    ];
    for (plant, cause) in plants {
        let mut game = playing(&replay);
        game.hook = Box::new(move |game, step| _ = ((step.kind, step.tick) == (Tick, 123)).then(|| plant(game)));
        game.run_to(200);
        game.failed(TickEnded, Desync, cause);
        assert_eq!((game.tick(), game.runtime.world_status(game.id).unwrap().first_desync), (123, Some(123)));
    }
}

#[test]
fn a_recording_forgets_what_a_rollback_undid_and_a_viewer_can_seek() {
    let (_, replay) = recorded(scripted(), |game| {
        game.run_to(90);
        game.runtime.snapshot(game.id, 1).unwrap();
        game.pull();
        game.order(0, 7, CONQUER, 2);
        game.run_to(110);
        game.runtime.restore(game.id, 1).unwrap();
        game.pull();
        game.run_to(200);
    });
    assert!(replay == recorded(scripted(), |game| game.run_to(200)).1);
    let mut game = playing(&replay);
    for (slot, tick) in [(1, 20), (2, 150)] {
        game.run_to(tick);
        game.runtime.snapshot(game.id, slot).unwrap();
    }
    for (slot, tick) in [(1, 100), (2, 200)] {
        game.runtime.restore(game.id, slot).unwrap();
        game.pull();
        game.run_to(tick);
    }
    game.notice(ReplayEnded);
}

#[test]
fn whatever_takes_a_world_off_its_recording_hands_the_replay_over() {
    let ways: [fn(&mut Game, &[u8]); 4] = [
        |game, file| game.runtime.load(game.id, file, false).unwrap(),
        |game, _| game.runtime.restore(game.id, 1).unwrap(),
        |game, _| game.runtime.record(game.id, b"").unwrap(),
        |game, _| game.runtime.stop(),
    ];
    let whole = recorded(scripted(), |game| game.run_to(50)).1;
    for way in ways {
        let mut game = scripted();
        game.runtime.snapshot(game.id, 1).unwrap();
        let file = game.save();
        game.runtime.record(game.id, b"").unwrap();
        game.run_to(50);
        way(&mut game, &file);
        assert!(game.notice(Recorded) == whole);
    }
}

#[test]
fn a_replay_can_be_taken_over_halfway_or_have_no_tick_at_all() {
    let mut game = playing(&recorded(scripted(), |game| game.run_to(200)).1);
    game.run_to(100);
    game.runtime.end_replay(game.id).unwrap();
    game.run_to(END);
    assert_eq!(game.hashes, plain_hashes());
    playing(&recorded(Game::new(), |_| {}).1).notice(ReplayEnded);
}

#[test]
fn a_damaged_replay_is_refused_and_a_forged_one_never_panics() {
    let (mut game, honest) = recorded(scripted(), |game| game.run_to(3));
    let start = honest.windows(6).rposition(|name| name == b"replay").unwrap();
    for index in start..honest.len() {
        let mut file = honest.clone();
        file[index] ^= [1, 0x80][index % 2];
        refused(game.runtime.play(game.id, &file, true), Corrupt, "checksum");
        crate::saves::reseal(&mut file);
        _ = save::diff(&SaveFile::open(&file).unwrap(), &SaveFile::open(&honest).unwrap());
        match game.runtime.play(game.id, &file, true) {
            Ok(()) => _ = crate::pull(crate::ticks(&mut game.runtime, game.id, 4)),
            forged => refused(forged, Corrupt, ""),
        }
    }
}

#[test]
fn a_viewer_can_seek_back_from_the_end_until_the_game_is_taken_over() {
    let mut game = playing(&recorded(scripted(), |game| game.run_to(200)).1);
    game.run_to(20);
    game.runtime.snapshot(game.id, 1).unwrap();
    for takes_over in [false, false, true] {
        game.hashes.clear();
        game.run_to(200);
        game.notice(ReplayEnded);
        assert!(game.hashes.iter().eq(plain_hashes().range(21..=200)));
        if takes_over {
            game.runtime.end_replay(game.id).unwrap();
        }
        game.runtime.restore(game.id, 1).unwrap();
        game.notice(Restored);
        assert_eq!(game.runtime.world_status(game.id).unwrap().replaying, !takes_over);
    }
}

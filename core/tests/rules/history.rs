//! How long a history is, what ends it, and rewinding.

use keel_core::base::ErrorKind::*;
use keel_core::rules::{Value, event_kind};
use keel_core::runtime::Stamp;

use crate::game::{Game, text, with_data};
use crate::refused;

const RULES: &str = "global { n: int; luck: int }
    event Rolled()
    action Add(more: int) { n += more }
    rule Count every tick { n += 1; luck += random(1, 1000); emit Rolled(); print(n) }";

fn kept(ticks: u32) -> Game {
    let mut game = Game::new(RULES);
    game.world().keep_history(ticks);
    game
}

/// The tick that the history of `n` begins after, and the value after each write.
fn values(game: &mut Game) -> (i64, Vec<i64>) {
    let found = game.world().explain_cell("n", &[]).unwrap();
    let (Some(&Value::Int(since)), Some(Value::List(writes))) = (found.get("since"), found.get("writes")) else {
        panic!("{found:?}")
    };
    let after = |write: &Value| if let Some(&Value::Int(after)) = write.get("after") { after } else { panic!() };
    (since, writes.iter().map(after).collect())
}

fn rewind(game: &mut Game, tick: u64) -> &mut Game {
    game.runtime.rewind(game.id, tick).unwrap();
    game.settle()
}

#[test]
fn it_keeps_the_ticks_that_were_asked_for_and_few_more() {
    let mut game = kept(40);
    for _ in 0..30 {
        let now = game.tick(7).hashes.len() as i64;
        let (since, values) = values(&mut game);
        assert!((now.min(40)..=60).contains(&(now - since)), "{since} at {now}");
        assert_eq!(values, Vec::from_iter(since + 1..=now));
        assert_eq!(game.world().history_start(), Some(since as u64));
    }
    game.world().keep_history(0);
    refused(game.world().explain_cell("n", &[]), WrongState, "keeps no history");
    refused(game.runtime.rewind(game.id, 200), WrongState, "keeps no history");
}

#[test]
fn the_latest_writes_are_listed_and_the_rest_counted() {
    let mut game = kept(10);
    let found = game.execute("for i in range(0, 1003) { n += 1 }").world().explain_cell("n", &[]).unwrap();
    assert_eq!(found.get("omitted"), Some(&Value::Int(3)));
    assert_eq!(values(&mut game).1, Vec::from_iter(4..=1003));
}

#[test]
fn asking_raises_no_event_and_prints_nothing() {
    let mut game = kept(10);
    game.tick(3).events(event_kind("Rolled"));
    values(&mut game);
    assert_eq!((game.settle().events(event_kind("Rolled")).len(), game.prints.len()), (0, 3));
}

#[test]
fn it_follows_a_restore_and_starts_anew_where_the_present_has_another_past() {
    let mut game = kept(100);
    let save = game.tick(1).save();
    game.runtime.snapshot(game.id, 1).unwrap();
    game.tick(2);
    game.runtime.snapshot(game.id, 2).unwrap();
    game.runtime.restore(game.id, 1).unwrap();
    game.settle().send(1, "Add", &[Value::Int(10)]).tick(3);
    assert_eq!(values(&mut game), (0, vec![1, 11, 12, 13, 14]));
    game.runtime.restore(game.id, 2).unwrap();
    assert_eq!(values(game.tick(1)), (3, vec![4]));
    assert_eq!(values(game.load(&save, false).unwrap().tick(1)), (1, vec![2]));
    game.reload(&with_data(&RULES.replace("n += 1", "n += 5")), false).unwrap();
    assert_eq!(values(game.tick(1)), (2, vec![7]));
}

#[test]
fn the_self_test_and_a_pause_list_each_write_once() {
    let mut game = kept(100);
    game.world().set_self_test(true);
    game.tick(1).send(1, "Add", &[Value::Int(10)]);
    game.runtime.apply_commands(game.id).unwrap();
    assert_eq!(values(game.settle()).1, [1, 11]);
    let found = game.tick(2).world().explain_cell("n", &[]).unwrap();
    assert!(!text(&found).contains("host"), "{}", text(&found));
    assert_eq!(values(&mut game).1, [1, 11, 12, 13]);
}

#[test]
fn a_rewind_reaches_each_tick_as_it_was_and_quietly() {
    let mut game = kept(60);
    let mut states = Vec::new();
    for tick in 0..50 {
        match tick {
            3 | 20 => _ = game.send(1, "Add", &[Value::Int(100)]),
            7 => _ = game.world().submit_action(Stamp { tick: 12, player: 1, sequence: 0 }, "Add", &[Value::Int(7)]),
            23 => _ = game.execute("n *= 2"),
            28 => _ = game.world().random().between(0, 9),
            33 => {
                game.send(2, "Add", &[Value::Int(5)]);
                game.runtime.apply_commands(game.id).unwrap();
            }
            _ => {}
        }
        states.push(game.save());
        game.tick(1);
    }
    let hashes = game.hashes.clone();
    for tick in (0..50).rev() {
        let told = (game.events(event_kind("Rolled")), game.prints.len(), game.hashes.len());
        assert!(rewind(&mut game, tick).save() == states[tick as usize], "at tick {tick}");
        assert_eq!(
            (game.events(event_kind("Rolled")).len(), game.prints.len(), game.hashes.len()),
            (0, told.1, told.2)
        );
        assert_eq!(game.tick(1).hashes.last(), Some(&hashes[tick as usize]));
    }
    assert_eq!(values(&mut game), (0, vec![1]));
    refused(game.runtime.rewind(game.id, 2), InvalidArgument, "goes from tick 0 to tick 1");
}

#[test]
fn a_rewind_cuts_a_recording_and_seeks_in_a_replay() {
    let mut game = kept(100);
    game.tick(2);
    game.runtime.record(game.id, b"").unwrap();
    game.tick(2).send(1, "Add", &[Value::Int(10)]).tick(4).send(1, "Add", &[Value::Int(99)]).tick(2);
    let replay = rewind(&mut game, 6).tick(3).end_recording();
    let mut viewer = kept(100);
    viewer.runtime.play(viewer.id, &replay, false).unwrap();
    rewind(viewer.tick(7).has("n => 19"), 3).has("n => 3").tick(6).has("n => 19");
    assert_eq!(viewer.world().hash(), game.world().hash());
}

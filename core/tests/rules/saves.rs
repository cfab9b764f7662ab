//! A game with every kind of state comes back whole from a save, a snapshot and a replay.

use keel_core::rules::Value::Row;

use crate::game::{Game, built};
use crate::stats::{EFFECTS, GUARD};

const RULES: &str = r#"global { news: list[text]; last: date }
    grid tiles(6, 6, square8) { mud: int = random(1, 3) }
    route Walk on tiles => mud
    table lands { player: int; gold: fixed; fear: map[lands, int]; income => sum(t in towns where t.land == self: t.tax) }
    table towns { land: lands, cascade; people: int = random(500, 900); stat tax => people * 1%; modified by land }
    table guards { anger: int; limit: int = 3; spent => anger == 0; machine brain = @Guard; moves by Walk at 0.75 }
    choice Feast(town: towns) for lands within 7 ticks {
        option Hold { apply @Fair to town for 9 ticks }
        option Skip { apply @Hunger for 4 ticks }
    }
    action Sack(town: towns) for lands { require gold > 0; gold += random(1, 9); remove town }
    func Settle(land: lands, word: text) { news.add("{word} {spawn(towns, land: land)}") }
    rule Begin at start {
        for n in range(0, 3) { spawn(towns, land: spawn(lands, player: n)); spawn(guards, place: tiles[n + 1]) }
    }
    rule Collect every tick for lands { gold += income; fear[pick(land in lands)] += 1 }
    rule Invite every 3 ticks for towns where chance(40%) { ask Feast(self) of land }
    rule Plan every 5 ticks for lands { after 8 ticks do Settle(self, "new") }
    rule Note on change tax for towns { last = now; land.gold += old - tax }
    rule Fume every tick for guards { anger = mod(anger + random(0, 2), 6); if chance(20%) { send Noise to self } }
    rule Chase on enter brain.Hunt for guards where goal == none { goal = pick(t in tiles) }
    rule Trample on arrive for guards { place.mud += 1 }"#;

fn fresh() -> Game {
    Game::of(&built(&[("base/a.json", EFFECTS), ("base/b.json", GUARD), ("base/a.rules", RULES)]))
}

/// At tick 21, with an action waiting.
pub fn under_way() -> Game {
    let mut game = fresh();
    game.tick(21).send(1, "Sack", &[Row(2)]);
    game.has("size(Feast) > 0 and size(news) > 0 and any(g in guards: g.goal != none) => true").hashes.clear();
    game
}

fn sequel() -> Vec<u64> {
    let mut game = under_way();
    std::mem::take(&mut game.tick(30).has("towns[2] => none").hashes)
}

#[test]
fn a_save_goes_on_alike_in_a_new_world_and_in_one_that_has_been_played() {
    let file = under_way().save();
    for ticks in [0, 40] {
        let mut game = fresh();
        game.tick(ticks).load(&file, false).unwrap().hashes.clear();
        assert!(game.save() == file);
        assert_eq!(game.tick(30).hashes, sequel());
    }
}

#[test]
fn a_save_that_is_made_of_a_snapshot_goes_on_alike() {
    let mut game = under_way();
    game.runtime.snapshot(game.id, 1).unwrap();
    let file = game.settle().tick(3).save_snapshot(1);
    assert_eq!(fresh().load(&file, false).unwrap().tick(30).hashes, sequel());
}

#[test]
fn a_rollback_goes_on_alike() {
    let mut game = under_way();
    game.runtime.snapshot(game.id, 1).unwrap();
    for ticks in [1, 17] {
        game.settle().execute("remove lands[1]; tiles[9].mud = 50").tick(ticks);
        game.runtime.restore(game.id, 1).unwrap();
        game.settle().hashes.clear();
        assert_eq!(game.tick(30).hashes, sequel());
        game.runtime.restore(game.id, 1).unwrap();
    }
}

#[test]
fn the_self_test_passes_and_prints_once() {
    let mut game = under_way();
    game.world().set_self_test(true);
    assert_eq!(game.tick(30).hashes, sequel());
    let mut game = Game::new("rule Say every tick { print(tick) }");
    game.world().set_self_test(true);
    assert_eq!(game.tick(2).prints, ["1", "2"]);
}

#[test]
fn a_replay_holds_the_actions() {
    let mut game = under_way();
    game.runtime.record(game.id, b"").unwrap();
    game.tick(5).send(2, "Sack", &[Row(1)]).tick(25);
    let (replay, mut viewer) = (game.end_recording(), fresh());
    viewer.runtime.play(viewer.id, &replay, false).unwrap();
    assert_eq!(viewer.tick(30).has("towns[1] => none").hashes, game.hashes);
}

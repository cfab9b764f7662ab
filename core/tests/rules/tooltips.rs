//! Explanations for players, and their translation.

use keel_core::base::ErrorKind;
use keel_core::rules::Value::{self, Bool, Int, List, Row};
use keel_core::runtime::WorldOptions;
use keel_core::time::{Calendar, CalendarDescription, ClockSettings, Month};

use crate::game::{Game, built, text};
use crate::stats::{EFFECTS, GUARD};
use crate::{refused, saves};

const RULES: &str = r#"table lands { name: text = "Kent"; player: int = 1; gold: int = 40 }
    table towns {
        name: text = "Deal"; land: lands; people: int = 1000; buildings: list[$Building]
        stat tax => people * 1%, max 25
        modified by buildings, land
    }
    table guards { anger: int = 1; limit: int = 2; spent: bool; machine brain = @Guard }
    event Built(town: towns)
    func Open(town: towns) { town.people += 1 }
    action Build(town: towns, kind: $Building) for lands {
        require gold >= kind.Cost, "You need {kind.Cost} gold"
        require town.people < 5000, "Too crowded"
        gold -= 10; gold -= kind.Cost - 10
        apply @Hunger to town for 2 days
        after 1 day do Open(town)
        emit Built(town)
    }
    rule Riot every day for towns where people > 900 and land.gold < 5 and chance(1%) { }
    rule Begin at start {
        spawn(towns, land: spawn(lands), buildings: [@Market]); spawn(guards)
        apply @Fair to lands[1] for 3 days
    }"#;

fn game() -> Game {
    Game::of(&built(&[("base/a.json", EFFECTS), ("base/b.json", GUARD), ("base/a.rules", RULES)]))
}

fn market() -> [Value; 2] {
    [Row(1), "Market".into()]
}

/// One field of each record in a list.
fn fields(game: &mut Game, explanation: &Value, list: &str, field: &str) -> String {
    let Some(List(records)) = explanation.get(list) else { panic!("{explanation:?} has no {list}") };
    game.spell(&List(records.iter().map(|record| record.get(field).unwrap().clone()).collect()))
}

#[test]
fn a_breakdown_names_each_modifier_with_its_source_and_its_end() {
    let mut game = game();
    let found = game.world().breakdown("towns", 1, "tax").unwrap();
    let lines = "tax: 25\nBase: 10\nMarket: +2\nFair: +10 (from Kent, until 4 January 1)\nMarket: +25%\nAt most 25";
    assert_eq!(text(&found), lines);
    assert_eq!(fields(&mut game, &found, "modifiers", "table"), "[towns, lands, towns]");
    assert_eq!(fields(&mut game, &found, "modifiers", "until_tick"), "[0, 72, 0]");
    refused(game.world().breakdown("towns", 1, "people"), ErrorKind::WrongType, "no `stat`");
    refused(game.world().breakdown("towns", 2, "tax"), ErrorKind::NotFound, "no row 2");
}

#[test]
fn every_requirement_is_judged() {
    let mut game = game();
    assert_eq!(game.world().requirements(1, "Build", &market()).unwrap().get("allowed"), Some(&Bool(true)));
    let found = game.execute("lands[1].gold = 0").world().requirements(1, "Build", &market()).unwrap();
    assert_eq!((text(&found), found.get("allowed")), ("You need 30 gold", Some(&Bool(false))));
    assert_eq!(fields(&mut game, &found, "requirements", "met"), "[false, true]");
}

#[test]
fn a_preview_lists_the_changes() {
    let mut game = game();
    let found = game.world().preview_action(1, "Build", &market()).unwrap();
    assert_eq!(text(&found), "Kent: gold -30\nDeal: Hunger until 3 January 1\nOn 2 January 1: Open\nBuilt");
    assert_eq!(fields(&mut game, &found, "changes", "kind"), "[write, apply, call, emit]");
    assert_eq!(found.get("is_random"), Some(&Bool(false)));
    let found = game.world().preview("towns[1].buildings.remove(@Market)", &[]).unwrap();
    assert_eq!(text(&found), "Deal: buildings loses Market");
    let found = game.world().preview("spawn(guards); remove towns[t]; let n = random(1, 2)", &[("t", Int(1))]).unwrap();
    assert_eq!((text(&found), found.get("is_random")), ("A new row in guards\nDeal is removed", Some(&Bool(true))));
}

#[test]
fn no_explanation_changes_the_game() {
    let (mut game, mut twin) = (saves::under_way(), saves::under_way());
    let havoc = "remove lands[2]; for land in lands { Settle(land, \"x\"); ask Feast(towns[1]) of land }
        for g in guards { g.goal = pick(t in tiles); send Noise to g }; tiles[8].mud = 9; print(1); news.add(\"{1 / 0}\")";
    for _ in 0..12 {
        let world = game.world();
        assert!(text(&world.preview(havoc, &[]).unwrap()).contains("is removed"));
        assert!(text(&world.preview_action(1, "Sack", &[Row(1)]).unwrap()).contains("is removed"));
        world.why_rule("Invite", 1).unwrap();
        world.why_machine("guards", 1, "brain").unwrap();
        world.breakdown("towns", 1, "tax").unwrap();
        assert!(game.tick(1).save() == twin.tick(1).save());
    }
    assert_eq!((game.hashes, game.prints, game.faults), (twin.hashes, twin.prints, twin.faults));
}

#[test]
fn why_shows_each_condition_with_its_values() {
    let mut game = game();
    let found = game.world().why_rule("Riot", 1).unwrap();
    let lines = "Yes: people > 900 (people = 1000)\nNo: land.gold < 5 (land.gold = 40)\nPerhaps: chance(1%)";
    assert_eq!((text(&found), found.get("fires")), (lines, Some(&Bool(false))));
    let found = game.world().why_machine("guards", 1, "brain").unwrap();
    assert!(text(&found).ends_with("No: anger > limit (anger = 1, limit = 2)"), "{}", text(&found));
    let found = game.execute("guards[1].anger = 3").world().why_machine("guards", 1, "brain").unwrap();
    assert_eq!(fields(&mut game, &found, "transitions", "target"), "[Hunt, Look]");
    assert_eq!(fields(&mut game, &found, "transitions", "fires"), "[true, false]");
}

#[test]
fn names_and_messages_are_translated_and_inserted_text_stays_text() {
    let mut game = game();
    let pairs = [
        ("tax", "Steuer"),
        ("market", "Markt {amount}"),
        ("Base: {value}", "Grundwert: {value}"),
        ("You need {kind.Cost} gold", "{kind.Cost} Gold fehlen"),
    ];
    game.world().set_translations(pairs.map(|(key, text)| (key.into(), text.into()))).unwrap();
    let found = game.world().breakdown("towns", 1, "tax").unwrap();
    assert!(text(&found).starts_with("Steuer: 25\nGrundwert: 10\nMarkt {amount}: +2\n"), "{}", text(&found));
    assert_eq!(game.execute("lands[1].gold = 0").send(1, "Build", &market()).tick(1).refusals(), ["30 Gold fehlen"]);
}

#[test]
fn a_date_is_in_figures_if_the_months_have_no_names() {
    let months = vec![Month { days: 10, ..Month::default() }; 3];
    let calendar = Calendar::new(CalendarDescription { months, ..CalendarDescription::default() }).unwrap();
    let options = WorldOptions { clock: ClockSettings { calendar, ..ClockSettings::default() }, ..Default::default() };
    let mut game = Game::with(&built(&[("base/a.rules", "global { due: date }")]), options);
    assert_eq!(text(&game.world().preview("due = now + 12 days", &[]).unwrap()), "due becomes 1-02-03");
}

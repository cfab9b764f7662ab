//! Who wrote a cell: live, and found again in the history.

use std::sync::Arc;

use keel_core::base::ErrorKind::*;
use keel_core::knowledge::Knowledge;
use keel_core::map::ProvinceField;
use keel_core::rules::Value;
use keel_core::table::{Selection, Values};

use crate::game::{DATA, Game, built, column, text, with_data};
use crate::refused;
use crate::space::on_a_map;

fn lines(writes: &[Value]) -> String {
    Vec::from_iter(writes.iter().map(text)).join("\n")
}

/// Plays a game watched, with a history, and with neither. All must agree, and list the `wanted` writes.
#[track_caller]
fn check(knowledge: &Arc<Knowledge>, cell: &str, play: impl Fn(&mut Game), wanted: &str) {
    let mut games = [(); 3].map(|()| Game::of(knowledge));
    games[0].world().watch(cell).unwrap();
    games[1].world().keep_history(100);
    games.iter_mut().for_each(&play);
    let [watched, kept, plain] = &mut games;
    let wanted = Vec::from_iter(wanted.trim().lines().map(str::trim)).join("\n");
    assert_eq!(lines(&watched.world().take_writes().unwrap().writes).replace(&format!(": {cell} "), ": X "), wanted);
    // The second time, it plays in the copy that the first has left.
    for cell in [&format!("({cell})"), cell] {
        assert_eq!(text(&kept.world().explain_cell(cell, &[]).unwrap()).replace(&format!(": {cell} "), ": X "), wanted);
    }
    let [watched, kept, plain] = [watched, kept, plain].map(|game| {
        game.tick(1);
        (&game.hashes, &game.prints, &game.faults)
    });
    assert_eq!([watched, kept], [plain; 2]);
}

#[test]
fn each_kind_of_cause_is_named_with_its_line_and_mod() {
    let rules = "table realms { player: int; gold: int }
        event Feast()
        rule Found at start { for n in range(0, 40) { spawn(realms, player: n + 1) } }
        rule Tax every 2 ticks for realms { gold += 10
            gold -= 1 }
        action Buy() for realms { gold -= 2; emit Feast(); after 1 tick do Refund(self); print(gold) }
        func Refund(realm: realms) { realm.gold += 1 }
        rule Eat on Feast for realms where id == 1 { gold -= 3 }
        choice Toll() for realms within 1 tick {
            option Haggle { require gold < -99; gold = 0 }
            option Pay { gold -= 4 } }";
    let patch = "\nrule Spree every 5 ticks for realms where id == 1 { try Buy() }";
    let knowledge = built(&[("base/a.rules", rules), ("greed/b.rules", patch)]);
    let play = |game: &mut Game| {
        game.tick(2).send(1, "Buy", &[]).tick(1).execute("realms[1].gold *= 2\nask Toll() of realms[1]").tick(1);
        let realms = game.table("realms");
        let first = Selection { ids: Some(&[1]), skip_gone: false };
        realms.write_selected(column(&realms, "gold"), first, Values::from(&[50i64][..])).unwrap();
        game.world().preview("realms[1].gold = 7", &[]).unwrap();
        game.tick(1);
    };
    let wanted = "
        tick 2: X 0 -> 10, by rule Tax (base/a.rules:4, mod base)
        tick 2: X 10 -> 9, by rule Tax (base/a.rules:5, mod base)
        tick 3: X 9 -> 7, by action Buy (base/a.rules:6, mod base)
        tick 3: X 7 -> 4, by rule Eat via action Buy (base/a.rules:8, mod base)
        tick 3: X 4 -> 8, by execute `realms[1].gold *= 2 ask Toll() of realms[1]`
        tick 4: X 8 -> 9, by call Refund (base/a.rules:7, mod base)
        tick 4: X 9 -> 5, by action Toll.Pay via choice Toll (base/a.rules:11, mod base)
        tick 4: X 5 -> 15, by rule Tax (base/a.rules:4, mod base)
        tick 4: X 15 -> 14, by rule Tax (base/a.rules:5, mod base)
        tick 4: X 14 -> 50, by the host
        tick 5: X 50 -> 48, by action Buy via rule Spree (base/a.rules:6, mod base)
        tick 5: X 48 -> 45, by rule Eat via rule Spree (base/a.rules:8, mod base)";
    check(&knowledge, "realms[1].gold", play, wanted);
}

#[test]
fn a_mods_rule_and_an_effect_in_data_point_into_their_own_files() {
    let schema = r#"{"$aspects": {"Cast": {"type": "effect"}}}"#;
    let knowledge = built(&[
        ("base/schema.json", schema),
        ("base/a.rules", "global { mana: int }\nrule Practise every tick { for spell in $Spell { spell.Cast() } }"),
        ("magic/spells.json", "{\"Heal\": {\"$Spell\": {\n\n\"Cast\": \"mana += 3\"}}}"),
        ("magic/b.rules", "rule Leak every tick { mana -= 1 }"),
    ]);
    let wanted = "tick 1: X 0 -> 3, by rule Practise (magic/spells.json:3, mod magic)
        tick 1: X 3 -> 2, by rule Leak (magic/b.rules:1, mod magic)";
    check(&knowledge, "mana", |game| _ = game.tick(1), wanted);
}

#[test]
fn lists_maps_and_texts_are_watched_whole_or_by_key() {
    let knowledge = with_data(
        r#"global { xs: list[int]; stock: map[$Good, int]; motto: text; names: list[text] }
        rule Fill every tick {
            xs.add(tick); stock[@Wood] += 2; motto = "a\n{tick}"; names.add("x")
            xs.remove(1); stock[@"Iron ore"] = 1; motto = motto }"#,
    );
    let by = |line| format!("by rule Fill (base/a.rules:{line}, mod base)");
    let (first, second) = (by(3), by(4));
    for (cell, wanted) in [
        ("xs", format!("tick 1: X [] -> [1], {first}\ntick 1: X [1] -> [], {second}")),
        ("stock[@Wood]", format!("tick 1: X 0 -> 2, {first}")),
        ("motto", format!("tick 1: X \"\" -> \"a\\n1\", {first}")),
        ("names", format!("tick 1: X [] -> [x], {first}")),
        (
            "stock",
            format!("tick 1: X [] -> [Wood: 2], {first}\ntick 1: X [Wood: 2] -> [Wood: 2, Iron ore: 1], {second}"),
        ),
    ] {
        check(&knowledge, cell, |game| _ = game.tick(1), &wanted);
    }
}

#[test]
fn a_row_may_come_and_go_and_lose_its_links() {
    let knowledge = with_data(
        "table towns { size: int = 5; walls: int = size * 2 }
        table armies { home: towns, cascade; men: int }
        global { capital: towns }
        rule Found every tick where tick == 1 { capital = spawn(towns, size: 7); spawn(armies, home: capital) }
        rule Raze every tick where tick == 2 {
            remove towns[1] }",
    );
    let by = |name, line| format!("by rule {name} (base/a.rules:{line}, mod base)");
    let (found, first_value, razed) = (by("Found", 4), by("Found", 1), by("Raze", 6));
    for (cell, wanted) in [
        ("towns[1].size", format!("tick 1: X (no row) -> 7, {found}\ntick 2: X 7 -> (no row), {razed}")),
        ("armies[1].men", format!("tick 1: X (no row) -> 0, {found}\ntick 2: X 0 -> (no row), {razed}")),
        ("capital", format!("tick 1: X none -> 1, {found}\ntick 2: X 1 -> none, {razed}")),
        (
            "towns[1].walls",
            format!(
                "tick 1: X (no row) -> 0, {found}\ntick 1: X 0 -> 14, {first_value}\ntick 2: X 14 -> (no row), {razed}"
            ),
        ),
    ] {
        check(&knowledge, cell, |game| _ = game.tick(3), &wanted);
    }
    let by_host = |game: &mut Game| _ = game.tick(2).table("towns").add_rows(1).unwrap();
    check(&knowledge, "towns[2].size", by_host, "tick 2: X (no row) -> 5, by the host");
}

#[test]
fn machines_and_movers_are_causes() {
    let brain = r#"{"Sleeper": {"$Brain": {"StateGroup": {"defaultState": "Awake", "states": {
        "Awake": {"transitions": [{"targetState": "Asleep", "when": "tick == 2"}]}, "Asleep": {}}}}}}"#;
    let rules = "grid tiles(8, 1, square4) { }
        route Walk on tiles => 1
        table folk { machine brain = @Sleeper
            moves by Walk at 1 }
        rule Begin at start { for n in range(0, 20) { spawn(folk, place: tiles[0, 0]) } }
        rule Send every tick for folk where tick == 1 { goal = tiles[2, 0] }";
    let knowledge = built(&[("base/data.json", DATA), ("base/brain.json", brain), ("base/a.rules", rules)]);
    let moves = "by move folk.moves (base/a.rules:4, mod base)";
    for (cell, wanted) in [
        ("folk[3].brain", "tick 2: X Awake -> Asleep, by machine folk.brain (base/a.rules:3, mod base)".into()),
        ("folk[3].place", format!("tick 1: X 1 -> 2, {moves}\ntick 2: X 2 -> 3, {moves}")),
        (
            "folk[3].goal",
            format!("tick 1: X none -> 3, by rule Send (base/a.rules:6, mod base)\ntick 2: X 3 -> none, {moves}"),
        ),
    ] {
        check(&knowledge, cell, |game| _ = game.tick(3), &wanted);
    }
}

#[test]
fn a_date_is_shown_with_its_hour() {
    let knowledge = with_data("global { seen: date }\nrule Look every tick { seen = now }");
    let wanted = "tick 1: X 1 January 1 AD -> 1 January 1 AD 01:00, by rule Look (base/a.rules:2, mod base)";
    check(&knowledge, "seen", |game| _ = game.tick(1), wanted);
}

#[test]
fn the_maps_own_fields_are_explained_and_forked() {
    let rules = "use map
        rule Seize every tick for provinces where id == tick { owner = countries[@Red] }";
    let (mut game, map) = on_a_map(rules, "1,2,1\n2,3,1");
    let [red, blue] = ["Red", "Blue"].map(|name| game.show(&format!("countries[@{name}]")));
    game.world().keep_history(10);
    let forecast = game.fork().tick(2).world().hash();
    assert_eq!(game.tick(2).world().hash(), forecast);
    map.write().unwrap().set(ProvinceField::Controller, 2, blue.parse::<u16>().unwrap()).unwrap();
    let found = game.world().explain_cell("provinces[2].controller", &[]).unwrap();
    let wanted = format!(
        "tick 2: X none -> {red}, by rule Seize (base/a.rules:2, mod base)\ntick 2: X {red} -> {blue}, by the host"
    );
    assert_eq!(text(&found).replace("provinces[2].controller", "X"), wanted);
    let forecast = game.fork().tick(2).world().hash();
    assert_eq!(game.tick(2).world().hash(), forecast);
}

#[test]
fn only_the_rows_that_may_write_the_cell_leave_the_blocks() {
    let mut game = Game::new(
        "table t { a: int; b: int }
        rule Begin at start { for n in range(0, 40) { spawn(t) } }
        rule A every tick for t { a += 1 }
        rule B every tick for t { b += 1 }
        rule C every tick for t { t[41 - id].a += 1 }",
    );
    game.world().watch("t[1].a").unwrap();
    let profile = game.tick(1).world().profile().unwrap();
    assert_eq!([1, 2, 3].map(|rule| profile[rule].rows_one_by_one), [1, 0, 40]);
}

#[test]
fn what_is_no_stored_cell_is_refused() {
    let mut game = Game::new("table t { n: int; up: t; twice => n * 2\nstat power => n }");
    for (formula, kind, cause) in [
        ("t[1].twice", WrongType, "`twice` is a derived column (base/a.rules:1:"),
        ("t[1].power", WrongType, "`power` is a stat (base/a.rules:2:"),
        ("t[1].n + 1", WrongType, "`t[1].n + 1` is no stored cell"),
        ("t[1]", WrongType, "is no stored cell"),
        ("t[1].id", WrongType, "is no stored cell"),
        ("t[1].up.n", NotFound, "names no row now"),
        ("t[-4].n", NotFound, "`t` can have no row -4"),
        ("t[1].m", BadData, "`m`"),
        ("t[1].n", WrongState, "keeps no history"),
    ] {
        refused(game.world().explain_cell(formula, &[]), kind, cause);
    }
}

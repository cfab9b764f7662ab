//! When rules run, in which order, and with which dice.

use keel_core::runtime::WorldOptions;
use keel_core::table::{Selection, Values};

use crate::game::{Game, column, with_data};

#[test]
fn a_rule_is_the_plain_loop() {
    let mut game = Game::new(
        "global { loaves: int = 2 }
        table folk { fed: bool; heat: int; glow: int }
        rule Begin at start { for n in range(0, 4) { spawn(folk, heat: n, glow: n) } }
        rule Eat every tick for folk where loaves > 0 { loaves -= 1; fed = true }
        rule Pass every tick for folk { heat = folk[id - 1].heat; glow = prior(folk[id - 1].glow) }
        rule Breed every 2 ticks for folk { remove folk[id + 1]; spawn(folk) }",
    );
    game.tick(1).has(
        "each(f in folk: f.fed) => [true, true, false, false]
        [each(f in folk: f.heat), each(f in folk: f.glow)] => [[0, 0, 0, 0], [0, 0, 1, 2]]",
    );
    game.tick(1).has("each(f in folk) => [1, 3, 5, 6]");
}

#[test]
fn a_period_begins_on_its_first_tick() {
    let mut game = Game::new(
        "global { ticks: list[int]; days: list[date]; months: list[date] }
        rule A every 700 ticks { ticks.add(tick) }
        rule B every 40 days { days.add(now) }
        rule C every 2 months { months.add(now) }",
    );
    game.tick(24 * 125)
        .has("ticks => [700, 1400, 2100, 2800]\ndays => [1-2-10, 1-3-22, 1-5-1]\nmonths => [1-3-1, 1-5-1]");
}

#[test]
fn a_tick_has_its_order() {
    let mut game = Game::new(
        r#"global { n: int }
        rule Watch on change n { print("change from {old}") }
        rule B every tick { print("B"); n += 1 }
        rule A every tick before B { print("A"); emit Rang; print("A again") }
        rule D every tick { print("D"); n += 1 }
        rule C every tick after B { print("C") }
        event Rang
        rule Hear on Rang { print("hook") }
        action Act { print("action") }
        func Call() { print("call") }
        rule Begin at start { n = 5; after 1 tick do Call() }"#,
    );
    game.send(1, "Act", &[]).tick(1);
    assert_eq!(game.prints, ["action", "call", "A", "hook", "A again", "B", "C", "D", "change from 5"]);
}

#[test]
fn a_change_is_a_difference_from_the_last_look() {
    let mut game = Game::new(
        r#"table towns { people: int = 1; lord: towns; big => people > 5 }
        rule Size on change big for towns { print("{id} was {old}") }
        rule Lord on change lord for towns { print("{id} has {lord}") }"#,
    );
    game.execute("spawn(towns, people: 9); spawn(towns, lord: towns[1])").tick(1);
    game.execute("towns[2].people = 9; towns[2].people = 2").tick(1);
    assert_eq!(game.prints, [""; 0]);
    game.execute("towns[2].people = 6; remove towns[1]").tick(2);
    assert_eq!(game.prints, ["2 was false", "2 has none"]);
}

#[test]
fn calls_wait_at_least_a_tick_and_go_with_their_rows() {
    let mut game = Game::new(
        r#"table towns { }
        func Say(word: text, town: towns) { print("{word} {tick}") }
        func Again(left: int) { if left > 0 { after 2 ticks do Again(left - 1) } else { print("end {tick}") } }
        rule Begin at start {
            let kept = spawn(towns); let gone = spawn(towns)
            after 2 ticks do Say("late", kept)
            after 0 ticks do Say("zero", kept)
            after -1 day do Say("past", kept)
            after 1 tick do Say("lost", gone)
            remove gone
            Again(3)
        }"#,
    );
    assert_eq!(game.tick(9).prints, ["zero 1", "past 1", "late 2", "end 6"]);
}

#[test]
fn hooks_run_at_once_with_their_arguments() {
    let mut game = Game::new(
        r#"table towns { people: int = 3 }
        event Plague(dead: int)
        rule Born on spawn for towns { people *= 2 }
        rule Suffer on Plague for towns where people > dead { people -= dead }"#,
    );
    game.execute("print(spawn(towns).people); spawn(towns, people: 1); emit Plague(4); print(towns[1].people)");
    assert_eq!(game.has("towns[2].people => 2").prints, ["6", "2"]);
}

#[test]
fn a_fault_is_reported_once_with_its_place_rule_row_and_tick() {
    let mut game = Game::new(
        "table towns { people: int; days: int }
rule Share every 2 ticks for towns { people = 7 / people; days += 1 }",
    );
    game.execute("spawn(towns, people: 7); spawn(towns); spawn(towns)").tick(6);
    let [fault] = &game.faults[..] else { panic!("{:?}", game.faults) };
    assert!(
        fault.starts_with("base/a.rules:2:47: ") && fault.ends_with("(in `Share`, for row 2, at tick 2)"),
        "{fault}"
    );
    assert_eq!(game.show("each(t in towns: t.days)"), "[3, 3, 3]");
}

const DICE: &str = "table folk { rolls: list[int] }
    rule Begin at start { for n in range(0, 3) { spawn(folk) } }
    rule Roll every tick for folk { rolls.add(random(1, 1000)); rolls.add(random(1, 1000)) }";

#[test]
fn dice_depend_only_on_the_seed_the_rule_the_row_and_the_tick() {
    let rolls = |rules: &str, seed| {
        let mut game = Game::with(&with_data(rules), WorldOptions { seed, ..WorldOptions::default() });
        game.tick(3).show("folk[3].rolls")
    };
    let plain = rolls(DICE, 1);
    for other in [
        "rule Waste every tick for folk before Roll { let n = random(1, 6) }",
        "rule Cull at start { remove folk[1] }",
        "table folk { luck: int = random(1, 6) }",
    ] {
        assert_eq!(rolls(&format!("{DICE}\n{other}"), 1), plain, "{other}");
    }
    assert_ne!(rolls(DICE, 2), plain);
    assert_ne!(rolls(&DICE.replace("rule Roll", "rule Throw"), 1), plain);
    let mut game = Game::new(DICE);
    game.tick(1).has("[folk[1].rolls == folk[2].rolls, folk[1].rolls[0] == folk[1].rolls[1]] => [false, false]");
}

#[test]
fn dice_have_their_odds() {
    let mut game = Game::new(
        "global { hits: int; rare: int; faces: map[int, int]; picks: map[int, int]; total: fixed }
        rule Roll every tick {
            if chance(25%) and chance(1) and not chance(0) { hits += 1 }
            if once_in(1 day) { rare += 1 }
            faces[random(-1, 1)] += 1
            picks[pick(n in [0, 1, 3]: n)] += 1
            total += uniform(1, 2)
        }",
    );
    // Each bound is four standard deviations.
    game.tick(2400).has(
        "[abs(hits - 600) < 85, abs(rare - 100) < 40, abs(picks[3] - 1800) < 85] => [true, true, true]
        abs(total - 3600) < 57 and all(face in faces: abs(faces[face] - 800) < 93) => true
        [each(face in faces), each(n in picks)] => [[-1, 0, 1], [1, 3]]",
    );
}

#[test]
fn a_world_at_rest_wakes_for_timers_the_clock_and_the_hosts_writes() {
    let rules = "table towns { people: int; log: list[int]; is_late => tick > 40 }
        func Note(town: towns, what: int) { town.log.add(what * 100 + tick) }
        rule Begin at start { let town = spawn(towns); after 7 ticks do Note(town, 1) }
        rule Daily every 30 ticks for towns { Note(self, 2) }
        rule Grown on change people for towns { Note(self, 3) }";
    for (more, log) in [("", ""), ("rule Late on change is_late for towns { Note(self, 4) }", ", 441")] {
        let mut game = Game::new(&format!("{rules}\n{more}"));
        game.tick(12);
        let towns = game.table("towns");
        towns.write_selected(column(&towns, "people"), Selection::default(), Values::from(&[5i64][..])).unwrap();
        game.has("towns[1].people => 5").tick(38).has(&format!("towns[1].log => [107, 313, 230{log}]"));
    }
}

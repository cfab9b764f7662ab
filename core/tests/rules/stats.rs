//! Stats, modifiers, and the formulas and machines in the data.

use keel_core::base::Diagnostics;

use crate::game::{Game, build, built, lines};

pub const EFFECTS: &str = r#"{
    "Market": { "$Building": { "Cost": 30, "Modifiers": { "towns": { "tax": { "add": 2, "percent": 25 } } } } },
    "Ruin": { "$Effect": { "Modifiers": { "towns": { "tax": { "percent": -300 } } } } },
    "Hunger": { "$Effect": { "Modifiers": { "towns": { "tax": { "times": 0.5 } } } } },
    "Fair": { "$Effect": { "Modifiers": { "towns": { "tax": { "add": "people / 100" } } }, "Stacking": { "Max": 2 } } }
}"#;

const RULES: &str = "table lands { liege: lands; modified by liege }
    table towns {
        land: lands; guard: lands; people: int = 1000; food: int; buildings: list[$Building]
        stat tax => people * 1%, min 1, max 90
        modified by buildings, land, guard
        modified by @Hunger when food < 0
    }
    rule Begin at start { spawn(towns, land: spawn(lands, liege: spawn(lands))) }";

fn game() -> Game {
    Game::of(&built(&[("base/a.json", EFFECTS), ("base/a.rules", RULES)]))
}

#[test]
fn a_stat_follows_everything_that_modifies_it() {
    let mut game = game();
    for (statements, tax) in [
        ("", "10"),
        ("towns[1].buildings.add(@Market)", "15"),
        ("towns[1].buildings.add(@Market)", "21"),
        ("towns[1].food = -1", "10.5"),
        ("towns[1].food = 0; towns[1].buildings.clear(); apply @Fair to lands[1]", "20"),
        ("towns[1].guard = lands[1]; lands[1].liege = lands[2]", "20"),
        ("towns[1].people = 2000", "40"),
        ("apply @Fair to towns[1]; apply @Fair to towns[1]; apply @Fair to towns[1]", "80"),
        ("towns[1].people = 9000", "90"),
        ("towns[1].people = 1000; remove lands[1]", "30"),
        ("lift @Fair from towns[1]", "10"),
        ("apply @Ruin to towns[1]", "1"),
    ] {
        assert_eq!(game.execute(statements).show("towns[1].tax"), tax, "{statements}");
    }
}

#[test]
fn a_stack_lapses_on_its_tick_and_a_new_one_replaces_the_soonest() {
    let mut game = game();
    game.execute("for n in [4, 1, 2] { apply @Fair to towns[1] for n ticks }");
    let stacks = [(); 5].map(|()| game.tick(1).show("stacks(towns[1], @Fair)"));
    assert_eq!(stacks, ["2", "1", "1", "0", "0"]);
}

#[test]
fn a_sheet_gives_amounts_as_people_type_them() {
    let sheet = "$key;$concepts;Modifiers.towns.tax.add;Modifiers.towns.tax.percent\n\
        Market;Building;2,5;20%\nHunger;Effect;people / 100;\n";
    let mut game = Game::of(&built(&[("base/a.csv", sheet), ("base/a.rules", RULES)]));
    game.execute("towns[1].buildings.add(@Market)").has("towns[1].tax => 15");
    game.execute("towns[1].food = -1").has("towns[1].tax => 27");
}

const SCHEMA: &str = r#"{ "$aspects": {
    "Power": { "type": "formula", "for": "mages", "gives": "fixed" },
    "Steps": { "type": "list", "items": { "type": "struct", "fields": {
        "Do": { "type": "effect", "for": "mages", "args": { "foe": "mages" } } } } }
} }"#;
const MAGES: &str = "table mages { mana: int = 8 }\nrule Begin at start { spawn(mages); spawn(mages) }";

#[test]
fn each_being_brings_its_own_logic() {
    let spells = r#"{
        "Bolt": { "$Spell": { "Rank": 2, "Power": "mana / this.Rank",
            "Steps": [{ "Do": "mana -= 1" }, { "Do": "foe.mana = mana * 2" }, {}] } },
        "Glow": { "$Spell": { "Power": 1.5 } },
        "Hum": { "$Spell": {} } }"#;
    let mut game = Game::of(&built(&[("base/s.json", SCHEMA), ("base/b.json", spells), ("base/a.rules", MAGES)]));
    game.has("[@Bolt.Power(mages[1]), @Glow.Power(mages[1]), @Hum.Power(mages[1])] => [4, 1.5, 0]");
    game.execute("for step in @Bolt.Steps { step.Do(mages[1], mages[2]) }").has("each(m in mages: m.mana) => [7, 14]");
}

#[test]
fn a_fault_in_the_data_points_into_the_json_or_the_cell() {
    let rules = format!("{MAGES}\ntable mages {{ stat will => 1 }}");
    let modifier = |inner: &str| format!("{{\"X\": {{\"$E\": {{\"Modifiers\":\n{inner} }}}}}}");
    for (file, text, place, cause) in [
        ("base/b.json", "{\"X\": {\"$S\": {\"Power\":\n\"1 + mama\"}}}".into(), "2:6", "did you mean `mana`"),
        ("base/b.csv", "$key,$concepts,Power\nX,S,1 + mama\n".into(), "2:9", "did you mean `mana`"),
        ("base/b.json", modifier(r#"{"magis": {}}"#), "2:2", "did you mean `mages`"),
        ("base/b.json", modifier(r#"{"mages": {"mana": {}}}"#), "2:12", "declared with `stat`"),
        ("base/b.json", modifier(r#"{"mages": {"will": {"time": 2}}}"#), "2:21", "did you mean `times`"),
        ("base/b.json", modifier(r#"{"mages": {"will": {"add": "will"}}}"#), "", "ring"),
    ] {
        let mut found = Diagnostics::default();
        assert!(build(&[("base/s.json", SCHEMA), (file, &text), ("base/a.rules", &rules)], &mut found).is_err());
        let [line] = &lines(&found)[..] else { panic!("{text}: {found:?}") };
        assert!(line.contains(cause) && (place.is_empty() || line.starts_with(&format!("{file}:{place}:"))), "{line}");
    }
}

pub const GUARD: &str = r#"{ "Guard": { "$Brain": { "StateGroup": { "defaultState": "Sit", "states": {
    "Calm": {},
    "Sit": { "parent": "Calm", "transitions": [
        { "targetState": "Hunt", "when": "anger > limit" }, { "targetState": "Look", "event": "Noise" }] },
    "Look": { "parent": "Calm", "transitions": [{ "targetState": "Sit", "after": 2 }] },
    "Hunt": { "transitions": [{ "targetState": "Sit", "conditions": { "all": [{ "signal": "spent", "op": ">", "value": 0 }] } }] }
} } } } }"#;

#[test]
fn a_machine_reads_columns_and_counts_its_own_steps() {
    let rules = r#"table guards { anger: int; limit: int = 2; spent => anger == 0; machine brain = @Guard every 2 ticks }
        rule Begin at start { spawn(guards); send Noise to spawn(guards) }
        rule In on enter brain.Sit for guards { print("{id} sits at {tick}") }
        rule Out on exit brain.Calm for guards { print("{id} is up at {tick}") }"#;
    let mut game = Game::of(&built(&[("base/a.json", GUARD), ("base/a.rules", rules)]));
    game.execute("guards[1].anger = 3").tick(2);
    game.has("[guards[1].brain is Hunt, guards[1].brain is Calm, guards[2].brain is Calm] => [true, false, true]");
    game.execute("guards[1].anger = 0").tick(6);
    assert_eq!(game.prints, ["1 is up at 2", "1 sits at 4", "2 sits at 6"]);

    let (mut found, rules) = (Diagnostics::default(), rules.replace("spent", "spend"));
    assert!(build(&[("base/a.json", GUARD), ("base/a.rules", &rules)], &mut found).is_err());
    assert!(matches!(&lines(&found)[..], [line] if line.starts_with("base/a.json:6:") && line.contains("`spend`")));
}

//! A game goes on under changed rules. Each case is tried by a load and by a live reload.

use keel_core::base::ErrorKind;

use crate::game::{DATA, Game, built};
use crate::refused;
use crate::space::on_a_map;
use crate::stats::GUARD;

/// Plays two ticks of the old data and rules, and two of the new. Each of `losses` is a part of one that is listed.
#[track_caller]
fn carry(old: [&str; 2], new: [&str; 2], losses: &[&str], wanted: &str) {
    let [old, new] = [old, new].map(|[data, rules]| built(&[("base/a.json", data), ("base/a.rules", rules)]));
    let (mut live, mut loaded) = (Game::of(&old), Game::of(&new));
    let (file, untouched) = (live.tick(2).save(), loaded.tick(1).save());
    let of_the_reload = live.runtime.reload_losses(live.id, &new).unwrap();
    if let [first, ..] = losses {
        assert!(loaded.load(&file, false).is_err_and(|cause| cause.contains(first)));
        refused(live.reload(&new, false), ErrorKind::MissingContent, first);
        assert!(loaded.save() == untouched && live.save() == file, "a refusal changed the world");
    }
    loaded.load(&file, !losses.is_empty()).unwrap();
    live.reload(&new, !losses.is_empty()).unwrap();
    for listed in [&loaded.losses, &of_the_reload] {
        let has_all = losses.iter().all(|loss| listed.iter().any(|it| it.contains(loss)));
        assert!(has_all && listed.len() == losses.len(), "{listed:?}");
    }
    for game in [&mut loaded, &mut live] {
        let again = game.tick(2).has(wanted).save();
        Game::of(&new).load(&again, false).unwrap().has(wanted);
    }
}

#[track_caller]
fn patch(old: &str, new: &str, losses: &[&str], wanted: &str) {
    carry([DATA, old], [DATA, new], losses, wanted);
}

const TOWNS: &str = "table towns { gold: int = 3; twin: towns; past: list[int] = [1, 2]; kind: $Good = @Wood }
    global { capital: towns; trade: map[towns, int] }
    rule Begin at start { remove spawn(towns); capital = spawn(towns, gold: 8); capital.twin = capital; trade[capital] = 4 }";

#[test]
fn names_follow_was_and_types_widen() {
    let new = "table cities was towns { past: list[fixed]; kind: being; silver: fixed, was gold; twin: cities }
        global { seat: cities, was capital; trade: map[cities, fixed] }";
    patch(
        TOWNS,
        new,
        &[],
        "[seat.id, seat.silver, seat.twin.id, trade[seat], seat.past[1]] => [2, 8, 2, 4, 2]\nseat.kind => Wood",
    );
}

#[test]
fn a_renamed_columns_old_name_can_be_used_again() {
    let new = TOWNS.replace("gold: int = 3", "gold: int = 1; silver: int, was gold");
    patch(TOWNS, &new, &[], "[capital.silver, capital.gold] => [8, 1]");
}

#[test]
fn what_is_new_starts_as_in_a_new_game_and_a_migration_runs_once() {
    let added = "table towns { walls: int = gold + 1 }
        global { runs: int = 10 }
        table countries from $Country { gold: fixed = being.Gold }
        table forts { }
        grid tiles(2, 2, hex) { height: int = x + y }
        rule Late at start { spawn(forts) }
        rule Migrate at load { runs += capital.walls }
        rule Watch on change gold for towns { runs = -1 }";
    let wanted = "[capital.walls, runs, countries[@Red].gold, size(forts), tiles[1, 1].height] => [9, 19, 10, 0, 2]";
    let new = format!("{TOWNS}\n{added}");
    patch(TOWNS, &new, &[], wanted);
    patch(&new, &new.replace("Migrate", "Convert was Migrate"), &[], "runs => 10");
}

#[test]
fn what_has_no_place_is_a_loss() {
    let without = |old: &str, new: &str| TOWNS[..TOWNS.find("rule").unwrap()].replace(old, new);
    patch(TOWNS, &without("gold: int = 3;", ""), &["`gold`"], "capital.past => [1, 2]");
    patch(TOWNS, &without("gold: int = 3", "gold => 1"), &["`gold`"], "capital.gold => 1");
    patch(TOWNS, &without("gold: int = 3", "gold: text = \"new\""), &["`gold`"], "capital.gold => new");
    patch("global { n: fixed = 1.5 }", "global { n: int = 7 }", &["`n`"], "n => 7");
    patch("global { n: int = 5_000_000_000 }", "global { n: fixed = 7 }", &["`n`"], "n => 7");
    patch("table forts { }\nrule Begin at start { spawn(forts) }", "global { n: int }", &["`forts`"], "n => 0");
}

#[test]
fn waiting_calls_follow_their_function() {
    let old = "global { n: fixed }\nfunc Pay(sum: int) { n += sum }\nrule Begin at start { after 3 ticks do Pay(2) }";
    patch(old, "global { n: fixed }\nfunc Other(k: int) { n = 99 }\nfunc Pay(sum: int) { n -= sum }", &[], "n => -2");
    patch(old, "global { n: fixed }\nfunc Give(sum: fixed) was Pay { n += sum / 4 }", &[], "n => 0.5");
    patch(old, "global { n: fixed }\nfunc Pay(sum: text) { n = 99 }", &["Pay(int)"], "n => 0");
    patch(old, "global { n: fixed }", &["Pay(int)"], "n => 0");
}

#[test]
fn a_concepts_new_member_gets_a_row_and_a_removed_row_stays_removed() {
    let rules = "table countries from $Country { n: int = tick }\nrule Begin at start { remove countries[@Red] }";
    let more = DATA.replace(r#""Red": {"#, r#""Amber": { "$Country": {} }, "Red": {"#);
    carry([DATA, rules], [&more, rules], &[], r#"each(c in countries: "{c.being} {c.n}") => [Blue 0, Amber 2]"#);
}

#[test]
fn cells_keep_their_x_and_y() {
    let rules = "grid tiles(5, 2, square4) { n: int = tick }
        route Walk on tiles => 1
        table folk { home: tiles; moves by Walk at 1 }
        rule Begin at start { tiles[1, 1].n = 7; spawn(folk, home: tiles[1, 1], place: tiles[0, 1], goal: tiles[4, 1]) }";
    let wanted = "[tiles[1, 1].n, tiles[6, 0].n, folk[1].home.n, folk[1].place.x, folk[1].place.y] => [7, 2, 7, 4, 1]";
    patch(rules, &rules.replace("5, 2", "7, 3"), &[], wanted);
    patch(rules, &rules.replace("5, 2", "5, 1"), &["beyond 5 x 1"], "[folk[1].home.id, folk[1].place.id] => [0, 0]");
}

#[test]
fn modifiers_and_choices_follow_their_tables() {
    let data = r#"{ "Fair": { "$Effect": { "Modifiers": { "towns": { "tax": { "add": 5 } } } } } }"#;
    let rules = "table towns { player: int = 1; n: int; stat tax => 1 }
        choice Feast for towns within 3 ticks { option Hold { n = tax } }
        rule Begin at start { apply @Fair to spawn(towns) for 4 ticks; ask Feast() of towns[1] }";
    let renamed = rules.replace("towns", "cities").replace("table cities", "table cities was towns");
    let renamed = renamed.replace("Feast", "Party").replace("choice Party", "choice Party was Feast");
    carry([data, rules], [&data.replace("towns", "cities"), &renamed], &[], "[cities[1].n, cities[1].tax] => [6, 1]");
    let plain = "table towns { player: int; n: int }";
    carry([data, rules], [data, plain], &["the modifiers that are applied to `towns`", "`Feast`"], "towns[1].n => 0");
}

#[test]
fn agents_keep_their_states_when_the_machine_gains_one() {
    let rules = "table guards { anger: int = 5; limit: int; spent: bool; machine brain = @Guard }
        rule Begin at start { spawn(guards) }";
    let grown = GUARD.replace(r#""Calm": {},"#, r#""Doze": {}, "Calm": {},"#);
    carry([GUARD, rules], [&grown, rules], &[], "guards[1].brain is Hunt => true");
}

#[test]
fn a_new_province_is_as_a_new_game_has_it() {
    let rules = "use map
        table provinces { loot: int = id }
        rule Begin at start for provinces { loot += 100 }
        rule Hoard every tick for provinces { loot += 10 }";
    let (file, mut game) = (on_a_map(rules, "1,3,1").0.tick(1).save(), on_a_map(rules, "1,3,1\n3,2,1").0);
    game.tick(5).load(&file, false).unwrap().has("each(p in provinces: p.loot) => [111, 102, 113]");
}

/// Each type, a value of it, and how that prints.
const TYPES: [(&str, &str, &str); 17] = [
    ("bool", "true", "true"),
    ("int", "1", "1"),
    ("fixed", "1", "1"),
    ("date", "now + 2 days", "1-1-3"),
    ("text", "\"[]\"", "[]"),
    ("towns", "towns[1]", "1"),
    ("forts", "forts[1]", "1"),
    ("$Good", "@Wood", "Wood"),
    ("$Country", "@Red", "Red"),
    ("being", "@Wood", "Wood"),
    ("list[int]", "[1]", "[1]"),
    ("list[fixed]", "[1]", "[1]"),
    ("list[date]", "[now + 2 days]", "[1-1-3]"),
    ("list[text]", "[\"a\"]", "[a]"),
    ("list[$Good]", "[@Wood]", "[Wood]"),
    ("list[$Country]", "[@Red]", "[Red]"),
    ("map[$Good, int]", "@Mill.Needs", "[Wood: 3, Iron ore: 1]"),
];

/// What a value prints as after its type has changed, unless that is a loss.
fn converted(old: &str, new: &str, shown: &'static str) -> Option<&'static str> {
    match (old, new) {
        ("bool", "int" | "fixed") => Some("1"),
        ("int", "fixed") | ("$Good" | "$Country", "being") | ("being", "$Good") => Some(shown),
        ("list[int]", "list[fixed]") => Some(shown),
        _ => (old == new).then_some(shown),
    }
}

#[test]
fn a_value_of_each_type_keeps_its_meaning_in_each_other_type_or_is_a_loss() {
    const START: &str = "table towns { }\ntable forts { }\nrule Begin at start { spawn(towns); spawn(forts) }\n";
    for (old, value, shown) in TYPES {
        let (mut before, mut after, mut wanted, mut losses) = (START.to_owned(), START.to_owned(), vec![], vec![]);
        for (n, (new, ..)) in TYPES.into_iter().enumerate() {
            before += &format!(
                "global {{ c{n}: {old}; s{n}: text = \"lost\" }}\nfunc F{n}(a: {old}) {{ }}
                rule R{n} at start {{ c{n} = {value}; after 3 ticks do F{n}({value}) }}\n"
            );
            after += &format!(
                "global {{ c{n}: {new}; s{n}: text }}\nfunc F{n}(a: {new}) {{ s{n} = \"{{a}}\" }}
                func Zero{n}() {{ if false {{ return c{n} }} }}\n"
            );
            let in_column = converted(old, new, shown);
            let in_call = in_column.filter(|_| old == new || !old.starts_with("list"));
            wanted.push(match in_column {
                Some(shown) => format!("c{n} => {shown}"),
                None => format!("\"{{c{n}}}\" == \"{{Zero{n}()}}\" => true"),
            });
            wanted.push(format!("s{n} => {}", in_call.unwrap_or("lost")));
            losses.extend(in_column.is_none().then(|| format!("`c{n}`")));
            losses.extend(in_call.is_none().then(|| format!("`F{n}(")));
        }
        // A refusal names only the first few losses, and those of functions come first.
        losses.sort_by_key(|loss| !loss.starts_with("`F"));
        patch(&before, &after, &Vec::from_iter(losses.iter().map(String::as_str)), &wanted.join("\n"));
    }
}

#[test]
fn a_being_that_has_left_its_concept_is_a_loss_wherever_it_is_held() {
    let rules = "global { one: $Good; all: list[$Good]; stock: map[$Good, int]; wish: map[int, $Good]; any: being; n: int }
        func Use(good: $Good) { n += 1 }
        rule Begin at start {
          for good in $Good { one = good if one == none else one; all.add(good); stock[good] = 2; after 3 ticks do Use(good) }
          wish[1] = one; any = one
        }
        rule Watch on change one { }";
    let data = DATA.replace(r#""Wood": { "$Good": {} }"#, r#""Wood": { "$Tree": {} }"#).replace(r#", "Wood": 3"#, "");
    let losses = ["`one`", "`all`", "`stock`", "`wish`", "Use($Good)`, for which calls wait (1)"];
    let wanted = "one => none\nall => [Iron ore]\nstock => [Iron ore: 2]\nwish => []\nany => Wood\nn => 1";
    carry([DATA, rules], [&data, rules], &losses, wanted);
    let wider = "global { kind: being }";
    carry([DATA, "global { kind: $Good = @Wood }"], [&data, wider], &[], "kind => Wood");
}

#[test]
fn a_waiting_call_keeps_its_arguments_or_is_a_loss() {
    let old = "table towns { }\nglobal { n: fixed }\nfunc Pay(sum: int, to: list[towns]) { }
        rule Begin at start { for sum in [2, 5_000_000_000] { after 3 ticks do Pay(sum, [spawn(towns)]) } }";
    let new = "table cities was towns { }\nglobal { n: fixed }
        func Pay(sum: fixed, to: list[cities]) { n += sum * size(to) }";
    patch(old, new, &["for which calls wait (1)"], "n => 2");
}

#[test]
fn rows_and_states_do_not_turn_into_something_else() {
    let rows = "table tiles { }\nrule Begin at start { for n in range(0, 9) { spawn(tiles) } }";
    patch(rows, "grid tiles(2, 2, square4) { }", &["the rows of `tiles`"], "size(tiles) => 4");
    let rules = "table guards { anger: int = 5; limit: int; spent: bool; machine brain = @Guard }
        rule Begin at start { spawn(guards) }";
    let plain = rules.replace("machine brain = @Guard", "brain: int = -1");
    carry([GUARD, rules], [GUARD, &plain], &["`brain`"], "guards[1].brain => -1");
}

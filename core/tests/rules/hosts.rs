//! A host reads and writes the tables of rules, asks formulas and hears events.

use keel_core::base::{ErrorKind, Fixed};
use keel_core::rules::Value::{Int, List, Row};
use keel_core::rules::{Value, event_kind};
use keel_core::table::{ColumnOptions, ColumnType, ItemOptions, Selection};

use crate::game::{Game, column, ints, text};
use crate::refused;

const RULES: &str = r#"table countries from $Country { income => sum(t in towns where t.owner == self: t.people) }
    table towns { owner: countries; people: int = 10; walls: int = people * 2 }
    table armies { home: towns, cascade }
    event Grew(by: int, town: towns, word: text)
    rule Begin at start { for n in range(0, 2) { spawn(armies, home: spawn(towns, owner: countries[@Red])) } }
    rule Born on spawn for towns where id > 2 { print("{id} has {walls}") }
    rule Watch on change people for towns { emit Grew(people - old, self, "up") }"#;

#[test]
fn rules_see_a_hosts_writes_and_it_hears_their_events() {
    let mut game = Game::new(RULES);
    let towns = game.has("countries[@Red].income => 20").table("towns");
    towns.write(column(&towns, "people"), Some(&[2]), [15i64].as_slice().into()).unwrap();
    game.has("countries[@Red].income => 25").tick(2);
    assert_eq!(game.events(event_kind("grew")), [(2, List(vec![Int(5), Row(2), "up".into()]))]);
    let incomes = game.world().read_column("countries", "income", |_, values| values.iter().sum::<i64>());
    assert_eq!(incomes.unwrap(), 25);
}

#[test]
fn rows_that_a_host_adds_are_spawned_at_the_next_tick() {
    let mut game = Game::new(RULES);
    let towns = game.table("towns");
    let [people, walls] = ["people", "walls"].map(|name| column(&towns, name));
    assert_eq!(towns.add_rows(2).unwrap(), 3..5);
    assert_eq!(ints(&towns, people), [10; 4]);
    towns.write(people, Some(&[3]), [4i64].as_slice().into()).unwrap();
    towns.write(walls, Some(&[4]), [1i64].as_slice().into()).unwrap();
    assert_eq!(game.tick(2).prints, ["3 has 8", "4 has 1"]);
    assert_eq!(game.events(event_kind("Grew")), []);
}

#[test]
fn rows_that_a_host_removes_take_their_cascades_along() {
    let mut game = Game::new(RULES);
    game.has("countries[@Red].income => 20").table("towns").remove_rows(&[1]).unwrap();
    game.has("[countries[@Red].income, size(armies), armies[2].home.id] => [10, 1, 2]");
    for fixed in ["countries", "global"] {
        assert!(game.table(fixed).add_rows(1).is_err() && game.table(fixed).remove_rows(&[1]).is_err(), "{fixed}");
    }
}

#[test]
fn a_formula_takes_arguments_in_a_hosts_loose_types() {
    let mut game = Game::new(RULES);
    let red = game.world().query("countries[@Red].id", &[]).unwrap();
    for (formula, x, wanted) in [
        ("count(t in towns where t.owner == x)", red, "2"),
        ("countries[x].income", "red".into(), "20"),
        ("x.Gold", "Blue".into(), "2.5"),
        ("x * 2", Int(4), "8"),
        ("x * 2", Value::Fixed(Fixed::from_bits(3 << 30)), "1.5"),
        ("sum(n in x: towns[n].walls)", List(vec![Int(1), Int(2), Int(9)]), "40"),
        ("\"{x}\"", "{1 + 1}\"".into(), "{1 + 1}\""),
    ] {
        let value = game.world().query(formula, &[("x", x)]).unwrap();
        assert_eq!(game.spell(&value), wanted, "{formula}");
    }
    let returned = game.world().execute("towns[t].people += 1; return towns[t].people", &[("t", Int(1))]);
    assert_eq!(returned.unwrap(), Int(11));
}

#[test]
fn a_query_changes_nothing_and_says_where_it_is_wrong() {
    let mut game = Game::new(RULES);
    for (formula, cause) in [
        ("spawn(towns)", "cannot change anything"),
        ("random(1, 6)", "cannot roll dice"),
        ("towns[1].peeple", "1:10: error: `towns` has no column `peeple`; did you mean `people`?"),
    ] {
        refused(game.world().query(formula, &[]), ErrorKind::BadData, cause);
    }
    game.has("size(towns) => 2");
}

#[test]
fn the_profile_counts_runs_and_rows() {
    let mut game = Game::new(&format!("{RULES}\nrule Grow every 2 ticks for towns {{ people += 1 }}"));
    let profile = game.tick(6).world().profile().unwrap();
    let grow = profile.iter().find(|rule| rule.name == "Grow").unwrap();
    assert_eq!((grow.runs, grow.rows, grow.place.line), (3, 6, 8));
}

#[test]
fn rows_that_a_host_removes_raise_their_hooks_first() {
    let mut game =
        Game::new(&format!("{RULES}\nrule Flee on remove for armies {{ print(\"{{id}} of {{home.people}}\") }}"));
    let towns = game.table("towns");
    refused(game.world().remove_rows(&towns, Selection::of(Some(&[2, 9]))), ErrorKind::NotFound, "9");
    game.world().remove_rows(&towns, Selection { ids: Some(&[9, 2]), skip_gone: true }).unwrap();
    assert_eq!(game.has("[size(towns), size(armies)] => [1, 1]").prints, ["2 of 10"]);
    let item = ItemOptions { table: Some(&towns), ..ItemOptions::default() };
    let link = ColumnOptions { cascade: true, item, ..ColumnOptions::new(ColumnType::Link) };
    refused(game.table("armies").declare_column("target", &link), ErrorKind::InvalidArgument, "only they");
}

#[test]
fn a_hosts_map_converts_its_keys_and_values() {
    let rules =
        "global { trade: map[towns, fixed]; stock: map[$Good, int]; seat: map[int, towns]; wish: map[towns, $Good] }";
    let mut game = Game::new(&format!("{RULES}\n{rules}"));
    let (half, Value::Being(wood)) =
        (Value::Fixed(Fixed::from_bits(3 << 31)), game.world().query("@Wood", &[]).unwrap())
    else {
        panic!("that is a being")
    };
    for (column, entries, wanted) in [
        ("trade", vec![(Int(2), Int(-5)), (Row(1), Int(3)), (Int(9), Int(1))], "[1: 3, 2: -5]"),
        ("trade", vec![(Int(2), half.clone())], "[2: 1.5]"),
        ("trade", vec![], "[]"),
        ("stock", vec![("wood".into(), half)], "[Wood: 2]"),
        ("stock", vec![(Int(wood.0.into()), Int(4))], "[Wood: 4]"),
        ("seat", vec![(Int(7), Int(2)), (Int(8), Int(9))], "[7: 2]"),
        ("wish", vec![(Int(1), "Iron ore".into())], "[1: Iron ore]"),
    ] {
        game.world().execute(&format!("{column} = x"), &[("x", Value::Map(entries))]).unwrap();
        game.has(&format!("{column} => {wanted}"));
    }
    let stock = |key: &str| [("x", Value::Map(vec![(key.into(), Int(1))]))];
    refused(game.world().execute("stock = x", &stock("Wod")), ErrorKind::NotFound, "`Wod`");
    game.world().execute("stock = x", &stock("Red")).unwrap();
    assert!(game.settle().faults[0].contains("not of the concept"));
}

/// Functions, hooks and routes that each use the next, as deep as the limits allow.
#[test]
fn the_deepest_rules_are_built_and_played_on_a_small_stack() {
    let chain = |count, link: &str| {
        String::from_iter((0..count).map(|n| link.replace('#', &n.to_string()).replace('%', &(n + 1).to_string())))
    };
    let rules = [
        "global { n: int; far: fixed }\ngrid tiles(2, 1, square4) { }\ntable towns { d190 => id }\n".into(),
        chain(190, "table towns { d# => d% }\n") + "rule Begin at start { spawn(towns); emit E0() }\n",
        chain(125, "event E#()\nrule H# on E# { emit E%() }\n") + "event E125()\nrule Last on E125 { n += 1 }\n",
        chain(190, "route W# on tiles => cost(W%, tiles[1], tiles[2])\n") + "route W190 on tiles => 3\n",
        "rule Walk every tick { far = cost(W0, tiles[1], tiles[2]) }".into(),
    ];
    let play = move || {
        let mut game = Game::new(&rules.concat());
        game.tick(1).has(&format!("[n, far] => [1, 3]\n{}n{} => 1", "abs(".repeat(90), ")".repeat(90)));
        assert_eq!(game.world().read_column("towns", "d0", |_, values| values.to_vec()).unwrap(), [1]);
        let on_this_thread = |_: &str| std::thread::current().name().unwrap().to_owned();
        game.world().set_translator(Some(on_this_thread)).unwrap();
        assert!(text(&game.world().preview("emit E0()", &[]).unwrap()).contains("small"));
    };
    std::thread::Builder::new().name("small".into()).stack_size(256 << 10).spawn(play).unwrap().join().unwrap();
}

#[test]
fn lists_do_not_nest_without_end() {
    let statements = format!("let a = {0}1{1}; return {0}a{1}", "[".repeat(9), "]".repeat(9));
    refused(Game::new(RULES).world().execute(&statements, &[]), ErrorKind::BadData, "limit of 16");
}

#[test]
fn rows_that_stand_on_a_place_have_positions() {
    let mut game = Game::new(
        "grid tiles(4, 4, square4) { }\ntable towers { place: tiles }
        rule Begin at start { spawn(towers, place: tiles[2, 1]); spawn(towers) }",
    );
    let (drawing, mut out) = (keel_core::rules::Drawing { scale: [2.0; 2], ..Default::default() }, [9.0; 4]);
    assert_eq!(game.world().positions("towers", &drawing, &mut out).unwrap(), 2);
    assert_eq!(out, [5.0, 3.0, 0.0, 0.0]);
    refused(game.world().positions("tiles", &drawing, &mut out), ErrorKind::WrongType, "no stored link `place`");
}

#[test]
fn what_people_type_for_numbers_and_times_gets_a_hint() {
    let mut game = Game::new(RULES);
    for (formula, hint) in [("max(1,000, 2)", "`1_000`"), ("[2,05]", "`1.05`"), ("now + 2 seconds", "`ticks`")] {
        refused(game.world().query(formula, &[]), ErrorKind::BadData, hint);
    }
    game.has("[1,0,2] => [1, 0, 2]");
}

//! A host reads and writes the tables of rules, asks formulas and hears events.

use keel_core::base::{ErrorKind, Fixed};
use keel_core::rules::Value::{Int, List, Row};
use keel_core::rules::{Value, event_kind};

use crate::game::{Game, column, ints};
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

//! Tables as the editors' tools show them.

use keel_core::base::{ErrorKind, Result};
use keel_core::rules::{Backend, Page, Value};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::game::Game;
use crate::refused;

const TOWNS: &str = r#"
    global { year: int = 3 }
    table towns { name: text; gold: int; goods: list[$Good]; half => gold / 2; stat tax => gold }
    rule Begin at start {
        for n in range(0, 40) { spawn(towns, name: "T{mod(n * 3, 7)}", gold: mod(n * 7, 11) - 5) }
        towns[9].goods = [@Wood, @"Iron ore"]
        remove towns[2]
    }"#;

fn page(game: &mut Game, filter: &str, order: &str, first: usize, count: usize) -> Result<Value> {
    game.world().read_page("Towns", &Page { filter, order, first, count })
}

fn ids(page: &Value) -> Vec<Value> {
    let Some(Value::List(rows)) = page.get("rows") else { panic!("{page:?}") };
    rows.iter().map(|row| row.get("id").unwrap().clone()).collect()
}

#[test]
fn a_page_has_its_columns_and_cells_as_text() {
    let mut game = Game::new(TOWNS);
    let tables = game.world().list_tables().unwrap();
    let wanted = "[[name: global, rows: 1, columns: [[name: year, type: int, kind: stored]]], \
        [name: towns, rows: 39, columns: [[name: name, type: text, kind: stored], [name: gold, type: int, kind: stored], \
        [name: goods, type: list[$Good], kind: stored], [name: half, type: fixed, kind: derived], \
        [name: tax, type: fixed, kind: stat]]]]";
    assert_eq!(game.spell(&tables), wanted);
    let found = page(&mut game, "", "-goods", 0, 1).unwrap();
    assert_eq!(game.spell(found.get("rows").unwrap()), "[[id: 9, cells: [T3, -4, [Wood, Iron ore], -2, -4]]]");
    let globals = game.world().read_page("global", &Page { filter: "year > 2", count: 5, ..Page::default() }).unwrap();
    assert_eq!(game.spell(globals.get("rows").unwrap()), "[[id: 1, cells: [3]]]");
    assert_eq!(ids(&page(&mut game, " ", "name", 0, 3).unwrap()), [1, 8, 15].map(Value::Int));
    assert_eq!(ids(&page(&mut game, "", "-name", 0, 2).unwrap()), [3, 10].map(Value::Int));
    game.execute(&format!("towns[1].name = \"{}\"", "é".repeat(300)));
    let Value::List(cells) = game.world().read_row("towns", 1).unwrap() else { panic!() };
    assert_eq!(cells[0], Value::Text("é".repeat(200) + "…"));
}

#[test]
fn a_filter_sees_globals_totals_and_texts_on_either_backend() {
    for backend in [Backend::Plain, Backend::Blocks] {
        let game = &mut Game::new(TOWNS);
        game.world().set_backend(backend).unwrap();
        for (filter, wanted) in [
            ("gold > year + 1", &[4, 15, 26, 37][..]),
            ("half == max(t in towns: t.half) and tax > id", &[4]),
            ("\"{name}{gold}\" == \"T3-4\" and @Wood in goods", &[9]),
            ("false", &[]),
        ] {
            let found = ids(&page(game, filter, "", 0, 9).unwrap());
            assert_eq!(found, Vec::from_iter(wanted.iter().copied().map(Value::Int)), "{filter}");
        }
    }
}

#[test]
fn a_bad_filter_is_refused_and_changes_nothing() {
    let mut game = Game::new(TOWNS);
    refused(page(&mut game, "gould > 1", "", 0, 9), ErrorKind::BadData, "did you mean `gold`");
    refused(page(&mut game, "gold", "", 0, 9), ErrorKind::BadData, "true or false");
    refused(page(&mut game, "chance(50%)", "", 0, 9), ErrorKind::BadData, "dice");
    refused(page(&mut game, "", "gould", 0, 9), ErrorKind::NotFound, "no column `gould`");
    refused(game.world().read_row("towns", 2), ErrorKind::NotFound, "no row 2");
    // The same text is another formula without a table.
    page(&mut game, "gold > 1", "", 0, 9).unwrap();
    refused(game.world().query("gold > 1", &[]), ErrorKind::BadData, "gold");
    assert_eq!(game.settle().faults, [""; 0]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_page_is_a_part_of_the_sorted_rows(least in -6..7, order in 0..4usize, first in 0..45usize, count in 0..45usize) {
        let mut game = Game::new(TOWNS);
        let (order, key) = [("", "0"), ("gold", "-t.gold"), ("-half", "t.gold"), ("-tax", "t.gold")][order];
        let all = format!("each(t in top(99, t in towns where t.gold >= {least}: {key}): t.id)");
        let Value::List(all) = game.world().query(&all, &[]).unwrap() else { panic!() };
        let found = page(&mut game, &format!("gold >= {least}"), order, first, count).unwrap();
        let first = first.min(all.len().saturating_sub(count));
        prop_assert_eq!(ids(&found), &all[first..all.len().min(first + count)]);
        prop_assert_eq!(found.get("matches"), Some(&Value::Int(all.len() as i64)));
        prop_assert_eq!(found.get("first"), Some(&Value::Int(first as i64)));
    }
}

#[test]
fn the_profile_has_a_reason_wherever_rows_went_one_by_one() {
    let mut game = Game::new(
        "table few { n: int }
        table many { n: int }
        rule Begin at start { spawn(few); for n in range(0, 40) { spawn(many, n: n) } }
        rule Small every tick for few { n += 1 }
        rule Slip every tick for many { n = 7 / n }",
    );
    let profile = game.tick(1).world().profile().unwrap();
    assert_eq!((profile[1].is_on_blocks, &*profile[1].reason), (false, "its table has fewer than 16 rows"));
    assert!(profile[2].is_on_blocks && profile[2].reason.contains("new fault"), "{profile:?}");
}

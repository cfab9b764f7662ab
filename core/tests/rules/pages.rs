//! Tables as a debugger reads them.

use keel_core::base::ErrorKind::*;
use keel_core::rules::Backend;

use crate::game::Game;
use crate::refused;

const RULES: &str = "table t { n: int; kind: $Good = @Wood; half => n / 2; stat power => n }
    global { least: int = 90 }
    rule Begin at start { for n in range(1, 101) { spawn(t, n: n) }; remove t[2]; remove t[95] }";

fn page(game: &mut Game, filter: &str, offset: usize, count: usize, key: &str) -> String {
    let page = game.world().read_rows("T", filter, offset, count).unwrap();
    game.spell(page.get(key).unwrap())
}

#[test]
fn a_page_has_the_rows_that_pass_in_order_of_id() {
    for backend in [Backend::Plain, Backend::Blocks] {
        let game = &mut Game::new(RULES);
        game.world().set_backend(backend).unwrap();
        for (filter, offset, count, total, ids) in [
            ("", 0, 3, "98", "[1, 3, 4]"),
            (" ", 96, 5, "98", "[99, 100]"),
            ("n > least and kind == @Wood", 3, 2, "9", "[94, 96]"),
            ("half > average(x in t: x.half) and power < 53", 0, 9, "2", "[51, 52]"),
            ("\"{n}\" == \"7\"", 0, 9, "1", "[7]"),
            ("true", 500, 9, "98", "[]"),
        ] {
            assert_eq!(["total", "ids"].map(|key| page(game, filter, offset, count, key)), [total, ids], "{filter}");
        }
        assert_eq!(page(game, "", 0, 1, "columns"), "[n, kind, half, power]");
        assert_eq!(["rows", "texts"].map(|key| page(game, "n == 3", 0, 1, key)), ["[[3, Wood, 1.5, 3]]"; 2]);
    }
}

#[test]
fn a_bad_page_is_refused() {
    let mut game = Game::new(RULES);
    refused(game.world().read_rows("u", "", 0, 1), NotFound, "no table `u`");
    refused(game.world().read_rows("t", "n", 0, 1), BadData, "true or false");
    refused(game.world().read_rows("t", "chance(50%)", 0, 1), BadData, "dice");
}

#[test]
fn tables_are_described_with_their_columns() {
    let mut game = Game::new(RULES);
    let tables = game.world().describe_tables().unwrap();
    let wanted = "[[name: global, row_count: 1, columns: [[name: least, type: int, kind: stored]]], \
        [name: t, row_count: 98, columns: [[name: n, type: int, kind: stored], [name: kind, type: $Good, kind: stored], \
        [name: half, type: fixed, kind: derived], [name: power, type: fixed, kind: stat]]]]";
    assert_eq!(game.spell(&tables), wanted);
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

//! Tables, links, lists, maps and derived columns.

use crate::game::Game;

#[test]
fn first_values_come_in_order_after_those_that_are_given() {
    let mut game = Game::new(
        "table countries from $Country { gold: fixed = being.Gold }
        table towns { area: int = 2; walls: int = area * 10 + id; name: text = \"No. {id}\" }",
    );
    game.execute("spawn(towns); spawn(towns, area: 5); spawn(towns, walls: 0)").has(
        "each(t in towns: t.walls) => [21, 52, 0]
        towns[2].name => No. 2
        [countries[@Red].gold, countries[@Blue].gold, size(countries)] => [10, 2.5, 2]
        countries[@Red].being => Red",
    );
}

const LINKED: &str = "table towns { people: int = 5; twin: towns }
    table armies { home: towns, cascade }
    table banners { army: armies, cascade }
    global { route: list[towns]; trade: map[towns, int]; envoys: map[int, towns] }
    rule Begin at start {
        let a = spawn(towns); let b = spawn(towns, twin: a)
        route = [a, b, a]; trade[b] = 2; trade[a] = 1; envoys[7] = a
        for town in towns { spawn(banners, army: spawn(armies, home: town)) }
    }
    rule Town on remove for towns { print(\"town {id} of {people}\") }
    rule Banner on remove for banners { print(\"banner {id} of {army.home}\") }";

#[test]
fn a_removed_row_is_none_everywhere_and_takes_its_cascades_along() {
    let mut game = Game::new(LINKED);
    game.has("trade => [1: 1, 2: 2]");
    game.execute(
        "let a = towns[1]; let all = route; remove a; remove a; a.people = 9; print(\"{a} {a.people} {all}\")",
    );
    assert_eq!(game.prints, ["town 1 of 5", "banner 1 of 1", "none 0 [2]"]);
    game.execute("spawn(towns)").has(
        "each(t in towns) => [2, 3]
        [towns[1].id, towns[2].twin.id, towns[2].twin.twin.id, envoys[7].id] => [0, 0, 0, 0]
        route => [2]
        trade => [2: 2]
        [size(envoys), size(armies), size(banners)] => [0, 1, 1]",
    );
}

#[test]
fn a_ring_of_cascades_or_links_ends() {
    let mut game = Game::new("table lords { liege: lords, cascade }");
    game.execute("for n in range(0, 4) { spawn(lords, liege: lords[n]) }; lords[1].liege = lords[3]");
    game.has("[each(x in chain(lords[4], liege)), each(x in chain(lords[3], liege))] => [[3, 2, 1], [2, 1]]");
    game.execute("remove lords[2]").has("size(lords) => 0");
}

#[test]
fn lists_and_maps_are_values() {
    let mut game = Game::new("global { a: list[int] = [1, 2, 1]; b: list[int]; m: map[$Good, fixed]; t: list[text] }");
    game.execute(r#"b = a; a.remove(1); b[1] += 5; t.add("x"); t.add(""); t.add("y"); t.remove("x")"#);
    game.execute(r#"m[@Wood] += 2; m[@"Iron ore"] = 1; m[@"Iron ore"] -= 1"#);
    game.has("[a, b] => [[2, 1], [1, 7, 1]]\nm => [Wood: 2]\nt => [, y]\n@Wood in m => true");
    game.execute("for x in a { a.add(x) }; b.clear(); m.remove(@Wood)");
    game.has("[a, b] => [[2, 1, 2, 1], []]\nsize(m) => 0");
}

#[test]
fn a_derived_column_is_never_stale() {
    let mut game = Game::new(
        "table countries from $Country { rate: int = 1; income => sum(t in towns where t.owner == self: t.tax) }
        table towns { owner: countries; people: int = 10; tax => people * owner.rate }
        global { all => sum(c in countries: c.income) }",
    );
    for (statements, incomes) in [
        ("spawn(towns, owner: countries[@Red]); spawn(towns, owner: countries[@Red])", "[20, 0, 20]"),
        ("towns[1].people = 1", "[11, 0, 11]"),
        ("countries[@Blue].rate = 3; towns[2].owner = countries[@Blue]", "[1, 30, 31]"),
        ("countries[@Red].rate = all", "[31, 30, 61]"),
        ("remove towns[1]", "[0, 30, 30]"),
        ("remove countries[@Blue]", "[0, 0, 0]"),
    ] {
        game.execute(statements).has(&format!("[countries[@Red].income, countries[@Blue].income, all] => {incomes}"));
    }
}

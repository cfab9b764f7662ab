//! Grids, routes, movers and the province map.

use keel_core::base::{Diagnostics, ErrorKind, NamedBytes};
use keel_core::map::{CountryDetails, Map, MapOptions, ProvinceField};
use keel_core::rules::{Backend, Drawing, MAP_PART};
use keel_core::runtime::WorldOptions;
use keel_core::table::Shared;

use crate::game::{Game, with_data};
use crate::refused;

#[test]
fn each_layout_has_its_neighbours() {
    for (layout, of_the_first, distance) in [
        ("square4", "[2, 5]", "3.605551"),
        ("square8", "[2, 5, 6]", "3.605551"),
        ("square4, wrap_x", "[2, 4, 5]", "2.236068"),
        ("hex", "[2, 5]", "4"),
        ("hex_even_rows", "[2, 5, 6]", "4"),
    ] {
        Game::new(&format!("grid tiles(4, 4, {layout}) {{ }}")).has(&format!(
            "tiles[0, 0].neighbours => {of_the_first}
            distance(tiles[0, 0], tiles[3, 2]) => {distance}
            [tiles[1, 2].id, tiles[10].x, tiles[10].y, tiles[0, -1].id] => [10, 1, 2, 0]"
        ));
    }
}

/// A wall down the middle, with a gap at the bottom.
const CAVE: &str = r#"grid tiles(5, 3, square4) { rock: bool = x == 2 and y < 2; mud: int = 1 }
    route Walk on tiles => blocked if rock else mud
    table folk { speed: fixed = 0.5; moves by Walk at speed }
    rule Came on arrive for folk { print("{id} came at {tick}") }
    rule Lost on stuck for folk { print("{id} stuck at {tick}") }"#;

#[test]
fn routes_answer_questions_and_follow_their_columns() {
    let mut game = Game::new(CAVE);
    game.execute("spawn(folk, place: tiles[3, 0]); spawn(folk, place: tiles[0, 2])").has(
        "[cost(Walk, tiles[1, 0], tiles[3, 0]), cost(Walk, tiles[2, 0], tiles[3, 0])] => [6, 1]
        path(Walk, tiles[1, 1], tiles[3, 1]) => [7, 12, 13, 14, 9]
        [cost(Walk, tiles[1, 0], tiles[2, 0]) == blocked, path(Walk, tiles[1, 0], tiles[2, 0]) == []] => [true, true]
        reach(Walk, tiles[1, 0], 1) => [2, 1, 7]
        [nearest(Walk, tiles[1, 0], f in folk).id, nearest(Walk, tiles[0, 1], t in tiles where t.y != 1).id] => [2, 1]
        [within(folk, tiles[1, 0], 2)[0].id, size(within(tiles, folk[2], 1))] => [1, 3]
        beside(Walk, tiles[4, 0], tiles[2, 0]) => 4
        [sees(Walk, tiles[1, 0], tiles[3, 0]), sees(Walk, tiles[0, 0], tiles[2, 0])] => [false, true]",
    );
    game.execute("tiles[2, 2].mud = 10").has("cost(Walk, tiles[1, 0], tiles[3, 0]) => 15");
    game.execute("tiles[2, 2].mud = -1").has("cost(Walk, tiles[1, 0], tiles[3, 0]) == blocked => true");
}

#[test]
fn movers_arrive_plan_again_get_stuck_and_stop() {
    let mut game = Game::new(CAVE);
    game.execute("for n in range(0, 5) { spawn(folk, place: tiles[0, 2], goal: tiles[4, 2]) }; folk[1].speed = 2");
    game.tick(3).has("[folk[2].place.x, folk[2].next.x, folk[2].progress] => [1, 2, 0.5]");
    game.execute("stop folk[3]; folk[4].goal = none; folk[5].goal = tiles[2, 0]");
    game.execute("tiles[2, 2].rock = true; tiles[2, 1].rock = false").tick(20);
    assert_eq!(game.prints, ["1 came at 2", "4 stuck at 4", "5 stuck at 4", "2 came at 12"]);
    game.has(
        "each(f in folk: f.place.x) => [4, 4, 1, 1, 1]\nany(f in folk: f.goal != none or f.progress != 0) => false",
    );
}

#[test]
fn a_host_draws_movers_between_their_cells() {
    let mut game = Game::new(CAVE);
    game.execute("spawn(folk, place: tiles[0, 2], goal: tiles[4, 2]); spawn(folk, place: tiles[0, 2])").tick(3);
    let (mut out, drawing) = ([0.0; 4], Drawing { scale: [10.0; 2], ..Drawing::default() });
    assert_eq!(game.world().positions("folk", &drawing, &mut out).unwrap(), 2);
    assert_eq!([out[0] - out[2], out[1] - out[3]], [15.0, 0.0]);
}

#[test]
fn a_host_sizes_a_grid_before_the_first_tick() {
    let options = WorldOptions { grid_size: Some([3, 2]), ..WorldOptions::default() };
    let mut game = Game::with(&with_data(CAVE), options);
    game.has("size(tiles) => 6").execute("tiles[1, 1].mud = 7");
    game.world().resize_grid("tiles", 4, 4).unwrap();
    game.has("[size(tiles), tiles[1, 1].mud, tiles[3, 3].mud] => [16, 7, 1]").tick(1);
    refused(game.world().resize_grid("tiles", 5, 5), ErrorKind::WrongState, "before the first tick");
}

pub fn on_a_map(rules: &str, edges: &str) -> (Game, Shared<Map>) {
    let (knowledge, files) = (with_data(rules), [NamedBytes::new("edges.csv", format!("from,to,cost\n{edges}"))]);
    let options = MapOptions { knowledge: Some(knowledge.clone()), ..MapOptions::default() };
    let map = Shared::new(Map::load(&files, &options, &mut Diagnostics::default()).unwrap());
    let mut game = Game::of(&knowledge);
    game.world().adopt(MAP_PART, &map).unwrap();
    game.settle();
    (game, map)
}

#[test]
fn rules_and_the_host_share_the_map() {
    let rules = "use map
        table provinces { loot: int = id * 2 }
        table countries { held => count(p in provinces where p.owner == self) }
        route March(c: countries) on provinces => 1 if owner == c else 5
        rule Begin at start for provinces { owner = countries[@Red] }";
    let (mut game, map) = on_a_map(rules, "1,2,1\n2,7,1\n1,7,4");
    let costs = "each(c in [@Red, @Blue]: cost(March(countries[c]), provinces[1], provinces[7]))";
    game.has(&format!("{costs} => [2, 10]\nprovinces[1].neighbours => [2, 7]\nprovinces[7].loot => 14"));
    game.execute("provinces[2].owner = countries[@Blue]");
    game.has(&format!("{costs} => [4, 6]\nprovinces[2].controller.being => Blue"));
    let blue = game.show("countries[@Blue]").parse::<u16>().unwrap();
    map.write().unwrap().set(ProvinceField::Owner, 7, blue).unwrap();
    game.has(&format!("{costs} => [10, 2]\ncountries[@Blue].held => 2"));
}

#[test]
fn costs_that_are_worked_out_as_a_search_goes_give_the_same_game() {
    let rules = "use map
        global { total: fixed }
        table provinces { toll: int = random(-1, 4) }
        table bands { bias: int = random(0, 5); moves by March(bias) at 3 }
        route March(bias: int) on provinces => toll + mod(id * bias, 3) / 2
        rule Begin at start { for i in range(0, 30) { spawn(bands, place: provinces[random(1, 400)]) } }
        rule Churn every 2 ticks { provinces[random(1, 400)].toll = random(-1, 4) }
        rule Roam every tick for bands where goal == none {
          let far = random(1, 150)
          goal = nearest(March(bias), place, p in provinces where mod(p.id, far) == 0 and p != place)
          total += min(cost(March(bias + 1), place, provinces[place.id + far]), 999) + size(reach(March(bias), place, 4))
        }";
    assert_plays_as_the_plain_interpreter(rules);
}

#[test]
fn provinces_that_are_alike_share_their_answers_and_give_the_same_game() {
    let rules = "use map
        global { total: fixed }
        table guilds { friends: list[guilds]; fee: int = 1 }
        table provinces { toll: int = random(0, 3); guild: guilds; dear => toll * guild.fee }
        table bands {
          guild: guilds
          moves by March(guild) at 3
          rival => first(b in bands where b.place == place and b.guild != guild)
        }
        func is_open(g: guilds, p: provinces) => p.guild == none or p.guild == g or p.guild in g.friends
        route March(g: guilds) on provinces => dear + 1 if is_open(g, self) else blocked
        rule Begin at start {
          for i in range(0, 4) { spawn(guilds) }
          for p in provinces where chance(50%) { p.guild = pick(g in guilds) }
        }
        rule Churn every 3 ticks {
          let g = pick(g in guilds)
          if chance(30%) { g.friends = [pick(f in guilds)] } else if chance(30%) { g.fee = random(0, 3) }
          provinces[random(1, 400)].guild = g
          provinces[random(1, 400)].toll = random(0, 3)
          remove pick(b in bands)
          for i in range(0, 4) { spawn(bands, guild: g, place: provinces[random(0, 12) * 21]) }
        }
        rule Roam every tick for bands where goal == none {
          let wanted = random(0, 6)
          goal = nearest(March(guild), place, p in provinces where p.dear == wanted and p.guild == guild)
          total += min(cost(March(guild), place, goal), 999) + size(path(March(guild), place, goal)) + rival.id
        }";
    assert_plays_as_the_plain_interpreter(rules);
}

fn assert_plays_as_the_plain_interpreter(rules: &str) {
    let sides = (1..=400).flat_map(|id| [(id, id + 1), (id, id + 20)]).filter(|side| side.1 <= 400);
    let edges: String = sides.map(|(a, b)| format!("{a},{b},1\n{b},{a},2\n")).collect();
    let [plain, quick] = [Backend::Plain, Backend::Blocks].map(|backend| {
        let (mut game, _map) = on_a_map(rules, &edges);
        game.world().set_backend(backend).unwrap();
        game.tick(60).has("total > 1000 => true");
        game.hashes
    });
    assert_eq!(plain, quick);
}

#[test]
fn a_total_over_the_rows_that_link_to_none_sees_a_new_one() {
    let rules = "table homes {}
        func living_in(home: homes) => count(f in folk where f.home == home)
        table folk { home: homes; mates => living_in(home) }
        rule Begin at start { spawn(folk); spawn(folk, home: spawn(homes)) }";
    let mut game = Game::of(&with_data(rules));
    game.tick(1).has("each(f in folk: f.mates) => [1, 1]").execute("spawn(folk)");
    game.has("each(f in folk: f.mates) => [2, 1, 2]").execute("folk[3].home = homes[1]");
    game.has("each(f in folk: f.mates) => [1, 2, 2]").execute("remove folk[2]");
    game.has("each(f in folk: f.mates) => [1, 1]").execute("remove homes[1]");
    game.has("each(f in folk: f.mates) => [2, 2]");
}

#[test]
fn a_country_has_the_capital_that_the_map_gives_it() {
    let (mut game, map) = on_a_map("use map", "1,2,1\n2,7,1");
    let details = CountryDetails { name: "Green".into(), capital: 7 };
    map.write().unwrap().add_country_with("GRE", Default::default(), details).unwrap();
    game.has("each(c in countries: c.capital.id) => [0, 0, 7]");
}

#[test]
fn the_names_of_provinces_are_hashed_only_if_rules_read_them() {
    let play = |rules: &str, name: &str| {
        let definitions = include_str!("../../../examples/map/definition.csv").replace("Penmoor", name);
        let image = include_bytes!("../../../examples/map/provinces.png").to_vec();
        let files = [NamedBytes::new("provinces.png", image), NamedBytes::new("definition.csv", definitions)];
        let map = Shared::new(Map::load(&files, &MapOptions::default(), &mut Diagnostics::default()).unwrap());
        let mut game = Game::new(rules);
        game.world().adopt(MAP_PART, &map).unwrap();
        game.settle().tick(1).has(&format!("provinces[1].name => {name}\nsize(provinces[0].name) => 0"));
        game
    };
    let hash = |game: &mut Game| game.tick(1).world().hash().hash;
    assert_eq!(hash(&mut play("use map", "Moor")), hash(&mut play("use map", "Lande")));

    let rules = "use map\ntable provinces { title => \"Duke of {name}\" }";
    let (mut english, mut french) = (play(rules, "Moor"), play(rules, "Lande"));
    french.load(&english.save(), false).unwrap().has("provinces[1].title => Duke of Lande");
    let wanted = hash(&mut english);
    assert_eq!((hash(&mut play(rules, "Moor")) == wanted, hash(&mut french) == wanted), (true, false));
}

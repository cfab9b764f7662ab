//! Opinions between pairs, which decay.

use keel_bench::Report;

use crate::exact::mul_div;
use crate::game::Game;

const RULES: &str = "
table countries { opinion: map[countries, fixed] }
rule Found at start {
  for i in range(0, 775) { spawn(countries) }
  for a in countries { for b in countries where a != b { a.opinion[b] = uniform(-200, 200) } }
}
rule Forget every tick for countries { for other in opinion { opinion[other] *= 0.99 } }";

fn opinions(game: &mut Game) -> Vec<i64> {
    let keel_core::rules::Value::List(rows) =
        game.world().query("each(c in countries: each(o in c.opinion: c.opinion[o]))", &[]).unwrap()
    else {
        panic!()
    };
    let cells = rows
        .into_iter()
        .flat_map(|row| if let keel_core::rules::Value::List(cells) = row { cells } else { Vec::new() });
    cells.map(|cell| if let keel_core::rules::Value::Fixed(opinion) = cell { opinion.to_bits() } else { 0 }).collect()
}

pub fn measure(report: &mut Report) {
    let mut game = Game::new(RULES, "{}");
    let mut plain = opinions(&mut game);
    let decay = |opinion: &mut i64| {
        *opinion = opinion.checked_mul(99).map_or_else(|| mul_div(*opinion, 99, 100), |it| it.div_euclid(100))
    };
    let [_, whole, peer] = game.race(40, || plain.iter_mut().for_each(decay));
    assert!(opinions(&mut game) == plain);
    report.time(&format!("{} opinions decay, the whole tick", plain.len()), whole);
    report.at_most("  in Rust loops over an array", whole / peer, 2.0);
}

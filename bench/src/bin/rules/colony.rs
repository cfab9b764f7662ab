//! The colony in the core alone, with the cost of each rule. `bench games` plays it beside its peers.

use keel_bench::{Report, seconds};

use crate::game::Game;

const TICKS: u64 = 1200;

pub fn measure(report: &mut Report) {
    let data = include_str!("../../../../examples/colony/data/colony.json");
    for creatures in [3000, 30_000] {
        let data = data.replace("\"Founders\": 3000", &format!("\"Founders\": {creatures}"));
        let mut game = Game::new(include_str!("../../../../examples/colony/data/colony.rules"), &data);
        game.world().time_rules(Some(keel_files::nanoseconds)).unwrap();
        let whole = seconds(|| (0..TICKS).for_each(|_| game.play(1)));
        report.time(&format!("a tick of the colony with {creatures} creatures, on average"), whole / TICKS as f64);
        for rule in game.world().profile().unwrap().iter().filter(|rule| rule.nanoseconds as f64 > whole * 1e7) {
            report.time(&format!("  {}", rule.name), rule.nanoseconds as f64 / 1e9 / TICKS as f64);
        }
    }
}

//! Agents with machines, and rows that move. Their peers are in GDScript.

use keel_bench::{Report, best_of};
use keel_core::rules::Drawing;

use crate::game::Game;

pub fn machines(report: &mut Report) {
    let mut game = Game::new(include_str!("agents.rules"), include_str!("agents.json"));
    report.time("10,000 agents work out a distance and step, the whole tick", best_of(500, || game.play(1)));
}

pub fn movers(report: &mut Report) {
    let (mut game, mut buffer) = (Game::new(include_str!("movers.rules"), "{}"), vec![0.0; 800_000]);
    let drawing = Drawing { share: 0.5, stride: 8, offsets: [3, 7], ..Drawing::default() };
    report.time("100,000 movers plan their ways", best_of(1, || game.play(1)));
    game.play(10);
    report.time("  a step, the whole tick", best_of(40, || game.play(1)));
    report.time("  a buffer", best_of(40, || game.world().positions("folk", &drawing, &mut buffer).unwrap()));
}

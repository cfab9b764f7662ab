//! An economy of provinces, and three other kinds of work on the same world.

use std::hint::black_box;

use keel_bench::{Report, count_allocations, race};
use keel_core::base::threads;
use keel_core::rules::Value;

use crate::exact::{ONE, mul, mul_div};
use crate::game::Game;

pub const PROVINCES: usize = 13_350;
const WORLD: &str = include_str!("world.rules");
const RICHEST: &str = "top(10, p in provinces where p.owner == c: p.tax)";

/// The world in plain arrays.
struct Plain {
    owners: Vec<u32>,
    people: Vec<i64>,
    development: Vec<i64>,
    rate: Vec<i64>,
    trade: Vec<i64>,
    autonomy: Vec<i64>,
    unrest: Vec<i64>,
    tax: Vec<i64>,
    meals: Vec<i64>,
    gold: Vec<i64>,
    grain: Vec<i64>,
}

fn start(rules: &str, provinces: usize) -> (Game, Plain) {
    let mut game = Game::new(&(WORLD.replace("PROVINCES", &provinces.to_string()) + rules), "{}");
    let [owners, people, development, rate, trade, autonomy, unrest, tax, meals] =
        ["owner", "people", "development", "rate", "trade", "autonomy", "unrest", "tax", "meals"]
            .map(|name| game.column("provinces", name));
    let [gold, grain] = ["gold", "grain"].map(|name| game.column("countries", name));
    let owners = owners.into_iter().map(|id| id as u32 - 1).collect();
    (game, Plain { owners, people, development, rate, trade, autonomy, unrest, tax, meals, gold, grain })
}

impl Plain {
    fn collect(&mut self) {
        let count = self.owners.len();
        let [people, development, trade, autonomy, unrest] =
            [&self.people, &self.development, &self.trade, &self.autonomy, &self.unrest].map(|it| &it[..count]);
        let (rate, tax) = (&mut self.rate[..count], &mut self.tax[..count]);
        for at in (0..count).filter(|&at| unrest[at] < 8 * ONE) {
            let base = people[at].saturating_mul(rate[at]).saturating_add(development[at].saturating_mul(trade[at]));
            tax[at] = mul_div(mul(base, ONE.saturating_sub(autonomy[at])), ONE, ONE.saturating_add(unrest[at]));
            let gold = &mut self.gold[self.owners[at] as usize];
            *gold = gold.saturating_add(tax[at]);
            rate[at] = rate[at].saturating_add(429);
        }
    }

    fn riot(&mut self) {
        for (at, _) in self.unrest.iter().enumerate().filter(|(_, unrest)| **unrest > 42_520_176_230) {
            self.people[at] = self.people[at].saturating_sub(self.development[at]);
            self.trade[at] = mul(self.trade[at], ONE.saturating_sub(self.autonomy[at])).saturating_add(self.rate[at]);
        }
    }

    fn feed(&mut self) {
        for (at, &owner) in self.owners.iter().enumerate() {
            let (need, grain) = (self.development[at].saturating_mul(3), &mut self.grain[owner as usize]);
            if *grain >= need {
                *grain = grain.saturating_sub(need);
                self.meals[at] = self.meals[at].saturating_add(if self.unrest[at] < 5 * ONE { 1 } else { 2 });
            }
        }
    }
}

fn against_a_fused_loop(report: &mut Report, what: &str, [rules, whole, peer]: [f64; 3]) {
    report.time(what, rules);
    report.at_most("  its time, in fused Rust loops", rules / peer, 2.0);
    report.at_most("  the whole hashed tick, likewise", whole / peer, 3.0);
}

fn economy(report: &mut Report, provinces: usize, rounds: usize) -> (Game, f64) {
    let (mut game, mut plain) = start(include_str!("economy.rules"), provinces);
    let times = game.race(rounds, || plain.collect());
    assert!(game.column("countries", "gold") == plain.gold && game.column("provinces", "tax") == plain.tax);
    against_a_fused_loop(report, &format!("economy of {provinces} provinces"), times);
    (game, times[0])
}

pub fn small(report: &mut Report) {
    let (mut game, _) = economy(report, PROVINCES, 1000);
    game.world().time_rules(None).unwrap();
    // The queue of events grows to hold what so many ticks raise.
    game.play(100);
    report.at_most("  allocations in 100 ticks", count_allocations(|| game.play(100)).1.count as f64, 0.0);
    let idle = |rules: usize| {
        let rules: String =
            (0..rules).map(|at| format!("rule R{at} every year for provinces {{ meals += {at} }}\n")).collect();
        start(&rules, PROVINCES).0
    };
    let (mut few, mut many) = (idle(1), idle(1000));
    let [few, many] = race(300, [&mut || few.play(1), &mut || many.play(1)]);
    report.time("a tick with 1 rule that is not due", few);
    report.time("  with 1,000", many);
}

pub fn large(report: &mut Report) {
    let (mut game, _) = economy(report, 1_000_000, 30);
    let mut best = [f64::INFINITY; 2];
    for round in 0..8 {
        threads::set_limit(1 + round % 2);
        best[round % 2] = (0..8).map(|_| game.timed_tick()[0]).fold(best[round % 2], f64::min);
    }
    report.at_least("  two threads, in times as fast as one", best[0] / best[1], 1.6);
}

pub fn others(report: &mut Report) {
    let (mut game, mut plain) = start(include_str!("rare.rules"), PROVINCES);
    let times = game.race(1000, || plain.riot());
    assert!(game.column("provinces", "trade") == plain.trade);
    against_a_fused_loop(report, "a rule that 1% of the rows pass", times);

    let (mut game, mut plain) = start(include_str!("in_turn.rules"), PROVINCES);
    let [rules, _, peer] = game.race(300, || plain.feed());
    assert!(game.column("countries", "grain") == plain.grain && game.column("provinces", "meals") == plain.meals);
    report.time("a rule that goes row by row", rules);
    report.figure("  its time, in fused Rust loops", format_args!("{:.1}", rules / peer));

    let (mut game, _) = start(include_str!("economy.rules"), PROVINCES);
    game.play(1);
    let mut ask =
        || (1..=200).for_each(|id| drop(black_box(game.world().query(RICHEST, &[("c", Value::Int(id))]).unwrap())));
    report.time("a country's ten richest provinces", keel_bench::best_of(200, &mut ask) / 200.0);
}

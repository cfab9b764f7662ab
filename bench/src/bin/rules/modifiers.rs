//! Stats under many modifiers, few of which change in a day.

use std::fmt::Write;
use std::hint::black_box;

use keel_bench::{Report, race};

use crate::economy::PROVINCES;
use crate::exact::{ONE, mul_div};
use crate::game::Game;

/// The constants below repeat its numbers.
const RULES: &str = include_str!("modifiers.rules");
const STATS: usize = 20;
const KINDS: usize = 100;
const COUNTRIES: usize = 200;
const LAWS: usize = 10;
/// With 200 applied each day, this many days keep 100,000 alive.
const DAYS: usize = 500;

/// The stat that a modifier adds to and by how much, and the same for its percent.
fn amounts(kind: usize) -> [(usize, i64); 2] {
    [(kind % STATS, 1 + kind as i64 % 5), ((kind * 7 + 3) % STATS, kind as i64 % 21 - 5)]
}

/// The province and the kind of the modifier that is applied as that number in turn.
fn applied(number: usize) -> (usize, usize) {
    (number * 7919 % PROVINCES, number / 7 % KINDS)
}

fn data() -> String {
    let mut data = String::new();
    for (kind, [(a, add), (b, percent)]) in (0..KINDS).map(amounts).enumerate() {
        let stats = format!(r#"{{"s{a}": {{"add": {add}}}, "s{b}": {{"percent": {percent}}}}}"#);
        write!(
            data,
            r#""M{kind}": {{"$Effect": {{"Modifiers": {{"provinces": {stats}}}, "Stacking": {{"Max": 99}}}}}},"#
        )
        .unwrap();
    }
    format!("{{{}}}", data.trim_end_matches(','))
}

/// The same by hand: a list of modifiers for each province, a dirty flag, and a ring of days.
struct Plain {
    owners: Vec<usize>,
    laws: Vec<Vec<usize>>,
    modifiers: Vec<Vec<usize>>,
    amounts: Vec<[(usize, i64); 2]>,
    lapsing: Vec<Vec<(usize, usize)>>,
    is_dirty: Vec<bool>,
    dirty: Vec<usize>,
    stats: Vec<Vec<i64>>,
    tick: usize,
}

impl Plain {
    fn new() -> Self {
        let mut plain = Self {
            owners: (0..PROVINCES).map(|at| at % COUNTRIES).collect(),
            laws: (0..COUNTRIES).map(|country| (0..LAWS).map(|law| (country + law * 9) % KINDS).collect()).collect(),
            modifiers: vec![Vec::new(); PROVINCES],
            amounts: (0..KINDS).map(amounts).collect(),
            lapsing: vec![Vec::new(); DAYS],
            is_dirty: vec![true; PROVINCES],
            dirty: (0..PROVINCES).collect(),
            stats: vec![vec![0; PROVINCES]; STATS],
            tick: 0,
        };
        (0..200 * DAYS).for_each(|number| plain.apply(number, 1 + number / 200));
        plain
    }

    fn touch(&mut self, province: usize) {
        if !std::mem::replace(&mut self.is_dirty[province], true) {
            self.dirty.push(province);
        }
    }

    fn apply(&mut self, number: usize, until: usize) {
        let (province, kind) = applied(number);
        self.modifiers[province].push(kind);
        self.lapsing[until % DAYS].push((province, kind));
        self.touch(province);
    }

    fn day(&mut self) {
        self.tick += 1;
        while let Some((province, kind)) = self.lapsing[self.tick % DAYS].pop() {
            let at = self.modifiers[province].iter().position(|&other| other == kind).unwrap();
            self.modifiers[province].swap_remove(at);
            self.touch(province);
        }
        (0..200).for_each(|at| self.apply((self.tick + DAYS - 1) * 200 + at, self.tick + DAYS));
        for at in 0..20 {
            let province = (self.tick * 20 + at) * 613 % PROVINCES;
            self.owners[province] = (self.tick + at) % COUNTRIES;
            self.touch(province);
        }
        for province in self.dirty.drain(..) {
            let mut totals = [[0i64; 2]; STATS];
            for &kind in self.modifiers[province].iter().chain(&self.laws[self.owners[province]]) {
                (0..2).for_each(|part| totals[self.amounts[kind][part].0][part] += self.amounts[kind][part].1 * ONE);
            }
            for (stat, [add, percent]) in totals.into_iter().enumerate() {
                self.stats[stat][province] =
                    mul_div((province % 30 + stat) as i64 * ONE + add, (100 * ONE + percent).max(0), 100 * ONE);
            }
            self.is_dirty[province] = false;
        }
    }
}

fn sum(values: &[i64]) -> i64 {
    black_box(values.iter().fold(0, |sum, &value| value.wrapping_add(sum)))
}

pub fn measure(report: &mut Report) {
    let (mut game, mut plain, names) =
        (Game::new(RULES, &data()), Plain::new(), Vec::from_iter((0..STATS).map(|stat| format!("s{stat}"))));
    let day = |game: &mut Game| {
        game.play(1);
        names.iter().for_each(|name| _ = game.world().read_column("provinces", name, |_, values| sum(values)).unwrap());
    };
    let [keel, peer] = race(
        300,
        [&mut || day(&mut game), &mut || {
            plain.day();
            plain.stats.iter().for_each(|values| _ = sum(values));
        }],
    );
    assert!(names.iter().zip(&plain.stats).all(|(name, values)| game.column("provinces", name) == *values));
    report.time("a day of 100,000 modifiers, with every stat read", keel);
    report.at_most("  in times hand-written Rust with dirty flags", keel / peer, 2.0);

    let still = |modifiers: usize| {
        let rules = RULES.replace("rule Day every tick", "rule Day every year").replace("1 + floor(i / 200)", "9999");
        Game::new(&rules.replace(&format!("range(0, 200 * {DAYS})"), &format!("range(0, {modifiers})")), &data())
    };
    let (mut none, mut many) = (still(0), still(100_000));
    let [none, many] = race(100, [&mut || day(&mut none), &mut || day(&mut many)]);
    report.at_most("  a day with no change, in times one with no modifiers", many / none, 1.2);
}

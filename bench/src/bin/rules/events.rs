//! Events with triggers and mean times, and calls that wait.

use keel_bench::{Report, race};

use crate::economy::PROVINCES;
use crate::exact::{ONE, chance, dice};
use crate::game::Game;

const EVENTS: usize = 500;

/// An event's least unrest, least development, most people and mean days.
fn event(number: usize) -> [i64; 4] {
    let number = number as i64;
    [number % 10, number * 7 % 25, 20_000 + number * 131 % 70_000, 1800 + number * 37 % 9000]
}

pub fn triggers(report: &mut Report) {
    let mut rules = include_str!("world.rules").replace("PROVINCES", &PROVINCES.to_string())
        + "event Happened(place: provinces, which: int)\n";
    for (number, [unrest, development, people, days]) in (0..EVENTS).map(event).enumerate() {
        rules += &format!(
            "rule e{number} every tick for provinces where unrest > {unrest} and development > {development} and people < {people}
               and once_in({days} ticks) {{ meals += {number}; emit Happened(self, {number}) }}\n"
        )
        .replace("\n               and", " and");
    }
    let mut game = Game::new(&rules, "{}");
    let [unrest, development, people, mut meals] =
        ["unrest", "development", "people", "meals"].map(|name| game.column("provinces", name));
    let (names, mut tick, mut happened) =
        (Vec::from_iter((0..EVENTS).map(|number| format!("e{number}"))), 0, Vec::new());
    let mut passing = vec![0; PROVINCES];
    let [_, whole, peer] = game.race(20, || {
        tick += 1;
        happened.clear();
        for (number, name) in names.iter().enumerate() {
            let ([least_unrest, least_development, most_people, days], dice, mut count) =
                (event(number), dice(name, tick), 0);
            // With no branch on the trigger, which no processor could predict.
            for (at, ((&unrest, &development), &people)) in unrest.iter().zip(&development).zip(&people).enumerate() {
                passing[count] = at;
                count += usize::from(
                    (unrest > least_unrest * ONE) & (development > least_development) & (people < most_people),
                );
            }
            for &at in passing[..count].iter().filter(|&&at| chance(dice, at + 1, ONE / days)) {
                meals[at] += number as i64;
                happened.push((at, number));
            }
        }
    });
    assert!(game.column("provinces", "meals") == meals && !happened.is_empty());
    report.time("500 events judged for every province, the whole tick", whole);
    report.at_most("  in times hand-written Rust", whole / peer, 3.0);
}

pub fn waiting_calls(report: &mut Report) {
    // Each call makes the next, so that 100 are due in every tick.
    let game = |calls: usize| {
        let rules = format!(
            "global {{ done: int }}
            table folk {{ n: int }}
            func Again(who: folk) {{ who.n += 1; after {} ticks do Again(who) }}
            rule Begin at start {{ for i in range(0, 1000) {{ spawn(folk) }}; for i in range(0, {calls}) {{ after (1 + floor(i / 100)) ticks do Again(folk[1 + mod(i, 1000)]) }} }}",
            calls / 100
        );
        Game::new(&rules, "{}")
    };
    let (mut few, mut many) = (game(1000), game(1_000_000));
    let [few, many] = race(300, [&mut || few.play(1), &mut || many.play(1)]);
    report.time("a tick with 100 calls due, of 1,000 that wait", few);
    report.time("  of 1,000,000", many);
    report.at_most("  a thousand times the calls, in times the time", many / few, 4.0);
}

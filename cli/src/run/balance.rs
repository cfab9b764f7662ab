//! `keel run --seeds`: many games on all cores, with a line of CSV for each seed and moment.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::{Mutex, mpsc};

use keel_core::base::{Fixed, Result, threads};
use keel_core::rules::Value;
use keel_core::time::Unit;

use super::chart::{self, Chart, Heading, Readings, SeedReadings};
use super::game::{Game, Notice, Setup};
use super::{Arguments, csv};
use crate::console::Console;
use crate::progress::Progress;

#[derive(clap::Args)]
#[group(skip)]
pub struct Balance {
    /// Play a game for each seed from A to B, and print each --print as a column of CSV
    #[arg(long, value_name = "A..B", value_parser = seeds, requires = "print")]
    #[arg(conflicts_with_all = ["seed", "load", "save", "hash", "profile", "table"])]
    pub seeds: Option<RangeInclusive<u64>>,
    /// Print a line this often, as in "1 month", and at the end
    #[arg(long, value_name = "PERIOD", requires = "seeds")]
    every: Option<Period>,
    /// Play each seed again with these sources added, and print what they change
    #[arg(long, value_name = "SRC", num_args = 1.., requires = "seeds")]
    pub against: Vec<PathBuf>,
    /// Also write a web page with a chart of each --print over time
    #[arg(long, value_name = "FILE.html", requires = "seeds")]
    chart: Option<PathBuf>,
}

fn seeds(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let range = first.trim().parse().ok().zip(last.trim().parse().ok()).map(|(first, last)| first..=last);
    range.filter(|range| !range.is_empty()).ok_or("write the first seed and the last, as in 1..1000")
}

/// A count and its unit. No unit means ticks.
#[derive(Clone, Copy)]
struct Period(u32, Option<Unit>);

impl FromStr for Period {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_lowercase();
        let (count, unit) = text.split_at(text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len()));
        let count = if count.is_empty() { Some(1) } else { count.parse().ok().filter(|&count| count > 0) };
        let unit = unit.trim().strip_suffix('s').unwrap_or(unit.trim());
        let unit = ["tick", "hour", "day", "week", "month", "year"].iter().position(|name| *name == unit);
        let period = count.zip(unit).map(|(count, unit)| Self(count, unit.checked_sub(1).map(|at| Unit::ALL[at])));
        period.ok_or("write a count of ticks, hours, days, weeks, months or years, as in \"1 month\"")
    }
}

/// A tick, and each formula's value with its CSV cell.
type Sample = (u64, Vec<(Value, String)>);

/// The ticks at which each game is sampled, ascending.
struct Moments {
    printed: Vec<u64>,
    charted: Vec<u64>,
}

/// The results of one seed.
#[derive(Default)]
struct Outcome {
    lines: Vec<String>,
    readings: SeedReadings,
    notices: Vec<Notice>,
}

fn hours_per_year(setup: &Setup) -> f64 {
    f64::from(setup.clock.calendar.days_per_year()) * f64::from(setup.clock.calendar.hours_per_day())
}

impl Arguments {
    /// The ticks to sample. It also checks the options against each game, before any is played.
    fn moments(&self, setups: &[Setup], seeds: &RangeInclusive<u64>) -> Result<Moments> {
        let mut printed = Vec::new();
        for setup in setups {
            let mut game = Game::new(setup, *seeds.start())?;
            game.run_pending()?;
            let (end, period) = (self.check_options(&mut game)?, self.balance.every);
            let amounts = (1..).map_while(|count| period.map(|Period(each, unit)| (i64::from(each) * count, unit)));
            let ticks = amounts.map(|(amount, unit)| game.ticks_in(amount, unit).unwrap_or(u64::MAX));
            printed = ticks.take_while(|&tick| tick < end).chain([end]).collect();
        }
        let charted = |_| chart::moments(&printed, printed[printed.len() - 1], seeds.end() - seeds.start());
        Ok(Moments { charted: self.balance.chart.as_ref().map(charted).unwrap_or_default(), printed })
    }

    fn sample(&self, setup: &Setup, seed: u64, moments: &Moments, outcome: &mut Outcome) -> Result<Vec<Sample>> {
        let (mut game, mut orders) = (Game::new(setup, seed)?, &self.orders[..]);
        let (mut samples, mut readings) = (Vec::new(), Vec::<Vec<Readings>>::new());
        game.run_pending()?;
        while let Some(&printed) = moments.printed.get(samples.len()) {
            let charted = moments.charted.get(readings.len()).copied().filter(|&charted| charted <= printed);
            while game.tick() < charted.unwrap_or(printed) {
                game.step(&mut orders, false)?;
            }
            let values = self.print.iter().map(|formula| game.world().query(formula, &[]));
            let values = values.collect::<Result<Vec<_>>>()?;
            if charted.is_some() {
                let read = |(formula, value): (&String, _)| game.readings(formula, value, hours_per_year(setup));
                readings.push(self.print.iter().zip(&values).map(read).collect());
            }
            if game.tick() == printed {
                samples.push((printed, values.into_iter().map(|value| (value.clone(), game.cell(&value))).collect()));
            }
            game.run_pending()?;
        }
        outcome.readings.push(readings);
        outcome.notices.append(&mut game.notices);
        Ok(samples)
    }

    /// `setups` holds the game and, with `--against`, the game with the mod.
    fn play_seed(&self, setups: &[Setup], seed: u64, moments: &Moments) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        let games = setups.iter().map(|setup| self.sample(setup, seed, moments, &mut outcome));
        let games = games.collect::<Result<Vec<_>>>().map_err(|cause| cause.within(format_args!("seed {seed}")))?;
        let line = |(at, (tick, cells)): (usize, &Sample)| {
            let mut line = format!("{seed},{tick}");
            for (column, (value, cell)) in cells.iter().enumerate() {
                line.extend([",", cell]);
                if let Some((other, its_cell)) = games.get(1).map(|modded| &modded[at].1[column]) {
                    // A mod may give a being another id, so values other than numbers are compared as text.
                    let change = difference(value, other).unwrap_or(Value::Int((cell != its_cell).into()));
                    let Setup { knowledge, clock, .. } = &setups[0];
                    line += &format!(",{its_cell},{}", change.shown(knowledge, &clock.calendar));
                }
            }
            line
        };
        Ok(Outcome { lines: games[0].iter().enumerate().map(line).collect(), ..outcome })
    }

    pub(super) fn play_all(&self, setups: &[Setup], seeds: RangeInclusive<u64>, console: &mut Console) -> Result<()> {
        self.balance.chart.iter().try_for_each(|path| chart::check_path(path))?;
        let (moments, mut chart) = (&self.moments(setups, &seeds)?, Chart::default());
        let endings: &[&str] = if setups.len() > 1 { &["", " (mod)", " (change)"] } else { &[""] };
        let titles = self.print.iter().flat_map(|formula| endings.iter().map(move |end| format!("{formula}{end}")));
        let mut header = Some(titles.fold("seed,tick".to_owned(), |header, title| header + "," + &csv::text(&title)));
        let (progress, workers) = (Progress::new("playing", console.is_interactive()), threads::count());
        console.set_progress_bar(progress.bar());
        // There is a game on each core already, so no game starts threads of its own.
        threads::set_limit(1);
        let (waiting, (send, receive)) = (&Mutex::new(seeds.clone()), mpsc::channel());
        let (mut early, mut next, mut reported) = (BTreeMap::new(), *seeds.start(), HashSet::new());
        std::thread::scope(|scope| -> Result<()> {
            for send in vec![send; workers] {
                let seeds = std::iter::from_fn(move || waiting.lock().ok()?.next());
                scope.spawn(move || {
                    seeds
                        .map(|seed| (seed, self.play_seed(setups, seed, moments)))
                        .try_for_each(|it| send.send(it).ok())
                });
            }
            for (seed, outcome) in receive {
                early.insert(seed, outcome);
                while let Some(outcome) = early.remove(&next) {
                    let Outcome { lines, readings, notices } = outcome?;
                    chart.add(readings);
                    header.take().into_iter().chain(lines).for_each(|line| console.line(line));
                    for notice in notices {
                        match notice {
                            // A fault is reported once for each place in the rules, with the first seed that hits it.
                            Notice::Fault(mut it) if reported.insert((it.code, it.place.to_string())) => {
                                it.message += &format!(", with seed {next}");
                                console.report(&it);
                            }
                            Notice::Print(line) => console.log(&format!("seed {next}: {line}")),
                            _ => {}
                        }
                    }
                    // A job that is stopped keeps the seeds that it has finished.
                    if !console.flush() && self.balance.chart.is_none() {
                        return Ok(());
                    }
                    let [done, all] = [next, *seeds.end()].map(|seed| u128::from(seed - seeds.start()) + 1);
                    progress.show((done * 100 / all) as usize);
                    next = next.wrapping_add(1);
                }
            }
            Ok(())
        })?;
        if let Some(path) = &self.balance.chart {
            let (formulas, hours_per_year) = (&self.print[..], hours_per_year(&setups[0]));
            let (sources, moments) = (source_names(setups), &moments.charted[..]);
            let page = chart.page(&Heading { sources, seeds: &seeds, formulas, moments, hours_per_year })?;
            keel_files::write_atomically(path, page.as_bytes())?;
        }
        super::check_strict(reported.len(), console)
    }
}

/// The names of the game's sources, and then of those that only the game with the mod has.
fn source_names(setups: &[Setup]) -> Vec<Vec<&str>> {
    let mut names = Vec::from_iter(setups.iter().map(|it| Vec::from_iter(it.knowledge.sources().map(|it| it.name))));
    if let [game, modded] = &mut names[..] {
        for name in game {
            modded.iter().position(|other| other == name).into_iter().for_each(|at| _ = modded.remove(at));
        }
    }
    names
}

fn difference(before: &Value, after: &Value) -> Option<Value> {
    let bits = |value: &Value| match *value {
        Value::Int(number) => Some(number.saturating_mul(Fixed::ONE.to_bits())),
        Value::Fixed(number) => Some(number.to_bits()),
        _ => None,
    };
    Some(match (before, after) {
        (Value::Int(before), Value::Int(after)) => Value::Int(after.saturating_sub(*before)),
        _ => Value::Fixed(Fixed::from_bits(bits(after)?.saturating_sub(bits(before)?))),
    })
}

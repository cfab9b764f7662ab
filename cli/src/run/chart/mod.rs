//! `keel run --chart`: gathers the values of a balance run, for one page that sums them up.

mod page;
mod plot;
mod statistics;

use std::collections::HashMap;
use std::path::Path;

use keel_core::base::{BeingId, Result};
use keel_core::refuse;
use keel_core::rules::Value;

pub use self::page::Heading;
use super::game::Game;

/// How many items of a list or a map get a chart each.
const MOST_PARTS: usize = 20;

/// One value as a chart takes it.
pub enum Reading {
    Number(f64),
    /// A number in a map, which is zero wherever the map lacks its key.
    Entry(f64),
    /// A bool, a text, a row or a being, whose chart is the share of seeds that have each value.
    Category(String),
}

/// A formula's value, or each item of its list or map, under what follows the formula in its title.
pub type Readings = Vec<(String, Reading)>;

/// By game (without the mod, and with it), by moment and by formula.
pub type SeedReadings = Vec<Vec<Vec<Readings>>>;

/// The values of one formula, or of one item of it.
struct Series {
    formula: usize,
    part: String,
    /// Each category's index, which stands for it in `values`. It is empty for numbers.
    categories: HashMap<String, usize>,
    /// By game, moment and seed.
    values: Vec<Vec<Vec<f64>>>,
    /// What stands for a missing item: zero in a map of numbers, and else NaN.
    missing: f64,
}

#[derive(Default)]
pub struct Chart {
    series: Vec<Series>,
    seeds: usize,
    /// The formulas that had more than [`MOST_PARTS`] items.
    cut_formulas: Vec<usize>,
}

/// Refuses a file that could not be written, before the games are played.
pub fn check_path(path: &Path) -> Result<()> {
    // This also keeps a slip from replacing a source or a map.
    if !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("html") || it.eq_ignore_ascii_case("htm")) {
        refuse!(InvalidArgument, "--chart writes a web page, so end {} with `.html`", path.display());
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    folder.into_iter().try_for_each(|folder| crate::input::existing(folder).map(drop))
}

/// The ticks to chart, which end with `end`: some of those that are printed, or else evenly spaced ones.
pub fn moments(printed: &[u64], end: u64, seeds: u64) -> Vec<u64> {
    // Every value is kept until the end, so a run of very many seeds gets fewer points.
    let most = (5_000_000 / seeds.max(1)).clamp(2, 200);
    if printed.len() > 1 {
        let mut some = Vec::from_iter(printed.iter().rev().step_by(printed.len().div_ceil(most as usize)).copied());
        some.reverse();
        return some;
    }
    let count = most.min(60).min(end.max(1));
    (1..=count).map(|step| (u128::from(end) * u128::from(step) / u128::from(count)) as u64).collect()
}

impl Game {
    /// A formula's value for a chart. A row goes by its being if it has one, since a mod may change the ids.
    pub fn readings(&mut self, formula: &str, value: &Value, hours_per_year: f64) -> Readings {
        let beings = match value {
            Value::Row(_) => Some(format!("({formula}\n).being")),
            Value::List(items) if matches!(items.first(), Some(Value::Row(_))) => {
                Some(format!("each(keel_row in ({formula}\n): keel_row.being)"))
            }
            _ => None,
        };
        let named =
            beings.and_then(|beings| self.world().query(&beings, &[]).ok()).filter(|named| match (named, value) {
                (Value::List(named), Value::List(rows)) => named.len() == rows.len(),
                (named, _) => *named != Value::Being(BeingId::NONE),
            });
        let reading = |value: &Value| match *value {
            Value::Int(number) => Reading::Number(number as f64),
            Value::Fixed(number) => Reading::Number(number.to_f64()),
            Value::Date(hours) => Reading::Number(1.0 + hours as f64 / hours_per_year),
            _ => Reading::Category(self.show(value)),
        };
        // One more than the most is taken, so that the page can say that some are left out.
        match named.as_ref().unwrap_or(value) {
            Value::List(items) => {
                items.iter().zip(0..=MOST_PARTS).map(|(item, index)| (format!("[{index}]"), reading(item))).collect()
            }
            Value::Map(entries) => {
                let entry = |(key, item): &(Value, Value)| match (format!("[{}]", self.show(key)), reading(item)) {
                    (part, Reading::Number(number)) => (part, Reading::Entry(number)),
                    other => other,
                };
                entries.iter().take(MOST_PARTS + 1).map(entry).collect()
            }
            Value::Date(_) => vec![(", as a year".into(), reading(value))],
            other => vec![(String::new(), reading(other))],
        }
    }
}

impl Chart {
    pub fn add(&mut self, seed: SeedReadings) {
        let shape = vec![vec![Vec::new(); seed[0].len()]; seed.len()];
        for (game, moments) in seed.into_iter().enumerate() {
            for (moment, formulas) in moments.into_iter().enumerate() {
                for (formula, readings) in formulas.into_iter().enumerate() {
                    readings.into_iter().for_each(|reading| self.put([game, moment, formula], reading, &shape));
                }
            }
        }
        self.seeds += 1;
        for Series { values, missing, .. } in &mut self.series {
            values.iter_mut().flatten().for_each(|values| values.resize(self.seeds, *missing));
        }
    }

    fn put(
        &mut self,
        [game, moment, formula]: [usize; 3],
        (part, reading): (String, Reading),
        shape: &[Vec<Vec<f64>>],
    ) {
        // A mod may give a column another type.
        let is_number = !matches!(reading, Reading::Category(_));
        let is_it = |it: &Series| (it.formula, &it.part, it.categories.is_empty()) == (formula, &part, is_number);
        let index = self.series.iter().position(is_it).unwrap_or(self.series.len());
        if index == self.series.len() {
            if self.series.iter().filter(|it| it.formula == formula).count() == MOST_PARTS {
                return self.cut_formulas.extend((!self.cut_formulas.contains(&formula)).then_some(formula));
            }
            let missing = if matches!(reading, Reading::Entry(_)) { 0.0 } else { f64::NAN };
            self.series.push(Series { formula, part, categories: HashMap::new(), values: shape.to_vec(), missing });
        }
        let Series { categories, values, missing, .. } = &mut self.series[index];
        let next = categories.len();
        let values = &mut values[game][moment];
        values.resize(self.seeds, *missing);
        values.push(match reading {
            Reading::Number(number) | Reading::Entry(number) => number,
            Reading::Category(name) => *categories.entry(name).or_insert(next) as f64,
        });
    }
}

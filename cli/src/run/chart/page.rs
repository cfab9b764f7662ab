//! The page of a chart: plain HTML and SVG, with no script and nothing to fetch.

use keel_core::base::Result;

use super::plot::{self, COLOURS, GREY, Mark, Times, number};
use super::statistics::{is_beyond_chance, mean, percentiles};
use super::{Chart, MOST_PARTS, Series};

const GAMES: [&str; 2] = ["The game", "With the mod"];
const MOST_CATEGORIES: usize = 30;

/// What was played.
pub struct Heading<'a> {
    /// The names of the game's sources, and of those that `--against` adds.
    pub sources: Vec<Vec<&'a str>>,
    pub seeds: &'a std::ops::RangeInclusive<u64>,
    pub formulas: &'a [String],
    pub moments: &'a [u64],
    pub hours_per_year: f64,
}

fn escaped(text: &str) -> String {
    let text = crate::console::printable(text).replace('&', "&amp;").replace('<', "&lt;");
    text.replace('>', "&gt;").replace('"', "&quot;")
}

fn signed(value: f64) -> String {
    format!("{}{}", if value > 0.0 { "+" } else { "" }, number(value))
}

fn percent(share: f64) -> f64 {
    (share * 1000.0).round() / 10.0
}

fn figure(caption: &str, svg: &str) -> String {
    format!("<figure><figcaption>{caption}</figcaption>\n{svg}</figure>\n")
}

/// Each row is HTML, with its head in the first cell.
fn table(heads: &[&str], rows: &[Vec<String>]) -> String {
    let heads = String::from_iter(heads.iter().map(|head| format!("<th>{head}</th>")));
    let row = |row: &Vec<String>| {
        format!(
            "<tr><th>{}</th>{}</tr>\n",
            row[0],
            String::from_iter(row[1..].iter().map(|it| format!("<td>{it}</td>")))
        )
    };
    format!("<table>\n<tr>{heads}</tr>\n{}</table>\n", String::from_iter(rows.iter().map(row)))
}

fn changes(before: &[f64], after: &[f64]) -> Vec<f64> {
    before.iter().zip(after).map(|(before, after)| after - before).collect()
}

fn verdict(changes: &[f64]) -> String {
    match is_beyond_chance(changes) {
        true if mean(changes) > 0.0 => "<b>clearly higher</b>",
        true => "<b>clearly lower</b>",
        false if changes.iter().all(|&change| change == 0.0) => "the same",
        false => "could be chance",
    }
    .into()
}

impl Chart {
    pub fn page(mut self, heading: &Heading<'_>) -> Result<String> {
        let end = heading.moments.last().copied().unwrap_or(0) as f64;
        let units = [(heading.hours_per_year, "years"), (24.0, "days")];
        let (ticks, unit) = units.into_iter().find(|(ticks, _)| end >= ticks * 2.0).unwrap_or((1.0, "ticks"));
        let times = Times(heading.moments.iter().map(|&tick| tick as f64 / ticks).collect(), unit);
        let title = escaped(&Vec::from_iter(heading.sources.iter().map(|names| names.join(", "))).join(", against "));
        let mut page = format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>{title}</title>\n<style>\n{}</style>\n<h1>{title}</h1>\n\
             <p>Seeds {} to {}, each played for {} {unit}.</p>\n",
            include_str!("page.css"),
            heading.seeds.start(),
            heading.seeds.end(),
            number(end / ticks),
        );
        if heading.sources.len() > 1 {
            page += "<p class=\"note\">A change is called clear if it is over three standard errors, seed against \
                     same seed. One that could be chance needs more seeds.</p>\n";
        }
        for (index, formula) in heading.formulas.iter().map(|formula| escaped(formula)).enumerate() {
            let own = Vec::from_iter(self.series.extract_if(.., |series| series.formula == index));
            for series in &own {
                page += &format!("<h2>{formula}{}</h2>\n", escaped(&series.part));
                page += &if series.categories.is_empty() { series.numbers(&times)? } else { series.shares(&times)? };
            }
            if own.is_empty() {
                page += &format!("<h2>{formula}</h2>\n<p>It is always empty.</p>\n");
            } else if self.cut_formulas.contains(&index) {
                page += &format!("<p>Only {MOST_PARTS} items of {formula} are shown.</p>\n");
            }
        }
        Ok(page + "</html>\n")
    }
}

impl Series {
    /// Medians and bands for each game on one scale, and for the change that the mod makes to each seed.
    fn numbers(&self, times: &Times) -> Result<String> {
        let change = self.values.get(1).map(|modded| {
            Vec::from_iter(self.values[0].iter().zip(modded).map(|(before, after)| changes(before, after)))
        });
        let panels = Vec::from_iter(self.values.iter().chain(&change));
        let marks = |(moments, colour): (&&Vec<Vec<f64>>, u32)| {
            let all = Vec::from_iter(moments.iter().map(|values| percentiles(values)));
            let band = |edges: [usize; 2]| {
                Mark::Band(colour, all.iter().map(|at| at.map(|at| edges.map(|edge| at[edge]))).collect())
            };
            [band([0, 4]), band([1, 3]), Mark::Line(colour, all.iter().map(|at| at.map(|at| at[2])).collect())]
        };
        let marks = Vec::from_iter(panels.iter().zip(COLOURS).map(marks));
        let (mut plots, mut rows, mut note) = (String::new(), Vec::new(), String::new());
        for (index, caption) in GAMES.into_iter().chain(["The change in each seed"]).enumerate().take(panels.len()) {
            let on_one_scale = if index < 2 { &marks[..self.values.len()] } else { &marks[2..] };
            plots +=
                &figure(caption, &plot::draw(times, &marks[index], plot::range_of(on_one_scale.iter().flatten()), "")?);
            let (last, shown) = (&panels[index][times.0.len() - 1], if index < 2 { number } else { signed });
            let Some([least, low, median, high, most]) = percentiles(last).map(|all| all.map(shown)) else { continue };
            let (half, most) = (format!("{low} to {high}"), format!("{least} to {most}"));
            let mean = shown(mean(last)) + &if index < 2 { String::new() } else { format!(", {}", verdict(last)) };
            rows.push(vec![caption.into(), median, half, most, mean]);
            if last.iter().any(|value| value.is_nan()) {
                note = " Seeds that lack this item are left out.".into();
            }
        }
        Ok(format!(
            "<div class=\"plots\">\n{plots}</div>\n<p class=\"note\">The line is the median. Half of the seeds lie in \
             the dark band, and 90% in the light one.{note}</p>\n{}",
            table(&["At the end", "Median", "Half of the seeds", "90% of the seeds", "Mean"], &rows)
        ))
    }

    /// The share of seeds that have each value, over time and at the end.
    fn shares(&self, times: &Times) -> Result<String> {
        let last = times.0.len() - 1;
        // The commonest at the end come first, and then the commonest before it.
        let mut counts = vec![[0usize; 2]; self.categories.len()];
        for (moment, values) in self.values.iter().flat_map(|moments| moments.iter().enumerate()) {
            let known = values.iter().filter(|value| !value.is_nan());
            known.for_each(|&category| counts[category as usize][usize::from(moment != last)] += 1);
        }
        let mut ranked = Vec::from_iter(self.categories.iter().map(|(name, &index)| (name, index)));
        ranked.sort_by_key(|&(name, index)| (std::cmp::Reverse(counts[index]), name));

        let (mut colours, mut rows) = (COLOURS.into_iter(), Vec::new());
        let mut lines = Vec::from_iter(self.values.iter().map(|_| Vec::new()));
        for &(name, category) in ranked.iter().take(MOST_CATEGORIES) {
            let has_it = |values: &Vec<f64>| Vec::from_iter(values.iter().map(|&it| f64::from(it == category as f64)));
            let colour = if matches!(&**name, "none" | "false") { Some(GREY) } else { colours.next() };
            let paint = colour.map_or("transparent".into(), |colour| format!("#{colour:06X}"));
            let mut row = vec![format!("<i style=\"background:{paint}\"></i>{}", escaped(name))];
            for (moments, lines) in self.values.iter().zip(&mut lines) {
                let shares = Vec::from_iter(moments.iter().map(|values| Some(percent(mean(&has_it(values))))));
                let (share, paint) = (shares[last].unwrap_or(0.0), colour.unwrap_or(GREY));
                row.push(format!("<i style=\"background:#{paint:06X};width:{}px\"></i>{share}%", share * 2.0));
                lines.extend(colour.map(|colour| Mark::Line(colour, shares)));
            }
            if let [game, modded] = &self.values[..] {
                let changes = changes(&has_it(&game[last]), &has_it(&modded[last]));
                row.push(format!("{} points, {}", signed(percent(mean(&changes))), verdict(&changes)));
            }
            rows.push(row);
        }
        let top = plot::range_of(lines.iter().flatten()).end.min(104.0);
        let plots =
            lines.iter().zip(GAMES).map(|(lines, game)| Ok(figure(game, &plot::draw(times, lines, 0.0..top, "%")?)));
        let heads = ["Share of seeds at the end", GAMES[0], GAMES[1], "Change"];
        let rest = match ranked.len().saturating_sub(MOST_CATEGORIES) {
            0 => String::new(),
            count => format!("<p>{count} rarer values are not shown.</p>\n"),
        };
        let (plots, table) = (plots.collect::<Result<String>>()?, table(&heads[..self.values.len() * 2], &rows));
        Ok(format!("<div class=\"plots\">\n{plots}</div>\n{table}{rest}"))
    }
}

//! `default.map`, in which Paradox's maps list their seas and lakes.

use std::ops::Range;

use super::cells::{decode, quote};
use super::report::Report;
use crate::base::text::TextFile;
use crate::base::{Encoding, NamedBytes};
use crate::map::{Colour, Map, ProvinceField, ProvinceId, WATER};

const KEYS: [&str; 5] = ["sea_starts", "sea_zones", "impassable_seas", "lakes", "river_provinces"];

/// A word, a quoted text or one of `={}`, and where it stands.
type Token<'a> = (&'a str, Range<usize>);

fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let is_gap = |letter: char| letter.is_whitespace() || matches!(letter, ',' | ';' | '\u{1A}');
    let mut at = 0;
    let all = std::iter::from_fn(move || {
        let rest = text[at..].trim_start_matches(is_gap);
        let length = match rest.chars().next()? {
            '=' | '{' | '}' => Some(1),
            '#' => rest.find(['\r', '\n']),
            '"' => rest[1..].find(['"', '\r', '\n']).map(|end| end + 2),
            _ => rest.find(|letter| is_gap(letter) || "={}#".contains(letter)),
        };
        let (start, length) = (text.len() - rest.len(), length.unwrap_or(rest.len()));
        at = start + length;
        Some((&rest[..length], start..at))
    });
    all.filter(|(token, _)| !token.starts_with('#'))
}

/// Gives the listed provinces the water flag. Every other setting of the file is passed over.
pub fn read(map: &mut Map, file: &NamedBytes, encoding: Option<Encoding>, report: &mut Report) {
    let Some(file) = decode(file, encoding, report) else { return };
    let (mut tokens, mut depth) = (tokens(file.text()), 0usize);
    // Where each range of province indexes starts and ends, so that many long ranges still cost one pass.
    let mut steps = vec![0i64; map.province_count() + 1];
    while let Some((token, span)) = tokens.next() {
        match token {
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            key if depth == 0 && KEYS.iter().any(|known| known.eq_ignore_ascii_case(key)) => {
                let Some(ranges) = read_setting(key, &mut tokens, map, &file, report) else {
                    let message = format!("write `{key} = {{ 1 2 3 }}`, or `{key} = RANGE {{ 1 3 }}`");
                    return report.error("bad-default-map", || (file.place(span), message));
                };
                for indexes in ranges {
                    steps[indexes.start] += 1;
                    steps[indexes.end] -= 1;
                }
            }
            _ => {}
        }
    }
    let mut covering = 0;
    for (index, step) in steps.into_iter().enumerate().take(map.province_count()) {
        covering += step;
        if covering > 0 {
            map.provinces.put(ProvinceField::Flags, index, (map.province_flags()[index] | WATER).into());
        }
    }
}

/// The province indexes that the tokens after a key list. None if they are no list.
fn read_setting<'a>(
    key: &str,
    tokens: &mut impl Iterator<Item = Token<'a>>,
    map: &Map,
    file: &TextFile<'_>,
    report: &mut Report,
) -> Option<Vec<Range<usize>>> {
    let mut setting = Vec::new();
    tokens.find(|token| {
        setting.push(token.clone());
        token.0 == "}"
    })?;
    let (form, items) = match &setting[..setting.len() - 1] {
        [("=", _), ("{", _), items @ ..] => (String::new(), items),
        [("=", _), (form, _), ("{", _), items @ ..] => (form.to_ascii_uppercase(), items),
        _ => return None,
    };
    let ids = map.province_ids();
    let between = |first: ProvinceId, last: ProvinceId| {
        ids.partition_point(|&id| id < first)..ids.partition_point(|&id| id <= last)
    };
    // Crusader Kings II writes a range of seas without the word `RANGE`.
    if form == "RANGE" || form.is_empty() && items.len() == 2 && key.eq_ignore_ascii_case("sea_zones") {
        let [(first, _), (last, _)] = items else { return None };
        let (first, last) = (first.parse().ok()?, last.parse().ok()?);
        return (first <= last).then(|| vec![between(first, last)]);
    } else if !["", "LIST"].contains(&&*form) {
        return None;
    }
    let (mut ranges, colours) = (Vec::new(), std::cell::LazyCell::new(|| map.provinces_by_colour()));
    for (item, span) in items {
        let id = match Colour::from_paradox(item.trim_matches('"')) {
            Some(colour) => colours.get(&colour).copied(),
            None => Some(item.trim_matches('"').parse().ok()?),
        };
        match id.map(|id| between(id, id)).filter(|found| !found.is_empty()) {
            Some(found) => ranges.push(found),
            None => report.warn("unknown-province", || {
                (file.place(span.clone()), format!("the map has no province {}", quote(item)))
            }),
        }
    }
    Some(ranges)
}

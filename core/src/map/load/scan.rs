//! From runs of colour to provinces and the borders between them.

use std::fmt;

use foldhash::{HashMap, HashSet};

use super::definitions::describe;
use crate::base::Result;
use crate::map::image::Runs;
use crate::map::{Colour, limits};

/// A colour of the image that the legend lacks.
pub struct Stray {
    colour: Colour,
    first_pixel: [u32; 2],
    area: u32,
}

impl fmt::Display for Stray {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { colour, first_pixel: [x, y], area } = self;
        write!(out, "the colour {} of pixel ({x}, {y})", describe(*colour))?;
        if *area > 1 { write!(out, " and {} more", area - 1) } else { Ok(()) }
    }
}

/// Replaces each colour by its number in `legend`, or by 0. Returns the unknown colours in reading order.
pub fn apply_legend(runs: &mut Runs, legend: impl Iterator<Item = (Colour, u32)>) -> Vec<Stray> {
    let legend: HashMap<Colour, u32> = legend.collect();
    let (mut strays, mut stray_indexes) = (Vec::new(), HashMap::default());
    runs.convert(|run, y| {
        let colour = Colour(run.value);
        legend.get(&colour).copied().unwrap_or_else(|| {
            let index = *stray_indexes.entry(colour).or_insert_with(|| {
                strays.push(Stray { colour, first_pixel: [run.start, y], area: 0 });
                strays.len() - 1
            });
            strays[index].area += run.end - run.start;
            0
        })
    });
    strays
}

/// Numbers the colours from 1 as they are first met, and returns them. `None`, with the runs half converted,
/// if there are more than `most`.
pub fn number_colours(runs: &mut Runs, most: usize) -> Option<Vec<Colour>> {
    let (mut slots, mut colours) = (HashMap::default(), Vec::new());
    runs.convert(|run, _| {
        if colours.len() > most {
            return 0;
        }
        *slots.entry(run.value).or_insert_with(|| {
            colours.push(Colour(run.value));
            colours.len() as u32
        })
    });
    (colours.len() <= most).then_some(colours)
}

/// The pairs of non-zero values that share a pixel edge, each once as lower and higher, in any order.
pub fn borders(runs: &Runs, expected: usize, wraps: bool) -> Result<impl Iterator<Item = [u32; 2]>> {
    let mut pairs = HashSet::with_capacity_and_hasher(expected, Default::default());
    for y in 0..runs.height() {
        let mut add = |a: u32, b: u32| {
            if a != b && a.min(b) != 0 {
                pairs.insert(u64::from(a.min(b)) << 32 | u64::from(a.max(b)));
            }
        };
        let row = runs.parts(y).1;
        match y {
            0 => row.windows(2).for_each(|pair| add(pair[0], pair[1])),
            _ => new_contacts(runs.parts(y), runs.parts(y - 1), &mut add),
        }
        if wraps {
            add(row[0], row[row.len() - 1]);
        }
        limits::check(pairs.len() * 2, limits::EDGES, "edges")?;
    }
    Ok(pairs.into_iter().map(|key| [(key >> 32) as u32, key as u32]))
}

/// Reports the values that touch within a row or across its top, except where a border merely goes on
/// from the row above, as nearly all do.
fn new_contacts(
    (ends, values): (&[u16], &[u32]),
    (ends_above, above): (&[u16], &[u32]),
    mut add: impl FnMut(u32, u32),
) {
    let (mut at, mut at_above) = (0, 0);
    loop {
        add(values[at], above[at_above]);
        while let ([left, right, ..], [left_above, right_above, ..]) = (&values[at..], &above[at_above..])
            && (left, right) == (left_above, right_above)
            && ends[at] < ends_above[at_above + 1]
            && ends_above[at_above] < ends[at + 1]
        {
            (at, at_above) = (at + 1, at_above + 1);
        }
        let (end, end_above) = (ends[at], ends_above[at_above]);
        if end <= end_above {
            let Some(&next) = values.get(at + 1) else { return };
            add(values[at], next);
            at += 1;
        }
        at_above += usize::from(end_above <= end);
    }
}

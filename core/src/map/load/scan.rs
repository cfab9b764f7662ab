//! From runs of colour to provinces and the borders between them.

use std::fmt;

use foldhash::{HashMap, HashSet};

use super::definitions::describe;
use crate::base::Result;
use crate::map::image::Runs;
use crate::map::{Colour, limits};

/// A colour that means nothing.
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

/// Replaces each colour by its number in `legend`, or by 0. Returns the latter as they were first met.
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

/// Numbers the colours from 1 as they are first met, and returns them. `None`, with the runs spoilt,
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

/// The pairs of non-zero values that share a pixel edge, each once as lower and higher, ascending.
pub fn borders(runs: &Runs, wraps: bool) -> Result<Vec<[u32; 2]>> {
    let mut pairs = Pairs { recent: vec![0; RECENT], all: HashSet::default() };
    for y in 0..runs.height() {
        let row = runs.values(y);
        row.windows(2).for_each(|pair| pairs.add(pair[0], pair[1]));
        if wraps {
            pairs.add(row[0], row[row.len() - 1]);
        }
        if y > 0 {
            runs.overlay(y, runs, y - 1, |here, above, _| pairs.add(here, above));
        }
        limits::check(pairs.all.len() * 2, limits::EDGES, "edges")?;
    }
    let mut keys: Vec<u64> = pairs.all.into_iter().collect();
    keys.sort_unstable();
    let pairs = keys.into_iter().map(|key| [(key >> 32) as u32, key as u32]);
    Ok(pairs.filter(|&[low, high]| low != 0 && low != high).collect())
}

const RECENT: usize = 1 << 12;

/// A border comes up again on every row that it crosses, so a small cache answers nearly every time.
/// It takes a value paired with itself as well, which costs less than a branch that cannot be predicted.
struct Pairs {
    recent: Vec<u64>,
    all: HashSet<u64>,
}

impl Pairs {
    #[inline]
    fn add(&mut self, a: u32, b: u32) {
        let key = if a == b { 0 } else { u64::from(a.min(b)) << 32 | u64::from(a.max(b)) };
        let slot = &mut self.recent[(key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - RECENT.ilog2())) as usize];
        if *slot != key {
            *slot = key;
            self.all.insert(key);
        }
    }
}

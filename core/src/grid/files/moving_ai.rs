//! A `.map` of the MovingAI benchmarks: the lines `type`, `height`, `width` and `map`, and then a letter for each cell.

use foldhash::HashMap;

use super::{Fault, GridOptions, Legend};
use crate::base::text::TextFile;
use crate::base::{Fixed, Place};
use crate::grid::{BLOCKED, Costs, Layout};

pub fn has_header(text: &str) -> bool {
    let mut words = text.split_whitespace();
    ["type", "octile"].iter().all(|wanted| words.next().is_some_and(|word| word.eq_ignore_ascii_case(wanted)))
}

pub fn read(file: &TextFile<'_>, options: &GridOptions, legend: Option<&Legend>) -> Result<Costs, Fault> {
    let place = |part: &str| {
        let start = part.as_ptr().addr() - file.text().as_ptr().addr();
        file.place(start..start + part.len())
    };
    let whole = |message: String| Fault::new("bad-grid", Place::file(file.name()), message);
    let mut lines =
        file.text().trim_end_matches('\u{1A}').split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty());
    let (mut width, mut height) = (None, None);
    for line in lines.by_ref().take_while(|line| !line.eq_ignore_ascii_case("map")) {
        let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match (key.to_ascii_lowercase().as_str(), value.trim().parse::<u32>()) {
            ("width", Ok(size)) => width = Some(size),
            ("height", Ok(size)) => height = Some(size),
            ("type", _) => {}
            _ if key.starts_with('#') => {}
            _ => {
                return Err(Fault::new(
                    "bad-grid",
                    place(line),
                    "expected `type octile`, `height N`, `width N` or `map`",
                ));
            }
        }
    }
    let (width, height) =
        width.zip(height).ok_or_else(|| whole("the header needs both `height N` and `width N`".into()))?;
    let options = GridOptions { layout: options.layout.or(Some(Layout::Square8)), ..options.clone() };
    let shape = options.shape(width, height).map_err(|cause| Fault::of_size(Place::file(file.name()), &cause))?;

    let (mut cells, mut known) = (Vec::new(), HashMap::default());
    for y in 0..height {
        let line = lines.next().ok_or_else(|| whole(format!("the map ends after {y} of its {height} rows")))?;
        if line.chars().count() != width as usize {
            let message = format!("this row has {} cells, but the width is {width}", line.chars().count());
            return Err(Fault::new("bad-grid", place(line), message));
        }
        for letter in line.matches(|_| true) {
            let Some(cost) = *known.entry(letter).or_insert_with(|| price(letter, legend)) else {
                let known = if legend.is_some() { "the legend's letters" } else { "`.GS`, which are open, or `@OTW`" };
                return Err(Fault::new(
                    "bad-cost",
                    place(letter),
                    format!("`{}` is none of {known}", letter.escape_debug()),
                ));
            };
            cells.push(cost);
        }
    }
    if let Some(line) = lines.next() {
        return Err(Fault::new("bad-grid", place(line), format!("this row is past the height of {height}")));
    }
    let mut costs = Costs::new(shape, Fixed::ONE);
    costs.fill(&cells);
    Ok(costs)
}

fn price(letter: &str, legend: Option<&Legend>) -> Option<Fixed> {
    match (legend, letter.to_ascii_uppercase().as_str()) {
        (Some(legend), _) => legend.get(letter),
        (None, "." | "G" | "S") => Some(Fixed::ONE),
        (None, "@" | "O" | "T" | "W") => Some(BLOCKED),
        (None, _) => None,
    }
}

//! Grids from files: a PNG, a CSV, or a map of the MovingAI benchmarks.

mod image;
mod moving_ai;
mod sheet;

use foldhash::HashMap;

use super::{Costs, Layout, Shape};
use crate::base::names::fold;
use crate::base::text::TextFile;
use crate::base::{Diagnostic, Diagnostics, Encoding, Error, ErrorKind, Fixed, Place, Result};
use crate::refuse;

/// The most bytes in a grid's text file. Splitting one into cells takes many times its size.
pub const MOST_TEXT_BYTES: usize = 1 << 25;

/// How a grid is made, or read from a file.
#[derive(Clone, Debug, Default)]
pub struct GridOptions {
    /// By default squares with 4 neighbours, or with 8 for a MovingAI map.
    pub layout: Option<Layout>,
    /// Whether x wraps, and whether y does.
    pub wraps: [bool; 2],
    /// The cost of each colour, cell or letter of a file. If there is any entry, nothing else may be in the file.
    pub legend: Vec<(String, Fixed)>,
    /// The encoding of a text file.
    pub encoding: Encoding,
}

impl GridOptions {
    /// The shape of a grid of this size.
    pub fn shape(&self, width: u32, height: u32) -> Result<Shape> {
        Shape::new(width, height, self.layout.unwrap_or_default())?.wrapping(self.wraps[0], self.wraps[1])
    }
}

/// Why a file was refused, and where.
struct Fault(Box<Diagnostic>, ErrorKind);

impl Fault {
    fn new(code: &'static str, place: Place, message: impl Into<String>) -> Self {
        Box::new(Diagnostic::error(code, place, message)).into()
    }

    /// A size that no grid can have.
    fn of_size(place: Place, cause: &Error) -> Self {
        match cause.kind() {
            ErrorKind::LimitExceeded => Self(Self::new("limit-exceeded", place, cause.message()).0, cause.kind()),
            _ => Self::new("bad-grid", place, cause.message()),
        }
    }
}

impl From<Box<Diagnostic>> for Fault {
    fn from(diagnostic: Box<Diagnostic>) -> Self {
        Self(diagnostic, ErrorKind::BadData)
    }
}

/// Costs by folded key. Numbers match by value.
struct Legend(HashMap<String, Fixed>);

impl Legend {
    fn new<'a>(entries: impl IntoIterator<Item = (&'a str, Fixed)>) -> Result<Self> {
        let mut costs = HashMap::default();
        for (key, cost) in entries {
            if costs.insert(Self::key(key), cost).is_some_and(|other| other != cost) {
                refuse!(InvalidArgument, "the legend gives `{key}` two costs; letter case does not count");
            }
        }
        Ok(Self(costs))
    }

    fn key(text: &str) -> String {
        let number = text.trim().parse::<Fixed>().ok();
        number.map_or_else(|| fold(text.trim()).into(), |number| number.to_string())
    }

    fn get(&self, text: &str) -> Option<Fixed> {
        self.0.get(&Self::key(text)).copied()
    }
}

impl Costs {
    /// Reads a PNG, a CSV or a MovingAI map, which it tells apart by content. It stops at the first fault.
    pub fn load(name: &str, bytes: &[u8], options: &GridOptions, found: &mut Diagnostics) -> Result<Self> {
        let legend = Legend::new(options.legend.iter().map(|(key, cost)| (key.as_str(), *cost)))?;
        read(name, bytes, options, Some(&legend).filter(|legend| !legend.0.is_empty())).map_err(
            |Fault(diagnostic, kind)| {
                let refusal = Error::new(kind, diagnostic.to_string());
                found.push(*diagnostic);
                refusal
            },
        )
    }
}

fn read(name: &str, bytes: &[u8], options: &GridOptions, legend: Option<&Legend>) -> Result<Costs, Fault> {
    let has_extension =
        |wanted: &str| name.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case(wanted));
    if bytes.starts_with(b"\x89PNG") || has_extension("png") {
        return image::read(name, bytes, options, legend);
    } else if bytes.len() > MOST_TEXT_BYTES {
        let cause = crate::error!(LimitExceeded, "a grid's text has at most {MOST_TEXT_BYTES} bytes; use a PNG");
        return Err(Fault::of_size(Place::file(name), &cause));
    }
    let file = TextFile::decode(name, bytes, options.encoding, "with the grid's option `encoding`")?;
    if has_extension("map") || moving_ai::has_header(file.text()) {
        moving_ai::read(&file, options, legend)
    } else {
        sheet::read(&file, options, legend)
    }
}

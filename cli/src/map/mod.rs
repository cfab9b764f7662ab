//! The command for maps.

mod summary;

use std::path::PathBuf;

use keel_core::base::{Encoding, Result};
use keel_core::map::{Map, MapOptions};

use crate::console::Console;
use crate::knowledge::Sources;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check a map and print a summary of it
    Map {
        #[command(flatten)]
        map: MapArguments,
        /// Print one line `a b kind` per pair of adjacent provinces, with a < b, ascending
        #[arg(long)]
        edges: bool,
    },
}

/// Where a map is and how it is built, for every command that takes one.
#[derive(clap::Args)]
pub struct MapArguments {
    /// A folder with provinces.png or .bmp, one such image, or a list of one-way edges `from,to,cost`
    #[arg(value_name = "MAP")]
    pub path: PathBuf,
    /// Let the right edge of the image meet the left
    #[arg(long)]
    pub wrap: bool,
    /// Read the map's text files, and any queries, in this encoding, such as windows-1252
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<Encoding>,
    /// Take terrains, countries and owners from this source of data; may be repeated
    #[arg(long, value_name = "SRC")]
    pub data: Vec<PathBuf>,
}

impl MapArguments {
    /// Loads the map, and prints its diagnostics.
    pub fn open(&self, console: &mut Console) -> Result<Map> {
        let sources = Some(self.data.clone()).filter(|paths| !paths.is_empty()).map(Sources::from);
        let knowledge = sources.map(|sources| sources.load(console)).transpose()?.map(Into::into);
        let options = MapOptions { wrap: self.wrap, encoding: self.encoding, knowledge, ..MapOptions::default() };
        let files = keel_files::read_map(crate::input::existing(&self.path)?)?;
        console.diagnose(|found| Map::load(&files, &options, found))
    }
}

impl Command {
    pub fn run(self, console: &mut Console) -> Result<()> {
        let Self::Map { map, edges } = self;
        let map = map.open(console)?;
        if edges {
            print_pairs(&map, console)
        } else {
            summary::print(&map, console);
            Ok(())
        }
    }
}

/// Prints each adjacent pair once. If its edges differ in kind, a kind other than `border` is printed.
fn print_pairs(map: &Map, console: &mut Console) -> Result<()> {
    let pair = |edge: keel_core::map::Edge| (edge.from.min(edge.to), edge.from.max(edge.to), edge.kind);
    let mut pairs: Vec<_> = map.edges().map(pair).collect();
    pairs.sort_unstable();
    for edges in pairs.chunk_by(|one, other| (one.0, one.1) == (other.0, other.1)) {
        let (low, high, kind) = edges[edges.len() - 1];
        console.text(&format!("{low} {high} {}", map.adjacency().kind_name(kind)?));
    }
    Ok(())
}

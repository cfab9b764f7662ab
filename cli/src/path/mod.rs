//! The command for paths.

use std::io::{self, Write};
use std::path::PathBuf;

use keel_core::base::{NamedBytes, Result};
use keel_core::map::Query;
use keel_core::path::{Pathfinder, ProfileOptions, Request, Route, Status};
use keel_core::refuse;

use crate::console::Console;
use crate::map::MapArguments;

/// Queries are answered this many at a time, so that memory does not grow with the file.
const BATCH: usize = 1024;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the best route for each query, as `cost id id ...`, or `none`
    Path {
        #[command(flatten)]
        map: MapArguments,
        /// A file with one query `from to` on each line
        #[arg(long, value_name = "FILE")]
        queries: PathBuf,
        /// Multiply each step by the cost of the terrain that it enters, as --data gives it
        #[arg(long, requires = "data")]
        terrain_costs: bool,
    },
}

impl Command {
    pub fn run(self, console: &mut Console) -> Result<()> {
        let Self::Path { map, queries, terrain_costs } = self;
        let file = NamedBytes::new(queries.to_string_lossy(), crate::input::read(&queries)?);
        let (name, encoding) = (&file.name, map.encoding.unwrap_or_default());
        let mut finder = Pathfinder::new(map.open(console)?);
        let queries = console.diagnose(|found| Ok(finder.map.read_queries(&file, encoding, found)))?;
        let profile = finder.add_profile("command", ProfileOptions { terrain_costs, ..ProfileOptions::default() })?;

        let mut routes = Vec::new();
        for batch in queries.chunks(BATCH) {
            routes.resize_with(batch.len(), Route::default);
            finder.find_paths(|index| Request::new(batch[index].from, batch[index].to, profile), &mut routes)?;
            for (query, route) in batch.iter().zip(&routes) {
                if route.status == Status::Overflow {
                    let Query { from, to, line } = query;
                    refuse!(
                        Overflow,
                        "{name}:{line}: the cost from {from} to {to} overflows: it is 2147483648 or more"
                    );
                }
                console.write(|out| print(route, out));
            }
        }
        Ok(())
    }
}

fn print(route: &Route, out: &mut dyn Write) -> io::Result<()> {
    if route.status != Status::Found {
        return writeln!(out, "none");
    }
    write!(out, "{}", format!("{:.6}", route.cost).trim_end_matches('0').trim_end_matches('.'))?;
    route.provinces.iter().try_for_each(|province| write!(out, " {province}"))?;
    writeln!(out)
}

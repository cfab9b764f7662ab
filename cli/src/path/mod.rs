//! The command for paths.

mod grid;

use std::io::{self, Write};
use std::path::PathBuf;

use keel_core::base::{Fixed, NamedBytes, Result};
use keel_core::map::Query;
use keel_core::path::{Pathfinder, ProfileOptions, Request, Route, Status};
use keel_core::refuse;

use crate::console::Console;
use crate::map::MapArguments;

/// Queries are answered this many at a time, so that memory does not grow with the file.
const BATCH: usize = 1024;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the best route for each query, as `cost id id ...`, or `none`. MAP may also be a MovingAI .map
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
        if map.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("map")) && !map.path.is_dir() {
            return grid::run(&map, &file, console);
        }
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
                let found = (route.status == Status::Found).then(|| (route.cost, route.provinces.iter().copied()));
                console.write(|out| print(found, out));
            }
        }
        Ok(())
    }
}

fn print(route: Option<(Fixed, impl Iterator<Item = u32>)>, out: &mut dyn Write) -> io::Result<()> {
    let Some((cost, mut ids)) = route else { return writeln!(out, "none") };
    write!(out, "{}", format!("{cost:.6}").trim_end_matches('0').trim_end_matches('.'))?;
    ids.try_for_each(|id| write!(out, " {id}"))?;
    writeln!(out)
}

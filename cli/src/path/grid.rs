//! Paths on a MovingAI map.

use keel_core::base::{NamedBytes, Result};
use keel_core::grid::{Costs, Grid, GridOptions, Scratch};
use keel_core::map::Query;
use keel_core::refuse;

use crate::console::Console;
use crate::map::MapArguments;

pub fn run(map: &MapArguments, queries: &NamedBytes, console: &mut Console) -> Result<()> {
    if !map.data.is_empty() {
        refuse!(InvalidArgument, "--data gives terrains and countries, which a MovingAI map does not have");
    }
    let (name, bytes) = (map.path.to_string_lossy(), crate::input::read(&map.path)?);
    let encoding = map.encoding.unwrap_or_default();
    let options = GridOptions { wraps: [map.wrap, false], encoding, ..GridOptions::default() };
    let grid = Grid::new(console.diagnose(|found| Costs::load(&name, &bytes, &options, found))?);
    let exists = |id| grid.cell(id).is_ok();
    let queries = console.diagnose(|found| Ok(Query::read_all(queries, encoding, found, "cell", |_| 0, exists)))?;
    let mut scratch = Scratch::default();
    for query in queries {
        let ends = grid.cell(query.from).ok().zip(grid.cell(query.to).ok());
        let path = ends.and_then(|(from, to)| grid.costs().path(&mut scratch, from, to));
        console.write(|out| super::print(path.map(|path| (path.cost, path.cells.iter().map(|cell| cell + 1))), out));
    }
    Ok(())
}

//! Writes the benchmarks' map into a folder, for the Godot benchmark to load as a game would.

use std::path::PathBuf;

use keel_mapgen::{GeneratedMap, Plan};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("run `cargo xtask bench godot`")?);
    let map = GeneratedMap::new(Plan::BENCHMARK)?;
    std::fs::create_dir_all(&folder)?;
    std::fs::write(folder.join("provinces.png"), map.png()?)?;
    std::fs::write(folder.join("definition.csv"), map.definition_csv())?;
    // A byte for each province: its terrain, which is also what that costs.
    Ok(std::fs::write(folder.join("terrain.bin"), &map.terrain)?)
}

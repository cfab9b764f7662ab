//! The benchmark, as an exported game: the release engine is where GDScript is at its fastest.

use anyhow::{Result, ensure};

use super::log::Watch;
use super::project::Project;
use crate::shell::{Run, cargo};

pub fn bench(check: bool) -> Result<()> {
    let project = Project::stage("bench", "bindings/godot/bench")?;
    cargo("run --locked --release --package keel-bench --bin godot --").arg(project.folder.join("map")).run()?;
    project.write("map/.gdignore", "")?;
    let log = project.export()?.arg("--headless").succeeds(300, "DONE")?;
    println!("\nGodot, from GDScript on one thread: Keel, and then its peer");
    log.lines().filter(|line| line.starts_with("  ")).for_each(|line| println!("{line}"));
    ensure!(!(check && log.contains("MISSED")), "a goal was missed");
    Ok(())
}

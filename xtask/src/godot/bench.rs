//! The benchmarks, as an exported game: the release engine is where GDScript is at its fastest.

use anyhow::{Result, ensure};

use super::log::Watch;
use super::project::Project;
use crate::shell::{Run, cargo, root};

/// Runs the part `godot`, `rules` or `games`.
pub fn bench(part: &str, check: bool) -> Result<()> {
    let project = Project::stage("bench", "bindings/godot/bench")?;
    if part == "godot" {
        cargo("run --locked --release --package keel-bench --bin godot --").arg(project.folder.join("map")).run()?;
        project.write("map/.gdignore", "")?;
        project.add_to_settings("[keel]\nexport/paths=PackedStringArray(\"res://map\")")?;
    }
    let log = project.export()?.args(["--headless", "--", part]).arg(root()).succeeds(900, "DONE")?;
    println!("\nGodot, from GDScript on one thread: Keel, and then its peer");
    log.lines().filter(|line| line.starts_with("  ")).for_each(|line| println!("{line}"));
    ensure!(!(check && log.contains("MISSED")), "a goal was missed");
    Ok(())
}

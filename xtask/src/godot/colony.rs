//! The colony sample: its check, and its window.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::log::Watch;
use super::project::Project;
use crate::shell::Run;
use crate::tools;

fn stage(name: &str) -> Result<Project> {
    with_data(Project::stage(name, "examples/colony/godot")?)
}

fn with_data(project: Project) -> Result<Project> {
    for folder in ["data", "seasons"] {
        project.add(format!("examples/colony/{folder}"), folder)?;
    }
    project.import()?;
    Ok(project)
}

/// Runs the check in an exported game. The addon's zip has been unpacked in `home`'s folder `project`.
pub fn play_unpacked(home: PathBuf) -> Result<()> {
    let project = Project::empty(home)?;
    project.add("examples/colony/godot", "")?;
    with_data(project)?.export()?.args(["--headless", "--", "check"]).succeeds(120, "Passed: check")?;
    println!("From the Godot zip, exported: the colony passed.");
    Ok(())
}

pub fn test() -> Result<()> {
    stage("colony")?.headless()?.args(["--", "check"]).succeeds(120, "Passed: check")?;
    println!("The colony's interface, and its match over ENet: passed");
    Ok(())
}

/// Plays with the player's own `user://`, so that a save outlasts the staged project.
pub fn demo() -> Result<()> {
    let project = stage("colony-demo")?;
    println!("The project, for Godot's editor too, is {}", project.folder.display());
    Command::new(tools::godot()?).arg("--path").arg(&project.folder).run()
}

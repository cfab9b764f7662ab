//! The colony sample: its check, and its window.

use std::process::Command;

use anyhow::Result;

use super::log::Watch;
use super::project::Project;
use crate::shell::Run;
use crate::tools;

fn stage(name: &str) -> Result<Project> {
    let project = Project::stage(name, "examples/colony/godot")?;
    for folder in ["data", "seasons"] {
        project.add(format!("examples/colony/{folder}"), folder)?;
    }
    project.import()?;
    Ok(project)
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

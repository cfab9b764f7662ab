//! The sample game in GDScript: its checks, and its window.

use std::process::Command;

use anyhow::{Result, ensure};

use super::log::Watch;
use super::project::Project;
use crate::native::final_hash_line;
use crate::shell::Run;
use crate::tools;

/// Longer than a check's own timeout, so that the check fails first and says what it waited for.
const SECONDS: u64 = 120;

/// The project, with the one set of data that every host plays.
fn stage(name: &str) -> Result<Project> {
    let project = Project::stage(name, "examples/godot")?;
    for folder in ["data", "map", "mods"] {
        project.add(format!("examples/{folder}"), folder)?;
        project.write(&format!("{folder}/.gdignore"), "")?;
    }
    project.import()?;
    Ok(project)
}

/// Runs a script of the game's `checks` folder, and returns its log.
fn check(mut game: Command, name: &str) -> Result<String> {
    game.args(["--headless", "--"]).args(name.split(' ')).succeeds(SECONDS, &format!("Passed: {name}"))
}

fn expect_line(log: &str, wanted: &str) -> Result<()> {
    ensure!(log.lines().any(|line| line == wanted), "{log}\nthe game should have printed `{wanted}`");
    Ok(())
}

pub fn test() -> Result<()> {
    let (project, hash) = (stage("game")?, final_hash_line()?);
    // The export goes first, so that it has to install the mod from its own pack.
    for (place, game) in [("exported", project.export()?), ("in the editor binary", project.godot()?)] {
        expect_line(&check(game, "scripted")?, &hash)?;
        println!("The game, {place}: {hash}");
    }
    check(project.godot()?, "interface")?;
    println!("The game's interface: passed");
    // The host starts the guests, which write to the same log.
    let log = check(project.godot()?, "network host")?;
    ["stayer", "leaver", "outsider"]
        .iter()
        .try_for_each(|part| expect_line(&log, &format!("Passed: network {part}")))?;
    println!("The game's match over ENet: passed");
    Ok(())
}

/// Plays with the player's own `user://`, so that saves and mods outlast the staged project.
pub fn demo() -> Result<()> {
    let project = stage("demo")?;
    println!("The project, for Godot's editor too, is {}", project.folder.display());
    Command::new(tools::godot()?).arg("--path").arg(&project.folder).run()
}

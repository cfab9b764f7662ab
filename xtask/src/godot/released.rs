//! The promises of each release to GDScript: its listing must still be offered, and its clients must print the same.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::log::Watch;
use super::project::Project;
use crate::released::{Mode, Output, hold};
use crate::shell::{Run, copy, keel};

const FOLDER: &str = "godot";
const LISTER: &str = "bindings/godot/tests/listing/list_api.gd";
const LISTING: &str = "api.txt";
/// Each script, and the file that holds what it prints.
const CLIENTS: [(&str, &str); 2] = [("client.gd", "output.txt"), ("saves.gd", "saves.txt")];
/// The files that `saves.gd` leaves in its project when it is told to store.
const SAVES: [&str; 2] = ["game.keelsave", "game.keelreplay"];

/// Written by a release's `keel gen`, and not by hand.
pub const ACCESSORS: &str = "accessors.gd";

pub fn test(mode: &Mode) -> Result<()> {
    hold(mode, &[FOLDER], |release, report| {
        let project = stage(&release.join(FOLDER))?;
        let log = run(&project, &["list_api.gd"])?;
        let offered = marked(&log, "API ").chain(marked(&log, "ALSO ")).flat_map(|line| [line, "\n"]);
        report(Output::listing(&format!("{FOLDER}/{LISTING}"), offered.collect()))?;
        for (script, file) in CLIENTS {
            report(Output::exact(&format!("{FOLDER}/{file}"), output(&project, &[script])?))?;
        }
        Ok(())
    })
}

/// Writes this build's listing, accessors, saves and outputs beside a release's clients.
pub fn store(release: &Path) -> Result<()> {
    let folder = &release.join(FOLDER);
    let mut generate = keel("gen gdscript --name Released")?;
    std::fs::write(folder.join(ACCESSORS), generate.arg(folder.join("data")).read()?)?;
    let project = stage(folder)?;
    let log = run(&project, &["list_api.gd"])?;
    let listing: BTreeSet<_> = marked(&log, "API ").collect();
    std::fs::write(folder.join(LISTING), listing.into_iter().flat_map(|line| [line, "\n"]).collect::<String>())?;
    for (script, file) in CLIENTS {
        std::fs::write(folder.join(file), output(&project, &[script, "--", "store"])?)?;
    }
    SAVES.iter().try_for_each(|file| copy(project.folder.join(file), folder.join(file)))
}

fn stage(folder: &Path) -> Result<Project> {
    let project = Project::stage("released", folder)?;
    project.add(LISTER, "list_api.gd")?;
    // The stored saves lie in the project, and no export is made of it.
    project.write_preset("exclude_filter=\"*\"")?;
    project.import()?;
    Ok(project)
}

fn run(project: &Project, script_and_arguments: &[&str]) -> Result<String> {
    project.headless()?.arg("-s").args(script_and_arguments).succeeds(60, "DONE")
}

fn output(project: &Project, script_and_arguments: &[&str]) -> Result<String> {
    Ok(marked(&run(project, script_and_arguments)?, "> ").flat_map(|line| [line.trim_end(), "\n"]).collect())
}

fn marked<'a>(log: &'a str, mark: &'a str) -> impl Iterator<Item = &'a str> {
    log.lines().filter_map(move |line| line.strip_prefix(mark))
}

//! The promises of each release to GDScript: its listing must still be offered, and its client must print the same.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::log::Watch;
use super::project::Project;
use crate::shell::{Run, cargo};

const FOLDER: &str = "godot";
const LISTER: &str = "bindings/godot/tests/listing/list_api.gd";
const LISTING: &str = "api.txt";
const OUTPUT: &str = "output.txt";

/// Written by a release's `keel gen`, and not by hand.
pub const ACCESSORS: &str = "accessors.gd";

pub fn test() -> Result<()> {
    for release in crate::released::folders()? {
        check(&release.join(FOLDER)).with_context(|| format!("a promise of {} is broken", release.display()))?;
    }
    Ok(())
}

fn check(folder: &Path) -> Result<()> {
    let project = stage(folder)?;
    let listing = std::fs::read_to_string(folder.join(LISTING))?;
    keeps(&listing, &run(&project, "list_api.gd")?)?;
    let (expected, printed) = (std::fs::read_to_string(folder.join(OUTPUT))?, output(&project)?);
    ensure!(expected.lines().eq(printed.lines()), "the client printed\n{printed}\nin place of\n{expected}");
    println!("{}: {} promises and the client's output hold", folder.display(), listing.lines().count());
    Ok(())
}

/// Writes this build's listing, accessors and output beside a release's client.
pub fn store(release: &Path) -> Result<()> {
    let folder = &release.join(FOLDER);
    let mut generate = cargo("run --quiet --locked --package keel-cli -- gen gdscript --name Released");
    std::fs::write(folder.join(ACCESSORS), generate.arg(folder.join("data")).read()?)?;
    let project = stage(folder)?;
    let log = run(&project, "list_api.gd")?;
    let listing: BTreeSet<_> = marked(&log, "API ").collect();
    std::fs::write(folder.join(LISTING), listing.into_iter().flat_map(|line| [line, "\n"]).collect::<String>())?;
    Ok(std::fs::write(folder.join(OUTPUT), output(&project)?)?)
}

fn stage(folder: &Path) -> Result<Project> {
    let project = Project::stage("released", folder)?;
    project.add(LISTER, "list_api.gd")?;
    project.enable_addon()?;
    Ok(project)
}

fn run(project: &Project, script: &str) -> Result<String> {
    project.headless()?.args(["-s", script]).succeeds(60, "DONE")
}

fn output(project: &Project) -> Result<String> {
    Ok(marked(&run(project, "client.gd")?, "> ").flat_map(|line| [line.trim_end(), "\n"]).collect())
}

fn marked<'a>(log: &'a str, mark: &'a str) -> impl Iterator<Item = &'a str> {
    log.lines().filter_map(move |line| line.strip_prefix(mark))
}

fn keeps(listing: &str, log: &str) -> Result<()> {
    ensure!(!listing.is_empty(), "the listing is empty");
    let offered: BTreeSet<_> = marked(log, "API ").chain(marked(log, "ALSO ")).collect();
    let gone: Vec<_> = listing.lines().filter(|line| !offered.contains(line)).collect();
    ensure!(gone.is_empty(), "these are gone or have changed:\n{}", gone.join("\n"));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::keeps;

    #[test]
    fn a_build_may_add_but_not_change() {
        let listing = "Keel func f(a: int) -> int\n";
        assert!(keeps(listing, "API Keel func f(a: int) -> int\nAPI Keel func g() -> int").is_ok());
        assert!(keeps(listing, "ALSO Keel func f(a: int) -> int\nAPI Keel func f(a: int, b: int = 0) -> int").is_ok());
        for log in ["", "API Keel func f(a: float) -> int", "API Keel func f(a: int, b: int) -> int"] {
            assert!(keeps(listing, log).unwrap_err().to_string().ends_with("Keel func f(a: int) -> int"), "{log}");
        }
        assert!(keeps("", "API Keel extends Object").is_err());
    }
}

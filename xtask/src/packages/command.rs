//! The `keel` command, from its archives and from a git URL.

use std::path::Path;

use anyhow::{Result, ensure};

use super::outside::{Outside, check_notices, source_repository, source_target_folder};
use crate::dist::{self, Package};
use crate::native::{COLONY_BY_COMMAND, sample_without_a_host};
use crate::platform::Platform;
use crate::shell::{Run, cargo};

pub fn from_archives() -> Result<()> {
    let (platforms, mut results) = (dist::usual_platforms()?, Vec::new());
    for (archive, platform) in Package::Command.make(&platforms, &dist::folder())?.iter().zip(platforms) {
        let outside = Outside::new()?;
        let folder = outside.unpack(archive, "command")?;
        check_notices(&folder, &["- clap v"])?;
        results.push(work(&outside, platform, &folder)?);
    }
    ensure!(results.iter().all(|result| *result == results[0]), "the platforms' results differ");
    Ok(())
}

pub fn from_git() -> Result<()> {
    let outside = Outside::new()?;
    let mut install = cargo("install --locked --quiet keel-cli --root installed --git");
    install.arg(source_repository()?).arg("--target-dir").arg(source_target_folder());
    install.current_dir(outside.at("")).run()?;
    work(&outside, Platform::host()?, &outside.at("installed/bin")).map(drop)
}

/// Uses the command as a designer would. Returns the resolved data, the map's borders, the colony's hash and a baked file.
fn work(outside: &Outside, platform: Platform, folder: &Path) -> Result<([String; 3], Vec<u8>)> {
    let keel = |arguments: &str| {
        let mut command = outside.command(platform, platform.program(folder.join("keel")))?;
        command.args(arguments.split_whitespace());
        anyhow::Ok(command)
    };
    let sources = "examples/data examples/mods/horse-lords";
    keel(&format!("check {sources} --strict"))?.run()?;
    keel(&format!("bake {sources} -o game.baked"))?.read()?;
    let (data, borders) = (keel(&format!("dump {sources}"))?.read()?, keel("map examples/map --edges")?.read()?);
    ensure!(data.contains("Fenreach Horde"), "{data}\nthe mod was not applied");
    ensure!(keel("dump game.baked")?.read()? == data, "the baked file holds other data than its sources");
    ensure!(borders.lines().any(|line| line.ends_with(" border")), "{borders}\nthe map has no border");

    sample_without_a_host(keel("")?)?;
    let colony = keel(COLONY_BY_COMMAND)?.read()?;

    std::fs::write(outside.at("bad.json"), "{\n  \"Goblin\": {\"$Creature\": {}, \"$inherits\": \"Nobody\"}\n}")?;
    let refusal = keel("check bad.json")?.output()?;
    let said = String::from_utf8_lossy(&refusal.stderr);
    ensure!(refusal.status.code() == Some(1) && said.contains("bad.json:2:"), "{said}\nbad data should exit with 1");
    println!("The command checks, bakes and dumps data, scans a map and plays both samples, on {}.", platform.triple);
    Ok(([data, borders, colony], std::fs::read(outside.at("game.baked"))?))
}

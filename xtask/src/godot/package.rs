//! The manual's scripts and the sample game, run on the addon's zip in a project outside the checkout.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::log::Watch;
use super::project::Project;
use crate::dist::Package;
use crate::docs::{self, Block};
use crate::native::final_hash_line;
use crate::platform::Platform;
use crate::shell::{Run, scratch};
use crate::tools;

/// Plays the sample as an exported game. The zip has been unpacked in `home`'s folder `project`.
pub fn play_unpacked(home: PathBuf) -> Result<()> {
    let (project, hash) = (Project::empty(home)?, final_hash_line()?);
    project.add("examples/godot", "")?;
    for folder in ["data", "map", "mods"] {
        project.add(format!("examples/{folder}"), folder)?;
        project.write(&format!("{folder}/.gdignore"), "")?;
    }
    project.import()?;
    let log = project.export()?.args(["--headless", "--", "scripted"]).succeeds(120, &hash);
    log.map(|_| println!("From the Godot zip, exported. {hash}"))
}

/// Where a block says that it belongs, by a first line such as `# res://economy.gd`.
fn named_path(block: &Block) -> Option<&str> {
    block.code.lines().next()?.trim_start_matches(['#', '/', ' ']).strip_prefix("res://")
}

pub fn run_manual() -> Result<()> {
    let home = std::env::temp_dir().join(format!("keel-manual-{}", std::process::id()));
    let result = Project::empty(home.clone()).and_then(|project| run_blocks(&project));
    std::fs::remove_dir_all(home)?;
    result
}

fn run_blocks(project: &Project) -> Result<()> {
    let zip = Package::Godot.make(&[Platform::host()?], &scratch("godot/package")?)?;
    Command::new(tools::system("unzip", "unzip")?).arg("-q").args(zip).current_dir(&project.folder).run()?;
    project.add("bindings/godot/tests/manual/run_block.gd", "run_block.gd")?;
    project.enable_addon()?;
    for block in docs::blocks("jsonc")? {
        named_path(&block).map(|path| project.write(path, &block.code)).transpose()?;
    }
    let mut scripts = docs::blocks("gdscript")?;
    let path = |block: &Block| named_path(block).map_or_else(|| format!("{}.gd", block.name), str::to_owned);
    scripts.iter().try_for_each(|block| project.write(&path(block), &block.code))?;
    let run = |block: &Block| {
        let log = project
            .headless()?
            .args(["--fixed-fps", "60", "-s", "run_block.gd", "--", &path(block)])
            .succeeds(60, "DONE")?;
        // The comment after a `print` is what it prints.
        let prints = block.code.lines().filter(|line| line.contains("print"));
        for promised in prints.filter_map(|line| Some(line.split_once("  # ")?.1)) {
            ensure!(log.lines().any(|line| line == promised), "{log}\nit never printed `{promised}`");
        }
        Ok(())
    };
    // The quick start gets nothing but the zip and the page.
    let quick_start =
        scripts.iter().position(|block| path(block) == "main.gd").context("no block is `res://main.gd`")?;
    run(&scripts.remove(quick_start)).context("the quick start failed")?;
    project.add("examples/data", "sample/data")?;
    project.add("examples/map", "sample/map")?;
    scripts.iter().try_for_each(|block| run(block).with_context(|| format!("the block {} failed", block.name)))
}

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

const MAIN_SCENE: &str = r#"[gd_scene format=3]
[ext_resource type="Script" path="res://main.gd" id="1"]
[node name="Main" type="Node"]
script = ExtResource("1")
"#;

/// The comment after a `print` is what it prints.
fn prints_its_comments(block: &Block, log: &str) -> Result<()> {
    let prints = block.code.lines().filter(|line| line.contains("print"));
    for promised in prints.filter_map(|line| Some(line.split_once("  # ")?.1)) {
        ensure!(log.lines().any(|line| line == promised), "{log}\nit never printed `{promised}`");
    }
    Ok(())
}

fn run_blocks(project: &Project) -> Result<()> {
    let zip = Package::Godot.make(&[Platform::host()?], &scratch("godot/package")?)?;
    Command::new(tools::system("unzip", "unzip")?).arg("-q").args(zip).current_dir(&project.folder).run()?;
    project.add("bindings/godot/tests/manual/run_block.gd", "run_block.gd")?;
    for block in docs::blocks("jsonc")?.into_iter().chain(docs::blocks("rules")?) {
        named_path(&block).map(|path| project.write(path, &block.code)).transpose()?;
    }
    let mut scripts = docs::blocks("gdscript")?;
    let path = |block: &Block| named_path(block).map_or_else(|| format!("{}.gd", block.name), str::to_owned);
    let write = |block: &Block| project.write(&path(block), &block.code);
    scripts.iter().filter(|block| named_path(block).is_some()).try_for_each(write)?;
    let run = |block: &Block| {
        let mut godot = project.headless()?;
        godot.args(["--fixed-fps", "60", "-s", "run_block.gd", "--", &path(block)]);
        prints_its_comments(block, &godot.succeeds(60, "DONE")?)
    };
    // The quick start gets nothing but the zip and the page. Its export is the first that Godot sees of the project.
    let quick_start =
        scripts.iter().position(|block| path(block) == "main.gd").context("no block is `res://main.gd`")?;
    let quick_start = scripts.remove(quick_start);
    project.write("main.tscn", MAIN_SCENE)?;
    project.add_to_settings("[application]\nrun/main_scene=\"res://main.tscn\"")?;
    let log = project.export()?.args(["--headless", "--fixed-fps", "60", "--quit-after", "120"]).checked(60)?;
    prints_its_comments(&quick_start, &log).context("the exported quick start failed")?;
    run(&quick_start).context("the quick start failed")?;
    scripts.iter().try_for_each(write)?;
    project.add("examples/data", "sample/data")?;
    project.add("examples/map", "sample/map")?;
    project.add("examples/towns", "sample/towns")?;
    scripts.iter().try_for_each(|block| run(block).with_context(|| format!("the block {} failed", block.name)))
}

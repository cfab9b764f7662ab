//! The addon's own tests: the linters, the cases in the editor binary, and an exported game.

use anyhow::{Result, ensure};

use super::log::Watch;
use super::project::Project;
use crate::shell::{Run, files, keel};
use crate::tools;

const TESTS: &str = "bindings/godot/tests";

pub fn lint() -> Result<()> {
    let mut scripts = [files("bindings", &["gd"])?, files("examples", &["gd"])?, files("tests", &["gd"])?].concat();
    scripts.retain(|script| !script.ends_with(super::released::ACCESSORS));
    tools::Linter::Gdformat.command()?.arg("--check").args(&scripts).run()?;
    tools::Linter::Gdlint.command()?.args(&scripts).run()?;
    // The engine itself checks the types, in every project that says so.
    for project in [files("bindings", &["godot"])?, files("examples", &["godot"])?].concat() {
        let typed = std::fs::read_to_string(&project)?.contains("gdscript/warnings/untyped_declaration=2");
        ensure!(typed, "{} must make untyped declarations errors", project.display());
    }
    Ok(())
}

pub fn run_cases() -> Result<()> {
    let project = Project::stage("tests", TESTS)?;
    project.add("examples/data", "sample/data")?;
    project.add("examples/map", "sample/map")?;
    project.add("examples/mods", "sample/mods")?;
    project.write("sample/.gdignore", "")?;
    let mut generate = keel("gen gdscript --name Generated")?;
    project.write(
        "generated.gd",
        generate.args([format!("{TESTS}/data/base"), format!("{TESTS}/data/awkward.json")]).read()?,
    )?;
    project.add("examples/towns", "sample/towns")?;
    project.add("tests/rules/awkward.rules", "sample/awkward.rules")?;
    let mut generate = keel("gen gdscript --name Towns")?;
    project.write("towns.gd", generate.args(["examples/towns", "tests/rules/awkward.rules"]).read()?)?;
    project.import()?;
    // KEEL_GODOT_CASES picks the files whose names hold it.
    let filter = std::env::var("KEEL_GODOT_CASES").unwrap_or_default();
    let log = project.headless()?.args(["--fixed-fps", "60", "--", &filter]).succeeds(120, "PASSED")?;
    log.lines().filter(|line| line.starts_with("PASSED")).for_each(|line| println!("In the editor binary: {line}"));
    project.headless()?.args(["--debug", "-s", "support/debugged.gd"]).succeeds(60, "PASSED")?;
    // The same cases, with their data in a pack and the release engine around them.
    let log = project.export()?.args(["--headless", "--fixed-fps", "60", "--", &filter]).succeeds(120, "PASSED")?;
    log.lines().filter(|line| line.starts_with("PASSED")).for_each(|line| println!("In an exported game: {line}"));
    let log = super::android::run_cases(&project, &filter)?;
    log.lines().filter(|line| line.starts_with("PASSED")).for_each(|line| println!("Started as on Android: {line}"));
    Ok(())
}

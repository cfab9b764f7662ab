//! The authoring classes and the editor's tools: as cases, inside the editor, and through two exports.

use anyhow::{Result, bail, ensure};

use super::log::Watch;
use super::project::Project;

const TESTS: &str = "bindings/godot/editor-tests";

pub fn test() -> Result<()> {
    let project = Project::stage("editor", TESTS)?;
    for file in ["runner.gd", "runner.tscn", "support/case.gd"] {
        project.add(format!("bindings/godot/tests/{file}"), file)?;
    }
    project.add("examples/data", "data")?;
    project.write("data/.gdignore", "")?;
    // The cases load data that only the editor uses. Leave it out of exports, so that it causes no warning.
    project.write_preset("exclude_filter=\"scratch/*\"")?;
    // The editor shows an extension's help only once an earlier run has cached its own.
    project.import()?;
    report("In the editor", &project.headless()?.args(["--editor", "--", "probe"]).succeeds(120, "PASSED")?);
    report("The editor's tools", &project.headless()?.args(["--fixed-fps", "60"]).succeeds(120, "PASSED")?);
    for leftovers in ["scratch", "generated"] {
        std::fs::remove_dir_all(project.folder.join(leftovers))?;
    }
    project.write("data/imp.json", "{\"Imp\":\n{\"$inherits\": \"Ork\"}}")?;
    expect_a_failed_export(&project, "data/imp.json:2:15: error")?;
    std::fs::remove_file(project.folder.join("data/imp.json"))?;
    let settings = std::fs::read_to_string(project.folder.join("project.godot"))?;
    project.write("project.godot", format!("{settings}[keel]\nexport/paths=PackedStringArray(\"res://lost\")\n"))?;
    expect_a_failed_export(&project, "res://lost is listed")?;
    project.write("project.godot", settings)?;
    project.add(format!("{TESTS}/support/exported.gd"), "cases/exported.gd")?;
    project.write("settings/Roster.json", r#"{"heading": "Shipped"}"#)?;
    report(
        "Generated for an export",
        &project.export()?.args(["--headless", "--", "exported"]).succeeds(60, "PASSED")?,
    );
    Ok(())
}

fn report(title: &str, log: &str) {
    log.lines().filter(|line| line.starts_with("PASSED")).for_each(|line| println!("{title}: {line}"));
}

fn expect_a_failed_export(project: &Project, cause: &str) -> Result<()> {
    let Err(failure) = project.export() else { bail!("the export succeeded, and never said `{cause}`") };
    let failure = failure.to_string();
    for words in ["the export is stopped", cause, "exit status: 1"] {
        ensure!(failure.contains(words), "{failure}\nthe failed export never said `{words}`");
    }
    for file in ["game", "game.pck"] {
        ensure!(!project.folder.join("../exported").join(file).exists(), "the failed export left {file} behind");
    }
    Ok(())
}

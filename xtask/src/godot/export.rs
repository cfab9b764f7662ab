//! What an export ships. Each folder of data holds a being of its own name, which is looked for in the pack's bytes.

use anyhow::{Result, bail, ensure};

use super::log::Watch;
use super::project::Project;

const TESTS: &str = "bindings/godot/export-tests";

/// The folders in `res://d`, where Godot sees nothing, that the project declares.
const DECLARED: &str = "property global_constant preloaded_constant chosen_key returned autoloaded relative argument \
    appended looped grown content exported_variable scene overridden listed manifest c_sharp";

/// Those that it mentions in some other way. One ships inside the baked file.
const UNDECLARED: &str = "comment trailing_comment scene_comment c_sharp_comment quoted printed unused_constant \
    other_key other_argument other_variable other_sources excluded excluded_script computed previewed ignored_script baked";

/// Those that only `res://extras` declares.
const EXTRAS: &str = "bonus binary_scene";

/// Data that lies elsewhere, by path. Its being has the name of its file.
const SHIPPED: [&str; 3] = ["loose/partly/public.json", "loose/by_json/godots.json", "d/argument/loaded.names"];
const PRIVATE: [&str; 10] = [
    "loose/partly/secret_loose.json",
    "loose/partly/sheet.csv",
    "loose/previewed_loose/mod.json",
    "d/baked/secret_baked.json",
    "d/listed/secret_listed.txt",
    "d/manifest/drafts/draft.json",
    "d/property/notes.txt",
    "android/build/assets/d/manifest/gradles.json",
    "d/other_game/data/nested.json",
    "../outside/outsider.json",
];

const FILTER: &str =
    r#"exclude_filter="tools/*, *secret_*, res://d/Excluded/*, d/manifest/drafts, loose/partly/sheet.csv""#;

pub fn test() -> Result<()> {
    let project = stage()?;
    project.write_preset(FILTER)?;
    project.import()?;
    project.headless()?.args(["-s", "tools/bake.gd"]).succeeds(60, "DONE")?;

    let previews =
        ["d/previewed, which is only previewed", "previewed_loose, which", "outside, which", "with warnings"];
    let log = expect_pack(&project, "", &format!("{EXTRAS} baked"), &previews)?;
    let lines = [
        "Keel ships res://d/property/beings.json (res://main.gd:9)",
        "Keel ships res://d/manifest/beings.json (its keel.json)",
        "Keel leaves out res://d/baked/secret_baked.json (excluded)",
    ];
    lines.iter().try_for_each(|line| expect(&log, line))?;
    let baked = String::from_utf8_lossy(&std::fs::read(project.folder.join("generated/data.keel"))?).into_owned();
    ensure!(baked.contains(&being("previewed")), "the export did not give the editor its own baked data back");

    let warnings = [
        "res://d/computed loads here, but an exported game would lack it",
        "res://d/excluded loads here, but the export preset excludes it",
        "res://generated/data.keel holds res://d/previewed here",
    ];
    let log = project.headless()?.warns(60, &warnings)?;
    expect(&log, r#"export/paths=PackedStringArray("res://d/listed", "res://d/computed")"#)?;

    // The other ways in which a preset leaves a script or a scene out.
    for mode in [
        "export_filter=\"resources\"\nexport_files=PackedStringArray(\"res://main.tscn\", \"res://paths.gd\")",
        "export_filter=\"exclude\"\nexport_files=PackedStringArray(\"res://extras/bonus.gd\", \"res://extras/binary.scn\")",
        "export_filter=\"customized\"\ncustomized_files={\"res://\": \"keep\", \"res://extras/\": \"remove\"}",
    ] {
        expect_pack(&project, mode, "baked", &previews)?;
    }

    // The line that the warning gives makes a previewed mod ship, even one from outside the project.
    let listed = r#""res://d/previewed", "res://loose/previewed_loose", "res://../outside", "res://d/listed""#;
    project.add_to_settings(&format!("[keel]\nexport/paths=PackedStringArray({listed})"))?;
    expect_pack(&project, "", &format!("{EXTRAS} baked previewed mod outsider"), &[])?;

    // Now the game does not load the baked file, and the editor has nothing but a mod.
    project.add_to_settings("[keel]\nexport/paths=PackedStringArray(\"res://d/listed\")")?;
    project.write("ProjectSettings/Keel.json", r#"{"sources": ["d/previewed"], "bakedFile": "unused.keel"}"#)?;
    let log = expect_pack(&project, "", &format!("{EXTRAS} mod"), &[])?;
    expect(&log, "leaves out res://d/previewed, which is only previewed")?;
    project.add(format!("{TESTS}/ProjectSettings"), "ProjectSettings")?;

    project.add_to_settings("[keel]\nexport/paths=PackedStringArray(\"res://by_hand.keel\")")?;
    expect_refusal(&project, FILTER, "res://by_hand.keel holds res://d/baked/secret_baked.json")?;
    project.add_to_settings("[keel]\nexport/paths=PackedStringArray()")?;
    expect_refusal(&project, "exclude_filter=\"d/*\"", "res://generated/data.keel would be empty")?;
    println!("Exports ship what is declared, and nothing else");
    Ok(())
}

fn being(name: &str) -> String {
    format!("Only_{name}_has_this")
}

fn stem(path: &str) -> &str {
    path.rsplit(['/', '.']).nth(1).unwrap_or(path)
}

fn stage() -> Result<Project> {
    let project = Project::stage("export", TESTS)?;
    let json = |name: &str| format!(r#"{{"{}": {{"$Thing": {{"Size": 1}}}}}}"#, being(name));
    for name in [DECLARED, UNDECLARED, EXTRAS].iter().flat_map(|names| names.split_whitespace()) {
        project.write(&format!("d/{name}/beings.json"), json(name))?;
    }
    for path in SHIPPED.iter().chain(&PRIVATE) {
        let sheet = format!("$key,en\n{},{0}\n", being(stem(path)));
        project.write(path, if path.ends_with(".csv") { sheet } else { json(stem(path)) })?;
    }
    for folder in ["d/manifest", "d/previewed", "android/build/assets/d/manifest", "d/other_game/data"] {
        project.write(&format!("{folder}/keel.json"), "{}")?;
    }
    for empty in ["d/.gdignore", "android/build/.gdignore", "d/other_game/project.godot"] {
        project.write(empty, "")?;
    }
    project.write("d/old.gd", "var old = KeelKnowledge.load(\"res://d/ignored_script\")")?;
    let c_sharp = r#"class Game { const string Data = "res://d/c_sharp";
        void Go() { GetNode("KeelRuntime").Set("sources", new[] { Data /* , "res://d/c_sharp_comment" */ }); } }"#;
    project.write("Game.cs", c_sharp)?;
    Ok(project)
}

fn expect(log: &str, words: &str) -> Result<()> {
    ensure!(log.contains(words), "{log}\nGodot never said `{words}`");
    Ok(())
}

/// Exports a pack, which must hold the declared data and `extras`, and no other. Returns the log.
fn expect_pack(project: &Project, mode: &str, extras: &str, warnings: &[&str]) -> Result<String> {
    let pack = project.folder.join("../game.pck");
    project.write_preset(&format!("{mode}\n{FILTER}"))?;
    let mut export = project.headless()?;
    let log = export.args(["--export-pack", "Game"]).arg(&pack).warns(120, warnings)?;
    // The translations that Godot makes of a sheet are compressed, so they are looked for by name.
    expect(&log, "Storing File: res://loose/partly/public.json")?;
    ensure!(
        !log.contains("Storing File: res://loose/partly/sheet"),
        "{log}\nthe excluded sheet ships as a translation"
    );

    let bytes = String::from_utf8_lossy(&std::fs::read(pack)?).into_owned();
    let mut wanted: Vec<_> = DECLARED.split_whitespace().chain(extras.split_whitespace()).collect();
    wanted.extend(SHIPPED.map(stem));
    // Godot ships that one as a resource, unless only the selected ones go.
    wanted.retain(|&name| name != "godots" || !mode.contains("\"resources\""));
    let folders = [DECLARED, UNDECLARED, EXTRAS].into_iter().flat_map(str::split_whitespace);
    let names = folders.chain(SHIPPED.map(stem)).chain(PRIVATE.map(stem));
    let (lacking, leaked): (Vec<_>, Vec<_>) = names
        .filter(|name| bytes.contains(&being(name)) != wanted.contains(name))
        .partition(|name| wanted.contains(name));
    ensure!(
        lacking.is_empty() && leaked.is_empty(),
        "{log}\nwith {mode}\nthe pack lacks {lacking:?}, and leaks {leaked:?}"
    );
    Ok(log)
}

fn expect_refusal(project: &Project, filter: &str, cause: &str) -> Result<()> {
    let pack = project.folder.join("../refused.pck");
    project.write_preset(filter)?;
    let Err(failure) = project.headless()?.args(["--export-pack", "Game"]).arg(&pack).checked(120) else {
        bail!("the export succeeded, and never said `{cause}`")
    };
    [cause, "exit status: 1"].iter().try_for_each(|words| expect(&failure.to_string(), words))?;
    ensure!(!pack.exists(), "the failed export left its pack behind");
    Ok(())
}

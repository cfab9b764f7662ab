//! `keel check`, `dump`, `explain`, `bake` and `gen`, and the manual's examples of them.

mod support;

use serde_json::{Value as Json, json};
use support::{Folder, follow};

impl Folder {
    fn json(&self, line: &str) -> Json {
        let (status, results, diagnostics) = self.run(line);
        assert_eq!(status, 0, "{diagnostics}");
        results.parse().unwrap()
    }
}

#[test]
fn the_guide_shows_what_happens() {
    follow(include_str!("../../docs/data-guide.md"));
}

#[test]
fn the_format_reference_shows_what_happens() {
    follow(include_str!("../../docs/data-format.md"));
}

#[test]
fn the_exit_status_tells_warnings_errors_and_bad_usage_apart() {
    let folder =
        Folder::with(&[("warn.json", r#"{"X": {"$U": {"R": {"$ref": "Y"}}}}"#), ("bad.json", "{"), ("a.txt", "")]);
    for (line, status, says) in [
        ("check warn.json", 0, "warn.json:1:29: warning"),
        ("check warn.json --strict", 1, "warn.json:1:29: error"),
        ("dump bad.json", 1, "bad.json:1:2: error"),
        ("bake bad.json -o out", 1, "bad.json:1:2: error"),
        ("check a.txt", 1, "not a .json"),
        ("check absent", 2, "no file or folder absent"),
        ("check", 2, "SRC"),
        ("explain warn.json", 2, "--field"),
        ("explain warn.json --field X.Rr", 2, "did you mean `R`?"),
    ] {
        let (found, results, diagnostics) = folder.run(line);
        assert!(found == status && results.is_empty() && diagnostics.contains(says), "{line}: {found} {diagnostics}");
    }
    assert!(!folder.0.path().join("out").exists());
    let record: Json = folder.run("check warn.json --json").2.parse().unwrap();
    assert_eq!((&record["code"], &record["line"], &record["column"]), (&json!("dangling-ref"), &json!(1), &json!(29)));
}

#[test]
fn check_and_bake_also_check_machines_and_calendars() {
    let machine = r#"{"M": {"$Brain": {"StateGroup": {"defaultState": "B", "states": {"A": {}}}}}}"#;
    let folder = Folder::with(&[("m.json", machine), ("c.json", r#"{"C": {"$Time": {"Calendar": {"monhts": []}}}}"#)]);
    for (line, place) in
        [("check m.json", "m.json:1:"), ("bake m.json -o out", "m.json:1:"), ("check c.json", "c.json:1:")]
    {
        let (status, _, diagnostics) = folder.run(line);
        assert!(status == 1 && diagnostics.contains(place), "{line}: {diagnostics}");
    }
}

#[test]
fn every_command_takes_a_baked_file_in_place_of_its_sources() {
    let base = r#"{"P": {"$U": {"S": {"N": 1, "M": 1}}}, "X": {"inherits": "P", "S": {"M": null}}}"#;
    let folder = Folder::with(&[("base/a.json", base), ("mod/a.json", r#"{"P": {"S": {"N": {"$add": 1}}}}"#)]);
    assert_eq!(folder.run("bake base -o base.keel"), (0, String::new(), String::new()));
    for line in [
        "check base",
        "dump base",
        "dump base mod",
        "dump base --hash",
        "explain base mod --field X",
        "gen c base",
        "gen schema base",
    ] {
        let built = folder.run(line);
        assert_eq!((built.0, &built), (0, &folder.run(&line.replace("base", "base.keel"))), "{line}");
    }
    let explained = folder.json("explain base.keel --field X.S.M --json");
    assert_eq!((&explained["value"], &explained["steps"][1]["action"]), (&Json::Null, &json!("unset")));
    let bytes = std::fs::read(folder.0.path().join("base.keel")).unwrap();
    std::fs::write(folder.0.path().join("cut.keel"), &bytes[..bytes.len() - 1]).unwrap();
    let (status, _, diagnostics) = folder.run("dump cut.keel");
    assert!(status == 1 && diagnostics.contains("cut.keel: the baked file is damaged"), "{diagnostics}");
}

#[test]
fn the_json_schema_constrains_what_is_declared() {
    let data = r#"{"$aspects": {"S": {"N": {"type": "int", "min": 1, "default": 2}, "a.b": {"type": "enum", "values": ["Hot"]}}},
        "X": {"$U": {"Free": {"F": 1}}}}"#;
    let folder = Folder::with(&[("a.json", data)]);
    assert_eq!(folder.run("gen schema a.json -o out.json").1, "");
    let schema = folder.json("gen schema a.json");
    assert_eq!(std::fs::read_to_string(folder.0.path().join("out.json")).unwrap().parse::<Json>().unwrap(), schema);
    let aspects = &schema["definitions"]["aspects"]["properties"];
    let declared = &aspects["S"]["anyOf"][0];
    assert_eq!(declared["properties"]["N"]["anyOf"][0], json!({ "type": "integer", "minimum": 1 }));
    assert_eq!(declared["properties"]["N"]["default"], 2);
    assert_eq!(declared["properties"]["a.b"]["anyOf"][0]["pattern"], "^(?:[Hh][Oo][Tt])$");
    assert!(declared["propertyNames"]["pattern"].as_str().unwrap().starts_with(r"^(?:[Nn]|[Aa]\.[Bb]|"));
    assert_eq!(aspects["Free"]["properties"]["F"], json!({ "description": "Not declared; so far int." }));
}

#[test]
fn a_baked_file_keeps_its_warnings_and_a_source_is_never_written_over() {
    let folder = Folder::with(&[("a.json", r#"{"X": {"$U": {"R": {"$ref": "Gone"}}}}"#)]);
    for line in ["bake a.json -o a.json", "gen c a.json -o ./a.json"] {
        let (status, _, diagnostics) = folder.run(line);
        assert!(status == 2 && diagnostics.contains("is one of the sources"), "{diagnostics}");
    }
    assert_eq!(folder.run("bake a.json -o a.kb").0, 0);
    let (status, _, diagnostics) = folder.run("check a.kb --strict");
    assert!(status == 1 && diagnostics.contains("Gone"), "{diagnostics}");
}

#[test]
fn no_spelling_of_a_path_lets_an_output_replace_a_source() {
    let schema = r#"{"$aspects": {"Cost": "int"}}"#;
    let folder = Folder::with(&[
        ("data/schema.json", schema),
        ("data/keel.json", "{}"),
        ("mods/a/b.csv", "id\n"),
        ("out.json", "{}"),
    ]);
    assert_eq!(folder.run("bake data -o base.keel").0, 0);
    let mut lines = vec![
        "gen schema data -o data/schema.json",
        "gen c data/ -o mods/../data/keel.json",
        "bake ./data -o data/schema.json",
        "bake data --mods mods -o mods/a/b.csv",
        "gen c base.keel -o base.keel",
        "bake data -o data/new.json",
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("data", folder.0.path().join("link")).unwrap();
        std::os::unix::fs::symlink("../out.json", folder.0.path().join("data/linked.json")).unwrap();
        lines.extend([
            "gen schema data -o link/schema.json",
            "gen schema link -o data/schema.json",
            "gen schema data -o out.json",
        ]);
    }
    for line in lines {
        let path = folder.0.path().join(line.rsplit(' ').next().unwrap());
        let (before, (status, _, diagnostics)) = (std::fs::read(&path).ok(), folder.run(line));
        assert!(status == 2 && diagnostics.contains("the sources"), "{line}: {diagnostics}");
        assert_eq!(std::fs::read(&path).ok(), before, "{line}");
    }
    for line in ["gen schema data -o data/game.json", "gen c data -o data/game.h", "bake base.keel -o base.keel"] {
        assert_eq!([folder.run(line).0, folder.run(line).0, folder.run("check data --strict").0], [0; 3], "{line}");
    }
}

#[test]
fn a_folder_of_mods_loads_after_the_sources_by_name() {
    let append = |item: u32| format!(r#"{{"X": {{"L": {{"$append": [{item}]}}}}}}"#);
    let folder = Folder::with(&[
        ("base.json", r#"{"X": {"$U": {"L": []}}}"#),
        ("mods/b/x.json", &append(2)),
        ("mods/a/x.json", &append(1)),
        ("mods/.off/x.json", &append(9)),
        ("mods/loose.json", &append(9)),
    ]);
    assert_eq!(folder.json("dump base.json --mods mods")["X"]["L"], json!([1, 2]));
    assert_eq!(folder.run("dump base.json --mods nowhere").0, 2);
}

#[test]
fn a_slip_that_would_change_a_value_or_do_nothing_fails_a_strict_check() {
    for (name, text, said) in [
        ("mod/a.csv", "id,Cost\nAxe,{“$mul”: 2}\n", "mod/a.csv:2"),
        ("mod/a.json", r#"{"Axe": {"Tags": {"append": ["y"]}}}"#, "replaces the list `Tags`"),
        ("mod/a.csv", "id,#REF!\nAxe,1\n", "a formula with no result"),
        ("mod/a.csv", "id;Tint\nAxe;255,128,100\n", "255,128,100"),
        ("mod/a.csv", "id,$concepts,Cost\nBow,Item,1\n\nid,Cost\nAxe,Cheap\n", "starts another table"),
        ("mod/a.txt", "id;Cost\nAxe;2\n", "looks like data"),
    ] {
        let base = ("base/a.json", r#"{"Axe": {"$Item": {}, "Cost": 1, "Tags": ["x"]}}"#);
        let (status, _, told) = Folder::with(&[base, (name, text)]).run("check base mod --strict");
        assert!(status == 1 && told.contains(said), "{text}: {told}");
    }
    let folder = Folder::with(&[("base/a.json", "{}"), ("base/units.ods", "a designer's sheet")]);
    assert!(folder.run("gen c base -o base/units.ods").2.contains("not written over"));
}

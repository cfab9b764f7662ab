//! Keel's own generator.

use keel_core::authoring::MemoryFiles;
use keel_core::authoring::codegen;
use keel_core::authoring::generators::{DataTool, Generators};
use keel_core::base::{Diagnostics, ErrorKind::*, Result};
use keel_core::knowledge::Knowledge;

use crate::generators::registry;
use crate::{assert_refused, json, project, text_of};

const SETTINGS: &str = "ProjectSettings/Keel.json";

fn game(settings: &str) -> MemoryFiles {
    let (orc, guard) = (r#"{"Orc": {"$Unit": {"Cost": 5}}}"#, include_str!("guard.json"));
    project(&[(SETTINGS, settings), ("Data/orc.json", orc), ("Data/guard.json", guard), ("mod.csv", "key,Cost\nOrc,7")])
}

fn build(files: &mut MemoryFiles) -> Result<Generators> {
    let tool = DataTool {
        check: keel_core::fsm::check_machines,
        outline: keel_core::rules::outline,
        code: codegen::c::generate,
    };
    let mut generators = registry([tool.descriptor("Out/Data.bytes", "Out/game.h")]);
    generators.begin(None, false)?;
    assert!(generators.next_step(files, &mut Diagnostics::default())?.is_none());
    Ok(generators)
}

#[test]
fn it_bakes_writes_code_and_publishes_the_names() {
    let mut files = game(r#"{"sources": ["Data", "mod.csv"], "codeName": "Realm", "schemaFile": "Out/schema.json"}"#);
    let generators = build(&mut files).unwrap();
    assert_eq!(generators.changed_files(), ["Out/Data.bytes", "Out/game.h", "Out/schema.json"]);
    let knowledge = Knowledge::open(&files.0["Out/Data.bytes"]).unwrap();
    assert_eq!(knowledge.aspect(knowledge.require_being("Orc").unwrap(), "Cost").unwrap().as_int(), Some(7));
    assert!(text_of(&files, "Out/game.h").contains("Realm"));
    let metadata = generators.metadata(&files, "Keel").unwrap().unwrap();
    assert_eq!(metadata.get("beings"), Some(&json(r#"["Guard", "Orc"]"#)));

    assert!(!generators.is_stale(&files, "Keel").unwrap());
    files.0.insert("mod.csv".into(), b"key,Cost\nOrc,8".into());
    assert_eq!(build(&mut files).unwrap().changed_files(), ["Out/Data.bytes"]);
}

#[test]
fn a_file_has_the_encoding_of_its_manifest_or_else_of_the_settings() {
    let mut files = game(r#"{"sources": ["Data", "mod.csv"], "encoding": "windows-1251"}"#);
    files.0.insert("mod.csv".into(), b"key,Label\nOrc,\xEE\xF0\xEA".into());
    files.0.insert("Data/keel.json".into(), br#"{"$$encoding": "gbk"}"#.into());
    build(&mut files).unwrap();
    let knowledge = Knowledge::open(&files.0["Out/Data.bytes"]).unwrap();
    assert_eq!(knowledge.find_value("Orc.Label").unwrap().as_text(), Some("орк"));
    let tool = DataTool {
        check: keel_core::fsm::check_machines,
        outline: keel_core::rules::outline,
        code: codegen::c::generate,
    };
    let settings = tool.descriptor("", "").settings.unwrap();
    for (path, encoding) in [("Data/deep/a.json", "gbk"), ("mod.csv", "windows-1251")] {
        assert_eq!(DataTool::encoding_of(&files, &settings, path), encoding.parse());
    }
}

#[test]
fn a_project_without_sources_has_nothing_to_bake() {
    assert!(build(&mut project(&[])).unwrap().changed_files().is_empty());
}

#[test]
fn bad_data_stops_the_build_with_the_diagnostic() {
    let machine = |group: &str| format!("{{\"Imp\": {{\"$Brain\": {{\"StateGroup\":\n{group}}}}}}}");
    let unreachable = machine(r#"{"defaultState": "A", "states": {"A": {}, "B": {}}}"#);
    for (settings, data, words) in [
        (r#"{"sources": ["Data"]}"#, r#"{"Imp": {"$inherits": "Ork"}}"#, "Data/imp.json:1:23: error"),
        (r#"{"sources": ["Data"]}"#, &machine(r#"{"defaultState": "B", "states": {"A": {}}}"#), "imp.json:2:18"),
        (r#"{"sources": ["Data"], "strict": true}"#, &unreachable, "imp.json:2:43: error: no transition"),
        (r#"{"sources": ["Data", "Gone"]}"#, "", "Keel.json:1:22: error: there is no file or folder Gone"),
        (r#"{"sources": [5]}"#, "", "Keel.json:1:14: error: a source is the path"),
        (
            r#"{"sources": ["Data"], "schemaFile": "Data/orc.json"}"#,
            "",
            "Keel.json:1:37: error: Data/orc.json would be",
        ),
        (r#"{"sources": ["Data"], "codeFile": "../game.h"}"#, "", "Keel.json:1:35"),
    ] {
        let mut files = game(settings);
        files.0.insert("Data/imp.json".into(), data.into());
        assert_refused(build(&mut files), BadData, words);
        assert!(!files.0.contains_key("Out/Data.bytes"));
    }
}

#[test]
fn its_own_output_among_the_sources_is_replaced_without_a_stamp_and_a_designers_file_is_not() {
    let mut files = game(r#"{"sources": ["Data"], "codeFile": "Data/game.h"}"#);
    build(&mut files).unwrap();
    let forget = |files: &mut MemoryFiles| files.0.retain(|path, _| !path.starts_with("Library"));
    forget(&mut files);
    files.0.insert("Data/imp.json".into(), br#"{"Imp": {"$Unit": {}}}"#.into());
    assert_eq!(build(&mut files).unwrap().changed_files(), ["Data/game.h", "Out/Data.bytes"]);
    forget(&mut files);
    files.0.insert("Data/game.h".into(), b"By hand.".into());
    assert_refused(build(&mut files), AlreadyExists, "Data/game.h is a source of `Keel`");
}

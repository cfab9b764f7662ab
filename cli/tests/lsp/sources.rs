//! Which sources a file is checked with.

use std::path::Path;

use serde_json::{Value, json};

use crate::client::{Editor, uri_of};

const BASE: (&str, &str) = ("data/a.rules", "global { gold: int }");
const FIRST: (&str, &str) = ("mods/first/a.rules", "global { fame => gold }");
const SECOND: (&str, &str) = ("mods/second/a.rules", "global { both => fame + gold + nothing }");

/// The last name in [`SECOND`] is the only unknown one if the other two sources load before it.
#[track_caller]
fn sees_all_three(files: &[(&str, &str)], arguments: &[&str], params: impl Fn(&Path) -> Value) {
    let mut editor = Editor::started(&[&[BASE, FIRST, SECOND], files].concat(), arguments, params);
    editor.type_in(SECOND.0, SECOND.1);
    assert_eq!(editor.faults(), ["mods/second/a.rules:0:31-38 unknown-name"]);
}

fn whole(root: &Path) -> Value {
    json!({ "workspaceFolders": [{ "uri": uri_of(root), "name": "" }] })
}

#[test]
fn arguments_and_settings_name_them() {
    sees_all_three(&[], &["data", "--mods", "mods"], whole);
    sees_all_three(&[], &["./mods/../data/a.rules", "mods/first/", "mods/second", "--stdio"], |_| json!({}));
    let settings = json!({ "sources": ["../data"], "mods": ["."], "encoding": "" });
    sees_all_three(
        &[],
        &[],
        |root| json!({ "rootUri": uri_of(&root.join("mods")), "initializationOptions": settings }),
    );

    let mut editor = Editor::with(&[BASE, FIRST]);
    let mut configure = |sources| {
        editor.notify("workspace/didChangeConfiguration", json!({ "settings": { "keel": { "sources": sources } } }));
        editor.faults()
    };
    assert_eq!(configure(["mods/first", "data"]), ["mods/first/a.rules:0:17-21 unknown-name"]);
    assert_eq!(configure(["data", "mods/first"]), [""; 0]);
    configure(["data", "lost"]);
    assert!(matches!(&editor.heard[..], [only] if only.contains("there is no file or folder")), "{:?}", editor.heard);
}

#[test]
fn an_engines_project_names_them() {
    let godot = r#"{ "sources": ["res://data", "res://mods/first", "res://mods/second"] }"#;
    sees_all_three(&[("ProjectSettings/Keel.json", godot)], &[], whole);
    let unity = r#"{ "strict": false, "sources": ["../data", "../mods/first", "../mods/second",] }"#;
    sees_all_three(&[("Assets/Game.keeldata", unity)], &[], whole);
}

#[test]
fn manifests_name_them_even_if_only_the_mod_is_open() {
    let manifests = [
        ("data/keel.json", r#"{ "name": "Base" }"#),
        ("a/copy/keel.json", r#"{ "name": "First" }"#),
        ("mods/first/keel.json", r#"{ "depends": "base" }"#),
        ("mods/second/keel.json", r#"{ "depends": ["First"], "after": ["Absent"] }"#),
    ];
    sees_all_three(&manifests, &[], whole);
    sees_all_three(&manifests, &[], |root| whole(&root.join("mods/second")));
}

#[test]
fn with_no_manifest_the_rules_show_where_the_game_is() {
    let (rules, data) =
        (("game/rules/a.rules", "global { a => @Red }"), ("game/data/a.csv", "$key,$concepts\nRed,Land"));
    let mut editor =
        Editor::with(&[rules, data, ("package.json", "{ \"name\": 1 }"), ("game/ProjectSettings/Keel.json", "{}")]);
    editor.type_in("package.json", "{ \"name\": ");
    editor.type_in(rules.0, rules.1);
    assert_eq!(editor.faults(), [""; 0]);
    assert_eq!(editor.definition(data.0, "$key,$concepts,Foe\nRed,Land,\nBlue,Land,R¦ed"), "game/data/a.csv:1:0-3");
}

#[test]
fn the_samples_have_no_faults() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("examples");
    let mut editor = Editor::started(&[], &[], |_| whole(&examples));
    for name in ["mods/horse-lords/steppe.rules", "data/units.csv", "colony/seasons/seasons.rules"] {
        let (uri, text) = (uri_of(&examples.join(name)), std::fs::read_to_string(examples.join(name)).unwrap());
        let document = json!({ "uri": uri, "languageId": "keel", "version": 1, "text": text });
        editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }
    assert_eq!((editor.faults(), editor.checked_files()), (Vec::new(), 3));
}

//! `keel save info` and `keel save diff`.

use std::process::Command;
use std::sync::Arc;

use keel_core::base::{Diagnostics, NamedBytes};
use keel_core::knowledge::Pipeline;
use keel_core::runtime::{Runtime, WorldOptions};
use keel_core::table::{ColumnType, Shared, Table, TableRef};
use serde_json::{Value, json};
use tempfile::TempDir;

/// A save and a replay of two days, with that much gold in the last province.
fn files(gold: i64, note: &str) -> Vec<Vec<u8>> {
    let sources = [("keel.json", r#"{"version": "1.2"}"#), ("a.json", r#"{"Pike": {"$Unit": {}}}"#)];
    let sources = sources.map(|(name, json)| NamedBytes::new(name, json)).into();
    let knowledge = Pipeline::new().add_source("base", sources).build(&mut Diagnostics::default()).unwrap();
    let table = TableRef::new(Shared::new(Table::default()));
    table.add_rows(3).unwrap();
    table.write(table.add_column("gold", ColumnType::Int64).unwrap(), None, [1, 2, gold].as_slice().into()).unwrap();

    let (mut runtime, mut files) = (Runtime::new(), Vec::new());
    runtime.start().unwrap();
    let options = WorldOptions { name: "Campaign".into(), knowledge: Some(Arc::new(knowledge)), ..Default::default() };
    let world = runtime.create_world(options).unwrap();
    runtime.world_mut(world).unwrap().adopt("provinces", table.own().unwrap()).unwrap();
    runtime.record(world, b"").unwrap();
    runtime.begin_ticks(world, 48).unwrap();
    while runtime.next_step().is_some() {}
    runtime.save(world, note.as_bytes()).unwrap();
    runtime.end_replay(world).unwrap();
    while runtime.next_step().is_some() {
        files.push(runtime.step_file().unwrap().into());
    }
    files
}

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let (host, guest) = (files(3, "Before the war"), files(4, "\x1b[2J"));
    let all =
        [("host.save", &*host[0]), ("host.replay", &host[1]), ("guest.save", &guest[0]), ("cut.save", &host[0][..500])];
    all.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

fn keel(folder: &TempDir, arguments: &str) -> (i32, String, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_keel")).args(arguments.split(' ')).current_dir(folder).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn the_manual_shows_what_the_commands_print() {
    let (folder, page) = (folder(), include_str!("../../docs/saves.md"));
    let session = page.split("```console\n").nth(1).unwrap().split("```").next().unwrap();
    let examples: Vec<_> = session.split("$ keel ").skip(1).map(|example| example.split_once('\n').unwrap()).collect();
    assert_eq!(examples.len(), 2);
    for (arguments, printed) in examples {
        assert_eq!(keel(&folder, arguments).1, printed);
    }
}

#[test]
fn info_goes_on_past_a_bad_file_and_keeps_a_note_from_driving_the_terminal() {
    let (status, printed, errors) = keel(&folder(), "save info cut.save gone.save guest.save host.replay");
    assert!(status == 2 && errors.contains("cut.save") && errors.contains("cut short") && errors.contains("gone.save"));
    assert!(printed.contains(r"\u{1b}[2J") && !printed.contains('\x1b') && printed.contains("0 to 48"), "{printed}");
}

#[test]
fn diff_exits_with_one_for_a_difference_or_a_bad_file_and_two_for_bad_usage() {
    let folder = folder();
    assert_eq!(keel(&folder, "save diff host.save host.save"), (0, "no difference\n".into(), String::new()));
    let statuses = ["diff host.save guest.save", "diff host.save cut.save", "info cut.save", "diff host.save", "info"];
    assert_eq!(statuses.map(|arguments| keel(&folder, &format!("save {arguments}")).0), [1, 1, 1, 2, 2]);
}

#[test]
fn both_speak_json() {
    let folder = folder();
    let parsed = |arguments| serde_json::from_str::<Value>(&keel(&folder, arguments).1).unwrap();
    let info = parsed("save info host.save --json");
    assert_eq!((&info["tick"], &info["note"]), (&json!(48), &json!("Before the war")));
    assert_eq!(info["mods"], json!([{"name": "base", "version": "1.2"}]));
    let found = json!({"same": false, "part": "provinces", "field": "columns.gold", "index": 2, "row": 3, "tick": null, "left": "3", "right": "4"});
    assert_eq!(parsed("save diff host.save guest.save --json"), found);
    assert_eq!(parsed("save diff host.save host.save --json"), json!({"same": true}));
}

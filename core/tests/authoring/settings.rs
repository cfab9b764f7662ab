//! Settings files.

use keel_core::authoring::json::Json;
use keel_core::authoring::{Delivery, Location, MemoryFiles, Settings};
use keel_core::base::{Diagnostics, ErrorKind::*, Result};

use crate::{assert_refused, at, json, project, text_of};

const PATH: &str = "ProjectSettings/Waves.json";
const DEFAULTS: &str = r#"{"Count": 3, "Origin": {"x": 0, "y": 1}, "Odds": {"Orc": 1}, "Waves": [], "Boss": null}"#;

fn named(name: &str, location: Location) -> Result<Settings> {
    Settings::new(name, location, Delivery::BuildOnly, json(DEFAULTS))
}

fn waves() -> Settings {
    named("Waves", Location::ProjectSettings).unwrap()
}

fn load(settings: &Settings, files: &MemoryFiles) -> Result<Json> {
    settings.load(files, &mut Diagnostics::default())
}

/// The file after a tool that saw `seen` has saved `value`.
fn saved(text: &str, seen: Option<&str>, value: &str) -> String {
    let mut files = project(&[(PATH, text)]);
    let changed = waves().save(&mut files, &json(value), seen.map(json).as_ref(), &mut Diagnostics::default());
    assert_eq!(changed.unwrap(), text_of(&files, PATH) != text);
    text_of(&files, PATH).to_owned()
}

#[test]
fn each_location_gives_defaults_until_it_is_saved() {
    for (location, path) in [
        (Location::ProjectSettings, PATH),
        (Location::ProjectFolder, "Project/Waves/Waves.json"),
        (Location::Asset { folder: "Assets\\Settings/".into() }, "Assets/Settings/Waves.json"),
    ] {
        let (settings, mut files) = (named("Waves", location).unwrap(), project(&[]));
        assert_eq!(load(&settings, &files).unwrap(), json(DEFAULTS));
        let value = json(r#"{"Count": 5, "Origin": {"x": 2}}"#);
        assert!(settings.save(&mut files, &value, None, &mut Diagnostics::default()).unwrap());
        assert_eq!(files, project(&[(path, "{\n  \"Count\": 5,\n  \"Origin\": { \"x\": 2 }\n}\n")]));
        assert_eq!(load(&settings, &files).unwrap(), json(&DEFAULTS.replace('3', "5").replace('0', "2")));
    }
}

#[test]
fn an_asset_is_found_after_a_move() {
    let fresh = || named("Waves", Location::Asset { folder: "Assets".into() }).unwrap();
    let mut files = project(&[("Assets/Waves.json", r#"{"Count": 9}"#)]);
    assert_eq!(fresh().asset_id(&files).unwrap(), None);
    fresh().remember_asset_id(&mut files, "uid://b7").unwrap();
    named("Other", fresh().location().clone()).unwrap().remember_asset_id(&mut files, "uid://c8").unwrap();
    let bytes = files.0.remove("Assets/Waves.json").unwrap();
    files.0.insert("Assets/Moved/Renamed.json".into(), bytes);

    let mut settings = fresh();
    assert_eq!(settings.asset_id(&files).unwrap().unwrap(), "uid://b7");
    settings.set_asset_path(Some("Assets/Moved/Renamed.json")).unwrap();
    assert_eq!(load(&settings, &files).unwrap().get("Count"), Some(&9.into()));
    settings.set_asset_path(None).unwrap();
    assert_eq!(load(&settings, &files).unwrap(), json(DEFAULTS));

    assert_refused(settings.set_asset_path(Some("../Waves.json")), InvalidArgument, "inside");
    assert_refused(settings.remember_asset_id(&mut files, ""), InvalidArgument, "empty");
    assert_refused(waves().asset_id(&files), WrongState, "no asset");
    files.0.insert("ProjectSettings/Keel.AssetIds.json".into(), b"<<<<<<< ours".into());
    assert_refused(settings.remember_asset_id(&mut files, "x"), BadData, "Keel.AssetIds.json:1:1");
}

#[test]
fn unknown_keys_comments_and_spellings_outlive_a_save() {
    let text = "{\r\n\t\"Later\": [1], // Version 2.\r\n\
                \t\"Count\": 3,\r\n\t\"Origin\": { \"x\": 0.123456789, \"z\": 7 }\r\n}";
    let seen = r#"{"Count": 3, "Origin": {"x": 0.12345679}}"#;
    assert_eq!(saved(text, Some(seen), seen), text);
    assert_eq!(saved(text, Some(seen), &seen.replace("3,", "4,")), text.replace("3,", "4,"));
    assert_eq!(saved(text, None, r#"{"Count": 4}"#), text.replace("3,", "4,"));
    assert_eq!(load(&waves(), &project(&[(PATH, text)])).unwrap().get("Later"), Some(&json("[1]")));
}

#[test]
fn unknown_keys_follow_their_item_through_a_list() {
    let text = r#"{"Waves": [{"n": 1, "tag": "a"}, {"n": 2, "tag": "b"}, {"n": 3, "tag": "c"}]}"#;
    let seen = Some(r#"{"Waves": [{"n": 1}, {"n": 2}, {"n": 3}]}"#);
    let after = |value| json(&saved(text, seen, value)).get("Waves").unwrap().to_string();
    assert_eq!(after(r#"{"Waves": [{"n": 3}, {"n": 1}]}"#), r#"[{"n":3,"tag":"c"},{"n":1,"tag":"a"}]"#);
    assert_eq!(after(r#"{"Waves": [{"n": 1}, {"n": 9}]}"#), r#"[{"n":1,"tag":"a"},{"n":9,"tag":"b"}]"#);
}

#[test]
fn a_removed_entry_stays_removed() {
    let text = r#"{"Odds": {"Orc": 1, "Elf": 2, "Imp": 3}}"#;
    assert_eq!(saved(text, Some(text), r#"{"Odds": {"Imp": 3}}"#), r#"{"Odds": {"Orc": null, "Imp": 3}}"#);
}

#[test]
fn a_damaged_file_is_reported_and_never_overwritten() {
    for (text, words) in [
        ("{\n  \"Count\": 3,,\n}", "Waves.json:2:14: error: expected a name"),
        ("{\n  \"Origin\": {\"y\": \"up\"}\n}", "Waves.json:2:19: error: `Origin.y` should be a number, not text"),
        ("null", "Waves.json:1:1: error: the outermost value should be an object, not null"),
        ("\0\0\0\0", "Waves.json:1:1"),
    ] {
        let (mut files, mut found) = (project(&[(PATH, text)]), Diagnostics::default());
        assert_refused(waves().load(&files, &mut found), BadData, words);
        assert_refused(waves().save(&mut files, &json(DEFAULTS), None, &mut found), BadData, words);
        assert_eq!((text_of(&files, PATH), found.error_count()), (text, 2));
    }
}

#[test]
fn slips_and_the_hosts_own_faults_point_at_their_line() {
    let (files, mut found) = (project(&[(PATH, "{\n\"count\": 5,\n\"Waves\": [1, 2]}")]), Diagnostics::default());
    waves().load(&files, &mut found).unwrap();
    let found: Vec<_> = found.into_iter().map(|it| it.to_string()).collect();
    assert_eq!(found, [format!("{PATH}:2:10: warning: the key `count` is not known; did you mean `Count`?")]);
    assert_eq!(waves().fault(&files, &at("/Waves/1"), "no").unwrap().to_string(), format!("{PATH}:3:14: error: no"));
}

#[test]
fn what_could_not_be_stored_is_refused() {
    for name in ["", "../Up", "a/b", "a.", "keel.assetids"] {
        assert_refused(named(name, Location::ProjectSettings), InvalidArgument, name);
    }
    assert_refused(named(&"n".repeat(101), Location::ProjectSettings), LimitExceeded, "100 bytes");
    assert_refused(named("A", Location::Asset { folder: "C:/Assets".into() }), InvalidArgument, "inside");
    assert_refused(Settings::new("A", Location::ProjectFolder, Delivery::Runtime, json("[]")), WrongType, "a list");
    let mut files = project(&[]);
    let outcome = waves().save(&mut files, &json(r#"{"Count": "many"}"#), None, &mut Diagnostics::default());
    assert_refused(outcome, WrongType, "`Count` should be a number");
    assert_eq!(files, project(&[]));
}

#[test]
fn unchanged_defaults_can_be_the_first_save() {
    assert_eq!(json(&saved("", Some(DEFAULTS), DEFAULTS)), json(DEFAULTS));
}

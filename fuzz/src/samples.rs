//! The files that seeds are made of: the sample game's, and a few that use what it does not.

use keel_core::base::NamedBytes;

macro_rules! files {
    ($($constant:ident = $path:literal),* $(,)?) => {
        $(pub const $constant: &str = include_str!($path);)*
    };
}

files! {
    ARMY = "../../examples/data/army.json",
    COUNTRIES = "../../examples/data/countries.json",
    MANIFEST = "../../examples/data/keel.json",
    SCHEMA = "../../examples/data/schema.json",
    TERRAINS = "../../examples/data/terrains.json",
    UNITS = "../../examples/data/units.csv",
    PROVINCES = "../../examples/data/start/provinces.csv",
    MOD_MANIFEST = "../../examples/mods/horse-lords/keel.json",
    RIDERS = "../../examples/mods/horse-lords/riders.json",
    DEFINITIONS = "../../examples/map/definition.csv",
    FEATURES = "../samples/features.json",
    MOD = "../samples/mod.json",
    TOWERS = "../samples/towers.csv",
    GUARD = "../samples/guard.json",
    CALENDAR = "../samples/calendar.json",
    REALM = "../samples/realm.json",
    FIEF = "../samples/fief.json",
    FIEF_RULES = "../samples/fief.rules",
    FIEF_MOD = "../samples/fief_mod.rules",
}

pub const POLICY: &str = r#"{"name": "Last", "after": ["mod"], "priority": 1, "policy": "fieldPatch"}"#;

/// Every sample that is JSON.
pub const JSON_TEXTS: [&str; 12] =
    [ARMY, COUNTRIES, SCHEMA, TERRAINS, MOD_MANIFEST, RIDERS, FEATURES, MOD, GUARD, CALENDAR, REALM, POLICY];

pub fn named(files: &[(&str, &str)]) -> Vec<NamedBytes> {
    files.iter().map(|&(name, text)| NamedBytes::new(name, text)).collect()
}

pub fn first_lines(text: &str, count: usize) -> String {
    text.split_inclusive('\n').take(count).collect()
}

/// Sets of data files that build. A file's folder is its source.
pub fn data_sets() -> Vec<Vec<NamedBytes>> {
    vec![
        named(&[
            ("base/keel.json", MANIFEST),
            ("base/schema.json", SCHEMA),
            ("base/countries.json", COUNTRIES),
            ("base/terrains.json", TERRAINS),
            ("base/units.csv", UNITS),
            ("mod/keel.json", MOD_MANIFEST),
            ("mod/riders.json", RIDERS),
        ]),
        named(&[
            ("base/features.json", FEATURES),
            ("mod/mod.json", MOD),
            ("last/keel.json", POLICY),
            ("last/a.json", r#"{"Bolt": {"Weight": 9}, "Keep": {"Goods": ["tar"]}}"#),
        ]),
        named(&[
            ("host/schema.json", SCHEMA),
            ("base/units.csv", UNITS),
            ("base/Axe.yaml", r#"[{"$Item": {"Edge": 1}}]"#),
        ]),
        named(&[("base/army.json", ARMY)]),
        named(&[("base/guard.json", GUARD)]),
        named(&[("base/calendar.json", CALENDAR)]),
        named(&[("base/realm.json", REALM)]),
    ]
}

//! Writes Eight Crowns at the size of a grand strategy game, for `cargo xtask bench games`.
//!
//! `large-campaign FOLDER PROVINCES` writes `FOLDER/map` and `FOLDER/data`. The rules are the sample's own, and only
//! the countries and their start differ. 13,350 provinces get 200 countries, with ten armies each.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use keel_core::base::{Fixed, Random};
use keel_mapgen::{GeneratedMap, Plan};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// The colours of plains, forest, hills and mountains in `examples/data/terrains.json`.
const TERRAINS: [[u8; 3]; 4] = [[0xA4, 0xB8, 0x6E], [0x4E, 0x7D, 0x4A], [0x9C, 0x90, 0x62], [0x8A, 0x84, 0x80]];
const UNITS: [&str; 3] = ["Spearmen", "Archers", "Knights"];
/// The sample's countries start with two armies, and their land supports four. These get ten, and the taxes for them.
const MUSTER: &str =
    "rule Muster at start for countries { for i in range(0, 8) { spawn(armies, country: self, place: capital) } }\n";
const WEALTH: &str = r#"{ "countries": { "army_limit": { "add": 6.5 } }, "provinces": { "tax": { "percent": 200 } } }"#;

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, folder, provinces] = &arguments[..] else { return Err("usage: large-campaign FOLDER PROVINCES".into()) };
    let (folder, provinces) = (PathBuf::from(folder), provinces.parse::<u32>()?);
    // A border is 1 long however large the image is, so a small one will do.
    let height = provinces.saturating_mul(25).isqrt();
    let map = GeneratedMap::new(Plan { width: height * 11 / 4, height, provinces, ..Plan::BENCHMARK })?;
    write_map(&map, &folder.join("map"))?;
    write_data(&map, &folder.join("data"))
}

fn write_map(map: &GeneratedMap, folder: &Path) -> Outcome<()> {
    let terrain = |id: u32| match map.terrain[id as usize - 1] {
        3 if id.is_multiple_of(4) => TERRAINS[3],
        patch => TERRAINS[usize::from(patch) - 1],
    };
    fs::create_dir_all(folder)?;
    fs::write(folder.join("provinces.png"), map.png()?)?;
    fs::write(folder.join("terrain.png"), map.painted_png(terrain)?)?;
    Ok(fs::write(folder.join("definition.csv"), map.definition_csv())?)
}

fn write_data(map: &GeneratedMap, folder: &Path) -> Outcome<()> {
    fs::create_dir_all(folder)?;
    // The sample's own start is in a folder, and so is left out.
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/data"))? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            fs::copy(entry.path(), folder.join(entry.file_name()))?;
        }
    }
    let realms = realms(map);
    let capitals: Vec<u32> = realms.iter().map(|realm| capital(map, realm)).collect();
    let countries = realms.iter().zip(&capitals).enumerate().map(|(index, (realm, capital))| {
        let levy = format!(r#"{{ "Levy": {{ "Unit": {{ "$ref": "{}" }} }} }}"#, UNITS[index % UNITS.len()]);
        let start = format!(r#""Name": "Realm {index}", "Capital": {capital}, "Provinces": {realm:?}"#);
        format!(r#""R{index:04}": {{ "$Country": {levy}, "Modifiers": {WEALTH}, {start} }}"#)
    });
    fs::write(folder.join("countries.json"), format!("{{\n{}\n}}\n", countries.collect::<Vec<_>>().join(",\n")))?;
    let mut random = Random::new(2);
    let rows = (1..=map.plan.provinces)
        .map(|id| format!("{id},Province,{}\n", if capitals.contains(&id) { 20 } else { 1 + random.below(8) }));
    let sheet: String = std::iter::once("$key,$concepts,Development\n".to_owned()).chain(rows).collect();
    fs::write(folder.join("provinces.csv"), sheet)?;
    Ok(fs::write(folder.join("muster.rules"), MUSTER)?)
}

/// The provinces of each country. One region in eleven stays free land.
fn realms(map: &GeneratedMap) -> Vec<Vec<u32>> {
    let countries = map.plan.provinces * 200 / Plan::BENCHMARK.provinces;
    let mut regions = BTreeMap::<u32, Vec<u32>>::new();
    for (id, region) in (1..).zip(map.regions(countries * 11 / 10, 1)) {
        regions.entry(region).or_default().push(id);
    }
    regions.into_values().take(countries as usize).collect()
}

/// The province that is nearest to all the others.
fn capital(map: &GeneratedMap, realm: &[u32]) -> u32 {
    let spread = |&heart: &u32| realm.iter().map(|&other| map.distance(heart, other)).map(Fixed::to_bits).sum::<i64>();
    realm.iter().copied().min_by_key(spread).unwrap_or_default()
}

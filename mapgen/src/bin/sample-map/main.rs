//! Writes the sample game's map, and the data that depends on it, below `examples/`.

mod landscape;
mod noise;

use std::error::Error;
use std::path::{Path, PathBuf};

use keel_core::base::Random;
use landscape::{Landscape, Terrain, flood, pieces, squared_distance};

/// The countries of `examples/data/countries.json`.
const COUNTRIES: [&str; 8] = ["ALD", "BRE", "COR", "DUN", "ESK", "FEN", "GAL", "HAL"];
/// How many borders from its capital a country reaches at the start.
const REACH: u32 = 5;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    files()?.into_iter().try_for_each(|(path, bytes)| Ok(std::fs::write(path, bytes)?))
}

fn files() -> Outcome<[(PathBuf, Vec<u8>); 6]> {
    let land = Landscape::new()?;
    let capitals = capitals(&land);
    let files = [
        ("map/provinces.png", image(&land, |province| keel_mapgen::colour(province as u32 + 1))?),
        ("map/terrain.png", image(&land, |province| terrain_colour(land.terrain[province]))?),
        ("map/definition.csv", definitions(&land).into_bytes()),
        ("map/adjacencies.csv", straits(&land).into_bytes()),
        ("data/start/borders.json", borders(&land, &capitals).into_bytes()),
        ("data/start/provinces.csv", development(&land, &capitals).into_bytes()),
    ];
    Ok(files.map(|(name, bytes)| (Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples").join(name), bytes)))
}

/// The colours of `examples/data/terrains.json`.
fn terrain_colour(terrain: Terrain) -> [u8; 3] {
    match terrain {
        Terrain::Ocean => [0x2B, 0x5A, 0x84],
        Terrain::Plains => [0xA4, 0xB8, 0x6E],
        Terrain::Forest => [0x4E, 0x7D, 0x4A],
        Terrain::Desert => [0xDC, 0xC8, 0x8E],
        Terrain::Hills => [0x9C, 0x90, 0x62],
        Terrain::Mountains => [0x8A, 0x84, 0x80],
    }
}

fn image(land: &Landscape, colour: impl Fn(usize) -> [u8; 3]) -> Outcome<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, land.width, land.height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::High);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&land.pixels.iter().flat_map(|&province| colour(province)).collect::<Vec<u8>>())?;
    writer.finish()?;
    Ok(bytes)
}

fn definitions(land: &Landscape) -> String {
    let starts = "Ash Bel Bram Cal Cor Dal Dun Eld Fal Fen Gar Glen Hal Ing Kel Lor Mar Nor Oak Pen Quar Ros Sel Tor Ul Val Wen Yar";
    let ends = "bury by combe dale den fell field ford gate ham haven holm hurst ley mere mont moor ness ridge stead thorpe ton wick worth";
    let middles = ["", "en"];
    let mut names: Vec<String> = starts
        .split(' ')
        .flat_map(|start| ends.split(' ').flat_map(move |end| middles.map(|middle| format!("{start}{middle}{end}"))))
        .collect();
    let mut random = Random::new(1);
    let rows = land.terrain.iter().zip(1..).map(|(&terrain, id)| {
        let [red, green, blue] = keel_mapgen::colour(id);
        let name = names.swap_remove(random.below(names.len() as u64) as usize);
        format!("{id};{red};{green};{blue};{name}{}\n", if terrain == Terrain::Ocean { " Sea" } else { "" })
    });
    std::iter::once("id;r;g;b;name\n".to_owned()).chain(rows).collect()
}

/// Joins the islands to the mainland, always over the shortest crossing that is left.
fn straits(land: &Landscape) -> String {
    let mut islands = pieces(&land.land_neighbours);
    islands.retain(|island| land.terrain[island[0]] != Terrain::Ocean);
    let mut joined = islands.pop().unwrap_or_default();
    let mut text = String::from("From;To;Type\n");
    loop {
        let shores = islands.iter().enumerate().flat_map(|(index, island)| island.iter().map(move |&to| (index, to)));
        let crossings = shores.flat_map(|(index, to)| joined.iter().map(move |&from| (from, to, index)));
        let Some((from, to, index)) =
            crossings.min_by_key(|&(from, to, _)| squared_distance(land.seats[from], land.seats[to]))
        else {
            return text;
        };
        text += &format!("{};{};sea\n", from + 1, to + 1);
        joined.extend(islands.remove(index));
    }
}

/// Spreads the capitals over the mainland, each at the heart of the land that is nearest to it.
fn capitals(land: &Landscape) -> Vec<usize> {
    let mainland = pieces(&land.land_neighbours).into_iter().max_by_key(Vec::len).unwrap_or_default();
    let distance = |a: usize, b: usize| u64::from(squared_distance(land.seats[a], land.seats[b]));
    let mut capitals = mainland[..1].to_vec();
    while capitals.len() < COUNTRIES.len() {
        let furthest =
            mainland.iter().max_by_key(|&&province| capitals.iter().map(|&capital| distance(province, capital)).min());
        capitals.extend(furthest);
    }
    for _ in 0..8 {
        let nearest = flood(&land.land_neighbours, &capitals, u32::MAX);
        for (country, capital) in capitals.iter_mut().enumerate() {
            let realm = land.land().filter(|&province| nearest[province] == Some(country));
            *capital = realm
                .clone()
                .min_by_key(|&heart| realm.clone().map(|other| distance(heart, other)).sum::<u64>())
                .unwrap_or(*capital);
        }
    }
    capitals.sort_by_key(|&capital| land.seats[capital].x);
    capitals
}

fn borders(land: &Landscape, capitals: &[usize]) -> String {
    let owners = flood(&land.land_neighbours, capitals, REACH);
    let countries = COUNTRIES.iter().enumerate().map(|(country, tag)| {
        let owned: Vec<String> = land
            .land()
            .filter(|&province| owners[province] == Some(country))
            .map(|province| (province + 1).to_string())
            .collect();
        let lines: Vec<String> = owned.chunks(20).map(|ids| ids.join(", ")).collect();
        format!(
            "  \"{tag}\": {{\n    \"Capital\": {},\n    \"Provinces\": [\n      {}\n    ]\n  }}",
            capitals[country] + 1,
            lines.join(",\n      ")
        )
    });
    format!(
        "// Written by `cargo xtask generate`, with the map.\n{{\n{}\n}}\n",
        countries.collect::<Vec<_>>().join(",\n")
    )
}

fn development(land: &Landscape, capitals: &[usize]) -> String {
    let mut random = Random::new(2);
    let rows = land.land().map(|province| {
        let development = if capitals.contains(&province) { 20 } else { 1 + random.below(8) };
        format!("{},Province,{development}\n", province + 1)
    });
    std::iter::once("$key,$concepts,Development\n".to_owned()).chain(rows).collect()
}

#[test]
fn the_committed_sample_is_what_this_writes() {
    for (path, bytes) in files().unwrap() {
        assert!(std::fs::read(&path).unwrap() == bytes, "{} is stale; run `cargo xtask generate`", path.display());
    }
}

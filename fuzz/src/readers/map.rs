use std::sync::Arc;

use keel_core::base::NamedBytes;
use keel_core::map::{Map, MapOptions, limits};

use crate::exercise::{self, verdict};
use crate::samples::{self, named};
use crate::{Dice, Outcome, Target, bundle, images, mutate};

/// A few bytes of BMP can stand for the largest image allowed, which is no fault but takes seconds.
const MOST_PIXELS_TRIED: u64 = 1 << 18;

/// A map's images and sheets, with the knowledge that fills it.
pub const MAP: Target = Target { seeds, mutate: mutate::bundle, run };

fn seeds() -> Vec<Vec<u8>> {
    let definitions = samples::first_lines(samples::DEFINITIONS, 13);
    let colour = |row: &str| [1, 2, 3].map(|column| row.split(';').nth(column).unwrap().parse().unwrap());
    let colours: Vec<[u8; 3]> = definitions.lines().skip(1).map(colour).collect();
    let terrain = images::png(&[[0x2B, 0x5A, 0x84], [156, 144, 98]], png::ColorType::Indexed);
    let sheets = named(&[
        ("definition.csv", &definitions),
        ("adjacencies.csv", "From;To;Type;Through;Comment\n1;3;sea;2;A strait\n3;4;impassable;-1;\n-1;-1;;-1;\n"),
        ("realm.json", samples::REALM),
    ]);
    let whole = [
        NamedBytes::new("provinces.png", images::png(&colours, png::ColorType::Rgb)),
        NamedBytes::new("terrain.png", terrain),
    ];
    let mut seeds = vec![[&whole[..], &sheets].concat(), named(&[("edges.csv", &grid_of_edges())])];
    seeds.push(named(&[("edges.csv", "from,to,cost,kind\n1,2,10,\n2,1,0.25,sea\n2,3,0,\n3,9,2,impassable\n")]));
    seeds.push(vec![NamedBytes::new("provinces.png", images::png(&colours, png::ColorType::Grayscale))]);
    seeds.extend(images::bitmaps(&colours).map(|bitmap| vec![NamedBytes::new("provinces.bmp", bitmap)]));
    seeds.iter().map(|files| bundle::join(files)).collect()
}

/// Enough provinces for the path index to split them.
fn grid_of_edges() -> String {
    let neighbours =
        |id: u32| [id % 48 + 1, (id + 6) % 48 + 1].map(|to| format!("{id},{to},{}\n{to},{id},1\n", to % 3));
    (1..=48).flat_map(neighbours).collect()
}

fn run(input: &[u8]) -> Outcome {
    let (data, mut files): (Vec<_>, Vec<_>) =
        bundle::split(input).into_iter().partition(|file| file.name.ends_with(".json"));
    let is_slow = |pixels| (MOST_PIXELS_TRIED..=limits::IMAGE_PIXELS).contains(&pixels);
    if files.iter().any(|file| images::bitmap_pixels(&file.bytes).is_some_and(is_slow)) {
        return Outcome::Refused;
    }
    files.iter_mut().for_each(|file| _ = images::repair_png(&mut file.bytes));
    let mut dice = Dice::of(input);
    let has_image = files.iter().any(|file| file.name.starts_with("provinces"));
    let options = MapOptions {
        wrap: has_image && dice.one_in(2),
        lengths_from_centres: has_image && dice.one_in(2),
        knowledge: (!data.is_empty()).then(|| exercise::knowledge::build(&data)).flatten().map(Arc::new),
        ..MapOptions::default()
    };
    let Some(map) = verdict(|found| Map::load(&files, &options, found)) else { return Outcome::Refused };
    exercise::map::run(map, &mut dice);
    Outcome::Used
}

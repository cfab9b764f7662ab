use std::fmt::Debug;
use std::sync::Arc;

use keel_core::base::codec::{Losses, Snapshot, State, StateReader, StateWriter};
use keel_core::base::{Diagnostics, ErrorKind, NamedBytes, Result};
use keel_core::knowledge::Pipeline;
use keel_core::map::{EdgeList, Map, MapOptions, NewEdge};
use proptest::test_runner::{Config, RngSeed};

/// Rows of red, green and blue.
pub type Pixels = Vec<Vec<[u8; 3]>>;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}

/// `A` is the colour 10;0;0, `B` is 20;0;0, and so on.
pub fn drawn(rows: &[&str]) -> Pixels {
    rows.iter().map(|row| row.bytes().map(|letter| [(letter - b'@') * 10, 0, 0]).collect()).collect()
}

pub fn png_with(
    [width, height]: [usize; 2],
    set_up: impl FnOnce(&mut png::Encoder<'_, &mut Vec<u8>>),
    data: &[u8],
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    set_up(&mut encoder);
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}

pub fn png(pixels: &Pixels) -> Vec<u8> {
    png_with([pixels[0].len(), pixels.len()], |png| png.set_color(png::ColorType::Rgb), pixels.concat().as_flattened())
}

/// `provinces.png` drawn in letters, and texts under their names.
pub fn files(rows: &[&str], texts: &[(&str, &str)]) -> Vec<NamedBytes> {
    let texts = texts.iter().map(|&(name, text)| NamedBytes::new(name, text));
    std::iter::once(NamedBytes::new("provinces.png", png(&drawn(rows)))).chain(texts).collect()
}

/// The result, and each diagnostic as its line.
pub fn load_with(files: &[NamedBytes], options: &MapOptions) -> (Result<Map>, Vec<String>) {
    let mut found = Diagnostics::default();
    (Map::load(files, options, &mut found), found.as_slice().iter().map(ToString::to_string).collect())
}

/// A map whose files have no fault.
#[track_caller]
pub fn load(files: &[NamedBytes]) -> Map {
    load_with(files, &MapOptions { strict: true, ..MapOptions::default() }).0.unwrap()
}

pub fn knowing(json: &str) -> MapOptions {
    MapOptions { knowledge: Some(Arc::new(Pipeline::build_json(json).unwrap())), ..MapOptions::default() }
}

/// Provinces 1 to `count` in a row.
pub fn chain(count: u32) -> EdgeList {
    let mut list = EdgeList::default();
    (1..count).for_each(|id| list.both_ways(NewEdge::border(id, id + 1)));
    list
}

/// Each edge that leads to a higher province, as `1-2 border`.
pub fn pairs(map: &Map) -> Vec<String> {
    let upward = map.edges().filter(|edge| edge.from < edge.to);
    upward.map(|edge| format!("{}-{} {}", edge.from, edge.to, map.adjacency().kind_name(edge.kind).unwrap())).collect()
}

pub fn save(map: &Map) -> Vec<u8> {
    let mut bytes = Vec::new();
    map.write_state(&mut StateWriter::to_bytes(&mut bytes));
    bytes
}

/// Returns the losses.
pub fn restore(map: &mut Map, saved: &[u8]) -> Result<Vec<String>> {
    let mut losses = Losses::default();
    map.read_state(StateReader::new(saved), &mut losses).map(|()| losses.0)
}

pub fn snapshot(part: &Map) -> Snapshot {
    let mut snapshot = Snapshot::default();
    part.write_state(&mut StateWriter::to_snapshot(&mut snapshot));
    snapshot
}

pub fn roll_back(part: &mut Map, snapshot: &Snapshot) {
    part.read_state(snapshot.reader(), &mut Losses::default()).unwrap();
}

#[track_caller]
pub fn assert_refused<T: Debug>(result: Result<T>, kind: ErrorKind, cause: &str) {
    let refusal = result.unwrap_err();
    assert!(refusal.kind() == kind && refusal.message().contains(cause), "{:?}: {refusal}", refusal.kind());
}

/// Checks that there is one line for each of `wanted`, in order, which starts with it.
#[track_caller]
pub fn assert_said(said: &[String], wanted: &[&str]) {
    let matches = said.len() == wanted.len() && said.iter().zip(wanted).all(|(line, start)| line.starts_with(start));
    assert!(matches, "{said:#?}");
}

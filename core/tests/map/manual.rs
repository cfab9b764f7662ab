//! The examples and limits in the manual.

use keel_core::base::NamedBytes;
use keel_core::map::*;

use crate::support::*;

const PAGES: [&str; 2] = [include_str!("../../../docs/map.md"), include_str!("../../../docs/map-files.md")];

fn blocks(language: &str) -> Vec<&'static str> {
    let fenced = PAGES.iter().flat_map(|page| page.split("```").skip(1).step_by(2));
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[test]
fn the_examples_make_the_map_that_the_text_describes() {
    let [definitions, adjacencies, edges] = blocks("csv")[..] else { panic!("there should be three sheets") };
    let files = files(&["ABCD"], &[("definition.csv", definitions), ("adjacencies.csv", adjacencies)]);
    let map = load_with(&files, &MapOptions { strict: true, ..knowing(blocks("json")[0]) }).0.unwrap();
    assert_eq!(pairs(&map), ["1-2 border", "1-3 sea", "2-3 border", "3-4 impassable"]);
    assert_eq!((map.owners(), map.controllers()), (&[2, 0, 1, 1][..], &[2, 0, 2, 1][..]));
    assert_eq!(load(&[NamedBytes::new("edges.csv", edges)]).edge_count(), 3);
}

#[test]
fn every_limit_is_stated() {
    use limits::*;
    let page = include_str!("../../../docs/limits.md");
    let section = page.split("\n## ").find(|section| section.starts_with("Maps and paths")).unwrap();
    let stated = |what: &str| {
        let cell = section.lines().find_map(|row| row.strip_prefix(&format!("| {what} | ")))?;
        cell.split(' ').next()?.replace(',', "").parse::<usize>().ok()
    };
    for (what, limit) in [
        ("Provinces", PROVINCES),
        ("One-way edges", EDGES),
        ("Countries", COUNTRIES),
        ("Terrains", TERRAINS),
        ("Colours of one terrain", TERRAIN_COLOURS),
        ("Kinds of edge", EDGE_KINDS),
        ("Pixels along a side of an image", IMAGE_SIDE as usize),
        ("Pixels in an image", IMAGE_PIXELS as usize),
        ("Changes of colour along an image's rows", IMAGE_RUNS),
    ] {
        assert_eq!(stated(what), Some(limit), "{what}");
    }
}

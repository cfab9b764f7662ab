//! Grids from PNG, CSV and MovingAI files.

use keel_core::base::Diagnostics;
use keel_core::grid::{Costs, GridOptions};

use crate::oracle::number;

/// The rows with `/` between them, or the refusal.
fn read(name: &str, bytes: impl AsRef<[u8]>, legend: &[(&str, &str)]) -> String {
    let legend = legend.iter().map(|&(key, cost)| (key.to_owned(), number(cost))).collect();
    let options = GridOptions { legend, ..GridOptions::default() };
    let show = |costs: Costs| {
        let rows = costs.cells().chunks(costs.shape().width() as usize);
        Vec::from_iter(rows.map(|row| Vec::from_iter(row.iter().map(ToString::to_string)).join(" "))).join(" / ")
    };
    Costs::load(name, bytes.as_ref(), &options, &mut Diagnostics::default())
        .map_or_else(|cause| cause.to_string(), show)
}

fn png(kind: png::ColorType, depth: png::BitDepth, pixels: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
    encoder.set_color(kind);
    encoder.set_depth(depth);
    if kind == png::ColorType::Indexed {
        encoder.set_palette(&[255, 255, 255, 0, 0, 0][..]);
    }
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    bytes
}

#[test]
fn a_sheet_reads_the_same_however_it_was_saved() {
    for text in [
        "1,2.5,-1\n0,1,3",
        "\u{FEFF}1;2,5;BLOCKED\r\n\r\n0;1,0;3;\r\n;;",
        "# The first level\nLevel 1,,\n\"1\", 2.50 ,-7\n0,1,3e0\n",
        "\t1\t2.5\t-1\n\t0\t1\t3",
    ] {
        assert_eq!(read("a.csv", text, &[]), "1 2.5 -1 / 0 1 3", "{text:?}");
    }
    assert_eq!(read("a.csv", "#,Bog\n7.0,#", &[("#", "-1"), ("bog", "9"), ("7", "2")]), "-1 9 / 2 -1");
}

#[test]
fn a_fault_in_a_sheet_is_named_and_drops_no_row() {
    let legend = &[("1", "1")][..];
    for (text, legend, fault) in [
        ("1,1\n1", &[][..], "a.csv:2:2: error: a cell is missing"),
        ("1,,1\n1,1,1", &[], "a.csv:1:3: error: a cell is missing"),
        ("1,1\n,1,1", &[], "a.csv:2:1: error: a cell is missing"),
        ("A,B\n1,1", &[], "a.csv:1:1: error: `A` is neither a number nor `blocked`"),
        ("1,1\n#1,1", &[], "a.csv:2:1: error: `#1` is neither"),
        ("1;1,000", &[], "a.csv:1:3: error: `1,000` may be thousands or a decimal"),
        ("1,3e9", &[], "a.csv:1:3: error: `3e9` is too large"),
        ("2,2\n1,1", legend, "a.csv:1:1: error: the legend lacks `2`"),
        ("\n", &[], "a.csv: error: the file has no cells"),
        ("w", &[("w", "1"), ("W", "2")], "the legend gives `W` two costs"),
    ] {
        assert!(read("a.csv", text, legend).starts_with(fault), "{}", read("a.csv", text, legend));
    }
}

#[test]
fn an_image_reads_the_same_in_every_encoding() {
    use png::{BitDepth::*, ColorType::*};
    for image in [
        png(Rgb, Eight, &[255, 255, 255, 0, 0, 0]),
        png(Rgba, Eight, &[255, 255, 255, 255, 9, 9, 9, 0]),
        png(Grayscale, One, &[0x80]),
        png(Grayscale, Sixteen, &[255, 255, 0, 0]),
        png(Indexed, Two, &[0x10]),
    ] {
        assert_eq!(read("a", &image, &[]), "1 -1");
        assert!(read("a", &image[..image.len() - 24], &[]).contains("no whole PNG"));
    }
    let red = png(Rgb, Eight, &[0, 0, 0, 255, 0, 0]);
    assert_eq!(read("a", &red, &[("#000000", "3"), ("#ff0000", "0.5")]), "3 0.5");
    assert!(read("a", &red, &[]).starts_with("a: error: the pixel at 1, 0 is #FF0000"));
}

#[test]
fn a_moving_ai_map_has_the_size_of_its_header() {
    let map = |rows: &str| read("a.map", format!("type octile\r\nheight 2\r\nwidth 4\r\nmap\r\n{rows}"), &[]);
    assert_eq!(map(".GS.\r\n@OTW\r\n\r\n"), "1 1 1 1 / -1 -1 -1 -1");
    assert_eq!(map("...."), "a.map: error: the map ends after 1 of its 2 rows");
    assert_eq!(map("....\n..."), "a.map:6:1: error: this row has 3 cells, but the width is 4");
    assert_eq!(map("....\n....\n...."), "a.map:7:1: error: this row is past the height of 2");
    assert!(map("....\n..é.").starts_with("a.map:6:3: error: `é` is none of"));
}

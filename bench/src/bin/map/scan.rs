//! From the bytes of a file to a finished map, beside the `png` crate's decoder.

use std::hint::black_box;
use std::io::{Cursor, Write};

use keel_bench::{Report, best_of, count_allocations, race};
use keel_core::base::{Diagnostics, NamedBytes, Result};
use keel_core::map::{IdImage, Map, MapOptions};
use keel_mapgen::{GeneratedMap, colour};

const ROUNDS: usize = 15;

fn load(files: &[NamedBytes]) -> Map {
    let options = MapOptions { strict: true, ..MapOptions::default() };
    Map::load(files, &options, &mut Diagnostics::default()).expect("a generated map has no faults")
}

/// Into memory that is ready, so that the decoder pays for no page faults.
fn decode(png: &[u8], pixels: &mut [u8]) {
    let mut reader = png::Decoder::new(Cursor::new(png)).read_info().expect("a generated PNG has a header");
    reader.next_frame(black_box(pixels)).expect("a generated PNG has a frame");
}

/// A top-down BMP of 24 bits. It needs no decoding, so loading it is the scan and nothing else.
fn bmp(width: u32, height: u32, rgb: &[u8]) -> Vec<u8> {
    assert!(width.is_multiple_of(4), "rows would need padding");
    let header = [54 + rgb.len() as u32, 0, 54, 40, width, height.wrapping_neg(), 24 << 16 | 1, 0, 0, 0, 0, 0, 0];
    let pixels = rgb.as_chunks().0.iter().flat_map(|&[red, green, blue]| [blue, green, red]);
    b"BM".iter().copied().chain(header.into_iter().flat_map(u32::to_le_bytes)).chain(pixels).collect()
}

/// An RGB PNG in which each row is coded against the one above, which is the quickest kind to decode.
fn quick_png([width, height]: [u32; 2], mut row: impl FnMut(u32) -> Vec<u8>) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    encoder.set_filter(png::Filter::Up);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer()?;
    (0..height).try_for_each(|y| stream.write_all(&row(y)))?;
    stream.finish()?;
    writer.finish().map(|()| bytes)
}

/// A million square provinces on 16384 x 16384 pixels.
pub fn run_huge(report: &Report) {
    let row = |y: u32| (0..1024).flat_map(|x| colour(y / 16 * 1024 + x + 1).repeat(16)).collect();
    let files = [NamedBytes::new("provinces.png", quick_png([16_384; 2], row).expect("memory can be written"))];
    let (map, memory) = count_allocations(|| load(&files));
    assert_eq!((map.province_count(), map.edge_count()), (1 << 20, 4 * 1024 * 1023));
    report.time("loading 1,048,576 provinces on 16384 x 16384 pixels", best_of(2, || load(&files)));
    report.figure("most memory meanwhile", format_args!("{} MB", memory.peak_bytes / 1_000_000));
}

pub fn run(generated: &GeneratedMap, report: &mut Report) -> Result<Map> {
    let (png, mut pixels) = (generated.png()?, generated.rgb());
    let definitions = NamedBytes::new("definition.csv", generated.definition_csv());
    let undecoded = bmp(generated.plan.width, generated.plan.height, &pixels);
    let as_bmp = [NamedBytes::new("provinces.bmp", undecoded), definitions.clone()];
    let as_png = [NamedBytes::new("provinces.png", png.clone()), definitions];

    let (map, memory) = count_allocations(|| load(&as_png));
    let mut ids = vec![0u32; generated.ids.len()];
    for map in [&load(&as_bmp), &map] {
        let pairs = map.edges().map(|edge| (edge.from, edge.to)).filter(|(from, to)| from < to);
        map.copy_id_image(IdImage::default(), &mut ids)?;
        assert!(pairs.eq(generated.pairs.iter().copied()) && ids == generated.ids, "the scan is wrong");
    }

    let [decoding, scanning, loading] = race(
        ROUNDS,
        [&mut || decode(&png, &mut pixels), &mut || drop(black_box(load(&as_bmp))), &mut || {
            drop(black_box(load(&as_png)))
        }],
    );
    report.time("decoding the PNG (png crate)", decoding);
    report.time("scanning the pixels, with definitions and geometry", scanning);
    report.at_most("scanning / decoding", scanning / decoding, 1.0);
    report.time("loading from the PNG: decoding and scanning", loading);

    let (size, row_length) = ([generated.plan.width, generated.plan.height], generated.plan.width as usize * 3);
    let quick =
        quick_png(size, |y| pixels[y as usize * row_length..][..row_length].to_vec()).expect("memory can be written");
    let [decoding, scanning] =
        race(ROUNDS, [&mut || decode(&quick, &mut pixels), &mut || drop(black_box(load(&as_bmp)))]);
    report.time("decoding the same pixels saved with the quickest filter", decoding);
    report.figure("scanning / that decoding", format_args!("{:.2}", scanning / decoding));

    let terrain = generated.painted_png(|id| [generated.terrain[id as usize - 1], 0, 0])?;
    let with_terrain = [&as_png[..], &[NamedBytes::new("terrain.png", terrain)]].concat();
    report.time("the same with a terrain image", best_of(ROUNDS, || load(&with_terrain)));
    report.time("copying the id image out", best_of(ROUNDS, || map.copy_id_image(IdImage::default(), &mut ids)));
    report.figure("most memory while loading", format_args!("{:.1} MB", memory.peak_bytes as f64 / 1e6));
    report.figure(
        "memory kept, with the image",
        format_args!("{} bytes a province", memory.kept_bytes / map.province_count()),
    );
    Ok(map)
}

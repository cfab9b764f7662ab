//! Every way to save an image gives the same map, and no damage gives a wrong one quietly.

use keel_core::base::{ErrorKind, NamedBytes, Result};
use keel_core::map::{Map, MapOptions};
use png::{BitDepth, ColorType};
use proptest::prelude::*;

use crate::scanning::pictures;
use crate::support::*;

fn open(bytes: &[u8]) -> Result<Map> {
    load_with(&[NamedBytes::new("provinces.bmp", bytes)], &MapOptions::default()).0
}

/// The colours that a map took from its image.
fn seen(map: &Map) -> Pixels {
    let [width, height] = map.image_size().unwrap();
    let colour =
        |x: u32, y: u32| map.province_details(map.province_at_pixel(x.into(), y.into()).unwrap()).unwrap().colour;
    (0..height).map(|y| (0..width).map(|x| colour(x, y).to_rgb()).collect()).collect()
}

/// The palette of the eight colours whose channels are 0 or 255.
fn palette() -> [[u8; 3]; 8] {
    std::array::from_fn(|index| [1, 2, 4].map(|bit| if index & bit == 0 { 0 } else { 255 }))
}

fn index_of(pixel: &[u8; 3]) -> u8 {
    pixel[0] & 1 | pixel[1] & 2 | pixel[2] & 4
}

fn nibbles(row: &[[u8; 3]]) -> Vec<u8> {
    row.chunks(2).map(|pair| index_of(&pair[0]) << 4 | pair.get(1).map_or(0, index_of)).collect()
}

#[derive(Clone, Copy)]
struct Bmp {
    header: u32,
    depth: u16,
    compression: u32,
    top_down: bool,
}

impl Bmp {
    const PLAIN: Self = Self { header: 40, depth: 24, compression: 0, top_down: false };

    /// `extra` is the masks or the palette.
    fn wrap(self, [width, height]: [i32; 2], extra: &[u8], body: &[u8]) -> Vec<u8> {
        let mut header = self.header.to_le_bytes().to_vec();
        if self.header == 12 {
            header.extend([width as u16, height as u16, 1, self.depth].map(u16::to_le_bytes).concat());
        } else {
            header.extend([width, if self.top_down { -height } else { height }].map(i32::to_le_bytes).concat());
            header.extend([1, self.depth].map(u16::to_le_bytes).concat());
            header.extend([self.compression, 0, 0, 0, 0, 0].map(u32::to_le_bytes).concat());
        }
        header.extend(extra);
        header.resize(header.len().max(self.header as usize), 0);
        let start = 14 + header.len() as u32;
        [b"BM", &[start + body.len() as u32, 0, start].map(u32::to_le_bytes).concat()[..], &header, body].concat()
    }

    fn encode(self, pixels: &Pixels, extra: &[u8], encode_row: impl Fn(&[[u8; 3]]) -> Vec<u8>) -> Vec<u8> {
        let mut rows: Vec<_> = pixels.iter().map(|row| encode_row(row)).collect();
        if self.compression != 1 && self.compression != 2 {
            rows.iter_mut().for_each(|row| row.resize(row.len().next_multiple_of(4), 0xEE));
        }
        if !self.top_down {
            rows.reverse();
        }
        self.wrap([pixels[0].len() as i32, pixels.len() as i32], extra, &rows.concat())
    }
}

fn bmp_palette() -> Vec<u8> {
    palette().map(|[red, green, blue]| [blue, green, red, 0]).concat()
}

fn bmps(pixels: &Pixels) -> Vec<Vec<u8>> {
    let each = |encode: fn(usize, [u8; 3]) -> Vec<u8>| {
        move |row: &[[u8; 3]]| row.iter().enumerate().flat_map(|(x, &pixel)| encode(x, pixel)).collect::<Vec<_>>()
    };
    let (bgr, indexes) = (each(|_, [r, g, b]| vec![b, g, r]), each(|_, pixel| vec![index_of(&pixel)]));
    let repeated = |row: &[[u8; 3]]| {
        row.chunk_by(|a, b| a == b).flat_map(|run| [run.len() as u8, index_of(&run[0])]).chain([0, 0]).collect()
    };
    let literal = |row: &[[u8; 3]]| {
        let padded = [row, &[[0; 3]; 4]].concat();
        let count = row.len().next_multiple_of(4);
        [&[0, count as u8][..], &nibbles(&padded[..count]), &[0, 0]].concat()
    };
    let rgb_565 = each(|_, [r, g, b]| vec![g & 0xE0 | b & 0x1F, r & 0xF8 | g & 7]);
    let rgb_555 = each(|_, [r, g, b]| vec![g & 0xE0 | b & 0x1F, r & 0x7C | g & 3]);
    let masks = |masks: [u32; 3]| masks.map(u32::to_le_bytes).concat();
    let (plain, palette_of_3) = (Bmp::PLAIN, palette().map(|[r, g, b]| [b, g, r]).concat());
    let with_masks = Bmp { compression: 3, ..plain };
    vec![
        plain.encode(pixels, &[], bgr),
        Bmp { top_down: true, header: 108, ..plain }.encode(pixels, &[], bgr),
        Bmp { depth: 32, ..plain }.encode(pixels, &[], each(|x, [r, g, b]| vec![b, g, r, x as u8])),
        Bmp { depth: 32, header: 124, ..with_masks }.encode(
            pixels,
            &masks([0xFF00_0000, 0xFF_0000, 0xFF00]),
            each(|_, [r, g, b]| vec![255, b, g, r]),
        ),
        Bmp { depth: 16, ..with_masks }.encode(pixels, &masks([0xF800, 0x07E0, 0x1F]), rgb_565),
        Bmp { depth: 16, ..plain }.encode(pixels, &[], rgb_555),
        Bmp { depth: 8, top_down: true, ..plain }.encode(pixels, &bmp_palette(), indexes),
        Bmp { depth: 8, header: 12, ..plain }.encode(pixels, &palette_of_3, indexes),
        Bmp { depth: 4, ..plain }.encode(pixels, &bmp_palette(), nibbles),
        Bmp { depth: 8, compression: 1, ..plain }.encode(pixels, &bmp_palette(), repeated),
        Bmp { depth: 4, compression: 2, ..plain }.encode(pixels, &bmp_palette(), literal),
    ]
}

/// A PNG around data that the encoder would not write, in one uncompressed block.
fn raw_png([width, height]: [u32; 2], interlaced: bool, rows: &[u8]) -> Vec<u8> {
    let mut info = png::Info::with_size(width, height);
    (info.color_type, info.interlaced) = (ColorType::Rgb, interlaced);
    let sums = rows
        .iter()
        .fold([1u32, 0], |[a, b], &byte| [a + u32::from(byte), b + a + u32::from(byte)].map(|sum| sum % 65521));
    let lengths = [rows.len() as u16, !(rows.len() as u16)].map(u16::to_le_bytes).concat();
    let data = [&[0x78, 1, 1], &lengths[..], rows, &(sums[1] << 16 | sums[0]).to_be_bytes()].concat();
    let mut bytes = Vec::new();
    png::Encoder::with_info(&mut bytes, info)
        .unwrap()
        .write_header()
        .unwrap()
        .write_chunk(png::chunk::IDAT, &data)
        .unwrap();
    bytes
}

fn pngs(pixels: &Pixels) -> Vec<Vec<u8>> {
    let (size, flat) = ([pixels[0].len(), pixels.len()], pixels.concat());
    let saved_as = |colour, depth, data: Vec<u8>| {
        let set_up = |png: &mut png::Encoder<'_, &mut Vec<u8>>| {
            png.set_color(colour);
            png.set_depth(depth);
            if colour == ColorType::Indexed {
                png.set_palette(palette().concat());
                png.set_trns(vec![0, 9]);
            }
        };
        png_with(size, set_up, &data)
    };
    let mut passes = Vec::new();
    for [x, y, across, down] in
        [[0, 0, 8, 8], [4, 0, 8, 8], [0, 4, 4, 8], [2, 0, 4, 4], [0, 2, 2, 4], [1, 0, 2, 2], [0, 1, 1, 2]]
    {
        for row in pixels.iter().skip(y).step_by(down).filter(|row| x < row.len()) {
            passes.extend([0].iter().chain(row.iter().skip(x).step_by(across).flatten()));
        }
    }
    vec![
        png(pixels),
        saved_as(
            ColorType::Rgba,
            BitDepth::Eight,
            flat.iter().enumerate().flat_map(|(at, &[r, g, b])| [r, g, b, at as u8]).collect(),
        ),
        saved_as(
            ColorType::Rgb,
            BitDepth::Sixteen,
            flat.as_flattened().iter().flat_map(|&channel| [channel; 2]).collect(),
        ),
        saved_as(ColorType::Indexed, BitDepth::Eight, flat.iter().map(index_of).collect()),
        saved_as(ColorType::Indexed, BitDepth::Four, pixels.iter().flat_map(|row| nibbles(row)).collect()),
        raw_png(size.map(|side| side as u32), true, &passes),
    ]
}

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn every_format_gives_the_same_pixels(pixels in pictures()) {
        for (format, bytes) in bmps(&pixels).into_iter().chain(pngs(&pixels)).enumerate() {
            prop_assert_eq!(open(&bytes).map(|map| seen(&map)), Ok(pixels.clone()), "format {}", format);
        }
    }
}

#[test]
fn grey_and_one_bit_images_are_read() {
    let wanted = vec![vec![[255; 3], [0; 3], [255; 3]]];
    let one_bit = Bmp { depth: 1, ..Bmp::PLAIN }.wrap([3, 1], &[0, 0, 0, 0, 255, 255, 255, 0], &[0b1010_0000]);
    let grey = png_with([3, 1], |png| png.set_color(ColorType::Grayscale), &[255, 0, 255]);
    let with_alpha = png_with([3, 1], |png| png.set_color(ColorType::GrayscaleAlpha), &[255, 1, 0, 2, 255, 3]);
    [one_bit, grey, with_alpha].iter().for_each(|bytes| assert_eq!(seen(&open(bytes).unwrap()), wanted));
}

#[test]
fn pixels_that_run_length_coding_skips_are_the_first_of_the_palette() {
    let codes = [1, 1, 0, 2, 1, 1, 1, 2, 0, 1];
    let map = open(&Bmp { depth: 8, compression: 1, ..Bmp::PLAIN }.wrap([3, 3], &bmp_palette(), &codes)).unwrap();
    assert!(seen(&map).concat().iter().map(index_of).eq([0, 0, 0, 0, 0, 2, 1, 0, 0]));
}

fn sample() -> Pixels {
    palette().chunks(4).map(|row| [row, &row[..1]].concat()).collect()
}

fn damaged(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let flipped = |(at, flip): (usize, u8)| [&bytes[..at], &[bytes[at] ^ flip], &bytes[at + 1..]].concat();
    let flips = (0..bytes.len()).flat_map(|at| [(at, 1), (at, 0x80)]).map(flipped);
    (0..bytes.len()).map(|length| bytes[..length].to_vec()).chain(flips)
}

#[test]
fn a_damaged_png_is_refused_or_unharmed() {
    for bytes in pngs(&sample()).iter().flat_map(|bytes| damaged(bytes)) {
        match open(&bytes) {
            Ok(map) => assert_eq!(seen(&map), sample()),
            Err(refusal) => assert!(refusal.message().starts_with("provinces.bmp: error: "), "{refusal}"),
        }
    }
}

/// It has no checksum, so a changed pixel cannot be told from a drawn one.
#[test]
fn a_damaged_bmp_is_read_or_refused_by_name() {
    let originals = bmps(&sample());
    let refusals: Vec<_> =
        originals.iter().flat_map(|bytes| damaged(bytes)).filter_map(|bytes| open(&bytes).err()).collect();
    assert!(refusals.len() > originals.concat().len());
    assert!(refusals.iter().all(|refusal| refusal.message().starts_with("provinces.bmp: error: ")));
}

#[test]
fn each_fault_of_an_image_is_named() {
    use ErrorKind::*;
    let plain = Bmp::PLAIN;
    assert_refused(open(b""), BadData, "empty");
    assert_refused(open(b"\xFF\xD8\xFF"), BadData, "JPEG");
    assert_refused(open(b"version https://git-lfs.github.com/spec/v1"), BadData, "git lfs pull");
    assert_refused(open(b"GIF89a"), BadData, "neither a PNG nor a BMP");
    assert_refused(open(&plain.wrap([0, 4], &[], &[])), BadData, "no pixels");
    assert_refused(open(&plain.wrap([65_536, 1], &[], &[])), LimitExceeded, "65535 a side");
    assert_refused(open(&raw_png([32_768, 16_385], false, &[])), LimitExceeded, "536870912 pixels");
    assert_refused(open(&plain.wrap([16_384; 2], &[], &[0; 9])), BadData, "need 805306368 bytes, and it has 9");
    assert_refused(open(&raw_png([16_384; 2], true, &[0; 9])), BadData, "cannot hold 16384 x 16384 pixels");
    assert_refused(open(&Bmp { compression: 4, ..plain }.wrap([1, 1], &[], &[0; 4])), BadData, "compression 4");
    let past_palette = Bmp { depth: 8, ..plain }.wrap([2, 2], &bmp_palette(), &[0, 8, 0, 0, 0, 0, 0, 0]);
    assert_refused(open(&past_palette), BadData, "pixel (1, 1) is past the end of a palette of 8 colours");
}

#[test]
fn the_widest_image_is_read_to_its_last_column() {
    let row = [vec![0; 65_534], vec![255]].concat();
    let map = open(&png_with([65_535, 1], |png| png.set_color(ColorType::Grayscale), &row)).unwrap();
    assert_eq!((map.province_at_pixel(65_534, 0), map.province_details(1).unwrap().geometry.width), (Ok(2), 65_534));
}

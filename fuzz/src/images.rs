//! Small province images in each encoding. None is deflated, so that a changed byte is a changed pixel.

const WIDTH: usize = 12;
const HEIGHT: usize = 6;

/// Blocks of 3 by 2 pixels, as indexes below `colours`.
fn indexes(colours: usize) -> impl Iterator<Item = u8> {
    (0..WIDTH * HEIGHT).map(move |pixel| ((pixel / WIDTH / 2 * 4 + pixel % WIDTH / 3) % colours) as u8)
}

pub fn png(colours: &[[u8; 3]], kind: png::ColorType) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, WIDTH as u32, HEIGHT as u32);
    encoder.set_color(kind);
    encoder.set_compression(png::Compression::NoCompression);
    if kind == png::ColorType::Indexed {
        encoder.set_palette(colours.concat());
    }
    let pixels: Vec<_> = match kind {
        png::ColorType::Rgb => indexes(colours.len()).flat_map(|index| colours[usize::from(index)]).collect(),
        _ => indexes(colours.len()).collect(),
    };
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    bytes
}

/// In 24 bits, with a palette, and run-length coded.
pub fn bitmaps(colours: &[[u8; 3]]) -> [Vec<u8>; 3] {
    let palette: Vec<_> = colours.iter().flat_map(|&[red, green, blue]| [blue, green, red, 0]).collect();
    let plain: Vec<_> = indexes(colours.len()).collect();
    let full = plain.iter().flat_map(|&index| palette[usize::from(index) * 4..][..3].to_vec()).collect();
    let coded =
        plain.chunks(WIDTH).flat_map(|row| [&[3, row[0], 3, row[3], 0, 6], &row[6..], &[0, 0]].concat()).collect();
    [(24, 0, full), (8, 0, plain), (8, 1, coded)].map(|(depth, compression, pixels): (usize, usize, Vec<u8>)| {
        let start = 54 + palette.len();
        let header = [start + pixels.len(), 0, start, 40, WIDTH, HEIGHT, 1 | depth << 16, compression, 0, 0, 0, 0, 0];
        [&b"BM"[..], header.map(|number| (number as u32).to_le_bytes()).as_flattened(), &palette, &pixels].concat()
    })
}

/// How many pixels a BMP claims to have.
pub fn bitmap_pixels(bytes: &[u8]) -> Option<u64> {
    let number = |at: usize| Some(i32::from_le_bytes(*bytes.get(at..)?.first_chunk()?).unsigned_abs());
    let [width, height] = match number(14).filter(|_| bytes.starts_with(b"BM"))? {
        12 => [number(18)? & 0xFFFF, number(18)? >> 16],
        _ => [number(18)?, number(22)?],
    };
    Some(u64::from(width) * u64::from(height))
}

/// Makes each chunk's checksum match, if the bytes are a PNG.
pub fn repair_png(bytes: &mut [u8]) -> Option<()> {
    let mut rest = bytes.starts_with(b"\x89PNG").then_some(bytes)?.get_mut(8..)?;
    loop {
        let length = u32::from_be_bytes(*rest.split_off_mut(..4)?.first_chunk()?) as usize;
        let checksum = crc32fast::hash(rest.split_off_mut(..length.checked_add(4)?)?);
        rest.split_off_mut(..4)?.copy_from_slice(&checksum.to_be_bytes());
    }
}

//! Windows bitmaps. Plain rows are scanned where they lie, since a copy would cost more than the scan.

use super::{Runs, check_size};
use crate::base::{Error, Result};
use crate::{error, refuse};

const FILE_HEADER: usize = 14;
/// The header of OS/2, with 16-bit sizes and 3-byte palette entries.
const CORE_HEADER: usize = 12;
const INFO_HEADER: usize = 40;
/// Stands for a pixel that names an entry past the end of the palette.
const PAST_PALETTE: u32 = u32::MAX;

enum Encoding<'a> {
    /// With entries that start blue, green, red.
    Paletted {
        palette: Vec<&'a [u8]>,
        run_length: bool,
    },
    BlueGreenRed,
    /// With the bits of red, green and blue.
    Masked([u32; 3]),
}

struct Bitmap<'a> {
    width: usize,
    height: usize,
    top_down: bool,
    depth: usize,
    encoding: Encoding<'a>,
    pixels: &'a [u8],
}

pub fn decode(bytes: &[u8]) -> Result<Runs> {
    let bitmap = Bitmap::parse(bytes)?;
    let mut runs = Runs::new(bitmap.width as u32);
    match &bitmap.encoding {
        Encoding::BlueGreenRed => bitmap.rows()?.try_for_each(|row| runs.push_row::<3>(row, |pixel| colour(&pixel)))?,
        Encoding::Masked(masks) if bitmap.depth == 16 => {
            let colour = |pixel| unmask(u16::from_le_bytes(pixel).into(), masks);
            bitmap.rows()?.try_for_each(|row| runs.push_row(row, colour))?;
        }
        Encoding::Masked(masks) => {
            bitmap.rows()?.try_for_each(|row| runs.push_row(row, |pixel| unmask(u32::from_le_bytes(pixel), masks)))?;
        }
        Encoding::Paletted { palette, run_length } => return bitmap.read_paletted(palette, *run_length),
    }
    Ok(runs)
}

impl<'a> Bitmap<'a> {
    fn parse(bytes: &'a [u8]) -> Result<Self> {
        let number = |at: usize, size: usize| -> Result<u32> {
            let field = bytes.get(at..at + size).ok_or_else(cut_short)?;
            Ok(field.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte)))
        };
        let (pixels_at, header) = (number(10, 4)? as usize, number(14, 4)? as usize);
        let (width, height, depth, compression, colours) = match header {
            CORE_HEADER => (number(18, 2)?, number(20, 2)? as i32, number(24, 2)?, 0, 0),
            INFO_HEADER..=124 => {
                (number(18, 4)?, number(22, 4)? as i32, number(28, 2)?, number(30, 4)?, number(46, 4)?)
            }
            _ => refuse!(BadData, "the BMP is damaged: no version has a header of {header} bytes"),
        };
        check_size(width, height.unsigned_abs())?;
        let Some(before_pixels) = bytes.get(..pixels_at).ok_or_else(cut_short)?.get(FILE_HEADER + header..) else {
            refuse!(BadData, "the BMP is damaged: its pixels start inside its header");
        };
        let encoding = match (depth, compression) {
            (1 | 2 | 4 | 8, 0) | (8, 1) | (4, 2) => {
                let entries = before_pixels.chunks_exact(if header == CORE_HEADER { 3 } else { 4 });
                let palette = entries.take(if colours == 0 { 256 } else { colours.min(256) as usize }).collect();
                Encoding::Paletted { palette, run_length: compression != 0 }
            }
            (24, 0) => Encoding::BlueGreenRed,
            (16, 0) => Encoding::Masked([0x7C00, 0x03E0, 0x001F]),
            (32, 0) => Encoding::Masked([0xFF_0000, 0xFF00, 0xFF]),
            (16 | 32, 3 | 6) => Encoding::Masked([number(54, 4)?, number(58, 4)?, number(62, 4)?]),
            _ => {
                refuse!(BadData, "a BMP of {depth} bits with compression {compression} is not read; save it as 24-bit")
            }
        };
        let (width, depth, pixels) = (width as usize, depth as usize, &bytes[pixels_at..]);
        Ok(Self { width, height: height.unsigned_abs() as usize, top_down: height < 0, depth, encoding, pixels })
    }

    /// Uncompressed rows from the top down, without their padding, which the last may lack.
    fn rows(&self) -> Result<impl Iterator<Item = &'a [u8]>> {
        let length = (self.width * self.depth).div_ceil(8);
        let (stride, last) = (length.next_multiple_of(4), self.height - 1);
        let (needed, held) = (stride as u64 * last as u64 + length as u64, self.pixels.len());
        if (held as u64) < needed {
            refuse!(BadData, "the BMP is cut short: its pixels need {needed} bytes, and it has {held}");
        }
        Ok((0..=last).map(move |y| &self.pixels[stride * if self.top_down { y } else { last - y }..][..length]))
    }

    fn read_paletted(&self, palette: &[&[u8]], run_length: bool) -> Result<Runs> {
        let mut runs = Runs::new(self.width as u32);
        let entry = |[index]: [u8; 1]| palette.get(usize::from(index)).map_or(PAST_PALETTE, |entry| colour(entry));
        let mut indexes = vec![0; self.width];
        if run_length {
            self.expand(&mut indexes, |row| runs.push_row(row, entry))?;
            if !self.top_down {
                runs = runs.flipped();
            }
        } else if self.depth == 8 {
            self.rows()?.try_for_each(|row| runs.push_row(row, entry))?;
        } else {
            for row in self.rows()? {
                indexes.iter_mut().enumerate().for_each(|(x, index)| *index = self.unpack(row, x));
                runs.push_row(&indexes, entry)?;
            }
        }
        let stray =
            (0..runs.height()).find_map(|y| Some((runs.row(y).find(|run| run.value == PAST_PALETTE)?.start, y)));
        match stray {
            Some((x, y)) => {
                refuse!(BadData, "pixel ({x}, {y}) is past the end of a palette of {} colours", palette.len())
            }
            None => Ok(runs),
        }
    }

    /// Undoes run-length coding, and hands over each row in the file's order. Skipped pixels are entry 0.
    fn expand(&self, row: &mut [u8], mut finish: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let (mut rest, mut x, mut y) = (self.pixels, 0, 0);
        while y < self.height {
            let mut take = |count: usize| rest.split_off(..count).ok_or_else(cut_short);
            let code = take(2)?;
            let mut rows_done = 0;
            match (usize::from(code[0]), usize::from(code[1])) {
                (0, 0) => (x, rows_done) = (0, 1),
                (0, 1) => rows_done = self.height,
                (0, 2) => {
                    let step = take(2)?;
                    (x, rows_done) = (x + usize::from(step[0]), step[1].into());
                }
                (0, count) => {
                    let packed = take((count * self.depth).div_ceil(8).next_multiple_of(2))?;
                    row.iter_mut().skip(x).zip(0..count).for_each(|(index, at)| *index = self.unpack(packed, at));
                    x += count;
                }
                (count, _) => {
                    let pair = [0, 1].map(|at| self.unpack(&[code[1]; 2], at));
                    row.iter_mut().skip(x).zip(0..count).for_each(|(index, at)| *index = pair[at % 2]);
                    x += count;
                }
            }
            // Some writers code a row's padding too, so pixels past its end are dropped.
            x = x.min(self.width);
            for _ in 0..rows_done.min(self.height - y) {
                finish(row)?;
                row.fill(0);
                y += 1;
            }
        }
        Ok(())
    }

    /// The palette index of one pixel among several packed from the highest bit down.
    fn unpack(&self, packed: &[u8], pixel: usize) -> u8 {
        let bit = pixel * self.depth;
        packed[bit / 8] << (bit % 8) >> (8 - self.depth)
    }
}

fn colour(blue_green_red: &[u8]) -> u32 {
    u32::from_le_bytes([blue_green_red[0], blue_green_red[1], blue_green_red[2], 0])
}

fn unmask(pixel: u32, masks: &[u32; 3]) -> u32 {
    let channel = |mask: u32| (u64::from(pixel & mask) * 255 + u64::from(mask / 2)).checked_div(mask.into());
    masks.iter().fold(0, |colour, &mask| colour << 8 | channel(mask).unwrap_or(0) as u32)
}

fn cut_short() -> Error {
    error!(BadData, "the BMP is cut short")
}

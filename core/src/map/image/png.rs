use std::io::Cursor;

use png::{Decoder, DecodingError, Transformations};

use super::{Runs, check_size};
use crate::base::{Error, Result};
use crate::map::Colour;
use crate::{error, refuse};

/// Deflate cannot shrink anything more than this many times.
const BEST_COMPRESSION: u64 = 1032;

pub fn decode(bytes: &[u8]) -> Result<Runs> {
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(damaged)?;
    let (width, height, interlaced) = (header.width, header.height, header.interlaced);
    check_size(width, height)?;
    if header.raw_row_length() as u64 * u64::from(height) > bytes.len() as u64 * BEST_COMPRESSION {
        refuse!(BadData, "the PNG is cut short: {} bytes cannot hold {width} x {height} pixels", bytes.len());
    }

    let mut reader = decoder.read_info().map_err(damaged)?;
    let channels = reader.output_color_type().0.samples();
    let row_length = width as usize * channels;
    let mut runs = Runs::new(width);
    if interlaced {
        // An interlaced image's rows are complete only after the last pass, so it is decoded whole.
        let (mut pixels, size) = (Vec::new(), row_length * height as usize);
        if pixels.try_reserve_exact(size).is_err() {
            refuse!(LimitExceeded, "there is no memory for so large an interlaced PNG; save it without interlacing");
        }
        pixels.resize(size, 0);
        reader.next_frame(&mut pixels).map_err(damaged)?;
        pixels.chunks_exact(row_length).try_for_each(|row| push_row(&mut runs, row, channels))?;
    } else {
        let at_row = |runs: &Runs, cause| damaged(cause).within(format!("pixel row {}", runs.height()));
        while let Some(row) = reader.next_row().map_err(|cause| at_row(&runs, cause))? {
            if row.data().len() == row_length {
                push_row(&mut runs, row.data(), channels)?;
            }
        }
    }
    if runs.height() != height {
        refuse!(BadData, "the PNG is damaged: its first frame does not cover its {width} x {height} pixels");
    }
    Ok(runs)
}

fn push_row(runs: &mut Runs, row: &[u8], channels: usize) -> Result<()> {
    let rgb = |red, green, blue| Colour::rgb(red, green, blue).to_bits();
    match channels {
        1 => runs.push_row(row, |[grey]| rgb(grey, grey, grey)),
        2 => runs.push_row(row, |[grey, _]| rgb(grey, grey, grey)),
        3 => runs.push_row(row, |[red, green, blue]| rgb(red, green, blue)),
        _ => runs.push_row(row, |[red, green, blue, _]| rgb(red, green, blue)),
    }
}

fn damaged(cause: DecodingError) -> Error {
    match cause {
        DecodingError::IoError(_) => error!(BadData, "the PNG is cut short"),
        cause => error!(BadData, "the PNG is damaged: {cause}"),
    }
}

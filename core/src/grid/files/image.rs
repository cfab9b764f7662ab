//! A PNG with a pixel for each cell.

use std::io::Cursor;

use foldhash::HashMap;
use png::{Decoder, DecodingError, Transformations};

use super::{Fault, GridOptions, Legend};
use crate::base::{Fixed, Place};
use crate::grid::{BLOCKED, Costs};

pub fn read(name: &str, bytes: &[u8], options: &GridOptions, legend: Option<&Legend>) -> Result<Costs, Fault> {
    let fault = |code, message: String| Fault::new(code, Place::file(name), message);
    let unreadable = |cause: DecodingError| fault("bad-image", format!("this is no whole PNG image: {cause}"));
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::ALPHA | Transformations::STRIP_16);
    decoder.set_ignore_text_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(unreadable)?.size();
    let shape = options.shape(width, height).map_err(|cause| Fault::of_size(Place::file(name), &cause))?;
    let mut reader = decoder.read_info().map_err(unreadable)?;
    let channels = reader.output_color_type().0.samples();
    let mut pixels = vec![0; shape.cell_count() * channels];
    if reader.next_frame(&mut pixels).map_err(unreadable)?.buffer_size() != pixels.len() {
        return Err(fault("bad-image", format!("the first frame does not cover all {width} x {height} pixels")));
    }

    let (mut costs, mut known) = (Costs::new(shape, Fixed::ONE), HashMap::default());
    for (cell, pixel) in (0..).zip(pixels.chunks_exact(channels)) {
        let Some(cost) = *known.entry(pixel).or_insert_with(|| price(pixel, legend)) else {
            let ((x, y), colour) = (shape.xy(cell), colour(pixel));
            let cause =
                if legend.is_some() { "which the legend lacks" } else { "and only black and white need no legend" };
            return Err(fault("unknown-colour", format!("the pixel at {x}, {y} is {colour}, {cause}")));
        };
        costs.set(cell, cost);
    }
    Ok(costs)
}

/// A pixel that is wholly transparent is blocked, since an editor may leave any colour under it.
fn price(pixel: &[u8], legend: Option<&Legend>) -> Option<Fixed> {
    match (pixel.last(), legend, colour(pixel).as_str()) {
        (Some(0), ..) | (_, None, "#000000") => Some(BLOCKED),
        (_, None, colour) => (colour == "#FFFFFF").then_some(Fixed::ONE),
        (_, Some(legend), colour) => legend.get(colour),
    }
}

fn colour(pixel: &[u8]) -> String {
    let [red, green, blue] = pixel.first_chunk().copied().unwrap_or([pixel[0]; 3]);
    format!("#{red:02X}{green:02X}{blue:02X}")
}

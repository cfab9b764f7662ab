//! Images, read a row at a time into runs of equal colour. No whole image is ever held as pixels.

mod bmp;
mod png;
mod runs;

pub(super) use runs::{Run, Runs};

use super::limits;
use crate::base::Result;
use crate::refuse;

/// Reads a PNG or a BMP, whatever its file is called. The runs' values are colours; alpha is ignored.
pub(super) fn decode(bytes: &[u8]) -> Result<Runs> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => png::decode(bytes),
        [b'B', b'M', ..] => bmp::decode(bytes),
        [] => refuse!(BadData, "the file is empty"),
        [0xFF, 0xD8, ..] => refuse!(BadData, "this is a JPEG, which blurs colours; save the original as PNG or BMP"),
        _ if bytes.starts_with(b"version https://git-lfs") => {
            refuse!(BadData, "this is a Git LFS pointer in place of the image; run `git lfs pull`")
        }
        _ => refuse!(BadData, "this is neither a PNG nor a BMP image"),
    }
}

fn check_size(width: u32, height: u32) -> Result<()> {
    let (side, pixels) = (limits::IMAGE_SIDE, limits::IMAGE_PIXELS);
    if width == 0 || height == 0 {
        refuse!(BadData, "the image is {width} x {height}, and so has no pixels");
    } else if width.max(height) > side || u64::from(width) * u64::from(height) > pixels {
        refuse!(LimitExceeded, "the image is {width} x {height}; the limits are {side} a side and {pixels} pixels");
    }
    Ok(())
}

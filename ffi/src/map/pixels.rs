use keel_core::map::IdImage;
use keel_core::refuse;
use keel_core::table::ValuesMut;

use super::{KeelMap, reading};
use crate::KeelArray;
use crate::abi::{Array, KeelStatus, Out, flag, growable, read_struct};

/// The form of an id image.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelIdImageOptions {
    /// `sizeof(KeelIdImageOptions)`.
    pub struct_size: u32,
    /// Whether a pixel holds its province's index plus one in place of its id.
    pub by_index: u32,
    /// Whether the bottom row comes first, as in a Unity texture.
    pub bottom_up: u32,
}
growable!(KeelIdImageOptions);

/// The province at a pixel, counted from the top left, or 0. Off the image there is none, except that
/// any column of a map that wraps is on it. `KEEL_ERROR_WRONG_STATE` for a map built from edges.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_get_province_at(map: KeelMap, x: i32, y: i32, province: *mut u32) -> KeelStatus {
    reading(map, |map| Out::new(province, "province")?.set(map.province_at_pixel(x.into(), y.into())?))
}

/// Each pixel's province, or 0, row by row, for a map shader. `pixels` holds `uint8_t`, `uint16_t`,
/// `uint32_t` or `int32_t`. `KEEL_ERROR_OVERFLOW` if the highest id does not fit that type;
/// `KEEL_ERROR_WRONG_STATE` for a map built from edges.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_copy_id_image(
    map: KeelMap,
    options: *const KeelIdImageOptions,
    pixels: *const KeelArray,
    needed: *mut usize,
) -> KeelStatus {
    reading(map, |map| {
        let options = read_struct(options, "options")?;
        let form = IdImage { by_index: flag(options.by_index), bottom_up: flag(options.bottom_up) };
        let [width, height] = map.image_size().unwrap_or_default();
        Array::new(pixels, "pixels")?.write(width as usize * height as usize, &Out::optional(needed), |pixels| {
            Ok(match pixels {
                ValuesMut::U8(pixels) => map.copy_id_image(form, pixels),
                ValuesMut::U16(pixels) => map.copy_id_image(form, pixels),
                ValuesMut::U32(pixels) => map.copy_id_image(form, pixels),
                ValuesMut::I32(pixels) => map.copy_id_image(form, pixels),
                _ => refuse!(WrongType, "an id image holds integers of at most 32 bits"),
            }?)
        })
    })
}

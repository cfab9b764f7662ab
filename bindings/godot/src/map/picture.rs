//! Where a map's provinces lie, and the image for a shader.

use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;
use keel_core::map::{Geometry, IdImage, Point};
use keel_core::{error, refuse};

use super::KeelMap;
use super::colours::color;
use crate::bridge::{Answer, narrow};

/// The highest number that red, green and blue hold together.
const HIGHEST: u32 = 0xFF_FFFF;

fn vector(point: Point) -> Vector2 {
    Vector2::new(point.x.to_f32(), point.y.to_f32())
}

impl KeelMap {
    fn geometry(&self, province: i64) -> Answer<Geometry> {
        Ok(self.finder()?.map.province_details(narrow(province, "a province")?)?.geometry)
    }
}

#[godot_api(secondary)]
impl KeelMap {
    /// The size of the province image, or zero if the map was not built from one.
    #[func]
    fn get_image_size(&self) -> Answer<Vector2i> {
        Ok(Vector2i::from_array(self.finder()?.map.image_size().unwrap_or_default().map(|side| side as i32)))
    }

    /// Whether the right edge of the image meets the left.
    #[func]
    fn is_wrapping(&self) -> Answer<bool> {
        Ok(self.finder()?.map.wraps())
    }

    /// An opaque RGBA8 image in which a pixel's province is `r8 + g8 * 256 + b8 * 65536`, or 0. With `by_index`
    /// it is the province's index plus one, which keeps a shader's palette small. Sample it with `filter_nearest`.
    #[func]
    fn create_id_image(&self, #[opt(default = false)] by_index: bool) -> Answer<Gd<Image>> {
        let map = &self.finder()?.map;
        let [width, height] =
            map.image_size().ok_or_else(|| error!(WrongState, "this map was not built from an image"))?;
        let too_large = || error!(LimitExceeded, "{width} by {height} pixels are more than a Godot image holds");
        if u64::from(width) * u64::from(height) > 1 << 28 {
            return Err(too_large().into());
        }
        if !by_index && map.province_ids().last().is_some_and(|&id| id > HIGHEST) {
            refuse!(Overflow, "an id above {HIGHEST} does not fit a pixel; ask for the image `by_index`");
        }
        let mut pixels = vec![0u32; width as usize * height as usize];
        map.copy_id_image(IdImage { by_index, bottom_up: false }, &mut pixels)?;
        pixels.iter_mut().for_each(|pixel| *pixel = (*pixel | !HIGHEST).to_le());
        let bytes = PackedByteArray::from(bytemuck::cast_slice::<_, u8>(&pixels));
        Ok(Image::create_from_data(width as i32, height as i32, false, Format::RGBA8, &bytes).ok_or_else(too_large)?)
    }

    /// The province at a position in the image, such as the mouse's, or 0.
    #[func]
    fn get_province_at(&self, position: Vector2) -> Answer<i64> {
        let pixel = if position.is_finite() { position.floor() } else { -Vector2::ONE };
        Ok(self.finder()?.map.province_at_pixel(pixel.x as i64, pixel.y as i64)?.into())
    }

    /// The colour that stands for a province in `provinces.png`.
    #[func]
    fn get_province_color(&self, province: i64) -> Answer<Color> {
        Ok(color(self.finder()?.map.province_details(narrow(province, "a province")?)?.colour))
    }

    /// The mean of a province's pixels, or the centre that it was given.
    #[func]
    fn get_province_center(&self, province: i64) -> Answer<Vector2> {
        Ok(vector(self.finder()?.map.province_details(narrow(province, "a province")?)?.centre))
    }

    /// Every province's centre, by index, or nothing if the map has none.
    #[func]
    fn get_province_centers(&self) -> Answer<PackedVector2Array> {
        Ok(self.finder()?.map.centres().unwrap_or_default().iter().copied().map(vector).collect())
    }

    /// The middle of the province's own pixel nearest its centre: where to put a marker, even in a crescent.
    #[func]
    fn get_province_anchor(&self, province: i64) -> Answer<Vector2> {
        Ok(Vector2::from_array(self.geometry(province)?.anchor.map(|part| f32::from(part) + 0.5)))
    }

    /// The bounds of a province's pixels. On a map that wraps they may run on past the right edge.
    #[func]
    fn get_province_bounds(&self, province: i64) -> Answer<Rect2i> {
        let Geometry { left, top, width, height, .. } = self.geometry(province)?;
        Ok(Rect2i::from_components(left.into(), top.into(), width.into(), height.into()))
    }
}

//! What a map keeps of its image and its definitions.

use super::image::Runs;
use super::{Colour, Geometry, Map, Point, ProvinceId};
use crate::base::{Output, Result};
use crate::{error, refuse};

#[derive(Debug)]
pub(super) struct Picture {
    /// Each value is a province's index plus one, or 0.
    pub runs: Runs,
    pub wraps: bool,
    /// These three are by province index.
    pub geometry: Vec<Geometry>,
    pub colours: Vec<Colour>,
    pub names: Vec<Box<str>>,
}

/// The province of each colour.
pub(super) type ByColour = foldhash::HashMap<Colour, ProvinceId>;

impl Picture {
    /// If several provinces were given one colour, the one that has its pixels counts.
    pub fn by_colour(&self, ids: &[ProvinceId]) -> ByColour {
        let with_area = |has_area| (0..ids.len()).filter(move |&index| (self.geometry[index].area > 0) == has_area);
        with_area(false).chain(with_area(true)).map(|index| (self.colours[index], ids[index])).collect()
    }
}

/// What never changes about a province. Whatever its map's source did not tell is empty or 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ProvinceDetails<'a> {
    /// Its name in the definitions.
    pub name: &'a str,
    /// Its colour in the image.
    pub colour: Colour,
    /// The mean of its pixels' centres, or the centre that it was given.
    pub centre: Point,
    /// Its pixels.
    pub geometry: Geometry,
}

/// The form of an id image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct IdImage {
    /// Whether a pixel holds its province's index plus one in place of its id. That keeps a shader's
    /// palette small when ids are sparse.
    pub by_index: bool,
    /// Whether the bottom row comes first, as in a Unity texture.
    pub bottom_up: bool,
}

impl Map {
    /// What never changes about a province.
    pub fn province_details(&self, id: ProvinceId) -> Result<ProvinceDetails<'_>> {
        let index = self.province_index(id)? as usize;
        let centre = self.shape.centres.get(index).copied().unwrap_or_default();
        Ok(self.shape.picture.as_ref().map_or(ProvinceDetails { centre, ..ProvinceDetails::default() }, |picture| {
            let (colour, geometry) = (picture.colours[index], picture.geometry[index]);
            ProvinceDetails { name: &picture.names[index], colour, centre, geometry }
        }))
    }

    /// The province of that name with the lowest id.
    pub fn province_named(&self, name: &str) -> Result<ProvinceId> {
        let names = self.shape.picture.iter().flat_map(|picture| picture.names.iter().map(|name| &**name));
        let index = self.shape.by_name.get_or_init(|| names.collect());
        match index.find(name).filter(|_| !name.is_empty()) {
            Some(index) => Ok(self.province_ids()[index]),
            None => Err(error!(NotFound, "the map has no province `{name}`").suggesting(name, index.candidates())),
        }
    }

    pub(super) fn provinces_by_colour(&self) -> ByColour {
        self.shape.picture.as_ref().map(|picture| picture.by_colour(self.province_ids())).unwrap_or_default()
    }

    /// The width and height of the image, if the map was scanned from one.
    pub fn image_size(&self) -> Option<[u32; 2]> {
        self.shape.picture.as_ref().map(|picture| [picture.runs.width(), picture.runs.height()])
    }

    /// Whether the right edge of the image meets the left.
    pub fn wraps(&self) -> bool {
        self.shape.picture.as_ref().is_some_and(|picture| picture.wraps)
    }

    /// The province at a pixel, counted from the top left, or 0. Off the image there is none, except
    /// that any column of a map that wraps is on it.
    #[inline]
    pub fn province_at_pixel(&self, x: i64, y: i64) -> Result<ProvinceId> {
        let Picture { runs, wraps, .. } = self.picture()?;
        let (width, height) = (i64::from(runs.width()), i64::from(runs.height()));
        let x = if *wraps { x.rem_euclid(width) } else { x };
        let inside = (0..width).contains(&x) && (0..height).contains(&y);
        Ok(if inside { self.id_of_slot(runs.at(x as u32, y as u32)) } else { 0 })
    }

    /// Writes each pixel's province, or 0, row by row. `out` has one number per pixel, of a type that
    /// the highest value fits.
    pub fn copy_id_image<'a, T: Copy + Default + TryFrom<u32> + 'a>(
        &self,
        form: IdImage,
        out: impl Into<Output<'a, T>>,
    ) -> Result<()> {
        let (runs, mut out) = (&self.picture()?.runs, out.into());
        let (width, height) = (runs.width() as usize, runs.height());
        let value = |slot: u32| if form.by_index { slot } else { self.id_of_slot(slot) };
        let highest = value(self.province_count() as u32);
        if out.room() != width * height as usize {
            refuse!(InvalidArgument, "{} numbers are not the {width} x {height} pixels of the image", out.room());
        } else if T::try_from(highest).is_err() {
            refuse!(Overflow, "{highest} does not fit a pixel of {} bits", size_of::<T>() * 8);
        }
        for y in 0..height {
            let row = y as usize * width;
            for run in runs.row(if form.bottom_up { height - 1 - y } else { y }) {
                out.fill(
                    row + run.start as usize..row + run.end as usize,
                    T::try_from(value(run.value)).unwrap_or_default(),
                );
            }
        }
        Ok(())
    }

    #[inline]
    fn id_of_slot(&self, slot: u32) -> ProvinceId {
        slot.checked_sub(1).map_or(0, |index| self.province_ids()[index as usize])
    }

    #[inline]
    fn picture(&self) -> Result<&Picture> {
        self.shape.picture.as_ref().ok_or_else(|| error!(WrongState, "the map was built from edges, and has no image"))
    }
}

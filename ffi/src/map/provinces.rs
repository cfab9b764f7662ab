use keel_core::map::{Geometry, Map, ProvinceDetails, ProvinceField, WATER};
use keel_core::refuse;

use super::{KeelMap, reading, writing};
use crate::abi::{Array, Buffer, KeelStatus, Out, OutStruct, Outcome, chosen_rows, growable};
use crate::{KeelArray, KeelFixed};

/// A country, or 0. Writing it moves the controller along, unless the province is occupied.
pub const KEEL_PROVINCE_OWNER: u32 = 1;
/// A country, or 0. It differs from the owner while the province is occupied.
pub const KEEL_PROVINCE_CONTROLLER: u32 = 2;
/// From 0 to 65,535.
pub const KEEL_PROVINCE_DEVELOPMENT: u32 = 3;
/// A terrain, or 0. Writing it swaps the old terrain's flags for the new one's.
pub const KEEL_PROVINCE_TERRAIN: u32 = 4;
/// From 0 to 255: `KEEL_PROVINCE_FLAG_WATER`, and seven bits that are the game's.
pub const KEEL_PROVINCE_FLAGS: u32 = 5;

/// The flag of a province that is a sea or a lake.
pub const KEEL_PROVINCE_FLAG_WATER: u32 = 1;
const _: () = assert!(KEEL_PROVINCE_FLAG_WATER == WATER as u32);

/// One province. What the map's source did not tell is 0.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelProvinceInfo {
    /// `sizeof(KeelProvinceInfo)`.
    pub struct_size: u32,
    /// Its place among the provinces, in ascending order of id, from 0.
    pub index: u32,
    /// See `KEEL_PROVINCE_OWNER`.
    pub owner: u32,
    /// See `KEEL_PROVINCE_CONTROLLER`.
    pub controller: u32,
    /// See `KEEL_PROVINCE_DEVELOPMENT`.
    pub development: u32,
    /// See `KEEL_PROVINCE_TERRAIN`.
    pub terrain: u32,
    /// See `KEEL_PROVINCE_FLAGS`.
    pub flags: u32,
    /// Its colour in the image, as `0xRRGGBB`.
    pub colour: u32,
    /// The mean of its pixels' centres, from the image's left edge.
    pub centre_x: KeelFixed,
    /// The mean of its pixels' centres, from the image's top edge.
    pub centre_y: KeelFixed,
    /// The column of its own pixel nearest to the centre, for a marker or a label.
    pub anchor_x: u32,
    /// The row of that pixel.
    pub anchor_y: u32,
    /// The first column of its bounds.
    pub left: u32,
    /// The first row of its bounds.
    pub top: u32,
    /// The columns in its bounds, which may run on past the right edge of a map that wraps.
    pub width: u32,
    /// The rows in its bounds.
    pub height: u32,
    /// How many pixels it has.
    pub area: u32,
    /// Zero.
    pub reserved: u32,
}
growable!(KeelProvinceInfo);

#[inline]
pub(super) fn province_field(field: u32) -> Outcome<ProvinceField> {
    match ProvinceField::ALL.get((field as usize).wrapping_sub(1)) {
        Some(&field) => Ok(field),
        None => refuse!(InvalidArgument, "{field} is no KEEL_PROVINCE_*"),
    }
}

/// Every province's id, ascending. That is the order of indexes, and of every array over all provinces.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_list_provinces(
    map: KeelMap,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    reading(map, |map| Buffer::new(buffer, capacity, needed)?.set(map.province_ids()))
}

/// One province's state and geometry. `KEEL_ERROR_NOT_FOUND` for an unknown id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_get_province_info(
    map: KeelMap,
    province: u32,
    info: *mut KeelProvinceInfo,
) -> KeelStatus {
    reading(map, |map| {
        let index = map.province_index(province)?;
        let (state, ProvinceDetails { colour, centre, geometry, .. }) =
            (map.province_at(index), map.province_details(province)?);
        let Geometry { area, left, top, width, height, anchor: [anchor_x, anchor_y] } = geometry;
        OutStruct::new(info, "info")?.set(KeelProvinceInfo {
            index,
            owner: state.owner.into(),
            controller: state.controller.into(),
            development: state.development.into(),
            terrain: state.terrain.into(),
            flags: state.flags.into(),
            colour: colour.to_bits(),
            centre_x: centre.x.to_bits(),
            centre_y: centre.y.to_bits(),
            anchor_x: anchor_x.into(),
            anchor_y: anchor_y.into(),
            left: left.into(),
            top: top.into(),
            width: width.into(),
            height: height.into(),
            area,
            ..Default::default()
        })
    })
}

/// Writes one `KEEL_PROVINCE_*` field of one province. `KEEL_ERROR_NOT_FOUND` for an unknown province, country or
/// terrain; `KEEL_ERROR_INVALID_ARGUMENT` for a value out of range.
#[unsafe(no_mangle)]
pub extern "C" fn keel_map_set_province(map: KeelMap, province: u32, field: u32, value: u32) -> KeelStatus {
    writing(map, |map| Ok(map.set(province_field(field)?, province, value)?))
}

/// Reads one `KEEL_PROVINCE_*` field of the given provinces, or of `KEEL_ALL_ROWS` by index, into an array of any
/// integer type. `KEEL_ERROR_OVERFLOW` if a value does not fit that type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_read_provinces(
    map: KeelMap,
    field: u32,
    provinces: *const u32,
    province_count: usize,
    values: *const KeelArray,
    needed: *mut usize,
) -> KeelStatus {
    reading(map, |map| {
        let (field, provinces) = (province_field(field)?, chosen_rows(provinces, province_count, "provinces")?);
        let count = provinces.map_or(map.province_count(), <[u32]>::len);
        let values = Array::new(values, "values")?;
        values.write(count, &Out::optional(needed), |out| Ok(map.read_field(field, provinces, out)?))
    })
}

/// Writes one `KEEL_PROVINCE_*` field of the given provinces, or of `KEEL_ALL_ROWS` by index, from an array of any
/// integer type with a value for each. It writes all or nothing, and refuses as `keel_map_set_province` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_write_provinces(
    map: KeelMap,
    field: u32,
    provinces: *const u32,
    province_count: usize,
    values: *const KeelArray,
) -> KeelStatus {
    writing(map, |map| {
        let (field, provinces) = (province_field(field)?, chosen_rows(provinces, province_count, "provinces")?);
        Array::new(values, "values")?.read(|values| Ok(map.write_field(field, provinces, values)?))
    })
}

/// The provinces to redraw, ascending: those whose state, or whose owner's or controller's colour,
/// changed after revision `since`. 0 gives all. `revision`, which may be null, gets the one to pass next time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_list_changed_provinces(
    map: KeelMap,
    since: u64,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
    revision: *mut u64,
) -> KeelStatus {
    reading(map, |map| {
        let changed = map.provinces_changed_since(since).map(|index| map.province_ids()[index as usize]);
        list_changes(map, changed, Buffer::new(buffer, capacity, needed)?, revision)
    })
}

pub(super) unsafe fn list_changes(
    map: &Map,
    changed: impl Iterator<Item = u32> + Clone,
    buffer: Buffer<'_, u32>,
    revision: *mut u64,
) -> Outcome {
    let room = buffer.claim_zeroed(changed.clone().count())?;
    room.iter_mut().zip(changed).for_each(|(slot, id)| *slot = id);
    room.sort_unstable();
    Out::optional(revision).set(map.revision())
}

use std::ffi::c_char;

use keel_core::base::Fixed;
use keel_core::map::{Colour, Terrain, limits};
use keel_core::refuse;

use super::{KeelMap, narrow, reading, writing};
use crate::KeelFixed;
use crate::abi::{KeelStatus, Out, OutStruct, Outcome, flag, growable, required_struct, slice, text};

/// A kind of ground, to be added to a map.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelTerrain {
    /// `sizeof(KeelTerrain)`.
    pub struct_size: u32,
    /// The flags that its provinces take on, such as `KEEL_PROVINCE_FLAG_WATER`; at most 255.
    pub flags: u32,
    /// Whether `move_cost` is given; if not, it is 1.
    pub has_move_cost: u32,
    /// Zero.
    pub reserved: u32,
    /// What a profile that goes by terrain charges for it.
    pub move_cost: KeelFixed,
    /// Its name.
    pub name: *const c_char,
    /// The bytes in `name`, or `KEEL_NUL_TERMINATED`.
    pub name_length: usize,
    /// The colours that stand for it in the terrain image, as `0xRRGGBB`.
    pub colours: *const u32,
    /// How many `colours` there are.
    pub colour_count: usize,
}

/// A kind of ground that a map has.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelTerrainInfo {
    /// `sizeof(KeelTerrainInfo)`.
    pub struct_size: u32,
    /// The flags that its provinces take on.
    pub flags: u32,
    /// How many colours stand for it in the terrain image.
    pub colour_count: u32,
    /// The first of them, as `0xRRGGBB`.
    pub colour: u32,
    /// What a profile that goes by terrain charges for it.
    pub move_cost: KeelFixed,
}
growable!(KeelTerrain: reserved, KeelTerrainInfo);

pub(super) unsafe fn read_terrain(given: KeelTerrain) -> Outcome<Terrain> {
    let name = text(given.name, given.name_length, "terrain->name")?;
    let Ok(flags) = given.flags.try_into() else {
        refuse!(InvalidArgument, "the flags of terrain `{name}` must be from 0 to 255, and {} is not", given.flags);
    };
    let colours =
        slice(given.colours, given.colour_count, "terrain->colours")?.iter().take(limits::TERRAIN_COLOURS + 1);
    Ok(Terrain {
        name: name.to_owned(),
        colours: colours.map(|&bits| Colour::new(bits)).collect::<Result<_, _>>()?,
        flags,
        move_cost: if flag(given.has_move_cost) { Fixed::from_bits(given.move_cost) } else { Fixed::ONE },
    })
}

/// Adds a terrain and gives its id. Terrains are content, which a save names but does not hold, so add
/// them before play. `KEEL_ERROR_ALREADY_EXISTS` if another has its name or one of its colours.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_add_terrain(map: KeelMap, terrain: *const KeelTerrain, id: *mut u32) -> KeelStatus {
    writing(map, |map| {
        let (terrain, id) = (read_terrain(required_struct(terrain, "terrain")?)?, Out::new(id, "id")?);
        id.set(map.add_terrain(terrain)?.into())
    })
}

/// One terrain. `KEEL_ERROR_NOT_FOUND` for an unknown id, or that of a terrain which a load found gone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_get_terrain_info(
    map: KeelMap,
    terrain: u32,
    info: *mut KeelTerrainInfo,
) -> KeelStatus {
    reading(map, |map| {
        let terrain = map.terrain(narrow(terrain, "terrain")?)?;
        OutStruct::new(info, "info")?.set(KeelTerrainInfo {
            flags: terrain.flags.into(),
            colour_count: terrain.colours.len() as u32,
            colour: terrain.colours.first().map_or(0, |colour| colour.to_bits()),
            move_cost: terrain.move_cost.to_bits(),
            ..Default::default()
        })
    })
}

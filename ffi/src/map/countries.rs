use std::ffi::c_char;

use keel_core::map::{Colour, Country, CountryDetails, Holding};
use keel_core::refuse;

use super::{KEEL_PROVINCE_CONTROLLER, KEEL_PROVINCE_OWNER, KeelMap, narrow, reading, writing};
use crate::abi::{Buffer, KeelStatus, Out, OutStruct, growable, optional_text, read_struct, text};

/// What a new country starts with.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelCountryOptions {
    /// `sizeof(KeelCountryOptions)`.
    pub struct_size: u32,
    /// Its colour, as `0xRRGGBB`.
    pub colour: u32,
    /// Bits that are the game's to interpret.
    pub flags: u32,
    /// Its capital province, or 0.
    pub capital: u32,
    /// Its name for players, or null for its tag.
    pub name: *const c_char,
    /// The bytes in `name`, or `KEEL_NUL_TERMINATED`.
    pub name_length: usize,
}

/// One country. `keel_map_get_name` gives its tag and its name.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelCountryInfo {
    /// `sizeof(KeelCountryInfo)`.
    pub struct_size: u32,
    /// Its colour, as `0xRRGGBB`.
    pub colour: u32,
    /// Bits that are the game's to interpret.
    pub flags: u32,
    /// Its capital province, or 0.
    pub capital: u32,
    /// The being that declares it in the map's knowledge, or 0 if a call added it.
    pub being: u32,
    /// How many provinces it owns.
    pub owned_count: u32,
    /// How many provinces it controls.
    pub controlled_count: u32,
}
growable!(KeelCountryOptions, KeelCountryInfo);

/// Adds a country with a tag, such as "FRA", and gives its id. It is part of the state: a load brings
/// it back, and a rollback undoes it. `KEEL_ERROR_ALREADY_EXISTS` if the tag is taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_add_country(
    map: KeelMap,
    tag: *const c_char,
    tag_length: usize,
    options: *const KeelCountryOptions,
    country: *mut u32,
) -> KeelStatus {
    writing(map, |map| {
        let (tag, out) = (text(tag, tag_length, "tag")?, Out::new(country, "country")?);
        let KeelCountryOptions { colour, flags, capital, name, name_length, .. } = read_struct(options, "options")?;
        let name = optional_text(name, name_length, "options->name")?.unwrap_or_default().to_owned();
        let country = Country { colour: Colour::new(colour)?, flags };
        out.set(map.add_country_with(tag, country, CountryDetails { name, capital })?.into())
    })
}

/// One country. The table of countries reads colours and flags in bulk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_get_country_info(
    map: KeelMap,
    country: u32,
    info: *mut KeelCountryInfo,
) -> KeelStatus {
    reading(map, |map| {
        let id = narrow(country, "country")?;
        let Country { colour, flags } = map.country(id)?;
        OutStruct::new(info, "info")?.set(KeelCountryInfo {
            colour: colour.to_bits(),
            flags,
            capital: map.country_details(id)?.capital,
            being: map.country_being(id)?.0,
            owned_count: map.holding_count(id, Holding::Owned)? as u32,
            controlled_count: map.holding_count(id, Holding::Controlled)? as u32,
            ..Default::default()
        })
    })
}

/// Gives a country another colour, as `0xRRGGBB`. The provinces that it holds count as changed.
#[unsafe(no_mangle)]
pub extern "C" fn keel_map_set_country_colour(map: KeelMap, country: u32, colour: u32) -> KeelStatus {
    writing(map, |map| Ok(map.set_country_colour(narrow(country, "country")?, Colour::new(colour)?)?))
}

/// Gives a country other flags.
#[unsafe(no_mangle)]
pub extern "C" fn keel_map_set_country_flags(map: KeelMap, country: u32, flags: u32) -> KeelStatus {
    writing(map, |map| Ok(map.set_country_flags(narrow(country, "country")?, flags)?))
}

/// The provinces whose `KEEL_PROVINCE_OWNER` or `KEEL_PROVINCE_CONTROLLER` is a country, ascending, in
/// time that grows with their number alone. Country 0 gives those that have none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_list_country_provinces(
    map: KeelMap,
    country: u32,
    field: u32,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    reading(map, |map| {
        let holding = match field {
            KEEL_PROVINCE_OWNER => Holding::Owned,
            KEEL_PROVINCE_CONTROLLER => Holding::Controlled,
            _ => refuse!(InvalidArgument, "{field} is neither KEEL_PROVINCE_OWNER nor KEEL_PROVINCE_CONTROLLER"),
        };
        let id = narrow(country, "country")?;
        let room = Buffer::new(buffer, capacity, needed)?.claim_zeroed(map.holding_count(id, holding)?)?;
        Ok(map.copy_holdings(id, holding, room).map(drop)?)
    })
}

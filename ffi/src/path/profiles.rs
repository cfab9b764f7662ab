use std::ffi::c_char;

use keel_core::base::Fixed;
use keel_core::path::{Basis, Charge, ProfileOptions};
use keel_core::refuse;

use crate::KeelFixed;
use crate::abi::{Buffer, KeelStatus, Out, Outcome, TextBuffer, flag, growable, output, read_struct, slice, text};
use crate::map::{KeelMap, MAPS};

/// As a charge: the step cannot be taken.
pub const KEEL_CHARGE_BLOCKED: KeelFixed = -9_223_372_036_854_775_807;

/// The key is a terrain id, or 0 for none.
pub const KEEL_BASIS_TERRAIN: u32 = 1;
/// The key is a country id, or 0 for none.
pub const KEEL_BASIS_OWNER: u32 = 2;
/// The key is a country id, or 0 for none.
pub const KEEL_BASIS_CONTROLLER: u32 = 3;
/// The key is one province flag (1, 2, 4 and so on up to 128), which the province has.
pub const KEEL_BASIS_FLAG_SET: u32 = 4;
/// The key is one province flag, which the province lacks.
pub const KEEL_BASIS_FLAG_CLEAR: u32 = 5;
/// The key is the id of the step's kind of edge.
pub const KEEL_BASIS_EDGE_KIND: u32 = 6;
/// The key is a province id.
pub const KEEL_BASIS_PROVINCE: u32 = 7;

/// What a profile's cost starts from. By default it is the edge's length.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelProfileOptions {
    /// `sizeof(KeelProfileOptions)`.
    pub struct_size: u32,
    /// Multiplies by the entered terrain's own cost of movement, which mods can patch.
    pub terrain_costs: u32,
    /// Takes every edge's length as 1.
    pub ignore_lengths: u32,
}
growable!(KeelProfileOptions);

fn read_basis(basis: u32) -> Outcome<Basis> {
    Ok(match basis {
        KEEL_BASIS_TERRAIN => Basis::Terrain,
        KEEL_BASIS_OWNER => Basis::Owner,
        KEEL_BASIS_CONTROLLER => Basis::Controller,
        KEEL_BASIS_FLAG_SET => Basis::FlagSet,
        KEEL_BASIS_FLAG_CLEAR => Basis::FlagClear,
        KEEL_BASIS_EDGE_KIND => Basis::EdgeKind,
        KEEL_BASIS_PROVINCE => Basis::Province,
        _ => refuse!(InvalidArgument, "{basis} is no KEEL_BASIS_*"),
    })
}

fn read_charge(charge: KeelFixed) -> Outcome<Charge> {
    Ok(if charge == KEEL_CHARGE_BLOCKED { Charge::BLOCKED } else { Charge::times(Fixed::from_bits(charge))? })
}

/// Adds a profile that charges 1 for everything and does not cross `impassable`. Profiles are saved and
/// hashed with the map. `KEEL_ERROR_ALREADY_EXISTS` if the name is taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_profile_add(
    map: KeelMap,
    name: *const c_char,
    name_length: usize,
    options: *const KeelProfileOptions,
    profile: *mut u32,
) -> KeelStatus {
    MAPS.with(map, |finder| {
        let (name, options) = (text(name, name_length, "name")?, read_struct(options, "options")?);
        let options =
            ProfileOptions { terrain_costs: flag(options.terrain_costs), ignore_lengths: flag(options.ignore_lengths) };
        Out::new(profile, "profile")?.set(finder.write()?.add_profile(name, options)?)
    })
}

/// Adds a profile that starts as a copy of `original`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_profile_copy(
    map: KeelMap,
    original: u32,
    name: *const c_char,
    name_length: usize,
    profile: *mut u32,
) -> KeelStatus {
    MAPS.with(map, |finder| {
        let name = text(name, name_length, "name")?;
        Out::new(profile, "profile")?.set(finder.write()?.copy_profile(name, original)?)
    })
}

/// Removes a profile. Its id is not used again.
#[unsafe(no_mangle)]
pub extern "C" fn keel_profile_remove(map: KeelMap, profile: u32) -> KeelStatus {
    MAPS.with(map, |finder| Ok(finder.write()?.remove_profile(profile)?))
}

/// The profile of that name, in any letter case. `KEEL_ERROR_NOT_FOUND` suggests a near name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_profile_find(
    map: KeelMap,
    name: *const c_char,
    name_length: usize,
    profile: *mut u32,
) -> KeelStatus {
    MAPS.with(map, |finder| {
        Out::new(profile, "profile")?.set(finder.read().profile_named(text(name, name_length, "name")?)?)
    })
}

/// The ids of the map's profiles, ascending.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map_list_profiles(
    map: KeelMap,
    buffer: *mut u32,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    MAPS.with(map, |finder| Buffer::new(buffer, capacity, needed)?.set_from(finder.read().profile_ids()))
}

/// A profile's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_profile_get_name(
    map: KeelMap,
    profile: u32,
    buffer: *mut c_char,
    capacity: usize,
    needed: *mut usize,
) -> KeelStatus {
    MAPS.with(map, |finder| TextBuffer::new(buffer, capacity, needed)?.set(finder.read().profile_name(profile)?))
}

/// Sets what a profile charges for one key of a `KEEL_BASIS_*`: a factor of zero or more, or `KEEL_CHARGE_BLOCKED`.
/// Every basis but the kind of edge looks at the province that a step enters.
/// `KEEL_ERROR_NOT_FOUND` if the map has no such key. The default profile, 0, cannot be changed.
#[unsafe(no_mangle)]
pub extern "C" fn keel_profile_set_charge(
    map: KeelMap,
    profile: u32,
    basis: u32,
    key: u32,
    charge: KeelFixed,
) -> KeelStatus {
    MAPS.with(map, |finder| Ok(finder.write()?.set_charge(profile, read_basis(basis)?, key, read_charge(charge)?)?))
}

/// `keel_profile_set_charge` for `count` keys, in order: all of them, or none if one is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_profile_set_charges(
    map: KeelMap,
    profile: u32,
    basis: u32,
    keys: *const u32,
    charges: *const KeelFixed,
    count: usize,
) -> KeelStatus {
    MAPS.with(map, |finder| {
        let (keys, charges) = (slice(keys, count, "keys")?, slice(charges, count, "charges")?);
        charges.iter().try_for_each(|&charge| read_charge(charge).map(drop))?;
        let writes = keys.iter().copied().zip(charges.iter().flat_map(|&charge| read_charge(charge).ok()));
        Ok(finder.write()?.set_charges(profile, read_basis(basis)?, writes)?)
    })
}

/// Sets one charge for every key of a `KEEL_BASIS_*`, terrains and countries that are added later among them.
/// To close all borders but a few, block every owner with this and then set those few.
#[unsafe(no_mangle)]
pub extern "C" fn keel_profile_reset_charges(map: KeelMap, profile: u32, basis: u32, charge: KeelFixed) -> KeelStatus {
    MAPS.with(map, |finder| Ok(finder.write()?.reset_charges(profile, read_basis(basis)?, read_charge(charge)?)?))
}

/// What a profile charges for each of `count` keys of a `KEEL_BASIS_*`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_profile_get_charges(
    map: KeelMap,
    profile: u32,
    basis: u32,
    keys: *const u32,
    count: usize,
    charges: *mut KeelFixed,
) -> KeelStatus {
    MAPS.with(map, |finder| {
        let (keys, mut charges) = (slice(keys, count, "keys")?, output(charges, count, "charges")?);
        let (finder, basis) = (finder.read(), read_basis(basis)?);
        keys.iter().try_for_each(|&key| finder.charge(profile, basis, key).map(drop))?;
        for (index, &key) in keys.iter().enumerate() {
            let factor = finder.charge(profile, basis, key)?.factor();
            charges.copy(index, &[factor.map_or(KEEL_CHARGE_BLOCKED, Fixed::to_bits)]);
        }
        Ok(())
    })
}

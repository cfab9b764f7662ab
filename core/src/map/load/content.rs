//! Terrains, countries and the starting state, from knowledge.

use std::sync::{Arc, OnceLock};

use super::aspects::{Aspects, whole};
use super::report::Report;
use crate::base::names::{NameTable, hint};
use crate::base::{BeingId, Diagnostics, Fixed, Result};
use crate::knowledge::{Kind, Knowledge, Value};
use crate::map::declared::{CAPITAL, DeclaredCountries, Entry, NAME};
use crate::map::terrains::Terrains;
use crate::map::{Country, Map, ProvinceField, Terrain, WATER, events, limits};

pub fn add_terrains(terrains: &mut Terrains, knowledge: &Knowledge, report: &mut Report) {
    for &being in knowledge.members_of("Terrain") {
        let mut aspects = Aspects { knowledge, being, report };
        let is_water = aspects.read("Water", "true or false", Value::as_bool).unwrap_or(false);
        let terrain = Terrain {
            name: aspects.key().to_owned(),
            colours: aspects.colours(),
            flags: aspects.whole("Flags", u8::MAX.into()).unwrap_or(0) as u8 | if is_water { WATER } else { 0 },
            move_cost: aspects.cost("MoveCost").unwrap_or(Fixed::ONE),
        };
        let place = aspects.lazy_place();
        report.accept(terrains.add(terrain), "bad-terrain", place);
    }
}

/// For a map that is in play: adds a knowledge's terrains to `terrains`, and reads its countries.
pub(in crate::map) fn read_content(
    map: &Map,
    knowledge: &Arc<Knowledge>,
    terrains: &mut Terrains,
    diagnostics: &mut Diagnostics,
) -> Result<DeclaredCountries> {
    let mut report = Report::default();
    add_terrains(terrains, knowledge, &mut report);
    let declarations = read_declared(map, knowledge, &mut report);
    report.finish(false, diagnostics).map(|()| declarations)
}

/// Adds the countries, and gives the provinces their starting state. None of it counts as a change.
pub fn apply_starting_state(map: &mut Map, knowledge: &Arc<Knowledge>, report: &mut Report) -> Result<()> {
    let declarations = Arc::new(read_declared(map, knowledge, report));
    declarations.add_missing(&mut map.countries)?;
    map.countries.declarations = Some(Arc::clone(&declarations));
    map.tables.grow_countries(map.country_count())?;
    map.announce(events::COUNTRIES_LOADED, 0, 0, map.country_count() as i64);

    for (entry, country) in declarations.entries.iter().zip(1..=u16::MAX) {
        claim_provinces(map, country, &mut Aspects { knowledge, being: entry.being, report });
    }
    let (names, mut described_by) = (OnceLock::new(), vec![BeingId::NONE; map.province_count()]);
    for &being in knowledge.members_of("Province") {
        let mut aspects = Aspects { knowledge, being, report };
        let Some(index) = find_province(map, &names, &mut aspects) else { continue };
        if let Some(earlier) = knowledge.being_name(std::mem::replace(&mut described_by[index], being)) {
            let (id, key, place) = (map.province_ids()[index], aspects.key(), aspects.lazy_place());
            let message = || format!("`{earlier}` and `{key}` both describe province {id}; the latter wins");
            aspects.report.warn("province-described-twice", || (place(), message()));
        }
        describe_province(map, &declarations, index, &mut aspects);
    }
    let owned = map.owners().iter().filter(|&&owner| owner != 0).count();
    map.announce(events::STARTING_STATE_LOADED, 0, 0, owned as i64);
    Ok(())
}

fn read_declared(map: &Map, knowledge: &Arc<Knowledge>, report: &mut Report) -> DeclaredCountries {
    let mut declarations =
        DeclaredCountries { knowledge: Arc::clone(knowledge), tags: NameTable::default(), entries: Vec::new() };
    for &being in knowledge.members_of("Country") {
        let mut aspects = Aspects { knowledge, being, report };
        let (key, place) = (aspects.key(), aspects.lazy_place());
        let tag = aspects.text("Tag").unwrap_or(key);
        let colour = aspects.colour().unwrap_or_default();
        let start = Country { colour, flags: aspects.whole("Flags", u32::MAX).unwrap_or(0) };
        aspects.read(NAME, "text", Value::as_text);
        if let Some(capital) = aspects.get(CAPITAL).filter(|&capital| whole(capital) != Some(0)) {
            read_province(map, CAPITAL, capital, &mut aspects);
        }
        let room = limits::check(declarations.entries.len() + 1, limits::COUNTRIES, "countries");
        if report.accept(room, "bad-country", place).is_none() {
            break;
        } else if let Some(first) = declarations.find(tag) {
            let first = knowledge.being_name(declarations.entries[first].being).unwrap_or_default();
            report.error("duplicate-tag", || (place(), format!("`{key}` has the tag `{tag}` of `{first}`")));
        } else {
            declarations.tags.intern(tag);
            declarations.entries.push(Entry { being, start, details: OnceLock::new() });
        }
    }
    declarations
}

fn claim_provinces(map: &mut Map, country: u16, aspects: &mut Aspects<'_, '_>) {
    let list = aspects.read("Provinces", "a list of province ids", |list| (list.kind() == Kind::List).then_some(list));
    for value in list.into_iter().flat_map(Value::items) {
        let Some(index) = read_province(map, "Provinces", value, aspects) else { continue };
        if let Some(earlier) = map.country_tag(map.owners()[index]).ok().filter(|_| map.owners()[index] != country) {
            let (id, key) = (map.province_ids()[index], aspects.key());
            let message = || format!("`{earlier}` and `{key}` both list province {id}; the latter gets it");
            aspects.report.warn("province-listed-twice", || (value.place(), message()));
        }
        map.provinces.put(ProvinceField::Owner, index, country);
        map.provinces.put(ProvinceField::Controller, index, country);
    }
}

/// The index of the province whose id a value is.
fn read_province(map: &Map, aspect: &str, value: Value<'_>, aspects: &mut Aspects<'_, '_>) -> Option<usize> {
    let id = aspects.check(aspect, value, "a province's id", whole(value))?;
    let index = map.find_province(id);
    if index.is_none() {
        aspects.report.warn("unknown-province", || (value.place(), format!("the map has no province {id}")));
    }
    index.map(|index| index as usize)
}

/// The names in the definitions, and for each its province's index, or `None` if several have it.
type Names = (NameTable, Vec<Option<usize>>);

/// The province that a being describes: by its `ProvinceId`, or by its key as an id or as a name.
fn find_province(map: &Map, names: &OnceLock<Names>, aspects: &mut Aspects<'_, '_>) -> Option<usize> {
    if let Some(id) = aspects.get("ProvinceId") {
        return read_province(map, "ProvinceId", id, aspects);
    }
    let key = aspects.key();
    let index = match key.parse() {
        Ok(id) => map.find_province(id).map(|index| index as usize),
        Err(_) => {
            let (names, indexes) = names.get_or_init(|| index_names(map));
            names.find(key).and_then(|name| indexes[name as usize])
        }
    };
    if index.is_none() {
        let place = aspects.lazy_place();
        let message = || format!("`{key}` is the id or name of no one province of the map; give it a `ProvinceId`");
        aspects.report.warn("unknown-province", || (place(), message()));
    }
    index
}

fn index_names(map: &Map) -> Names {
    let (mut names, mut indexes) = Names::default();
    for (index, name) in map.shape.picture.iter().flat_map(|picture| picture.names.iter().enumerate()) {
        match names.intern(name) {
            (_, true) => indexes.push(Some(index)),
            (name, false) => indexes[name as usize] = None,
        }
    }
    (names, indexes)
}

fn describe_province(map: &mut Map, declarations: &DeclaredCountries, index: usize, aspects: &mut Aspects<'_, '_>) {
    let find_country = |value: Value<'_>| {
        let by_being = declarations.find_being(value.as_being()?);
        let by_tag = declarations.find(value.as_text()?);
        if value.kind() == Kind::Ref { by_being } else { by_tag.or(by_being) }.map(|index| index as u16 + 1)
    };
    let mut country = |aspect| read_name(aspects, aspect, "country", find_country, declarations.tags.iter());
    let (owner, controller) = (country("Owner"), country("Controller"));
    let find_terrain = |value: Value<'_>| map.terrains.find(value.as_text()?);
    if let Some(terrain) = read_name(aspects, "Terrain", "terrain", find_terrain, map.terrains.names()) {
        map.start_with_terrain(index, terrain);
    }
    let development = aspects.whole("Development", u16::MAX.into()).map(|development| development as u16);
    let flags = aspects.whole("Flags", u8::MAX.into()).map(|flags| flags as u8 | map.province_flags()[index]);
    let values = [owner, controller.or(owner), development, None, flags.map(u16::from)];
    for (field, value) in ProvinceField::ALL.into_iter().zip(values) {
        value.into_iter().for_each(|value| map.provinces.put(field, index, value));
    }
}

/// The id of what an aspect names. Empty text is none, and an unknown name a warning, as a dangling reference is.
fn read_name<'n, Id: Default>(
    aspects: &mut Aspects<'_, '_>,
    aspect: &str,
    what: &str,
    find: impl Fn(Value<'_>) -> Option<Id>,
    known: impl Iterator<Item = &'n str>,
) -> Option<Id> {
    let (value, name) = aspects.read(aspect, "a name or a reference", |value| Some((value, value.as_text()?)))?;
    let id = if name.is_empty() { Some(Id::default()) } else { find(value) };
    if id.is_none() {
        aspects
            .report
            .warn("unknown-name", || (value.place(), format!("there is no {what} `{name}`{}", hint(name, known))));
    }
    id
}

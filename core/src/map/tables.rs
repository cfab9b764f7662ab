//! Provinces and countries as tables, to which a game adds its own columns.

use super::{Map, Numbering, ProvinceField, ProvinceId};
use crate::base::Result;
use crate::base::codec::{Losses, State, StateReader, StateWriter};
use crate::base::tracked::ChangeLog;
use crate::table::{ColumnType, Part, Reload, Table};

/// The [`Part`] slot of the provinces. A row's id is its province's, and rows are by index.
pub const PROVINCE_TABLE: u32 = 0;
/// The [`Part`] slot of the countries. A row's id is its country's.
pub const COUNTRY_TABLE: u32 = 1;

/// Fills lanes from the row at an index on.
type ReadLanes = fn(&Map, usize, &mut [i64]);

const PROVINCE_COLUMNS: [(&str, ColumnType, ReadLanes); 8] = [
    (ProvinceField::Owner.name(), ColumnType::Row, |map, start, out| widen(&map.owners()[start..], out)),
    (ProvinceField::Controller.name(), ColumnType::Row, |map, start, out| widen(&map.controllers()[start..], out)),
    (ProvinceField::Development.name(), ColumnType::Int32, |map, start, out| widen(&map.developments()[start..], out)),
    (ProvinceField::Terrain.name(), ColumnType::Row, |map, start, out| widen(&map.province_terrains()[start..], out)),
    (ProvinceField::Flags.name(), ColumnType::Int32, |map, start, out| widen(&map.province_flags()[start..], out)),
    ("pixels", ColumnType::Int32, |map, start, out| {
        let geometry = map.shape.picture.as_ref().map_or(&[][..], |picture| &picture.geometry);
        fill(start, out, |index| geometry.get(index).map_or(0, |geometry| geometry.area.into()));
    }),
    ("centre_x", ColumnType::Fixed, |map, start, out| {
        fill(start, out, |index| map.shape.centres.get(index).map_or(0, |centre| centre.x.to_bits()));
    }),
    ("centre_y", ColumnType::Fixed, |map, start, out| {
        fill(start, out, |index| map.shape.centres.get(index).map_or(0, |centre| centre.y.to_bits()));
    }),
];

const COUNTRY_COLUMNS: [(&str, ColumnType, ReadLanes); 3] = [
    ("colour", ColumnType::Int32, |map, start, out| widen(&map.countries.colours[start..], out)),
    ("flags", ColumnType::Int64, |map, start, out| widen(&map.countries.flags[start..], out)),
    ("province_count", ColumnType::Int32, |map, start, out| {
        fill(start, out, |index| map.provinces.owners.of(index as u16 + 1).len() as i64);
    }),
];

fn widen<T: Copy + Into<i64>>(cells: &[T], out: &mut [i64]) {
    out.iter_mut().zip(cells).for_each(|(lane, &cell)| *lane = cell.into());
}

fn fill(start: usize, out: &mut [i64], lane_at: impl Fn(usize) -> i64) {
    out.iter_mut().zip(start..).for_each(|(lane, index)| *lane = lane_at(index));
}

#[derive(Clone, Debug)]
pub(super) struct Tables([Table; 2]);

impl Tables {
    pub fn new(ids: &[ProvinceId]) -> Result<Self> {
        let (mut provinces, mut countries) = (Table::with_rows(ids.iter().copied())?, Table::default());
        for (table, columns) in [(&mut provinces, &PROVINCE_COLUMNS[..]), (&mut countries, &COUNTRY_COLUMNS[..])] {
            columns.iter().try_for_each(|&(name, column_type, _)| table.add_built_in(name, column_type).map(drop))?;
        }
        Ok(Self([provinces, countries]))
    }

    /// Adds rows until there are `count`.
    pub fn grow_countries(&mut self, count: usize) -> Result<()> {
        let [_, countries] = &mut self.0;
        countries.add_rows(count - countries.ids().len()).map(drop)
    }

    pub fn write_state(&self, out: &mut StateWriter<'_>) {
        out.group("province_table", |out| self.0[0].write_state(out));
        out.group("country_table", |out| self.0[1].write_state(out));
    }

    pub fn restore(&mut self, snapshot: StateReader<'_>) -> Result<()> {
        self.0[0].read_state(snapshot.group("province_table")?, &mut Losses::default())?;
        self.0[1].read_state(snapshot.group("country_table")?, &mut Losses::default())
    }

    /// Takes a file's columns, for the rows that are still there.
    pub fn load(&mut self, input: StateReader<'_>, countries: &Numbering, losses: &mut Losses) -> Result<()> {
        let before = self.0[1].ids().len() as u32;
        self.grow_countries(countries.len())?;
        let [provinces, table] = &mut self.0;
        if countries.moved().next().is_some() {
            // The rows of the game's countries move, and the blank rows take the places that are left.
            let places = (1..=before).map(|id| countries.of_present(id)).chain(countries.only_saved());
            let (places, mut bytes): (Vec<_>, _) = (places.collect(), Vec::new());
            table.write_state(&mut StateWriter::to_bytes(&mut bytes));
            table.read_by_id(StateReader::new(&bytes), &mut Losses::default(), |id| Some(places[id as usize - 1]))?;
        }
        provinces.read_by_id(input.group("province_table")?, losses, Some)?;
        table.read_by_id(input.group("country_table")?, losses, |id| countries.of_saved(id))
    }
}

impl Part for Map {
    fn kind(&self) -> &'static str {
        "map"
    }

    fn tables(&self) -> &[Table] {
        &self.tables.0
    }

    fn tables_mut(&mut self) -> &mut [Table] {
        &mut self.tables.0
    }

    fn reload(&mut self, reload: &mut Reload<'_>) -> Result<()> {
        self.take_knowledge(reload)
    }

    fn renumbers(&self, slot: u32) -> bool {
        slot == COUNTRY_TABLE
    }

    fn renumbered_row(&self, id: u32, is_saved: bool) -> u32 {
        match &self.renumbered {
            Some(countries) if is_saved => countries.of_saved(id).unwrap_or(u32::MAX),
            Some(countries) => countries.of_present(id),
            None => id,
        }
    }

    fn built_in_log(&self, slot: u32, built_in: u32) -> Option<&dyn ChangeLog> {
        let super::Provinces { owners, controllers, developments, terrains, flags, .. } = &self.provinces;
        // The first five of `PROVINCE_COLUMNS`.
        let logs: [&dyn ChangeLog; 5] = [owners.as_slice(), controllers.as_slice(), developments, terrains, flags];
        logs.get(built_in as usize).copied().filter(|_| slot != COUNTRY_TABLE)
    }

    fn read_built_in(&self, slot: u32, built_in: u32, start: usize, out: &mut [i64]) {
        let columns = if slot == COUNTRY_TABLE { &COUNTRY_COLUMNS[..] } else { &PROVINCE_COLUMNS[..] };
        columns[built_in as usize].2(self, start, out);
    }

    fn lend_built_in(&self, slot: u32, built_in: u32) -> Option<&[u16]> {
        // The first two of `PROVINCE_COLUMNS`.
        [self.owners(), self.controllers()].get(built_in as usize).copied().filter(|_| slot != COUNTRY_TABLE)
    }
}

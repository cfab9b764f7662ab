//! Carries a game from one version of its rules to another, at a load or a reload.
//!
//! A file says what its rules had, in a [`Layout`]. Its tables are rewritten to today's names before the store reads
//! them, and a [`Patch`] lists what is left for the engine to do afterwards.

mod fields;
mod layout;
mod tables;

use foldhash::HashMap;

pub(super) use layout::layout;

use self::fields::{Fields, bytes_of};
use self::layout::Layout;
use self::tables::Matching;
use super::engine::{Engine, MAP_PART, declare};
use super::program::{Program, Rows};
use super::record::{RECORD_PART, Record};
use super::run::Vm;
use crate::base::codec::{Losses, State, StateReader, StateWriter};
use crate::base::{BeingId, Result, names};
use crate::grid::Shape;
use crate::knowledge::{ConceptId, Knowledge};
use crate::refuse;
use crate::table::{Parts, Store, Table};

const MAP_TABLES: [&str; 2] = ["province_table", "country_table"];

/// What a loaded game still lacks. The default is that of a new game, which lacks everything.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Patch {
    is_under_way: bool,
    keeps_map: bool,
    /// The `at load` rules that the game has not met.
    pub(super) migrations: Vec<usize>,
    /// By table: the width that its grid had.
    widths: HashMap<usize, u32>,
    /// By table: the members that its concept had, ascending, or nothing if they are those of today.
    members: HashMap<usize, Option<Vec<BeingId>>>,
    /// By a function's old number: what becomes of its waiting calls, or nothing if it is gone.
    calls: HashMap<i64, Option<CallPatch>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct CallPatch {
    /// The function's number today.
    number: i64,
    /// The columns of the arguments that have become fixed.
    widened: Vec<usize>,
    /// The columns of the arguments that must be of a concept.
    concepts: Vec<(usize, ConceptId)>,
}

impl CallPatch {
    /// Whether today's function can take one call's arguments, which `argument` gives by column.
    fn fits(&self, knowledge: &Knowledge, argument: impl Fn(usize) -> i64) -> bool {
        let is_member = |being, concept| being == 0 || knowledge.is_member(BeingId(being as u32), concept);
        self.widened.iter().all(|&column| i32::try_from(argument(column)).is_ok())
            && self.concepts.iter().all(|&(column, concept)| is_member(argument(column), concept))
    }
}

impl Patch {
    /// That of a game in which only the map is new.
    pub(super) fn of_a_new_map(program: &Program) -> Self {
        Self {
            is_under_way: true,
            members: (0..program.tables.len()).map(|table| (table, None)).collect(),
            ..Self::default()
        }
    }

    pub(super) fn of_a_resize(program: &Program, table: usize, old: Shape) -> Self {
        Self { keeps_map: true, widths: [(table, old.width())].into_iter().collect(), ..Self::of_a_new_map(program) }
    }

    pub(super) fn is_new_game(&self) -> bool {
        !self.is_under_way
    }

    pub(super) fn has_new_map(&self) -> bool {
        !self.keeps_map
    }

    pub(super) fn set_new_map(&mut self, is_new: bool) {
        self.keeps_map = !is_new;
    }

    pub(super) fn old_width(&self, table: usize) -> Option<u32> {
        self.widths.get(&table).copied()
    }

    /// Whether a being has had its row, which then stays removed if it is not there.
    pub(super) fn knew(&self, table: usize, being: BeingId) -> bool {
        self.members
            .get(&table)
            .is_some_and(|known| known.as_ref().is_none_or(|known| known.binary_search(&being).is_ok()))
    }

    pub(super) fn mend_calls(&self, vm: &mut Vm<'_>) {
        let Some(calls) = vm.program.calls.as_ref().filter(|_| !self.calls.is_empty()) else { return };
        for row in vm.data.tables[calls.table].ids().to_vec().into_iter().map(i64::from) {
            match self.calls.get(&vm.data.read(calls.function, row)) {
                None => {}
                Some(Some(call)) if call.fits(vm.knowledge, |column| vm.data.read(column, row)) => {
                    vm.set(calls.function, row, call.number, Default::default());
                    for &column in &call.widened {
                        vm.set(column, row, vm.data.read(column, row) << 32, Default::default());
                    }
                }
                Some(_) => vm.remove(calls.table, row),
            }
        }
    }
}

impl Engine {
    /// A saved world's state as these rules can read it, and what is then left to do.
    pub fn translate(&self, store: &Store, state: &[u8], losses: &mut Losses) -> Result<(Vec<u8>, Patch)> {
        let (mut world, reader, live) = (Fields::read(state)?, StateReader::new(state), store.read());
        let Some(record) = live.get(RECORD_PART).and_then(|part| (part as &dyn std::any::Any).downcast_ref::<Record>())
        else {
            unreachable!("a world with rules has their record")
        };
        let mut parts = world.group("parts")?;
        let about = reader.texts("part_kinds")?.zip(reader.texts("part_adopters")?);
        if about.clone().count() != parts.0.len() {
            refuse!(Corrupt, "a saved part has no kind");
        }
        let mut parts: Vec<_> = parts.0.drain(..).zip(about).collect();
        let saved = parts
            .iter()
            .position(|(part, (kind, _))| *kind == RECORD_PART && names::same(&part.name, RECORD_PART))
            .map(|at| parts.remove(at).0);
        let mut carried = Record { has_started: true, counts: Vec::new(), ..record.clone() };
        let saved = saved.as_ref().map(|saved| StateReader::new(&saved.payload));
        let old = saved.map(|saved| Layout::read(saved.group("layout")?)).transpose()?.unwrap_or_default();
        let mut matching = Matching::new(Some(&self.program), &self.knowledge, &record.shapes, &old, losses);
        saved.into_iter().try_for_each(|saved| carried.read_state(saved, &mut Losses::default()))?;
        let last_ids: Vec<u32> =
            saved.map(|saved| saved.values("last_ids")).transpose()?.into_iter().flat_map(|ids| ids.iter()).collect();
        carried.last_ids = matching.last_ids(&last_ids);

        let mut kept = Vec::new();
        for (mut part, (kind, adopter)) in parts {
            let table_of = |name: &str, slot: usize| live.get(name).and_then(|part| part.tables().get(slot));
            let mut fields = Fields::read(&part.payload)?;
            if kind == "map" && names::same(&part.name, MAP_PART) {
                for (slot, name) in MAP_TABLES.into_iter().enumerate() {
                    let mut table = fields.group(name)?;
                    matching.carry(MAP_PART, slot, &mut table, table_of(MAP_PART, slot))?;
                    let table = table.bytes();
                    fields.put_group(name, table);
                }
            } else if kind == "table" {
                let name = matching.new_name(&part.name).unwrap_or(&part.name).to_owned();
                let has_rows = matching.carry(&part.name, 0, &mut fields, table_of(&name, 0))?;
                if part.name.starts_with('$') && old.has_part(&part.name) && table_of(&name, 0).is_none() {
                    matching.note_lost_table(&name, has_rows);
                    continue;
                }
                part.name = name;
            }
            matching.follow_renames(&mut fields, 0)?;
            let bytes = fields.bytes();
            part.payload = bytes.into();
            kept.push((part, kind, adopter));
        }
        // A table that the save lacks is empty, whatever this world's own start has put in it.
        for table in self.program.tables.iter().filter(|table| !matches!(table.rows, Rows::Map(_))) {
            if !kept.iter().any(|(part, ..)| names::same(&part.name, &table.name)) {
                kept.push((fields::group(&table.name, bytes_of(|out| Table::default().write_state(out))), "table", ""));
                matching.note_new_table(&table.name);
            }
        }
        kept.push((fields::group(RECORD_PART, bytes_of(|out| carried.write_state(out))), RECORD_PART, ""));
        world.put(|out| out.texts("part_kinds", kept.iter().map(|part| part.1)))?;
        world.put(|out| out.names("part_adopters", kept.iter().map(|part| part.2)))?;
        let has_map = kept.iter().any(|part| part.1 == "map" && names::same(&part.0.name, MAP_PART));
        world.put_group("parts", Fields(kept.into_iter().map(|part| part.0).collect()).bytes());
        Ok((world.bytes(), Patch { keeps_map: has_map || !self.program.uses_map, ..matching.patch }))
    }
}

/// Changes the tables of a store that is being reloaded to those of other rules, or of none. Returns the patch, the
/// parts to drop, and whether earlier states still fit.
pub(super) fn reshape(
    program: Option<&Program>,
    knowledge: &Knowledge,
    shapes: &[Option<Shape>],
    parts: &mut Parts,
    losses: &mut Losses,
) -> Result<(Patch, Vec<String>, bool)> {
    let record = parts.get(RECORD_PART).and_then(|part| (part as &dyn std::any::Any).downcast_ref::<Record>()).cloned();
    let old =
        record.as_ref().map(|record| Layout::read(StateReader::new(&record.layout))).transpose()?.unwrap_or_default();
    let mut matching = Matching::new(program, knowledge, shapes, &old, losses);
    let new = program.map(|program| Layout::of(program, knowledge, shapes)).unwrap_or_default();
    if old.fits(&new) {
        if let Some(calls) = parts.get("$calls") {
            matching.list_lost_calls(&Fields::read(&bytes_of(|out| calls.write_state(out)))?.group("columns")?);
        }
        return Ok((matching.patch, Vec::new(), true));
    } else if program.is_some() && record.is_none() && parts.get(RECORD_PART).is_some() {
        refuse!(AlreadyExists, "the world has a part `{RECORD_PART}`, and rules need that name");
    }
    let mut dropped = Vec::from_iter(record.as_ref().filter(|_| program.is_none()).map(|_| RECORD_PART.to_owned()));
    let names: Vec<_> = parts.iter().map(|(name, part)| (name.to_owned(), part.kind())).collect();
    for (name, kind) in &names {
        let new_name = matching.new_name(name).unwrap_or(name).to_owned();
        let tables = [0, 1].map(|slot| {
            program.and_then(|program| {
                (0..program.tables.len())
                    .find(|&it| program.home(it).1 == slot && names::same(program.home(it).0, &new_name))
            })
        });
        if tables[0].is_some() && *kind != if tables[1].is_some() { "map" } else { "table" } {
            refuse!(AlreadyExists, "the world's part `{name}` is a {kind}, and the rules need that name for another");
        }
        let is_ours = tables[0].is_some() || old.has_part(name);
        let mut is_present = true;
        parts.reshape(name, &new_name, |part| {
            for (slot, table) in part.tables_mut().iter_mut().enumerate() {
                matching.renames().for_each(|(old, new)| table.follow_rename(old, new));
                if is_ours {
                    let has_rows =
                        carry_live(&mut matching, (name, slot), tables[slot].zip(program), table, is_present)?;
                    if is_present && tables[0].is_none() && *kind == "table" {
                        matching.note_lost_table(name, has_rows);
                        dropped.push(name.clone());
                    }
                }
            }
            is_present = false;
            Ok(())
        })?;
    }
    if let Some((index, record)) = parts.index_of(RECORD_PART).zip(record) {
        let last_ids = matching.last_ids(&record.last_ids);
        (parts.part_mut(index) as &mut dyn std::any::Any)
            .downcast_mut::<Record>()
            .into_iter()
            .for_each(|own| own.last_ids.clone_from(&last_ids));
    }
    Ok((matching.patch, dropped, false))
}

/// Takes a table through what a load would do. What only a baseline loses is no loss. Returns whether it has rows.
fn carry_live(
    matching: &mut Matching<'_>,
    (name, slot): (&str, usize),
    own: Option<(usize, &Program)>,
    table: &mut Table,
    is_present: bool,
) -> Result<bool> {
    let (bytes, known) = (bytes_of(|out: &mut StateWriter<'_>| table.write_state(out)), matching.losses.0.len());
    let mut fields = Fields::read(&bytes)?;
    matching.old_columns(name, slot).for_each(|column| table.drop_column(column));
    if let Some((index, program)) = own {
        // The ids that a host holds follow a renamed column.
        let columns = || program.tables[index].columns.iter().map(|&column| &program.columns[column]);
        let is_gone = |old: &&str| !columns().any(|column| names::same(&column.name, old));
        for old in matching.old_columns(name, slot).filter(is_gone) {
            let heir = columns().find(|column| column.was.iter().any(|was| names::same(was, old)));
            heir.into_iter().for_each(|heir| table.rename_column(old, &heir.name));
        }
    }
    let has_rows = matching.carry(name, slot, &mut fields, None)?;
    own.into_iter().try_for_each(|(index, program)| declare(program, matching.knowledge, index, table, true))?;
    let mut lost = Losses::default();
    table.read_by_id(StateReader::new(&fields.bytes()), &mut lost, Some)?;
    matching.losses.0.extend(lost.0.into_iter().map(|loss| format!("{loss} in `{name}`")));
    if !is_present {
        matching.losses.0.truncate(known);
    }
    Ok(has_rows)
}

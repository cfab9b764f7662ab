//! Lends the store's tables to the interpreter, and passes on what it did to the map and to the host's own links.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::{Engine, MAP_PART};
use crate::base::Result;
use crate::base::tracked::Tracked;
use crate::map::{Map, PROVINCE_TABLE, ProvinceField};
use crate::path::Pathfinder;
use crate::refuse;
use crate::rules::program::{CLOCK, ColumnKind, EDGES};
use crate::rules::record::Record;
use crate::rules::run::{Flow, Time, Vm};
use crate::rules::stack::with_stack;
use crate::table::{CELL_FOLLOWER, Cells, Part, Parts, Store};

#[derive(Default)]
pub struct Access {
    /// By table, the index of its part and its slot there.
    pub parts: Vec<(usize, usize)>,
    pub record: usize,
    /// The index of the map whose tables have the rules' columns.
    pub map: Option<usize>,
    /// Each field of the map that rules use, with its column and the cells that stand in for it.
    pub fields: Vec<(ProvinceField, usize, Cells)>,
    /// The store's count of writes when the tables were last given back.
    writes: Option<u64>,
    /// Before this tick only periodic work is due, unless something has run or been written since.
    pub rests_until: i64,
    has_hosts_links: bool,
    moment: (i64, i64),
    edges: u64,
    is_forgotten: bool,
}

impl Access {
    /// Makes the next run trust nothing that it knew.
    pub fn forget(&mut self) {
        (self.writes, self.is_forgotten) = (None, true);
    }

    /// The same for a copy of the store, whose parts have the same indexes.
    pub(super) fn for_copy(&self) -> Self {
        let fields = self.fields.iter().map(|&(field, column, _)| (field, column, Cells::BuiltIn(0))).collect();
        Self { parts: self.parts.clone(), fields, writes: None, is_forgotten: true, ..*self }
    }
}

pub fn record_of(part: &mut dyn Part) -> &mut Record {
    (part as &mut dyn Any).downcast_mut().expect("no host can end or replace that part")
}

/// A map is adopted alone, or inside its pathfinder as every binding does.
pub fn map_of(part: &dyn Part) -> Option<&Map> {
    let part: &dyn Any = part;
    part.downcast_ref::<Pathfinder>().map(|finder| &finder.map).or_else(|| part.downcast_ref())
}

fn map_of_mut(part: &mut dyn Part) -> Option<&mut Map> {
    let part: &mut dyn Any = part;
    if part.is::<Map>() { part.downcast_mut() } else { part.downcast_mut::<Pathfinder>().map(|finder| &mut finder.map) }
}

impl Engine {
    pub(super) fn has_its_map(&self, parts: &Parts) -> bool {
        !self.program.uses_map || (self.access.map.is_some() && parts.index_of(MAP_PART) == self.access.map)
    }

    /// Whether a part that the rules depend on may have changed since the store had this count of writes.
    pub fn is_written_since(&self, parts: &Parts, writes: u64) -> bool {
        self.access.has_hosts_links || self.access.parts.iter().any(|&(part, _)| parts.last_write(part) > writes)
    }

    pub(super) fn is_at_rest(&self, store: &Store, time: &Time) -> bool {
        time.tick < self.access.rests_until && self.access.writes == Some(store.read().writes())
    }

    /// Runs work that changes the game. Rows that the host has added are completed first.
    pub(in crate::rules) fn change<R: Send>(
        &mut self,
        store: &Store,
        time: &Time,
        work: impl FnOnce(&mut Vm<'_>) -> R + Send,
    ) -> Result<R> {
        self.change_at_depth(0, store, time, work)
    }

    /// The same for a host's code, which goes so many levels deep.
    pub(in crate::rules) fn change_at_depth<R: Send>(
        &mut self,
        depth: u32,
        store: &Store,
        time: &Time,
        work: impl FnOnce(&mut Vm<'_>) -> R + Send,
    ) -> Result<R> {
        self.enter_at_depth(depth.max(self.depth), store, time, |vm| {
            vm.begin_watching();
            vm.greet_new_rows();
            let result = work(vm);
            vm.note_last_ids();
            vm.end_watching();
            result
        })
    }

    /// Runs work that may reach any code of the rules.
    pub(in crate::rules) fn enter<R: Send>(
        &mut self,
        store: &Store,
        time: &Time,
        work: impl FnOnce(&mut Vm<'_>) -> R + Send,
    ) -> Result<R> {
        self.enter_at_depth(self.depth, store, time, work)
    }

    /// Runs work that goes at most so many levels deep.
    pub(in crate::rules) fn enter_at_depth<R: Send>(
        &mut self,
        depth: u32,
        store: &Store,
        time: &Time,
        work: impl FnOnce(&mut Vm<'_>) -> R + Send,
    ) -> Result<R> {
        self.lend_tables(store, time, |vm| with_stack(depth, || work(vm)))
    }

    /// Runs work on the caller's own stack.
    pub(in crate::rules) fn lend_tables<R>(
        &mut self,
        store: &Store,
        time: &Time,
        work: impl FnOnce(&mut Vm<'_>) -> R,
    ) -> Result<R> {
        self.access.rests_until = 0;
        store.with_parts(self.access.map, |parts| {
            if !self.has_its_map(parts) {
                refuse!(
                    WrongState,
                    "the rules `use map`, so the world must first adopt a map under the name `{MAP_PART}`"
                );
            }
            let (is_unchanged, mut record) = (self.access.writes == Some(parts.writes()), Record::default());
            if !is_unchanged {
                let is_link = |column: &&crate::rules::program::Column| {
                    matches!(column.kind, ColumnKind::Stored { .. }) && column.is_link()
                };
                self.access.has_hosts_links =
                    parts.link_columns() > self.program.columns.iter().filter(is_link).count();
            }
            self.exchange(parts, &mut record);
            let held = self.access.map.map(|index| parts.hold(index));
            let map = held.as_ref().and_then(|part| map_of(&**part));
            // The tables go back even after a panic, so that the host's handles stay sound.
            let result = catch_unwind(AssertUnwindSafe(|| {
                if !is_unchanged {
                    self.catch_up(map);
                }
                self.run(&mut record, map, time, work)
            }));
            drop(held);
            self.exchange(parts, &mut record);
            let result = result.unwrap_or_else(|panic| resume_unwind(panic));
            self.pass_on(parts);
            Ok(result)
        })
    }

    /// Swaps the tables with those of the store, in either direction.
    fn exchange(&mut self, parts: &mut Parts, record: &mut Record) {
        let is_lent = !record.shapes.is_empty();
        let swap_fields = |engine: &mut Self| {
            for (_, column, cells) in &mut engine.access.fields {
                let (table, index) = engine.data.places[*column];
                std::mem::swap(engine.data.tables[table as usize].cells_at_mut(index as usize), cells);
            }
        };
        if is_lent {
            swap_fields(self);
        }
        for (table, &(part, slot)) in self.data.tables.iter_mut().zip(&self.access.parts) {
            std::mem::swap(table, &mut parts.part_mut(part).tables_mut()[slot]);
        }
        std::mem::swap(record, record_of(parts.part_mut(self.access.record)));
        if !is_lent {
            swap_fields(self);
        }
    }

    /// Follows what has been written since the last run.
    fn catch_up(&mut self, map: Option<&Map>) {
        let (program, is_forgotten) = (&*self.program, std::mem::take(&mut self.access.is_forgotten));
        if let Some(map) = map {
            for &(_, column, _) in self.access.fields.iter().filter(|_| is_forgotten) {
                *self.data.cells_mut(column) = match program.columns[column].ty.is_number() {
                    true => Cells::Wide(Tracked::zeroed(map.province_count())),
                    false => Cells::Ids(Tracked::zeroed(map.province_count())),
                };
            }
        }
        if is_forgotten {
            (0..program.tables.len()).for_each(|table| self.data.forget(program, table));
            self.data.queues.fill(None);
        }
        self.data.read_logs(program);
        let Some(map) = map else { return };
        if std::mem::replace(&mut self.access.edges, map.edge_revision(true)) != self.access.edges || is_forgotten {
            self.data.written_anywhere(program, EDGES);
        }
        for (&(field, column, _), built_in) in self.access.fields.iter().zip(0..) {
            let mut copy = |index: usize| {
                let value = match map.field_at(field, index as u32) {
                    id if field == ProvinceField::Terrain => {
                        let being =
                            map.terrain(id as u8).ok().and_then(|terrain| self.knowledge.find_being(&terrain.name));
                        being.unwrap_or_default().0
                    }
                    value => value.into(),
                };
                self.data.write(program, column, index, value.into());
            };
            let log = map.built_in_log(PROVINCE_TABLE, built_in);
            let mut changed = |index| {
                if index < map.province_count() {
                    copy(index)
                }
            };
            if !log.is_some_and(|log| log.changed_cells(CELL_FOLLOWER, &mut changed)) || is_forgotten {
                (0..map.province_count()).for_each(copy);
            }
        }
    }

    fn run<R>(
        &mut self,
        record: &mut Record,
        map: Option<&Map>,
        time: &Time,
        work: impl FnOnce(&mut Vm<'_>) -> R,
    ) -> R {
        if std::mem::replace(&mut self.access.moment, (time.tick, time.hours)) != self.access.moment {
            self.data.written_anywhere(&self.program, CLOCK);
        }
        let mut vm = Vm {
            program: &self.program,
            knowledge: &self.knowledge,
            map,
            time,
            backend: self.backend,
            data: &mut self.data,
            prior: &mut self.prior,
            record,
            heap: &mut self.heap,
            out: &mut self.out,
            scratch: &mut self.scratch,
            stack: std::mem::take(&mut self.stack),
            base: 0,
            top: 0,
            flow: Flow::Go,
            returned: 0,
            dice: Default::default(),
            spent: Default::default(),
            running: "",
            removals: 0,
            is_in_prior: false,
            held_faults: None,
            judging: Default::default(),
            trace: None,
            watch: None,
        };
        let result = work(&mut vm);
        self.stack = vm.stack;
        if std::mem::take(&mut self.data.has_written) {
            self.data.skip_logs(&self.program);
        }
        result
    }

    fn pass_on(&mut self, parts: &mut Parts) {
        if let Some(index) = self.access.map.filter(|_| !self.out.map_writes.is_empty())
            && let Some(map) = map_of_mut(parts.part_mut(index))
        {
            for (field, province, value) in self.out.map_writes.drain(..) {
                map.set(field, province, value).expect("the interpreter has checked the value");
            }
        }
        self.access.writes = Some(parts.writes());
        // What follows from the host's links counts as the host's own writes.
        if self.access.has_hosts_links {
            self.out.removed.sort_unstable();
            for rows in self.out.removed.chunk_by(|a, b| a.0 == b.0) {
                parts.cut_links(self.access.parts[rows[0].0].0, rows.iter().map(|row| row.1));
            }
        }
        self.out.removed.clear();
    }
}

impl Vm<'_> {
    pub(in crate::rules) fn note_last_ids(&mut self) {
        let tables = self.data.tables.iter().zip(&self.program.tables);
        for (known, (table, own)) in self.record.last_ids.iter_mut().zip(tables) {
            *known = if own.takes_hosts_rows() { table.last_id() } else { 0 };
        }
    }
}

//! The tables as the interpreter sees them. Every write goes through here, so that caches and indexes follow it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cache::Cache;
use super::links::LinkIndex;
use crate::base::Result;
use crate::base::tracked::Lists;
use crate::rules::program::{ColumnKind, Program};
use crate::table::{CELL_FOLLOWER, Cells, ID_FOLLOWER, Table};

/// A table's ids in ascending order, which is the order of every loop.
#[derive(Clone, Debug, Default)]
pub struct Order {
    /// Those of removed rows stay until a run begins, so that a loop can keep its place.
    pub ids: Vec<u32>,
    pub removed: usize,
    /// Whether the rows lie in that order too.
    pub is_stored_so: bool,
    is_built: bool,
}

/// The tick and the id of each row of a timer. An entry may be out of date, so each is checked when its turn comes.
pub type Queue = BinaryHeap<Reverse<(i64, u32)>>;

#[derive(Debug, Default)]
pub struct Data {
    pub tables: Vec<Table>,
    /// By column: its table, and its index among that table's.
    pub places: Vec<(u32, u32)>,
    pub caches: Vec<Cache>,
    pub links: Vec<LinkIndex>,
    /// By column, a number that each write of a watched one raises.
    pub versions: Vec<u64>,
    pub orders: Vec<Order>,
    pub queues: Vec<Option<Queue>>,
    /// By table, each being's row, ascending, and the versions that this was made at.
    beings: Vec<(Vec<(u32, u32)>, u64)>,
    pub has_written: bool,
    /// How often a loop has gone over the rows that link to none.
    pub unlinked_reads: u64,
    is_untidy: bool,
    edits: Vec<(usize, usize, i64)>,
}

/// As [`Cells::lane`], with the two usual kinds first.
#[inline(always)]
pub fn lane(cells: &Cells, index: usize) -> i64 {
    #[inline(never)]
    fn rare(cells: &Cells, index: usize) -> i64 {
        cells.lane(index)
    }
    match cells {
        Cells::Wide(cells) => cells[index],
        Cells::Ids(cells) => cells[index].into(),
        _ => rare(cells, index),
    }
}

#[inline(never)]
fn set_narrow(cells: &mut Cells, index: usize, value: i64) {
    cells.set(index, value);
}

impl Data {
    pub fn new(program: &Program) -> Self {
        let (tables, columns) = (program.tables.len(), program.columns.len());
        Self {
            tables: vec![Table::default(); tables],
            places: program.columns.iter().map(|column| (column.table as u32, u32::MAX)).collect(),
            caches: vec![Cache::default(); columns],
            links: vec![LinkIndex::default(); columns],
            versions: vec![1; columns],
            orders: vec![Order::default(); tables],
            queues: vec![None; program.timers.len()],
            beings: vec![Default::default(); tables],
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn table_of(&self, column: usize) -> &Table {
        &self.tables[self.places[column].0 as usize]
    }

    #[inline(always)]
    pub fn cells(&self, column: usize) -> &Cells {
        let (table, index) = self.places[column];
        self.tables[table as usize].cells_at(index as usize)
    }

    #[inline(always)]
    pub fn cells_mut(&mut self, column: usize) -> &mut Cells {
        let (table, index) = self.places[column];
        self.has_written = true;
        self.tables[table as usize].cells_at_mut(index as usize)
    }

    #[inline(always)]
    pub fn index_of(&self, table: usize, row: i64) -> Option<usize> {
        self.tables[table].index_of(row as u32)
    }

    /// A stored number, or zero if there is no such row.
    #[inline(always)]
    pub fn read(&self, column: usize, row: i64) -> i64 {
        let (table, index) = self.places[column];
        let table = &self.tables[table as usize];
        let Some(at) = table.index_of(row as u32) else { return 0 };
        lane(table.cells_at(index as usize), at)
    }

    #[inline(always)]
    pub fn lists(&self, column: usize) -> &Lists {
        let Cells::Lists(lists) = self.cells(column) else { unreachable!("the column holds text or a collection") };
        lists
    }

    #[inline(always)]
    pub fn write(&mut self, program: &Program, column: usize, index: usize, value: i64) {
        self.replace(program, column, index, value);
    }

    /// Writes a cell, and returns what it held.
    #[inline(always)]
    pub fn replace(&mut self, program: &Program, column: usize, index: usize, value: i64) -> i64 {
        let cells = self.cells_mut(column);
        let before = lane(cells, index);
        if before != value {
            match cells {
                Cells::Wide(cells) => cells.set(index, value),
                _ => set_narrow(cells, index, value),
            }
            if program.columns[column].is_watched {
                self.follow(program, column, index, before);
            }
        }
        before
    }

    #[inline(never)]
    fn follow(&mut self, program: &Program, column: usize, index: usize, before: i64) {
        self.relink(program, column, index, before);
        self.written(program, column, index, before);
    }

    /// Follows a rewrite of a column that was not logged.
    pub fn rewritten(&mut self, program: &Program, column: usize) {
        self.cells_mut(column).note_rewrite();
        self.links[column].forget();
        self.written_anywhere(program, column);
    }

    pub fn edit<R>(&mut self, program: &Program, column: usize, index: usize, edit: impl FnOnce(&mut Lists) -> R) -> R {
        let Cells::Lists(lists) = self.cells_mut(column) else { unreachable!("the column holds text or a collection") };
        let result = edit(lists);
        self.written(program, column, index, 0);
        result
    }

    pub fn order(&mut self, table: usize) -> &Order {
        let (order, ids) = (&mut self.orders[table], self.tables[table].ids());
        if !std::mem::replace(&mut order.is_built, true) {
            ids.clone_into(&mut order.ids);
            (order.is_stored_so, order.removed) = (ids.is_sorted(), 0);
            order.ids.sort_unstable();
        }
        order
    }

    /// Drops removed rows from the orders, where there are many. No loop may be under way.
    pub fn tidy(&mut self) {
        if std::mem::take(&mut self.is_untidy) {
            for (order, table) in
                self.orders.iter_mut().zip(&self.tables).filter(|(order, _)| order.removed > order.ids.len() / 8)
            {
                order.ids.retain(|&id| table.index_of(id).is_some());
                (order.is_stored_so, order.removed) = (order.ids == table.ids(), 0);
            }
        }
    }

    pub fn row_of_being(&mut self, program: &Program, table: usize, being: i64) -> i64 {
        let Some(column) = program.tables[table].being else { return 0 };
        let version = self.versions[column] + self.versions[program.tables[table].members];
        if self.beings[table].1 != version {
            let mut rows = std::mem::take(&mut self.beings[table].0);
            rows.clear();
            rows.extend(
                self.tables[table]
                    .ids()
                    .iter()
                    .enumerate()
                    .map(|(index, &id)| (self.cells(column).lane(index) as u32, id)),
            );
            rows.sort_unstable();
            self.beings[table] = (rows, version);
        }
        let rows = &self.beings[table].0;
        let found = rows.get(rows.partition_point(|row| i64::from(row.0) < being));
        found.filter(|row| being != 0 && i64::from(row.0) == being).map_or(0, |row| row.1.into())
    }

    /// Adds a row of constant first values, and returns its id.
    pub fn add_row(&mut self, program: &Program, table: usize) -> Result<u32> {
        let id = self.tables[table].add_rows(1)?.start;
        self.has_written = true;
        if self.orders[table].is_built {
            self.orders[table].ids.push(id);
        }
        for &column in &program.tables[table].followers {
            if program.columns[column].is_indexed {
                self.links[column].add_target()
            } else {
                self.caches[column].add_row(id)
            }
        }
        self.members_changed(program, table);
        Ok(id)
    }

    /// Removes a row that nothing links to any more.
    pub fn drop_row(&mut self, program: &Program, table: usize, index: usize) {
        for &column in program.tables[table].columns.iter().filter(|&&column| program.columns[column].is_indexed) {
            self.write(program, column, index, 0);
        }
        self.tables[table].drop_row(index);
        for &column in &program.tables[table].followers {
            if program.columns[column].is_indexed {
                self.links[column].drop_target(index)
            } else {
                self.caches[column].drop_row(index)
            }
        }
        (self.has_written, self.is_untidy) = (true, true);
        let order = &mut self.orders[table];
        (order.removed, order.is_stored_so) = (order.removed + usize::from(order.is_built), false);
        self.members_changed(program, table);
    }

    /// Forgets all that was known about a table's rows.
    pub fn forget(&mut self, program: &Program, table: usize) {
        let own = &program.tables[table];
        self.orders[table].is_built = false;
        for &column in own.followers.iter().chain(&own.columns) {
            self.links[column].forget();
        }
        for &column in own.columns.iter().chain([&own.members]) {
            if program.columns[column].is_cached() {
                self.caches[column].reset(self.tables[table].ids().len());
            }
            self.written_anywhere(program, column);
        }
        self.touch_modified(program, table);
    }

    /// If a table holds applied modifiers, makes what they modify stale.
    fn touch_modified(&mut self, program: &Program, table: usize) {
        if program.tables[table].is_hidden {
            let applied =
                program.tables.iter().filter_map(|other| other.applied).find(|applied| applied.table == table);
            applied.into_iter().for_each(|applied| self.written_anywhere(program, applied.marker));
        }
    }

    fn followed(program: &Program, table: usize) -> impl Iterator<Item = usize> {
        let is_followed = |&column: &usize| {
            program.columns[column].is_watched && matches!(program.columns[column].kind, ColumnKind::Stored { .. })
        };
        program.tables[table].columns.iter().copied().filter(is_followed)
    }

    /// Passes over the logs of its own writes.
    pub fn skip_logs(&mut self, program: &Program) {
        for table in 0..self.tables.len() {
            self.tables[table].tracked_ids().skip_edits(ID_FOLLOWER);
            Self::followed(program, table).for_each(|column| self.cells(column).skip_edits(CELL_FOLLOWER));
        }
    }

    /// Follows what others have written meanwhile: the host, a rollback or a load.
    pub fn read_logs(&mut self, program: &Program) {
        let (mut edits, mut lost) = (std::mem::take(&mut self.edits), smallvec::SmallVec::<[usize; 16]>::new());
        for table in 0..self.tables.len() {
            let (mut has_moved, start) = (false, edits.len());
            let timer =
                program.tables[table].columns.iter().copied().find(|&column| program.columns[column].timer.is_some());
            let is_known = self.tables[table].tracked_ids().edits(ID_FOLLOWER, |index, _| {
                has_moved = true;
                edits.extend(timer.map(|due| (due, index, 0)));
            });
            for column in Self::followed(program, table) {
                if !self.cells(column).edits(CELL_FOLLOWER, |index, before| edits.push((column, index, before)))
                    || !is_known
                {
                    self.links[column].forget();
                    program.columns[column].timer.into_iter().for_each(|timer| self.queues[timer] = None);
                    lost.push(column);
                }
            }
            if has_moved || !is_known {
                for (column, index, _) in edits.drain(start..) {
                    if index < self.tables[table].ids().len() {
                        self.enqueue(program, column, index);
                    }
                }
                self.forget(program, table);
            } else if edits.len() > start || lost.last().is_some_and(|&column| program.columns[column].table == table) {
                self.touch_modified(program, table);
            }
        }
        lost.into_iter().for_each(|column| self.written_anywhere(program, column));
        edits.retain(|&(column, index, _)| index < self.table_of(column).ids().len());
        // The indexes come first, since the way to what is stale goes through them.
        edits.iter().for_each(|&(column, index, before)| self.relink(program, column, index, before));
        edits.drain(..).for_each(|(column, index, before)| self.written(program, column, index, before));
        self.edits = edits;
    }

    /// Notes the tick that a row of a timer waits for.
    pub(super) fn enqueue(&mut self, program: &Program, column: usize, index: usize) {
        let Some(timer) = program.columns[column].timer else { return };
        let (due, ids) = (self.cells(column).lane(index), self.table_of(column).ids());
        let (id, most) = (ids[index], 2 * ids.len() + 1024);
        match &mut self.queues[timer] {
            Some(queue) if queue.len() > most => self.queues[timer] = None,
            Some(queue) if due != 0 => queue.push(Reverse((due, id))),
            _ => {}
        }
    }

    /// Takes the next row of a timer that is due by a tick.
    pub fn take_due(&mut self, program: &Program, timer: usize, tick: i64) -> Option<u32> {
        let column = program.timers[timer].due;
        let mut queue = self.queues[timer].take().unwrap_or_else(|| {
            let rows =
                self.table_of(column).ids().iter().enumerate().map(|(index, &id)| (self.cells(column).lane(index), id));
            rows.filter(|row| row.0 != 0).map(Reverse).collect()
        });
        let mut found = None;
        while let Some(&Reverse((due, id))) = queue.peek().filter(|first| first.0.0 <= tick && found.is_none()) {
            queue.pop();
            found = (self.read(column, id.into()) == due).then_some(id);
        }
        self.queues[timer] = Some(queue);
        found
    }

    /// No timer has a row that is due before this tick.
    pub fn first_due(&self) -> i64 {
        let first = |queue: &Queue| queue.peek().map_or(i64::MAX, |first| first.0.0);
        self.queues.iter().map(|queue| queue.as_ref().map_or(0, first)).min().unwrap_or(i64::MAX)
    }

    /// Becomes a copy of some columns of another, for `prior`.
    pub fn copy_from(&mut self, program: &Program, other: &Self, columns: impl Iterator<Item = usize> + Clone) {
        self.places.clone_from(&other.places);
        for table in 0..self.tables.len() {
            // A row that is only linked to must be found too.
            let is_used = |column: usize| {
                program.columns[column].table == table || program.columns[column].ty.links().contains(&Some(table))
            };
            if columns.clone().any(is_used) {
                self.tables[table].copy_rows(&other.tables[table]);
                self.forget(program, table);
            }
        }
        for column in columns.filter(|&column| program.columns[column].has_cells()) {
            let (table, index) = other.places[column];
            self.tables[table as usize].copy_cells(&other.tables[table as usize], index as usize);
        }
    }
}

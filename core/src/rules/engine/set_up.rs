//! Gives a store the tables of a program, and a game its first rows and values.

use std::sync::Arc;

use super::access::{map_of, record_of};
use super::{Engine, MAP_PART};
use crate::base::Result;
use crate::base::codec::Losses;
use crate::base::hash::Hasher;
use crate::grid::Shape;
use crate::knowledge::Knowledge;
use crate::map::Map;
use crate::rules::analysis::Use;
use crate::rules::expr::{Constant, Expr, Op, PlaceQuery};
use crate::rules::program::{Column, ColumnKind, GLOBALS, HOST, Program, Rows, When};
use crate::rules::record::{RECORD_PART, Record};
use crate::rules::run::{Time, Vm};
use crate::rules::types::Type;
use crate::rules::versions::{self, Patch};
use crate::table::{Cells, ColumnSpec, ColumnType, ItemType, Part, Parts, Shared, Store, Table, Target};
use crate::{error, refuse};

impl Program {
    /// The name of the part that holds a table, and its slot there.
    pub(in crate::rules) fn home(&self, table: usize) -> (&str, usize) {
        match &self.tables[table] {
            crate::rules::program::Table { rows: Rows::Map(slot), .. } => (MAP_PART, *slot as usize),
            own => (&own.name, 0),
        }
    }

    fn item_type(&self, knowledge: &Knowledge, ty: &Type, from: usize) -> ItemType {
        let (scalar, target) = match ty {
            Type::Fixed => (ColumnType::Fixed, Target::Any),
            Type::Bool => (ColumnType::Bool, Target::Any),
            Type::Date => (ColumnType::Date, Target::Any),
            Type::Text => (ColumnType::Text, Target::Any),
            Type::Being(concept) => {
                let concept = concept.and_then(|concept| knowledge.concept_name(concept));
                (ColumnType::Being, concept.map_or(Target::Any, |name| Target::Concept(name.into())))
            }
            Type::Row(table) => {
                let (part, slot) = self.home(*table);
                (
                    ColumnType::Link,
                    Target::Table { part: if part == self.home(from).0 { "" } else { part }.into(), slot: slot as u32 },
                )
            }
            _ => (ColumnType::Int64, Target::Any),
        };
        ItemType { scalar, target }
    }

    fn spec(&self, knowledge: &Knowledge, column: &Column) -> ColumnSpec {
        let item = |ty| self.item_type(knowledge, ty, column.table);
        let (column_type, key, item) = match &column.ty {
            ty if ty.is_nested() => (ColumnType::Text, None, item(&Type::Text)),
            Type::List(inner) => (ColumnType::List, None, item(inner)),
            Type::Map(entry) => (ColumnType::Map, Some(item(&entry[0])), item(&entry[1])),
            ty => (item(ty).scalar, None, item(ty)),
        };
        // Rows that the host adds get these at once.
        let first = match column.first().map(|body| &self.bodies[body].expr.op) {
            Some(&Op::Const(lane)) if lane != 0 => lane.to_le_bytes().into(),
            Some(Op::Constant(constant)) => {
                if let Constant::Text(text) = &**constant {
                    text.as_bytes().into()
                } else {
                    Vec::new()
                }
            }
            _ => Vec::new(),
        };
        let mut spec = ColumnSpec::plain(column_type).with(first, column.was.clone());
        (spec.key, spec.item, spec.cascade) =
            (key, item, matches!(column.kind, ColumnKind::Stored { cascade: true, .. }));
        spec
    }
}

/// Declares the columns of one of a program's tables. With `anew`, they lose their cells and may change their types.
pub(in crate::rules) fn declare(
    program: &Program,
    knowledge: &Knowledge,
    index: usize,
    table: &mut Table,
    anew: bool,
) -> Result<()> {
    let own = &program.tables[index];
    let has_hooks = program.cascade_of(index).into_iter().any(|table| !program.tables[table].on_remove.is_empty());
    table.govern_rows(own.is_hidden || own.rows != Rows::Spawned, has_hooks);
    let mut columns = own
        .columns
        .iter()
        .map(|&column| &program.columns[column])
        .filter(|it| matches!(it.kind, ColumnKind::Stored { .. }));
    let declared =
        columns.try_for_each(|column| table.declare_for_rules(&column.name, program.spec(knowledge, column), anew));
    declared.map_err(|cause| cause.within(format_args!("the rules' table `{}`", own.name)))
}

impl Engine {
    /// Gives a new world the tables of its knowledge's rules, if that has any.
    pub fn new(
        knowledge: &Arc<Knowledge>,
        store: &Store,
        time: &Time,
        seed: u64,
        grid_size: Option<[u32; 2]>,
    ) -> Result<Option<Self>> {
        let Some(program) = Program::of(knowledge)? else { return Ok(None) };
        let shape = |table: &crate::rules::program::Table| match table.rows {
            Rows::Grid(shape) => grid_size.map_or(Ok(shape), |size| resized(shape, size)).map(Some),
            _ => Ok(None),
        };
        let shapes = program.tables.iter().map(shape).collect::<Result<_>>()?;
        let mut engine = Self::unbound(program, knowledge);
        engine.bind(store, seed, shapes)?;
        if !engine.program.uses_map {
            engine.complete(store, time, &Patch::default())?;
        }
        Ok(Some(engine))
    }

    /// Finds its parts in a store, and adds those that are missing.
    fn bind(&mut self, store: &Store, seed: u64, shapes: Vec<Option<Shape>>) -> Result<()> {
        let program = Arc::clone(&self.program);
        if store.read().get(RECORD_PART).is_none() {
            store.adopt(RECORD_PART, &Shared::new(Record { seed, ..Record::default() }))?;
        }
        for table in program.tables.iter().filter(|table| !matches!(table.rows, Rows::Map(_))) {
            if store.read().get(&table.name).is_none() {
                store.adopt(&table.name, &Shared::new(Table::default()))?;
            }
        }
        store.with_parts(None, |parts| {
            self.access.record = parts.index_of(RECORD_PART).unwrap_or_default();
            let record = record_of(parts.part_mut(self.access.record));
            record.last_ids.resize(shapes.len(), 0);
            (record.layout, record.shapes) = (versions::layout(&program, &self.knowledge, &shapes).into(), shapes);
            self.find_columns(parts)
        })
    }

    fn find_columns(&mut self, parts: &mut Parts) -> Result<()> {
        let program = &*self.program;
        self.access.map = parts
            .index_of(MAP_PART)
            .filter(|_| program.uses_map && parts.get(MAP_PART).is_some_and(|part| part.kind() == "map"));
        (self.access.parts, self.access.fields) = (Vec::new(), Vec::new());
        self.access.forget();
        for (index, own) in program.tables.iter().enumerate() {
            let (name, slot) = program.home(index);
            let Some(part) = (if let Rows::Map(_) = own.rows { self.access.map } else { parts.index_of(name) }) else {
                continue;
            };
            let table = &mut parts.part_mut(part).tables_mut()[slot];
            declare(program, &self.knowledge, index, table, false)?;
            for (column, own) in
                own.columns.iter().map(|&column| (column, &program.columns[column])).filter(|it| it.1.has_cells())
            {
                self.data.places[column].1 = table.find_column(&own.name)?.0 - 1;
                if let ColumnKind::MapField(field) = own.kind {
                    self.access.fields.push((field, column, Cells::BuiltIn(0)));
                }
            }
            self.access.parts.push((part, slot));
        }
        let mut is_name = |node: &Expr| matches!(node.op, Op::Place(_, PlaceQuery::Name));
        let reads_names = program.bodies.iter().any(|body| body.expr.any(&mut is_name));
        let names = self.access.map.filter(|_| reads_names).and_then(|map| map_of(parts.part_at(map)).map(hash_names));
        record_of(parts.part_mut(self.access.record)).province_names = names;
        Ok(())
    }

    /// Refuses a part that the world is about to adopt as the rules' map, if it cannot be that. Returns whether it is.
    pub fn wants(&self, name: &str, part: &dyn Part) -> Result<bool> {
        if !(self.program.uses_map && crate::base::names::same(name, MAP_PART)) {
            return Ok(false);
        } else if map_of(part).is_none() {
            refuse!(
                WrongType,
                "the rules `use map`, so the part `{MAP_PART}` must be a map, and not a {}",
                part.kind()
            );
        }
        for table in (0..self.program.tables.len()).filter(|&table| self.program.home(table).0 == MAP_PART) {
            declare(
                &self.program,
                &self.knowledge,
                table,
                &mut part.table(self.program.home(table).1 as u32).clone(),
                false,
            )?;
        }
        Ok(true)
    }

    /// Takes the map that the world has just adopted.
    pub fn take_map(&mut self, store: &Store, time: &Time) -> Result<()> {
        let is_first = self.access.map.is_none();
        store.with_parts(None, |parts| self.find_columns(parts))?;
        if is_first {
            self.complete(store, time, &Patch::default())
        } else {
            self.complete(store, time, &Patch::of_a_new_map(&self.program))
        }
    }

    pub fn can_run(&self, store: &Store) -> bool {
        self.has_its_map(&store.read())
    }

    /// Runs the `at start` rules, unless they have run.
    pub fn start(&mut self, store: &Store, time: &Time) -> Result<()> {
        let parts = store.read();
        if (parts.part_at(self.access.record) as &dyn std::any::Any)
            .downcast_ref::<Record>()
            .is_some_and(|record| record.has_started)
        {
            return Ok(());
        }
        drop(parts);
        self.change(store, time, |vm| {
            vm.record.has_started = true;
            let program = vm.program;
            program
                .order
                .iter()
                .filter(|&&rule| program.rules[rule].when == When::Start)
                .for_each(|&rule| vm.run_rule(rule, None));
            vm.look_first(|_| true);
            vm.record.counts.clear();
        })
    }

    /// Gives a grid another size. The cells that it keeps stay at their `x` and `y`.
    pub fn resize_grid(&mut self, store: &Store, time: &Time, name: &str, size: [u32; 2]) -> Result<()> {
        let table = self.find_table(name)?;
        let patch = store.with_parts(None, |parts| {
            let columns = parts
                .part_at(self.access.parts.get(table).map_or(self.access.record, |part| part.0))
                .tables()
                .first()
                .map_or(0, Table::column_count);
            let record = record_of(parts.part_mut(self.access.record));
            let old = record.shapes[table].ok_or_else(|| error!(WrongType, "`{name}` is no grid"))?;
            let shape = resized(old, size)?;
            crate::table::check_cells(shape.cell_count(), columns)?;
            record.shapes[table] = Some(shape);
            record.layout = versions::layout(&self.program, &self.knowledge, &record.shapes).into();
            Ok(Patch::of_a_resize(&self.program, table, old))
        })?;
        if self.can_run(store) { self.complete(store, time, &patch) } else { Ok(()) }
    }

    pub fn grid_shape(&self, store: &Store, name: &str) -> Result<Shape> {
        let (table, parts) = (self.find_table(name)?, store.read());
        let record = (parts.part_at(self.access.record) as &dyn std::any::Any).downcast_ref::<Record>();
        record.and_then(|record| record.shapes[table]).ok_or_else(|| error!(WrongType, "`{name}` is no grid"))
    }

    pub(in crate::rules) fn find_table(&self, name: &str) -> Result<usize> {
        let names = &self.program.names.tables;
        let found = names.find(name, HOST).or(crate::base::names::same(name, "global").then_some(GLOBALS));
        found.ok_or_else(|| {
            error!(NotFound, "the rules have no table `{name}`{}", crate::base::names::hint(name, names.visible(HOST)))
        })
    }

    /// Adds all that the game has and the tables lack, in a new world or after a load, and runs the migrations.
    pub fn complete(&mut self, store: &Store, time: &Time, patch: &Patch) -> Result<()> {
        if !self.can_run(store) {
            return Ok(());
        }
        let program = Arc::clone(&self.program);
        let (mut new_rows, mut is_new) = (vec![Vec::new(); program.tables.len()], vec![false; program.columns.len()]);
        store.with_parts(self.access.map, |parts| {
            for (index, own) in program.tables.iter().enumerate() {
                let (part, slot) = self.access.parts[index];
                let table = &mut parts.part_mut(part).tables_mut()[slot];
                for &column in own
                    .columns
                    .iter()
                    .filter(|&&column| matches!(program.columns[column].kind, ColumnKind::Stored { .. }))
                {
                    is_new[column] = table.take_newness(self.data.places[column].1 as usize);
                }
                new_rows[index] = match own.rows {
                    Rows::Global | Rows::Grid(_) => self.lay_out(parts, index, patch)?,
                    Rows::Map(_) if patch.has_new_map() => table.ids().to_vec(),
                    _ => Vec::new(),
                };
            }
            Ok(())
        })?;
        self.access.forget();
        self.scratch.centres.iter_mut().for_each(Vec::clear);
        self.scratch.routes.iter_mut().for_each(|kept| *kept = Default::default());
        self.enter(store, time, |vm| {
            vm.begin_stage("");
            patch.mend_calls(vm);
            (0..program.tables.len()).for_each(|table| vm.add_members(table, patch, &mut new_rows[table]));
            vm.give_first_values(&new_rows, &is_new);
            let is_greeted = patch.is_new_game() || !patch.migrations.is_empty();
            if !patch.migrations.is_empty() {
                vm.greet_new_rows();
                patch.migrations.iter().for_each(|&rule| vm.run_rule(rule, None));
                vm.look_first(|seen| is_new[seen]);
            }
            if is_greeted {
                vm.note_last_ids();
            }
        })
    }

    /// Gives the globals or a grid exactly their rows, and returns the new ones.
    fn lay_out(&self, parts: &mut Parts, index: usize, patch: &Patch) -> Result<Vec<u32>> {
        let shape = record_of(parts.part_mut(self.access.record)).shapes[index];
        let [width, height] = shape.map_or([1, 1], |shape| [shape.width(), shape.height()]);
        let old_width = patch.old_width(index).unwrap_or(width);
        let table = &mut parts.part_mut(self.access.parts[index].0).tables_mut()[0];
        if old_width == width && table.ids().iter().copied().eq(1..=width * height) {
            return Ok(Vec::new());
        }
        let moved = |id: u32, from: u32, to: u32| {
            let (x, y) = ((id - 1) % from, (id - 1) / from);
            y.checked_mul(to).and_then(|start| start.checked_add(x + 1)).filter(|_| x < to)
        };
        let new = (1..=width * height)
            .filter(|&id| moved(id, width, old_width).and_then(|old| table.index_of(old)).is_none())
            .collect();
        table.rearrange(width * height, |id| moved(id, width, old_width))?;
        let new_id = |id| moved(id, old_width, width).filter(|&id| id <= width * height).unwrap_or(0);
        parts.renumber_links(&self.program.tables[index].name, new_id);
        Ok(new)
    }

    /// Works out, on copies, what becomes of a store's tables under the rules of another knowledge.
    pub fn plan_reload(
        old: Option<&Self>,
        knowledge: &Arc<Knowledge>,
        parts: &mut Parts,
        losses: &mut Losses,
    ) -> Result<Reloaded> {
        let program = Program::of(knowledge)?;
        let old_shapes = old.map(|old| record_of(parts.part_mut(old.access.record)).shapes.clone()).unwrap_or_default();
        // A size that the host has given stays, unless the rules give another.
        let shape = |table: &crate::rules::program::Table| {
            let Rows::Grid(shape) = table.rows else { return None };
            let before = old.and_then(|old| Some((old, old.program.names.tables.find(&table.name, HOST)?)));
            before
                .filter(|(old, index)| old.program.tables[*index].rows == table.rows)
                .map_or(Some(shape), |(_, index)| old_shapes[index])
        };
        let shapes: Vec<_> = program.iter().flat_map(|program| &program.tables).map(shape).collect();
        let (patch, dropped, keeps_snapshots) =
            versions::reshape(program.as_deref(), knowledge, &shapes, parts, losses)?;
        parts.drop_non_members(losses, |_, _| false);
        let has_map = old.is_some_and(|old| old.access.map.is_some());
        Ok(Reloaded {
            engine: program.map(|program| Self::unbound(program, knowledge)),
            shapes,
            patch,
            dropped,
            keeps_snapshots,
            has_map,
        })
    }
}

/// A reload whose parts are ready to take over.
pub(crate) struct Reloaded {
    engine: Option<Engine>,
    shapes: Vec<Option<Shape>>,
    patch: Patch,
    /// The parts that the new rules have no use for.
    dropped: Vec<String>,
    has_map: bool,
    /// Whether earlier states still fit.
    pub keeps_snapshots: bool,
}

impl Reloaded {
    /// Call it once the parts have taken over. `seed` is for a world that had no rules.
    pub fn finish(mut self, old: Option<Engine>, store: &Store, time: &Time, seed: u64) -> Result<Option<Engine>> {
        self.dropped.iter().for_each(|name| store.release(name));
        let Some(mut engine) = self.engine else { return Ok(None) };
        let could_run = old.as_ref().is_none_or(|old| self.has_map || !old.program.uses_map);
        if let Some(old) = old {
            (engine.backend, engine.words, engine.scratch.timer) = (old.backend, old.words, old.scratch.timer);
        }
        engine.bind(store, seed, self.shapes)?;
        self.patch.set_new_map(!self.has_map);
        engine.complete(store, time, &if could_run { self.patch } else { Patch::default() }).map(|()| Some(engine))
    }
}

fn hash_names(map: &Map) -> u64 {
    let mut hasher = Hasher::new();
    for &id in map.province_ids() {
        hasher.update(map.province_details(id).unwrap_or_default().name.as_bytes());
        // No UTF-8 text holds this byte.
        hasher.update(&[0xFF]);
    }
    hasher.digest()
}

fn resized(shape: Shape, [width, height]: [u32; 2]) -> Result<Shape> {
    Shape::new(width, height, shape.layout())?.wrapping(shape.wraps()[0], shape.wraps()[1])
}

impl Vm<'_> {
    /// Gives a table that is `from` a concept the rows of its new members, and takes those of the members that are gone.
    fn add_members(&mut self, table: usize, patch: &Patch, added: &mut Vec<u32>) {
        let (own, knowledge) = (&self.program.tables[table], self.knowledge);
        let rows = self.data.tables[table].ids().to_vec();
        let (Rows::From(concept), Some(column)) = (own.rows, own.being) else {
            return rows
                .into_iter()
                .filter(|_| own.rows == Rows::Map(1))
                .for_each(|row| self.name_country(table, row.into()));
        };
        let mut has_row = foldhash::HashSet::default();
        for row in rows.into_iter().map(i64::from) {
            let being = crate::base::BeingId(self.data.read(column, row) as u32);
            if !(knowledge.is_member(being, concept) && has_row.insert(being)) {
                self.remove(table, row);
            }
        }
        for &being in
            knowledge.members(concept).iter().filter(|&being| !has_row.contains(being) && !patch.knew(table, *being))
        {
            match self.data.add_row(self.program, table) {
                Ok(row) => {
                    self.set(column, row.into(), being.0.into(), Default::default());
                    added.push(row);
                }
                Err(cause) => return self.fault(self.program.columns[column].span, &cause),
            }
        }
    }

    /// Fills new columns and new rows, column by column. A column comes after those of other tables that it reads.
    fn give_first_values(&mut self, new_rows: &[Vec<u32>], is_new: &[bool]) {
        let program = self.program;
        let mut is_placed: Vec<_> = program.columns.iter().map(|column| column.first().is_none()).collect();
        let mut pending: Vec<_> = (0..program.columns.len()).rev().map(|column| (column, false)).collect();
        pending.iter().filter(|it| is_new[it.0] && is_placed[it.0]).for_each(|&(column, _)| self.clear_column(column));
        while let Some((column, is_ready)) = pending.pop() {
            let own = &program.columns[column];
            let Some(body) = own.first().map(|body| &program.bodies[body]) else { continue };
            if is_ready {
                let mut rows = if is_new[column] {
                    self.data.tables[own.table].ids().to_vec()
                } else {
                    new_rows[own.table].clone()
                };
                rows.sort_unstable();
                self.begin_stage(&own.name);
                self.copy_prior(&body.effects);
                for row in rows.into_iter().filter(|_| is_new[column] || body.expr.as_const().is_none()) {
                    self.begin_turn(row);
                    self.give_first_value(column, row.into());
                }
            } else if !std::mem::replace(&mut is_placed[column], true) {
                let reads = body
                    .effects
                    .accesses
                    .iter()
                    .filter(|access| access.kind != Use::Write)
                    .map(|access| access.column as usize);
                let needed = reads
                    .filter(|&read| program.columns[read].table != own.table || read < column || own.table == GLOBALS);
                pending.push((column, true));
                pending.extend(needed.rev().map(|read| (read, false)));
            }
        }
    }

    /// A column that a save lacks must not keep what this world's own start gave the rows of those ids.
    fn clear_column(&mut self, column: usize) {
        let own = &self.program.columns[column];
        let is_kept = self.program.tables[own.table].being == Some(column);
        for row in self.data.tables[own.table].ids().to_vec().into_iter().filter(|_| !is_kept) {
            self.store(column, row.into(), 0, own.span);
        }
    }

    /// Makes some `on change` rules take the present values as seen.
    fn look_first(&mut self, wanted: impl Fn(usize) -> bool) {
        let program = self.program;
        for rule in &program.rules {
            let When::Change(_, seen) = rule.when else { continue };
            self.begin_stage(&program.bodies[rule.body].key.name);
            for row in self.data.table_of(seen).ids().to_vec().into_iter().filter(|_| wanted(seen)) {
                self.begin_turn(row);
                self.give_first_value(seen, row.into());
            }
        }
    }
}

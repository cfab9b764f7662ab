//! Matches the tables, columns and functions of a saved layout with today's, and rewrites one saved table to fit.

use foldhash::HashMap;

use super::fields::Fields;
use super::layout::{Layout, TableLayout, match_keys};
use super::{CallPatch, Patch};
use crate::base::codec::{FieldType, Losses, StateReader};
use crate::base::{BeingId, Result, names};
use crate::grid::Shape;
use crate::knowledge::Knowledge;
use crate::rules::program::{ColumnKind, Program, Rows, When, number_of};
use crate::rules::types::Type;
use crate::table::Table;

pub struct Matching<'a> {
    program: Option<&'a Program>,
    pub knowledge: &'a Knowledge,
    old: &'a Layout,
    pub losses: &'a mut Losses,
    pub patch: Patch,
    /// By today's table, the saved one.
    sources: Vec<Option<usize>>,
    /// Each saved column of an `on change` rule that goes on, and its name today.
    watchers: Vec<(String, &'a str)>,
}

impl<'a> Matching<'a> {
    pub fn new(
        program: Option<&'a Program>,
        knowledge: &'a Knowledge,
        shapes: &[Option<Shape>],
        old: &'a Layout,
        losses: &'a mut Losses,
    ) -> Self {
        let patch = Patch { is_under_way: true, keeps_map: true, ..Patch::default() };
        let mut matching = Self { program, knowledge, old, losses, patch, sources: Vec::new(), watchers: Vec::new() };
        if let Some(program) = program {
            matching.match_tables(program, shapes);
            matching.match_rules(program);
        }
        matching.match_functions();
        matching
    }

    fn match_tables(&mut self, program: &Program, shapes: &[Option<Shape>]) {
        let by_name = |table| self.old.find(program.home(table).0, program.home(table).1);
        self.sources = (0..program.tables.len()).map(by_name).collect();
        for (index, table) in program.tables.iter().enumerate() {
            let mut former = table
                .was
                .iter()
                .filter_map(|was| self.old.find(was, 0))
                .filter(|old| !self.sources.contains(&Some(*old)));
            self.sources[index] = self.sources[index].or(former.next().filter(|_| !matches!(table.rows, Rows::Map(_))));
            let Some(old) = self.sources[index].map(|old| &self.old.tables[old]) else { continue };
            if let Some(([width, height], shape)) = old.size.zip(shapes[index]).filter(|(size, _)| size[0] > 0) {
                self.patch.widths.insert(index, width);
                if width > shape.width() || height > shape.height() {
                    self.losses.0.push(format!(
                        "the cells of `{}` beyond {} x {}, since it had {width} x {height}",
                        table.name,
                        shape.width(),
                        shape.height()
                    ));
                }
            }
            if let Some(members) = &old.members {
                let mut members: Vec<_> =
                    members.iter().filter_map(|name| self.knowledge.find_being_or_renamed(name)).collect();
                members.sort_unstable();
                self.patch.members.insert(index, Some(members));
            }
        }
    }

    fn match_rules(&mut self, program: &'a Program) {
        let of_kind = |is_wanted: fn(When) -> bool| {
            Vec::from_iter(program.order.iter().copied().filter(|&rule| is_wanted(program.rules[rule].when)))
        };
        let matched = |rules: &[usize], saved| {
            match_keys(
                &Vec::from_iter(rules.iter().map(|&rule| &program.bodies[program.rules[rule].body].key)),
                saved,
                self.knowledge,
            )
        };
        let (migrations, watchers) =
            (of_kind(|when| when == When::Load), of_kind(|when| matches!(when, When::Change(..))));
        let (met, seen) = (matched(&migrations, &self.old.migrations), matched(&watchers, &self.old.watchers));
        self.patch.migrations =
            migrations.into_iter().zip(met).filter(|pair| pair.1.is_none()).map(|pair| pair.0).collect();
        for (rule, old) in watchers.into_iter().zip(seen) {
            let (When::Change(column, seen), Some(old)) =
                (program.rules[rule].when, old.map(|old| &self.old.watchers[old]))
            else {
                continue;
            };
            let column = &program.columns[column];
            if let [name, ty] = &old.details[..]
                && column.was.iter().chain([&column.name]).any(|it| names::same(it, name))
                && names::same(&self.respell(ty), &program.spell(self.knowledge, &column.ty))
            {
                self.watchers.push((format!("$seen {}", old.unique), &program.columns[seen].name));
            }
        }
    }

    fn match_functions(&mut self) {
        self.patch.calls = self.old.functions.iter().map(|old| (number_of(&old.unique), None)).collect();
        let Some((program, calls)) = self.program.and_then(|program| Some((program, program.calls.as_ref()?))) else {
            return;
        };
        let mut functions: Vec<_> = calls.functions.values().collect();
        functions.sort_unstable();
        let keys: Vec<_> = functions.iter().map(|function| &program.bodies[function.0].key).collect();
        for ((body, columns), old) in functions.into_iter().zip(match_keys(&keys, &self.old.functions, self.knowledge))
        {
            let (body, Some(old)) = (&program.bodies[*body], old.map(|old| &self.old.functions[old])) else { continue };
            let mut call = CallPatch { number: body.key.number(), ..CallPatch::default() };
            let mut fits = old.details.len() == columns.len();
            for ((before, parameter), &column) in old.details.iter().zip(&body.parameters).zip(columns) {
                let (before, now) = (self.respell(before), program.spell(self.knowledge, &parameter.ty));
                // Lists and maps of each type wait in a column of their own.
                fits &= if parameter.ty.is_on_heap() { names::same(&before, &now) } else { converts(&before, &now) };
                match parameter.ty {
                    Type::Fixed if before != now => call.widened.push(column),
                    Type::Being(Some(concept)) => call.concepts.push((column, concept)),
                    _ => {}
                }
            }
            self.patch.calls.insert(number_of(&old.unique), fits.then_some(call));
        }
    }

    /// Each table that has another name now.
    pub fn renames(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let (old, tables) = (
            self.old,
            self.program.into_iter().flat_map(|program| (0..program.tables.len()).map(|table| program.home(table).0)),
        );
        let pairs =
            tables.zip(&self.sources).filter_map(move |(new, source)| Some((&*old.tables[(*source)?].part, new)));
        pairs.filter(|(old, new)| !names::same(old, new))
    }

    pub fn new_name(&self, old: &str) -> Option<&'a str> {
        self.renames().find(|pair| names::same(pair.0, old)).map(|pair| pair.1)
    }

    /// A saved type, with today's names for its tables.
    fn respell(&self, ty: &str) -> String {
        let words = ty
            .split_inclusive(['[', ']', ',', ' '])
            .map(|piece| piece.split_at(piece.trim_end_matches(['[', ']', ',', ' ']).len()));
        words.flat_map(|(word, end)| [self.new_name(word).unwrap_or(word), end]).collect()
    }

    /// Today's list of the ids that rules have seen. A table that was the host's has no row left to greet.
    pub fn last_ids(&self, saved: &[u32]) -> Vec<u32> {
        self.sources.iter().map(|source| source.map_or(u32::MAX, |old| saved.get(old).copied().unwrap_or(0))).collect()
    }

    pub fn old_columns(&self, part: &str, slot: usize) -> impl Iterator<Item = &'a str> + use<'a> {
        let old = self.old;
        old.find(part, slot).into_iter().flat_map(move |table| &old.tables[table].columns).map(|column| &*column.0)
    }

    pub fn note_new_table(&mut self, name: &str) {
        if !name.starts_with('$') {
            self.losses.added("table", name);
        }
    }

    pub fn note_lost_table(&mut self, name: &str, has_rows: bool) {
        match name.strip_prefix("$applied ") {
            _ if !has_rows || name == "global" => {}
            Some(table) => self.losses.0.push(format!("the modifiers that are applied to `{table}`")),
            None => self.losses.missing("table", name),
        }
    }

    /// Makes saved declarations of links name today's tables.
    pub fn follow_renames(&self, fields: &mut Fields<'_>, depth: u32) -> Result<()> {
        if depth > 5 || self.renames().next().is_none() {
            return Ok(());
        }
        let bytes = fields
            .find("part")
            .filter(|field| field.field_type == FieldType::Names)
            .map(|field| Fields(vec![field.clone()]).bytes());
        if let Some(new) = bytes.and_then(|bytes| self.new_name(StateReader::new(&bytes).text("part").ok()?)) {
            fields.put(|out| out.names("part", [new].into_iter()))?;
        }
        for field in fields
            .0
            .iter_mut()
            .filter(|field| field.field_type == FieldType::Group && (depth > 1 || field.name != "columns"))
        {
            let mut inner = Fields::read(&field.payload)?;
            self.follow_renames(&mut inner, depth + 1)?;
            let bytes = inner.bytes();
            field.payload = bytes.into();
        }
        Ok(())
    }

    /// Rewrites a saved table, and lists what it loses. `live` is today's, whose host may have taken a column over.
    /// Returns whether there is anything in it to load.
    pub fn carry(&mut self, part: &str, slot: usize, saved: &mut Fields<'_>, live: Option<&Table>) -> Result<bool> {
        let Some(index) = self.old.find(part, slot) else { return Ok(true) };
        let (old, mut columns) = (&self.old.tables[index], saved.group("columns")?);
        let table = self.program.zip(self.sources.iter().position(|source| *source == Some(index)));
        if part == "$calls" {
            self.list_lost_calls(&columns);
        }
        let Some((program, table)) =
            table.or(self.program.filter(|_| part == super::MAP_PART).map(|program| (program, usize::MAX)))
        else {
            return Ok(part != "$calls" && !saved.numbers("ids").is_empty());
        };
        let own = program.tables.get(table);
        let stored = || {
            own.into_iter()
                .flat_map(|own| &own.columns)
                .map(|&it| &program.columns[it])
                .filter(|it| matches!(it.kind, ColumnKind::Stored { .. }))
        };
        let has_saved = |name: &str| old.columns.iter().any(|column| names::same(&column.0, name));
        let mut new_names = HashMap::default();
        for (name, ty) in &old.columns {
            let heir = || {
                stored().find(|column| column.was.iter().any(|was| names::same(was, name)) && !has_saved(&column.name))
            };
            // A column of arguments is named after their type.
            let today = if part == "$calls" { self.respell(name) } else { name.clone() };
            let found = stored().find(|column| names::same(&column.name, &today)).or_else(heir);
            if let Some(now) = found.map(|column| program.spell(self.knowledge, &column.ty))
                && !name.starts_with('$')
                && !converts(&self.respell(ty), &now)
            {
                let table = own.map_or(part, |own| &own.name);
                self.losses.0.push(format!("column `{name}` in `{table}`, which was `{ty}` and is now `{now}`"));
                new_names.insert(names::fold(name), None);
                continue;
            }
            let found = found.map(|column| &*column.name);
            let found = match name.starts_with("$seen ") {
                true => self
                    .watchers
                    .iter()
                    .find(|watcher| names::same(&watcher.0, name))
                    .map(|watcher| watcher.1)
                    .filter(|new| stored().any(|it| it.name == *new)),
                false if name.starts_with('$') => found.filter(|new| {
                    stored().any(|it| {
                        it.name == *new && names::same(&self.respell(ty), &program.spell(self.knowledge, &it.ty))
                    })
                }),
                false => found.or(live.filter(|live| live.is_declared(name)).map(|_| &**name)),
            };
            if found.is_none() && !name.starts_with('$') && part != "$calls" {
                self.losses.0.push(format!("column `{name}` in `{}`", own.map_or(part, |own| &own.name)));
            }
            new_names.insert(names::fold(name), found);
        }
        let memories = own.map(|_| self.carry_machines(program, table, old, &columns)).transpose()?.unwrap_or_default();
        own.into_iter().for_each(|own| self.list_lost_members(own, &columns));
        if let Some(own) = own.filter(|own| matches!(own.rows, Rows::Grid(_)) && old.size.is_none())
            && !saved.numbers("ids").is_empty()
        {
            self.losses.0.push(format!("the rows of `{}`, which were no cells of a grid", own.name));
        }
        let rename = |fields: &mut Fields<'_>| {
            fields.0.retain_mut(|field| match new_names.get(&names::fold(&field.name)) {
                Some(new) => new.map(|new| field.name = new.into()).is_some(),
                None => true,
            });
        };
        rename(&mut columns);
        columns.put(|out| memories.iter().for_each(|(name, words)| out.values(name, words)))?;
        let columns = columns.bytes();
        saved.put_group("columns", columns);
        if let Ok(mut declarations) = saved.group("declarations") {
            rename(&mut declarations);
            let declarations = declarations.bytes();
            saved.put_group("declarations", declarations);
        }
        Ok(true)
    }

    /// `columns` are those of the saved table of waiting calls.
    pub fn list_lost_calls(&mut self, columns: &Fields<'_>) {
        let table = self.program.and_then(|program| Some((program, program.calls.as_ref()?.table)));
        let saved: HashMap<usize, Vec<i64>> = table
            .into_iter()
            .flat_map(|(program, table)| {
                program.tables[table].columns.iter().map(move |&it| (it, &program.columns[it]))
            })
            .map(|(index, column)| (index, columns.numbers(&column.name)))
            .collect();
        let mut counts = HashMap::<i64, usize>::default();
        for (row, number) in columns.numbers("function").into_iter().enumerate() {
            let argument = |column| saved[&column].get(row).copied().unwrap_or(0);
            let is_kept = |call: &Option<CallPatch>| call.as_ref().is_some_and(|it| it.fits(self.knowledge, argument));
            if !self.patch.calls.get(&number).is_none_or(is_kept) {
                *counts.entry(number).or_default() += 1;
            }
        }
        for function in &self.old.functions {
            let lost = counts.get(&number_of(&function.unique));
            self.losses.0.extend(lost.map(|count| {
                format!("function `{}({})`, for which calls wait ({count})", function.name, function.details.join(", "))
            }));
        }
    }

    fn list_lost_members(&mut self, own: &crate::rules::program::Table, columns: &Fields<'_>) {
        let Rows::From(concept) = own.rows else { return };
        let mut seen = foldhash::HashSet::default();
        for being in columns.numbers("being").into_iter().map(|id| BeingId(id as u32)) {
            // One that is gone altogether has been listed already.
            if let Some(name) = self
                .knowledge
                .being_name(being)
                .filter(|_| !(self.knowledge.is_member(being, concept) && seen.insert(being)))
            {
                self.losses.0.push(format!("the row of `{name}` in `{}`", own.name));
            }
        }
        if columns.find("being").is_none() {
            self.losses.0.push(format!("the rows of `{}`, which stand for no beings", own.name));
        }
    }

    /// The columns of each machine whose states, timers or events have changed.
    fn carry_machines(
        &mut self,
        program: &'a Program,
        table: usize,
        old: &TableLayout,
        columns: &Fields<'_>,
    ) -> Result<Vec<(&'a str, Vec<i64>)>> {
        let mut carried = Vec::new();
        for machine in program.machines.iter().filter(|machine| machine.table == table) {
            let name = &program.columns[machine.memory[0]].name;
            let Some((_, layout)) =
                old.machines.iter().find(|old| names::same(&old.0, name) && old.1 != machine.machine.layout())
            else {
                continue;
            };
            let migration = machine.machine.migration(layout)?;
            let column = |(at, word)| columns.numbers(&if at == 0 { name.clone() } else { format!("${name} {word}") });
            let (words, mut lost) =
                (Vec::from_iter(migration.old_words().into_iter().enumerate().map(column)), Losses::default());
            let words = migration.carry(&Vec::from_iter(words.iter().map(Vec::as_slice)), &mut lost)?;
            self.losses
                .0
                .extend(lost.0.into_iter().map(|loss| format!("{loss} in `{}.{name}`", program.tables[table].name)));
            carried.extend(machine.memory.iter().map(|&column| &*program.columns[column].name).zip(words));
        }
        Ok(carried)
    }
}

/// Whether values of a type, as rules spell it, mean the same in another. The table then checks each value.
fn converts(before: &str, now: &str) -> bool {
    let [before, now] = [before, now].map(|ty| Vec::from_iter(ty.split(['[', ']', ',']).map(str::trim)));
    let is_being = |word: &str| word == "being" || word.starts_with('$');
    before.len() == now.len()
        && before.into_iter().zip(now).all(|pair| match pair {
            ("bool", "int" | "fixed") | ("int", "fixed") => true,
            (before, now) => names::same(before, now) || (is_being(before) && is_being(now)),
        })
}

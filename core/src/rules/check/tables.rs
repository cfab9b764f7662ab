//! Declares tables and their columns.

use super::{Checker, Code};
use crate::base::names;
use crate::map::{COUNTRY_TABLE, PROVINCE_TABLE, ProvinceField};
use crate::rules::limits::MOST_TABLES;
use crate::rules::program::{Body, Column, ColumnKind, GLOBALS, Key, Meaning, NameKind, Namespace, Rows, Table};
use crate::rules::types::Type;
use crate::syntax::Span;
use crate::syntax::tree::{self, Declaration, DeclarationKind, Member, MemberKind, Name};
use crate::table::{MOST_CELLS, MOST_COLUMNS};

/// A table's members after all sources have been merged, before they are checked.
pub(super) struct Draft<'a> {
    table: usize,
    names: Namespace,
    /// Each with the first source that sees it, and the source that last declared or replaced it.
    members: Vec<(u32, u32, Member<'a>)>,
}

impl Draft<'_> {
    pub fn new(table: usize) -> Self {
        Self { table, names: Namespace::default(), members: Vec::new() }
    }
}

pub(super) fn why_not_stored(ty: &Type) -> Option<&'static str> {
    let is_too_deep = ty.is_nested() && *ty != Type::list(Type::Text);
    is_too_deep.then_some(
        "a column's list or map cannot hold lists or maps, nor its map text; give those a table of their own",
    )
}

fn name_of<'a>(member: &Member<'a>) -> Option<Name<'a>> {
    match &member.kind {
        MemberKind::Stored { name, .. } | MemberKind::Derived { name, .. } => Some(*name),
        MemberKind::Stat { name, .. } | MemberKind::Machine { name, .. } => Some(*name),
        MemberKind::Moves { .. } => Some(Name { text: "moves by", span: member.span }),
        MemberKind::ModifiedBy(..) => None,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn add_table(&mut self, name: &str, rows: Rows) -> usize {
        let (table, members) = (self.program.tables.len(), self.program.columns.len());
        self.edit().tables.push(Table {
            name: name.into(),
            was: Vec::new(),
            rows,
            is_hidden: name.starts_with('$'),
            columns: Vec::new(),
            names: Namespace::default(),
            members,
            gone: members + 1,
            being: None,
            on_spawn: Vec::new(),
            on_remove: Vec::new(),
            followers: Vec::new(),
            referrers: Vec::new(),
            plain_totals: Vec::new(),
            gifts: Default::default(),
            modified_by: Vec::new(),
            applied: None,
            mover: None,
        });
        ["$rows", "$gone"].into_iter().for_each(|name| _ = self.add_marker(table, name));
        table
    }

    pub(super) fn add_marker(&mut self, table: usize, name: &str) -> usize {
        self.edit().add_column(table, name, Type::Int, ColumnKind::Marker)
    }

    pub(super) fn add_stored(&mut self, table: usize, name: &str, ty: Type, cascade: bool) -> usize {
        self.edit().add_column(table, name, ty, ColumnKind::Stored { first: None, cascade })
    }

    /// Adds a derived column, whose type is `ty` or else that of its code.
    pub(super) fn add_derived(
        &mut self,
        table: usize,
        name: &str,
        code: Code<'a>,
        ty: Option<Type>,
        span: Span,
    ) -> usize {
        let body = Body::new(Key::plain(name.trim_start_matches('$')), span, Some(table), Vec::new());
        let body = self.add_task(body, self.scope.source, code, ty);
        self.add_column_of(table, name, body)
    }

    pub(super) fn add_column_of(&mut self, table: usize, name: &str, body: usize) -> usize {
        let (ty, span) = (self.program.bodies[body].result.clone(), self.program.bodies[body].span);
        let column = self.edit().add_column(table, name, ty, ColumnKind::Derived { body, is_cached: false });
        self.edit().columns[column].span = span;
        column
    }

    /// Lets rules of this source and later ones name a column.
    pub(super) fn name_column(&mut self, column: usize, source: u32, span: Span) {
        let (table, text) = (self.program.columns[column].table, self.program.columns[column].name.clone());
        match self.program.tables[table].names.all(&text).first() {
            Some(_) => {
                _ = self.error(
                    "declared-twice",
                    span,
                    format!("`{}` has a column `{text}` already", self.program.tables[table].name),
                )
            }
            None => self.edit().tables[table].names.add(&text, Meaning { index: column, source, span }),
        }
        self.edit().columns[column].span = span;
    }

    fn add_being_column(&mut self, table: usize, concept: Option<crate::knowledge::ConceptId>, source: u32) {
        let column = self.add_stored(table, "being", Type::Being(concept), false);
        self.name_column(column, source, Span::default());
        self.edit().columns[column].is_read_only = true;
        self.edit().tables[table].being = Some(column);
    }

    pub(super) fn use_map(&mut self, source: u32) -> [Draft<'a>; 2] {
        let [provinces, countries] =
            [("provinces", PROVINCE_TABLE), ("countries", COUNTRY_TABLE)].map(|(name, slot)| {
                let table = self.add_table(name, Rows::Map(slot));
                self.edit().names.tables.add(name, Meaning { index: table, source, span: Span::default() });
                table
            });
        self.edit().uses_map = true;
        self.add_being_column(countries, self.knowledge.find_concept("Country"), source);
        for (field, ty) in [
            (ProvinceField::Owner, Type::Row(countries)),
            (ProvinceField::Controller, Type::Row(countries)),
            (ProvinceField::Development, Type::Int),
            (ProvinceField::Terrain, Type::Being(self.knowledge.find_concept("Terrain"))),
        ] {
            let column = self.edit().add_column(provinces, field.name(), ty, ColumnKind::MapField(field));
            self.name_column(column, source, Span::default());
        }
        [provinces, countries].map(Draft::new)
    }

    pub(super) fn merge_table(&mut self, drafts: &mut Vec<Draft<'a>>, declaration: Declaration<'a>) {
        let (source, name) = (self.scope.source, declaration.name);
        let (table, members) = match declaration.kind {
            DeclarationKind::Table(rows, members) => (self.table_named(name, &rows, declaration.replaces), members),
            DeclarationKind::Global(members) => (GLOBALS, members),
            _ => return,
        };
        drafts.extend((drafts.len() == table).then(|| Draft::new(table)));
        self.edit().tables[table].was.extend(declaration.was.iter().map(|name| name.text.to_owned()));
        let draft = &mut drafts[table];
        let replaced =
            if declaration.replaces { std::mem::replace(draft, Draft::new(table)).names } else { Namespace::default() };
        for member in members {
            let name = name_of(&member);
            match (name, name.and_then(|name| draft.names.latest_mut(name.text))) {
                (Some(name), Some(earlier)) if member.replaces => {
                    let taken = &mut draft.members[earlier.index];
                    self.note_conflict(name, std::mem::replace(&mut earlier.span, name.span), taken.1);
                    *taken = (taken.0, source, member);
                }
                (Some(name), Some(earlier)) => self.twice(name, earlier.span),
                (Some(name), None) if member.replaces => {
                    let suggestion = self.suggest(name.text, || draft.names.visible(source));
                    let message = format!("`{}` has no `{}` to replace", self.program.tables[table].name, name.text);
                    self.unknown_with(name, message, suggestion);
                }
                (None, _) if member.replaces => {
                    _ = self.error("misplaced", member.span, "`modified by` lines add up, and none is replaced".into())
                }
                _ => {
                    name.iter().for_each(|name| {
                        draft.names.add(name.text, Meaning { index: draft.members.len(), source, span: name.span })
                    });
                    let seen_from =
                        name.and_then(|name| replaced.all(name.text).first()).map_or(source, |earlier| earlier.source);
                    draft.members.push((seen_from, source, member));
                }
            }
        }
    }

    fn table_named(&mut self, name: Name<'_>, written: &tree::Rows<'_>, replaces: bool) -> usize {
        let rows = match written {
            tree::Rows::Spawned => Rows::Spawned,
            tree::Rows::From(concept) => Rows::From(self.find_concept(*concept).unwrap_or_default()),
            tree::Rows::Grid { size, words } => Rows::Grid(self.shape(*size, words, name.span)),
        };
        self.find(NameKind::Table, name);
        let Some(&Meaning { index: table, span, source }) = self.program.names.tables.all(name.text).last() else {
            if replaces {
                self.find_table(name);
            } else if ["global", "map", "rules"].iter().any(|taken| names::same(taken, name.text)) {
                self.error(
                    "declared-twice",
                    name.span,
                    format!("a world has a part called `{}` of its own; give the table another name", name.text),
                );
            }
            let (table, source) = (self.add_table(name.text, rows), self.scope.source);
            self.edit().names.tables.add(name.text, Meaning { index: table, source, span: name.span });
            return table;
        };
        match self.program.tables[table].rows {
            Rows::Map(_) if rows != Rows::Spawned => {
                _ = self.wrong(name.span, "with `use map`, the rows of this table are the map's")
            }
            Rows::Map(_) => {}
            _ if replaces => {
                self.note_conflict(name, span, source);
                self.edit().tables[table].rows = rows;
            }
            earlier if rows == Rows::Spawned || rows == earlier => {}
            Rows::Spawned if source == self.scope.source => self.edit().tables[table].rows = rows,
            _ => self.twice(name, span),
        }
        table
    }

    pub(super) fn declare_members(&mut self, drafts: Vec<Draft<'a>>) {
        for Draft { table, members, .. } in drafts {
            if let Rows::From(concept) = self.program.tables[table].rows {
                self.add_being_column(table, Some(concept), 0);
            }
            for (seen_from, source, member) in members {
                self.scope.source = source;
                let name = name_of(&member);
                if let Some((column, name)) = self.declare_member(table, member, seen_from).zip(name) {
                    self.name_column(column, seen_from, name.span);
                }
            }
        }
    }

    /// Reports tables that no world could hold.
    pub(super) fn check_sizes(&mut self) {
        for (index, table) in self.program.tables.iter().enumerate() {
            let stored: Vec<_> = table.columns.iter().filter(|&&it| self.program.columns[it].has_cells()).collect();
            let rows = if let Rows::Grid(shape) = table.rows { shape.cell_count() } else { 1 };
            let message = match () {
                () if index == MOST_TABLES => format!("rules have at most {MOST_TABLES} tables, with Keel's own"),
                () if stored.len() > MOST_COLUMNS => format!("a table has at most {MOST_COLUMNS} stored columns"),
                () if stored.len() > MOST_CELLS / rows => {
                    format!("a table's rows times columns are at most {MOST_CELLS}")
                }
                () => continue,
            };
            let named = self.program.names.tables.all(&table.name).first().map(|it| it.span);
            let span = named.or(stored.last().map(|&&it| self.program.columns[it].span)).unwrap_or_default();
            self.problems.push(super::Problem::error("limit", span, message));
        }
    }

    /// Returns the column that has the member's name.
    fn declare_member(&mut self, table: usize, member: Member<'a>, seen_from: u32) -> Option<usize> {
        match member.kind {
            MemberKind::Derived { name, type_name, formula } => {
                let ty = type_name.map(|written| self.resolve_type(&written));
                Some(self.add_derived(table, name.text, Code::Formula(formula), ty, name.span))
            }
            MemberKind::Stored { name, type_name, first, cascade, was } => {
                let ty = self.resolve_type(&type_name);
                if let Some(why) = why_not_stored(&ty) {
                    self.wrong(member.span, why);
                } else if cascade && !matches!(ty, Type::Row(_) | Type::Unknown) {
                    self.wrong(member.span, "only a link to a row can cascade");
                } else if cascade && !matches!(self.program.tables[table].rows, Rows::Spawned | Rows::From(_)) {
                    self.wrong(member.span, "these rows cannot be removed, so no link of theirs can cascade");
                }
                let first = first.map(|first| {
                    let body = Body::new(Key::plain(name.text), name.span, Some(table), Vec::new());
                    self.add_task(body, self.scope.source, Code::Formula(first), Some(ty.clone()))
                });
                let column = self.edit().add_column(table, name.text, ty, ColumnKind::Stored { first, cascade });
                self.edit().columns[column].was = was.iter().map(|name| name.text.to_owned()).collect();
                Some(column)
            }
            _ if table == GLOBALS => {
                self.error("misplaced", member.span, "only the rows of a table have stats, machines and moves".into());
                name_of(&member).iter().for_each(|name| self.note_failed(name.text));
                None
            }
            MemberKind::Stat { name, formula, min, max } => Some(self.declare_stat(table, name, formula, [min, max])),
            MemberKind::Machine { name, being, period } => Some(self.declare_machine(table, name, being, period)),
            MemberKind::ModifiedBy(values, condition) => {
                self.declare_modified_by(table, values, condition);
                None
            }
            MemberKind::Moves { route, speed, period } => {
                self.declare_mover(table, [route, speed], period, seen_from, member.span);
                None
            }
        }
    }
}

impl crate::rules::Program {
    pub(in crate::rules) fn add_column(&mut self, table: usize, name: &str, ty: Type, kind: ColumnKind) -> usize {
        let column = self.columns.len();
        if let ColumnKind::Stored { .. } = kind {
            for target in ty.links().into_iter().flatten() {
                let referrers = &mut self.tables[target].referrers;
                referrers.extend((referrers.last() != Some(&column)).then_some(column));
            }
        }
        self.tables[table].columns.extend((kind != ColumnKind::Marker).then_some(column));
        let (was, span, dependents) = Default::default();
        let (is_read_only, is_indexed, is_watched) = Default::default();
        self.columns.push(Column {
            name: name.into(),
            was,
            table,
            ty,
            kind,
            span,
            is_read_only,
            dependents,
            is_indexed,
            is_watched,
            timer: None,
        });
        column
    }
}

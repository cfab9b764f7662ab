//! Gathers what the sources declare, lets later ones replace it, and gives each thing its place in the program.

use super::tables::Draft;
use super::{Checker, Code};
use crate::rules::program::{Body, Calls, Key, Meaning, Namespace, Rows, Timer, TimerKind};
use crate::rules::types::Type;
use crate::syntax::tree::{Declaration, DeclarationKind, Function, Name, Statement, StatementKind};

/// A declaration after every source's `replace` and `drop` has been applied.
pub(super) struct Declared<'a> {
    /// The source that wrote its present code.
    pub source: u32,
    pub key: Key,
    pub is_dropped: bool,
    /// Where that source names it.
    pub span: crate::syntax::Span,
    pub declaration: Declaration<'a>,
}

/// The declarations of one kind.
#[derive(Default)]
pub(super) struct Group<'a> {
    pub names: Namespace,
    pub list: Vec<Declared<'a>>,
}

impl<'a> Checker<'a> {
    pub(super) fn declare(&mut self, files: Vec<(u32, Vec<Declaration<'a>>)>) {
        let mut all: Vec<_> =
            files.into_iter().flat_map(|(source, file)| file.into_iter().map(move |it| (source, it))).collect();
        // The order within a source must not matter, so its `replace` and `drop` declarations are applied last.
        all.sort_by_key(|(source, it)| (*source, it.replaces || matches!(it.kind, DeclarationKind::DropRule)));
        let mut drafts = vec![Draft::new(self.add_table("global", Rows::Global))];
        for name in ["$clock", "$edges"] {
            self.add_marker(crate::rules::program::GLOBALS, name);
        }
        if let Some(&(source, _)) = all.iter().find(|(_, it)| matches!(it.kind, DeclarationKind::UseMap)) {
            drafts.extend(self.use_map(source));
        }
        let [mut functions, mut rules, mut events, mut actions, mut choices, mut routes] =
            [(); 6].map(|()| Group::default());
        let mut extensions = Vec::new();
        for (source, declaration) in all {
            self.scope.source = source;
            match declaration.kind {
                DeclarationKind::UseMap => {}
                DeclarationKind::Global(_) | DeclarationKind::Table(..) => self.merge_table(&mut drafts, declaration),
                DeclarationKind::ExtendAction(_) | DeclarationKind::ExtendChoice(_) => {
                    extensions.push((source, declaration))
                }
                DeclarationKind::Function(_) => self.merge(&mut functions, declaration, true),
                DeclarationKind::Rule(_) | DeclarationKind::DropRule => self.merge(&mut rules, declaration, true),
                DeclarationKind::Event(_) => self.merge(&mut events, declaration, false),
                DeclarationKind::Action(_) => self.merge(&mut actions, declaration, false),
                DeclarationKind::Choice(..) => self.merge(&mut choices, declaration, false),
                DeclarationKind::Route(_) => self.merge(&mut routes, declaration, false),
            }
        }
        let choice_tables = self.name_choices(&choices);
        self.declare_routes(routes);
        self.declare_members(drafts);
        self.declare_functions(functions);
        self.declare_events(events);
        self.declare_actions(actions);
        self.declare_choices(choices, &choice_tables);
        extensions.into_iter().for_each(|(source, extension)| self.extend(source, extension));
        self.declare_rules(rules);
        self.declare_logic();
        self.declare_modifiers();
    }

    /// Adds a declaration to its group. With `may_repeat`, each source may have its own of a name.
    fn merge(&mut self, group: &mut Group<'a>, declaration: Declaration<'a>, may_repeat: bool) {
        let (source, name, is_drop) =
            (self.scope.source, declaration.name, matches!(declaration.kind, DeclarationKind::DropRule));
        let (was, count) = (declaration.was.iter().map(|name| name.text.to_owned()), group.names.all(name.text).len());
        // A mod may drop a rule and declare its own of that name.
        let mut same = group.names.all(name.text).iter().copied();
        match same.clone().rfind(|other| is_drop && other.source < source).or(same.next_back()) {
            Some(earlier) if declaration.replaces || is_drop => {
                let taken = &mut group.list[earlier.index];
                self.note_conflict(name, std::mem::replace(&mut taken.span, name.span), taken.source);
                taken.key.was.extend(was);
                (taken.source, taken.is_dropped) = (source, is_drop);
                if !is_drop {
                    taken.declaration = declaration;
                }
            }
            None if declaration.replaces || is_drop => {
                let suggestion = self.suggest(name.text, || group.names.visible(source));
                let message = format!("there is no `{}` to {}", name.text, if is_drop { "drop" } else { "replace" });
                self.unknown_with(name, message, suggestion);
            }
            Some(earlier) if !may_repeat || earlier.source == source => {
                self.twice(name, group.list[earlier.index].span)
            }
            _ => {
                let unique = if count == 0 { name.text.into() } else { format!("{} {}", name.text, count + 1) };
                let origin =
                    self.knowledge.sources().nth(source as usize).filter(|_| source > 0).map_or("", |it| it.name);
                let key = Key { name: name.text.into(), unique, origin: origin.into(), was: was.collect() };
                group.names.add(name.text, Meaning { index: group.list.len(), source, span: name.span });
                group.list.push(Declared { source, key, is_dropped: false, span: name.span, declaration });
            }
        }
    }

    /// Notes that a declaration takes the place of one that `loser` wrote, if both are mods.
    pub(super) fn note_conflict(&mut self, name: Name<'_>, lost: crate::syntax::Span, loser: u32) {
        if loser > 0 && loser != self.scope.source {
            self.edit().conflicts.push((lost, name.span));
        }
    }

    /// A group's names, with each index in the group mapped to its index in the program.
    pub(super) fn renumbered(group: &Namespace, indexes: &[usize]) -> Namespace {
        let mut names = Namespace::default();
        for name in group.visible(crate::rules::program::HOST) {
            group
                .all(name)
                .iter()
                .for_each(|meaning| names.add(name, Meaning { index: indexes[meaning.index], ..*meaning }));
        }
        names
    }

    fn declare_functions(&mut self, functions: Group<'a>) {
        let mut bodies = Vec::new();
        for Declared { source, key, declaration, .. } in functions.list {
            let DeclarationKind::Function(Function { parameters, body: block, .. }) = declaration.kind else {
                continue;
            };
            self.scope.source = source;
            let body = Body::new(key, declaration.name.span, None, self.parameters(&parameters));
            let is_formula = matches!(&block[..], [Statement { kind: StatementKind::Return(Some(value)), .. }]
                if !matches!(value.kind, crate::syntax::tree::ExprKind::Call(_)));
            let can_wait =
                !is_formula && body.parameters.iter().all(|it| super::tables::why_not_stored(&it.ty).is_none());
            bodies.push(self.add_task(body, source, Code::Block(block), None));
            if can_wait {
                self.make_room_for_calls(bodies[bodies.len() - 1]);
            }
        }
        self.edit().names.functions = Self::renumbered(&functions.names, &bodies);
    }

    /// Adds the columns that hold a function's arguments while a call waits. Every function with statements gets them,
    /// since a save from other rules may hold such a call.
    fn make_room_for_calls(&mut self, body: usize) {
        let mut calls = self.edit().calls.take().unwrap_or_else(|| {
            let table = self.add_table("$calls", Rows::Spawned);
            let [function, due, dice] =
                ["function", "due", "dice"].map(|name| self.add_stored(table, name, Type::Int, false));
            self.add_timer(Timer { table, due, kind: TimerKind::Call });
            Calls { table, function, due, dice, functions: Default::default() }
        });
        let mut columns = Vec::new();
        for parameter in self.program.bodies[body].parameters.clone() {
            let ty = parameter.ty.in_call();
            let is_free = |column: &usize| self.program.columns[*column].ty == ty && !columns.contains(column);
            let free = self.program.tables[calls.table].columns[3..].iter().copied().find(is_free);
            columns.push(free.unwrap_or_else(|| {
                let number = columns.iter().filter(|&&column| self.program.columns[column].ty == ty).count() + 1;
                let name = format!("{} {number}", self.program.spell(self.knowledge, &ty));
                let column = self.add_stored(calls.table, &name, ty.clone(), ty.table().is_some());
                let was = ty.table().into_iter().flat_map(|table| &self.program.tables[table].was);
                self.edit().columns[column].was = was.map(|was| format!("{was} {number}")).collect();
                column
            }));
        }
        calls.functions.insert(self.program.bodies[body].key.number(), (body, columns));
        self.edit().calls = Some(calls);
    }

    pub(super) fn add_timer(&mut self, timer: Timer) {
        let program = self.edit();
        program.columns[timer.due].timer = Some(program.timers.len());
        program.timers.push(timer);
    }
}

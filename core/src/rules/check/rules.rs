//! Declares rules and events, and works out the order that rules run in.

use std::sync::Arc;

use super::coerce::{local, owned};
use super::declare::{Declared, Group};
use super::{Checker, Code, Typed};
use crate::base::events::EventKind;
use crate::rules::arithmetic::Math;
use crate::rules::expr::{Edit, Expr, Holder, Op};
use crate::rules::program::{
    Body, ColumnKind, Event, GLOBALS, Key, Meaning, NameKind, Parameter, Rows, Rule, When, number_of,
};
use crate::rules::types::Type;
use crate::syntax::Span;
use crate::syntax::tree::{self, DeclarationKind, Name};

/// The kind of the event that rules emit under a name. It depends on the name alone, so no mod or patch changes it.
pub fn event_kind(name: &str) -> EventKind {
    EventKind(0x4000_0000 | (number_of(name) as u32 >> 2))
}

pub fn is_of_rules(kind: EventKind) -> bool {
    kind.0 >> 30 == 1
}

/// When a rule runs, and what it is given.
struct Trigger {
    when: When,
    table: Option<usize>,
    parameters: Vec<Parameter>,
}

impl<'a> Checker<'a> {
    pub(super) fn declare_events(&mut self, events: Group<'a>) {
        for Declared { source, declaration, .. } in events.list {
            let DeclarationKind::Event(parameters) = declaration.kind else { continue };
            self.scope.source = source;
            let (parameters, name) = (self.parameters(&parameters), declaration.name);
            self.add_event(name, events.names.all(name.text)[0].source, parameters);
        }
    }

    pub(super) fn add_event(&mut self, name: Name<'_>, source: u32, parameters: Vec<Parameter>) -> usize {
        let (index, kind) = (self.program.events.len(), event_kind(name.text));
        if let Some(other) = self.program.events.iter().find(|other| other.kind == kind) {
            let (other, place) =
                (&other.name, self.knowledge.span_place(self.program.names.events.all(&other.name)[0].span));
            self.error(
                "declared-twice",
                name.span,
                format!("hosts could not tell this from the event `{other}` at {place}; rename one"),
            );
        }
        self.edit().names.events.add(name.text, Meaning { index, source, span: name.span });
        self.edit().events.push(Event { name: name.text.into(), kind, parameters, hooks: Vec::new() });
        index
    }

    pub(super) fn declare_rules(&mut self, rules: Group<'a>) {
        let order = self.order(&rules);
        let neighbour = |it: &Declared<'a>| match it.declaration.kind {
            DeclarationKind::Rule(tree::Rule { beside: Some((_, name)), .. }) => Some((it.source, name)),
            _ => None,
        };
        let neighbours: Vec<_> = rules.list.iter().filter_map(neighbour).collect();
        let (mut indexes, mut list) =
            (vec![usize::MAX; rules.list.len()], Vec::from_iter(rules.list.into_iter().map(Some)));
        for position in order {
            let Some(Declared { source, key, declaration, .. }) = list[position].take().filter(|it| !it.is_dropped)
            else {
                continue;
            };
            let DeclarationKind::Rule(rule) = declaration.kind else { continue };
            let (index, span) = (self.program.rules.len(), declaration.name.span);
            self.scope.source = source;
            let Some(Trigger { when, table, parameters }) = self.trigger(&rule, &key, index, span) else { continue };
            let (dice, code) = (key.number() as u64, Code::Rule(index, rule.condition, rule.body));
            let body = self.add_task(Body::new(key, span, table, parameters), source, code, Some(Type::Nothing));
            self.scope_of(body).period = if let When::Every(period) = when { Some(period) } else { None };
            self.edit().rules.push(Rule { when, body, dice, triggers: Vec::new() });
            self.edit().order.extend((when != When::Hook).then_some(index));
            indexes[position] = index;
        }
        self.edit().names.rules = Self::renumbered(&rules.names, &indexes);
        // Only now can an editor be told which rule a `before` or an `after` names.
        for (source, name) in neighbours {
            self.scope.source = source;
            self.find(NameKind::Rule, name);
        }
    }

    /// The rules as written, with each `before` and `after` right beside the rule that it names.
    fn order(&mut self, rules: &Group<'a>) -> Vec<usize> {
        let (mut beside, mut pending) = (vec![[Vec::new(), Vec::new()]; rules.list.len()], Vec::new());
        for (index, rule) in rules.list.iter().enumerate() {
            let DeclarationKind::Rule(tree::Rule { beside: Some((is_before, name)), .. }) = rule.declaration.kind
            else {
                pending.push((index, false));
                continue;
            };
            let mut others = rules.names.all(name.text).iter().rev();
            match others.find(|other| other.source <= rule.source && other.index != index) {
                Some(other) => beside[other.index][usize::from(!is_before)].push(index),
                None => {
                    let suggestion = self.suggest(name.text, || rules.names.visible(rule.source));
                    self.unknown_with(name, format!("there is no other rule `{}`", name.text), suggestion);
                    pending.push((index, false));
                }
            }
        }
        pending.reverse();
        let (mut order, mut is_placed) = (Vec::new(), vec![false; rules.list.len()]);
        while let Some((index, is_opened)) = pending.pop() {
            if is_opened {
                order.push(index);
                is_placed[index] = true;
                continue;
            }
            let [before, after] = beside[index].each_ref().map(|rules| rules.iter().rev().map(|&rule| (rule, false)));
            pending.extend(after.chain([(index, true)]).chain(before));
        }
        for index in (0..rules.list.len()).filter(|&index| !is_placed[index]) {
            let name = rules.list[index].declaration.name;
            self.error(
                "cycle",
                name.span,
                format!("`{}` has no place, since its `before` or `after` leads round in a ring", name.text),
            );
            order.push(index);
        }
        order
    }

    fn trigger(&mut self, rule: &tree::Rule<'_>, key: &Key, index: usize, span: Span) -> Option<Trigger> {
        let table = match rule.table {
            Some(name) => Some(self.find_table(name)?),
            None => None,
        };
        let when = match (&rule.when, table) {
            (tree::When::Start, _) => When::Start,
            (tree::When::Load, _) => When::Load,
            (tree::When::Every(period), _) => When::Every(*period),
            (tree::When::Named(path), _) => return self.hook_on(path, rule.table.zip(table), index),
            (tree::When::Change(name), _) => {
                let of = table.unwrap_or(GLOBALS);
                let Some(column) = self.find_column(of, *name) else {
                    self.no_column(of, *name);
                    return None;
                };
                // `watch` gives this column its type, when the rule's body is checked.
                When::Change(column, self.add_stored(of, &format!("$seen {}", key.unique), Type::Unknown, false))
            }
            (_, None) => {
                self.error("misplaced", span, "this rule is about rows, so it needs `for` and their table".into());
                return None;
            }
            (tree::When::Enter(path), Some(table)) => {
                self.state_path(table, path).map(|(machine, state)| When::Enter(machine, state))?
            }
            (tree::When::Exit(path), Some(table)) => {
                self.state_path(table, path).map(|(machine, state)| When::Exit(machine, state))?
            }
            (tree::When::Arrive, Some(table)) => When::Arrive(self.mover_of(table, span)?),
            (tree::When::Stuck, Some(table)) => When::Stuck(self.mover_of(table, span)?),
            (tree::When::Spawn, Some(table)) if self.program.tables[table].rows != Rows::Spawned => {
                self.error("misplaced", span, "the rows of this table are never spawned; write `at start`".into());
                return None;
            }
            (when, Some(table)) => {
                let table = &mut self.edit().tables[table];
                if matches!(when, tree::When::Spawn) { &mut table.on_spawn } else { &mut table.on_remove }.push(index);
                When::Hook
            }
        };
        Some(Trigger { when, table, parameters: Vec::new() })
    }

    fn hook_on(&mut self, path: &[Name<'_>], table: Option<(Name<'_>, usize)>, index: usize) -> Option<Trigger> {
        let text = path.iter().map(|name| name.text).collect::<Vec<_>>().join(".");
        let (name, source) =
            (Name { text: &text, span: path[0].span.to(path[path.len() - 1].span) }, self.scope.source);
        let (own, parameters) = match (self.find(NameKind::Event, name), self.find(NameKind::Action, name)) {
            (Some(event), _) => {
                self.edit().events[event].hooks.push(index);
                (None, self.program.events[event].parameters.clone())
            }
            (None, Some(action)) => {
                self.edit().actions[action].hooks.push(index);
                let check = &self.program.bodies[self.program.actions[action].checks[0]];
                (check.table, check.parameters.clone())
            }
            (None, None) => {
                self.offer(&text, || self.declared(NameKind::Event).chain(self.declared(NameKind::Action)));
                self.unknown(name, format!("there is no event and no action `{text}`"), |it| {
                    let (names, words) =
                        (&it.program.names, ["change", "enter", "exit", "arrive", "stuck", "spawn", "remove"]);
                    names.events.visible(source).chain(names.actions.visible(source)).chain(words).collect()
                });
                return None;
            }
        };
        if let Some((written, _)) = table.filter(|&(_, table)| own.is_some_and(|own| own != table)) {
            self.wrong(written.span, format!("`self` is the row that acts, and `{text}` is not for this table"));
        }
        Some(Trigger { when: When::Hook, table: own.or(table.map(|table| table.1)), parameters })
    }

    pub(super) fn rule_code(
        &mut self,
        rule: usize,
        condition: Option<&tree::Expr<'_>>,
        block: &[tree::Statement<'_>],
    ) -> Typed {
        let Rule { when, body, .. } = self.program.rules[rule];
        let span = self.program.bodies[body].span;
        let mut lines = Vec::new();
        if let (When::Hook, body) = (when, &self.program.bodies[body])
            && let Some(choice) =
                self.program.actions.iter().find(|action| action.hooks.contains(&rule)).and_then(|it| it.choice)
            && !body.parameters.is_empty()
        {
            lines = self.choice_locals(choice);
        }
        let change =
            if let When::Change(column, seen) = when { Some(self.watch(column, seen, span, &mut lines)) } else { None };
        let condition = condition.map_or(Expr::constant(1), |condition| self.value_of(condition, &Type::Bool));
        let body = self.block(block);
        let mut code =
            Expr::new(Op::If, [condition, self.returning(body, Some(&Type::Nothing)).expr, Expr::default()], span);
        if !lines.is_empty() {
            lines.push(code);
            code = Expr::new(
                Op::If,
                [change.unwrap_or(Expr::constant(1)), Expr::new(Op::Block, lines, span), Expr::default()],
                span,
            );
        }
        Typed::new(code, Type::Nothing)
    }

    /// Adds the lines that give `old` its value and note the new one. Returns the test of whether they differ.
    fn watch(&mut self, column: usize, seen: usize, span: Span, lines: &mut Vec<Expr>) -> Expr {
        let (table, ty) = (self.program.columns[column].table, self.column_type(column, span));
        let row = self.program.own_row(table, span);
        if matches!(ty, Type::Record(_) | Type::Duration(_)) || super::tables::why_not_stored(&ty).is_some() {
            return self.wrong(span, "`on change` needs a value that a column could hold").expr;
        }
        // Removing a row clears the links to it, which must count as a change. So the saved copy of a link to
        // removable rows is a plain id, which is not cleared.
        let is_cut = |ty: &Type| {
            ty.table().is_some_and(|it| matches!(self.program.tables[it].rows, Rows::Spawned | Rows::From(_)))
        };
        let plain = |ty: &Type| if is_cut(ty) { Type::Int } else { ty.clone() };
        let held = match &ty {
            Type::List(item) => Type::list(plain(item)),
            Type::Map(entry) => Type::Map(Arc::new(entry.each_ref().map(plain))),
            other => plain(other),
        };
        let now = self.program.read(column, row.clone(), span);
        let first = Body {
            expr: now.clone(),
            result: held.clone(),
            ..Body::new(Key::plain("old"), span, Some(table), Vec::new())
        };
        let kind = ColumnKind::Stored { first: Some(self.add_body(first)), cascade: false };
        (self.edit().columns[seen].ty, self.edit().columns[seen].kind) = (held.clone(), kind);
        let (before, slot) =
            (self.program.read(seen, row.clone(), span), self.scope.add("old", Span::default(), ty.clone()));
        let old = match &ty {
            Type::Row(target) => Expr::new(Op::ById(*target), [before.clone()], span),
            _ => owned(before.clone(), &ty),
        };
        lines.push(Expr::new(Op::Let(slot), [old], span));
        if !ty.is_on_heap() {
            lines.push(Expr::new(Op::Set(seen), [row, now.clone()], span));
            return Expr::math(Math::Unequal, now, before, span);
        }
        lines.push(Expr::new(Op::Purge, [local(slot, &ty, span)], span));
        lines.push(Expr::new(
            Op::Edit(Holder::Column(seen), Edit::Replace, Arc::new(held)),
            [row, Expr::constant(0), owned(now.clone(), &ty)],
            span,
        ));
        Expr::unary(Math::Not, Expr::new(Op::Same(Arc::new(ty)), [now, before], span), span)
    }
}

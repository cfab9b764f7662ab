//! Declares and checks actions, and choices, whose options are actions.

use std::sync::Arc;

use super::coerce::{local, owned};
use super::declare::{Declared, Group};
use super::{Checker, Code, Typed};
use crate::rules::arithmetic::{Math, ONE};
use crate::rules::expr::{Expr, Op, Template};
use crate::rules::program::{Action, Body, Choice, HOST, Key, Meaning, NameKind, Parameter, Rows, Timer, TimerKind};
use crate::rules::types::Type;
use crate::syntax::Span;
use crate::syntax::tree::{
    self, Call, ChoiceOption, Declaration, DeclarationKind, ExprKind, Name, Statement, StatementKind,
};

fn plain_message(text: &str) -> Arc<Template> {
    Arc::new(Template { pieces: vec![text.into()], inserts: Vec::new() })
}

impl<'a> Checker<'a> {
    pub(super) fn declare_actions(&mut self, actions: Group<'a>) {
        for Declared { source, declaration, .. } in actions.list {
            let DeclarationKind::Action(function) = declaration.kind else { continue };
            self.scope.source = source;
            let (name, parameters) = (declaration.name, self.parameters(&function.parameters));
            let actors = function.table.map(|table| self.actors(table));
            let own_player = function.parameters.iter().find(|it| crate::base::names::same(it.name.text, "player"));
            if let (None, Some(parameter)) = (actors, own_player) {
                let message = "`player` is the action's sender here; give the parameter another name";
                self.error("declared-twice", parameter.name.span, message.into());
            }
            if actors == Some(None) {
                self.note_failed(name.text);
            } else {
                self.add_action(
                    name,
                    actions.names.all(name.text)[0].source,
                    actors.flatten(),
                    parameters,
                    function.body,
                );
            }
        }
    }

    /// A table whose rows act, and its column `player`.
    fn actors(&mut self, name: Name<'_>) -> Option<(usize, usize)> {
        let table = self.find_table(name)?;
        let player = self
            .column_of(table, "player")
            .filter(|&it| self.program.columns[it].has_cells() && self.program.columns[it].ty == Type::Int);
        if player.is_none() && !self.has_failed("player") {
            self.wrong(
                name.span,
                format!("`{}` needs a column `player: int`, which says who plays each row", name.text),
            );
        }
        player.map(|player| (table, player))
    }

    fn add_action(
        &mut self,
        name: Name<'_>,
        seen_from: u32,
        actors: Option<(usize, usize)>,
        parameters: Vec<Parameter>,
        block: tree::Block<'a>,
    ) -> usize {
        let index = self.program.actions.len();
        if let Some(other) =
            self.program.names.events.all(name.text).iter().chain(self.program.names.actions.all(name.text)).next()
        {
            self.twice(name, other.span);
        }
        let player = actors.is_none().then(|| Parameter::new("player", Type::Int));
        let body = Body::new(
            Key::plain(name.text),
            name.span,
            actors.map(|it| it.0),
            parameters.iter().cloned().chain(player).collect(),
        );
        let effect = self.add_body(Body { result: Type::Nothing, ..body.clone() });
        let checks = vec![self.add_task(body, self.scope.source, Code::Action(index, block), Some(Type::Nothing))];
        self.edit().names.actions.add(name.text, Meaning { index, source: seen_from, span: name.span });
        self.edit().actions.push(Action {
            name: name.text.into(),
            actors,
            parameters,
            checks,
            effect,
            hooks: Vec::new(),
            choice: None,
        });
        index
    }

    pub(super) fn extend(&mut self, source: u32, Declaration { name, kind, .. }: Declaration<'a>) {
        self.scope.source = source;
        match kind {
            DeclarationKind::ExtendChoice(options) => self
                .require_declared(NameKind::Choice, name)
                .into_iter()
                .for_each(|choice| self.add_options(choice, options.clone())),
            DeclarationKind::ExtendAction(block) => {
                let Some(action) = self.require_declared(NameKind::Action, name) else { return };
                let own = &self.program.bodies[self.program.actions[action].checks[0]];
                let body = Body::new(own.key.clone(), name.span, own.table, own.parameters.clone());
                let check = self.add_task(body, source, Code::Action(action, block), Some(Type::Nothing));
                self.edit().actions[action].checks.push(check);
            }
            _ => {}
        }
    }

    pub(super) fn action_code(&mut self, action: usize, block: &[Statement<'_>]) -> Typed {
        let Action { ref checks, effect, choice, .. } = self.program.actions[action];
        let is_own = self.under_way.last() == checks.first();
        let mut lines = choice.map_or(Vec::new(), |choice| self.choice_locals(choice));
        if let Some(choice) = choice.map(|choice| &self.program.choices[choice]).filter(|_| is_own) {
            let (span, who) = (self.program.bodies[effect].span, choice.columns[0]);
            let asked = self.program.read(who, local(1, &Type::Row(choice.table), span), span);
            let own = self.program.own_row(self.program.columns[choice.player].table, span);
            lines.push(Expr::new(
                Op::Require(plain_message("This choice is another's")),
                [Expr::math(Math::Equal, asked, own, span)],
                span,
            ));
        }
        let is_require = |line: &Statement<'_>| matches!(line.kind, StatementKind::Require(..));
        let head =
            block.iter().take_while(|line| is_require(line) || matches!(line.kind, StatementKind::Let(..))).count();
        let (head, rest) = block.split_at(block[..head].iter().rposition(is_require).map_or(0, |last| last + 1));
        for line in head {
            lines.push(match &line.kind {
                StatementKind::Require(condition, message) => self.require(condition, message.as_ref()),
                _ => self.statement(line),
            });
        }
        if is_own {
            let rest = self.block(rest);
            let (expr, slots) = (self.returning(rest, Some(&Type::Nothing)).expr, self.scope.slots);
            (self.edit().bodies[effect].expr, self.edit().bodies[effect].slots) = (expr, slots);
        } else if let Some(line) = rest.first() {
            self.error(
                "misplaced",
                line.span,
                "`extend action` adds only `require` lines; to do more, write a rule `on` the action".into(),
            );
        }
        Typed::of(Op::Block, lines, Type::Nothing, Span::default())
    }

    fn require(&mut self, condition: &tree::Expr<'_>, message: Option<&tree::Expr<'_>>) -> Expr {
        let test = self.value_of(condition, &Type::Bool);
        let (template, inserts) = match message.map(|message| (&message.kind, message)) {
            None => (plain_message(self.knowledge.span_text(condition.span)), Vec::new()),
            Some((ExprKind::Text(parts), _)) => self.template(parts),
            Some((_, formula)) => {
                let inserts = vec![(self.knowledge.span_text(formula.span).into(), Type::Text)];
                (
                    Arc::new(Template { pieces: vec![String::new(); 2], inserts }),
                    vec![self.value_of(formula, &Type::Text)],
                )
            }
        };
        Expr::new(Op::Require(template), Vec::from_iter([test].into_iter().chain(inserts)), condition.span)
    }

    pub(super) fn attempt(&mut self, is_dry_run: bool, call: &Call<'_>, actor: Option<&tree::Expr<'_>>) -> Typed {
        let text = match call.receiver.as_ref().map(|receiver| &receiver.kind) {
            Some(ExprKind::Name(choice)) => format!("{choice}.{}", call.name.text),
            _ => call.name.text.into(),
        };
        let Some(action) = self.require_declared(NameKind::Action, Name { text: &text, span: call.name.span }) else {
            return Typed::unknown();
        };
        let Action { actors, parameters, .. } = self.program.actions[action].clone();
        let actor = match (actors, actor) {
            (Some((table, _)), Some(actor)) => self.value_of(actor, &Type::Row(table)),
            (Some((table, _)), None) if self.scope.table == Some(table) => self.program.own_row(table, call.span),
            (Some((table, _)), None) => {
                let message =
                    format!("a row of `{}` does this action; say which, with `as`", self.program.tables[table].name);
                return self.wrong(call.span, message);
            }
            (None, Some(actor)) => {
                return self.wrong(actor.span, "this action is not `for` a table, so no row does it");
            }
            (None, None) => Expr::constant(0),
        };
        let mut args: Vec<_> = [actor].into_iter().chain(self.arguments(call, &parameters)).collect();
        // A being of another concept refuses the action, and is no fault.
        args.iter_mut().filter(|arg| matches!(arg.op, Op::AsMember(_))).for_each(|arg| arg.op = Op::AsMember(None));
        args.extend(actors.is_none().then(|| Expr::constant(0)));
        Typed::of(Op::Attempt(action, is_dry_run), args, Type::Bool, call.span)
    }

    /// Adds the table of each choice, so that types can name it.
    pub(super) fn name_choices(&mut self, choices: &Group<'a>) -> Vec<usize> {
        let add = |choice: &Declared<'a>| {
            let (name, table) = (choice.declaration.name, self.add_table(choice.declaration.name.text, Rows::Spawned));
            if let Some(other) = self.program.names.tables.all(name.text).first() {
                self.twice(name, other.span);
            }
            self.edit().tables[table].was.clone_from(&choice.key.was);
            self.edit().names.tables.add(name.text, Meaning { index: table, ..choices.names.all(name.text)[0] });
            table
        };
        choices.list.iter().map(add).collect()
    }

    pub(super) fn declare_choices(&mut self, choices: Group<'a>, tables: &[usize]) {
        for (Declared { source, declaration, .. }, &table) in choices.list.into_iter().zip(tables) {
            let DeclarationKind::Choice(head, time, options) = declaration.kind else { continue };
            self.scope.source = source;
            let (name, index) = (declaration.name, self.program.choices.len());
            let (seen_from, parameters) = (choices.names.all(name.text)[0].source, self.parameters(&head.parameters));
            let Some((actors, player)) = head.table.and_then(|table| self.actors(table)) else {
                self.note_failed(name.text);
                continue;
            };
            let own = Parameter::new;
            let (who, deadline) =
                ([own("who", Type::Row(actors))], [own("$due", Type::Int), own("deadline", Type::Date)]);
            let mut columns = Vec::new();
            for Parameter { name: column, ty, is_optional, span } in who.iter().chain(&parameters).chain(&deadline) {
                super::tables::why_not_stored(ty).into_iter().for_each(|why| _ = self.wrong(name.span, why));
                let column = self.add_stored(table, column, ty.clone(), ty.table().is_some() && !is_optional);
                self.edit().columns[column].is_read_only = true;
                self.name_column(column, seen_from, if *span == Span::default() { name.span } else { *span });
                columns.push(column);
            }
            self.add_timer(Timer { table, due: columns[columns.len() - 2], kind: TimerKind::Choice(index) });
            let body = Body::new(Key::plain(name.text), name.span, Some(actors), parameters.clone());
            let wait = time.map(|time| self.add_task(body, source, Code::Wait(time), Some(Type::Int)));
            let event = self.add_event(name, seen_from, vec![own("choice", Type::Row(table))]);
            self.edit().names.choices.add(name.text, Meaning { index, source: seen_from, span: name.span });
            self.edit().choices.push(Choice { table, columns, player, parameters, wait, event, options: Vec::new() });
            if options.is_empty() {
                self.wrong(name.span, "a choice needs at least one `option`");
            }
            self.add_options(index, options);
        }
    }

    fn add_options(&mut self, choice: usize, options: Vec<ChoiceOption<'a>>) {
        let Choice { table, player, .. } = self.program.choices[choice];
        let (actors, source) = (self.program.columns[player].table, self.scope.source);
        let parameters = vec![Parameter::new("choice", Type::Row(table))];
        for ChoiceOption { name, weight, body: block } in options {
            let text = format!("{}.{}", self.program.tables[table].name, name.text);
            let action = self.add_action(
                Name { text: &text, ..name },
                source,
                Some((actors, player)),
                parameters.clone(),
                block,
            );
            let body = Body::new(Key::plain(&text), name.span, Some(actors), parameters.clone());
            let weight = match weight {
                Some(weight) => self.add_task(body, source, Code::Weight(choice, weight), Some(Type::Fixed)),
                None => self.add_body(Body { expr: Expr::constant(ONE), result: Type::Fixed, ..body }),
            };
            self.edit().actions[action].choice = Some(choice);
            self.edit().choices[choice].options.push((action, weight));
        }
    }

    /// The lines that give an option the parameters of its choice, whose row is in slot 1.
    pub(super) fn choice_locals(&mut self, choice: usize) -> Vec<Expr> {
        let Choice { table, columns, parameters, .. } = self.program.choices[choice].clone();
        let line = |(parameter, &column): (Parameter, &usize)| {
            let span = self.program.columns[column].span;
            let value = owned(self.program.read(column, local(1, &Type::Row(table), span), span), &parameter.ty);
            Expr::new(Op::Let(self.scope.add(&parameter.name, parameter.span, parameter.ty)), [value], span)
        };
        parameters.into_iter().zip(&columns[1..]).map(line).collect()
    }

    pub(super) fn weight_code(&mut self, choice: usize, weight: &tree::Expr<'_>) -> Typed {
        let mut lines = self.choice_locals(choice);
        lines.push(self.value_of(weight, &Type::Fixed));
        Typed::of(Op::Block, lines, Type::Fixed, weight.span)
    }

    pub(super) fn ask(&mut self, call: &Call<'_>, who: Option<&tree::Expr<'_>>) -> Expr {
        let Some(choice) = self.require_declared(NameKind::Choice, call.name) else { return Expr::default() };
        let Choice { parameters, player, .. } = self.program.choices[choice].clone();
        let actors = self.program.columns[player].table;
        let who = match who {
            Some(who) => self.value_of(who, &Type::Row(actors)),
            None if self.scope.table == Some(actors) && self.scope.source != HOST => {
                self.program.own_row(actors, call.span)
            }
            None => {
                self.wrong(
                    call.span,
                    format!("a row of `{}` makes this choice; say which, with `of`", self.program.tables[actors].name),
                )
                .expr
            }
        };
        Expr::new(
            Op::Ask(choice),
            Vec::from_iter([who].into_iter().chain(self.arguments(call, &parameters))),
            call.span,
        )
    }
}

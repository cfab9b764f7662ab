//! Judges and performs actions, and the choices whose options they are.

use std::sync::Arc;

use super::{Cause, Flow, Vm};
use crate::base::BeingId;
use crate::rules::Value;
use crate::rules::expr::{Expr, Template};
use crate::rules::types::Type;
use crate::syntax::Span;

/// One condition of an action.
#[derive(Clone, Debug)]
pub struct Requirement {
    pub is_met: bool,
    pub message: Arc<Template>,
    pub inserts: Vec<Value>,
}

/// What becomes of the conditions of the action that is being judged.
#[derive(Clone, Debug, Default)]
pub enum Judging {
    /// The first that fails ends it.
    #[default]
    Quietly,
    /// That one is kept too.
    Refusal(Option<Requirement>),
    /// All are judged and kept.
    All(Vec<Requirement>),
}

impl Requirement {
    pub fn unmet(text: &str) -> Self {
        Self {
            is_met: false,
            message: Arc::new(Template { pieces: vec![text.into()], inserts: Vec::new() }),
            inserts: Vec::new(),
        }
    }
}

impl Vm<'_> {
    pub(super) fn require(&mut self, message: &Arc<Template>, expr: &Expr) -> i64 {
        let is_met = self.operand(&expr.args[0]) != 0;
        if matches!((&self.judging, is_met), (Judging::All(_), _) | (Judging::Refusal(_), false)) {
            let insert = |(formula, (_, ty)): (&Expr, &(String, Type))| {
                let value = self.operand(formula);
                self.export(value, ty)
            };
            let inserts = expr.args[1..].iter().zip(&message.inserts).map(insert).collect();
            self.judged(Requirement { is_met, message: Arc::clone(message), inserts });
        }
        if !is_met && self.flow == Flow::Go && !matches!(self.judging, Judging::All(_)) {
            self.flow = Flow::Refuse;
        }
        0
    }

    pub fn judged(&mut self, requirement: Requirement) {
        match &mut self.judging {
            Judging::Quietly => {}
            Judging::Refusal(first) => _ = first.get_or_insert(requirement),
            Judging::All(all) => all.push(requirement),
        }
    }

    /// `try` or `can`.
    pub(super) fn attempt(&mut self, action: usize, only_asks: bool, expr: &Expr) -> i64 {
        let (mark, arguments) = (self.heap.mark(), self.push_all(&expr.args, expr.args.len()));
        let outer = std::mem::take(&mut self.judging);
        let is_done = self.perform(action, self.stack[arguments], arguments + 1, only_asks);
        (self.judging, self.top) = (outer, arguments);
        self.heap.release(mark);
        is_done.into()
    }

    /// Judges an action whose arguments are on the stack, and does it unless this `only_asks`.
    pub fn perform(&mut self, index: usize, actor: i64, arguments: usize, only_asks: bool) -> bool {
        let (program, action) = (self.program, &self.program.actions[index]);
        let is_missing =
            |(parameter, at): &(&crate::rules::program::Parameter, usize)| match (&parameter.ty, self.stack[*at]) {
                (Type::Row(_) | Type::Being(_), 0) => !parameter.is_optional,
                (&Type::Row(table), row) => self.alive(table, row) == 0 && !parameter.is_optional,
                (&Type::Being(Some(concept)), being) => !self.knowledge.is_member(BeingId(being as u32), concept),
                _ => false,
            };
        if let Some((parameter, _)) = action.parameters.iter().zip(arguments..).find(is_missing) {
            if !matches!(self.judging, Judging::Quietly) {
                self.judged(Requirement::unmet(&format!("There is no such {}", parameter.name)));
            }
            return false;
        } else if self.flow != Flow::Go || action.actors.is_some_and(|(table, _)| self.alive(table, actor) == 0) {
            return false;
        }
        // The effect goes on in the frame of the action's own conditions, whose locals it sees.
        let (own, effect, outer) = (&program.bodies[action.checks[0]], &program.bodies[action.effect], self.base);
        self.base = self.frame(own, effect.slots.max(own.slots), actor, arguments);
        self.operand(&own.expr);
        let base = std::mem::replace(&mut self.base, outer);
        for check in action.checks[1..].iter().map(|&check| &program.bodies[check]) {
            let base = self.frame(check, check.slots, actor, arguments);
            self.enter(check, base);
        }
        let is_allowed = self.flow == Flow::Go;
        if self.flow == Flow::Refuse {
            self.flow = Flow::Go;
        }
        if is_allowed && !only_asks {
            self.begin_cause(|| Cause::Action(index));
            self.enter(effect, base);
            action.hooks.iter().for_each(|&rule| self.hook(rule, action.actors.map(|_| actor), arguments));
            action
                .choice
                .into_iter()
                .for_each(|choice| self.remove(program.choices[choice].table, self.stack[arguments]));
            self.end_cause();
        }
        self.top = base;
        is_allowed
    }

    /// Opens a choice. The stack has who makes it, and then its arguments.
    pub(super) fn ask(&mut self, index: usize, arguments: usize, span: Span) {
        let (program, choice, who) = (self.program, &self.program.choices[index], self.stack[arguments]);
        let (given, [due, deadline]) =
            choice.columns.split_last_chunk().map_or((&[][..], [0; 2]), |(given, last)| (given, *last));
        let is_gone =
            |(&column, at): (&usize, usize)| match (program.columns[column].kind, program.columns[column].ty.table()) {
                (crate::rules::program::ColumnKind::Stored { cascade: true, .. }, Some(table)) => {
                    self.alive(table, self.stack[at]) == 0
                }
                _ => false,
            };
        if given.iter().zip(arguments..).any(is_gone) {
            return;
        }
        let row = self.add_row(choice.table, given, arguments, span);
        if let Some(wait) = choice.wait.map(|wait| &program.bodies[wait]) {
            let base = self.frame(wait, wait.slots, who, arguments + 1);
            let ticks = self.enter(wait, base);
            self.set(due, row, self.time.tick.saturating_add(ticks), span);
            self.set(deadline, row, self.time.hours_in(ticks), span);
        }
        self.begin_row(choice.table, row, |_, _| true);
        if self.data.read(choice.player, who) == 0 {
            return self.decide(index, row, true);
        }
        let slot = self.reserve(1);
        self.stack[slot] = row;
        self.emit(choice.event, slot, span);
        self.top = slot;
    }

    /// Closes a choice with an option that is allowed: one `by_weight`, or else the first.
    pub(super) fn decide(&mut self, index: usize, row: i64, by_weight: bool) {
        let (program, choice) = (self.program, &self.program.choices[index]);
        let (who, slot, outer) =
            (self.data.read(choice.columns[0], row), self.reserve(1), std::mem::take(&mut self.judging));
        self.stack[slot] = row;
        let mut weights = self.heap.blank();
        for &(action, weight) in choice.options.iter().filter(|_| by_weight) {
            let base = self
                .perform(action, who, slot, true)
                .then(|| self.frame(&program.bodies[weight], program.bodies[weight].slots, who, slot));
            weights.lanes.push(base.map_or(0, |base| self.enter(&program.bodies[weight], base).max(0)));
        }
        let picked = self.pick(weights.lanes.iter().copied());
        self.heap.recycle(weights);
        if !picked
            .into_iter()
            .chain(0..choice.options.len())
            .any(|option| self.perform(choice.options[option].0, who, slot, false))
        {
            self.remove(choice.table, row);
        }
        (self.judging, self.top) = (outer, slot);
    }
}

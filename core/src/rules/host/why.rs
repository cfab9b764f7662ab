//! Why a rule or a machine's transition does or does not fire for a row, with the values.

use super::words::lines;
use crate::base::{Result, names};
use crate::fsm::Verdict;
use crate::rules::analysis::effects_of;
use crate::rules::engine::Engine;
use crate::rules::expr::{Expr, Op, SELF};
use crate::rules::program::{Body, HOST, When};
use crate::rules::run::{Time, Vm};
use crate::rules::types::Type;
use crate::rules::value::Value;
use crate::table::Store;
use crate::{error, refuse};

impl Engine {
    /// Judges each part of a rule's `where` for a row, as things stand now.
    pub fn why_rule(&mut self, store: &Store, time: &Time, name: &str, row: u32) -> Result<Value> {
        let rules = &self.program.names.rules;
        let found = rules.find(name, HOST).filter(|&rule| rule != usize::MAX);
        let rule = found
            .ok_or_else(|| error!(NotFound, "there is no rule `{name}`{}", names::hint(name, rules.visible(HOST))))?;
        let words = std::mem::take(&mut self.words);
        let found = self.enter(store, time, |vm| {
            let (rule, body) = (&vm.program.rules[rule], &vm.program.bodies[vm.program.rules[rule].body]);
            let row = body.table.map_or(Ok(0), |table| vm.require_row(table, row))?;
            let mut conditions = vm.conditions(&words, body, &body.expr.args[0], row);
            if let (When::Change(column, _), [Value::Map(entries)]) = (rule.when, &mut conditions[..]) {
                let (name, holds) =
                    (words.name(&vm.program.columns[column].name).into(), entries[1].1 == Value::Bool(true));
                entries[0].1 = words
                    .say(if holds { "{name} has changed" } else { "{name} has not changed" }, &[("name", name)])
                    .into();
            }
            let fires = conditions.iter().all(|condition| condition.get("holds") != Some(&Value::Bool(false)));
            Ok(Value::record([
                ("text", lines(&conditions)),
                ("fires", Value::Bool(fires)),
                ("conditions", Value::List(conditions)),
            ]))
        });
        self.words = words;
        found?
    }

    /// Judges each transition that a row's machine could take, as its next step would.
    pub fn why_machine(&mut self, store: &Store, time: &Time, table: &str, row: u32, name: &str) -> Result<Value> {
        let Type::State(machine) = self.program.columns[self.find_column(table, name)?].ty else {
            refuse!(WrongType, "`{name}` is a column, but no machine")
        };
        let words = std::mem::take(&mut self.words);
        let found = self.enter(store, time, |vm| {
            let (program, own) = (vm.program, &vm.program.machines[machine]);
            let (row, machine) = (vm.require_row(own.table, row)?, own.machine.machine());
            vm.begin_stage("");
            let [memory, inputs] = [&own.memory, &own.inputs]
                .map(|columns| Vec::from_iter(columns.iter().map(|&column| vm.value(column, row))));
            let explanation = own.machine.explain(&memory, &inputs)?;
            let (mut transitions, mut all) =
                (Vec::new(), vec![Value::record([("text", explanation.to_string().trim_end().into())])]);
            for judgement in &explanation.candidates {
                let formula = judgement.reasons.iter().find_map(|reason| {
                    if let crate::fsm::Reason::Formula { formula, .. } = reason { Some(*formula) } else { None }
                });
                let body = formula.and_then(|formula| {
                    program.columns[own.inputs[machine.signals().len() + formula as usize - 1]].formula()
                });
                let conditions = body.map_or(Vec::new(), |body| {
                    vm.conditions(&words, &program.bodies[body], &program.bodies[body].expr, row)
                });
                all.extend(conditions.iter().cloned());
                let (target, fires) =
                    (machine.state_name(judgement.target)?.into(), Value::Bool(judgement.verdict == Verdict::Taken));
                transitions.push(Value::record([
                    ("target", target),
                    ("fires", fires),
                    ("conditions", Value::List(conditions)),
                ]));
            }
            Ok(Value::record([
                ("text", lines(&all)),
                ("state", machine.state_name(explanation.state)?.into()),
                ("transitions", Value::List(transitions)),
            ]))
        });
        self.words = words;
        found?
    }
}

impl Vm<'_> {
    /// A record for each part that `and` joins. One that rolls dice or needs an argument is not judged.
    fn conditions(&mut self, words: &super::Words, body: &Body, condition: &Expr, row: i64) -> Vec<Value> {
        self.begin_stage("");
        self.copy_prior(&body.effects);
        let base = self.reserve(body.slots);
        // A part after one that fails would never run, so its faults are none of the game's.
        (self.base, self.stack[base], self.held_faults) = (base, row, Some(0));
        let judged = condition.conjuncts().into_iter().map(|part| {
            let mut values = Vec::new();
            self.gather_values(part, &mut values);
            let holds = if self.can_judge(part) { Value::Bool(self.operand(part) != 0) } else { Value::Nothing };
            let formula = self.knowledge.span_text(part.span).split_whitespace().collect::<Vec<_>>().join(" ");
            let shown = values
                .iter()
                .map(|(name, value): &(&str, _)| format!("{name} = {}", words.value(value, self.knowledge, self.time)));
            let shown =
                if values.is_empty() { String::new() } else { format!(" ({})", shown.collect::<Vec<_>>().join(", ")) };
            let message = match holds {
                Value::Bool(true) => "Yes: {formula}",
                Value::Bool(false) => "No: {formula}",
                _ => "Perhaps: {formula}",
            };
            let text = words.say(message, &[("formula", words.name(&formula).into())]) + &shown;
            let values = Value::Map(values.into_iter().map(|(name, value)| (name.into(), value)).collect());
            Value::record([("text", text.into()), ("holds", holds), ("formula", formula.into()), ("values", values)])
        });
        let judged = judged.collect();
        (self.top, self.held_faults) = (base, None);
        judged
    }

    fn can_judge(&self, part: &Expr) -> bool {
        let effects = effects_of(self.program, part);
        !(effects.acts || effects.rolls || part.uses(&|slot| slot != SELF))
    }

    /// The columns, data and calls that a formula is made of, with their values.
    fn gather_values<'k>(&mut self, expr: &Expr, values: &mut Vec<(&'k str, Value)>)
    where
        Self: 'k,
    {
        let program = self.program;
        let ty = match &expr.op {
            Op::Read(column, _) | Op::Cell(column) | Op::Derived(column) => Some(&program.columns[*column].ty),
            Op::Call(body) => Some(&program.bodies[*body].result),
            Op::Lookup(lookup) => Some(&lookup.ty),
            Op::Prior(ty) => Some(&**ty),
            Op::Now => Some(&Type::Date),
            Op::Tick | Op::DatePart(_) | Op::Size(_) | Op::Stacks(_) => Some(&Type::Int),
            Op::Loop(each)
                if matches!(each.kind, crate::rules::expr::LoopKind::Sum | crate::rules::expr::LoopKind::Count) =>
            {
                Some(&each.value)
            }
            _ => None,
        };
        let knowledge: &'k crate::knowledge::Knowledge = self.knowledge;
        match (ty, knowledge.span_text(expr.span)) {
            (Some(ty), name) if !name.is_empty() && self.can_judge(expr) => {
                let value = self.operand(expr);
                if !values.iter().any(|known| known.0 == name) {
                    values.push((name, self.export(value, ty)));
                }
            }
            _ => expr.args.iter().for_each(|arg| self.gather_values(arg, values)),
        }
    }
}

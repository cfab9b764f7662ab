//! Checks calls of the game's own functions, and of the formulas in its data.

use super::coerce::owned;
use super::{Checker, Referent, Typed};
use crate::base::names;
use crate::rules::expr::{Expr, Op};
use crate::rules::program::{HOST, NameKind, Parameter};
use crate::rules::types::Type;
use crate::syntax::tree::{Call, Name};

impl Checker<'_> {
    pub(super) fn call(&mut self, call: &Call<'_>) -> Typed {
        if let Some(receiver) = &call.receiver {
            let problems = self.problems.len();
            let owner = self.value(receiver);
            let edit = ["add", "remove", "clear"].into_iter().find(|name| names::same(name, call.name.text));
            return match edit.filter(|_| !matches!(owner.ty, Type::Being(_) | Type::Record(_) | Type::Unknown)) {
                // An edit checks its receiver again, as a target.
                Some(_) if self.problems.len() > problems => Typed::unknown(),
                Some(name) => self.edit_call(name, receiver, call),
                None => self.logic_call(owner, call),
            };
        } else if call.each.is_some() {
            let found = self.over_source(call);
            return self.resolved_built_in(call.name, found);
        }
        match self.find(NameKind::Function, call.name) {
            Some(body) => {
                let parameters = self.program.bodies[body].parameters.clone();
                let args = [Expr::constant(0)].into_iter().chain(self.arguments(call, &parameters));
                Typed::of(Op::Call(body), Vec::from_iter(args), self.result_of(body, call.span), call.span)
            }
            None => {
                let found = self.built_in(call);
                self.resolved_built_in(call.name, found)
            }
        }
    }

    fn resolved_built_in(&self, name: Name<'_>, result: Typed) -> Typed {
        self.resolved(name, || Referent::BuiltInFunction(names::fold(name.text).into(), result.ty.clone()));
        result
    }

    pub(super) fn unknown_function(&mut self, name: Name<'_>) -> Typed {
        self.offer(name.text, || self.names_in_scope());
        let names = &self.program.names;
        let hint = match name.text {
            text if names.actions.find(text, HOST).is_some() => format!("; for the action, write `try {text}(...)`"),
            text if names.choices.find(text, HOST).is_some() => format!("; for the choice, write `ask {text}(...)`"),
            text if names.events.find(text, HOST).is_some() => format!("; for the event, write `emit {text}(...)`"),
            "len" | "length" => "; write `size(x)`".into(),
            _ => String::new(),
        };
        self.unknown(name, format!("there is no function `{}`{hint}", name.text), |it| {
            let mut known = Vec::from_iter(it.program.names.functions.visible(it.scope.source));
            super::built_in_functions().for_each(|name| known.push(name));
            known
        })
    }

    /// A call's arguments in the order of the parameters. A last one whose type ends in `?` may be left out.
    pub(super) fn arguments(&mut self, call: &Call<'_>, parameters: &[Parameter]) -> Vec<Expr> {
        let least = parameters.iter().rposition(|parameter| !parameter.is_optional).map_or(0, |last| last + 1);
        if !(least..=parameters.len()).contains(&call.arguments.len()) || call.each.is_some() {
            let spell = |it: &Parameter| format!("{}: {}", it.name, self.program.spell(self.knowledge, &it.ty));
            let wanted: Vec<_> = parameters.iter().map(spell).collect();
            let message = format!(
                "`{}` takes ({}), but is given {}",
                call.name.text,
                wanted.join(", "),
                count(call.arguments.len())
            );
            self.error("wrong-arguments", call.span, message);
        }
        let argument = |(index, parameter): (usize, &Parameter)| {
            let Some(given) = call.arguments.get(index) else { return owned(Expr::constant(0), &parameter.ty) };
            if let Some(label) = given.label.filter(|label| !names::same(label.text, &parameter.name)) {
                self.error(
                    "wrong-arguments",
                    label.span,
                    format!("the argument in this place is `{}`", parameter.name),
                );
            }
            owned(self.value_of(&given.value, &parameter.ty), &parameter.ty)
        };
        parameters.iter().enumerate().map(argument).collect()
    }

    /// A call's arguments, if there are as many as `usage` shows.
    pub(super) fn given(
        &mut self,
        call: &Call<'_>,
        counts: std::ops::RangeInclusive<usize>,
        usage: &str,
    ) -> Option<Vec<Typed>> {
        if counts.contains(&call.arguments.len()) && call.arguments.iter().all(|argument| argument.label.is_none()) {
            return Some(call.arguments.iter().map(|argument| self.value(&argument.value)).collect());
        }
        self.misused(call, usage);
        None
    }

    pub(super) fn misused(&mut self, call: &Call<'_>, usage: &str) -> Typed {
        self.probe_arguments(call);
        self.error("wrong-arguments", call.span, format!("write `{}({usage})`", call.name.text))
    }

    pub(super) fn schedule(&mut self, delay: Expr, call: &Call<'_>) -> Expr {
        let found = self.find(NameKind::Function, call.name).filter(|_| call.receiver.is_none());
        let Some(body) = found else {
            self.offer(call.name.text, || self.declared(NameKind::Function));
            let message = format!("`do` calls a `func` of the game, and there is no `{}`", call.name.text);
            return self
                .unknown(call.name, message, |it| it.program.names.functions.visible(it.scope.source).collect())
                .expr;
        };
        let (function, calls) = (&self.program.bodies[body], self.program.calls.as_ref());
        let parameters = function.parameters.clone();
        let can_wait = calls.is_some_and(|calls| calls.functions.contains_key(&function.key.number()));
        if !can_wait && !parameters.iter().any(|parameter| parameter.ty.has_fault()) {
            let message = "a call can wait only if its function has statements, and arguments that a column could hold";
            return self.wrong(call.span, message).expr;
        }
        let args: Vec<_> = [delay].into_iter().chain(self.arguments(call, &parameters)).collect();
        Expr::new(Op::Schedule(body), args, call.span)
    }

    fn logic_call(&mut self, owner: Typed, call: &Call<'_>) -> Typed {
        let (lookup, signature) = match &owner.ty {
            Type::Unknown => return Typed::unknown(),
            Type::Being(_) | Type::Record(_) => match self.logic_member(&owner.ty, call.name) {
                Some(found) => found,
                None => return Typed::unknown(),
            },
            other => {
                let hint = match other {
                    Type::List(_) => "; there are `.add(x)`, `.remove(x)`, `.clear()` and `size(list)`",
                    _ => "",
                };
                let message = format!("{} has no `{}` to call{hint}", self.describe(other), call.name.text);
                return self.unknown(call.name, message, |_| vec!["add", "remove", "clear"]);
            }
        };
        let row = signature.table.map(|table| Parameter::new("row", Type::Row(table)));
        let parameters: Vec<_> = row.into_iter().chain(signature.parameters).collect();
        let no_row = signature.table.is_none().then(|| Expr::constant(0));
        let args: Vec<_> = [owner.expr].into_iter().chain(no_row).chain(self.arguments(call, &parameters)).collect();
        Typed::of(Op::Dispatch(lookup), args, signature.result, call.span)
    }
}

fn count(arguments: usize) -> String {
    if arguments == 1 { "1 argument".into() } else { format!("{arguments} arguments") }
}

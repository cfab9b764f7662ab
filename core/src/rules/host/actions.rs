//! Actions as hosts send them: as commands, whose bytes name the action and hold its arguments.

use super::Words;
use crate::base::events::{Event, EventKind};
use crate::base::hash::mix;
use crate::base::{Result, names};
use crate::knowledge::Knowledge;
use crate::rules::engine::Engine;
use crate::rules::expr::Op;
use crate::rules::program::{HOST, number_of};
use crate::rules::run::{Judging, Requirement, Time, Vm};
use crate::rules::types::Type;
use crate::rules::value::Value;
use crate::table::Store;
use crate::{error, refuse};

/// The kind of command that carries an action.
pub const ACTION_COMMAND: u32 = u32::MAX;
/// What its bytes start with, so that a host's own command of that kind is left alone.
const MARK: &[u8; 16] = b"Keel action 1\0\0\0";

impl EventKind {
    /// An action of player `subject` was refused. `after` is its command's sequence, and the payload says why.
    pub const ACTION_REFUSED: Self = Self(0x130);
}

/// An argument in a form that means the same in a patched game, if it suits its type.
fn portable(value: &Value, ty: &Type, knowledge: &Knowledge) -> Option<Value> {
    let name = |id: i64| {
        Some(knowledge.being_name(crate::base::BeingId(u32::try_from(id).ok()?)).map_or(Value::Nothing, Value::from))
    };
    match (value, ty) {
        (Value::Being(being), Type::Being(_)) => name(being.0.into()),
        (&Value::Int(id), Type::Being(_)) => name(id),
        (Value::List(items), Type::List(item)) => {
            items.iter().map(|it| portable(it, item, knowledge)).collect::<Option<_>>().map(Value::List)
        }
        (Value::List(items), Type::Map(_)) if items.is_empty() => Some(value.clone()),
        (Value::Map(entries), Type::Map(types)) => {
            let pair = |(key, value): &(Value, Value)| {
                Some((portable(key, &types[0], knowledge)?, portable(value, &types[1], knowledge)?))
            };
            entries.iter().map(pair).collect::<Option<_>>().map(Value::Map)
        }
        (Value::Nothing | Value::Row(0), Type::Row(_) | Type::Being(_))
        | (Value::Text(_), Type::Text | Type::Being(_)) => Some(value.clone()),
        (Value::Int(_) | Value::Fixed(_), Type::Int | Type::Fixed) | (Value::Int(_) | Value::Row(_), Type::Row(_)) => {
            Some(value.clone())
        }
        (Value::Bool(_), Type::Bool) | (Value::Date(_) | Value::Int(_), Type::Date) => Some(value.clone()),
        _ => None,
    }
}

impl Engine {
    /// An action and its arguments as they are sent. Any last ones whose types end in `?` may be left out.
    pub(super) fn find_action(&self, name: &str, given: &[Value]) -> Result<(usize, Vec<Value>)> {
        let (program, actions) = (&*self.program, &self.program.names.actions);
        let missing =
            || error!(NotFound, "the rules have no action `{name}`{}", names::hint(name, actions.visible(HOST)));
        let index = actions.find(name, HOST).ok_or_else(missing)?;
        let parameters = &program.actions[index].parameters;
        if given.len() > parameters.len() || parameters[given.len()..].iter().any(|parameter| !parameter.is_optional) {
            refuse!(
                InvalidArgument,
                "the action `{name}` takes {} arguments, and is given {}",
                parameters.len(),
                given.len()
            );
        }
        let argument = |(at, parameter): (usize, &crate::rules::program::Parameter)| {
            let (value, ty) = (given.get(at).unwrap_or(&Value::Nothing), program.spell(&self.knowledge, &parameter.ty));
            let wrong = || {
                error!(
                    WrongType,
                    "the argument `{}` of `{name}` is `{ty}`, which a value of type {:?} cannot be",
                    parameter.name,
                    value.value_type()
                )
            };
            portable(value, &parameter.ty, &self.knowledge).ok_or_else(wrong)
        };
        Ok((index, parameters.iter().enumerate().map(argument).collect::<Result<_>>()?))
    }

    /// The bytes of the command that sends an action.
    pub fn encode_action(&self, name: &str, arguments: &[Value]) -> Result<Vec<u8>> {
        let ((index, arguments), mut bytes) = (self.find_action(name, arguments)?, MARK.to_vec());
        Value::List([Value::from(&*self.program.actions[index].name)].into_iter().chain(arguments).collect())
            .write(&mut bytes);
        Ok(bytes)
    }

    pub fn is_action(kind: u32, bytes: &[u8]) -> bool {
        kind == ACTION_COMMAND && bytes.starts_with(MARK)
    }

    /// Judges a command's action, and does it or raises the event of its refusal. The bytes may be anyone's.
    pub fn apply_action(&mut self, store: &Store, time: &Time, player: u32, sequence: u32, bytes: &[u8]) -> Result<()> {
        let sent = if let Ok(Value::List(sent)) = Value::read(&bytes[MARK.len()..]) { sent } else { Vec::new() };
        let (name, arguments) =
            if let [Value::Text(name), arguments @ ..] = &sent[..] { (&**name, arguments) } else { ("", &[][..]) };
        let refusal = match self.find_action(name, arguments) {
            Ok((action, arguments)) => self.change(store, time, |vm| {
                vm.judging = Judging::Refusal(None);
                vm.act_for(player, sequence, action, &arguments, false);
                if let Judging::Refusal(refusal) = std::mem::take(&mut vm.judging) { refusal } else { None }
            })?,
            Err(cause) => Some(Requirement::unmet(cause.message())),
        };
        if let Some(refusal) = refusal {
            let (mut payload, start) =
                (self.words.requirement(&refusal, &self.knowledge, time), self.out.payloads.len());
            if let Value::Map(entries) = &mut payload {
                entries.push(("action".into(), name[..name.floor_char_boundary(256)].into()));
            }
            payload.write(&mut self.out.payloads);
            let event = Event { kind: EventKind::ACTION_REFUSED, subject: player, before: 0, after: sequence.into() };
            self.out.events.push((event, start..self.out.payloads.len()));
        }
        Ok(())
    }

    /// Each condition of an action, met or not, as it would be judged now.
    pub fn requirements(
        &mut self,
        store: &Store,
        time: &Time,
        player: u32,
        name: &str,
        arguments: &[Value],
    ) -> Result<Value> {
        let (action, arguments) = self.find_action(name, arguments)?;
        let all = self.enter(store, time, |vm| vm.requirements(player, action, &arguments))?;
        Ok(self.words.requirements(&all, &self.knowledge, time))
    }
}

impl Vm<'_> {
    pub(super) fn requirements(&mut self, player: u32, action: usize, arguments: &[Value]) -> Vec<Requirement> {
        // A line after one that fails would never run, so its faults are none of the game's.
        (self.judging, self.held_faults) = (Judging::All(Vec::new()), Some(0));
        self.act_for(player, 0, action, arguments, true);
        self.held_faults = None;
        if let Judging::All(all) = std::mem::take(&mut self.judging) { all } else { Vec::new() }
    }

    pub(super) fn act_for(&mut self, player: u32, sequence: u32, index: usize, arguments: &[Value], only_asks: bool) {
        let action = &self.program.actions[index];
        let dice = mix(number_of(&action.name) as u64 ^ mix(u64::from(player) << 32 | u64::from(sequence)));
        self.begin_run(&self.program.bodies[action.effect], dice);
        let actor = action.actors.map_or(0, |(table, column)| {
            let rows = self.data.tables[table].ids().iter().enumerate();
            rows.filter(|row| player != 0 && self.data.cells(column).lane(row.0) == i64::from(player))
                .map(|row| *row.1)
                .min()
                .unwrap_or(0)
        });
        if let Some((table, _)) = action.actors.filter(|_| actor == 0) {
            return self
                .judged(Requirement::unmet(&format!("This player has no row in {}", self.program.tables[table].name)));
        }
        let base = self.reserve(arguments.len() + 1);
        self.stack[base + arguments.len()] = player.into();
        for ((parameter, value), at) in action.parameters.iter().zip(arguments).zip(base..) {
            // An optional argument may be left out, but must not name what is not there.
            let is_named =
                !matches!(value, Value::Nothing | Value::Row(0) | Value::Int(0)) && *value != Value::from("");
            match self.import(value, &parameter.ty).filter(|&lane| {
                lane != 0 || !is_named || !matches!(parameter.ty, Type::Being(_)) || !parameter.is_optional
            }) {
                Some(lane) => self.stack[at] = lane,
                None => return self.judged(Requirement::unmet(&format!("There is no such {}", parameter.name))),
            }
        }
        if !only_asks {
            self.copy_prior_for(&Op::Attempt(index, false));
        }
        self.perform(index, actor.into(), base, only_asks);
        self.top = base;
    }
}

impl Words {
    fn requirement(&self, requirement: &Requirement, knowledge: &Knowledge, time: &Time) -> Value {
        let Requirement { is_met, message, inserts } = requirement;
        let (mut key, names) = (message.pieces[0].clone(), message.inserts.iter().map(|insert| &*insert.0));
        names.clone().zip(&message.pieces[1..]).for_each(|(name, piece)| key.extend(["{", name, "}", piece]));
        let shown: Vec<_> =
            names.clone().zip(inserts).map(|(name, value)| (name, self.value(value, knowledge, time))).collect();
        let values = Value::Map(names.map(Value::from).zip(inserts.iter().cloned()).collect());
        Value::record([
            ("met", Value::Bool(*is_met)),
            ("text", self.say(&key, &shown).into()),
            ("message", key.into()),
            ("values", values),
        ])
    }

    pub(super) fn requirements(&self, all: &[Requirement], knowledge: &Knowledge, time: &Time) -> Value {
        let listed: Vec<_> = all.iter().map(|requirement| self.requirement(requirement, knowledge, time)).collect();
        let unmet = listed.iter().zip(all).filter(|pair| !pair.1.is_met).map(|pair| pair.0);
        let (allowed, text) =
            (Value::Bool(all.iter().all(|requirement| requirement.is_met)), super::words::lines(unmet));
        Value::record([("allowed", allowed), ("text", text), ("requirements", Value::List(listed))])
    }
}

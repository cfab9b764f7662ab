//! Values as text, and as hosts take and give them.

use std::fmt::Write;

use super::{Flow, Vm};
use crate::base::{BeingId, Fixed};
use crate::rules::expr::{Expr, Template};
use crate::rules::types::Type;
use crate::rules::value::{Value, ValueType, write_head, write_text};
use crate::syntax::Span;
use crate::syntax::tree::Unit;

impl Vm<'_> {
    pub(super) fn join(&mut self, template: &Template, expr: &Expr) -> i64 {
        let mut buffer = self.heap.blank();
        let mut text = String::from_utf8(std::mem::take(&mut buffer.text)).unwrap_or_default();
        text.push_str(&template.pieces[0]);
        for ((insert, (_, ty)), piece) in expr.args.iter().zip(&template.inserts).zip(&template.pieces[1..]) {
            let value = self.operand(insert);
            self.show(value, ty, &mut text);
            text.push_str(piece);
        }
        self.step(text.len() as u64 / 16, expr.span);
        buffer.text = text.into_bytes();
        self.keep(buffer, expr.span)
    }

    /// Appends a value as `keel run` prints it. It stops a little past the longest text.
    fn show(&self, lane: i64, ty: &Type, out: &mut String) {
        match ty {
            _ if out.len() > crate::table::LONGEST_TEXT => {}
            Type::Text => out.push_str(self.text(lane)),
            Type::List(_) | Type::Map(_) => {
                let stride = ty.lanes().len();
                out.push('[');
                for (at, (&lane, ty)) in self.lanes(lane).iter().zip(ty.lanes().iter().cycle()).enumerate() {
                    out.push_str(if at == 0 {
                        ""
                    } else if at % stride == 1 {
                        ": "
                    } else {
                        ", "
                    });
                    self.show(lane, ty, out);
                }
                out.push(']');
            }
            _ => _ = write!(out, "{}", self.export(lane, ty).shown(self.knowledge, &self.time.calendar)),
        }
    }

    /// A value as a host gets it. What has no type of its own there becomes text.
    pub fn export(&self, lane: i64, ty: &Type) -> Value {
        match ty {
            Type::Unknown | Type::Nothing => Value::Nothing,
            Type::None | Type::Row(_) => Value::Row(lane as u32),
            Type::Int => Value::Int(lane),
            Type::Fixed => Value::Fixed(Fixed::from_bits(lane)),
            Type::Bool => Value::Bool(lane != 0),
            Type::Date => Value::Date(lane),
            Type::Being(_) => Value::Being(BeingId(lane as u32)),
            Type::Text => Value::Text(self.text(lane).into()),
            Type::List(item) => Value::List(self.lanes(lane).iter().map(|&lane| self.export(lane, item)).collect()),
            Type::Map(entry) => {
                let pair = |&[key, value]: &[i64; 2]| (self.export(key, &entry[0]), self.export(value, &entry[1]));
                Value::Map(self.lanes(lane).as_chunks().0.iter().map(pair).collect())
            }
            Type::Duration(unit) => {
                let amount = Value::Fixed(Fixed::from_bits(lane));
                let ending = if lane == Fixed::ONE.to_bits() { "" } else { "s" };
                Value::Text(format!(
                    "{} {}{ending}",
                    amount.shown(self.knowledge, &self.time.calendar),
                    Unit::NAMES[*unit as usize]
                ))
            }
            Type::State(machine) => Value::Text(
                self.program.machines[*machine].machine.machine().state_name(lane as u32).unwrap_or("none").into(),
            ),
            Type::Record(path) => {
                let found = path.records.get(lane as usize).and_then(|record| self.knowledge.value(record.0));
                Value::Text(found.map_or("none".into(), |value| value.to_string()))
            }
        }
    }

    /// As [`export`](Self::export) and [`Value::write`], with no allocation.
    pub(super) fn encode(&self, lane: i64, ty: &Type, out: &mut Vec<u8>) {
        match ty {
            Type::Text => write_text(self.text(lane), out),
            Type::List(_) | Type::Map(_) => {
                let kind = if ty.lanes().len() == 1 { ValueType::List } else { ValueType::Map };
                write_head(kind, self.lanes(lane).len() / ty.lanes().len(), 0, out);
                self.lanes(lane)
                    .iter()
                    .zip(ty.lanes().iter().cycle())
                    .for_each(|(&lane, ty)| self.encode(lane, ty, out));
            }
            _ => self.export(lane, ty).write(out),
        }
    }

    /// A host's value as one of a type, if it can stand for one. A row that is gone and an unknown being are none.
    pub fn import(&mut self, value: &Value, ty: &Type) -> Option<i64> {
        let (span, knowledge) = (Span::default(), self.knowledge);
        let being = |id: i64| {
            let is_member = |id| matches!(ty, Type::Being(concept) if concept.is_none_or(|concept| knowledge.is_member(BeingId(id), concept)));
            u32::try_from(id).ok().filter(|&id| id <= knowledge.being_count() && is_member(id)).unwrap_or(0).into()
        };
        let found = match (value, ty) {
            (Value::Nothing, _) if ty.is_reference() || *ty == Type::None => 0,
            (&Value::Int(number), Type::Int | Type::Date) | (&Value::Date(number), Type::Date) => number,
            (&Value::Row(id), Type::Int) => id.into(),
            (&Value::Int(number), Type::Fixed) => number.checked_mul(1 << 32)?,
            (Value::Fixed(number), Type::Fixed) => number.to_bits(),
            (Value::Fixed(number), Type::Int) => number.round(),
            (&Value::Bool(is_true), Type::Bool) => is_true.into(),
            (Value::Text(text), Type::Text) => self.keep_text(text, span),
            (&Value::Int(id), &Type::Row(table)) => self.alive(table, id),
            (&Value::Row(id), &Type::Row(table)) => self.alive(table, id.into()),
            (Value::Row(0), Type::Being(_) | Type::None) => 0,
            (&Value::Int(id), Type::Being(_)) => being(id),
            (Value::Being(id), Type::Being(_)) => being(id.0.into()),
            (Value::Text(name), Type::Being(_)) => {
                being(knowledge.find_being_or_renamed(name).unwrap_or_default().0.into())
            }
            (Value::List(items), Type::List(_) | Type::Map(_)) if items.is_empty() => self.copy(0, span),
            (Value::Map(entries), Type::List(_)) if entries.is_empty() => self.copy(0, span),
            (Value::List(items), Type::List(item)) => {
                let lanes: Vec<_> = items.iter().map(|value| self.import(value, item)).collect::<Option<_>>()?;
                self.keep_lanes(lanes.into_iter().filter(|&lane| lane != 0 || !item.is_reference()), 1)
            }
            (Value::Map(entries), Type::Map(types)) => {
                let pair = |(key, value): &(Value, Value)| {
                    Some([self.import(key, &types[0])?, self.import(value, &types[1])?])
                };
                let mut entries: Vec<_> = entries.iter().map(pair).collect::<Option<_>>()?;
                entries.retain(|entry| entry[1] != 0 && (entry[0] != 0 || !types[0].is_reference()));
                entries.sort_by_key(|entry| entry[0]);
                entries.dedup_by_key(|entry| entry[0]);
                self.keep_lanes(entries.into_iter().flatten(), 2)
            }
            _ => return None,
        };
        (self.flow == Flow::Go).then_some(found)
    }

    /// A host's map in the type that is needed. It drops the rows that are gone, as any map does.
    #[inline(never)]
    pub(super) fn convert_map(&mut self, handle: i64, [from, to]: &[Type; 2], span: Span) -> i64 {
        let given = self.export(handle, from);
        let Value::Map(entries) = &given else { return 0 };
        for (part, ty) in entries.iter().flat_map(|(key, value)| [key, value]).zip(to.lanes().iter().cycle()) {
            let is_none = matches!(part, Value::Nothing | Value::Row(0));
            if matches!(ty, Type::Being(_)) && !is_none && self.import(part, ty) == Some(0) {
                self.fault(span, &"a being in this map is not of the concept that is needed here, and is left out");
            }
        }
        self.import(&given, to).unwrap_or_else(|| self.stop(span, &"a value in this map is past the limit of a fixed"))
    }

    fn keep_lanes(&mut self, lanes: impl Iterator<Item = i64>, stride: usize) -> i64 {
        let mut list = self.heap.blank();
        list.lanes.extend(lanes);
        self.has_room(list.lanes.len() / stride, Span::default());
        self.keep(list, Span::default())
    }
}

//! The rules' events, decoded for scripts.

use std::collections::BTreeMap;

use godot::prelude::*;
use keel_core::base::events::EventKind;
use keel_core::knowledge::Knowledge;
use keel_core::rules::{Value, event_kind, outline};

use super::values::Converter;
use crate::bridge::text;
use crate::runtime::WorldRef;

#[derive(Default)]
pub struct RuleEvent {
    /// Empty for a refused action.
    pub name: StringName,
    pub arguments: VarDictionary,
}

/// By kind, the name of each event that a knowledge's rules declare, and those of its parameters.
pub struct RuleEvents(BTreeMap<u32, (StringName, Vec<GString>)>);

impl RuleEvents {
    pub fn of(knowledge: &Knowledge) -> Self {
        let events = outline(knowledge).unwrap_or_default().events.into_iter().map(|event| {
            let parameters = event.parameters.iter().map(|(name, _)| text(name)).collect();
            (event_kind(&event.name).0, (StringName::from(&text(&event.name)), parameters))
        });
        Self(events.collect())
    }

    /// Nothing for an event that the rules did not raise.
    pub fn decode(&self, kind: EventKind, payload: &[u8], world: &WorldRef) -> Option<RuleEvent> {
        let converter = Converter::new(world);
        if kind == EventKind::ACTION_REFUSED {
            let arguments = converter.dictionary(&Value::read(payload).ok()?).ok()?;
            return Some(RuleEvent { name: StringName::default(), arguments });
        }
        let (name, parameters) = self.0.get(&kind.0)?;
        let Ok(Value::List(values)) = Value::read(payload) else { return None };
        let mut arguments = VarDictionary::new();
        for (parameter, value) in parameters.iter().zip(&values) {
            // Only a date beyond the calendar cannot be given.
            arguments.set(parameter, &converter.export(value).unwrap_or_default());
        }
        Some(RuleEvent { name: name.clone(), arguments })
    }
}

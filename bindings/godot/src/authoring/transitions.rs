//! A transition as a `Dictionary`.

use godot::prelude::*;
use keel_core::authoring::machine::{Condition, Influence, Transition};
use keel_core::base::Result;

use crate::bridge::{Any, Options, text};

/// Widens by the shortest decimal, so that 0.1 does not become 0.10000000149.
fn widen(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

pub fn to_dictionary(transition: &Transition) -> VarDictionary {
    let condition = |it: &Condition| {
        let exit_value = it.exit_value.map(|number| widen(number).to_variant()).unwrap_or_default();
        let entries: VarDictionary = vdict! {
            "signal" => &text(&it.signal),
            "op" => &text(it.operator.trim()),
            "value" => widen(it.value),
            "exit_value" => &exit_value,
        };
        entries.to_variant()
    };
    let influence = |it: &Influence| {
        let entries: VarDictionary = vdict! { "signal" => &text(&it.signal), "weight" => widen(it.weight) };
        entries.to_variant()
    };
    let conditions = |list: &[Condition]| list.iter().map(condition).collect::<VarArray>();
    vdict! {
        "target" => &text(&transition.target),
        "priority" => widen(transition.priority),
        "event" => &text(&transition.event),
        "when" => &text(&transition.when),
        "after" => transition.after,
        "reenter" => transition.reenter,
        "all" => &conditions(&transition.all),
        "any" => &conditions(&transition.any),
        "none" => &conditions(&transition.none),
        "influences" => &transition.influences.iter().map(influence).collect::<VarArray>(),
    }
}

fn word(entries: &Options, key: &str) -> Result<String> {
    Ok(entries.text(key)?.unwrap_or_default())
}

fn number(entries: &Options, key: &str) -> Result<Option<f32>> {
    Ok(entries.float(key)?.map(|number| number as f32))
}

fn list<T>(entries: &Options, key: &str, keys: &[&str], read: fn(&Options) -> Result<T>) -> Result<Vec<T>> {
    let Some(given) = entries.any(key) else { return Ok(Vec::new()) };
    let items = given.items().ok_or_else(|| given.mismatch(&format!("`{key}`"), "an Array"))?;
    items.iter().map(|item| read(&Options::of(item, keys)?)).collect()
}

pub fn from_dictionary(given: &Any) -> Result<Transition> {
    let keys = ["target", "priority", "event", "when", "after", "reenter", "all", "any", "none", "influences"];
    let entries = Options::of(given, &keys)?;
    let conditions = |key| {
        list(&entries, key, &["signal", "op", "value", "exit_value"], |it| {
            let (value, exit_value) = (number(it, "value")?.unwrap_or_default(), number(it, "exit_value")?);
            Ok(Condition { signal: word(it, "signal")?, operator: word(it, "op")?, value, exit_value })
        })
    };
    Ok(Transition {
        target: word(&entries, "target")?,
        priority: number(&entries, "priority")?.unwrap_or_default(),
        event: word(&entries, "event")?,
        when: word(&entries, "when")?,
        after: entries.int("after")?.unwrap_or_default(),
        reenter: entries.flag("reenter")?.unwrap_or_default(),
        all: conditions("all")?,
        any: conditions("any")?,
        none: conditions("none")?,
        influences: list(&entries, "influences", &["signal", "weight"], |it| {
            Ok(Influence { signal: word(it, "signal")?, weight: number(it, "weight")?.unwrap_or_default() })
        })?,
    })
}

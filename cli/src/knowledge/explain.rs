//! `keel explain`: where values came from, and which ones several mods write.

use keel_core::base::Result;
use keel_core::knowledge::{Action, HistoryEntry, Kind, Knowledge, Origin, Value};
use serde_json::json;

use crate::console::Console;

pub fn field(knowledge: &Knowledge, path: &str, console: &mut Console) -> Result<()> {
    let (being, rest) = knowledge.split_path(path)?;
    let steps = knowledge.find_field(rest).and_then(|field| knowledge.explain(being, field).ok());
    match (knowledge.find_value(path), steps) {
        (Ok(value), _) if value.kind() == Kind::Object && !value.is_empty() => object(value, path, console),
        (Ok(value), steps) => print(path, Some(value), &steps.unwrap_or_else(|| value.steps()), console),
        (Err(_), Some(steps)) => print(path, None, &steps, console),
        (Err(refusal), None) => return Err(refusal),
    }
    Ok(())
}

/// Explains each value inside an object, the removed ones too.
fn object(holder: Value<'_>, path: &str, console: &mut Console) {
    let mut removed: Vec<_> = holder.removed_entries().collect();
    for (key, value) in holder.entries() {
        let path = format!("{path}.{key}");
        // A default that refills a removed field continues its history. Any other match is a separate key of a map.
        let is_default = || value.steps().last().is_some_and(|step| step.action == Action::Default);
        let before = removed.iter().position(|(gone, _)| keel_core::base::names::same(gone, key) && is_default());
        let before = before.map(|index| removed.remove(index).1).unwrap_or_default();
        if value.kind() == Kind::Object && !value.is_empty() {
            object(value, &path, console);
        } else {
            print(&path, Some(value), &[before, value.steps()].concat(), console);
        }
    }
    for (key, steps) in removed {
        print(&format!("{path}.{key}"), None, &steps, console);
    }
}

fn print(path: &str, value: Option<Value<'_>>, steps: &[HistoryEntry<'_>], console: &mut Console) {
    if console.wants_json() {
        return console.line(json!({ "field": path, "value": value, "steps": steps }));
    }
    console.text(&value.map_or_else(|| format!("{path} is removed"), |value| format!("{path} = {value}")));
    for HistoryEntry { action, result, origin } in steps {
        let verb = match action {
            Action::Set => format!("sets {result}"),
            Action::Default => format!("gives the default {result}"),
            Action::Unset => "removes it".to_owned(),
            operator => format!("applies {}, giving {result}", operator.name()),
        };
        let author = if origin.being.is_empty() { "the schema" } else { origin.being };
        console.text(&format!("  {} {author} {verb}", format_origin(origin)));
    }
}

pub fn conflicts(knowledge: &Knowledge, console: &mut Console) {
    for conflict in knowledge.conflicts().chain(keel_core::rules::conflicts(knowledge)) {
        if console.wants_json() {
            console.line(json!(conflict));
        } else {
            console.text(format!("{}.{}", conflict.loser.being, conflict.field).trim_matches('.'));
            console.text(&format!("  {} loses", format_origin(&conflict.loser)));
            console.text(&format!("  {} wins", format_origin(&conflict.winner)));
        }
    }
}

fn format_origin(origin: &Origin<'_>) -> String {
    format!("{}: [{}]", origin.place, if origin.source.is_empty() { "host" } else { origin.source })
}

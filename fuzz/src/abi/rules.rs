//! A world with rules for the stage, and the arguments that get furthest with it.

use std::ptr::null;

use keel::knowledge::keel_knowledge_open_bytes;
use keel::rules::*;
use keel::runtime::{KeelRuntime, KeelWorldOptions, keel_world_create, keel_world_keep_history};
use keel_core::rules::Value;

use super::choices::Choices;
use super::header::{Field, Record};
use super::host::Holdings;
use super::stage::ok;
use crate::{exercise, samples};

static BAKED: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(|| {
    let files = [
        ("data.json", include_str!("../../../examples/towns/data.json")),
        ("game.rules", include_str!("../../../examples/towns/game.rules")),
    ];
    exercise::knowledge::build(&samples::named(&files)).unwrap().bake()
});

impl Holdings {
    pub unsafe fn stage_rules(&mut self, runtime: KeelRuntime) {
        let knowledge = self.make("Rules", |out| keel_knowledge_open_bytes(BAKED.as_ptr().cast(), BAKED.len(), out));
        let options = KeelWorldOptions { knowledge, ..Default::default() };
        let world =
            self.make("KeelWorld", |out| keel_world_create(runtime, c"Ruled".as_ptr(), 5, &options, null(), out));
        // The thread's last result would otherwise be that of an earlier sequence.
        ok(keel_world_execute(world, c"return 1".as_ptr(), 8, null(), 0, 0));
        ok(keel_world_keep_history(world, 8));
        self.with_rules = [knowledge, world];
    }
}

fn asks_rules(export: &Record) -> bool {
    let parts = ["_rule", "_grid", "_explain_", "_read_", "_rewind", "_tables", "knowledge_find_event"];
    let is_near = export.name.starts_with("keel_world") || export.name.ends_with("knowledge_find_event");
    is_near && (export.position("arguments").is_some() || parts.iter().any(|part| export.name.contains(part)))
}

/// None leaves the choice to the general rules.
pub fn number(record: &Record, field: &Field, holdings: &Holdings, choices: &mut Choices<'_>) -> Option<u64> {
    let fitting: &[u64] = match (&*record.name, &*field.name) {
        ("KeelArgument", "kind") => &[1, 1, 1, 1, 1, 1, 4, 0, 6],
        ("KeelArgument", "number") => &[1, 2, 3],
        ("KeelWorldOptions", "grid_width" | "grid_height") => &[0],
        ("KeelDrawing", "x_offset" | "y_offset") => &[0, 1],
        _ if !asks_rules(record) => return None,
        (_, "knowledge") => &holdings.with_rules[..1],
        (_, "world") => &holdings.with_rules[1..],
        (_, "argument_count") if record.position("action").is_some() => &[2],
        (_, "argument_count") => &[0, 1],
        (_, "capacity") => &[600],
        (_, "row") => &[1],
        ("keel_world_read_page", "first" | "count") => &[0, 1, 2],
        ("keel_world_rewind", "tick") => &[0, 0, 1],
        // Larger grids are no fault, but take long.
        (_, "width" | "height") => return Some(choices.pick(&[9, 3, 1, 0, u32::MAX.into()])),
        _ => return None,
    };
    (choices.below(12) != 11).then(|| choices.pick(fitting))
}

/// None leaves the choice to the general rules.
pub fn bytes(record: &Record, field: &Field, choices: &mut Choices<'_>) -> Option<Vec<u8>> {
    let fitting: &[&str] = match (&*record.name, &*field.name) {
        ("KeelArgument", "value") if choices.below(8) != 7 => return Some(Vec::new()),
        ("KeelArgument", "value") | ("keel_rule_value_read", "data") => return Some(value(choices)),
        ("KeelArgument", "name") => &["a", "b"],
        ("KeelArgument", "text") => &["Market", "FRA"],
        _ if !asks_rules(record) => return None,
        ("keel_world_explain_cell", "formula") => &["plagues", "towns[1].buildings", "towns[a].name", "towns[1].tax"],
        (_, "formula") => &["size(towns)", "towns[a].name", "a", "each(t in towns: t.buildings)", "now", "1 +"],
        (_, "statements") => &["plagues += 1", "remove towns[a]", "return [a]", "plagues = 1 / 0", "print(a)", "}"],
        (_, "filter") => &["", "id > 1", "speed > 0", "1 +"],
        (_, "order") => &["", "", "-speed", "name"],
        (_, "action") => &["Build"],
        (_, "name") => &["Built"],
        (_, "rule") => &["Grow", "Found"],
        (_, "grid") => &["tiles", "tiles", "towns"],
        ("keel_world_read_positions", "table") => &["folk"],
        (_, "table") => &["folk", "folk", "folk", "towns"],
        (_, "column" | "stat" | "machine") => &["speed", "brain", "tax", "place"],
        _ => return None,
    };
    (choices.below(12) != 11).then(|| choices.pick(fitting).into())
}

/// The bytes of a value, at times with one of them changed.
fn value(choices: &mut Choices<'_>) -> Vec<u8> {
    let (list, mut bytes) = (Value::List(vec![Value::Row(1), Value::Int(2)]), Vec::new());
    [list.clone(), Value::record([("Market", list)]), "Market".into()][choices.below(3)].write(&mut bytes);
    if choices.below(3) == 2 {
        let at = choices.below(bytes.len());
        bytes[at] = choices.below(256) as u8;
    }
    bytes
}

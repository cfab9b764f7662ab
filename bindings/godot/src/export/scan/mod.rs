//! Finds the literal paths that a game's scripts and scenes give to Keel, without running them.
//!
//! It starts at each call of Keel's that takes a path, and follows the argument back through variables, constants,
//! parameters and other scripts. What it cannot follow is not guessed, since a wrong guess would ship a private file.

mod outline;
mod program;
mod scenes;
mod tokens;
mod values;

use keel_core::base::Result;
use outline::Call;
use program::Program;
pub use program::autoloads;
use values::{Evaluator, Value, flatten};

/// What Keel reads a path as.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Data,
    Map,
    /// Passed to an `add_source` on an object of unknown class.
    DataOrMap,
    /// The script reads the file, and hands over its content.
    Content,
    /// Not a path, but the extension of a loader's files.
    Loader,
}

pub struct Mention {
    pub path: String,
    /// If false, `path` is only a prefix, and the script builds the rest at run time.
    pub is_whole: bool,
    pub usage: Usage,
    /// The script or the scene, and the line.
    pub place: String,
}

/// Reads the scripts and scenes among the files.
pub fn mentions<'a>(paths: impl Iterator<Item = &'a String>) -> Result<Vec<Mention>> {
    let (program, mut found) = (Program::read(paths)?, Vec::new());
    for (script, call) in program.calls() {
        let Some((usage, argument)) = keels(&program, script, call) else { continue };
        let Some(argument) = call.arguments.get(argument) else { continue };
        let place = format!("{}:{}", program.scripts[script].path, call.spot.line);
        for value in flatten(Evaluator::new(&program).values((script, call.spot), argument)) {
            let (path, is_whole) = match (value, usage == Usage::Content) {
                (Value::Text(path), false) | (Value::Content(path), true) => (path, true),
                (Value::Start(start), false) => (start, false),
                _ => continue,
            };
            found.push(Mention { path, is_whole, usage, place: place.trim_end_matches(":0").to_owned() });
        }
    }
    Ok(found)
}

/// If a call gives Keel a path: what for, and in which argument.
fn keels(program: &Program, script: usize, call: &Call) -> Option<(Usage, usize)> {
    let (usage, argument) = match call.name.as_str() {
        "load" | "add_source" => (Usage::DataOrMap, 0),
        "add_mods" | "set_sources" | "set_mods_folder" => (Usage::Data, 0),
        "set_map_path" => (Usage::Map, 0),
        "from_baked" | "from_data" | "declare_schema" => (Usage::Content, 0),
        "add_data" => (Usage::Content, 1),
        "add_file" => (Usage::Content, call.arguments.len().checked_sub(1)?),
        "add_loader" => (Usage::Loader, 0),
        _ => return None,
    };
    let own_name = call.name.strip_prefix("set_").map_or_else(|| format!("{}()", call.name), str::to_owned);
    let class_of = |receiver: Value| match receiver {
        Value::Class(class) => Some(class),
        Value::Script(_)
            if call.receiver.is_empty() && !program.variable((script, call.spot), &own_name).is_empty() =>
        {
            Some(String::new())
        }
        Value::Script(own) => {
            program.lineage(own).last().map(|it| program.scripts[it].base.clone().unwrap_or_default())
        }
        _ => None,
    };
    let receivers = Evaluator::new(program).receivers((script, call.spot), &call.receiver);
    let classes: Vec<_> = receivers.into_iter().filter_map(class_of).collect();
    let is_keels = match classes.iter().find(|class| class.starts_with("Keel")).map(String::as_str) {
        Some("KeelKnowledge" | "KeelPipeline") if usage == Usage::DataOrMap => return Some((Usage::Data, 0)),
        Some("KeelMap" | "KeelMapBuilder") if usage == Usage::DataOrMap => return Some((Usage::Map, 0)),
        // A world's `load`, of a save.
        Some(_) => true,
        // An object of unknown class is assumed to be Keel's, unless the method's name is a common one.
        None if classes.is_empty() && call.name != "load" => {
            program.scripts[script].names_keel || !program.scripts.iter().any(|other| other.declares(&own_name))
        }
        None => false,
    };
    (is_keels && !(call.name == "load" && call.receiver.is_empty())).then_some((usage, argument))
}

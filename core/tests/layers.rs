//! The core's modules depend one way.

use std::path::Path;

/// A module may use those of the layers before its own.
const LAYERS: [&[&str]; 9] = [
    &["base"],
    &["sheet", "syntax"],
    &["knowledge"],
    &["table"],
    &["fsm", "time", "map", "grid"],
    &["path"],
    &["save", "rules"],
    &["runtime"],
    &["net"],
];
/// It stands beside the layers, on the first three.
const AUTHORING: &str = "authoring";

fn may_use(user: &str, used: &str) -> bool {
    let layer = |module| LAYERS.iter().position(|layer| layer.contains(&module));
    let own = if user == AUTHORING { 3 } else { layer(user).unwrap_or_else(|| panic!("give `{user}` a layer")) };
    user == used || layer(used).is_some_and(|layer| layer < own)
}

/// The modules that a source names by a path from the crate's root, alone or in braces.
fn used_by(source: &str) -> Vec<&str> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let paths = code.flat_map(|line| line.split("crate::").skip(1));
    let names = paths.flat_map(|path| {
        let words = path.split(|letter: char| letter != '_' && !letter.is_alphanumeric());
        words.take(if path.starts_with('{') { usize::MAX } else { 1 })
    });
    names.filter(|name| *name == AUTHORING || LAYERS.concat().contains(name)).collect()
}

fn check(module: &str, path: &Path) {
    if path.is_dir() {
        return path.read_dir().unwrap().for_each(|entry| check(module, &entry.unwrap().path()));
    }
    for used in used_by(&std::fs::read_to_string(path).unwrap()) {
        assert!(may_use(module, used), "{} uses `{used}`, which is not below `{module}`", path.display());
    }
}

#[test]
fn no_module_uses_a_later_one() {
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("src").read_dir().unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            check(entry.file_name().to_str().unwrap(), &entry.path());
        }
    }
}

#[test]
fn a_use_the_wrong_way_is_seen() {
    assert_eq!(used_by("use crate::{error, map::Map};\nlet world = crate::runtime::World::new();"), ["map", "runtime"]);
    let wrong = [("save", "runtime"), ("fsm", "map"), ("authoring", "table"), ("runtime", "authoring")];
    assert!(wrong.iter().all(|(user, used)| !may_use(user, used)));
}

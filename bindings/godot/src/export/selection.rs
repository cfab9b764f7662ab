//! Which of a project's files are Keel's to ship.

use godot::classes::ResourceLoader;
use godot::prelude::*;
use keel_core::base::Result;
use keel_core::knowledge::{Knowledge, Pipeline};
use keel_core::map::Map;
use keel_core::refuse;

use crate::bridge::files;

const ROOT: &str = "res://";

/// Files of the editor's own, which lie beside the data.
const BOOKKEEPING: [&str; 3] = [".import", ".uid", ".translation"];

/// Whether the core reads such a file by itself.
fn is_data(path: &str) -> bool {
    Pipeline::new().wants(files::split(path).1)
        || Map::reads_file(files::split(path).1)
        || files::read_start(path, 64).is_ok_and(|start| Knowledge::is_baked(&start))
}

/// Whether a file may be for a custom loader: it is nothing that Godot ships as a resource.
fn is_foreign(path: &str) -> bool {
    !BOOKKEEPING.iter().any(|end| path.ends_with(end)) && !ResourceLoader::singleton().exists(path)
}

/// The `res://` paths in the string literals of a script or a scene that uses Keel.
fn mentioned(file: &str) -> Result<Vec<String>> {
    let bytes = files::read(file)?;
    let text = String::from_utf8_lossy(&bytes);
    // A scene that inherits from another, or instantiates it, has only the properties that it changes.
    if !["Keel", "\nsources = ", "\nmap_path = "].iter().any(|sign| text.contains(sign)) {
        return Ok(Vec::new());
    }
    let literals = text.match_indices(ROOT).filter_map(|(at, _)| {
        let quote = if text[..at].ends_with('\'') { '\'' } else { '"' };
        text[at..].split([quote, '\n']).next()
    });
    // A path that is put together, as by `"res://mods/%s"`, stands for its folder.
    let fixed_part =
        |path: &str| path.find(['%', '{']).map_or(path, |at| &path[..=path[..at].rfind('/').unwrap_or(0)]).to_owned();
    Ok(literals.map(fixed_part).collect())
}

/// In folders that are `listed` or hold a `keel.json`, every file that may be data. In those that a script or a scene
/// names, the files that the core reads.
pub fn files_to_ship(listed: &[String]) -> Result<Vec<String>> {
    let all: Vec<_> = files::list(ROOT)?.into_iter().map(|name| format!("{ROOT}{name}")).collect();
    let mut whole = listed.iter().map(|path| files::complete(path)).collect::<Result<Vec<_>>>()?;
    if let Some(missing) = whole.iter().find(|path| !files::exists(path)) {
        refuse!(NotFound, "{missing} is listed in {} and does not exist", super::PATHS_SETTING);
    }
    let mut named = Vec::new();
    for path in &all {
        let (folder, name) = files::split(path);
        match name.to_lowercase().as_str() {
            "keel.json" if folder != ROOT => whole.push(folder.to_owned()),
            name if [".gd", ".cs", ".tscn"].iter().any(|end| name.ends_with(end)) => named.extend(mentioned(path)?),
            _ => {}
        }
    }
    named.retain(|path| path != ROOT);
    let below = |roots: &[String], path: &str| {
        roots.iter().any(|root| path == root || path.starts_with(&files::join(root, "")))
    };
    let ships = |path: &String| match below(&whole, path) {
        true => is_data(path) || is_foreign(path),
        false => below(&named, path) && is_data(path),
    };
    Ok(all.into_iter().filter(ships).collect())
}

//! Files by Godot's paths. Inside an exported game `res://` is a pack, which only the engine can read.

use std::path::PathBuf;

use godot::classes::file_access::ModeFlags;
use godot::classes::{DirAccess, FileAccess, Os, ProjectSettings, ResourceUid};
use godot::prelude::*;
use keel_core::base::{NamedBytes, Result};
use keel_core::{error, refuse};

pub const ROOT: &str = "res://";

/// The most levels of folders below a source. Only a cycle of links comes near it.
const DEEPEST: usize = 32;

fn is_packed(path: &str) -> bool {
    path.starts_with(ROOT)
}

/// A relative path starts at the project, as elsewhere in Godot.
pub fn complete(path: &str) -> Result<String> {
    match path {
        "" => refuse!(InvalidArgument, "the path is empty"),
        _ if GString::from(path).is_relative_path() => Ok(format!("res://{path}")),
        _ => Ok(path.to_owned()),
    }
}

/// The canonical form of a path: complete, without `.`, `..` or a closing slash, and not a UID.
pub fn normalize(path: &str) -> String {
    if path.starts_with("uid://") {
        let (uids, path) = (ResourceUid::singleton(), path.to_owned());
        let id = uids.text_to_id(&path);
        return if uids.has_id(id) { uids.get_id_path(id).to_string() } else { path };
    }
    let path = complete(&path.replace('\\', "/")).unwrap_or_default();
    let (start, rest) = path.split_at(path.find("://").map_or(usize::from(path.starts_with('/')), |at| at + 3));
    let mut names = Vec::new();
    for name in rest.split('/').filter(|name| !matches!(*name, "" | ".")) {
        if name != ".." || names.pop_if(|last| *last != "..").is_none() {
            names.push(name);
        }
    }
    format!("{start}{}", names.join("/"))
}

/// A normalized path, and then each folder above it.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| match split(path).0 {
        _ if *path == ROOT => None,
        ROOT => Some(ROOT),
        folder => folder.strip_suffix('/'),
    })
}

/// Whether a normalized path is another, or lies below it.
pub fn is_within(path: &str, other: &str) -> bool {
    path.strip_prefix(other).is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || other.ends_with('/'))
}

/// In lower case.
pub fn extension(path: &str) -> String {
    split(path).1.rsplit_once('.').map_or("", |split| split.1).to_ascii_lowercase()
}

pub fn system_path(path: &str) -> PathBuf {
    ProjectSettings::singleton().globalize_path(path).to_string().into()
}

pub fn join(folder: &str, name: &str) -> String {
    format!("{folder}{}{name}", if folder.ends_with('/') { "" } else { "/" })
}

/// The folder, with its closing slash, and the last name of a path.
pub fn split(path: &str) -> (&str, &str) {
    let path = path.trim_end_matches('/');
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

pub fn is_folder(path: &str) -> bool {
    DirAccess::open(path).is_some()
}

pub fn exists(path: &str) -> bool {
    is_folder(path) || FileAccess::file_exists(path)
}

pub fn read(path: &str) -> Result<Vec<u8>> {
    read_start(path, usize::MAX)
}

/// Up to `most` bytes from the start of a file.
pub fn read_start(path: &str, most: usize) -> Result<Vec<u8>> {
    let path = complete(path)?;
    let Some(mut file) = FileAccess::open(&path, ModeFlags::READ) else {
        let cause = godot::global::error_string(FileAccess::get_open_error().ord().into()).to_lower();
        let advice = if is_packed(&path) && !Os::singleton().has_feature("editor") {
            "; to ship it, list it in the project setting keel/export/paths"
        } else {
            ""
        };
        refuse!(Io, "cannot read {path}: {cause}{advice}");
    };
    let length = file.get_length().min(most as u64);
    if length > i32::MAX as u64 {
        refuse!(LimitExceeded, "cannot read {path}: a file has at most 2 GiB");
    }
    let bytes = file.get_buffer(length as i64).to_vec();
    if bytes.len() as u64 != length {
        refuse!(Io, "cannot read all of {path}");
    }
    Ok(bytes)
}

/// The visible folders and files directly in a folder, each in byte order.
pub fn entries(folder: &str) -> Result<[Vec<String>; 2]> {
    let listing = DirAccess::open(folder).ok_or_else(|| error!(Io, "cannot read the folder {folder}"))?;
    Ok([listing.get_directories(), listing.get_files()].map(|names| {
        let mut names: Vec<_> = names.as_slice().iter().map(GString::to_string).collect();
        names.retain(|name| !name.starts_with('.'));
        names.sort();
        names
    }))
}

/// The paths, from `folder`, of the visible files below it.
pub fn list(folder: &str) -> Result<Vec<String>> {
    list_entering(folder, |_| true)
}

/// As [`list`], without the folders whose full paths `enters` declines.
pub fn list_entering(folder: &str, mut enters: impl FnMut(&str) -> bool) -> Result<Vec<String>> {
    let (mut found, mut waiting) = (Vec::new(), vec![String::new()]);
    while let Some(below) = waiting.pop() {
        if below.matches('/').count() > DEEPEST {
            refuse!(LimitExceeded, "{folder} has folders more than {DEEPEST} deep");
        }
        let [folders, files] = entries(&join(folder, &below))?;
        found.extend(files.iter().map(|name| format!("{below}{name}")));
        waiting.extend(folders.iter().map(|name| format!("{below}{name}/")).filter(|it| enters(&join(folder, it))));
    }
    Ok(found)
}

/// The files below a folder that `wanted` accepts, named by their paths from it.
pub fn read_folder(folder: &str, wanted: impl Fn(&str) -> bool) -> Result<Vec<NamedBytes>> {
    if !is_packed(folder) {
        return keel_files::read_folder(&system_path(folder), wanted);
    }
    let read = |name: String| read(&join(folder, &name)).map(|bytes| NamedBytes::new(name, bytes));
    list(folder)?.into_iter().filter(|name| wanted(name)).map(read).collect()
}

/// Writes a file whole or not at all, and makes its folder if need be.
pub fn write(path: &str, bytes: &[u8]) -> Result<()> {
    let path = complete(path)?;
    if is_packed(&path) && !Os::singleton().has_feature("editor") {
        refuse!(Io, "cannot write {path}: an exported game can only write to user://");
    }
    let target = system_path(&path);
    if let Some(folder) = target.parent() {
        std::fs::create_dir_all(folder).map_err(|cause| error!(Io, "cannot make the folder of {path}: {cause}"))?;
    }
    keel_files::write_atomically(&target, bytes)
}

/// A file's bytes, given either the bytes themselves or a path.
pub fn bytes_or_read(file: &super::Any) -> Result<Vec<u8>> {
    match file.as_bytes() {
        Some(bytes) => Ok(bytes.to_vec()),
        None => {
            let path = file.as_text().ok_or_else(|| file.mismatch("the file", "a path or a PackedByteArray"))?;
            read(&path).inspect(|_| crate::export::check_shipped(&path, [path.clone()]))
        }
    }
}

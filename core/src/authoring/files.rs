//! How the tools reach a project's files, since the core knows no file system.

use std::collections::BTreeMap;

use super::limits::NAME_BYTES;
use crate::base::{NamedBytes, Result};
use crate::refuse;

/// A project's files, lent for one call. Paths start at its root and use `/`.
pub trait Files {
    /// The bytes of a file; none if there is no file, or a folder, at that path.
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>>;

    /// The visible files below a folder that `wanted` accepts, named and ordered by their paths from it.
    /// None if there is no folder at that path.
    fn read_folder(&self, path: &str, wanted: &dyn Fn(&str) -> bool) -> Result<Option<Vec<NamedBytes>>>;

    /// A spelling that all paths to one place share, whatever links they go through.
    fn real_path(&self, path: &str) -> String {
        path.to_owned()
    }

    /// Writes a file whole or not at all, making its folders.
    fn write(&mut self, path: &str, bytes: &[u8]) -> Result<()>;

    /// Removes a file.
    fn remove(&mut self, path: &str) -> Result<()>;
}

/// Files by path, held in memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MemoryFiles(pub BTreeMap<String, Vec<u8>>);

impl Files for MemoryFiles {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.0.get(path).cloned())
    }

    fn read_folder(&self, path: &str, wanted: &dyn Fn(&str) -> bool) -> Result<Option<Vec<NamedBytes>>> {
        let prefix = join(path, "");
        let below: Vec<_> =
            self.0.iter().filter_map(|(name, bytes)| Some((name.strip_prefix(&prefix)?, bytes))).collect();
        let chosen =
            below.iter().filter(|(name, _)| wanted(name) && !name.split('/').any(|part| part.starts_with('.')));
        Ok((!below.is_empty()).then(|| chosen.map(|&(name, bytes)| NamedBytes::new(name, &bytes[..])).collect()))
    }

    fn write(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        self.0.insert(path.to_owned(), bytes.to_vec());
        Ok(())
    }

    fn remove(&mut self, path: &str) -> Result<()> {
        self.0.remove(path);
        Ok(())
    }
}

/// Leaves an equal file alone, since a new time stamp makes an engine import or compile it again.
pub(super) fn write_if_changed(files: &mut dyn Files, path: &str, bytes: &[u8]) -> Result<bool> {
    let differs = files.read(path)?.as_deref() != Some(bytes);
    if differs {
        files.write(path, bytes)?;
    }
    Ok(differs)
}

pub(super) fn join(folder: &str, name: &str) -> String {
    format!("{}/{name}", folder.trim_end_matches('/'))
}

/// The plain spelling of a path that Keel may write to, which is one inside the project.
pub(super) fn inside_project(path: &str) -> Result<String> {
    let parts: Vec<_> = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    let is_odd = |letter: char| letter == ':' || letter.is_control();
    if parts.is_empty() || parts.contains(&"..") || path.starts_with(['/', '\\']) || path.contains(is_odd) {
        refuse!(InvalidArgument, "{path:?} is not a path from the project's root to a place inside it");
    }
    Ok(parts.join("/"))
}

/// Refuses a name that could not be a file's on every system.
pub(super) fn check_name(name: &str) -> Result<()> {
    if name.len() > NAME_BYTES {
        refuse!(LimitExceeded, "the name of settings or of a generator has at most {NAME_BYTES} bytes");
    }
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || " _-.".contains(letter));
    if !is_plain || name.is_empty() || name.trim_matches([' ', '.']) != name {
        refuse!(InvalidArgument, "{name:?} cannot name a file: use letters, digits, `_`, `-` and inner spaces or dots");
    }
    Ok(())
}

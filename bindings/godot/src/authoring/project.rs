//! The project's folder as the core's tools see it, where paths have no `res://`.

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::{FileAccess, ProjectSettings};
use godot::obj::Singleton;
use keel_core::authoring::Files;
use keel_core::base::{NamedBytes, Result};
use keel_core::refuse;

use crate::bridge::files::{self, ROOT};

/// Whether an export leaves out the file or the folder at a `res://` path.
pub type LeavesOut = Rc<dyn Fn(&str) -> bool>;

/// An exported game has `project.binary` instead.
pub fn is_exported() -> bool {
    !FileAccess::file_exists("res://project.godot")
}

pub fn from_root(path: &str) -> &str {
    path.strip_prefix(ROOT).unwrap_or(path)
}

pub fn resource_path(path: &str) -> String {
    format!("{ROOT}{path}")
}

/// The project's files. One of them may be replaced by an editor's unsaved version.
pub struct Project {
    disk: keel_files::Project,
    edited: Option<NamedBytes>,
    has_read_edited: Cell<bool>,
    hides: LeavesOut,
    has_hidden: Cell<bool>,
}

impl Project {
    pub fn open() -> Result<Self> {
        if is_exported() {
            refuse!(WrongState, "this needs the project's folder, which an exported game does not have");
        }
        let disk = keel_files::Project::new(ProjectSettings::singleton().globalize_path(ROOT).to_string());
        Ok(Self {
            disk,
            edited: None,
            has_read_edited: Cell::new(false),
            hides: Rc::new(|_| false),
            has_hidden: Cell::new(false),
        })
    }

    pub fn showing(self, edited: Option<NamedBytes>) -> Self {
        Self { edited, ..self }
    }

    /// Leaves these files out of folder listings.
    pub fn hiding(self, hides: LeavesOut) -> Self {
        Self { hides, ..self }
    }

    /// Whether anything has been read that differs from the disk.
    pub fn has_hidden_any(&self) -> bool {
        self.has_hidden.get() || self.has_read_edited.get()
    }

    /// The edited file, if no read has used it.
    pub fn into_unread(self) -> Option<NamedBytes> {
        self.edited.filter(|_| !self.has_read_edited.get())
    }

    fn edited_bytes(&self, path: &str) -> Option<Vec<u8>> {
        let edited = self.edited.as_ref().filter(|edited| edited.name == path)?;
        self.has_read_edited.set(true);
        Some(edited.bytes.to_vec())
    }
}

fn plain(path: &str) -> Result<&str> {
    if path.starts_with(ROOT) {
        refuse!(InvalidArgument, "paths in settings start at the project: write `{}`, not `{path}`", from_root(path));
    }
    Ok(path)
}

impl Files for Project {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.edited_bytes(path).map_or_else(|| self.disk.read(plain(path)?), |bytes| Ok(Some(bytes)))
    }

    fn read_folder(&self, path: &str, wanted: &dyn Fn(&str) -> bool) -> Result<Option<Vec<NamedBytes>>> {
        let is_shown = |name: &str| {
            let is_hidden = (self.hides)(&files::normalize(&files::join(path, name)));
            self.has_hidden.update(|so_far| so_far || is_hidden);
            !is_hidden
        };
        let mut found = self.disk.read_folder(plain(path)?, &|name| wanted(name) && is_shown(name))?;
        for file in found.iter_mut().flatten() {
            if let Some(bytes) = self.edited_bytes(&format!("{path}/{}", file.name)) {
                *file = NamedBytes::new(file.name.clone(), bytes);
            }
        }
        Ok(found)
    }

    fn real_path(&self, path: &str) -> String {
        self.disk.real_path(path)
    }

    fn write(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        self.disk.write(path, bytes)
    }

    fn remove(&mut self, path: &str) -> Result<()> {
        self.disk.remove(path)
    }
}

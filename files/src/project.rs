//! A project's folder, as the authoring tools see it.

use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::PathBuf;

use keel_core::authoring::Files;
use keel_core::base::{NamedBytes, Result};

use crate::refusal;

/// The files below a project's root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Project {
    root: PathBuf,
}

impl Project {
    /// Touches nothing yet.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }
}

impl Files for Project {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let path = self.root.join(path);
        match std::fs::metadata(&path) {
            Ok(found) => found.is_file().then(|| crate::read(&path)).transpose(),
            Err(cause) if matches!(cause.kind(), NotFound | NotADirectory) => Ok(None),
            Err(cause) => Err(refusal("read", &path, cause)),
        }
    }

    fn read_folder(&self, path: &str, wanted: &dyn Fn(&str) -> bool) -> Result<Option<Vec<NamedBytes>>> {
        let path = self.root.join(path);
        path.is_dir().then(|| crate::read_folder(&path, wanted)).transpose()
    }

    fn real_path(&self, path: &str) -> String {
        crate::real_path(&self.root.join(path)).to_string_lossy().replace('\\', "/")
    }

    fn write(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        let path = self.root.join(path);
        // Version control such as Perforce marks a file that is not checked out, and a rename would not notice.
        if path.metadata().is_ok_and(|found| found.permissions().readonly()) {
            return Err(refusal("write", &path, "it is read-only"));
        }
        let folder = path.parent().unwrap_or(&self.root);
        std::fs::create_dir_all(folder).map_err(|cause| refusal("make the folder", folder, cause))?;
        crate::write_atomically(&path, bytes)
    }

    fn remove(&mut self, path: &str) -> Result<()> {
        let path = self.root.join(path);
        std::fs::remove_file(&path).map_err(|cause| refusal("remove", &path, cause))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use keel_core::base::ErrorKind;

    #[test]
    fn files_and_folders_are_told_apart_and_may_be_missing() {
        let root = tempfile::tempdir().unwrap();
        let mut project = Project::new(root.path());
        project.write("a/b/c.json", b"1").unwrap();
        assert_eq!(project.read("a/b/c.json").unwrap().unwrap(), b"1");
        assert_eq!(project.read_folder("a", &|_| true).unwrap().unwrap(), [NamedBytes::new("b/c.json", "1")]);
        assert_eq!(project.read_folder("a/b/c.json", &|_| true).unwrap(), None);
        assert_eq!(project.read("a/b/c.json/d").unwrap(), None);
        project.remove("a/b/c.json").unwrap();
        assert_eq!([project.read("a/b/c.json").unwrap(), project.read("a").unwrap()], [None, None]);
    }

    #[cfg(unix)]
    #[test]
    fn a_file_has_one_real_path_by_any_link_or_spelling() {
        let root = tempfile::tempdir().unwrap();
        let mut project = Project::new(root.path());
        project.write("a/b.json", b"1").unwrap();
        std::os::unix::fs::symlink("a", root.path().join("link")).unwrap();
        for name in ["b.json", "new/c.json"] {
            assert_eq!(project.real_path(&format!("link/../link/{name}")), project.real_path(&format!("a/{name}")));
        }
        assert_ne!(project.real_path("a/b.json"), project.real_path("a/c.json"));
    }

    #[test]
    fn a_read_only_file_is_left_alone() {
        let root = tempfile::tempdir().unwrap();
        let mut project = Project::new(root.path());
        project.write("locked.json", b"1").unwrap();
        let mut permissions = root.path().join("locked.json").metadata().unwrap().permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(root.path().join("locked.json"), permissions).unwrap();
        assert_eq!(project.write("locked.json", b"2").unwrap_err().kind(), ErrorKind::Io);
        assert_eq!(project.read("locked.json").unwrap().unwrap(), b"1");
    }
}

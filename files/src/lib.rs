//! The file system's side of Keel, for the layers above the core.

mod project;

use std::io::Write;
use std::path::Path;

use keel_core::base::{Error, NamedBytes, Result};
use keel_core::error;
use keel_core::map::Map;
pub use project::Project;
use walkdir::WalkDir;

fn refusal(verb: &str, path: &Path, cause: impl std::fmt::Display) -> Error {
    error!(Io, "cannot {verb} {}: {cause}", path.display())
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// The bytes of a file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|cause| refusal("read", path, cause))
}

/// The files below `folder` whose relative paths `wanted` accepts, in byte order of those paths.
/// Hidden files and folders are passed over.
pub fn read_folder(folder: &Path, wanted: impl Fn(&str) -> bool) -> Result<Vec<NamedBytes>> {
    std::fs::read_dir(folder).map_err(|cause| refusal("read the folder", folder, cause))?;
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| !is_hidden(entry.path())) {
        let name_of = |path: &Path| {
            let parts = path.strip_prefix(folder).unwrap_or(path).iter().map(|part| part.to_string_lossy());
            parts.collect::<Vec<_>>().join("/")
        };
        match entry {
            Ok(entry) if entry.file_type().is_file() && wanted(&name_of(entry.path())) => {
                files.push(NamedBytes::new(name_of(entry.path()), read(entry.path())?));
            }
            Ok(_) => {}
            // A link to nowhere, such as an editor's lock. Only one without an extension may have been a folder.
            Err(fault)
                if fault
                    .path()
                    .is_some_and(|it| is_hidden(it) || it.extension().is_some() && !wanted(&name_of(it))) => {}
            Err(fault) => return Err(refusal("read the folder", folder, fault)),
        }
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

/// A map's folder or its one file. Each file is named by its path, which editors turn into a link.
pub fn read_map(path: &Path) -> Result<Vec<NamedBytes>> {
    if !path.is_dir() {
        return Ok(vec![NamedBytes::new(path.to_string_lossy(), read(path)?)]);
    }
    let folder = path.to_string_lossy();
    let within = |file: NamedBytes| NamedBytes {
        name: format!("{}/{}", folder.trim_end_matches(['/', '\\']), file.name),
        ..file
    };
    Ok(read_folder(path, Map::reads_file)?.into_iter().map(within).collect())
}

/// Writes a file whole or not at all: after a crash it is the old one or the new one.
/// An existing file keeps its permissions, and a link goes on pointing at it. A pipe or a device is just written to.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        if path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            return std::fs::write(path, bytes);
        }
        let path = if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Opened by hand, since a temporary file would stay readable by its owner alone.
        let mut draft =
            tempfile::Builder::new().prefix(".keel").make_in(folder, |draft| std::fs::File::create_new(draft))?;
        draft.write_all(bytes)?;
        if let Some(old) = path.metadata().ok().filter(std::fs::Metadata::is_file) {
            // Some file systems, such as a phone's card, have no permissions to set.
            _ = draft.as_file().set_permissions(old.permissions());
        }
        draft.as_file().sync_all()?;
        draft.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|cause: std::io::Error| refusal("write", path, cause))
}

#[cfg(test)]
mod tests {
    use super::*;
    use keel_core::base::ErrorKind;

    #[test]
    fn a_folder_gives_its_wanted_visible_files_in_byte_order() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["b.json", "a/z.json", "B.json.meta", ".git/c.json", ".d.json", "C.json"] {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            write_atomically(&path, name.as_bytes()).unwrap();
        }
        let files = read_folder(folder.path(), |name| name.ends_with(".json")).unwrap();
        assert_eq!(files, ["C.json", "a/z.json", "b.json"].map(|name| NamedBytes::new(name, name)));
    }

    #[cfg(unix)]
    #[test]
    fn a_write_keeps_links_and_permissions() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
        write_atomically(&file, b"old").unwrap();
        std::fs::set_permissions(&file, PermissionsExt::from_mode(0o600)).unwrap();
        symlink(&file, &link).unwrap();
        write_atomically(&link, b"new").unwrap();
        assert!(link.is_symlink() && read(&file).unwrap() == b"new");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[cfg(unix)]
    #[test]
    fn only_a_link_to_nowhere_that_would_be_read_is_a_fault() {
        let folder = tempfile::tempdir().unwrap();
        let link = |name: &str| std::os::unix::fs::symlink("nowhere", folder.path().join(name)).unwrap();
        let read = || read_folder(folder.path(), |name| name.ends_with(".json"));
        ["notes.txt", ".#a.json"].into_iter().for_each(link);
        assert_eq!(read().unwrap(), []);
        link("a.json");
        assert!(read().unwrap_err().message().contains("a.json"));
    }

    #[cfg(unix)]
    #[test]
    fn a_pipe_is_written_to_and_not_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let pipe = folder.path().join("pipe");
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let reader = std::thread::spawn({
            let pipe = pipe.clone();
            move || read(&pipe).unwrap()
        });
        write_atomically(&pipe, b"through").unwrap();
        assert!(!pipe.is_file() && reader.join().unwrap() == b"through");
    }

    #[test]
    fn a_failed_write_names_the_file_and_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let taken = folder.path().join("taken");
        std::fs::create_dir(&taken).unwrap();
        let refusal = write_atomically(&taken, b"x").unwrap_err();
        assert!(refusal.kind() == ErrorKind::Io && refusal.message().contains("taken"));
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

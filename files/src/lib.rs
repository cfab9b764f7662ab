//! The file system's side of Keel, for the layers above the core.

mod atomic;
mod project;

use std::path::{Path, PathBuf};

pub use atomic::write_atomically;
use keel_core::base::{Error, NamedBytes, Result};
use keel_core::error;
use keel_core::knowledge::order_mods;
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
            // Skip a dangling link, such as an editor's lock file, unless it has no extension and so may have been a
            // folder.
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

/// The paths of the mods in a folder, in the order that they are added. A folder that is not there holds none.
pub fn list_mods(folder: &Path) -> Result<Vec<PathBuf>> {
    let list = || {
        let entries = std::fs::read_dir(folder)?.collect::<std::io::Result<Vec<_>>>()?;
        let mods = entries.iter().filter(|entry| entry.path().is_dir());
        Ok(mods.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect())
    };
    match list() {
        Ok(names) => Ok(order_mods(names).iter().map(|name| folder.join(name)).collect()),
        Err::<_, std::io::Error>(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(cause) => Err(refusal("read the folder", folder, cause)),
    }
}

/// The one spelling of a path, with links followed, whether or not its last parts exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let below_parent = || {
        let parent = path.parent()?;
        Some(real_path(if parent.as_os_str().is_empty() { Path::new(".") } else { parent }).join(path.file_name()?))
    };
    path.canonicalize()
        .ok()
        .or_else(|| path.file_name().and_then(|_| below_parent()))
        .unwrap_or_else(|| path.to_owned())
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

/// A steady clock for timing rules, since the core reads none itself.
pub fn nanoseconds() -> u64 {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed().as_nanos() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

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
    fn only_a_link_to_nowhere_that_would_be_read_is_a_fault() {
        let folder = tempfile::tempdir().unwrap();
        let link = |name: &str| std::os::unix::fs::symlink("nowhere", folder.path().join(name)).unwrap();
        let read = || read_folder(folder.path(), |name| name.ends_with(".json"));
        ["notes.txt", ".#a.json"].into_iter().for_each(link);
        assert_eq!(read().unwrap(), []);
        link("a.json");
        assert!(read().unwrap_err().message().contains("a.json"));
    }
}

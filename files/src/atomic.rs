//! Writes that leave a file whole, by way of a temporary file that is renamed over it.
//!
//! A writer locks its temporary file. One that nobody has locked was left by a killed process, and the next write
//! to that folder removes it.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use keel_core::base::Result;

use crate::refusal;

const PREFIX: &str = ".keel-";
const RANDOM_LETTERS: usize = 10;
const SUFFIX: &str = ".tmp";

/// Where files cannot be locked, a temporary file this old counts as abandoned.
const LONGEST_WRITE: Duration = Duration::from_secs(600);
/// How often a write starts again because another writer removed its temporary file while it was not locked.
const RETRIES: u32 = 20;

/// Writes a file whole or not at all: after a crash it is the old one or the new one.
/// An existing file keeps its permissions, and a link goes on pointing at it. A pipe or a device is just written to.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        if path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
            return fs::write(path, bytes);
        }
        let path = if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        remove_abandoned(folder);
        for _ in 0..RETRIES {
            match replace(folder, &path, bytes) {
                Err(fault) if fault.kind() == io::ErrorKind::NotFound && folder.is_dir() => {}
                outcome => return outcome,
            }
        }
        replace(folder, &path, bytes)
    };
    write().map_err(|cause| refusal("write", path, cause))
}

fn replace(folder: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut names = tempfile::Builder::new();
    names.prefix(PREFIX).rand_bytes(RANDOM_LETTERS).suffix(SUFFIX);
    // Opened by hand, since tempfile's own would stay readable by its owner alone.
    let (mut file, mut temporary) = names.make_in(folder, |name| File::create_new(name))?.into_parts();
    // Some file systems, such as a phone's card, have neither locks nor permissions.
    _ = file.lock();
    if let Some(old) = path.metadata().ok().filter(fs::Metadata::is_file) {
        _ = file.set_permissions(old.permissions());
    }
    file.write_all(bytes)?;
    file.sync_all()?;
    if cfg!(windows) {
        // On Windows, a lock would keep readers out of the renamed file.
        _ = file.unlock();
    }
    // Unlike tempfile's `persist`, this takes Windows paths of 260 characters or more.
    fs::rename(&temporary, path)?;
    temporary.disable_cleanup(true);
    Ok(())
}

/// A failure here is no reason to lose the write, so none is reported.
fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_ours = entry.file_name().to_str().is_some_and(is_temporary);
        if is_ours
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::open(entry.path())
            && is_abandoned(&file)
        {
            _ = fs::remove_file(entry.path());
        }
    }
}

fn is_temporary(name: &str) -> bool {
    let random = name.strip_prefix(PREFIX).and_then(|rest| rest.strip_suffix(SUFFIX));
    random.is_some_and(|random| random.len() == RANDOM_LETTERS && random.bytes().all(|it| it.is_ascii_alphanumeric()))
}

fn is_abandoned(file: &File) -> bool {
    match file.try_lock_shared() {
        Ok(()) => true,
        Err(TryLockError::WouldBlock) => false,
        Err(TryLockError::Error(_)) => {
            let written = file.metadata().and_then(|found| found.modified());
            written.is_ok_and(|written| written.elapsed().is_ok_and(|age| age > LONGEST_WRITE))
        }
    }
}

#[cfg(test)]
mod tests {
    use keel_core::base::ErrorKind;

    use super::*;
    use crate::read;

    fn names_in(folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    #[test]
    fn a_write_removes_only_the_temporary_files_that_nobody_holds() {
        let folder = tempfile::tempdir().unwrap();
        let kept = [".keel-inProgress.tmp", ".keel-notes.tmp", ".keelignore", "save"];
        for name in kept.into_iter().chain([".keel-0123456789.tmp"]) {
            fs::write(folder.path().join(name), "old").unwrap();
        }
        let held = File::open(folder.path().join(kept[0])).unwrap();
        held.lock().unwrap();
        write_atomically(&folder.path().join("save"), b"new").unwrap();
        assert_eq!(names_in(folder.path()), kept);
    }

    #[cfg(unix)]
    #[test]
    fn a_killed_write_keeps_the_old_file_and_the_next_cleans_up() {
        if let Some(path) = std::env::var_os("KEEL_TEST_KILLED_WRITE") {
            return write_atomically(path.as_ref(), &[0; 1 << 20]).unwrap();
        }
        let folder = tempfile::tempdir().unwrap();
        let save = folder.path().join("save");
        write_atomically(&save, b"old").unwrap();
        // The system kills a process that writes past its limit on file size.
        let mut writer = std::process::Command::new("sh");
        writer
            .args(["-c", "ulimit -c 0; ulimit -f 8; exec \"$0\" a_killed_write"])
            .arg(std::env::current_exe().unwrap());
        assert_eq!(writer.env("KEEL_TEST_KILLED_WRITE", &save).output().unwrap().status.code(), None);
        assert_eq!((names_in(folder.path()).len(), read(&save).unwrap()), (2, b"old".to_vec()));
        write_atomically(&folder.path().join("other"), b"new").unwrap();
        assert_eq!(names_in(folder.path()), ["other", "save"]);
    }

    #[test]
    fn writers_in_one_folder_do_not_disturb_each_other() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["a", "b", "c", "d"];
        std::thread::scope(|scope| {
            for path in names.map(|name| folder.path().join(name)) {
                scope.spawn(move || {
                    for round in 0..25 {
                        write_atomically(&path, &[round; 100]).unwrap();
                        assert_eq!(read(&path).unwrap(), [round; 100]);
                    }
                });
            }
        });
        assert_eq!(names_in(folder.path()), names);
    }

    #[test]
    fn a_path_may_be_longer_than_the_old_limit_of_windows() {
        let folder = tempfile::tempdir().unwrap();
        let deep = folder.path().join("a".repeat(150)).join("b".repeat(150));
        fs::create_dir_all(&deep).unwrap();
        for bytes in [b"old", b"new"] {
            write_atomically(&deep.join("save"), bytes).unwrap();
            assert_eq!(read(&deep.join("save")).unwrap(), bytes);
        }
        assert_eq!(names_in(&deep), ["save"]);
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

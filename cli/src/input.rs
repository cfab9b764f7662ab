//! The files and folders that the command line names.

use std::path::Path;

use keel_core::base::Result;
use keel_core::refuse;

/// A path that leads nowhere is bad usage, whereas one that cannot be read is bad data.
pub fn existing(path: &Path) -> Result<&Path> {
    if matches!(path.try_exists(), Ok(false)) {
        refuse!(NotFound, "there is no file or folder {}", path.display());
    }
    Ok(path)
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    keel_files::read(existing(path)?)
}

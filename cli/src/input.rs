//! The files and folders that the command line names.

use std::path::Path;

use keel_core::base::Result;
use keel_core::refuse;

/// Refuses a missing path as bad usage (exit status 2). A path that exists but cannot be read is bad data (1).
pub fn existing(path: &Path) -> Result<&Path> {
    if matches!(path.try_exists(), Ok(false)) {
        refuse!(NotFound, "there is no file or folder {}", path.display());
    }
    Ok(path)
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    keel_files::read(existing(path)?)
}

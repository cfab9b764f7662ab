//! What each release has promised, as stored under `tests/released`. Each suite holds a build to its own part.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::{csharp, godot, native};

const RELEASES: &str = "tests/released";
/// The file that marks a folder's version as released.
const SEAL: &str = "SEALED";
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION_MAJOR"), ".", env!("CARGO_PKG_VERSION_MINOR"));

/// Each release's folder.
pub fn folders() -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(RELEASES)?.map(|entry| Ok(entry?.path()));
    let mut folders = entries.collect::<Result<Vec<_>>>()?;
    folders.retain(|path| path.is_dir());
    folders.sort();
    ensure!(!folders.is_empty(), "{RELEASES} holds no release");
    Ok(folders)
}

/// Stores what this build offers, writes and prints, beside the clients of its version.
pub fn store() -> Result<()> {
    let folder = Path::new(RELEASES).join(VERSION);
    ensure!(folder.is_dir(), "copy the last release's folder to {} first, without {SEAL}", folder.display());
    let seal = folder.join(SEAL);
    ensure!(!seal.exists(), "{VERSION} is released, as {} says, and what it promised stays", seal.display());
    native::released::store(&folder).context("storing the C side")?;
    csharp::store(&folder).context("storing the C# side")?;
    godot::store(&folder).context("storing the Godot side")?;
    println!("Stored {}.", folder.display());
    Ok(())
}

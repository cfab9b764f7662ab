//! What each release has promised, as stored under `tests/released`. Each suite holds a build to its own part.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::Run;
use crate::{csharp, godot, native};

const RELEASES: &str = "tests/released";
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
    ensure!(folder.is_dir(), "copy the last release's folder to {} first", folder.display());
    let tags = Command::new("git").args(["tag", "--list", &format!("v{VERSION}.*")]).read()?;
    ensure!(tags.is_empty(), "{VERSION} has a tag, so it is released, and what it promised stays");
    native::released::store(&folder).context("storing the C side")?;
    csharp::store(&folder).context("storing the C# side")?;
    godot::store(&folder).context("storing the Godot side")?;
    println!("Stored {}.", folder.display());
    Ok(())
}

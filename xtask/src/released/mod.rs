//! What each release has promised, as stored under `tests/released`. Each suite holds a build to its own part.

mod breaks;
mod changelog;
mod hold;
mod seal;

pub use hold::{Mode, Output, Report, hold};

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::native::Library;
use crate::{csharp, godot, native};

const RELEASES: &str = "tests/released";
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION_MAJOR"), ".", env!("CARGO_PKG_VERSION_MINOR"));

/// The clients that one suite runs.
#[derive(Clone, Copy, ValueEnum)]
pub enum Clients {
    /// C, C++ and the command
    C,
    Csharp,
    Godot,
}

/// Each release's folder, oldest first.
pub fn folders() -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(RELEASES)?.map(|entry| Ok(entry?.path()));
    let mut folders = entries.collect::<Result<Vec<_>>>()?;
    folders.retain(|path| path.is_dir());
    // By number, so that 0.10 follows 0.9.
    let numbers = |name: &str| name.split('.').map(|part| part.parse().unwrap_or(0)).collect::<Vec<u32>>();
    folders.sort_by_key(|folder| numbers(&folder.file_name().unwrap_or_default().to_string_lossy()));
    ensure!(!folders.is_empty(), "{RELEASES} holds no release");
    Ok(folders)
}

/// Runs the releases' clients without the rest of their suites.
pub fn run(only: Option<Clients>, mode: &Mode) -> Result<()> {
    for clients in only.as_ref().map_or(Clients::value_variants(), std::slice::from_ref) {
        match clients {
            // A debug build is quicker, and the suite holds the optimised one to the same outputs.
            Clients::C => native::released::test(&Library::with_fault_injection()?, mode)?,
            Clients::Csharp => csharp::run_released(mode)?,
            Clients::Godot => godot::run_released(mode)?,
        }
    }
    Ok(())
}

/// Stores what this build offers, writes and prints, beside the clients of its version.
pub fn store() -> Result<()> {
    let folder = unsealed_folder()?;
    native::released::store(&folder).context("storing the C side")?;
    csharp::store(&folder).context("storing the C# side")?;
    godot::store(&folder).context("storing the Godot side")?;
    println!("Stored {}.", folder.display());
    Ok(())
}

/// Marks this version as released, so that its files can no longer change.
pub fn seal() -> Result<()> {
    let checksum = seal::write(&unsealed_folder()?)?;
    println!("Add (\"{VERSION}\", {checksum:#018x}) to PINNED in xtask/src/released/seal.rs.");
    Ok(())
}

fn unsealed_folder() -> Result<PathBuf> {
    let folder = Path::new(RELEASES).join(VERSION);
    ensure!(folder.is_dir(), "write this version's clients and their inputs in {} first", folder.display());
    let seal = folder.join(seal::FILE);
    ensure!(!seal.exists(), "{VERSION} is released, as {} says, and what it promised stays", seal.display());
    Ok(folder)
}

/// Fails if a sealed file has changed, or a declared break has no line in the changelog. It builds nothing.
fn check_files(root: &Path) -> Result<()> {
    seal::check_all(&root.join(RELEASES))?;
    let changelog = std::fs::read_to_string(root.join(changelog::FILE))?;
    for entry in std::fs::read_dir(root.join(RELEASES))? {
        let release = entry?;
        for declared in breaks::read_all(&release.path())? {
            changelog::find(&changelog, &release.file_name().to_string_lossy(), &declared.changelog)
                .with_context(|| format!("in {}", breaks::path(&release.path(), &declared.file).display()))?;
        }
    }
    Ok(())
}

/// Every file below a folder, by its path from there with `/` between folders, sorted.
fn names_below(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            names.push(entry.path().strip_prefix(folder)?.to_string_lossy().replace('\\', "/"));
        }
    }
    Ok(names)
}

#[cfg(test)]
mod tests {
    #[test]
    fn sealed_files_are_unchanged_and_their_breaks_are_in_the_changelog() {
        super::check_files(&crate::shell::root()).unwrap();
    }
}

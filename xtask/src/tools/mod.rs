//! Finds the programs that chores need, and installs those that are missing.
//!
//! A variable comes first, then PATH, then a copy in the user's cache.

mod conda;
mod debian;
mod godot;
mod linters;
mod python;
mod rust;
mod wine;

pub use conda::{dotnet, dotnet_for_windows, has_conda, mono, npm, sysroot};
pub use debian::system;
pub use godot::{godot, godot_template};
pub use linters::{Linter, rust_linter};
pub use rust::Rust;
pub use wine::wine;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

/// The program that `variable` names, or else `name` on PATH if `suits` accepts it.
fn find(variable: &str, name: &str, suits: impl Fn(&mut Command) -> bool) -> Option<PathBuf> {
    std::env::var_os(variable)
        .map(PathBuf::from)
        .or_else(|| on_path(name).filter(|path| suits(&mut Command::new(path))))
}

fn on_path(name: &str) -> Option<PathBuf> {
    let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(&file)).find(|path| path.is_file())
}

/// What a program prints, or nothing if it does not run.
fn printed(command: &mut Command) -> String {
    command.output().map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default()
}

/// A folder in the user's cache, which `install` fills the first time.
fn cached(name: &str, install: impl FnOnce(&PathBuf) -> Result<()>) -> Result<PathBuf> {
    let cache =
        std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let cache = cache.context("there is no home folder to install tools in")?.join("keel");
    let (folder, finished) = (cache.join(name), cache.join(format!("{name}.installed")));
    std::fs::create_dir_all(&cache)?;
    let lock = std::fs::File::create(cache.join(format!("{name}.lock")))?;
    lock.lock()?;
    if !(finished.exists() && folder.exists()) {
        eprintln!("Installing {name} in {}", folder.display());
        if folder.exists() {
            std::fs::remove_dir_all(&folder)?;
        }
        install(&folder)?;
        std::fs::write(finished, "")?;
    }
    Ok(folder)
}

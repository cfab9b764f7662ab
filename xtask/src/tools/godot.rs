//! Godot 4 from Debian testing, unpacked beside the system's own packages and not over them.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::debian::{apt_get, lock_apt};
use super::{cached, find, printed, system};
use crate::shell::{Run, files};

const EDITOR: &str = "godot";
const TEMPLATE: &str = "godot-template-release";

/// The editor, version 4.3 or later.
pub fn godot() -> Result<PathBuf> {
    program("KEEL_GODOT", EDITOR)
}

/// The release export template for this machine.
pub fn godot_template() -> Result<PathBuf> {
    program("KEEL_GODOT_TEMPLATE", TEMPLATE)
}

fn program(variable: &str, name: &str) -> Result<PathBuf> {
    let is_recent = |godot: &mut Command| {
        let version = printed(godot.args(["--headless", "--version"]));
        version
            .strip_prefix("4.")
            .and_then(|rest| rest.split('.').next()?.parse::<u32>().ok())
            .is_some_and(|minor| minor >= 3)
    };
    if let Some(found) = find(variable, name, is_recent) {
        return Ok(found);
    }
    let folder = cached("godot", |folder| install(folder));
    Ok(folder.with_context(|| format!("install Godot 4.3 or later, and name its {name} in {variable}"))?.join(name))
}

fn install(folder: &Path) -> Result<()> {
    let patchelf = system("patchelf", "patchelf")?;
    let (downloads, tree) = (folder.join("downloads"), folder.join("tree"));
    for package in download(&downloads)? {
        Command::new("dpkg-deb").arg("--extract").arg(package).arg(&tree).run()?;
    }
    std::fs::remove_dir_all(downloads)?;

    // The programs need the newer C library that came with them. An exported game finds its pack
    // by its own path, so they are patched to use that library, not started through its loader.
    let libraries = tree.join(format!("usr/lib/{}-linux-gnu", std::env::consts::ARCH));
    let entries: Vec<_> = std::fs::read_dir(&libraries)?.collect::<Result<_, _>>()?;
    let named = |start: &'static str| {
        entries
            .iter()
            .filter(move |entry| entry.file_name().to_string_lossy().starts_with(start))
            .map(|entry| entry.path())
    };
    let loader = named("ld-linux").next().context("the packages hold no dynamic loader")?;
    // PulseAudio's own search path would hide the one set here.
    for library in named("libpulse").filter(|path| path.to_string_lossy().ends_with(".so.0")) {
        Command::new(&patchelf).arg("--remove-rpath").arg(library).run()?;
    }
    let search_path = std::env::join_paths([libraries.clone(), libraries.join("pulseaudio")])?;
    for name in [EDITOR, TEMPLATE] {
        let patched = folder.join(name);
        std::fs::copy(tree.join("usr/bin").join(name), &patched)?;
        let mut patch = Command::new(&patchelf);
        patch
            .arg("--set-interpreter")
            .arg(&loader)
            .args(["--force-rpath", "--set-rpath"])
            .arg(&search_path)
            .arg(patched)
            .run()?;
    }
    Ok(())
}

/// Downloads the two packages and all that they depend on, by an apt that believes nothing is installed.
fn download(folder: &Path) -> Result<Vec<PathBuf>> {
    let _only_apt = lock_apt();
    apt_get().arg("update").run()?;
    let mirrors =
        apt_get().args(["indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian"]).read()?;
    let mirror = mirrors.lines().next().context("apt knows no Debian mirror")?;
    for part in ["lists/partial", "cache/archives/partial", "no-parts"] {
        std::fs::create_dir_all(folder.join(part))?;
    }
    let source = format!("deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] {mirror} forky main\n");
    std::fs::write(folder.join("sources.list"), source)?;
    std::fs::write(folder.join("status"), "")?;
    let places = [
        ("Etc::sourcelist", "sources.list"),
        ("Etc::sourceparts", "no-parts"),
        ("State::lists", "lists"),
        ("State::status", "status"),
        ("Cache", "cache"),
    ];
    let options = places.map(|(option, place)| format!("-oDir::{option}={}", folder.join(place).display()));
    apt_get().args(&options).arg("update").run()?;
    apt_get().args(&options).args(["install", "--download-only", "--no-install-recommends", EDITOR, TEMPLATE]).run()?;
    files(folder.join("cache/archives"), &["deb"])
}

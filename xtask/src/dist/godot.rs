//! The addon's zip, which unpacks into a project's root.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{Build, VERSION, archive, binaries, notices};
use crate::godot::{copy_addon, library_folder};
use crate::platform::System;
use crate::shell::scratch;

pub fn pack(builds: &[&Build], folder: &Path) -> Result<PathBuf> {
    let staging = scratch("staging/godot")?;
    let addon = copy_addon(&staging)?;
    notices::write(builds, &addon.join(notices::FILE))?;
    let manifest = std::fs::read_to_string(addon.join("keel.gdextension"))?;
    for build in builds {
        let path = format!("{}/{}", library_folder(build.platform), build.main_file());
        ensure!(manifest.contains(&format!("\"{path}\"")), "keel.gdextension does not list {path}");
        build.copy_to(&build.main_file(), &addon.join(library_folder(build.platform)))?;
    }
    // A macOS export is universal, and keeps its libraries in one folder, so they must be one file.
    let macs: Vec<_> = builds.iter().filter(|build| build.platform.system == System::MacOs).collect();
    if let [first, _, ..] = macs[..] {
        let slices = macs.iter().map(|build| std::fs::read(build.main_path())).collect::<Result<Vec<_>, _>>()?;
        let path = addon.join(library_folder(first.platform)).join(first.main_file());
        std::fs::write(path, binaries::universal(&slices)?)?;
    }
    archive::zip(&staging, folder.join(format!("keel-godot-{VERSION}.zip")))
}

//! Imitates how Godot starts an extension on Android: loaded on one thread, and run on another.

use std::process::Command;

use anyhow::{Result, ensure};

use super::log::Watch;
use super::project::{Project, entry_symbol, library};
use crate::platform::Platform;
use crate::shell::Run;

/// Builds an entry point that loads the project's library in that way, and runs the cases through it.
pub fn run_cases(project: &Project, filter: &str) -> Result<String> {
    let mut compile = Command::new(Platform::host()?.tool("gcc")?);
    compile.args(["-std=c99", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-pthread"]);
    compile
        .arg("tests/native/godot_android.c")
        .arg(library()?)
        .arg("-o")
        .arg(project.folder.join("android.so"))
        .run()?;

    let path = "addons/keel/keel.gdextension";
    let own = std::fs::read_to_string(project.folder.join(path))?;
    let configuration = own.split("[libraries]").next().unwrap_or_default().replace(&entry_symbol()?, "android_start");
    project.write(path, format!("{configuration}[libraries]\nlinux = \"res://android.so\"\n"))?;
    let log = project.headless()?.args(["--fixed-fps", "60", "--", filter]).succeeds(120, "PASSED")?;
    ensure!(log.contains("Loaded on another thread"), "{log}\nthe library was started in the usual way");
    Ok(log)
}

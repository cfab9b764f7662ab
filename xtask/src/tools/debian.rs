use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::on_path;
use crate::shell::Run;

/// A program on PATH, installed from the named Debian packages if it is not there.
pub fn system(program: &str, packages: &str) -> Result<PathBuf> {
    if on_path(program).is_none() {
        let install = || {
            apt_get().arg("update").run()?;
            apt_get().args(["install", "--no-install-recommends"]).args(packages.split(' ')).run()
        };
        install().with_context(|| format!("`{program}` is missing and could not be installed; install {packages}"))?;
    }
    on_path(program).with_context(|| format!("installing {packages} did not put `{program}` on PATH"))
}

pub(super) fn apt_get() -> Command {
    let mut command = Command::new("apt-get");
    command.args(["--yes", "-qq"]).env("DEBIAN_FRONTEND", "noninteractive");
    command
}

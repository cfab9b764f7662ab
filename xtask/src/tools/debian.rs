use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};

use super::on_path;
use crate::shell::Run;

/// A program on PATH, installed from the named Debian packages if it is not there.
pub fn system(program: &str, packages: &str) -> Result<PathBuf> {
    if on_path(program).is_none() {
        let install = || {
            let _only_apt = lock_apt();
            apt_get().arg("update").run()?;
            apt_get().args(["install", "--no-install-recommends"]).args(packages.split(' ')).run()
        };
        install().with_context(|| format!("`{program}` is missing and could not be installed; install {packages}"))?;
    }
    on_path(program).with_context(|| format!("installing {packages} did not put `{program}` on PATH"))
}

/// apt refuses to run twice at once, and jobs may miss their tools at the same time.
pub(super) fn lock_apt() -> MutexGuard<'static, ()> {
    static APT: Mutex<()> = Mutex::new(());
    APT.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn apt_get() -> Command {
    let mut command = Command::new("apt-get");
    command.args(["--yes", "-qq"]).env("DEBIAN_FRONTEND", "noninteractive");
    command
}

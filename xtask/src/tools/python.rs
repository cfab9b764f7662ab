use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::{cached, system};
use crate::shell::Run;

/// An environment that holds one version of a Python package.
pub(super) fn python_environment(package: &str, version: &str) -> Result<PathBuf> {
    cached(&format!("{package}-{version}"), |folder| {
        let made = Command::new(system("python3", "python3 python3-venv")?).args(["-m", "venv"]).arg(folder).run();
        made.with_context(|| format!("install python3-venv, or put {package} {version} on PATH"))?;
        Command::new(folder.join("bin/pip"))
            .args(["install", "--quiet", "--disable-pip-version-check", &format!("{package}=={version}")])
            .run()
    })
}

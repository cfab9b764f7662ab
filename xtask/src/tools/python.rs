use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::{cached, on_path, system};
use crate::shell::Run;

/// A program on PATH, or else from a Python package, such as `gdtoolkit==4.5.0`, in an environment of its own.
pub fn python_tool(program: &str, requirement: &str) -> Result<PathBuf> {
    if let Some(found) = on_path(program) {
        return Ok(found);
    }
    let folder = cached(&requirement.replace("==", "-"), |folder| {
        Command::new(system("python3", "python3 python3-venv")?).args(["-m", "venv"]).arg(folder).run()?;
        Command::new(folder.join("bin/pip"))
            .args(["install", "--quiet", "--disable-pip-version-check", requirement])
            .run()
    })?;
    Ok(folder.join("bin").join(program))
}

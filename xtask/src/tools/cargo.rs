use std::path::PathBuf;

use anyhow::Result;

use super::{cached, on_path};
use crate::shell::{Run, cargo};

/// A program on PATH, or else built from the crate of its name.
pub fn cargo_tool(program: &str, version: &str) -> Result<PathBuf> {
    if let Some(found) = on_path(program) {
        return Ok(found);
    }
    let folder = cached(&format!("{program}-{version}"), |folder| {
        cargo(&format!("install --locked --debug --quiet {program}@{version} --root")).arg(folder).run()
    })?;
    Ok(folder.join("bin").join(program))
}

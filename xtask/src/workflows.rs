//! The check of the GitHub workflows.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell::{Run, files};
use crate::tools;

pub fn lint() -> Result<()> {
    let workflows = files(".github/workflows", &["yml"])?;
    ensure!(!workflows.is_empty(), "there is no workflow");
    let (actionlint, shellcheck) = tools::actionlint()?;
    Command::new(actionlint).arg("-shellcheck").arg(shellcheck).args(workflows).run()
}

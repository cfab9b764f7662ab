//! The check of the GitHub workflows.

use anyhow::{Result, ensure};

use crate::shell::{Run, files};
use crate::tools::Linter;

pub fn lint() -> Result<()> {
    let workflows = files(".github/workflows", &["yml"])?;
    ensure!(!workflows.is_empty(), "there is no workflow");
    // Without the second option it would hand Python steps to whichever pyflakes is on PATH.
    Linter::Actionlint
        .command()?
        .arg("-shellcheck")
        .arg(Linter::Shellcheck.path()?)
        .arg("-pyflakes=")
        .args(workflows)
        .run()
}

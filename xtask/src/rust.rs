//! The Rust suite.

use anyhow::Result;

use crate::shell::{DEBUG_SELECTION, Run, cargo};
use crate::tools::rust_linter;
use crate::{docs, generate, workflows};

pub fn test() -> Result<()> {
    rust_linter("fmt", "--all --check")?.run()?;
    rust_linter("clippy", "--locked --workspace --all-targets --all-features -- --deny warnings")?.run()?;
    generate::check()?;
    docs::check_links()?;
    workflows::lint()?;
    cargo(&format!("test {DEBUG_SELECTION} --no-fail-fast")).run()
}

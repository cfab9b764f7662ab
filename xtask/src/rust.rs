//! The Rust suite.

use anyhow::Result;

use crate::shell::{Run, cargo};
use crate::tools::rust_linter;
use crate::{docs, generate, workflows};

pub fn test() -> Result<()> {
    rust_linter("fmt", "--all --check")?.run()?;
    rust_linter("clippy", "--locked --workspace --all-targets --all-features -- --deny warnings")?.run()?;
    generate::check()?;
    docs::check_links()?;
    workflows::lint()?;
    cargo("test --locked --quiet --no-fail-fast --workspace --exclude keel-godot --exclude keel-bench").run()
}

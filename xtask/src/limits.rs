//! Tries every limit in a release build, each test in a process of its own with memory and time capped.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell::{Run, test_program};
use crate::tools;

const MOST_BYTES: u64 = 7 << 30;
const MOST_PROCESSOR_SECONDS: u32 = 60;
/// For a test that waits forever without using the processor.
const MOST_SECONDS: u32 = 600;
const MOST_SECONDS_TO_REFUSE: u32 = 10;

/// Runs the tests whose names contain `only`, and prints what each took.
pub fn run(only: &str) -> Result<()> {
    let program = test_program("--locked --release --package keel-ffi --test limits")?;
    let listed = Command::new(&program).args(["--list", only]).read()?;
    let names: Vec<_> = listed.lines().filter_map(|line| line.strip_suffix(": test")).collect();
    ensure!(!names.is_empty(), "no test of a limit has `{only}` in its name");
    let (time, prlimit) = (tools::system("time", "time")?, tools::system("prlimit", "util-linux")?);
    let mut failed = Vec::new();
    for name in names {
        let outcome = Command::new(&time)
            .args(["--format", &format!("%U s user, %S s system, %M KiB: {name}")])
            .args(["timeout", &MOST_SECONDS.to_string()])
            .arg(&prlimit)
            .args([format!("--as={MOST_BYTES}"), format!("--cpu={MOST_PROCESSOR_SECONDS}")])
            .arg(&program)
            .args(["--include-ignored", "--exact", name])
            .env("KEEL_REFUSAL_SECONDS", MOST_SECONDS_TO_REFUSE.to_string())
            .read();
        if let Err(cause) = outcome {
            eprintln!("{cause}");
            failed.push(name);
        }
    }
    ensure!(failed.is_empty(), "these failed, or passed a cap: {}", failed.join(", "));
    Ok(())
}

//! Runs the fuzzers of `fuzz/`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{Run, target};
use crate::tools;

/// Fuzzes one target, or each in turn, and stops at the first fault. The corpora stay for the next run.
pub fn run(only: Option<&str>, minutes: u32) -> Result<()> {
    let cargo_fuzz = tools::cargo_tool("cargo-fuzz", "0.13.2")?;
    let listed = Command::new(&cargo_fuzz).arg("list").read()?;
    let all: Vec<_> = listed.lines().collect();
    let chosen: Vec<_> = all.iter().filter(|&&name| only.is_none_or(|only| only == name)).collect();
    ensure!(!chosen.is_empty(), "there is no such target; there are {}", all.join(", "));
    for name in chosen {
        let (corpus, faults) = (folder("corpus", name)?, folder("faults", name)?);
        Command::new(&cargo_fuzz)
            // Sanitizers need a nightly compiler, and tracing comparisons halves the speed. Overflow checks are on.
            .args([
                "run",
                "--sanitizer=none",
                "--no-trace-compares",
                "--codegen-units=16",
                "--features=fuzzers",
                "--target-dir",
            ])
            .arg(target().join("fuzz"))
            .arg(name)
            .arg(&corpus)
            .args(["--", "-timeout=20", "-rss_limit_mb=3072", "-max_len=16384", "-print_final_stats=1"])
            .arg(format!("-max_total_time={}", u64::from(minutes) * 60))
            .arg(format!("-artifact_prefix={}/", faults.display()))
            .env("KEEL_FUZZ_CORPUS", &corpus)
            .env("CARGO_INCREMENTAL", "1")
            .run()
            .with_context(|| format!("fuzzing {name} failed; an input that caused it is in {}", faults.display()))?;
    }
    Ok(())
}

fn folder(kind: &str, name: &str) -> Result<PathBuf> {
    let folder = target().join("fuzz").join(kind).join(name);
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

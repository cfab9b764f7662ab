//! Runs the fuzzers of `fuzz/` under AddressSanitizer.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::instrumented::Instrumented;
use crate::shell::{Run, target};

/// Fuzzes one target, or each in turn up to its first fault. The corpora stay for the next run.
pub fn run(only: Option<&str>, seconds: u32) -> Result<()> {
    let build = Instrumented::build()?;
    let listed = build.fuzzer().env_remove("KEEL_FUZZ_TARGET").read()?;
    let all: Vec<_> = listed.lines().collect();
    let chosen: Vec<_> = all.iter().filter(|&&name| only.is_none_or(|only| only == name)).collect();
    ensure!(!chosen.is_empty(), "there is no such target; there are {}", all.join(", "));
    let mut failures = Vec::new();
    for name in chosen {
        println!("Fuzzing {name} for {seconds} s.");
        let (corpus, faults) = (folder("corpus", name)?, folder("faults", name)?);
        let outcome = build
            .fuzzer()
            .arg(&corpus)
            .args(["-timeout=60", "-rss_limit_mb=3072", "-max_len=16384", "-verbosity=0", "-print_final_stats=1"])
            // Naming each newly covered function takes longer than a short run has.
            .arg("-print_funcs=0")
            .arg(format!("-max_total_time={seconds}"))
            .arg(format!("-artifact_prefix={}/", faults.display()))
            .env("KEEL_FUZZ_TARGET", name)
            .env("KEEL_FUZZ_CORPUS", &corpus)
            .run();
        failures.extend(outcome.err().map(|_| format!("{name} failed; its input is in {}", faults.display())));
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

fn folder(kind: &str, name: &str) -> Result<PathBuf> {
    let folder = target().join("fuzz").join(kind).join(name);
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

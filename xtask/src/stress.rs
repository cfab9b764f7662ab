//! The slow suite of sanitizers, fuzzers, limits and long games.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::instrumented::Instrumented;
use crate::native::{self, Linking, expect_final_hash};
use crate::shell::{Run, files, scratch, test_program};
use crate::steps::{self, NamedCheck};
use crate::{fuzz, limits, soak};

const SECONDS_FOR_EACH_FUZZER: u32 = 60;

const STEPS: [NamedCheck; 5] = [
    ("sanitizer", c_under_the_sanitizer),
    ("fuzzers", || fuzz::run(None, SECONDS_FOR_EACH_FUZZER)),
    ("kernels", kernels_under_valgrind),
    ("limits", || limits::run("")),
    ("soak", soak::run),
];

pub fn test(only: Option<&str>) -> Result<()> {
    steps::run(&STEPS, only)
}

fn c_under_the_sanitizer() -> Result<()> {
    let (library, folder) = (Instrumented::build()?.library()?, scratch("sanitized")?);
    let link = |sources: &[_]| library.link(sources, Linking::Shared, folder.join("program")).map(Command::new);
    let planted = link(&["tests/native/overrun.c".into()])?.output()?;
    let report = String::from_utf8_lossy(&planted.stderr);
    ensure!(report.contains("heap-buffer-overflow"), "{report}\nthe sanitizer did not notice a planted overrun");
    for source in files("tests/native/smoke", &["c", "cpp"])? {
        link(std::slice::from_ref(&source))?.run().with_context(|| format!("running {}", source.display()))?;
        println!("{} passed under AddressSanitizer.", source.display());
    }
    Command::new(library.link_with_sample("colony", Linking::Shared, &folder)?).run()?;
    let mut sample = link(&files("examples/c", &["c"])?)?;
    expect_final_hash("Under AddressSanitizer", sample.arg(folder.join("campaign.keelsave")))
}

/// Valgrind sees reads of uninitialised memory, which AddressSanitizer does not. It has no AVX-512.
fn kernels_under_valgrind() -> Result<()> {
    for (tests, filter) in [("--lib", "kernel::"), ("--test fsm", "kernels::")] {
        let program = test_program(&format!("--locked --release --package keel-core {tests}"))?;
        steps::expect_tests(&format!("`{tests}` under Valgrind"), native::under_valgrind(program)?.arg(filter))?;
    }
    Ok(())
}

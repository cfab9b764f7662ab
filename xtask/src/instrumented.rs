//! One build with AddressSanitizer and libFuzzer's coverage, which serves both the fuzzers and the C tests.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::native::Library;
use crate::platform::{Platform, System};
use crate::shell::{Run, cargo, target};
use crate::tools::Rust;

const FLAGS: [&str; 7] = [
    "-Zsanitizer=address",
    "-Cforce-frame-pointers=yes",
    "--cfg=fuzzing",
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=3",
    "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters",
    "-Cllvm-args=-sanitizer-coverage-pc-table",
];

/// The folder that holds the built files.
pub struct Instrumented(PathBuf);

impl Instrumented {
    pub fn build() -> Result<Self> {
        let (host, folder) = (Platform::host()?, target().join("instrumented"));
        ensure!(host.system == System::Linux, "the sanitizer is set up for Linux only");
        cargo(
            "build --locked --profile instrumented --package keel-ffi --package keel-fuzz --features keel-fuzz/fuzzer",
        )
        // Naming the target keeps the flags away from build scripts.
        .args(["--target", host.triple, "--target-dir"])
        .arg(&folder)
        .env("RUSTFLAGS", FLAGS.join(" "))
        // Stable Rust ships the sanitizer's runtime, but hides its flag.
        .env("RUSTC_BOOTSTRAP", "1")
        .run()?;
        Ok(Self(folder.join(host.triple).join("instrumented")))
    }

    pub fn fuzzer(&self) -> Command {
        Command::new(self.0.join("fuzzer"))
    }

    /// The C library. Programs that link it use Rust's copy of the sanitizer's runtime, which matches its code.
    pub fn library(&self) -> Result<Library> {
        let host = Platform::host()?;
        let libraries = Rust::own().root()?.join("lib/rustlib").join(host.triple).join("lib");
        let runtime = std::fs::read_dir(&libraries)?
            .flatten()
            .map(|entry| entry.path())
            .find(|path| path.to_string_lossy().ends_with("_rt.asan.a"))
            .with_context(|| format!("{} has no AddressSanitizer; install Rust with rustup", libraries.display()))?;
        Ok(Library::at(host, self.0.clone()).with_sanitizer(runtime))
    }
}

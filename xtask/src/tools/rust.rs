//! A Rust toolchain for another platform.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::conda::{environment, has_conda};
use crate::shell::{Run, cargo_at, target};

const OLDEST: &str = concat!(env!("CARGO_PKG_RUST_VERSION"), ".0");

/// The targets whose standard library conda-forge has at that version. The others' is built from source.
const PREBUILT: [&str; 5] = [
    "aarch64-unknown-linux-gnu",
    "aarch64-apple-darwin",
    "aarch64-apple-ios",
    "x86_64-apple-darwin",
    "x86_64-pc-windows-msvc",
];

/// A toolchain, and the target that it builds for.
pub struct Rust {
    /// None for this machine.
    triple: Option<&'static str>,
    /// The folder of a toolchain that is not the user's.
    spare: Option<PathBuf>,
}

fn has_library(root: &Path, triple: &str) -> bool {
    root.join("lib/rustlib").join(triple).join("lib").exists()
}

fn spare_toolchain() -> Result<PathBuf> {
    let names = ["rust", "rust-src"].map(str::to_owned).into_iter().chain(PREBUILT.map(|it| format!("rust-std-{it}")));
    let packages: Vec<_> = names.map(|name| format!("{name}={OLDEST}")).collect();
    let packages: Vec<_> = packages.iter().map(String::as_str).collect();
    environment(&format!("rust-{OLDEST}"), &packages, "add the target with rustup")
}

impl Rust {
    /// The user's toolchain, building for this machine.
    pub fn own() -> Self {
        Self { triple: None, spare: None }
    }

    /// The user's toolchain if it has the target. Otherwise conda-forge's, or failing that, rustup adds the target.
    pub fn for_target(triple: &'static str) -> Result<Self> {
        let mut rust = Self { triple: Some(triple), spare: None };
        if !has_library(&rust.root()?, triple) {
            if cfg!(target_os = "linux") && has_conda() {
                rust.spare = Some(spare_toolchain()?);
            } else {
                let added = Command::new("rustup").args(["target", "add", triple]).run();
                added.with_context(|| format!("install Rust's standard library for {triple}"))?;
            }
        }
        Ok(rust)
    }

    fn program(&self, variable: &str, name: &str) -> PathBuf {
        match &self.spare {
            Some(spare) => spare.join("bin").join(name),
            None => std::env::var_os(variable).unwrap_or_else(|| name.into()).into(),
        }
    }

    fn target_folder(&self) -> PathBuf {
        if self.spare.is_some() { target().join("spare-toolchain") } else { target() }
    }

    /// Cargo, with arguments split at spaces.
    pub fn cargo(&self, arguments: &str) -> Command {
        let mut command = cargo_at(self.program("CARGO", "cargo"), arguments);
        command.envs(self.triple.map(|triple| ("CARGO_BUILD_TARGET", triple)));
        if let Some((spare, triple)) = self.spare.as_ref().zip(self.triple) {
            command.env("RUSTC", self.program("RUSTC", "rustc")).env("CARGO_TARGET_DIR", self.target_folder());
            // Set for every target, since build scripts watch it and the targets share them.
            command.env("RUSTC_BOOTSTRAP", "1");
            command.envs((!has_library(spare, triple)).then_some(("CARGO_UNSTABLE_BUILD_STD", "std,panic_unwind")));
        }
        command
    }

    pub fn rustc(&self) -> Command {
        Command::new(self.program("RUSTC", "rustc"))
    }

    /// Where the toolchain is installed.
    pub fn root(&self) -> Result<PathBuf> {
        Ok(self.rustc().args(["--print", "sysroot"]).read()?.trim().into())
    }

    /// Where a release build leaves its files.
    pub fn release_folder(&self) -> PathBuf {
        self.target_folder().join(self.triple.unwrap_or_default()).join("release")
    }
}

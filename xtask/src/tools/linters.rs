//! The formatters and linters, each at one version, since another would judge the same code differently.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::conda::{environment, has_conda};
use super::python::python_environment;
use super::{on_path, printed};
use crate::shell::{Run, cargo_at};

const CLANG_FORMAT: &str = "14.0.6";
/// The fourth number is the Python package's own. Earlier packages lack the compiler's headers.
const CLANG_TIDY: &str = "15.0.2.1";
const GDTOOLKIT: &str = "4.5.0";
const ACTIONLINT: &str = "1.7.12";
const SHELLCHECK: &str = "0.11.0";
/// The toolchain whose rustfmt and Clippy are used. `.github/workflows/build.yml` names it too.
const RUST: &str = "1.95.0";

/// A formatter or linter that is no part of Rust or .NET.
#[derive(Clone, Copy)]
pub enum Linter {
    ClangFormat,
    ClangTidy,
    Gdformat,
    Gdlint,
    Actionlint,
    Shellcheck,
}

impl Linter {
    /// The one on PATH if it has the pinned version, or else a copy in the user's cache.
    pub fn path(self) -> Result<PathBuf> {
        type Install = fn(&str, &str) -> Result<PathBuf>;
        let (program, package, version, install): (_, _, _, Install) = match self {
            Self::ClangFormat => ("clang-format", "clang-format", CLANG_FORMAT, python_environment),
            Self::ClangTidy => ("clang-tidy", "clang-tidy", CLANG_TIDY, python_environment),
            Self::Gdformat => ("gdformat", "gdtoolkit", GDTOOLKIT, python_environment),
            Self::Gdlint => ("gdlint", "gdtoolkit", GDTOOLKIT, python_environment),
            Self::Actionlint => ("actionlint", "actionlint", ACTIONLINT, conda_environment),
            Self::Shellcheck => ("shellcheck", "shellcheck", SHELLCHECK, conda_environment),
        };
        match on_path(program).filter(|found| has_version(found, version)) {
            Some(found) => Ok(found),
            None => Ok(install(package, version)?.join("bin").join(program)),
        }
    }

    pub fn command(self) -> Result<Command> {
        self.path().map(Command::new)
    }
}

fn conda_environment(package: &str, version: &str) -> Result<PathBuf> {
    environment(
        &format!("{package}-{version}"),
        &[&format!("{package}=={version}")],
        &format!("install {package} {version}"),
    )
}

fn has_version(program: &Path, version: &str) -> bool {
    names_version(&printed(Command::new(program).arg("--version")), version)
}

fn names_version(text: &str, version: &str) -> bool {
    text.split_whitespace().any(|word| word.split('.').eq(version.split('.').take(3)))
}

/// `cargo fmt` or `cargo clippy` of the pinned toolchain, with arguments split at spaces.
pub fn rust_linter(subcommand: &str, arguments: &str) -> Result<Command> {
    let folder = rust_programs()?;
    // Started directly, since Cargo would look for the subcommand among rustup's proxies first.
    let mut command = cargo_at(folder.join(format!("cargo-{subcommand}")), &format!("{subcommand} {arguments}"));
    command.envs(["cargo", "rustc", "rustfmt"].map(|program| (program.to_uppercase(), folder.join(program))));
    Ok(command)
}

/// The `bin` folder of the user's toolchain if it suits. Otherwise rustup's, or failing that, conda-forge's.
fn rust_programs() -> Result<PathBuf> {
    let suitable = |rustc: &mut Command| {
        let folder = Path::new(printed(rustc.args(["--print", "sysroot"])).trim()).join("bin");
        let has = |program| folder.join(program).with_extension(std::env::consts::EXE_EXTENSION).exists();
        (has("cargo-fmt") && has("cargo-clippy") && has_version(&folder.join("rustc"), RUST)).then_some(folder)
    };
    let from_rustup = || suitable(Command::new("rustup").args(["run", RUST, "rustc"]));
    if let Some(found) = suitable(&mut Command::new("rustc")).or_else(from_rustup) {
        return Ok(found);
    }
    let mut install = Command::new("rustup");
    install.args(["toolchain", "install", RUST, "--profile=minimal", "--component=clippy,rustfmt", "--no-self-update"]);
    match install.run() {
        Err(_) if has_conda() => Ok(conda_environment("rust", RUST)?.join("bin")),
        installed => installed
            .ok()
            .and_then(|()| from_rustup())
            .with_context(|| format!("install Rust {RUST} with rustfmt and Clippy")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_very_version_is_accepted() {
        assert!(names_version("Debian clang-format version 14.0.6\n", "14.0.6"));
        assert!(names_version("LLVM version 15.0.2", "15.0.2.1"));
        for other in ["clang-format version 19.1.7", "version 14.0.60", "version 114.0.6", "14.0.6-nightly", ""] {
            assert!(!names_version(other, "14.0.6"), "{other}");
        }
    }
}

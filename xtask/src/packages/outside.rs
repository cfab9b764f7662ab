//! A user's folder, away from the checkout.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::dist::VERSION;
use crate::git::{self, git};
use crate::platform::Platform;
use crate::shell::{Run, copy, scratch, target};
use crate::tools;

/// It is removed when this is dropped.
pub struct Outside(TempDir);

impl Outside {
    /// With the samples' C source and data, in `examples`.
    pub fn new() -> Result<Self> {
        let outside = Self(tempfile::Builder::new().prefix("keel-packages-").tempdir()?);
        for folder in ["examples/c", "examples/colony", "examples/data", "examples/map", "examples/mods"] {
            copy(folder, outside.at(folder))?;
        }
        Ok(outside)
    }

    pub fn at(&self, path: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(path)
    }

    /// Runs a platform's program from here.
    pub fn command(&self, platform: Platform, program: impl AsRef<Path>) -> Result<Command> {
        let mut command = platform.command(program)?;
        command.current_dir(&self.0);
        Ok(command)
    }

    pub fn cmake(&self) -> Result<Command> {
        let mut cmake = Command::new(tools::system("cmake", "cmake make")?);
        cmake.current_dir(&self.0);
        Ok(cmake)
    }

    /// Unpacks into `folder`, by a reader that shares no code with the writer, and returns the archive's one folder.
    pub fn unpack(&self, archive: &Path, folder: &str) -> Result<PathBuf> {
        let folder = self.at(folder);
        std::fs::create_dir_all(&folder)?;
        self.cmake()?.args(["-E", "tar", "xf"]).arg(archive).current_dir(&folder).run()?;
        let mut entries = std::fs::read_dir(folder)?;
        let root = entries.next().context("the archive is empty")??.path();
        ensure!(entries.next().is_none(), "{} has more than one folder at its top", archive.display());
        Ok(root)
    }
}

/// Fails unless a package has Keel's licence, and notices that hold the words given and none of a build tool.
pub fn check_notices(package: &Path, words: &[&str]) -> Result<()> {
    let licence = ["LICENSE", "LICENSE.md"].into_iter().find_map(|name| std::fs::read(package.join(name)).ok());
    ensure!(licence == Some(std::fs::read("LICENSE")?), "{} lacks the licence", package.display());
    let notices = std::fs::read_to_string(package.join("THIRD-PARTY-NOTICES.txt"))?;
    for wanted in ["- The Rust standard library", "- xxhash-rust v", "Boost Software License"].iter().chain(words) {
        ensure!(notices.contains(wanted), "the notices in {} lack `{wanted}`", package.display());
    }
    ensure!(!notices.contains("- cbindgen") && !notices.contains("- proptest"), "the notices list a build tool");
    Ok(())
}

/// The URL of a repository of the checkout as it stands, committed or not, tagged with the version.
pub fn source_repository() -> Result<String> {
    let (staging, repository) = (scratch("staging/source")?, target().join("packages/keel.git"));
    let listed = git()?.args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).read()?;
    for file in listed.split_terminator('\0').filter(|file| Path::new(file).is_file()) {
        copy(file, staging.join(file))?;
    }
    git::publish(&staging, &repository, &format!("v{VERSION}"))?;
    Ok(git::url(&repository))
}

/// Where the builds from that repository work. It is kept, which spares them the third-party crates next time.
pub fn source_target_folder() -> PathBuf {
    target().join("packages/cargo")
}

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::platform::{Platform, System};
use crate::shell::{Run, cargo, target};

/// A built `libkeel`.
pub struct Library {
    platform: Platform,
    folder: PathBuf,
}

#[derive(Clone, Copy, Debug)]
pub enum Linking {
    Shared,
    Static,
}

impl Library {
    /// One that is built already.
    pub fn at(platform: Platform, folder: PathBuf) -> Self {
        Self { platform, folder }
    }

    /// The library as it ships.
    pub fn release() -> Result<Self> {
        crate::dist::build_release("keel-ffi")?;
        Ok(Self::at(Platform::host()?, target().join("release")))
    }

    /// A debug build with an export that panics.
    pub fn with_fault_injection() -> Result<Self> {
        cargo("build --locked --package keel-ffi --features fault-injection").run()?;
        Ok(Self::at(Platform::host()?, target().join("debug")))
    }

    /// The shared library's file.
    pub fn shared(&self) -> PathBuf {
        self.folder.join(self.platform.shared_library("keel"))
    }

    /// Compiles C or C++ sources against the library, warnings denied, and gives the program.
    pub fn link(&self, sources: &[PathBuf], linking: Linking, program: PathBuf) -> Result<PathBuf> {
        let is_cpp = sources.iter().any(|source| source.extension().is_some_and(|end| end == "cpp"));
        let (compiler, standard) = if is_cpp { ("g++", "-std=c++17") } else { ("gcc", "-std=c99") };
        let (mut command, program) = (Command::new(self.platform.tool(compiler)?), self.platform.program(program));
        command
            .args([standard, "-O1", "-g", "-Wall", "-Wextra", "-Werror", "-Iinclude"])
            // Structs gain fields at their end, which an older client's initialisers leave at zero.
            .arg("-Wno-missing-field-initializers")
            .args(sources)
            .arg("-o")
            .arg(&program);
        match (linking, self.platform.import_library()) {
            (Linking::Shared, Some(import)) => {
                std::fs::copy(self.shared(), program.with_file_name(self.platform.shared_library("keel")))?;
                command.arg(self.folder.join(import))
            }
            (Linking::Shared, None) => command.arg(self.shared()).arg(format!("-Wl,-rpath,{}", self.folder.display())),
            (Linking::Static, _) => command
                .arg(self.folder.join(self.platform.static_library()))
                .args(self.platform.system_libraries().split(' ')),
        };
        // MinGW's own runtime would otherwise be more DLLs to find.
        command.args((self.platform.system == System::Windows).then_some("-static"));
        command.arg("-lm").run()?;
        Ok(program)
    }
}

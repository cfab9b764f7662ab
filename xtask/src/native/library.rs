use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::shell::{Run, cargo, target};

/// A built `libkeel`.
pub struct Library {
    folder: PathBuf,
}

#[derive(Clone, Copy, Debug)]
pub enum Linking {
    Shared,
    Static,
}

impl Library {
    /// The library as it ships.
    pub fn release() -> Result<Self> {
        cargo("build --locked --release --package keel-ffi").run()?;
        Ok(Self { folder: target().join("release") })
    }

    /// A debug build with an export that panics.
    pub fn with_fault_injection() -> Result<Self> {
        cargo("build --locked --package keel-ffi --features fault-injection").run()?;
        Ok(Self { folder: target().join("debug") })
    }

    /// The shared library's file.
    pub fn shared(&self) -> PathBuf {
        self.folder.join(format!("{DLL_PREFIX}keel{DLL_SUFFIX}"))
    }

    /// Compiles C or C++ sources against the library, warnings denied, and gives the program.
    pub fn link(&self, sources: &[PathBuf], linking: Linking, program: PathBuf) -> Result<PathBuf> {
        let is_cpp = sources.iter().any(|source| source.extension().is_some_and(|end| end == "cpp"));
        let (variable, compiler, standard) =
            if is_cpp { ("CXX", "c++", "-std=c++17") } else { ("CC", "cc", "-std=c99") };
        let mut command = Command::new(std::env::var_os(variable).unwrap_or_else(|| compiler.into()));
        command
            .args([standard, "-O1", "-g", "-Wall", "-Wextra", "-Werror", "-Iinclude"])
            .args(sources)
            .arg("-o")
            .arg(&program);
        match linking {
            Linking::Shared => {
                command.arg("-L").arg(&self.folder).arg("-lkeel").arg(format!("-Wl,-rpath,{}", self.folder.display()))
            }
            Linking::Static => command.arg(self.folder.join("libkeel.a")).args(["-lpthread", "-ldl"]),
        };
        command.arg("-lm").run()?;
        Ok(program)
    }
}

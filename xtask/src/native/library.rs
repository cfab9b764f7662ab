use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::fresh;
use crate::platform::{Platform, System};
use crate::shell::{Run, copy, debug_build, files, target};

/// A language's compiler and standard.
pub const C: (&str, &str) = ("gcc", "-std=c99");
pub const CPP: (&str, &str) = ("g++", "-std=c++17");

/// A built `libkeel`.
#[derive(Clone)]
pub struct Library {
    platform: Platform,
    folder: PathBuf,
    /// The runtime of AddressSanitizer, if the library was built for it.
    sanitizer: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug)]
pub enum Linking {
    Shared,
    Static,
}

impl Library {
    /// One that is built already.
    pub fn at(platform: Platform, folder: PathBuf) -> Self {
        Self { platform, folder, sanitizer: None }
    }

    /// Programs that link it are compiled with AddressSanitizer too, and get this runtime.
    pub fn with_sanitizer(self, runtime: PathBuf) -> Self {
        Self { sanitizer: Some(runtime), ..self }
    }

    /// The library as it ships.
    pub fn release() -> Result<Self> {
        crate::dist::build_release("keel-ffi")?;
        Ok(Self::at(Platform::host()?, target().join("release")))
    }

    /// A debug build with an export that panics.
    pub fn with_fault_injection() -> Result<Self> {
        debug_build("--lib").run()?;
        Ok(Self::at(Platform::host()?, target().join("debug")))
    }

    /// A copy of the shared library in another folder.
    pub fn copy_to(&self, folder: &Path) -> Result<Self> {
        let copied = Self::at(self.platform, folder.to_owned());
        copy(self.shared(), copied.shared())?;
        Ok(copied)
    }

    /// The shared library's file.
    pub fn shared(&self) -> PathBuf {
        self.folder.join(self.platform.shared_library("keel"))
    }

    /// Links a program of `tests/native` with the host code of the C sample.
    pub fn link_with_sample(&self, name: &str, linking: Linking, folder: &Path) -> Result<PathBuf> {
        let mut sources = files("examples/c", &["c"])?;
        sources.retain(|source| !source.ends_with("main.c"));
        sources.push(format!("tests/native/{name}.c").into());
        self.link(&sources, linking, folder.join(name))
    }

    /// Compiles C or C++ sources against the library, warnings denied, and returns the program.
    pub fn link(&self, sources: &[PathBuf], linking: Linking, program: PathBuf) -> Result<PathBuf> {
        let is_cpp = sources.iter().any(|source| source.extension().is_some_and(|end| end == "cpp"));
        let (compiler, standard) = if is_cpp { CPP } else { C };
        let (compiler, program) = (self.platform.tool(compiler)?, self.platform.program(program));
        let with_flags = || {
            let mut command = Command::new(&compiler);
            command.args([standard, "-O1", "-g", "-Wall", "-Wextra", "-Werror", "-Iinclude"]);
            // Structs gain fields at their end, which an older client's initialisers leave at zero.
            command.arg("-Wno-missing-field-initializers");
            command.args(self.sanitizer.as_ref().map(|_| "-fsanitize=address"));
            command
        };
        let mut command = Command::new(&compiler);
        for source in sources {
            let inputs = fresh::inputs(&mut with_flags(), source)?;
            command.arg(fresh::run(with_flags().arg("-c").arg(source), &inputs, Some("-o"))?);
        }
        command.arg("-o").arg(&program);
        if let Some(runtime) = &self.sanitizer {
            // The shared library finds the runtime among the program's symbols.
            command.args(["-rdynamic", "-Wl,--whole-archive"]).arg(runtime).arg("-Wl,--no-whole-archive");
        }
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

//! Building C#, and running it on either runtime.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::native::Library;
use crate::shell::{Run, files, root, target};
use crate::tools;

/// A program for .NET Standard names no runtime, so .NET is told to use its own.
const RUNTIME_CONFIG: &str = r#"{"runtimeOptions": {"rollForward": "Major",
    "framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"}}}"#;

#[derive(Clone, Copy, Debug)]
pub enum Host {
    Mono,
    DotNet,
}

impl Host {
    /// The runtime, without Cargo's search path, on which it would find a library other than the one meant.
    pub fn command(self) -> Result<Command> {
        let mut command = match self {
            Self::Mono => tools::mono()?,
            Self::DotNet => tools::dotnet()?,
        };
        command.env_remove("LD_LIBRARY_PATH").env_remove("DYLD_FALLBACK_LIBRARY_PATH");
        Ok(command)
    }
}

/// The SDK, run where `global.json` chooses its version.
pub fn sdk() -> Result<Command> {
    let mut command = tools::dotnet()?;
    command.current_dir(root().join("tests/csharp")).env("ArtifactsPath", target().join("csharp"));
    Ok(command)
}

/// Builds a project, with no server left running afterwards.
pub fn build(project: &str) -> Result<()> {
    let quietly = ["--disable-build-servers", "--configuration", "Release", "--verbosity", "quiet", "-maxcpucount:1"];
    sdk()?.arg("build").arg(root().join(project)).args(quietly).read().map(drop)
}

/// Fails on a file that `dotnet format` would change. The build enforces the analyzers and the style.
pub fn check_format(folders: &[PathBuf]) -> Result<()> {
    let mut format = sdk()?;
    format.args(["format", "whitespace", "--folder", "--verify-no-changes"]).arg(root()).arg("--include");
    for folder in folders {
        format.args(files(root().join(folder), &["cs"])?);
    }
    format.run().context("run `dotnet format whitespace --folder` on those files")?;
    // Unity has no project-wide switch, and warns of every `?` in a file without it.
    for file in files(super::PACKAGE, &["cs"])?.iter().filter(|file| !file.to_string_lossy().ends_with(".g.cs")) {
        let is_enabled = std::fs::read_to_string(file)?.starts_with("#nullable enable");
        ensure!(is_enabled, "{} must start with `#nullable enable`", file.display());
    }
    Ok(())
}

/// Where a project's assembly is built, with those that it refers to.
pub fn output(name: &str) -> PathBuf {
    target().join("csharp/bin").join(name).join("release")
}

/// The built assemblies of some of the checkout's projects.
pub fn assemblies(names: &[&str]) -> Vec<PathBuf> {
    names.iter().map(|name| output(name).join(format!("{name}.dll"))).collect()
}

/// The compiler alone, set to Unity's language and API. It is quicker than a project for one file.
pub struct Compiler {
    program: PathBuf,
    standard_library: PathBuf,
}

impl Compiler {
    pub fn find() -> Result<Self> {
        let (version, listed) = (sdk()?.arg("--version").read()?, sdk()?.arg("--list-sdks").read()?);
        let folder = listed.lines().find_map(|line| line.strip_prefix(version.trim())?.trim().strip_prefix('['));
        let folder = Path::new(folder.context("finding the .NET SDK's folder")?.trim_end_matches(']'));
        Ok(Self {
            program: folder.join(version.trim()).join("Roslyn/bincore/csc.dll"),
            standard_library: folder.join("../packs/NETStandard.Library.Ref/2.1.0/ref/netstandard2.1/netstandard.dll"),
        })
    }

    /// Compiles a source to the assembly beside it, warnings denied.
    pub fn compile(&self, source: &Path, references: &[PathBuf]) -> Result<Command> {
        let mut command = sdk()?;
        command.arg(&self.program).args(["-nologo", "-nostdlib", "-langversion:9", "-nullable", "-warnaserror"]);
        command.args(references.iter().chain([&self.standard_library]).map(|it| format!("-r:{}", it.display())));
        command.arg(format!("-out:{}", source.with_extension("dll").display())).arg(source);
        Ok(command)
    }
}

/// An assembly with an entry point, and Keel's library beside it.
pub struct Program(PathBuf);

impl Program {
    /// The output of one of the checkout's projects.
    pub fn built(name: &str, library: &Library) -> Result<Self> {
        Self::at(output(name).join(format!("{name}.dll")), library)
    }

    pub fn at(assembly: PathBuf, library: &Library) -> Result<Self> {
        let shared = library.shared();
        std::fs::copy(&shared, assembly.with_file_name(shared.file_name().unwrap_or_default()))?;
        std::fs::write(assembly.with_extension("runtimeconfig.json"), RUNTIME_CONFIG)?;
        Ok(Self(assembly))
    }

    /// Runs it from the checkout's root.
    pub fn on(&self, host: Host) -> Result<Command> {
        let mut command = host.command()?;
        command.arg(&self.0);
        Ok(command)
    }
}

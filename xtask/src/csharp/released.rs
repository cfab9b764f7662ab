//! What each release promised in C#: its listing of the public API holds, and its client prints what it printed.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::dotnet::{self, Compiler, Host, Program};
use super::generated;
use crate::native::Library;
use crate::released::{Mode, Output, hold};
use crate::shell::{Run, scratch};

const FOLDER: &str = "csharp";
const LISTING: &str = "api.txt";
const OUTPUT: &str = "expected.txt";

/// The C# folder of each release.
pub fn folders() -> Result<Vec<PathBuf>> {
    Ok(crate::released::folders()?.iter().map(|release| release.join(FOLDER)).collect())
}

/// Builds what [`check`] needs, and runs it.
pub fn run(mode: &Mode) -> Result<()> {
    let library = Library::release()?;
    dotnet::build("tests/csharp/All.proj")?;
    check(&Program::built("Keel.Tests", &library)?, &library, mode)
}

pub fn check(tests: &Program, library: &Library, mode: &Mode) -> Result<()> {
    let listing = listing(tests)?;
    hold(mode, &[FOLDER], |release, report| {
        report(Output::listing(&format!("{FOLDER}/{LISTING}"), listing.clone()))?;
        let folder = release.join(FOLDER);
        let client = client(&folder, library)?;
        let run = |host| client.on(host)?.arg(&folder).arg(scratch("csharp-scratch")?).read();
        let (mono, dotnet) = (run(Host::Mono)?, run(Host::DotNet)?);
        ensure!(mono == dotnet, "the client prints\n{mono}\non Mono, and on .NET\n{dotnet}");
        report(Output::exact(&format!("{FOLDER}/{OUTPUT}"), mono))
    })
}

/// Writes all that this build promises beside a client: the listing, generated code, a save and the client's output.
pub fn store(release: &Path) -> Result<()> {
    let folder = &release.join(FOLDER);
    ensure!(folder.join("Client.cs").is_file(), "{} has no Client.cs", folder.display());
    let library = Library::release()?;
    dotnet::build("tests/csharp/All.proj")?;
    std::fs::write(folder.join(LISTING), listing(&Program::built("Keel.Tests", &library)?)?)?;
    let code = generated::generate("Released.Data", &folder.join("data").to_string_lossy())?;
    std::fs::write(folder.join("Data.g.cs"), code)?;
    let mut run = client(folder, &library)?.on(Host::Mono)?;
    let printed = run.arg(folder).arg(scratch("csharp-scratch")?).arg("--store").read()?;
    Ok(std::fs::write(folder.join(OUTPUT), printed)?)
}

fn listing(tests: &Program) -> Result<String> {
    tests.on(Host::DotNet)?.arg("--api").read()
}

/// Compiles the client with its Unity scripts, which it never calls.
fn client(folder: &Path, library: &Library) -> Result<Program> {
    let (built, assemblies) = (scratch("csharp-released")?, ["Keel.Native", "Keel.Api", "Keel.Unity", "UnityEngine"]);
    let references = dotnet::assemblies(&assemblies);
    for reference in &references {
        std::fs::copy(reference, built.join(reference.file_name().unwrap_or_default()))?;
    }
    let source = built.join("Client.cs");
    std::fs::copy(folder.join("Client.cs"), &source)?;
    let mut compile = Compiler::find()?.compile(&source, &references)?;
    compile.args(["Data.g.cs", "Scripts.cs"].map(|file| crate::shell::root().join(folder).join(file)));
    // A later release may deprecate what the client calls.
    compile.arg("-warn:0").read().with_context(|| format!("the client in {} no longer compiles", folder.display()))?;
    Program::at(source.with_extension("dll"), library)
}

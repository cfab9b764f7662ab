//! What each release promised in C#: its listing of the public API holds, and its client prints what it printed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::dotnet::{self, Compiler, Host, Program};
use super::generated;
use crate::native::Library;
use crate::shell::{Run, scratch};

const LISTING: &str = "api.txt";
const OUTPUT: &str = "expected.txt";

/// The C# folder of each release.
pub fn folders() -> Result<Vec<PathBuf>> {
    Ok(crate::released::folders()?.iter().map(|release| release.join("csharp")).collect())
}

pub fn check(tests: &Program, library: &Library) -> Result<()> {
    let listing = listing(tests)?;
    for folder in folders()? {
        let (name, stored) = (folder.display(), |file| std::fs::read_to_string(folder.join(file)));
        let promised = stored(LISTING)?;
        let broken = broken_promises(&promised, &listing).join("\n");
        ensure!(broken.is_empty(), "{broken}\nthese lines of {name}/{LISTING} are gone or changed");
        let (client, wanted) = (client(&folder, library)?, stored(OUTPUT)?);
        for host in [Host::Mono, Host::DotNet] {
            let printed = client.on(host)?.arg(&folder).arg(scratch("csharp-scratch")?).read()?;
            ensure!(printed.lines().eq(wanted.lines()), "{printed}\non {host:?} that should be {name}/{OUTPUT}");
        }
    }
    Ok(())
}

/// Writes all that this build promises beside a client: the listing, generated code, a save and the client's output.
pub fn store(release: &Path) -> Result<()> {
    let folder = &release.join("csharp");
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

fn broken_promises<'a>(promised: &'a str, listing: &str) -> Vec<&'a str> {
    let kept: BTreeSet<_> = listing.lines().collect();
    promised.lines().filter(|line| !kept.contains(line)).collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_may_grow_but_not_change() {
        let promised = "Table: AddRows(Int32 count = 1)\nTable: Clear()\n";
        assert!(broken_promises(promised, &format!("Table: Add()\n{promised}")).is_empty());
        assert_eq!(
            broken_promises(promised, "Table: AddRows(Int32 count = 2)\n"),
            promised.lines().collect::<Vec<_>>()
        );
    }
}

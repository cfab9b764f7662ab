//! The C# side: the Unity package, its tests on Mono and .NET, and its benchmark.

mod dotnet;
mod generated;
mod manual;
pub mod metas;
mod package;
mod released;
mod server;
mod surface;

pub use dotnet::Host;
pub use package::build_game;
pub use released::{run as run_released, store};

use std::ffi::OsStr;

use anyhow::{Result, ensure};

use crate::jobs::Job;
use crate::native::{Library, final_hash_line};
use crate::shell::{Run, keel, scratch};
use dotnet::Program;

pub const PACKAGE: &str = "bindings/unity";

/// Gives the package's new files their `.meta` files, and rewrites the C# that is generated from data.
pub fn generate() -> Result<()> {
    generated::write()?;
    metas::write(PACKAGE.as_ref())
}

pub fn jobs() -> Result<Vec<Job>> {
    keel("")?;
    let library = Library::release()?;
    Ok(vec![Job::new("C#", 55, move || test(&library))])
}

fn test(library: &Library) -> Result<()> {
    metas::check(PACKAGE.as_ref())?;
    package::check_manifest()?;
    surface::check_exports()?;
    generated::check()?;
    let sources = [PACKAGE, "tests/csharp", "examples/csharp", "bench/csharp"].map(Into::into);
    dotnet::check_format(&[&sources[..], &released::folders()?].concat())?;

    dotnet::build("tests/csharp/All.proj")?;
    let tests = Program::built("Keel.Tests", library)?;
    surface::check_layouts(&tests)?;
    for host in [Host::Mono, Host::DotNet] {
        for culture in ["en-US", "fr-FR", "tr-TR"] {
            tests.on(host)?.arg(culture).arg(scratch("csharp-scratch")?).run()?;
        }
        sample(&Program::built("EightCrowns", library)?, host)?;
    }
    server::check(library, &tests)?;
    released::check(&tests, library, &crate::released::Mode::Check)?;
    manual::check(library)?;
    package::check_quick_start()
}

fn sample(game: &Program, host: Host) -> Result<()> {
    let (wanted, save) = (final_hash_line()?, scratch("csharp-scratch")?.join("campaign.keelsave"));
    for printed in [game.on(host)?.read()?, game.on(host)?.arg(save).read()?] {
        ensure!(
            printed.lines().last() == Some(&wanted),
            "{printed}\non {host:?} the sample should end with `{wanted}`"
        );
    }
    Ok(())
}

/// Runs the benchmark on each host, even after it has failed on one.
pub fn bench(hosts: &[Host], arguments: &[&OsStr], check: bool) -> Result<()> {
    let library = Library::release()?;
    dotnet::build("bench/csharp")?;
    let program = Program::built("Keel.Bench", &library)?;
    let run = |&host| program.on(host)?.args(arguments).args(check.then_some("--check")).run();
    hosts.iter().map(run).collect::<Vec<_>>().into_iter().collect()
}

//! The one entry point for chores.

mod bench;
mod csharp;
mod dist;
mod docs;
mod fuzz;
mod generate;
mod git;
mod godot;
mod instrumented;
mod jobs;
mod limits;
mod native;
mod packages;
mod platform;
mod platforms;
mod released;
mod rust;
mod shell;
mod soak;
mod steps;
mod stress;
mod tools;
mod vscode;
mod workflows;

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

use jobs::Job;

/// Keel's chores. Tools that a chore needs are found on PATH, or installed under the user's cache.
#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Chore {
    /// Lint and test everything but the slow suites, or one suite
    Test {
        suite: Option<Suite>,
        /// One step of a slow suite
        step: Option<String>,
    },
    /// Run every benchmark, or one part's, beside its peers
    Bench {
        part: Option<bench::Part>,
        /// Exit with 1 if a goal is missed
        #[arg(long)]
        check: bool,
    },
    /// Fuzz each reader and the C ABI, or one of them
    Fuzz {
        target: Option<String>,
        /// How long each target runs
        #[arg(long, default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
        seconds: u32,
    },
    /// Play both samples for a hundred years, and fail if their memory grows
    Soak,
    /// Try every limit with memory and time capped, or those whose tests' names contain a word
    Limits { only: Option<String> },
    /// Build the library and play the sample game
    Demo {
        #[arg(default_value = "c")]
        host: Host,
    },
    /// Rewrite the C header, the generated parts of the bindings and the sample's map
    Generate,
    /// Store this version's headers, files and outputs in tests/released, for later builds to keep to
    Store,
    /// List the checksums of this version's files in tests/released, after which they cannot change
    Seal,
    /// Run only the clients in tests/released, or one suite's
    Released {
        clients: Option<released::Clients>,
        /// Declare what they now print otherwise. A new break needs words of its entry in the changelog
        #[arg(long, value_name = "WORDS")]
        declare: Option<Option<String>>,
    },
    /// Build the packages into target/dist
    Dist(dist::Options),
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Suite {
    Rust,
    C,
    Csharp,
    Godot,
    /// Slow: Arm Linux and Windows under emulators, and whether the other platforms compile
    Platforms,
    /// Slow: each package, taken as a user would
    Packages,
    /// Slow: AddressSanitizer, the fuzzers, Valgrind on the kernels, every limit, and the soak
    Stress,
}

impl Suite {
    fn is_slow(self) -> bool {
        matches!(self, Self::Platforms | Self::Packages | Self::Stress)
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Host {
    C,
    Godot,
    /// The second sample, in Godot
    Colony,
}

fn main() -> Result<()> {
    std::env::set_current_dir(shell::root())?;
    match Chore::parse() {
        Chore::Test { suite: Some(suite), step } => test(&[suite], step.as_deref()),
        Chore::Test { suite: None, .. } => {
            test(&Vec::from_iter(Suite::value_variants().iter().copied().filter(|suite| !suite.is_slow())), None)
        }
        Chore::Bench { part, check } => bench::run(part, check),
        Chore::Store => released::store(),
        Chore::Seal => released::seal(),
        Chore::Released { clients, declare } => {
            released::run(clients, &declare.map_or(released::Mode::Check, released::Mode::Declare))
        }
        Chore::Fuzz { target, seconds } => fuzz::run(target.as_deref(), seconds),
        Chore::Soak => soak::run(),
        Chore::Limits { only } => limits::run(&only.unwrap_or_default()),
        Chore::Demo { host: Host::C } => native::demo(),
        Chore::Demo { host: Host::Godot } => godot::demo(),
        Chore::Demo { host: Host::Colony } => godot::colony_demo(),
        Chore::Generate => generate::write().and_then(|()| generate::sample_map()).and_then(|()| csharp::generate()),
        Chore::Dist(options) => dist::run(&options),
    }
}

/// Builds what the suites need, one after the other, and then runs all their jobs side by side.
fn test(suites: &[Suite], step: Option<&str>) -> Result<()> {
    let (start, mut jobs) = (Instant::now(), Vec::new());
    for &suite in suites {
        ensure!(step.is_none() || suite.is_slow(), "the {suite:?} suite has no steps");
        let found = match suite {
            Suite::Rust => Ok(vec![Job::new("Rust", 110, rust::test), Job::new("VS Code", 5, vscode::test)]),
            Suite::C => native::jobs(),
            Suite::Csharp => csharp::jobs(),
            Suite::Godot => godot::jobs(),
            Suite::Platforms => platforms::test(step).map(|()| Vec::new()),
            Suite::Packages => packages::test(step).map(|()| Vec::new()),
            Suite::Stress => stress::test(step).map(|()| Vec::new()),
        };
        jobs.extend(found.with_context(|| format!("the {suite:?} suite failed"))?);
    }
    jobs::run(jobs)?;
    if step.is_none() {
        let names: Vec<_> = suites.iter().map(|suite| format!("{suite:?}")).collect();
        println!("Every check of {} passed in {} s.", names.join(", "), start.elapsed().as_secs());
    }
    Ok(())
}

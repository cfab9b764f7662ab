//! The one entry point for chores.

mod bench;
mod csharp;
mod docs;
mod generate;
mod godot;
mod native;
mod released;
mod rust;
mod shell;
mod tools;

use std::time::Instant;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};

/// Keel's chores. Tools that a chore needs are found on PATH, or installed under the user's cache.
#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Chore {
    /// Lint and test everything, or one suite
    Test { suite: Option<Suite> },
    /// Run every benchmark, or one part's, beside its peers
    Bench {
        part: Option<bench::Part>,
        /// Exit with 1 if a goal is missed
        #[arg(long)]
        check: bool,
    },
    /// Build the library and play the sample game
    Demo {
        #[arg(default_value = "c")]
        host: Host,
    },
    /// Rewrite the C header, the C# imports and the sample's map
    Generate,
    /// Store this version's headers, files and outputs in tests/released, for later builds to keep to
    Store,
    /// Pack the packages into target/dist
    Dist,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Suite {
    Rust,
    C,
    Csharp,
    Godot,
}

#[derive(Clone, Copy, ValueEnum)]
enum Host {
    C,
    Godot,
}

fn main() -> Result<()> {
    std::env::set_current_dir(shell::root())?;
    match Chore::parse() {
        Chore::Test { suite: Some(suite) } => test(suite),
        Chore::Test { suite: None } => Suite::value_variants().iter().copied().try_for_each(test),
        Chore::Bench { part, check } => bench::run(part, check),
        Chore::Store => released::store(),
        Chore::Demo { host: Host::C } => native::demo(),
        Chore::Demo { host: Host::Godot } => godot::demo(),
        Chore::Generate => generate::write().and_then(|()| generate::sample_map()).and_then(|()| csharp::generate()),
        Chore::Dist => csharp::dist().and_then(|()| godot::dist()),
    }
}

fn test(suite: Suite) -> Result<()> {
    let start = Instant::now();
    let result = match suite {
        Suite::Rust => rust::test(),
        Suite::C => native::test(),
        Suite::Csharp => csharp::test(),
        Suite::Godot => godot::test(),
    };
    result.with_context(|| format!("the {suite:?} suite failed"))?;
    println!("The {suite:?} suite passed in {} s.", start.elapsed().as_secs());
    Ok(())
}

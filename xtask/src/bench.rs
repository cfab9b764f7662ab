//! Builds and runs the benchmarks, in release mode.

use std::process::Command;

use anyhow::{Result, bail};
use clap::ValueEnum;

use crate::csharp::Host;
use crate::shell::{Run, cargo, scratch, target};
use crate::{csharp, godot, native, tools};

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Part {
    Knowledge,
    Fsm,
    Path,
    Runtime,
    Match,
    Csharp,
    Godot,
    Rules,
    Games,
}

/// Runs every chosen part, even after one has failed.
pub fn run(part: Option<Part>, check: bool) -> Result<()> {
    let parts = part.as_ref().map_or(Part::value_variants(), std::slice::from_ref);
    let mut failed = Vec::new();
    for &part in parts {
        if let Err(failure) = run_part(part, check) {
            eprintln!("{failure:#}");
            failed.push(part);
        }
    }
    if !failed.is_empty() {
        bail!("these parts failed or missed a goal: {failed:?}");
    }
    Ok(())
}

fn run_part(part: Part, check: bool) -> Result<()> {
    match part {
        Part::Knowledge => binary("knowledge", check)?.run(),
        Part::Fsm => binary("fsm", check)?.run(),
        Part::Path => {
            let beside_godot = |name| binary(name, check)?.env("KEEL_GODOT", tools::godot()?).run();
            let in_rust = binary("map", check)?.run().and(beside_godot("path")).and(beside_godot("grid"));
            in_rust.and(godot::bench("movers", check))
        }
        Part::Runtime => binary("runtime", check)?.run(),
        Part::Match => binary("match", check)?.run(),
        Part::Csharp => csharp::bench(&[Host::Mono, Host::DotNet], &["csharp".as_ref()], check),
        Part::Godot => godot::bench("godot", check),
        Part::Rules => binary("rules", check)?.run().and(godot::bench("rules", check)).and(csharp::bench(
            &[Host::Mono],
            &["rules".as_ref()],
            check,
        )),
        Part::Games => games(check),
    }
}

fn games(check: bool) -> Result<()> {
    let campaigns = scratch("campaigns")?;
    for provinces in ["1335", "13350"] {
        let mut write = cargo("run --quiet --locked --package keel-mapgen --bin large-campaign --");
        write.arg(campaigns.join(provinces)).arg(provinces).run()?;
    }
    godot::bench("games", check)
        .and(csharp::bench(&[Host::Mono], &["games".as_ref(), campaigns.join("13350").as_os_str()], check))
        .and(binary("games", check)?.env("KEEL_CAMPAIGNS", &campaigns).run())
}

fn binary(name: &str, check: bool) -> Result<Command> {
    let library = native::Library::release()?;
    cargo("build --locked --release --package keel-bench --bin").arg(name).run()?;
    let mut command = Command::new(target().join("release").join(name));
    command.env("KEEL_LIBRARY", library.shared()).args(check.then_some("--check"));
    Ok(command)
}

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::{cached, find, on_path, printed};
use crate::shell::Run;

/// The .NET SDK 8, the only one with the .NET Standard 2.1 reference pack that Unity's API matches.
pub fn dotnet() -> Result<Command> {
    let has_sdk_8 = |dotnet: &mut Command| printed(dotnet.arg("--list-sdks")).lines().any(|sdk| sdk.starts_with("8."));
    let program = match find("KEEL_DOTNET", "dotnet", has_sdk_8) {
        Some(found) => found,
        None => {
            environment("dotnet-8", &["dotnet-sdk=8"], "the .NET SDK 8, or set KEEL_DOTNET")?.join("lib/dotnet/dotnet")
        }
    };
    let program = program.canonicalize()?;
    let mut command = Command::new(&program);
    command.envs(program.parent().map(|root| ("DOTNET_ROOT", root)));
    command.envs(
        ["DOTNET_CLI_TELEMETRY_OPTOUT", "DOTNET_NOLOGO", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE"]
            .map(|name| (name, "true")),
    );
    Ok(command)
}

/// Mono 6.12. Earlier ones cannot load an assembly that uses spans.
pub fn mono() -> Result<Command> {
    Ok(Command::new(match find("KEEL_MONO", "mono", |mono| printed(mono.arg("--version")).contains("version 6.12")) {
        Some(found) => found,
        None => environment("mono-6.12", &["mono=6.12"], "Mono 6.12, or set KEEL_MONO")?.join("bin/mono"),
    }))
}

/// A conda-forge environment. `by_hand` says what to install where there is no conda.
fn environment(name: &str, packages: &[&str], by_hand: &str) -> Result<PathBuf> {
    cached(name, |folder| {
        let conda = ["micromamba", "mamba", "conda"].into_iter().find_map(on_path);
        Command::new(conda.with_context(|| format!("put micromamba on PATH, or install {by_hand}"))?)
            .args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"])
            .arg(folder)
            .args(packages)
            .run()
    })
}

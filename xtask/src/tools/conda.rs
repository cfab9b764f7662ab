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

/// The .NET runtime's `dotnet.exe`, to run under Wine.
pub fn dotnet_for_windows() -> Result<PathBuf> {
    if let Some(named) = std::env::var_os("KEEL_DOTNET_WINDOWS") {
        return Ok(named.into());
    }
    let by_hand = "the .NET 8 runtime for Windows, and name its dotnet.exe in KEEL_DOTNET_WINDOWS";
    let folder = environment("dotnet-8-windows", &["--platform=win-64", "--no-deps", "dotnet-runtime=8"], by_hand)?;
    Ok(folder.join("dotnet/dotnet.exe"))
}

/// The linter of GitHub workflows, and the one that it hands their scripts to.
pub fn actionlint() -> Result<(PathBuf, PathBuf)> {
    if let Some(found) = on_path("actionlint").zip(on_path("shellcheck")) {
        return Ok(found);
    }
    let folder = environment("actionlint", &["actionlint=1.7", "shellcheck"], "actionlint and shellcheck")?;
    Ok((folder.join("bin/actionlint"), folder.join("bin/shellcheck")))
}

pub(super) fn installer() -> Option<PathBuf> {
    ["micromamba", "mamba", "conda"].into_iter().find_map(on_path)
}

/// A conda-forge environment. `by_hand` says what to install where there is no conda.
pub(super) fn environment(name: &str, packages: &[&str], by_hand: &str) -> Result<PathBuf> {
    cached(name, |folder| {
        Command::new(installer().with_context(|| format!("put micromamba on PATH, or install {by_hand}"))?)
            .args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"])
            .arg(folder)
            .args(packages)
            .run()
    })
}

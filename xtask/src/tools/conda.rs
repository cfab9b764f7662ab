use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::{cached, find, on_path, printed};
use crate::shell::Run;

/// Only SDK 8 has the .NET Standard 2.1 reference pack that Unity's API matches. The version is exact, here and in
/// `tests/csharp/global.json`, because the formatter and the analyzers come with it.
const DOTNET_SDK: &str = "8.0.408";

/// The .NET SDK.
pub fn dotnet() -> Result<Command> {
    let has_sdk =
        |dotnet: &mut Command| printed(dotnet.arg("--list-sdks")).split_whitespace().any(|it| it == DOTNET_SDK);
    let program = match find("KEEL_DOTNET", "dotnet", has_sdk) {
        Some(found) => found,
        None => {
            let by_hand = format!("install the .NET SDK {DOTNET_SDK}, or set KEEL_DOTNET");
            environment(&format!("dotnet-{DOTNET_SDK}"), &[&format!("dotnet-sdk=={DOTNET_SDK}")], &by_hand)?
                .join("lib/dotnet/dotnet")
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
        None => environment("mono-6.12", &["mono=6.12"], "install Mono 6.12, or set KEEL_MONO")?.join("bin/mono"),
    }))
}

/// The npm of Node.js 20.19 or later, which ESLint needs.
pub fn npm() -> Result<Command> {
    let is_recent = |node: &mut Command| {
        let version = printed(node.arg("--version"));
        version.trim_start_matches('v').split('.').map_while(|part| part.parse::<u32>().ok()).ge([20, 19])
    };
    let node = match find("KEEL_NODE", "node", is_recent).filter(|node| node.with_file_name("npm").exists()) {
        Some(found) => found,
        None => environment("nodejs-22", &["nodejs=22"], "install Node.js 22, or set KEEL_NODE")?.join("bin/node"),
    };
    // npm and the tools that it runs look for `node` on PATH.
    let path = std::env::var_os("PATH").unwrap_or_default();
    let path = node.parent().map(PathBuf::from).into_iter().chain(std::env::split_paths(&path));
    let mut npm = Command::new(node.with_file_name("npm"));
    npm.env("PATH", std::env::join_paths(path)?);
    Ok(npm)
}

/// The .NET runtime's `dotnet.exe`, to run under Wine.
pub fn dotnet_for_windows() -> Result<PathBuf> {
    if let Some(named) = std::env::var_os("KEEL_DOTNET_WINDOWS") {
        return Ok(named.into());
    }
    let by_hand = "install the .NET 8 runtime for Windows, and name its dotnet.exe in KEEL_DOTNET_WINDOWS";
    let folder = environment("dotnet-8-windows", &["--platform=win-64", "--no-deps", "dotnet-runtime=8"], by_hand)?;
    Ok(folder.join("dotnet/dotnet.exe"))
}

/// The files to link against for one version of glibc, on `x86_64` or `aarch64`.
pub fn sysroot(cpu: &str, glibc: &str, by_hand: &str) -> Result<PathBuf> {
    let package = format!("sysroot_linux-{}={glibc}", if cpu == "x86_64" { "64" } else { cpu });
    let folder = environment(&format!("glibc-{glibc}-{cpu}"), &["--no-deps", &package], by_hand)?;
    Ok(folder.join(format!("{cpu}-conda-linux-gnu/sysroot")))
}

pub fn has_conda() -> bool {
    installer().is_some()
}

fn installer() -> Option<PathBuf> {
    ["micromamba", "mamba", "conda"].into_iter().find_map(on_path)
}

/// A conda-forge environment. `by_hand` says what to do where there is no conda.
pub(super) fn environment(name: &str, packages: &[&str], by_hand: &str) -> Result<PathBuf> {
    cached(name, |folder| {
        Command::new(installer().with_context(|| format!("put micromamba on PATH, or {by_hand}"))?)
            .args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"])
            .arg(folder)
            .args(packages)
            .run()
    })
}

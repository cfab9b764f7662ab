//! The package's manifest, and programs that are built on the packed package.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::PACKAGE;
use super::dotnet::Host;
use crate::dist::{Package, VERSION};
use crate::platform::Platform;
use crate::shell::{Run, scratch};
use crate::{docs, tools};

/// A user's project, as the manual describes it. It has no package source, since it needs none.
const PROJECT: &str = r#"<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><OutputType>Exe</OutputType><TargetFramework>net8.0</TargetFramework></PropertyGroup>
  <ItemGroup><ProjectReference Include="../package/DotNet~/Keel.Api/Keel.Api.csproj" /></ItemGroup>
</Project>"#;
const NO_SOURCES: &str = "<configuration><packageSources><clear /></packageSources></configuration>";

pub fn check_manifest() -> Result<()> {
    let manifest = std::fs::read_to_string(Path::new(PACKAGE).join("package.json"))?;
    ensure!(manifest.contains(&format!("\"version\": \"{VERSION}\"")), "package.json should have version {VERSION}");
    for sample in manifest.split("\"path\": \"").skip(1).filter_map(|rest| rest.split('"').next()) {
        ensure!(Path::new(PACKAGE).join(sample).is_dir(), "package.json lists the missing {sample}");
    }
    Ok(())
}

/// Builds the sources in a folder's `Game` against the package in its `package`, and returns the assembly.
pub fn build_game(home: &Path) -> Result<PathBuf> {
    let game = home.join("Game");
    std::fs::write(game.join("Game.csproj"), PROJECT)?;
    std::fs::write(home.join("nuget.config"), NO_SOURCES)?;
    std::fs::copy("tests/csharp/global.json", home.join("global.json"))?;
    tools::dotnet()?.args(["build", "--disable-build-servers", "-warnaserror"]).current_dir(&game).read()?;
    Ok(game.join("bin/Debug/net8.0/Game.dll"))
}

/// Runs the manual's first program from the tarball alone, outside the checkout.
pub fn check_quick_start() -> Result<()> {
    let packed = Package::Unity.make(&[Platform::host()?], &scratch("csharp-packed")?)?;
    let quick_start = docs::blocks("csharp")?.into_iter().find(|block| block.name.starts_with("csharp_"));
    let outside = tempfile::tempdir()?;
    let game = outside.path().join("Game");
    std::fs::create_dir(&game)?;
    std::fs::write(game.join("Program.cs"), quick_start.context("docs/csharp.md has no program")?.code)?;
    Command::new(tools::system("tar", "tar")?).arg("-xzf").arg(&packed[0]).current_dir(&outside).run()?;
    let printed = Host::DotNet.command()?.arg(build_game(outside.path())?).current_dir(&game).read()?;
    ensure!(printed.trim() == "The town has 35 gold.", "the quick start printed: {printed}");
    Ok(())
}

//! The tarball that Unity's package manager installs.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::dotnet::Host;
use super::{PACKAGE, metas, plugins};
use crate::native::Library;
use crate::shell::{Run, scratch};
use crate::{docs, tools};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What the package takes from elsewhere in the checkout, and where it goes.
const BORROWED: [(&str, &str); 7] = [
    ("LICENSE", "LICENSE.md"),
    ("docs", "Documentation~"),
    ("examples/README.md", "Samples~/SampleGame/RULES.md"),
    ("examples/csharp/Rules", "Samples~/SampleGame/Rules"),
    ("examples/data", "Samples~/SampleGame/data"),
    ("examples/map", "Samples~/SampleGame/map"),
    ("examples/mods", "Samples~/SampleGame/mods"),
];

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

fn copy(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let copy = if entry.depth() == 0 { to.to_owned() } else { to.join(entry.path().strip_prefix(from)?) };
        if entry.file_type().is_dir() {
            std::fs::create_dir_all(copy)?;
        } else {
            std::fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}

fn tar() -> Result<Command> {
    Ok(Command::new(tools::system("tar", "tar")?))
}

/// Packs the package with its libraries into a folder, and gives the tarball.
pub fn pack(library: &Library, folder: &Path) -> Result<PathBuf> {
    let staging = scratch("csharp-staging")?;
    let package = staging.join("package");
    copy(PACKAGE.as_ref(), &package)?;
    BORROWED.iter().try_for_each(|(from, to)| copy(from.as_ref(), &package.join(to)))?;
    plugins::add(&package, library)?;
    metas::write(&package)?;
    metas::check(&package)?;

    std::fs::create_dir_all(folder)?;
    let tarball = folder.join(format!("com.keel.keel-{VERSION}.tgz"));
    tar()?.arg("-czf").arg(&tarball).arg("-C").arg(staging).arg("package").run()?;
    Ok(tarball)
}

/// Runs the manual's first program from the tarball alone, outside the checkout.
pub fn check_quick_start(tarball: &Path) -> Result<()> {
    let outside = std::env::temp_dir().join(format!("keel-quick-start-{}", std::process::id()));
    std::fs::create_dir(&outside)?;
    let printed = run_quick_start(tarball, &outside);
    std::fs::remove_dir_all(&outside)?;
    let printed = printed?;
    ensure!(printed.trim() == "The hero has 75 hit points.", "the quick start printed: {printed}");
    Ok(())
}

fn run_quick_start(tarball: &Path, outside: &Path) -> Result<String> {
    let quick_start = docs::blocks("csharp")?.into_iter().find(|block| block.name.starts_with("csharp_"));
    let game = outside.join("Game");
    std::fs::create_dir(&game)?;
    std::fs::write(game.join("Program.cs"), quick_start.context("docs/csharp.md has no program")?.code)?;
    std::fs::write(game.join("Game.csproj"), PROJECT)?;
    std::fs::write(outside.join("nuget.config"), NO_SOURCES)?;
    std::fs::copy("tests/csharp/global.json", outside.join("global.json"))?;
    tar()?.arg("-xzf").arg(tarball).arg("-C").arg(outside).run()?;
    tools::dotnet()?.args(["build", "--disable-build-servers", "-warnaserror"]).current_dir(&game).read()?;
    Host::DotNet.command()?.arg(game.join("bin/Debug/net8.0/Game.dll")).current_dir(&game).read()
}

//! The samples, played from the Unity package and from the Godot zip.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail, ensure};

use super::outside::{Outside, check_notices};
use crate::csharp::{self, Host, metas};
use crate::dist::{self, Package, VERSION};
use crate::git::{self, git};
use crate::native::expect_final_hash;
use crate::platform::MINGW;
use crate::shell::{Run, copy};
use crate::{godot, tools};

fn wine_is_used() -> Result<bool> {
    Ok(!MINGW.is_host() && dist::usual_platforms()?.contains(&MINGW))
}

pub fn unity() -> Result<()> {
    let [tarball, repository] = &Package::Unity.make(&dist::usual_platforms()?, &dist::folder())?[..] else {
        bail!("the Unity package should be a tarball and a repository");
    };
    let (from_tarball, from_git) = (Outside::new()?, Outside::new()?);
    let (unpacked, cloned) = (from_tarball.unpack(tarball, "unity")?, from_git.at("unity/package"));
    let mut clone = git()?;
    clone.args(["-c", "advice.detachedHead=false", "clone", "--quiet", "--branch", &format!("v{VERSION}")]);
    clone.arg(git::url(repository)).arg(&cloned).run()?;
    let mut status = git()?;
    status.current_dir(&cloned).arg("--work-tree").arg(&unpacked).args(["status", "--porcelain", "--ignored"]);
    let differences = status.read()?;
    ensure!(differences.is_empty(), "{differences}\nthe tarball and the repository differ");

    play_in_csharp("tarball", &from_tarball, &unpacked)?;
    play_in_csharp("repository", &from_git, &cloned)
}

/// The package's own copy of the sample, on .NET.
fn play_in_csharp(source: &str, outside: &Outside, package: &Path) -> Result<()> {
    check_notices(package, &[])?;
    metas::check(package)?;
    let (home, sample) = (outside.at("unity"), package.join("Samples~/SampleGame"));
    std::fs::remove_dir_all(outside.at("examples"))?;
    for folder in ["data", "map", "mods"] {
        copy(sample.join(folder), outside.at("examples").join(folder))?;
    }
    copy(sample.join("Game"), home.join("Game/Game"))?;
    copy("examples/csharp/Program.cs", home.join("Game/Program.cs"))?;
    let game = csharp::build_game(&home)?;
    let what = format!("From the Unity package's {source}");
    expect_final_hash(&what, Host::DotNet.command()?.arg(&game).current_dir(outside.at("")))?;
    if wine_is_used()? {
        let mut windows = outside.command(MINGW, tools::dotnet_for_windows()?)?;
        windows.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
        expect_final_hash(&format!("{what}, on {}", MINGW.triple), windows.arg(&game))?;
    }
    Ok(())
}

pub fn godot() -> Result<()> {
    let outside = Outside::new()?;
    for zip in Package::Godot.make(&dist::usual_platforms()?, &dist::folder())? {
        let addon = outside.unpack(&zip, "godot/project")?.join("keel");
        check_notices(&addon, &["- godot-core v", "Mozilla Public License Version 2.0"])?;
        godot::play_unpacked(outside.at("godot"))?;
        outside.unpack(&zip, "colony/project")?;
        godot::play_colony_unpacked(outside.at("colony"))?;
        if wine_is_used()? {
            // Neither Debian nor conda-forge has Godot for Windows, so this is as far as the DLL is tested.
            let loader = outside.at("load_extension.exe");
            Command::new(MINGW.tool("gcc")?).args(["tests/packages/load_extension.c", "-o"]).arg(&loader).run()?;
            let library = addon.join(godot::library_folder(MINGW)).join(MINGW.shared_library("keel_godot"));
            outside.command(MINGW, loader)?.arg(library).arg(godot::entry_symbol()?).run()?;
        }
    }
    Ok(())
}

//! `cargo xtask dist`: builds each platform's binaries, then packs them.

mod archive;
mod binaries;
mod build;
mod glibc;
mod godot;
mod notices;
mod plugins;
mod sdk;
mod seal;
mod unity;

pub use build::{Build, Product};
pub use glibc::build_release;
pub use seal::seal;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use crate::platform::{MINGW, Platform, System};
use crate::shell::{copy, scratch, target};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Args)]
pub struct Options {
    /// The packages to make; all of them by default
    packages: Vec<Package>,
    /// Build for this machine only. Without it, Linux builds for Windows too
    #[arg(long, group = "platforms")]
    here: bool,
    /// Build for this Rust target only; may be repeated
    #[arg(long, group = "platforms", value_name = "TRIPLE", value_parser = Platform::named)]
    target: Vec<Platform>,
    /// Build nothing, and pack a folder that holds the contents of several machines' target/builds
    #[arg(long, group = "platforms", value_name = "FOLDER")]
    merge: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Package {
    /// The headers and libraries for C and C++
    Sdk,
    /// The package for Unity and .NET, as a tarball and a git repository
    Unity,
    /// The addon for Godot
    Godot,
    /// The `keel` command
    Command,
}

impl Package {
    fn product(self) -> Product {
        match self {
            Self::Sdk | Self::Unity => Product::Library,
            Self::Godot => Product::Extension,
            Self::Command => Product::Command,
        }
    }

    /// Builds for those of the platforms that it serves, and packs. Gives what it wrote in `folder`.
    pub fn make(self, platforms: &[Platform], folder: &Path) -> Result<Vec<PathBuf>> {
        let served = platforms.iter().filter(|&&platform| self.product().runs_on(platform));
        self.pack(&served.map(|&platform| Build::make(self.product(), platform)).collect::<Result<Vec<_>>>()?, folder)
    }

    fn pack(self, builds: &[Build], folder: &Path) -> Result<Vec<PathBuf>> {
        std::fs::create_dir_all(folder)?;
        match self {
            _ if builds.is_empty() => Ok(Vec::new()),
            Self::Sdk => builds.iter().map(|build| sdk::pack(build, folder)).collect(),
            Self::Command => builds.iter().map(|build| pack_command(build, folder)).collect(),
            Self::Unity => unity::pack(&one_for_each_machine(builds), folder),
            Self::Godot => Ok(vec![godot::pack(&one_for_each_machine(builds), folder)?]),
        }
    }
}

/// This machine's platform and, on Linux, Windows.
pub fn usual_platforms() -> Result<Vec<Platform>> {
    let host = Platform::host()?;
    Ok([host].into_iter().chain((host.system == System::Linux).then_some(MINGW)).collect())
}

pub fn folder() -> PathBuf {
    target().join("dist")
}

pub fn run(options: &Options) -> Result<()> {
    let platforms = match &options.target[..] {
        [] if options.here => vec![Platform::host()?],
        [] => usual_platforms()?,
        chosen => crate::platform::ALL.into_iter().filter(|platform| chosen.contains(platform)).collect(),
    };
    let mut packed = Vec::new();
    for &package in if options.packages.is_empty() { Package::value_variants() } else { &options.packages } {
        let files = match &options.merge {
            Some(builds) => package.pack(&Build::find(package.product(), builds)?, &folder())?,
            None => package.make(&platforms, &folder())?,
        };
        ensure!(options.packages.is_empty() || !files.is_empty(), "none of the platforms has a {package:?} package");
        packed.extend(files);
    }
    ensure!(!packed.is_empty(), "there is no build to pack");
    packed.iter().for_each(|file| println!("Packed {}", file.display()));
    Ok(())
}

/// Leaves out a second compiler's build for the same system and processor.
fn one_for_each_machine(builds: &[Build]) -> Vec<&Build> {
    let mut kept: Vec<_> = builds.iter().collect();
    kept.dedup_by_key(|build| (build.platform.system, build.platform.cpu()));
    kept
}

/// Packs one platform's files, which `fill` puts in a folder of the archive's name.
fn pack_for_platform(
    name: &str,
    build: &Build,
    folder: &Path,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let (name, staging) = (format!("{name}-{VERSION}-{}", build.platform.triple), scratch("staging/archive")?);
    let root = staging.join(&name);
    copy("LICENSE", root.join("LICENSE"))?;
    notices::write(&[build], &root.join(notices::FILE))?;
    fill(&root)?;
    match build.platform.system {
        System::Windows => archive::zip(&staging, folder.join(name + ".zip")),
        _ => archive::tarball(&staging, folder.join(name + ".tar.gz")),
    }
}

fn pack_command(build: &Build, folder: &Path) -> Result<PathBuf> {
    pack_for_platform("keel-command", build, folder, |root| build.copy_to(&build.main_file(), root))
}

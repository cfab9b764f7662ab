//! One product's checked binaries for one platform. They are all that packing needs from the machine that built them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{binaries, glibc, notices, seal};
use crate::platform::{ALL, Platform, System};
use crate::shell::{Run, copy, scratch};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Product {
    Library,
    Extension,
    Command,
}

impl Product {
    pub fn crate_name(self) -> &'static str {
        match self {
            Self::Library => "keel-ffi",
            Self::Extension => "keel-godot",
            Self::Command => "keel-cli",
        }
    }

    pub fn runs_on(self, platform: Platform) -> bool {
        !matches!(
            (self, platform.system),
            (Self::Extension, System::Ios) | (Self::Command, System::Ios | System::Android)
        )
    }
}

pub struct Build {
    pub product: Product,
    pub platform: Platform,
    pub folder: PathBuf,
}

impl Build {
    /// Builds into `target/builds/TRIPLE/CRATE`.
    pub fn make(product: Product, platform: Platform) -> Result<Self> {
        let (name, triple) = (product.crate_name(), platform.triple);
        // One crate at a time, as the suites do: built together, they would get other features than were tested.
        let cargo = platform.cargo(&format!("rustc --locked --release --package {name}"));
        let mut cargo =
            cargo.with_context(|| format!("preparing to build for {triple}; `dist --here` needs no cross tools"))?;
        glibc::link_against_floor(&mut cargo, platform)?;
        cargo.run()?;

        let built = platform.rust()?.release_folder();
        let build = Self { product, platform, folder: scratch(&format!("builds/{triple}/{name}"))? };
        let mut files = vec![build.main_file()];
        if product == Product::Library {
            files.extend(platform.import_library().into_iter().chain([platform.static_library()]).map(str::to_owned));
        }
        files.iter().try_for_each(|file| copy(built.join(file), build.folder.join(file)))?;
        binaries::check(&build).with_context(|| format!("checking {} for {triple}", build.main_file()))?;
        if product == Product::Library {
            let exports = binaries::exports(&std::fs::read(build.main_path())?)?;
            seal(platform, &build.folder.join(platform.static_library()), &exports)?;
        }
        notices::collect(&build)?;
        Ok(build)
    }

    /// The product's builds in a folder laid out like `target/builds`.
    pub fn find(product: Product, builds: &Path) -> Result<Vec<Self>> {
        for entry in std::fs::read_dir(builds).with_context(|| format!("reading {}", builds.display()))? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            if !name.starts_with('.') {
                Platform::named(&name).with_context(|| format!("reading {}", builds.display()))?;
            }
        }
        let at = |platform: Platform| Self {
            product,
            platform,
            folder: builds.join(platform.triple).join(product.crate_name()),
        };
        let found: Vec<_> = ALL.into_iter().map(at).filter(|build| build.folder.exists()).collect();
        for build in &found {
            ensure!(build.main_path().exists(), "{} is missing", build.main_path().display());
            glibc::check_floor(&std::fs::read(build.main_path())?, build.platform)
                .with_context(|| format!("checking {}", build.main_path().display()))?;
        }
        Ok(found)
    }

    /// The name of the shared library, or of the program.
    pub fn main_file(&self) -> String {
        match self.product {
            Product::Library => self.platform.shared_library("keel"),
            Product::Extension => self.platform.shared_library("keel_godot"),
            Product::Command => self.platform.program("keel").display().to_string(),
        }
    }

    pub fn main_path(&self) -> PathBuf {
        self.folder.join(self.main_file())
    }

    /// Copies one of its files into a folder.
    pub fn copy_to(&self, file: &str, folder: &Path) -> Result<()> {
        copy(self.folder.join(file), folder.join(file))
    }
}

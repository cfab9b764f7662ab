//! The package that Unity's package manager installs.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Build, VERSION, archive, notices, plugins};
use crate::csharp::{PACKAGE, metas};
use crate::git;
use crate::shell::{copy, scratch};

/// What the package takes from elsewhere in the checkout, and where it goes.
const BORROWED: [(&str, &str); 10] = [
    ("LICENSE", "LICENSE.md"),
    ("docs", "Documentation~"),
    ("examples/README.md", "Samples~/SampleGame/RULES.md"),
    ("examples/colony/README.md", "Samples~/Colony/RULES.md"),
    ("examples/colony/data", "Samples~/Colony/data"),
    ("examples/colony/seasons", "Samples~/Colony/seasons"),
    ("examples/csharp/Game", "Samples~/SampleGame/Game"),
    ("examples/data", "Samples~/SampleGame/data"),
    ("examples/map", "Samples~/SampleGame/map"),
    ("examples/mods", "Samples~/SampleGame/mods"),
];

/// Returns the tarball, then a git repository of the same files. Unity builds nothing, so both hold the libraries.
pub fn pack(builds: &[&Build], folder: &Path) -> Result<Vec<PathBuf>> {
    metas::check(PACKAGE.as_ref())?;
    let staging = scratch("staging/unity")?;
    let package = staging.join("package");
    copy(PACKAGE, &package)?;
    BORROWED.iter().try_for_each(|(from, to)| copy(from, package.join(to)))?;
    notices::write(builds, &package.join(notices::FILE))?;
    builds.iter().try_for_each(|build| plugins::add(&package, build))?;
    metas::write(&package)?;
    metas::check(&package)?;

    let tarball = archive::tarball(&staging, folder.join(format!("com.keel.keel-{VERSION}.tgz")))?;
    let repository = folder.join("com.keel.keel.git");
    git::publish(&package, &repository, &format!("v{VERSION}"))?;
    Ok(vec![tarball, repository])
}

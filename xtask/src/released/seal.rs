//! The list of checksums that keeps a release's files as they were.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::{VERSION, breaks, names_below};

pub const FILE: &str = "SEALED";
const HEADING: &str = "This version is released. A later build must pass against these files as they are.\n";

/// The checksum of each release's seal, so that a seal cannot be rewritten or deleted along with its files.
const PINNED: [(&str, u64); 2] = [("0.1", 0x45eb799e2549e39b), ("0.2", 0x1d4ea4876502bfd1)];

/// Lists the folder's files in its seal, and returns the seal's checksum.
pub fn write(release: &Path) -> Result<u64> {
    let seal = contents(release)?;
    std::fs::write(release.join(FILE), &seal)?;
    Ok(xxh3_64(seal.as_bytes()))
}

/// Checks every pinned release. Only the version that is being worked on may have a folder and no pin.
pub fn check_all(releases: &Path) -> Result<()> {
    for (version, pin) in PINNED {
        check(&releases.join(version), pin).with_context(|| format!("the seal of {version} is broken"))?;
    }
    for entry in std::fs::read_dir(releases)? {
        let folder = entry?.path();
        let is_pinned = PINNED.iter().any(|(version, _)| folder.ends_with(version));
        let is_open = folder.ends_with(VERSION) && !folder.join(FILE).exists();
        ensure!(is_pinned || is_open, "{} is not in PINNED in {}", folder.display(), file!());
    }
    Ok(())
}

fn check(release: &Path, pin: u64) -> Result<()> {
    let sealed = std::fs::read_to_string(release.join(FILE)).with_context(|| format!("reading {FILE}"))?;
    let checksum = xxh3_64(sealed.as_bytes());
    ensure!(checksum == pin, "{FILE} has changed: its checksum is {checksum:#018x}, and {pin:#018x} is pinned");
    let now = contents(release)?;
    let (sealed, now): (BTreeSet<_>, BTreeSet<_>) = (sealed.lines().collect(), now.lines().collect());
    let names: BTreeSet<_> =
        sealed.symmetric_difference(&now).filter_map(|line| Some(line.split_once(' ')?.1)).collect();
    ensure!(
        names.is_empty(),
        "these files have changed, are gone or are new: {names:?}. Restore them, and declare a break as \
         docs/formats.md describes"
    );
    Ok(())
}

fn contents(release: &Path) -> Result<String> {
    let mut seal = HEADING.to_owned();
    for name in names_below(release)?.iter().filter(|name| *name != FILE && !name.ends_with(breaks::ENDING)) {
        seal += &format!("{:016x} {name}\n", xxh3_64(&std::fs::read(release.join(name))?));
    }
    Ok(seal)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn check_after(change: fn(&Path) -> std::io::Result<()>) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let release = folder.path();
        fs::create_dir(release.join("c"))?;
        fs::write(release.join("c/client.txt"), "gold 48\n")?;
        let pin = write(release)?;
        change(release)?;
        check(release, pin)
    }

    #[test]
    fn only_declarations_may_be_added() {
        check_after(|release| fs::write(release.join("c/client.txt.breaks"), "")).unwrap();
        let fault = |change| check_after(change).unwrap_err().to_string();
        assert!(fault(|release| fs::write(release.join("c/client.txt"), "gold 49\n")).contains("c/client.txt"));
        assert!(fault(|release| fs::remove_file(release.join("c/client.txt"))).contains("c/client.txt"));
        assert!(fault(|release| fs::write(release.join("c/.more"), "")).contains("c/.more"));
        assert!(fault(|release| fs::remove_file(release.join(FILE))).contains(FILE));
    }

    #[test]
    fn sealing_again_hides_no_change() {
        let resealed = check_after(|release| {
            fs::write(release.join("c/client.txt"), "gold 49\n")?;
            fs::write(release.join(FILE), contents(release).unwrap())
        });
        assert!(resealed.unwrap_err().to_string().contains("SEALED has changed"));
    }
}

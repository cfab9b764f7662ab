//! The oldest C library that the Linux binaries load on.

use std::process::Command;

use anyhow::{Result, ensure};
use object::Endianness;
use object::read::elf::ElfFile64;

use crate::platform::{Platform, System};
use crate::shell::{Run, cargo};
use crate::tools;

/// The oldest that Rust supports. docs/platforms.md states it.
const FLOOR: &str = "2.17";

/// Set by someone who builds for their own machine, and wants no sysroot.
const OWN_GLIBC: &str = "KEEL_OWN_GLIBC";

fn applies_to(platform: Platform) -> bool {
    platform.system == System::Linux && std::env::var_os(OWN_GLIBC).is_none()
}

/// Has `cargo rustc` link a Linux binary against the oldest glibc, in place of this machine's.
pub fn link_against_floor(cargo: &mut Command, platform: Platform) -> Result<()> {
    if !applies_to(platform) {
        return Ok(());
    }
    let by_hand = format!("set {OWN_GLIBC}=1, for packages that need this machine's glibc");
    let sysroot = tools::sysroot(platform.cpu(), FLOOR, &by_hand)?.display().to_string();
    let options = [
        format!("--sysroot={sysroot}"),
        // GCC would still search the system's own folders first, for libraries and for start-up files.
        format!("-L{sysroot}/usr/lib64"),
        format!("-B{sysroot}/usr/lib64"),
        // A function that the old library lacks must fail here, and not when a player loads the game.
        "-Wl,--no-undefined".to_owned(),
        // This machine's libgcc_s needs this machine's glibc. The player's system brings its own.
        "-Wl,--allow-shlib-undefined".to_owned(),
    ];
    cargo.arg("--").args(options.map(|option| format!("-Clink-arg={option}")));
    Ok(())
}

/// Builds a crate for this machine as `dist` does, so that the suites test what ships and nothing is linked twice.
/// Where the old glibc cannot be fetched, this machine's serves.
pub fn build_release(package: &str) -> Result<()> {
    let mut build = cargo(&format!("rustc --locked --release --package {package}"));
    if tools::has_conda() {
        link_against_floor(&mut build, Platform::host()?)?;
    }
    build.run()
}

/// Fails if a Linux binary asks for a newer glibc than the floor.
pub fn check_floor(binary: &[u8], platform: Platform) -> Result<()> {
    if applies_to(platform) {
        let newer: Vec<_> = needed_versions(binary)?.into_iter().filter(|version| !is_within_floor(version)).collect();
        ensure!(newer.is_empty(), "it needs glibc {}, but must load on {FLOOR}", newer.join(" and "));
    }
    Ok(())
}

fn needed_versions(binary: &[u8]) -> Result<Vec<String>> {
    let file = ElfFile64::<Endianness>::parse(binary)?;
    let (endian, sections, mut versions) = (file.endian(), file.elf_section_table(), Vec::new());
    if let Some((mut libraries, names)) = sections.gnu_verneed(endian, binary)? {
        let names = sections.strings(endian, binary, names)?;
        while let Some((_, mut needs)) = libraries.next()? {
            while let Some(need) = needs.next()? {
                let name = String::from_utf8_lossy(need.name(endian, names)?);
                versions.extend(name.strip_prefix("GLIBC_").map(str::to_owned));
            }
        }
    }
    Ok(versions)
}

/// A version that is no number, such as `ABI_DT_RELR`, names a feature of a later glibc.
fn is_within_floor(version: &str) -> bool {
    let numbers = |version: &str| version.split('.').map(str::parse).collect::<Result<Vec<u32>, _>>().ok();
    numbers(version).is_some_and(|version| Some(version) <= numbers(FLOOR))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_as_numbers() {
        assert!(["2.2.5", "2.3", "2.17"].into_iter().all(is_within_floor));
        assert!(!["2.17.1", "2.18", "2.100", "3.0", "ABI_DT_RELR", "PRIVATE"].into_iter().any(is_within_floor));
    }

    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[test]
    fn a_program_linked_against_this_machines_glibc_is_too_new() {
        let own = std::fs::read(std::env::current_exe().unwrap()).unwrap();
        assert!(!needed_versions(&own).unwrap().iter().all(|version| is_within_floor(version)));
    }

    #[test]
    fn the_manual_states_the_floor() {
        assert!(include_str!("../../../docs/platforms.md").contains(&format!("glibc {FLOOR} or later")));
    }
}

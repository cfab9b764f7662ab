//! Reads what the linkers made, whatever machine it is for.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use object::{BinaryFormat, Object, ObjectSegment};

use super::{Build, Product, glibc};
use crate::godot::entry_symbol;
use crate::native::declared_functions;
use crate::platform::System;

/// Google Play refuses a library whose segments are aligned to less.
const ANDROID_PAGE: u64 = 16 * 1024;

/// gdext always defines this on Linux, so that Godot can unload an extension.
const RELOAD_HOOK: &str = "__cxa_thread_atexit_impl";

/// The names that a shared library exports, as C spells them.
pub fn exports(library: &[u8]) -> Result<BTreeSet<String>> {
    let file = object::File::parse(library)?;
    let prefix = if file.format() == BinaryFormat::MachO { "_" } else { "" };
    let names = file.exports()?.map(|export| {
        let name = export?.into_name().into_name().context("an export has no name")?;
        let name = String::from_utf8_lossy(&name);
        Ok(name.strip_prefix(prefix).unwrap_or(&name).to_owned())
    });
    names.collect()
}

/// Fails unless a binary suits its platform's loader, and a library exports its interface and nothing else.
pub fn check(build: &Build) -> Result<()> {
    let library = std::fs::read(build.main_path())?;
    glibc::check_floor(&library, build.platform)?;
    if build.product == Product::Command {
        return Ok(());
    }
    let (exported, is_linux) = (exports(&library)?, build.platform.system == System::Linux);
    let wanted = match build.product {
        Product::Library => declared_functions()?,
        _ => [entry_symbol()?].into_iter().chain(is_linux.then(|| RELOAD_HOOK.to_owned())).collect(),
    };
    let differing: Vec<_> = exported.symmetric_difference(&wanted).collect();
    ensure!(differing.is_empty(), "its exports and its interface differ in {differing:?}");
    if build.platform.system == System::Android {
        check_pages(&library, ANDROID_PAGE)?;
    }
    Ok(())
}

fn check_pages(library: &[u8], page: u64) -> Result<()> {
    let least = object::File::parse(library)?.segments().map(|segment| segment.align()).min().unwrap_or(0);
    ensure!(least >= page, "a segment is aligned to {least} bytes, not {page}; RUSTFLAGS hides .cargo/config.toml");
    Ok(())
}

/// Joins Mach-O libraries for different processors into one universal file, as `lipo -create` does.
pub fn universal(slices: &[Vec<u8>]) -> Result<Vec<u8>> {
    const ALIGNMENT_BITS: u32 = 14;
    let mut header = vec![0xCAFE_BABE, u32::try_from(slices.len())?];
    let mut file = vec![0; 1 << ALIGNMENT_BITS];
    for slice in slices {
        ensure!(object::FileKind::parse(&slice[..])? == object::FileKind::MachO64, "a library is not 64-bit Mach-O");
        let word = |at: usize| slice[at..at + 4].try_into().map(u32::from_le_bytes);
        let (cpu, subtype) = (word(4)?, word(8)?);
        file.resize(file.len().next_multiple_of(1 << ALIGNMENT_BITS), 0);
        header.extend([cpu, subtype, file.len().try_into()?, slice.len().try_into()?, ALIGNMENT_BITS]);
        file.extend(slice);
    }
    file.splice(..header.len() * 4, header.iter().flat_map(|word| word.to_be_bytes()));
    Ok(file)
}

#[cfg(test)]
mod tests {
    use object::Architecture;
    use object::read::macho::{FatArch, MachOFatFile32};

    use super::*;

    #[test]
    fn a_universal_library_gives_back_each_slice() {
        let slice = |cpu: u32, size| {
            let mut bytes = [0xFEED_FACF, cpu].map(u32::to_le_bytes).concat();
            bytes.resize(size, 0);
            bytes
        };
        let slices = [slice(0x0100_000C, 20_000), slice(0x0100_0007, 32)];
        let file = universal(&slices).unwrap();
        let arches = MachOFatFile32::parse(&file[..]).unwrap().arches();
        let found: Vec<_> =
            arches.iter().map(|it| (it.architecture(), it.offset() % 16384, it.data(&file[..]))).collect();
        assert_eq!(
            found,
            [(Architecture::Aarch64, 0, Ok(&slices[0][..])), (Architecture::X86_64, 0, Ok(&slices[1][..]))]
        );
        assert!(universal(&[vec![0; 32]]).is_err());
    }

    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    #[test]
    fn a_file_with_small_pages_does_not_suit_android() {
        let own = std::fs::read(std::env::current_exe().unwrap()).unwrap();
        check_pages(&own, 4096).unwrap();
        assert!(check_pages(&own, ANDROID_PAGE).unwrap_err().to_string().contains("aligned to 4096"));
    }
}

//! Unity's `.meta` files. In a package from a tarball, a file without one is ignored.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use walkdir::WalkDir;

const ENDING: &str = "  userData: \n  assetBundleName: \n  assetBundleVariant: \n";
const SCRIPT_SETTINGS: &str =
    "  serializedVersion: 2\n  defaultReferences: []\n  executionOrder: 0\n  icon: {instanceID: 0}\n";

/// The files that Unity imports, and separately the `.meta` files.
fn list(package: &Path) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let is_seen = |name: &str| !name.starts_with('.') && !name.ends_with('~');
    let entries = WalkDir::new(package).min_depth(1).sort_by_file_name().into_iter();
    let seen = entries.filter_entry(|entry| is_seen(&entry.file_name().to_string_lossy()));
    let paths = seen.map(|entry| Ok(entry?.into_path())).collect::<Result<Vec<_>>>()?;
    Ok(paths.into_iter().partition(|path| path.extension().is_none_or(|end| end != "meta")))
}

fn meta_of(asset: &Path) -> PathBuf {
    let mut name = asset.as_os_str().to_owned();
    name.push(".meta");
    name.into()
}

/// 128-bit FNV-1a of the path in the package, so that packing twice gives a library the same GUID.
fn guid(package: &Path, asset: &Path) -> u128 {
    let path = asset.strip_prefix(package).unwrap_or(asset).to_string_lossy().replace('\\', "/");
    let mix = |hash: u128, byte| (hash ^ u128::from(byte)).wrapping_mul(0x0100_0000_0000_0000_0000_013b);
    format!("{path} in com.keel.keel").bytes().fold(0x6c62_272e_07bb_0142_62b8_2175_6295_c58d, mix)
}

/// Writes an asset's `.meta`. `settings` are the importer's own lines.
pub fn write_one(package: &Path, asset: &Path, importer: &str, settings: &str) -> Result<()> {
    let (guid, folder) = (guid(package, asset), if asset.is_dir() { "folderAsset: yes\n" } else { "" });
    let head = format!("fileFormatVersion: 2\nguid: {guid:032x}\n{folder}{importer}:\n  externalObjects: {{}}\n");
    Ok(std::fs::write(meta_of(asset), head + settings + ENDING)?)
}

/// Writes the missing ones and removes the orphans. One that exists keeps its GUID, so move it with its file.
pub fn write(package: &Path) -> Result<()> {
    let (assets, metas) = list(package)?;
    for asset in assets.iter().filter(|asset| !meta_of(asset).exists()) {
        let (importer, settings) = match asset.extension().and_then(|end| end.to_str()).filter(|_| asset.is_file()) {
            Some("cs") => ("MonoImporter", SCRIPT_SETTINGS),
            Some("asmdef") => ("AssemblyDefinitionImporter", ""),
            Some("md" | "json") => ("TextScriptImporter", ""),
            _ => ("DefaultImporter", ""),
        };
        write_one(package, asset, importer, settings)?;
    }
    Ok(metas.iter().filter(|meta| !meta.with_extension("").exists()).try_for_each(std::fs::remove_file)?)
}

/// Fails on a missing or orphaned one, and on a GUID that is malformed or used twice.
pub fn check(package: &Path) -> Result<()> {
    let (assets, metas) = list(package)?;
    if let Some(asset) = assets.iter().find(|asset| !meta_of(asset).exists()) {
        bail!("{} has no .meta; run `cargo xtask generate`", asset.display());
    }
    let mut taken = std::collections::BTreeSet::new();
    for meta in metas {
        let (name, text) = (meta.display(), std::fs::read_to_string(&meta)?);
        ensure!(meta.with_extension("").exists(), "{name} has no asset; run `cargo xtask generate`");
        let guid = text.lines().find_map(|line| line.strip_prefix("guid: ")).unwrap_or_default();
        let is_hex = guid.len() == 32 && guid.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
        ensure!(is_hex && taken.insert(guid.to_owned()), "the GUID of {name} is malformed or used twice");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_orphaned_and_copied_metas_fail_and_a_moved_one_keeps_its_guid() {
        let package = crate::shell::scratch("csharp-metas").unwrap();
        let fault = || check(&package).unwrap_err().to_string();
        std::fs::create_dir(package.join("Samples~")).unwrap();
        std::fs::write(package.join("A.cs"), "").unwrap();
        assert!(fault().contains("A.cs has no .meta"));
        write(&package).unwrap();
        check(&package).unwrap();
        assert!(!package.join("Samples~.meta").exists());

        std::fs::copy(package.join("A.cs.meta"), package.join("B.cs.meta")).unwrap();
        assert!(fault().contains("B.cs.meta has no asset"));
        std::fs::write(package.join("B.cs"), "").unwrap();
        assert!(fault().contains("used twice"));

        let before = std::fs::read(package.join("A.cs.meta")).unwrap();
        std::fs::remove_file(package.join("A.cs")).unwrap();
        write(&package).unwrap();
        check(&package).unwrap();
        assert_eq!(std::fs::read(package.join("B.cs.meta")).unwrap(), before);
    }
}

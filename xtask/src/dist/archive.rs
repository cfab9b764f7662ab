//! Writes archives the same way on every system.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder};
use walkdir::WalkDir;

/// Calls `add` with the name, mode and bytes of each file below a folder.
fn each_file(folder: &Path, mut add: impl FnMut(&str, u32, &[u8]) -> Result<()>) -> Result<()> {
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(folder)?.to_string_lossy().replace('\\', "/");
            // By name, since a file that came through Windows or a CI artifact has lost its mode.
            let runs = ["/keel", ".so", ".dylib", ".dll", ".exe"].iter().any(|end| name.ends_with(end));
            add(&name, if runs { 0o755 } else { 0o644 }, &std::fs::read(entry.path())?)?;
        }
    }
    Ok(())
}

/// Files are dated now, so that `make` and the editors notice an upgrade.
fn now() -> Result<u64> {
    Ok(SystemTime::UNIX_EPOCH.elapsed()?.as_secs())
}

/// Packs the contents of a folder as a gzipped tar, and returns its path back.
pub fn tarball(folder: &Path, path: PathBuf) -> Result<PathBuf> {
    let (mut archive, date) = (tar::Builder::new(GzEncoder::new(File::create(&path)?, Compression::default())), now()?);
    each_file(folder, |name, mode, bytes| {
        let mut header = tar::Header::new_ustar();
        header.set_entry_type(tar::EntryType::Regular);
        header.set_size(bytes.len() as u64);
        header.set_mode(mode);
        header.set_mtime(date);
        header.set_uid(0);
        header.set_gid(0);
        Ok(archive.append_data(&mut header, name, bytes)?)
    })?;
    archive.into_inner()?.finish()?;
    Ok(path)
}

/// Packs the contents of a folder as a zip, and returns its path back.
pub fn zip(folder: &Path, path: PathBuf) -> Result<PathBuf> {
    const REGULAR_FILE: u32 = 0o100_000;
    let mut archive = rawzip::ZipArchiveWriter::new(BufWriter::new(File::create(&path)?));
    let date = rawzip::time::UtcDateTime::from_unix(now()?.try_into()?);
    each_file(folder, |name, mode, bytes| {
        let file = archive.new_file(name).last_modified(date).unix_permissions(REGULAR_FILE | mode);
        let (mut entry, checksum) = file.compression_method(rawzip::CompressionMethod::DEFLATE).start()?;
        let mut writer = checksum.wrap(DeflateEncoder::new(&mut entry, Compression::default()));
        writer.write_all(bytes)?;
        let (encoder, descriptor) = writer.finish()?;
        encoder.finish()?;
        entry.finish(descriptor)?;
        Ok(())
    })?;
    archive.finish()?.flush()?;
    Ok(path)
}

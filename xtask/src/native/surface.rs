//! Holds the library's symbols, the header and the C# imports to one another.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::Library;
use crate::generate::{HEADER, IMPORTS};
use crate::shell::Run;
use crate::tools;

/// The functions that the header declares for the library to define.
pub fn declared_functions() -> Result<BTreeSet<String>> {
    let header = std::fs::read_to_string(HEADER)?;
    Ok(functions(header.lines().filter(|line| !line.starts_with([' ', '/', '#']) && !line.starts_with("static"))))
}

pub fn check(library: &Library, folder: &Path) -> Result<()> {
    let listing = Command::new(tools::system("nm", "binutils")?)
        .args(["-D", "--defined-only", "-j"])
        .arg(library.shared())
        .read()?;
    let exported: BTreeSet<String> = listing.lines().map(str::to_owned).collect();
    let (declared, imports) = (declared_functions()?, std::fs::read_to_string(IMPORTS)?);
    let imported = functions(imports.lines().filter(|line| line.contains("static extern")));
    for (file, names) in [(HEADER, declared), (IMPORTS, imported)] {
        let differing: Vec<_> = names.symmetric_difference(&exported).collect();
        ensure!(differing.is_empty(), "the library's symbols and {file} differ in {differing:?}");
    }
    // Hidden padding would differ between hosts, and is where a later field could not be added.
    let source = folder.join("header.c");
    std::fs::write(&source, "#include <keel.h>\n")?;
    for width in ["-m64", "-m32"].into_iter().filter(|_| cfg!(target_arch = "x86_64")).map(Some).chain([None]) {
        let strict = [
            "-std=c99",
            "-ffreestanding",
            "-fsyntax-only",
            "-Wall",
            "-Wextra",
            "-Wpedantic",
            "-Wpadded",
            "-Werror",
            "-Iinclude",
        ];
        // Doubles are aligned on 32-bit Arm and Windows, and this makes x86 stand in for them.
        Command::new("cc").args(strict).args(width).args(width.map(|_| "-malign-double")).arg(&source).run()?;
    }
    Ok(())
}

/// The name before the first bracket of each line, where it is one of Keel's.
fn functions<'a>(lines: impl Iterator<Item = &'a str>) -> BTreeSet<String> {
    lines
        .filter_map(|line| line.split_once('(')?.0.rsplit(' ').next())
        .filter(|name| name.starts_with("keel_"))
        .map(str::to_owned)
        .collect()
}

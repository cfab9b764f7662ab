//! Holds the C# to the C header: every function is reachable, and every struct lies the same.

use std::collections::BTreeSet;
use std::process::Command;

use anyhow::{Result, ensure};

use super::PACKAGE;
use super::dotnet::{Host, Program};
use crate::generate::{HEADER, IMPORTS};
use crate::shell::{Run, files, scratch};

/// What `Fixed` does in C#, since a call would cost more than the sum. The tests hold the two equal.
const MIRRORED: [&str; 10] = [
    "keel_fixed_add",
    "keel_fixed_divide",
    "keel_fixed_floor_to_int",
    "keel_fixed_from_double",
    "keel_fixed_from_int",
    "keel_fixed_multiply",
    "keel_fixed_multiply_divide",
    "keel_fixed_round_to_int",
    "keel_fixed_subtract",
    "keel_fixed_to_double",
];

/// C# gives the path with its request, and so has no step in which to store a file.
const NOT_NEEDED: &str = "keel_step_store";

/// The words that start with `keel_`, outside comments.
fn named_in(source: &str) -> impl Iterator<Item = String> {
    let code = source.lines().filter_map(|line| line.split("//").next());
    let words = code.flat_map(|line| line.split(|letter: char| letter != '_' && !letter.is_ascii_alphanumeric()));
    words.filter(|word| word.starts_with("keel_")).map(str::to_owned)
}

fn named_below(folder: &str) -> Result<BTreeSet<String>> {
    let sources = files(folder, &["cs"])?.into_iter().map(std::fs::read_to_string);
    Ok(named_in(&sources.collect::<Result<String, _>>()?).collect())
}

pub fn check_exports() -> Result<()> {
    let (wrapped, tested) = (named_below(&format!("{PACKAGE}/Runtime/Api"))?, named_below("tests/csharp")?);
    let imports = std::fs::read_to_string(IMPORTS)?;
    let exports =
        imports.lines().filter(|line| line.contains("static extern")).filter_map(|line| named_in(line).next());
    let is_reached = |name: &String| wrapped.contains(name) || (MIRRORED.contains(&&**name) && tested.contains(name));
    let missing: Vec<_> = exports.filter(|name| !is_reached(name) && name != NOT_NEEDED).collect();
    ensure!(
        missing.is_empty(),
        "C# cannot reach {missing:?}. Call each from a public member in {PACKAGE}/Runtime/Api, beside the wrappers \
         of its neighbours (Tables/Table.cs shows the pattern), and add a test in tests/csharp/Keel.Tests."
    );
    Ok(())
}

/// The test program prints what it sees of each struct as assertions, and the C compiler judges them.
pub fn check_layouts(tests: &Program) -> Result<()> {
    let (header, source) = (std::fs::read_to_string(HEADER)?, scratch("csharp-layouts")?.join("layouts.c"));
    for host in [Host::Mono, Host::DotNet] {
        let assertions = tests.on(host)?.arg("--layouts").read()?;
        for name in header.lines().filter_map(|line| line.strip_prefix("typedef struct ")?.strip_suffix(" {")) {
            ensure!(assertions.contains(&format!("sizeof({name})")), "C# has no struct {name}");
        }
        std::fs::write(&source, format!("#include <keel.h>\n{assertions}"))?;
        let compiler = std::env::var_os("CC").unwrap_or_else(|| "cc".into());
        Command::new(compiler).args(["-std=c11", "-fsyntax-only", "-Iinclude"]).arg(&source).run()?;
    }
    Ok(())
}

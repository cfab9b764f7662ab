//! The committed output of `keel gen csharp`.

use anyhow::{Result, ensure};

use crate::shell::{Run, keel};

/// Each file, its namespace and its data.
const FILES: [[&str; 3]; 2] = [
    ["examples/csharp/Rules/Data.g.cs", "EightCrowns.Data", "examples/data"],
    ["tests/csharp/Keel.Tests/Generated.g.cs", "Keel.Tests.Generated", "tests/csharp/Keel.Tests/Data"],
];

pub fn generate(namespace: &str, data: &str) -> Result<String> {
    keel("gen csharp --name")?.args([namespace, data]).read()
}

pub fn write() -> Result<()> {
    FILES.iter().try_for_each(|[file, namespace, data]| Ok(std::fs::write(file, generate(namespace, data)?)?))
}

pub fn check() -> Result<()> {
    for [file, namespace, data] in FILES {
        let is_fresh = std::fs::read_to_string(file)? == generate(namespace, data)?;
        ensure!(is_fresh, "{file} is stale; run `cargo xtask generate`");
    }
    Ok(())
}

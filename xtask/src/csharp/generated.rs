//! The committed output of `keel gen csharp`.

use anyhow::{Result, ensure};

use crate::shell::{Run, keel};

/// Each file, its namespace and its sources.
const FILES: [[&str; 3]; 3] = [
    ["examples/csharp/Game/Data.g.cs", "EightCrowns.Data", "examples/data"],
    ["tests/csharp/Keel.Tests/Generated.g.cs", "Keel.Tests.Generated", "tests/csharp/Keel.Tests/Data"],
    ["tests/csharp/Keel.Tests/Towns.g.cs", "Keel.Tests.Towns", "examples/towns tests/rules/awkward.rules"],
];

pub fn generate(namespace: &str, data: &str) -> Result<String> {
    keel("gen csharp --name")?.arg(namespace).args(data.split(' ')).read()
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

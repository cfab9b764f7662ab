//! The manual's C#. A block is a whole C# 9 program, which is run; one that uses Unity is only compiled.

use anyhow::{Context, Result, ensure};

use super::dotnet::{Compiler, Host, Program, assemblies, output};
use crate::docs;
use crate::native::Library;
use crate::shell::{Run, files, scratch};

const OUTSIDE_ITS_CONCEPT: &str = "class Probe { object Ask(Keel.Knowledge knowledge) =>
    knowledge.Of<EightCrowns.Data.Unit>().At<EightCrowns.Data.Plains>(); }";

pub fn check(library: &Library) -> Result<()> {
    let (compiler, folder) = (Compiler::find()?, scratch("csharp-manual")?);
    for assembly in files(output("Keel.Api"), &["dll"])? {
        std::fs::copy(&assembly, folder.join(assembly.file_name().unwrap_or_default()))?;
    }
    let in_unity = assemblies(&["Keel.Api", "Keel.Unity", "Keel.Unity.Editor", "UnityEngine", "UnityEditor"]);
    // In a game, the scripts lie beside generated code, which by default has this namespace.
    let generated = folder.join("generated.cs");
    std::fs::write(&generated, "namespace Game { struct Hero {} }")?;
    for block in docs::blocks("csharp")? {
        let source = folder.join(&block.name).with_extension("cs");
        std::fs::write(&source, &block.code)?;
        let checked = if block.code.contains("using Unity") || block.code.contains("using Keel.Unity") {
            // Unity itself fills a script's fields.
            compiler.compile(&source, &in_unity)?.args(["-target:library", "-nowarn:649"]).arg(&generated).read()
        } else {
            let compiled = compiler.compile(&source, &assemblies(&["Keel.Api"]))?.read();
            compiled.and_then(|_| Program::at(source.with_extension("dll"), library)?.on(Host::Mono)?.read())
        };
        checked
            .with_context(|| format!("the block {}, which must be a whole program or a Unity script", block.name))?;
    }

    let source = folder.join("outside_its_concept.cs");
    std::fs::write(&source, OUTSIDE_ITS_CONCEPT)?;
    let refusal =
        compiler.compile(&source, &assemblies(&["Keel.Api", "EightCrowns"]))?.arg("-target:library").output()?;
    let printed = String::from_utf8_lossy(&refusal.stdout);
    ensure!(printed.contains("error CS0315"), "{printed}\na being outside its concept must not compile");
    Ok(())
}

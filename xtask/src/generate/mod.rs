//! The C header, the C# imports and the bindings' mirrors of C's types, all made from the `ffi` crate's source.

mod csharp;
mod godot;
mod mirrors;
mod source;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use crate::shell::{Run, cargo, files, root, scratch};

pub const HEADER: &str = "include/keel.h";
pub const IMPORTS: &str = "bindings/unity/Runtime/Native/NativeMethods.g.cs";

/// Rewrites the generated files that are stale.
pub fn write() -> Result<()> {
    for (path, content) in stale(&root())? {
        std::fs::write(&path, content).with_context(|| format!("writing {}", path.display()))?;
    }
    Ok(())
}

/// Draws the sample's map again. A test beside the generator fails when it is stale.
pub fn sample_map() -> Result<()> {
    cargo("run --quiet --package keel-mapgen --bin sample-map").run()
}

/// Fails if a generated file is stale.
pub fn check() -> Result<()> {
    match stale(&root())?.first() {
        Some((path, _)) => bail!("{} is stale; run `cargo xtask generate`", path.display()),
        None => Ok(()),
    }
}

fn stale(root: &Path) -> Result<Vec<(PathBuf, String)>> {
    let header = header(root)?;
    let mut generated = vec![(root.join(IMPORTS), imports(root, &header)?), (root.join(HEADER), header)];
    generated.extend(mirrors(root).with_context(|| format!("following {}", mirrors::FILE))?);
    generated.retain(|(path, content)| std::fs::read_to_string(path).ok().as_ref() != Some(content));
    Ok(generated)
}

fn mirrors(root: &Path) -> Result<Vec<(PathBuf, String)>> {
    let mirrors = toml::from_str(&std::fs::read_to_string(root.join(mirrors::FILE))?)?;
    let api = mirrors::Api { abi: source::Abi::read(&root.join("ffi/src"))?, mirrors };
    let files = csharp::files(&api)?.into_iter().chain([(godot::FILE.to_owned(), godot::enums(&api)?)]);
    Ok(files.map(|(path, text)| (root.join(path), text)).collect())
}

fn header(root: &Path) -> Result<String> {
    let mut config = cbindgen::Config::from_file(root.join("ffi/cbindgen.toml")).map_err(|fault| anyhow!(fault))?;
    config.trailer = Some(std::fs::read_to_string(root.join("ffi/helpers.h.in"))?);
    let bindings = cbindgen::Builder::new().with_config(config).with_src(root.join("ffi/src/lib.rs")).generate()?;
    let mut bytes = Vec::new();
    bindings.write(&mut bytes);
    Ok(tidied(&String::from_utf8(bytes)?))
}

/// Puts a comment of one line on one line, and a negative constant in brackets.
fn tidied(header: &str) -> String {
    let (lines, mut tidy) = (header.lines().collect::<Vec<_>>(), String::new());
    let mut rest = lines.as_slice();
    while let [line, after @ ..] = rest {
        rest = after;
        tidy += &match (after, line.split_once(" -")) {
            ([text, close, after @ ..], _) if line.trim() == "/**" && close.trim() == "*/" => {
                rest = after;
                format!("{line}{} */\n", &text.trim_start()[1..])
            }
            (_, Some((define, amount))) if define.starts_with("#define") => format!("{define} (-{amount})\n"),
            _ => format!("{line}\n"),
        };
    }
    tidy
}

fn imports(root: &Path, header: &str) -> Result<String> {
    let draft = scratch("generated")?.join("NativeMethods.g.cs");
    files(root.join("ffi/src"), &["rs"])?
        .iter()
        .filter(|source| !source.ends_with("fault_injection.rs"))
        .fold(csbindgen::Builder::default(), |builder, source| builder.input_extern_file(source))
        .csharp_namespace("Keel.Native")
        .csharp_class_name("NativeMethods")
        .csharp_dll_name("keel")
        .csharp_dll_name_if("(UNITY_IOS || UNITY_WEBGL) && !UNITY_EDITOR", "__Internal")
        .csharp_use_function_pointer(false)
        .csharp_use_nint_types(false)
        .csharp_generate_const_filter(|name| name.starts_with("KEEL_") && name != "KEEL_NUL_TERMINATED")
        .generate_csharp_file(&draft)
        .map_err(|fault| anyhow!("csbindgen: {fault}"))?;
    let imports = std::fs::read_to_string(draft)?.replace("\r\n", "\n");
    let (start, rest) = imports.split_once("\n        [DllImport").context("csbindgen wrote no import")?;
    // Ahead of the first function's comment, where the other constants end.
    let (constants, comment) = start.split_at(start.rfind("\n        /// <summary>").unwrap_or(start.len()));
    Ok(format!("{constants}{}{comment}\n        [DllImport{rest}", negative_constants(header)))
}

/// csbindgen leaves these out.
fn negative_constants(header: &str) -> String {
    let defined = header.lines().filter_map(|line| line.strip_prefix("#define ")?.split_once(" (-"));
    defined.map(|(name, amount)| format!("\n        internal const long {name} = (-{amount};\n")).collect()
}

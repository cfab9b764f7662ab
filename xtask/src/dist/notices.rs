//! The notices of everything that is linked into a binary, from Cargo's own tree and the toolchain that built it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::Build;
use crate::platform::MINGW;
use crate::shell::{Run, cargo, root};

pub const FILE: &str = "THIRD-PARTY-NOTICES.txt";
/// What a build keeps, so that several machines' notices can be joined.
const COLLECTED: &str = "notices.json";

const INTRODUCTION: &str = "\
Keel's binaries in this package contain the software listed below. Ship this file with them.
Where a licence is a choice (OR, or /), you may take any one. The source of each crate, unmodified, is the
release of that name and version that Cargo fetches, and is also in the repository given. The source of a crate
under MPL-2.0 is available to you there under that licence, which does not extend to Keel or to your game.";

/// The licence texts of each component, under a line that names it.
type Notices = BTreeMap<String, Vec<String>>;

/// Writes a build's notices beside its binaries.
pub fn collect(build: &Build) -> Result<()> {
    let mut notices = crates(build)?;
    let rust = build.platform.rust()?;
    let version = rust.rustc().arg("--version").read()?;
    let version = version.split(' ').nth(1).unwrap_or_default();
    notices.insert(
        format!("The Rust standard library {version}; MIT OR Apache-2.0; https://github.com/rust-lang/rust"),
        standard_library(&rust.root()?.join("share/doc/rust"))?,
    );
    if build.platform == MINGW {
        notices.insert("The MinGW-w64 runtime; ZPL-2.1 and others; https://www.mingw-w64.org".into(), vec![mingw()?]);
    }
    Ok(std::fs::write(build.folder.join(COLLECTED), serde_json::to_string(&notices)?)?)
}

/// Writes the notices of several builds as one text.
pub fn write(builds: &[&Build], file: &Path) -> Result<()> {
    let mut notices = Notices::new();
    for build in builds {
        notices.extend(serde_json::from_str::<Notices>(&read(&build.folder.join(COLLECTED))?)?);
    }
    Ok(std::fs::write(file, render(&notices))?)
}

fn read(file: &Path) -> Result<String> {
    let bytes = std::fs::read(file).with_context(|| format!("reading the notices in {}", file.display()))?;
    Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n"))
}

fn crates(build: &Build) -> Result<Notices> {
    let (name, triple) = (build.product.crate_name(), build.platform.triple);
    let tree = format!("tree --locked --package {name} --target {triple} --edges normal,no-proc-macro --prefix none");
    let tree = cargo(&tree).read()?;
    let linked: BTreeSet<_> = tree.lines().map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" ")).collect();
    let metadata = cargo(&format!("metadata --locked --format-version 1 --filter-platform {triple}")).read()?;
    let metadata: Value = serde_json::from_str(&metadata)?;

    let (mut notices, mut found) = (Notices::new(), 0);
    for package in metadata["packages"].as_array().context("Cargo listed no packages")? {
        let text = |key: &str| package[key].as_str().unwrap_or_default();
        let title = format!("{} v{}", text("name"), text("version"));
        if !linked.contains(&title) {
            continue;
        }
        found += 1;
        if !package["source"].is_null() {
            let texts = licence_texts(&Path::new(text("manifest_path")).with_file_name(""), text("license"));
            let texts = texts.with_context(|| format!("finding the licence of {title}"))?;
            notices.insert(format!("{title}; {}; {}", text("license"), text("repository")), texts);
        }
    }
    ensure!(found == linked.len(), "Cargo's metadata lacks some of {linked:?}");
    Ok(notices)
}

fn licence_texts(source: &Path, licence: &str) -> Result<Vec<String>> {
    let mut files = BTreeSet::new();
    for entry in std::fs::read_dir(source)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        if entry.path().is_file() && ["LICEN", "UNLICENSE", "COPY", "NOTICE"].iter().any(|it| name.starts_with(it)) {
            files.insert(entry.path());
        }
    }
    match licence {
        _ if !files.is_empty() => files.iter().map(|file| read(file)).collect(),
        // gdext's crates include no licence text. The standard one serves, since it names no copyright holder.
        "MPL-2.0" => Ok(vec![read("xtask/licences/MPL-2.0.txt".as_ref())?]),
        _ => bail!("{} has no licence file", source.display()),
    }
}

/// The notices in a toolchain's documents. A distribution's Rust may leave them out, and gets the MIT terms alone.
fn standard_library(documents: &Path) -> Result<Vec<String>> {
    let page = documents.join("COPYRIGHT-library.html");
    if !page.exists() {
        eprintln!("warning: there is no {}, so the notices of Rust's own dependencies are left out", page.display());
        let own = read(&root().join("LICENSE"))?;
        let terms = own.find("Permission is").map(|start| &own[start..]).context("LICENSE is not the MIT licence")?;
        return Ok(vec![format!("Copyright (c) The Rust Project Contributors\n\n{terms}")]);
    }
    let mut texts = texts_of_page(&read(&page)?);
    for licence in ["MIT", "Apache-2.0", "Unicode-3.0", "BSD-2-Clause", "LLVM-exception"] {
        texts.push(read(&documents.join(format!("licenses/{licence}.txt")))?);
    }
    Ok(texts)
}

/// The start-up code that MinGW links in. Its `libgcc` asks for no notice.
fn mingw() -> Result<String> {
    let usual = ["/usr/share/doc/mingw-w64-common/copyright", "/usr/share/licenses/mingw64-crt/COPYING"];
    let usual = usual.map(Path::new).into_iter().find(|file| file.exists()).map(|file| file.as_os_str().to_owned());
    let file = std::env::var_os("KEEL_MINGW_NOTICE").or(usual);
    read(file.context("set KEEL_MINGW_NOTICE to your MinGW's COPYING.MinGW-w64-runtime.txt")?.as_ref())
}

/// The prose of Rust's copyright page, then each licence that it quotes.
fn texts_of_page(page: &str) -> Vec<String> {
    let plain = |html: &str| {
        let text: String = html.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text)).collect();
        let entities = [("&#34;", "\""), ("&#39;", "'"), ("&#60;", "<"), ("&#62;", ">"), ("&#38;", "&")];
        entities.iter().fold(text, |text, (entity, letter)| text.replace(entity, letter))
    };
    let (mut prose, mut texts) = (String::new(), Vec::new());
    for part in page.split("</pre>") {
        let (before, quoted) = part.split_once("<pre>").unwrap_or((part, ""));
        prose.extend(plain(before).lines().map(str::trim).filter(|line| !line.is_empty()).flat_map(|it| [it, "\n"]));
        texts.extend((!quoted.is_empty()).then(|| plain(quoted)));
    }
    texts.insert(0, prose);
    texts
}

/// The list of components, then each text once, however it is wrapped.
fn render(notices: &Notices) -> String {
    let mut file = format!("{INTRODUCTION}\n\n");
    let mut shared = BTreeMap::<Vec<&str>, (&str, BTreeSet<&str>)>::new();
    for (title, texts) in notices {
        _ = writeln!(file, "- {title}");
        for text in texts {
            let (_, users) = shared.entry(text.split_whitespace().collect()).or_insert((text, BTreeSet::new()));
            users.extend(title.split(';').next());
        }
    }
    for (text, users) in shared.into_values() {
        _ = writeln!(file, "\n{}\nFor: {}\n\n{}", "=".repeat(80), Vec::from_iter(users).join(", "), text.trim());
    }
    file
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_that_two_components_share_comes_once_and_names_both() {
        let page = "<p>By <b>A</b> &#60;a&#62;</p>\n\n  <pre>Use &#34;it&#34;\nfreely.</pre><p>End</p>";
        let texts = texts_of_page(page);
        assert_eq!(texts, ["By A <a>\nEnd\n", "Use \"it\"\nfreely."]);
        let file =
            render(&[("a v1; MIT".into(), texts), ("b v2; MIT".into(), vec!["Use \"it\" freely.".into()])].into());
        assert!(file.contains("- b v2; MIT\n") && file.contains("For: a v1, b v2\n"), "{file}");
        assert_eq!(file.matches("freely").count(), 1);
    }

    #[test]
    fn a_toolchain_without_documents_still_gives_a_notice() {
        let texts = standard_library(tempfile::tempdir().unwrap().path()).unwrap();
        assert!(texts[0].starts_with("Copyright (c) The Rust Project Contributors\n\nPermission is"), "{texts:?}");
    }

    #[test]
    fn a_crate_without_a_licence_file_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        assert!(licence_texts(folder.path(), "MIT").unwrap_err().to_string().contains("no licence file"));
        std::fs::write(folder.path().join("license-mit"), "text").unwrap();
        assert_eq!(licence_texts(folder.path(), "MIT").unwrap(), ["text"]);
    }
}

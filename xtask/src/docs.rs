//! The manual's code and links, which the suites check.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::shell::files;

/// One fenced block of a page.
pub struct Block {
    /// The page's stem and the block's line, fit for a file name.
    pub name: String,
    pub code: String,
}

fn pages() -> Result<Vec<(PathBuf, String)>> {
    let paths = files("docs", &["md"])?.into_iter().chain([PathBuf::from("README.md")]);
    paths.map(|path| Ok((path.clone(), std::fs::read_to_string(path)?))).collect()
}

/// Every block whose fence says exactly `language`.
pub fn blocks(language: &str) -> Result<Vec<Block>> {
    let mut blocks = Vec::new();
    for (path, text) in pages()? {
        let mut lines = text.lines().zip(1..);
        while let Some((_, number)) = lines.find(|(line, _)| line.strip_prefix("```") == Some(language)) {
            let code =
                lines.by_ref().map(|(line, _)| line).take_while(|&line| line != "```").flat_map(|line| [line, "\n"]);
            let stem = path.file_stem().unwrap_or_default().to_string_lossy().replace('-', "_");
            blocks.push(Block { name: format!("{stem}_{number}"), code: code.collect() });
        }
    }
    ensure!(!blocks.is_empty(), "the docs have no `{language}` block");
    Ok(blocks)
}

/// Fails on a link to a file or a heading that is not there.
pub fn check_links() -> Result<()> {
    for (path, text) in pages()? {
        let prose = text.split('`').step_by(2);
        let links = prose.flat_map(|part| part.split("](").skip(1)).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let linked = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let is_there = linked.exists() && (anchor.is_empty() || has_heading(&linked, anchor)?);
            ensure!(is_there, "{} links to the missing {link}", path.display());
        }
    }
    Ok(())
}

/// Whether a page has a heading that GitHub gives this anchor.
fn has_heading(page: &Path, anchor: &str) -> Result<bool> {
    let text = std::fs::read_to_string(page)?;
    let mut headings =
        text.lines().filter_map(|line| line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' '));
    let is_kept = |letter: &char| letter.is_alphanumeric() || "-_".contains(*letter);
    Ok(headings.any(|title| title.to_lowercase().replace(' ', "-").chars().filter(is_kept).eq(anchor.chars())))
}

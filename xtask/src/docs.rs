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

/// Fails on a link to a file that is not there.
pub fn check_links() -> Result<()> {
    for (path, text) in pages()? {
        let prose = text.split('`').step_by(2);
        for link in prose.flat_map(|part| part.split("](").skip(1)).filter_map(|rest| rest.split([')', '#']).next()) {
            let linked = path.parent().unwrap_or(Path::new("")).join(link);
            ensure!(
                link.is_empty() || link.contains("://") || linked.exists(),
                "{} links to the missing {link}",
                path.display()
            );
        }
    }
    Ok(())
}

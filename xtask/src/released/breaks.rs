//! Declared breaks: `NAME.breaks` lists the lines in which the sealed file `NAME` no longer holds.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use similar::{Algorithm, DiffTag};

pub const ENDING: &str = ".breaks";
const LABEL: &str = "changelog: ";

/// What one entry of the changelog alters in one sealed file.
#[derive(Clone, Debug, PartialEq)]
pub struct Break {
    /// The sealed file, from the release's folder.
    pub file: String,
    /// Words of the entry.
    pub changelog: String,
    pub edits: Vec<Edit>,
}

/// Removes a sealed line, or adds one after it. Lines count from 1, so an addition at 0 comes first.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub line: usize,
    pub adds: bool,
    pub text: String,
}

/// Where a sealed file's breaks are declared.
pub fn path(release: &Path, file: &str) -> PathBuf {
    release.join(format!("{file}{ENDING}"))
}

/// A sealed file's text. An upgrade step may add a file, which starts empty.
pub fn sealed_text(release: &Path, file: &str) -> Result<String> {
    let path = release.join(file);
    if !path.exists() {
        return Ok(String::new());
    }
    std::fs::read_to_string(&path).with_context(|| format!("reading {} as text", path.display()))
}

/// Every break that is declared in a release's folder, each checked against its sealed file.
pub fn read_all(release: &Path) -> Result<Vec<Break>> {
    let mut all = Vec::new();
    for file in super::names_below(release)?.iter().filter_map(|name| name.strip_suffix(ENDING)) {
        let path = path(release, file);
        let declared = parse(file, &std::fs::read_to_string(&path)?, &sealed_text(release, file)?);
        all.extend(declared.with_context(|| format!("in {}", path.display()))?);
    }
    Ok(all)
}

fn parse(file: &str, text: &str, sealed: &str) -> Result<Vec<Break>> {
    let (mut breaks, sealed) = (Vec::<Break>::new(), sealed.lines().collect::<Vec<_>>());
    for line in text.lines().filter(|line| !line.is_empty()) {
        if let Some(words) = line.strip_prefix(LABEL) {
            breaks.push(Break { file: file.to_owned(), changelog: words.to_owned(), edits: Vec::new() });
            continue;
        }
        let (place, text) = line.split_once(' ').unwrap_or((line, ""));
        let number = place.strip_prefix(['-', '+']).and_then(|number| number.parse::<usize>().ok());
        let (Some(number), Some(declared)) = (number, breaks.last_mut()) else {
            bail!("`{line}` should be `{LABEL}WORDS`, or `-LINE TEXT` or `+LINE TEXT` below one");
        };
        let (adds, is_sealed) = (place.starts_with('+'), sealed.get(number.wrapping_sub(1)) == Some(&text));
        ensure!(number <= sealed.len() && (adds || is_sealed), "`{line}` names no line of the sealed file");
        ensure!(!(adds && is_sealed), "`{line}` is what the sealed file has, so it is not needed");
        declared.edits.push(Edit { line: number, adds, text: text.to_owned() });
    }
    ensure!(!breaks.is_empty() && breaks.iter().all(|it| !it.edits.is_empty()), "a declaration alters no line");
    Ok(breaks)
}

/// The text of a `.breaks` file.
pub fn render(breaks: &[Break]) -> String {
    let blocks = breaks.iter().map(|it| format!("{LABEL}{}\n{}", it.changelog, render_edits(&it.edits)));
    blocks.collect::<Vec<_>>().join("\n")
}

pub fn render_edits(edits: &[Edit]) -> String {
    let render = |Edit { line, adds, text }: &Edit| {
        format!("{}{line}{}{text}\n", if *adds { '+' } else { '-' }, if text.is_empty() { "" } else { " " })
    };
    edits.iter().map(render).collect()
}

/// The sealed text of `file` with its breaks applied.
pub fn apply(sealed: &str, file: &str, breaks: &[Break]) -> String {
    let edits: Vec<_> = breaks.iter().filter(|it| it.file == file).flat_map(|it| &it.edits).collect();
    let mut text = String::new();
    for (number, line) in [""].into_iter().chain(sealed.split_inclusive('\n')).enumerate() {
        let here = || edits.iter().filter(|edit| edit.line == number);
        if here().all(|edit| edit.adds) {
            text += line;
        }
        for edit in here().filter(|edit| edit.adds) {
            text.extend([if text.is_empty() || text.ends_with('\n') { "" } else { "\n" }, &edit.text, "\n"]);
        }
    }
    text
}

/// The edits that turn one text into another.
pub fn diff(old: &str, new: &str) -> Vec<Edit> {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let mut edits = Vec::new();
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, removed, added) = operation.as_tag_tuple();
        if tag != DiffTag::Equal {
            edits.extend(removed.clone().map(|at| Edit { line: at + 1, adds: false, text: old[at].to_owned() }));
            // Each new line takes the number of the one that it replaces, so that the two stand together.
            let lines = (removed.start + 1..).map(|line| line.min(removed.end));
            edits.extend(lines.zip(added).map(|(line, at)| Edit { line, adds: true, text: new[at].to_owned() }));
        }
    }
    edits.sort_by_key(|edit| (edit.line, edit.adds));
    edits
}

/// The breaks of `file` that make exactly these edits. A line that is declared already keeps its entry of the
/// changelog, and the others get `words`.
pub fn regroup(file: &str, edits: Vec<Edit>, declared: &[Break], words: Option<&str>) -> Result<Vec<Break>> {
    let mut breaks = Vec::<Break>::new();
    for edit in edits {
        let earlier = declared.iter().find(|it| it.file == file && it.edits.iter().any(|old| old.line == edit.line));
        let changelog = earlier.map(|it| it.changelog.as_str()).or(words).with_context(|| {
            format!("line {} of {file} is a new break; give --declare words of its entry in the changelog", edit.line)
        })?;
        match breaks.iter_mut().find(|it| it.changelog == changelog) {
            Some(known) => known.edits.push(edit),
            None => breaks.push(Break { file: file.to_owned(), changelog: changelog.to_owned(), edits: vec![edit] }),
        }
    }
    Ok(breaks)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEALED: &str = "gold 48\n\nhash 1\nhash 1\n";

    #[test]
    fn any_difference_can_be_declared_and_read_back() {
        for printed in ["gold 48\n\nhash 2\nhash 3\n", "first\ngold 48\n\nhash 1\nhash 1\nlast\n", "gold 48\nx\n", ""] {
            let text = render(&regroup("a.txt", diff(SEALED, printed), &[], Some("Why")).unwrap());
            assert_eq!(apply(SEALED, "a.txt", &parse("a.txt", &text, SEALED).unwrap()), printed, "{text}");
        }
    }

    #[test]
    fn an_update_keeps_each_lines_entry() {
        let declared = parse("a.txt", "changelog: Hash\n-3 hash 1\n+3 hash 2\n", SEALED).unwrap();
        let edits = diff(SEALED, "gold 49\n\nhash 7\nhash 1\n");
        assert!(regroup("a.txt", edits.clone(), &declared, None).is_err());
        assert_eq!(
            render(&regroup("a.txt", edits, &declared, Some("Gold")).unwrap()),
            "changelog: Gold\n-1 gold 48\n+1 gold 49\n\nchangelog: Hash\n-3 hash 1\n+3 hash 7\n"
        );
    }

    #[test]
    fn a_declaration_must_alter_a_sealed_line() {
        for edits in ["", "-1 gold 47", "-0 ", "+9 more", "1 gold 48", "-1 gold 48\n+1 gold 48"] {
            assert!(parse("a.txt", &format!("changelog: Why\n{edits}\n"), SEALED).is_err(), "{edits}");
        }
        assert!(parse("a.txt", "-1 gold 48\n", SEALED).is_err() && parse("a.txt", "", SEALED).is_err());
    }
}

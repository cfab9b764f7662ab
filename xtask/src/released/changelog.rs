//! Ties a declared break to its entry in the changelog.

use anyhow::{Result, ensure};

pub const FILE: &str = "CHANGELOG.md";
/// The headings whose entries may alter what a release promised.
const HEADINGS: [&str; 2] = ["Breaks", "Corrected results"];

/// Fails unless exactly one such entry, of a version after `release`, holds the words.
pub fn find(changelog: &str, release: &str, words: &str) -> Result<()> {
    let later = changelog.split("\n## ").take_while(|version| version.split_whitespace().next() != Some(release));
    let sections = later.flat_map(|version| version.split("\n### ").skip(1));
    let sections = sections.filter(|section| section.lines().next().is_some_and(|title| HEADINGS.contains(&title)));
    let entries = sections.flat_map(|section| section.split("\n- ").skip(1));
    let count = entries.filter(|entry| on_one_line(entry).contains(&on_one_line(words))).count();
    ensure!(
        count == 1 && !words.trim().is_empty(),
        "\"{words}\" must be in one entry of {FILE} under {HEADINGS:?}, after {release}, and is in {count}"
    );
    Ok(())
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    const CHANGELOG: &str = "# Changelog\n\n## 0.3 (not released)\n\n### Breaks\n\nEach has its step.\n\n\
        - The hash has\n  a new form.\n- The stall is dropped.\n\n### New\n\n- Grids.\n\n\
        ## 0.2\n\n### Corrected results\n\n- Products round.\n\n## 0.1\n";

    #[test]
    fn the_words_name_one_break_of_a_later_version() {
        let find = |release, words| super::find(CHANGELOG, release, words).is_ok();
        assert!(find("0.2", "hash has a new form") && find("0.1", "Products round"));
        for words in ["Products round", "Grids", "Each has", "The ", "", "Something else"] {
            assert!(!find("0.2", words), "{words}");
        }
    }
}

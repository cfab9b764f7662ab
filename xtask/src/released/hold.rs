//! Runs a release's clients in a copy of its folder that has the declared breaks applied, and judges what they print.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::breaks::{self, Break};
use crate::native::released::PROMPT;
use crate::shell::{copy, root, scratch};

/// What to do with an output that differs.
pub enum Mode {
    Check,
    /// Write it down as a break. Lines that are not declared yet are tied to these words of the changelog.
    Declare(Option<String>),
}

/// What a client printed.
pub struct Output {
    /// The sealed file that holds what it once printed, from the release's folder.
    pub file: String,
    pub printed: String,
    /// Given the sealed text, leaves out what a later build is free to add.
    pub narrow: fn(sealed: &str, printed: &str) -> String,
}

impl Output {
    /// Every line is promised.
    pub fn exact(file: &str, printed: String) -> Self {
        Self { file: file.to_owned(), printed, narrow: |_, printed| printed.to_owned() }
    }

    /// A listing of an API, which may gain lines in any order.
    pub fn listing(file: &str, printed: String) -> Self {
        let narrow = |sealed: &str, printed: &str| {
            let offered: std::collections::BTreeSet<_> = printed.lines().collect();
            sealed.lines().filter(|line| offered.contains(line)).flat_map(|line| [line, "\n"]).collect()
        };
        Self { file: file.to_owned(), printed, narrow }
    }
}

/// Takes each output of a run. An error ends the run.
pub type Report<'a> = &'a mut dyn FnMut(Output) -> Result<()>;

/// Holds this build to the clients that `run` plays in the folder that it is given. They read the `inputs` folders.
pub fn hold(mode: &Mode, inputs: &[&str], run: impl Fn(&Path, Report) -> Result<()>) -> Result<()> {
    super::check_files(&root())?;
    for release in super::folders()? {
        let stage = scratch(&format!("released-{}", inputs.join("-")))?;
        hold_release(&release, &stage, mode, inputs, &run)
            .with_context(|| format!("a promise of {} is broken", release.display()))?;
        println!("{}: {} hold", release.display(), inputs.join(", "));
    }
    super::check_files(&root())
}

fn hold_release(
    release: &Path,
    stage: &Path,
    mode: &Mode,
    inputs: &[&str],
    run: &dyn Fn(&Path, Report) -> Result<()>,
) -> Result<()> {
    let (declared, mut outputs, mut faults) = (breaks::read_all(release)?, Vec::new(), Vec::new());
    run(stage_with(release, &declared, stage)?, &mut |output| {
        match mode {
            Mode::Check => faults.extend(compare(release, &declared, &output).err().map(|fault| fault.to_string())),
            Mode::Declare(words) => declare(release, &declared, &output, words.as_deref())?,
        }
        outputs.push(output.file);
        Ok(())
    })?;
    ensure!(
        faults.is_empty(),
        "{}\nIf a break that the changelog lists is the cause, or no longer is, run \
         `cargo xtask released --declare \"WORDS OF ITS ENTRY\"`.",
        faults.join("\n")
    );

    // A needless break of an output has failed above. One of an input shows only in a run without it.
    let declared = breaks::read_all(release)?;
    let alters_input =
        |it: &&Break| !outputs.contains(&it.file) || it.edits.iter().any(|it| it.text.starts_with(PROMPT));
    let is_read = |it: &&Break| inputs.iter().any(|folder| Path::new(&it.file).starts_with(folder));
    for step in declared.iter().filter(is_read).filter(alters_input) {
        println!("Without \"{}\" in {}, a client should fail.", step.changelog, step.file);
        let others: Vec<_> = declared.iter().filter(|other| *other != step).cloned().collect();
        let without = run(stage_with(release, &others, stage)?, &mut |output| compare(release, &others, &output));
        let path = breaks::path(release, &step.file);
        ensure!(without.is_err(), "\"{}\" in {} is no longer needed", step.changelog, path.display());
    }
    Ok(())
}

/// Fills `stage` with the release's files as the breaks leave them.
fn stage_with<'a>(release: &Path, declared: &[Break], stage: &'a Path) -> Result<&'a Path> {
    std::fs::remove_dir_all(stage)?;
    for name in super::names_below(release)?.iter().filter(|name| !name.ends_with(breaks::ENDING)) {
        copy(release.join(name), stage.join(name))?;
    }
    for Break { file, .. } in declared {
        let path = stage.join(file);
        std::fs::create_dir_all(path.parent().unwrap_or(stage))?;
        std::fs::write(path, breaks::apply(&breaks::sealed_text(release, file)?, file, declared))?;
    }
    Ok(stage)
}

/// The sealed text of an output, and as much of what was printed as that text promises.
fn texts(release: &Path, output: &Output) -> Result<(String, String)> {
    let sealed = breaks::sealed_text(release, &output.file)?;
    ensure!(!sealed.is_empty(), "{} is empty or missing", output.file);
    let printed = (output.narrow)(&sealed, &output.printed);
    Ok((sealed, printed))
}

fn compare(release: &Path, declared: &[Break], output: &Output) -> Result<()> {
    let (sealed, printed) = texts(release, output)?;
    let edits = breaks::diff(&breaks::apply(&sealed, &output.file, declared), &printed);
    ensure!(edits.is_empty(), "{} (-) and this build (+) differ:\n{}", output.file, breaks::render_edits(&edits));
    Ok(())
}

fn declare(release: &Path, declared: &[Break], output: &Output, words: Option<&str>) -> Result<()> {
    let Err(difference) = compare(release, declared, output) else { return Ok(()) };
    println!("{difference}");
    let ((sealed, printed), path) = (texts(release, output)?, breaks::path(release, &output.file));
    match breaks::regroup(&output.file, breaks::diff(&sealed, &printed), declared, words)?.as_slice() {
        [] => std::fs::remove_file(path)?,
        needed => std::fs::write(path, breaks::render(needed))?,
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const NEW_HASH: &str = "changelog: Hash\n-2 hash 1\n+2 hash 2\n";

    fn release(files: &[(&str, &str)]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("c")).unwrap();
        for (name, text) in [("c/out.txt", "gold 48\nhash 1\n")].iter().chain(files) {
            fs::write(folder.path().join(name), text).unwrap();
        }
        folder
    }

    fn play(release: &Path, mode: &Mode, client: impl Fn(&Path) -> Result<Output>) -> Result<(), String> {
        let stage = tempfile::tempdir().unwrap();
        hold_release(release, stage.path(), mode, &["c"], &|folder, report| report(client(folder)?))
            .map_err(|fault| fault.to_string())
    }

    fn prints(text: &str) -> impl Fn(&Path) -> Result<Output> {
        move |_| Ok(Output::exact("c/out.txt", text.to_owned()))
    }

    #[test]
    fn an_output_must_be_as_declared() {
        let (plain, declared) = (release(&[]), release(&[("c/out.txt.breaks", NEW_HASH)]));
        play(plain.path(), &Mode::Check, prints("gold 48\nhash 1\n")).unwrap();
        assert!(play(plain.path(), &Mode::Check, prints("gold 48\nhash 2\n")).unwrap_err().contains("+2 hash 2"));
        play(declared.path(), &Mode::Check, prints("gold 48\nhash 2\n")).unwrap();
        for printed in ["gold 48\nhash 1\n", "gold 49\nhash 2\n"] {
            assert!(play(declared.path(), &Mode::Check, prints(printed)).is_err(), "{printed}");
        }
    }

    #[test]
    fn the_chore_writes_and_removes_a_declaration() {
        let folder = release(&[]);
        let file = folder.path().join("c/out.txt.breaks");
        play(folder.path(), &Mode::Declare(Some("Hash".into())), prints("gold 48\nhash 2\n")).unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), NEW_HASH);
        play(folder.path(), &Mode::Declare(None), prints("gold 48\nhash 1\n")).unwrap();
        assert!(!file.exists());
    }

    #[test]
    fn a_listing_may_grow_and_loses_only_declared_lines() {
        let (plain, declared) = (release(&[]), release(&[("c/out.txt.breaks", "changelog: Gone\n-1 gold 48\n")]));
        let holds = |release: &Path, listing: &str| {
            play(release, &Mode::Check, |_| Ok(Output::listing("c/out.txt", listing.to_owned()))).is_ok()
        };
        let (grown, shrunk) = ("hash 1\nmore\ngold 48\n", "hash 1\nmore\n");
        assert!(holds(plain.path(), grown) && !holds(plain.path(), shrunk));
        assert!(holds(declared.path(), shrunk) && !holds(declared.path(), grown));
    }

    #[test]
    fn an_upgrade_step_is_applied_to_a_copy_and_must_be_needed() {
        let folder = release(&[("c/keel.json.breaks", "changelog: Encoding\n+0 {}\n")]);
        let needs_it = |stage: &Path| {
            assert!(!stage.join("c/keel.json.breaks").exists());
            ensure!(fs::read_to_string(stage.join("c/keel.json"))? == "{}\n");
            prints("gold 48\nhash 1\n")(stage)
        };
        play(folder.path(), &Mode::Check, needs_it).unwrap();
        assert!(!folder.path().join("c/keel.json").exists());
        let fault = play(folder.path(), &Mode::Check, prints("gold 48\nhash 1\n")).unwrap_err();
        assert!(fault.contains("no longer needed"), "{fault}");
    }
}

//! The C and C++ side: the library, the smoke tests and the sample game.

mod library;
pub mod released;
mod surface;

pub use library::{Library, Linking};
pub use surface::declared_functions;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{Run, files, scratch};
use crate::{docs, tools};

/// Plays the sample game.
pub fn demo() -> Result<()> {
    let save = scratch("demo")?.join("campaign.keelsave");
    let program =
        Library::release()?.link(&files("examples/c", &["c"])?, Linking::Shared, save.with_file_name("sample"))?;
    Command::new(program).arg(save).run()
}

/// The line that the sample game ends with in every language, as its README states it.
pub fn final_hash_line() -> Result<String> {
    let page = std::fs::read_to_string("examples/README.md")?;
    Ok(page
        .lines()
        .find(|line| line.starts_with("Final hash: "))
        .context("examples/README.md states no hash")?
        .to_owned())
}

/// Runs a build of the sample game, and fails unless it ends with that line. `what` names it in the report.
pub fn expect_final_hash(what: &str, game: &mut Command) -> Result<()> {
    let (printed, wanted) = (game.read().with_context(|| what.to_owned())?, final_hash_line()?);
    ensure!(printed.lines().last() == Some(&wanted), "{printed}\n{what}: it should end with `{wanted}`");
    println!("{what}. {wanted}");
    Ok(())
}

pub fn test() -> Result<()> {
    lint()?;
    let (library, folder) = (Library::release()?, scratch("native-tests")?);
    surface::check(&library, &folder)?;
    both(
        || smoke_tests(&library, &folder),
        || sample(&library, &folder).and_then(|()| doc_examples(&library, &folder)),
    )?;
    released::test(&library, &crate::released::Mode::Check)?;
    let program = Library::with_fault_injection()?.link(
        &["tests/native/panic.c".into()],
        Linking::Shared,
        folder.join("panic"),
    )?;
    checked(program)?.env("RUST_BACKTRACE", "0").run()
}

fn lint() -> Result<()> {
    let sources = |extensions| -> Result<Vec<PathBuf>> {
        let folders =
            ["examples/c", "tests/native", "tests/released", "include"].map(|folder| files(folder, extensions));
        Ok(folders
            .into_iter()
            .collect::<Result<Vec<_>>>()?
            .concat()
            .into_iter()
            .filter(|path| !path.ends_with("keel.h"))
            .collect())
    };
    let mut format = tools::Linter::ClangFormat.command()?;
    format.args(["--dry-run", "--Werror"]).args(files("tests/packages", &["c"])?);
    format.args(sources(&["c", "h", "cpp", "hpp"])?).run()?;
    let tidy = |extension, standard| -> Result<Command> {
        let mut tidy = tools::Linter::ClangTidy.command()?;
        tidy.arg("--quiet").args(sources(extension)?).args(["--", "-Iinclude", standard]);
        Ok(tidy)
    };
    let (mut c, mut cpp) = (tidy(&["c"], "-std=c99")?, tidy(&["cpp"], "-std=c++17")?);
    both(|| c.read().map(drop), || cpp.read().map(drop))
}

/// Runs two slow checks side by side.
fn both(one: impl FnOnce() -> Result<()> + Send, other: impl FnOnce() -> Result<()>) -> Result<()> {
    std::thread::scope(|scope| {
        let (one, other) = (scope.spawn(one), other());
        one.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(other)
    })
}

/// Every file directly in `tests/native/smoke` is a program, linked both ways.
fn smoke_tests(library: &Library, folder: &Path) -> Result<()> {
    for source in files("tests/native/smoke", &["c", "cpp"])? {
        for linking in [Linking::Shared, Linking::Static] {
            println!("{} ({linking:?})", source.display());
            checked(library.link(std::slice::from_ref(&source), linking, folder.join("smoke"))?)?.run()?;
        }
    }
    Ok(())
}

fn sample(library: &Library, folder: &Path) -> Result<()> {
    let (mut sources, wanted) = (files("examples/c", &["c"])?, final_hash_line()?);
    let program = library.link(&sources, Linking::Static, folder.join("sample"))?;
    for printed in [Command::new(&program).read()?, checked(program)?.arg(folder.join("campaign.keelsave")).read()?] {
        ensure!(printed.lines().last() == Some(&wanted), "{printed}\nthe sample should end with `{wanted}`");
    }
    sources.retain(|source| !source.ends_with("main.c"));
    sources.push("tests/native/one_hash.c".into());
    Command::new(library.link(&sources, Linking::Shared, folder.join("one_hash"))?).run()
}

fn doc_examples(library: &Library, folder: &Path) -> Result<()> {
    for language in ["c", "cpp"] {
        for block in docs::blocks(language)? {
            let source = folder.join(&block.name).with_extension(language);
            std::fs::write(&source, block.code)?;
            checked(library.link(&[source], Linking::Shared, folder.join(block.name))?)?.read()?;
        }
    }
    Ok(())
}

/// A program under Valgrind, which fails on a bad access or a leak.
fn checked(program: PathBuf) -> Result<Command> {
    let mut command = Command::new(tools::system("valgrind", "valgrind")?);
    command.args([
        "--quiet",
        "--error-exitcode=99",
        "--leak-check=full",
        "--show-leak-kinds=definite",
        "--errors-for-leak-kinds=definite",
    ]);
    command.arg(program);
    Ok(command)
}

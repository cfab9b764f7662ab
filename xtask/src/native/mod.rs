//! The C and C++ side: the library, the smoke tests and the sample game.

mod fresh;
mod library;
pub mod released;
mod surface;

pub use library::{Library, Linking};
pub use surface::declared_functions;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::jobs::Job;
use crate::platform::Platform;
use crate::shell::{Run, files, keel, scratch};
use crate::{docs, tools};
use library::{C, CPP};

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
    expect_line(what, game, &final_hash_line()?)
}

/// Runs a program, and fails unless its last line is `wanted`.
pub fn expect_line(what: &str, program: &mut Command, wanted: &str) -> Result<()> {
    let printed = program.read().with_context(|| what.to_owned())?;
    ensure!(printed.lines().last() == Some(wanted), "{printed}\n{what}: it should end with `{wanted}`");
    println!("{what}. {wanted}");
    Ok(())
}

/// A check of the library, which may write in a folder.
type Check = Box<dyn FnOnce(&Library, &Path) -> Result<()> + Send>;

pub fn jobs() -> Result<Vec<Job>> {
    keel("")?;
    let (library, folder) = (Library::release()?, scratch("native-tests")?);
    // A copy, since the Rust suite replaces the debug library.
    let faulty = Library::with_fault_injection()?.copy_to(&scratch("native-faulty")?)?;
    let job = |name: &str, seconds, work: Check| {
        let (library, folder) = (library.clone(), folder.clone());
        Job::new(format!("C: {name}"), seconds, move || work(&library, &folder))
    };
    let mut jobs = vec![
        Job::new("C: format", 1, check_format),
        job("exports", 1, Box::new(surface::check)),
        job("sample game", 40, Box::new(sample)),
        Job::new("The sample game by `keel run`", 20, || sample_without_a_host(keel("")?)),
        job("released clients", 25, Box::new(|library, _| released::test(library, &crate::released::Mode::Check))),
        job("a panic", 3, Box::new(move |_, folder| survive_a_panic(&faulty, folder))),
    ];
    for source in files("tests/native/smoke", &["c", "cpp"])? {
        let name = source.display().to_string();
        jobs.push(job(&name, 12, Box::new(|library, folder| smoke_test(library, folder, source))));
    }
    for language in ["c", "cpp"] {
        let examples = move |library: &Library, folder: &Path| doc_examples(library, folder, language);
        jobs.push(job(&format!("the manual's .{language} blocks"), 14, Box::new(examples)));
    }
    jobs.push(Job::new("C: lint of .c files", 10, || sources(&["c"])?.iter().try_for_each(|file| tidy(file, C))));
    for source in sources(&["cpp"])? {
        jobs.push(Job::new(format!("C: lint of {}", source.display()), 10, move || tidy(&source, CPP)));
    }
    Ok(jobs)
}

/// The hand-written files with these extensions.
fn sources(extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let folders = ["examples/c", "tests/native", "tests/released", "include"].map(|folder| files(folder, extensions));
    let all = folders.into_iter().collect::<Result<Vec<_>>>()?.concat();
    Ok(all.into_iter().filter(|path| !path.ends_with("keel.h")).collect())
}

fn check_format() -> Result<()> {
    let mut format = tools::Linter::ClangFormat.command()?;
    format.args(["--dry-run", "--Werror"]).args(files("tests/packages", &["c"])?);
    format.args(sources(&["c", "h", "cpp", "hpp"])?).run()
}

fn tidy(source: &Path, (compiler, standard): (&str, &str)) -> Result<()> {
    let flags = ["-Iinclude", standard];
    let mut inputs = fresh::inputs(Command::new(Platform::host()?.tool(compiler)?).args(flags), source)?;
    inputs.extend(source.ancestors().map(|folder| folder.join(".clang-tidy")).filter(|settings| settings.exists()));
    let mut tidy = tools::Linter::ClangTidy.command()?;
    fresh::run(tidy.arg("--quiet").arg(source).arg("--").args(flags), &inputs, None).map(drop)
}

/// Every file directly in `tests/native/smoke` is a program, linked both ways.
fn smoke_test(library: &Library, folder: &Path, source: PathBuf) -> Result<()> {
    let program = folder.join(format!("smoke-{}", source.file_name().unwrap_or_default().display()).replace('.', "-"));
    for linking in [Linking::Shared, Linking::Static] {
        let linked = library.link(std::slice::from_ref(&source), linking, program.clone())?;
        under_valgrind(linked)?.run().with_context(|| format!("linked as {linking:?}"))?;
    }
    Ok(())
}

fn survive_a_panic(library: &Library, folder: &Path) -> Result<()> {
    let program = library.link(&["tests/native/panic.c".into()], Linking::Shared, folder.join("panic"))?;
    under_valgrind(program)?.env("RUST_BACKTRACE", "0").run()
}

/// The arguments of `keel` that play the same game as `tests/native/colony.c`.
pub const COLONY_BY_COMMAND: &str = "run examples/colony/data examples/colony/seasons --ticks 120 --hash";

/// The `keel run` command of the sample's README must print the hash that the hosts reach.
pub fn sample_without_a_host(mut keel: Command) -> Result<()> {
    let page = std::fs::read_to_string("examples/README.md")?.replace("\\\n", " ");
    let line = page.lines().find_map(|line| line.strip_prefix("keel run ")).context("the README has no `keel run`")?;
    keel.arg("run");
    for (part, is_quoted) in line.split('"').zip([false, true].into_iter().cycle()) {
        keel.args(if is_quoted { vec![part] } else { part.split_whitespace().collect() });
    }
    let (reached, wanted) = (format!("Final hash: {}", keel.read()?.trim()), final_hash_line()?);
    ensure!(reached == wanted, "`keel run` gives `{reached}`, and examples/README.md says `{wanted}`");
    Ok(())
}

fn sample(library: &Library, folder: &Path) -> Result<()> {
    let (sources, wanted) = (files("examples/c", &["c"])?, final_hash_line()?);
    let program = library.link(&sources, Linking::Static, folder.join("sample"))?;
    for printed in
        [Command::new(&program).read()?, under_valgrind(program)?.arg(folder.join("campaign.keelsave")).read()?]
    {
        ensure!(printed.lines().last() == Some(&wanted), "{printed}\nthe sample should end with `{wanted}`");
    }
    let colony = library.link_with_sample("colony", Linking::Shared, folder)?;
    let by_command = keel(COLONY_BY_COMMAND)?.read()?;
    expect_line("The colony from C", &mut Command::new(colony), &format!("Final hash: {}", by_command.trim()))?;
    Command::new(library.link_with_sample("one_hash", Linking::Shared, folder)?).run()
}

fn doc_examples(library: &Library, folder: &Path, language: &str) -> Result<()> {
    for block in docs::blocks(language)? {
        let source = folder.join(&block.name).with_extension(language);
        std::fs::write(&source, block.code)?;
        under_valgrind(library.link(&[source], Linking::Shared, folder.join(block.name))?)?.read()?;
    }
    Ok(())
}

/// A program under Valgrind, which fails on a bad access or a leak.
pub fn under_valgrind(program: PathBuf) -> Result<Command> {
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

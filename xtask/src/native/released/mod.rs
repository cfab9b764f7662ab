//! The promises of each release to C, to C++ and on the command line, and the files that it wrote.

mod header;
mod session;

pub use session::PROMPT;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSymbol};

use super::{Library, Linking};
use crate::generate::{self, HEADER};
use crate::released::{Mode, Output, Report, hold};
use crate::shell::{Run, copy, files, scratch};

/// Each source here is a client, which prints what the `.txt` beside it holds. They include in quotes, so they take
/// the headers beside them.
const CLIENTS: &str = "c";
/// What the clients share. It is no header of Keel's.
const SUPPORT: &str = "client.h";
/// Where the clients and the session run.
const FORMATS: &str = "formats";
const SESSION: &str = "command/session.txt";

pub fn test(library: &Library, mode: &Mode) -> Result<()> {
    let called = RefCell::default();
    hold(mode, &[CLIENTS, FORMATS, "command"], |release, report| {
        play(release, library, &mut called.borrow_mut(), report)
    })
}

/// `called` gathers the functions that clients call. Releases are played oldest first, so each need only cover its own.
fn play(release: &Path, library: &Library, called: &mut BTreeSet<String>, report: Report) -> Result<()> {
    let released_header = read(&release.join("c/keel.h"))?;
    header::check(&released_header, &read(HEADER.as_ref())?)?;
    // Here the clients find none of the release's headers, and take today's.
    let folder = scratch("released")?;
    copy(release.join(CLIENTS).join(SUPPORT), folder.join(SUPPORT))?;
    for client in clients(release)? {
        let name = client.file_name().unwrap_or_default();
        let program = library.link(std::slice::from_ref(&client), Linking::Shared, folder.join("client"))?;
        let printed = command(&program, release)?.read().with_context(|| format!("running {}", name.display()))?;
        called.extend(imports(&program)?);
        let stem = client.file_stem().unwrap_or_default().display();
        report(Output::exact(&format!("{CLIENTS}/{stem}.txt"), printed.clone()))?;

        copy(&client, folder.join(name))?;
        let again = command(&library.link(&[folder.join(name)], Linking::Shared, program)?, release)?.read()?;
        ensure!(again == printed, "with today's headers, {} prints\n{again}\nin place of\n{printed}", name.display());
    }
    let uncalled = &header::functions(&released_header) - called;
    ensure!(uncalled.is_empty(), "no client calls {uncalled:?}");
    let printed = session::record(&read(&release.join(SESSION))?, &release.join(FORMATS), &folder)?;
    report(Output { file: SESSION.to_owned(), printed, narrow: session::narrow })
}

/// It takes a debug build, which is quick, and which the tests then hold the optimised one to.
pub fn store(release: &Path) -> Result<()> {
    generate::check()?;
    let (library, folder) = (Library::with_fault_injection()?, scratch("released")?);
    for header in files("include", &["h", "hpp"])? {
        copy(&header, release.join(CLIENTS).join(header.strip_prefix("include")?))?;
    }
    for client in clients(release)? {
        let program = library.link(std::slice::from_ref(&client), Linking::Shared, folder.join("client"))?;
        std::fs::write(client.with_extension("txt"), command(&program, release)?.arg("store").read()?)?;
    }
    let session = release.join(SESSION);
    Ok(std::fs::write(&session, session::record(&read(&session)?, &release.join(FORMATS), &folder)?)?)
}

fn clients(release: &Path) -> Result<Vec<PathBuf>> {
    files(release.join(CLIENTS), &["c", "cpp"])
}

/// A client, ready to run among the release's files. Its argument is an empty folder to write in.
fn command(program: &Path, release: &Path) -> Result<Command> {
    let mut command = Command::new(program);
    command.current_dir(release.join(FORMATS)).arg(scratch("released-output")?);
    Ok(command)
}

/// The functions that a program takes from shared libraries. Comments and dead code add none.
fn imports(program: &Path) -> Result<BTreeSet<String>> {
    let bytes = std::fs::read(program)?;
    let file = object::File::parse(&*bytes)?;
    let symbols = file.symbols().filter(ObjectSymbol::is_undefined);
    symbols.map(|symbol| Ok(symbol.name()?.trim_start_matches('_').to_owned())).collect()
}

fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("reading {}", path.display()))
}

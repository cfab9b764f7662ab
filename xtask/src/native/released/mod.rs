//! The promises of each release to C, to C++ and on the command line, and the files that it wrote.

mod header;
mod session;

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::{Library, Linking};
use crate::generate::{self, HEADER};
use crate::shell::{Run, files, scratch};

/// Each prints what the `.txt` beside it holds. They include in quotes, so they take the headers beside them.
const CLIENTS: [&str; 2] = ["c/client.c", "c/wrapper.cpp"];
/// Where the clients and the session run.
const FORMATS: &str = "formats";
const SESSION: &str = "command/session.txt";

pub fn test(library: &Library) -> Result<()> {
    for release in crate::released::folders()? {
        check(&release, library).with_context(|| format!("a promise of {} is broken", release.display()))?;
    }
    Ok(())
}

fn check(release: &Path, library: &Library) -> Result<()> {
    let declarations = header::check(&read(&release.join("c/keel.h"))?, &read(HEADER.as_ref())?)?;
    let folder = scratch("released")?;
    for client in CLIENTS.map(|client| release.join(client)) {
        let (wanted, copy) =
            (read(&client.with_extension("txt"))?, folder.join(client.strip_prefix(release.join("c"))?));
        std::fs::copy(&client, &copy)?;
        for (source, headers) in [(&client, "its own"), (&copy, "today's")] {
            let printed = program(source, release, library, &folder)?.read()?;
            ensure!(
                printed == wanted,
                "with {headers} headers, {} prints\n{printed}\nin place of\n{wanted}",
                client.display()
            );
        }
    }
    let calls = session::check(&read(&release.join(SESSION))?, &release.join(FORMATS), &folder)?;
    println!("{}: {declarations} declarations, both clients and {calls} commands hold", release.display());
    Ok(())
}

/// It takes a debug build, which is quick, and which the tests then hold the optimised one to.
pub fn store(release: &Path) -> Result<()> {
    generate::check()?;
    let (library, folder) = (Library::with_fault_injection()?, scratch("released")?);
    for header in files("include", &["h", "hpp"])? {
        let copy = release.join("c").join(header.strip_prefix("include")?);
        std::fs::create_dir_all(copy.parent().unwrap_or(release))?;
        std::fs::copy(header, copy)?;
    }
    for client in CLIENTS.map(|client| release.join(client)) {
        std::fs::write(
            client.with_extension("txt"),
            program(&client, release, &library, &folder)?.arg("store").read()?,
        )?;
    }
    let session = release.join(SESSION);
    Ok(std::fs::write(&session, session::record(&read(&session)?, &release.join(FORMATS), &folder)?)?)
}

/// A client, ready to run among the release's files. Its argument is a folder to write in.
fn program(source: &Path, release: &Path, library: &Library, folder: &Path) -> Result<Command> {
    let mut command = Command::new(library.link(&[source.to_owned()], Linking::Shared, folder.join("client"))?);
    command.current_dir(release.join(FORMATS)).arg(folder);
    Ok(command)
}

fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("reading {}", path.display()))
}

//! The C and C++ side: the library, the smoke tests and the sample game.

mod library;
mod surface;

pub use library::{Library, Linking};

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::shell::{Run, files, scratch};
use crate::{docs, tools};

/// Plays the sample game.
pub fn demo() -> Result<()> {
    Command::new(sample(&Library::release()?, &scratch("demo")?)?).run()
}

fn sample(library: &Library, folder: &Path) -> Result<PathBuf> {
    library.link(&files("examples/c", &["c"])?, Linking::Shared, folder.join("sample"))
}

pub fn test() -> Result<()> {
    let (library, folder) = (Library::release()?, scratch("native-tests")?);
    surface::check(&library, &folder)?;
    for (language, extension) in [("c", "c")] {
        for block in docs::blocks(language)? {
            let source = folder.join(&block.name).with_extension(extension);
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

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::{cached, system};
use crate::shell::Run;

/// Wine, with a Windows folder of its own. `compiler` is MinGW's.
pub fn wine(compiler: &Path) -> Result<Command> {
    let program = system("wine", "wine wine64")?;
    let in_folder = |folder: &Path| {
        let mut wine = Command::new(&program);
        // The overrides keep Wine from offering to download its own .NET and browser, and from editing the menus.
        wine.env("WINEPREFIX", folder).env("WINEDEBUG", "-all");
        wine.env("WINEDLLOVERRIDES", "mshtml,winemenubuilder.exe=d");
        wine
    };
    let folder = cached("wine", |folder| {
        in_folder(folder).env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=d").arg("wineboot").run()?;
        let library = folder.join("drive_c/windows/system32/bcryptprimitives.dll");
        if library.exists() {
            return Ok(());
        }
        Command::new(compiler).args(["-shared", "tests/packages/process_prng.c", "-o"]).arg(library).run()
    })?;
    Ok(in_folder(&folder))
}

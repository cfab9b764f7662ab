//! The checks of the VS Code extension: ESLint, TypeScript's checker and the grammar's tests.

use std::path::Path;

use anyhow::Result;

use crate::shell::Run;
use crate::tools::npm;

pub fn test() -> Result<()> {
    let folder = Path::new("editors/vscode");
    let changed = |file| folder.join(file).metadata().and_then(|found| found.modified()).ok();
    if changed("node_modules/.package-lock.json") < changed("package-lock.json") {
        npm()?.args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"]).current_dir(folder).read()?;
    }
    npm()?.arg("test").current_dir(folder).read().map(drop)
}

//! Hides all but Keel's own symbols in the static library.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::platform::{Platform, System};
use crate::shell::{Run, scratch};

/// Replaces a Linux archive by one object whose only global symbols are `exports`. Its copy of Rust's standard
/// library then cannot clash with another's in the same program. Other systems' archives stay as they are.
pub fn seal(platform: Platform, archive: &Path, exports: impl IntoIterator<Item: AsRef<str>>) -> Result<()> {
    if platform.system != System::Linux {
        return Ok(());
    }
    let object = scratch("staging/seal")?.join("keel.o");
    // A section group would be dropped in favour of another library's, taking symbols that are now local with it.
    Command::new(platform.tool("ld")?)
        .args(["--relocatable", "--force-group-allocation", "--gc-sections", "--strip-debug"])
        .args(exports.into_iter().map(|name| format!("--require-defined={}", name.as_ref())))
        .arg(archive)
        .arg("-o")
        .arg(&object)
        .run()?;
    // The weak references of dropped code are left as strong ones, which would break another library's weak ones.
    Command::new(platform.tool("objcopy")?)
        .args(["--wildcard", "--keep-global-symbol=keel_*", "--remove-section=.llvmbc", "--remove-section=.llvmcmd"])
        .args(["--strip-unneeded", "--keep-symbol=_ZN*", "--keep-symbol=_R*"])
        .arg(&object)
        .run()?;
    std::fs::remove_file(archive)?;
    Command::new(platform.tool("ar")?).arg("crsD").arg(archive).arg(object).run()
}

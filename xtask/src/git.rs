//! Git repositories made from folders.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::shell::Run;
use crate::tools;

/// Git, set not to change a file's line ends, and not to follow a hook's variables to another repository.
pub fn git() -> Result<Command> {
    let mut git = Command::new(tools::system("git", "git")?);
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        git.env_remove(variable);
    }
    git.args(["-c", "core.autocrlf=false"]);
    Ok(git)
}

/// Replaces `repository` by a bare one whose branch `main` has one tagged commit, of everything in `folder`.
pub fn publish(folder: &Path, repository: &Path, tag: &str) -> Result<()> {
    if repository.exists() {
        std::fs::remove_dir_all(repository)?;
    }
    git()?.args(["init", "--quiet", "--bare", "--template=", "--initial-branch=main"]).arg(repository).run()?;
    let run = |arguments: &[&str]| {
        let mut git = git()?;
        for setting in
            ["user.name=Keel", "user.email=keel@example.invalid", "commit.gpgSign=false", "tag.gpgSign=false"]
        {
            git.args(["-c", setting]);
        }
        git.arg("--git-dir").arg(repository).arg("--work-tree=.").args(arguments).current_dir(folder).run()
    };
    // Forced, since many people's own ignore lists have `*~` and `*.so`.
    run(&["add", "--force", "."])?;
    run(&["commit", "--quiet", "--no-verify", "--message", &format!("Keel {tag}")])?;
    run(&["tag", tag])?;
    Ok(std::fs::remove_file(repository.join("index"))?)
}

/// The URL of a repository on this machine.
pub fn url(repository: &Path) -> String {
    format!("file:///{}", repository.to_string_lossy().replace('\\', "/").trim_start_matches('/'))
}

use std::process::Command;

use keel_core::base::Result;
use keel_core::error;
use serde_json::Value;

/// Runs a script in the headless Godot that `$KEEL_GODOT` names. The script reads `task.json` and any other `files`,
/// and writes `answer.json`.
pub fn run_in_godot(script: &str, task: &Value, files: &[(&str, &[u8])]) -> Result<Value> {
    let missing = || error!(NotFound, "KEEL_GODOT does not name a Godot 4 program; run `cargo xtask bench path`");
    let godot = std::env::var_os("KEEL_GODOT").ok_or_else(missing)?;
    let run = || -> std::io::Result<Value> {
        let (folder, task) = (tempfile::tempdir()?, task.to_string());
        let texts = [("project.godot", "config_version=5\n"), ("main.gd", script), ("task.json", &task)];
        for (name, bytes) in texts.map(|(name, text)| (name, text.as_bytes())).iter().chain(files) {
            std::fs::write(folder.path().join(name), bytes)?;
        }
        // `--quit` ends the run even if the script fails.
        let arguments = ["--headless", "--quit", "--script", "main.gd", "--path"];
        let output = Command::new(&godot).args(arguments).arg(folder.path()).output()?;
        let answer = std::fs::read(folder.path().join("answer.json"));
        let answer = answer.map_err(|_| std::io::Error::other(String::from_utf8_lossy(&output.stderr)))?;
        Ok(serde_json::from_slice(&answer)?)
    };
    run().map_err(|cause| error!(Io, "cannot run {}: {cause}", godot.display()))
}

//! Running programs, and the places that chores work in.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

/// The checkout, which is also every chore's working directory.
pub fn root() -> PathBuf {
    // Cargo's word at run time outranks the built-in path, which goes stale when a checkout moves.
    let here = std::env::var_os("CARGO_MANIFEST_DIR").map_or_else(|| env!("CARGO_MANIFEST_DIR").into(), PathBuf::from);
    here.parent().map_or(here.clone(), Path::to_owned)
}

/// Where Cargo builds.
pub fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// An empty folder under the target folder.
pub fn scratch(name: &str) -> Result<PathBuf> {
    let folder = target().join(name);
    if folder.exists() {
        std::fs::remove_dir_all(&folder).with_context(|| format!("emptying {}", folder.display()))?;
    }
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// The files below `folder` that have one of the extensions, sorted.
pub fn files(folder: impl AsRef<Path>, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().collect::<Result<Vec<_>, _>>()?;
    let wanted = |path: &PathBuf| path.extension().and_then(OsStr::to_str).is_some_and(|end| extensions.contains(&end));
    Ok(entries.into_iter().map(walkdir::DirEntry::into_path).filter(wanted).collect())
}

/// Copies a file, or a folder with all below it but the Godot editor's cache.
pub fn copy(from: impl AsRef<Path>, to: impl AsRef<Path>) -> Result<()> {
    let (from, to) = (from.as_ref(), to.as_ref());
    for entry in WalkDir::new(from).into_iter().filter_entry(|entry| entry.file_name() != ".godot") {
        let entry = entry?;
        if entry.file_type().is_file() {
            let copy = if entry.depth() == 0 { to.to_owned() } else { to.join(entry.path().strip_prefix(from)?) };
            std::fs::create_dir_all(copy.parent().unwrap_or(to))?;
            std::fs::copy(entry.path(), &copy).with_context(|| format!("copying to {}", copy.display()))?;
        }
    }
    Ok(())
}

/// Cargo, with arguments split at spaces.
pub fn cargo(arguments: &str) -> Command {
    cargo_at(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()), arguments)
}

/// The same, from any toolchain.
pub fn cargo_at(program: impl AsRef<OsStr>, arguments: &str) -> Command {
    let mut command = Command::new(program);
    // What `cargo run` set for this program would make build scripts run again.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    command.args(arguments.split(' '));
    command
}

/// The crates and features of every debug build. With another choice, dependencies would get other features, and the
/// core would be compiled again.
pub const DEBUG_SELECTION: &str =
    "--locked --quiet --workspace --exclude keel-godot --exclude keel-bench --features keel-ffi/fault-injection";

/// Builds some targets on the same core as the Rust suite's tests.
pub fn debug_build(targets: &str) -> Command {
    // Naming one small test brings in the features that the tests' dependencies ask for.
    cargo(&format!("build {DEBUG_SELECTION} --test layers {targets}"))
}

/// Builds one test program, and returns its path. `arguments` choose it.
pub fn test_program(arguments: &str) -> Result<PathBuf> {
    let built = cargo(&format!("test {arguments} --no-run --message-format=json-render-diagnostics")).read()?;
    let executable = |line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().filter(|_| message["profile"]["test"] == true).map(PathBuf::from)
    };
    built.lines().rev().find_map(executable).context("Cargo built no test program")
}

/// The `keel` command, built once for each run of a chore. It is a copy, which later builds leave alone.
pub fn keel(arguments: &str) -> Result<Command> {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    if BUILT.get().is_none() {
        debug_build("--bin keel").run()?;
        let name = format!("keel{}", std::env::consts::EXE_SUFFIX);
        let program = scratch("command")?.join(&name);
        copy(target().join("debug").join(name), &program)?;
        BUILT.get_or_init(|| program);
    }
    let mut command = Command::new(BUILT.wait());
    command.args(arguments.split_whitespace());
    Ok(command)
}

/// Runs a program to its end, and fails unless it succeeds.
pub trait Run {
    /// With its output shown.
    fn run(&mut self) -> Result<()>;
    /// With its standard output returned, and shown only if it fails.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = without_cargos_libraries(self).status().with_context(|| format!("starting {self:?}"))?;
        ensure!(status.success(), "{self:?} failed: {status}");
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = without_cargos_libraries(self)
            .stderr(Stdio::inherit())
            .output()
            .with_context(|| format!("starting {self:?}"))?;
        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        ensure!(output.status.success(), "{printed}\n{self:?} failed: {}", output.status);
        Ok(printed)
    }
}

/// `cargo run` puts its debug folder on the library path, where an old `libkeel` would outrank the one under test.
fn without_cargos_libraries(command: &mut Command) -> &mut Command {
    for variable in ["LD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"] {
        let Some(inherited) = std::env::var_os(variable) else { continue };
        let kept = std::env::split_paths(&inherited).filter(|folder| !folder.starts_with(target()));
        if command.get_envs().all(|(name, _)| name != variable) {
            command.env(variable, std::env::join_paths(kept).unwrap_or_default());
        }
    }
    command
}

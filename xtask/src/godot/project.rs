//! Godot projects with the addon in them, staged away from the checkout.

use std::env::consts::ARCH;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result};

use super::log::Watch;
use crate::platform::{Platform, System};
use crate::shell::{copy, scratch, target};
use crate::tools;

/// The extension's library, built once for each run of a chore.
pub fn library() -> Result<PathBuf> {
    static BUILT: OnceLock<()> = OnceLock::new();
    if BUILT.get().is_none() {
        crate::dist::build_release("keel-godot")?;
        BUILT.get_or_init(|| ());
    }
    Ok(target().join("release").join(Platform::host()?.shared_library("keel_godot")))
}

/// Where in the addon `keel.gdextension` looks for a platform's library.
pub fn library_folder(platform: Platform) -> String {
    match platform.system {
        System::MacOs => "bin/macos".to_owned(),
        system => format!("bin/{system:?}-{}", platform.cpu()).to_lowercase(),
    }
}

/// The function that Godot calls first.
pub fn entry_symbol() -> Result<String> {
    let manifest = std::fs::read_to_string("bindings/godot/addons/keel/keel.gdextension")?;
    let quoted = manifest.lines().find_map(|line| line.strip_prefix("entry_symbol = "));
    Ok(quoted.context("keel.gdextension has no entry_symbol")?.trim_matches('"').to_owned())
}

/// Puts `addons/keel`, without a library, in a folder, and returns its path.
pub fn copy_addon(folder: &Path) -> Result<PathBuf> {
    let addon = folder.join("addons/keel");
    copy("bindings/godot/addons/keel", &addon)?;
    copy("LICENSE", addon.join("LICENSE"))?;
    Ok(addon)
}

/// Puts `addons/keel`, with this machine's library, in a folder.
pub fn install_addon(folder: &Path) -> Result<()> {
    let host = Platform::host()?;
    copy(library()?, copy_addon(folder)?.join(library_folder(host)).join(host.shared_library("keel_godot")))
}

/// A project. Its `user://` and the editor's settings lie beside it, and start empty.
pub struct Project {
    home: PathBuf,
    /// What `res://` stands for.
    pub folder: PathBuf,
}

impl Project {
    /// An empty project in `home`, without the addon.
    pub fn empty(home: PathBuf) -> Result<Self> {
        let project = Self { folder: home.join("project"), home };
        project.write("project.godot", "config_version=5\n")?;
        Ok(project)
    }

    /// A fresh copy of a project of the checkout, with the addon, in `target/godot/NAME`.
    pub fn stage(name: &str, source: impl AsRef<Path>) -> Result<Self> {
        let project = Self::empty(scratch(&format!("godot/{name}"))?)?;
        copy(source, &project.folder)?;
        install_addon(&project.folder)?;
        Ok(project)
    }

    /// Copies a file or a folder to a path in the project.
    pub fn add(&self, from: impl AsRef<Path>, path: &str) -> Result<()> {
        copy(from, self.folder.join(path))
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let file = self.folder.join(path);
        std::fs::create_dir_all(file.parent().unwrap_or(&self.folder))?;
        Ok(std::fs::write(file, content)?)
    }

    /// Adds to `project.godot`, where the last value of a setting counts.
    pub fn add_to_settings(&self, lines: &str) -> Result<()> {
        let settings = std::fs::read_to_string(self.folder.join("project.godot"))?;
        self.write("project.godot", format!("{settings}{lines}\n"))
    }

    /// Has the editor scan the project, as it must before the addon, `class_name` and imported assets work.
    pub fn import(&self) -> Result<()> {
        self.headless()?.arg("--import").checked(120).map(drop)
    }

    /// A program with this project's own user folders.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        for variable in ["XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "APPDATA"] {
            command.env(variable, self.home.join("user"));
        }
        command.env("GODOT_SILENCE_ROOT_WARNING", "1");
        command
    }

    /// The engine on this project, with a window.
    pub fn godot(&self) -> Result<Command> {
        let mut command = self.command(tools::godot()?);
        command.arg("--path").arg(&self.folder);
        Ok(command)
    }

    /// The engine on this project, without a window.
    pub fn headless(&self) -> Result<Command> {
        let mut command = self.godot()?;
        command.arg("--headless");
        Ok(command)
    }

    /// Writes the preset `Game`. These lines come after its defaults, which export all resources.
    pub fn write_preset(&self, lines: &str) -> Result<()> {
        let architecture = if ARCH == "aarch64" { "arm64" } else { ARCH };
        let preset = format!(
            "[preset.0]\nname=\"Game\"\nplatform=\"Linux\"\nrunnable=true\nexport_filter=\"all_resources\"\ninclude_filter=\"\"\n\
             exclude_filter=\"\"\n{lines}\n[preset.0.options]\ncustom_template/release={:?}\n\
             binary_format/architecture=\"{architecture}\"\n",
            tools::godot_template()?
        );
        self.write("export_presets.cfg", preset)
    }

    /// Exports a release build into an empty folder, and returns the command that runs it from there.
    pub fn export(&self) -> Result<Command> {
        if !self.folder.join("export_presets.cfg").exists() {
            self.write_preset("")?;
        }
        let folder = self.home.join("exported");
        std::fs::create_dir_all(&folder)?;
        self.headless()?.args(["--export-release", "Game"]).arg(folder.join("game")).checked(180)?;
        let mut game = self.command(folder.join("game"));
        game.current_dir(folder);
        Ok(game)
    }
}

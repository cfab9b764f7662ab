//! The native libraries of the package, and the platforms that Unity uses each on.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;

use super::Build;
use crate::csharp::metas;
use crate::platform::{Platform, System};

struct Plugin {
    /// Its folder below `Runtime/Plugins`.
    folder: String,
    /// Unity's key for the player that uses it; none for one that serves only .NET.
    player: Option<&'static str>,
    cpu: &'static str,
    /// Unity's name for the system of the editor that uses it.
    editor: Option<&'static str>,
}

impl Plugin {
    fn of(platform: Platform) -> Self {
        let is_arm = platform.cpu() == "aarch64";
        let (system, player, editor) = match platform.system {
            System::Linux if is_arm => ("Linux", None, None),
            System::Linux => ("Linux", Some("Standalone: Linux64"), Some("Linux")),
            System::Windows => ("Windows", Some("Standalone: Win64"), Some("Windows")),
            System::MacOs => ("macOS", Some("Standalone: OSXUniversal"), Some("OSX")),
            System::Android => ("Android", Some("Android: Android"), None),
            System::Ios => ("iOS", Some("iPhone: iOS"), None),
        };
        let (folder, cpu) = if is_arm { ("arm64", "ARM64") } else { ("x86_64", "x86_64") };
        Self { folder: format!("{system}/{folder}"), player, cpu, editor }
    }

    /// Version 2 of the importer's settings, which Unity 6 still reads.
    fn settings(&self) -> String {
        let mut text = String::from(
            "  serializedVersion: 2\n  iconMap: {}\n  executionOrder: {}\n  defineConstraints: []\n  isPreloaded: 0\n  \
             isOverridable: 0\n  isExplicitlyReferenced: 0\n  validateReferences: 1\n  platformData:\n",
        );
        let mut item = |key: &str, enabled: bool, settings: &[String]| {
            let lines: String = settings.iter().flat_map(|setting| ["\n        ", setting]).collect();
            let (enabled, lines) = (u8::from(enabled), if lines.is_empty() { " {}" } else { &lines });
            _ = writeln!(
                text,
                "  - first:\n      {key}\n    second:\n      enabled: {enabled}\n      settings:{lines}"
            );
        };
        let (cpu, initialized) = (format!("CPU: {}", self.cpu), "DefaultValueInitialized: true".to_owned());
        item("Any: ", false, &[]);
        match self.editor {
            Some(system) => item("Editor: Editor", true, &[cpu.clone(), initialized, format!("OS: {system}")]),
            None => item("Editor: Editor", false, &[initialized]),
        }
        match self.player {
            Some(key @ "iPhone: iOS") => item(key, true, &["AddToEmbeddedBinaries: false".to_owned(), cpu]),
            Some(key) => item(key, true, &[cpu]),
            None => {}
        }
        text
    }
}

/// Copies a platform's library into the package, with its `.meta`.
pub fn add(package: &Path, build: &Build) -> Result<()> {
    let plugin = Plugin::of(build.platform);
    let folder = package.join("Runtime/Plugins").join(&plugin.folder);
    let is_static = build.platform.system == System::Ios;
    let file = if is_static { build.platform.static_library().to_owned() } else { build.main_file() };
    build.copy_to(&file, &folder)?;
    metas::write_one(package, &folder.join(file), "PluginImporter", &plugin.settings())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::{ANDROID, LINUX_ARM, MINGW};

    #[test]
    fn a_desktop_library_serves_its_editor_and_a_phone_library_does_not() {
        let settings = |platform| Plugin::of(platform).settings();
        let editor = "Editor: Editor\n    second:\n      enabled: ";
        let windows = settings(MINGW);
        assert!(windows.contains("Any: \n    second:\n      enabled: 0\n      settings: {}\n"), "{windows}");
        assert!(windows.contains(&format!("{editor}1")) && windows.contains("OS: Windows"), "{windows}");
        assert!(windows.ends_with("Win64\n    second:\n      enabled: 1\n      settings:\n        CPU: x86_64\n"));
        assert!(settings(ANDROID).contains(&format!("{editor}0")) && settings(ANDROID).ends_with("CPU: ARM64\n"));
        assert!(!settings(LINUX_ARM).contains("enabled: 1"));
    }
}

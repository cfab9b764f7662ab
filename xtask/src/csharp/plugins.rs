//! The native libraries of the package, and the platforms that Unity uses each on.

use std::env::consts::{ARCH, OS};
use std::fmt::Write;
use std::path::Path;

use anyhow::{Result, ensure};

use super::metas;
use crate::native::Library;
use crate::shell::target;

struct Plugin {
    /// The Rust targets that build it.
    targets: &'static [&'static str],
    /// Rust's names for the system and the processor.
    host: (&'static str, &'static str),
    /// Its path below `Runtime/Plugins`.
    path: &'static str,
    /// Unity's key for the player that uses it; none for one that serves only .NET.
    player: Option<&'static str>,
    cpu: &'static str,
    /// Unity's name for the system of the editor that uses it.
    editor: Option<&'static str>,
}

const PLUGINS: [Plugin; 7] = [
    Plugin {
        targets: &["x86_64-unknown-linux-gnu"],
        host: ("linux", "x86_64"),
        path: "Linux/x86_64/libkeel.so",
        player: Some("Standalone: Linux64"),
        cpu: "x86_64",
        editor: Some("Linux"),
    },
    Plugin {
        targets: &["aarch64-unknown-linux-gnu"],
        host: ("linux", "aarch64"),
        path: "Linux/arm64/libkeel.so",
        player: None,
        cpu: "None",
        editor: None,
    },
    Plugin {
        targets: &["x86_64-pc-windows-msvc", "x86_64-pc-windows-gnu"],
        host: ("windows", "x86_64"),
        path: "Windows/x86_64/keel.dll",
        player: Some("Standalone: Win64"),
        cpu: "x86_64",
        editor: Some("Windows"),
    },
    Plugin {
        targets: &["aarch64-apple-darwin"],
        host: ("macos", "aarch64"),
        path: "macOS/arm64/libkeel.dylib",
        player: Some("Standalone: OSXUniversal"),
        cpu: "ARM64",
        editor: Some("OSX"),
    },
    Plugin {
        targets: &["x86_64-apple-darwin"],
        host: ("macos", "x86_64"),
        path: "macOS/x86_64/libkeel.dylib",
        player: Some("Standalone: OSXUniversal"),
        cpu: "x86_64",
        editor: Some("OSX"),
    },
    Plugin {
        targets: &["aarch64-linux-android"],
        host: ("android", "aarch64"),
        path: "Android/arm64/libkeel.so",
        player: Some("Android: Android"),
        cpu: "ARM64",
        editor: None,
    },
    Plugin {
        targets: &["aarch64-apple-ios"],
        host: ("ios", "aarch64"),
        path: "iOS/arm64/libkeel.a",
        player: Some("iPhone: iOS"),
        cpu: "ARM64",
        editor: None,
    },
];

impl Plugin {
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

/// Copies in this machine's library, and any that `cargo build --release --target` has left for other platforms.
pub fn add(package: &Path, library: &Library) -> Result<()> {
    ensure!(PLUGINS.iter().any(|it| it.host == (OS, ARCH)), "the package has no place for {OS} on {ARCH}");
    for plugin in &PLUGINS {
        let to = package.join("Runtime/Plugins").join(plugin.path);
        let name = to.file_name().unwrap_or_default();
        let crossed = plugin.targets.iter().map(|triple| target().join(triple).join("release").join(name));
        let own = (plugin.host == (OS, ARCH)).then(|| library.shared());
        if let Some(from) = own.into_iter().chain(crossed).find(|path| path.exists()) {
            println!("{} from {}", plugin.path, from.display());
            std::fs::create_dir_all(to.parent().unwrap_or(package))?;
            std::fs::copy(from, &to)?;
            metas::write_one(package, &to, "PluginImporter", &plugin.settings())?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_desktop_library_serves_its_editor_and_a_phone_library_does_not() {
        let settings = |system: &str| PLUGINS.iter().find(|it| it.host.0 == system).unwrap().settings();
        let editor = "Editor: Editor\n    second:\n      enabled: ";
        let windows = settings("windows");
        assert!(windows.contains("Any: \n    second:\n      enabled: 0\n      settings: {}\n"), "{windows}");
        assert!(windows.contains(&format!("{editor}1")) && windows.contains("OS: Windows"), "{windows}");
        assert!(windows.ends_with("Win64\n    second:\n      enabled: 1\n      settings:\n        CPU: x86_64\n"));
        assert!(settings("android").contains(&format!("{editor}0")));
    }
}

//! The platforms that Keel is built for: their file names, their compilers, and how to run a program on each.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::tools::{self, Rust};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum System {
    Linux,
    Windows,
    MacOs,
    Android,
    Ios,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Platform {
    /// Rust's name for it.
    pub triple: &'static str,
    pub system: System,
}

const fn platform(triple: &'static str, system: System) -> Platform {
    Platform { triple, system }
}

pub const LINUX: Platform = platform("x86_64-unknown-linux-gnu", System::Linux);
pub const LINUX_ARM: Platform = platform("aarch64-unknown-linux-gnu", System::Linux);
pub const MINGW: Platform = platform("x86_64-pc-windows-gnu", System::Windows);
pub const MSVC: Platform = platform("x86_64-pc-windows-msvc", System::Windows);
pub const MACOS_ARM: Platform = platform("aarch64-apple-darwin", System::MacOs);
pub const MACOS_INTEL: Platform = platform("x86_64-apple-darwin", System::MacOs);
pub const ANDROID: Platform = platform("aarch64-linux-android", System::Android);
pub const IOS: Platform = platform("aarch64-apple-ios", System::Ios);

/// An engine package takes the first of two Windows builds, and MinGW's needs no Visual C++ runtime.
pub const ALL: [Platform; 8] = [LINUX, LINUX_ARM, MINGW, MSVC, MACOS_ARM, MACOS_INTEL, ANDROID, IOS];

/// Android 6, the oldest that Unity 6 builds for.
const ANDROID_API: u32 = 23;

impl Platform {
    pub fn named(triple: &str) -> Result<Self> {
        let known = || ALL.map(|platform| platform.triple).join(", ");
        let found = ALL.into_iter().find(|platform| platform.triple == triple);
        found.with_context(|| format!("Keel has no packages for {triple}, only for {}", known()))
    }

    /// The platform that a plain `cargo build` builds for.
    pub fn host() -> Result<Self> {
        Self::named(env!("HOST"))
    }

    pub fn is_host(self) -> bool {
        self.triple == env!("HOST")
    }

    /// `x86_64` or `aarch64`.
    pub fn cpu(self) -> &'static str {
        self.triple.split('-').next().unwrap_or_default()
    }

    pub fn shared_library(self, name: &str) -> String {
        match self.system {
            System::Windows => format!("{name}.dll"),
            System::MacOs | System::Ios => format!("lib{name}.dylib"),
            System::Linux | System::Android => format!("lib{name}.so"),
        }
    }

    pub fn static_library(self) -> &'static str {
        if self == MSVC { "keel.lib" } else { "libkeel.a" }
    }

    /// What a Windows program links in place of the DLL.
    pub fn import_library(self) -> Option<&'static str> {
        (self.system == System::Windows).then_some(if self == MSVC { "keel.dll.lib" } else { "libkeel.dll.a" })
    }

    /// The linker flags for what the static library needs from the system. `cmake/keel-targets.cmake` has them too.
    pub fn system_libraries(self) -> &'static str {
        match self.system {
            System::Linux => "-lpthread -ldl -lm",
            System::Windows => "-lntdll -luserenv -lws2_32 -ldbghelp",
            System::MacOs | System::Ios => "-liconv",
            System::Android => "-ldl -llog -lm",
        }
    }

    pub fn program(self, path: impl Into<PathBuf>) -> PathBuf {
        path.into().with_extension(if self.system == System::Windows { "exe" } else { "" })
    }

    /// The Rust toolchain that builds for it.
    pub fn rust(self) -> Result<Rust> {
        if self.is_host() { Ok(Rust::own()) } else { Rust::for_target(self.triple) }
    }

    /// Cargo, set to link for this platform, and to run its tests.
    pub fn cargo(self, arguments: &str) -> Result<Command> {
        let mut command = self.rust()?.cargo(arguments);
        let variable = |key| format!("CARGO_TARGET_{}_{key}", self.triple.to_uppercase().replace('-', "_"));
        // Visual C++ and Xcode link for their other targets by themselves.
        let needs_linker = matches!(self, LINUX | LINUX_ARM | MINGW | ANDROID) && !self.is_host();
        if needs_linker && std::env::var_os(variable("LINKER")).is_none() {
            command.env(variable("LINKER"), self.tool("gcc")?);
        }
        if self == LINUX_ARM && !self.is_host() {
            command.env(variable("RUNNER"), format!("{QEMU} -L {ARM_ROOT}"));
        }
        Ok(command)
    }

    /// Its `gcc` or `g++`, or one of GNU binutils.
    pub fn tool(self, name: &str) -> Result<PathBuf> {
        if self.is_host() {
            let (variable, usual) = match name {
                "gcc" => ("CC", "cc"),
                "g++" => ("CXX", "c++"),
                _ => return tools::system(name, "binutils"),
            };
            return Ok(std::env::var_os(variable).unwrap_or_else(|| usual.into()).into());
        }
        let compiler = if name == "g++" { "g++" } else { "gcc" };
        let (prefix, packages) = match self {
            LINUX => ("x86_64-linux-gnu", format!("{compiler}-x86-64-linux-gnu libc6-dev-amd64-cross")),
            LINUX_ARM => ("aarch64-linux-gnu", format!("{compiler}-aarch64-linux-gnu libc6-dev-arm64-cross")),
            MINGW => ("x86_64-w64-mingw32", format!("{compiler}-mingw-w64-x86-64-posix")),
            ANDROID if name == "gcc" => return android_compiler(),
            _ => bail!("there is no `{name}` for {} on this system", self.triple),
        };
        tools::system(&format!("{prefix}-{name}"), &packages)
    }

    /// Runs one of its programs, under an emulator if need be.
    pub fn command(self, program: impl AsRef<Path>) -> Result<Command> {
        let mut command = match self {
            _ if self.is_host() => return Ok(Command::new(program.as_ref())),
            LINUX_ARM => {
                let mut qemu = Command::new(tools::system(QEMU, "qemu-user")?);
                qemu.args(["-L", ARM_ROOT]);
                qemu
            }
            MINGW => tools::wine(&self.tool("gcc")?)?,
            _ => bail!("a program for {} cannot run here", self.triple),
        };
        command.arg(program.as_ref());
        Ok(command)
    }
}

const QEMU: &str = "qemu-aarch64";
/// Where the cross compiler's C library lies.
const ARM_ROOT: &str = "/usr/aarch64-linux-gnu";

fn android_compiler() -> Result<PathBuf> {
    let ndk = std::env::var_os("ANDROID_NDK_HOME").context("install the Android NDK, and set ANDROID_NDK_HOME")?;
    let (system, suffix) = match Platform::host()?.system {
        System::Windows => ("windows", ".cmd"),
        System::MacOs => ("darwin", ""),
        _ => ("linux", ""),
    };
    let name = format!("toolchains/llvm/prebuilt/{system}-x86_64/bin/{}{ANDROID_API}-clang{suffix}", ANDROID.triple);
    let compiler = Path::new(&ndk).join(name);
    anyhow::ensure!(compiler.exists(), "ANDROID_NDK_HOME is not an NDK: there is no {}", compiler.display());
    Ok(compiler)
}

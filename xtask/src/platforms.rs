//! The suite that holds other platforms to x86-64 Linux, under emulators where there is one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::dist::{Build, Product, seal};
use crate::native::{Library, Linking, declared_functions, expect_final_hash, expect_line};
use crate::platform::{ANDROID, IOS, LINUX, LINUX_ARM, MACOS_ARM, MACOS_INTEL, MINGW, MSVC, Platform};
use crate::shell::{Run, copy, files, scratch};
use crate::steps;

pub fn test(only: Option<&str>) -> Result<()> {
    ensure!(LINUX.is_host(), "the emulators are set up for x86-64 Linux");
    steps::run(&[("samples", samples), ("programs", programs), ("kernels", kernels), ("compile", compile)], only)
}

/// Both samples reach one hash on each platform that can be run here.
fn samples() -> Result<()> {
    let mut first_colony = None;
    for platform in [LINUX, LINUX_ARM, MINGW] {
        let folder = scratch(&format!("platforms/{}", platform.triple))?;
        let library = Library::at(platform, Build::make(Product::Library, platform)?.folder);
        let mut colony = platform.command(library.link_with_sample("colony", Linking::Shared, &folder)?)?;
        match &first_colony {
            None => first_colony = Some(colony.read()?.trim().to_owned()),
            Some(wanted) => expect_line(&format!("The colony on {}", platform.triple), &mut colony, wanted)?,
        }
        let crowns = library.link(&files("examples/c", &["c"])?, Linking::Shared, folder.join("sample"))?;
        expect_final_hash(&format!("Eight Crowns on {}", platform.triple), &mut platform.command(crowns)?)?;
    }
    Ok(())
}

/// A platform that has played the sample.
struct Played {
    platform: Platform,
    /// Made half way.
    save: PathBuf,
    /// The program that finishes a saved game.
    resume: PathBuf,
}

/// The C programs on the libraries as they ship, and each platform's save on every platform.
fn programs() -> Result<()> {
    let mut played = Vec::new();
    for platform in [LINUX, LINUX_ARM, MINGW] {
        let folder = scratch(&format!("platforms/{}", platform.triple))?;
        let test = || panic_is_caught(platform, &folder).and_then(|()| play(platform, &folder));
        played.push(test().with_context(|| format!("on {}", platform.triple))?);
    }
    for (saver, loader) in played.iter().flat_map(|saver| played.iter().map(move |loader| (saver, loader))) {
        let what = format!("The save from {} on {}", saver.platform.triple, loader.platform.triple);
        expect_final_hash(&what, loader.platform.command(&loader.resume)?.arg(&saver.save))?;
        ensure!(std::fs::read(&saver.save)? == std::fs::read(&loader.save)?, "{what} is not the same file as its own");
    }
    Ok(())
}

/// Unwinding is each system's own, and must also survive the sealing of the static library.
fn panic_is_caught(platform: Platform, folder: &Path) -> Result<()> {
    let build = "rustc --locked --release --package keel-ffi --lib --features fault-injection --crate-type staticlib";
    platform.cargo(build)?.args(["--", "-Copt-level=0"]).run()?;
    // Moved, so that no one takes it for the real one, which the next build puts back.
    let (built, faulty) = (platform.rust()?.release_folder().join(platform.static_library()), folder.join("faulty"));
    let archive = faulty.join(platform.static_library());
    copy(&built, &archive)?;
    std::fs::remove_file(built)?;
    seal(platform, &archive, declared_functions()?.into_iter().chain(["keel_test_panic".to_owned()]))?;
    let source = ["tests/native/panic.c".into()];
    let program = Library::at(platform, faulty).link(&source, Linking::Static, folder.join("panic"))?;
    platform.command(program)?.env("RUST_BACKTRACE", "0").run()
}

fn play(platform: Platform, folder: &Path) -> Result<Played> {
    let library = Library::at(platform, Build::make(Product::Library, platform)?.folder);
    let save = folder.join("campaign.keelsave");
    for linking in [Linking::Shared, Linking::Static] {
        for source in files("tests/native/smoke", &["c", "cpp"])? {
            println!("{} ({linking:?}) on {}", source.display(), platform.triple);
            platform.command(library.link(&[source], linking, folder.join("smoke"))?)?.run()?;
        }
    }
    let sample = library.link(&files("examples/c", &["c"])?, Linking::Static, folder.join("sample"))?;
    expect_final_hash(&format!("With a save on {}", platform.triple), platform.command(sample)?.arg(&save))?;
    let link = |name| library.link_with_sample(name, Linking::Shared, folder);
    platform.command(link("one_hash")?)?.run()?;
    Ok(Played { platform, save, resume: link("resume")? })
}

/// The property tests that hold vector code to its plain twin, with NEON.
fn kernels() -> Result<()> {
    // Cargo would only say that it cannot start the tests.
    LINUX_ARM.command("")?;
    for tests in ["--lib", "--test fsm kernels::", "--test table", "--test rules_backends"] {
        let mut cargo = LINUX_ARM.cargo(&format!("test --locked --quiet --release --package keel-core {tests}"))?;
        steps::expect_tests(&format!("`{tests}` on {}", LINUX_ARM.triple), &mut cargo)?;
    }
    Ok(())
}

/// Linking these needs their makers' own kits.
fn compile() -> Result<()> {
    for platform in [MSVC, MACOS_ARM, MACOS_INTEL, IOS, ANDROID] {
        let products = [Product::Library, Product::Extension, Product::Command].into_iter();
        let crates = products.filter(|product| product.runs_on(platform)).flat_map(|it| ["--package", it.crate_name()]);
        platform.rust()?.cargo("check --locked --release").args(crates).run()?;
        println!("Keel compiles for {}.", platform.triple);
    }
    Ok(())
}

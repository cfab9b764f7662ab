//! The sample game in C, built from the SDK and from a git URL.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::outside::{Outside, check_notices, source_repository, source_target_folder};
use crate::dist::{self, Package, VERSION};
use crate::native::expect_final_hash;
use crate::platform::{MINGW, MSVC, Platform, System};
use crate::shell::{Run, copy, files};
use crate::{docs, tools};

pub fn from_archives() -> Result<()> {
    let platforms = dist::usual_platforms()?;
    for (archive, platform) in Package::Sdk.make(&platforms, &dist::folder())?.iter().zip(platforms) {
        let outside = Outside::new()?;
        let sdk = outside.unpack(archive, "sdk")?;
        check_notices(&sdk, if platform == MINGW { &["- The MinGW-w64 runtime"] } else { &[] })?;
        if platform != MSVC {
            by_pkg_config(&outside, platform, &sdk)?;
        }
        if platform.system == System::Linux {
            by_the_manuals_shell_lines(&outside, &sdk)?;
            beside_another_rust_library(&outside, platform, &sdk)?;
            records_no_path(&outside, platform, &sdk)?;
        }
        let prefix = format!("-DCMAKE_PREFIX_PATH={}", outside.unpack(archive, "a folder with spaces")?.display());
        by_cmake(&outside, platform, "find_package", &manual_block("cmake", "find_package")?, &prefix)?;
    }
    Ok(())
}

pub fn from_git() -> Result<()> {
    let lines = manual_block("cmake", "FetchContent")?.replace("URL_OF_KEEL", &source_repository()?);
    let option = format!("-DKEEL_CARGO_TARGET_DIR={}", source_target_folder().display());
    by_cmake(&Outside::new()?, Platform::host()?, "FetchContent", &lines.replace("VERSION", VERSION), &option)
}

/// The block of the page on installing that has a word in it.
fn manual_block(language: &str, word: &str) -> Result<String> {
    let mut blocks = docs::blocks(language)?.into_iter();
    let found = blocks.find(|block| block.name.starts_with("install_") && block.code.contains(word));
    Ok(found.with_context(|| format!("docs/install.md does not show {word}"))?.code)
}

fn by_the_manuals_shell_lines(outside: &Outside, sdk: &Path) -> Result<()> {
    let lines = manual_block("sh", "pkg-config")?.replace("/path/to/sdk", &sdk.to_string_lossy());
    let script = lines.replace("game.c", "examples/c/*.c") + "./game";
    expect_final_hash("By the manual's lines", Command::new("sh").args(["-ec", &script]).current_dir(outside.at("")))
}

/// The compiler, given the sample's source.
fn compile_sample(outside: &Outside, platform: Platform, program: &Path) -> Result<Command> {
    let mut compiler = Command::new(platform.tool("gcc")?);
    compiler.current_dir(outside.at("")).args(files(outside.at("examples/c"), &["c"])?).arg("-o").arg(program);
    Ok(compiler)
}

/// The variable that a platform's loader searches, and the SDK's folder for it.
fn library_path(platform: Platform) -> (&'static str, &'static str) {
    match platform.system {
        System::Windows => (if platform.is_host() { "PATH" } else { "WINEPATH" }, "bin"),
        System::MacOs => ("DYLD_LIBRARY_PATH", "lib"),
        _ => ("LD_LIBRARY_PATH", "lib"),
    }
}

fn by_pkg_config(outside: &Outside, platform: Platform, sdk: &Path) -> Result<()> {
    for name in ["keel", "keel-static"] {
        let flags = Command::new(tools::system("pkg-config", "pkgconf")?)
            .env("PKG_CONFIG_PATH", sdk.join("lib/pkgconfig"))
            .args(["--cflags", "--libs", &format!("{name} = {VERSION}")])
            .read()?;
        let program = platform.program(outside.at("game"));
        compile_sample(outside, platform, &program)?.args(flags.split_whitespace()).run()?;
        let (mut game, (variable, folder)) = (outside.command(platform, program)?, library_path(platform));
        game.envs((name == "keel").then(|| (variable, sdk.join(folder))));
        expect_final_hash(&format!("By pkg-config's {name} on {}", platform.triple), &mut game)?;
    }
    Ok(())
}

/// A program that was linked by the library's full path still runs when the library has moved.
fn records_no_path(outside: &Outside, platform: Platform, sdk: &Path) -> Result<()> {
    let (program, moved) = (outside.at("game"), outside.at("moved"));
    let mut compiler = compile_sample(outside, platform, &program)?;
    compiler.arg("-I").arg(sdk.join("include")).arg(sdk.join("lib/libkeel.so")).arg("-lm").run()?;
    std::fs::rename(sdk, &moved)?;
    let mut game = outside.command(platform, program)?;
    expect_final_hash("With the library moved", game.env("LD_LIBRARY_PATH", moved.join("lib")))
}

fn beside_another_rust_library(outside: &Outside, platform: Platform, sdk: &Path) -> Result<()> {
    let (keel, neighbour, program) = (sdk.join("lib/libkeel.a"), outside.at("libneighbour.a"), outside.at("both"));
    let symbols = Command::new(platform.tool("nm")?).args(["--extern-only", "--defined-only"]).arg(&keel).read()?;
    let names = symbols.lines().filter_map(|line| line.split_whitespace().nth(2));
    let (own, strangers): (Vec<_>, Vec<_>) = names.partition(|name| name.starts_with("keel_"));
    ensure!(!own.is_empty() && strangers.is_empty(), "libkeel.a also defines {strangers:?}");

    // With link-time optimisation its standard library is in its own object, where a linker cannot leave it out.
    let options = ["--edition=2024", "--crate-type=staticlib", "-Clto", "-Dwarnings", "tests/packages/neighbour.rs"];
    platform.rust()?.rustc().args(options).arg("-o").arg(&neighbour).run()?;
    for libraries in [[&keel, &neighbour], [&neighbour, &keel]] {
        let mut compiler = Command::new(platform.tool("gcc")?);
        compiler.arg("tests/packages/neighbour.c").arg("-I").arg(sdk.join("include")).args(libraries);
        compiler.args(platform.system_libraries().split(' ')).arg("-o").arg(&program).run()?;
        outside.command(platform, &program)?.run()?;
    }
    println!("The static library links beside another Rust library.");
    Ok(())
}

fn by_cmake(outside: &Outside, platform: Platform, method: &str, lines: &str, option: &str) -> Result<()> {
    std::fs::write(outside.at("manual.cmake"), lines)?;
    copy("tests/packages/CMakeLists.txt", outside.at("CMakeLists.txt"))?;
    copy("tests/native", outside.at("tests/native"))?;
    let mut configure = outside.cmake()?;
    configure.args(["-S", ".", "-B", "build", &format!("-DWANTED_VERSION={VERSION}"), option]);
    if !platform.is_host() {
        configure.args(["-DCMAKE_SYSTEM_NAME=Windows", "-DCMAKE_EXE_LINKER_FLAGS=-static"]);
        configure.env("CC", platform.tool("gcc")?).env("CXX", platform.tool("g++")?);
    }
    configure.read()?;
    outside.cmake()?.args(["--build", "build", "--config", "Release"]).read()?;
    let program = |name| outside.command(platform, platform.program(outside.at("build/programs").join(name)));
    for name in ["game", "shared", "static"] {
        expect_final_hash(&format!("By {method}, {name}, on {}", platform.triple), &mut program(name)?)?;
    }
    program("wrapper")?.run()
}

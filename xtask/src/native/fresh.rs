//! Compiles or lints a C or C++ source only if something that it reads has changed, as Cargo does for Rust.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{Run, target};

/// A source and the headers that it includes, other than the system's. `compiler` has its flags set already.
pub fn inputs(compiler: &mut Command, source: &Path) -> Result<Vec<PathBuf>> {
    let rule = compiler.args(["-MM", "-MT", "object"]).arg(source).read()?;
    let listed = rule.strip_prefix("object:").context("the compiler listed no headers")?.replace("\\ ", "\0");
    let words = listed.split_whitespace().filter(|&word| word != "\\");
    Ok(words.map(|word| word.replace('\0', " ").replace("\\#", "#").replace("$$", "$").into()).collect())
}

/// Runs `command`, unless it has succeeded with the same version of its program and the same contents of `inputs`.
/// With a flag such as `-o`, the command is given a file to write. Returns that file.
pub fn run(command: &mut Command, inputs: &[PathBuf], output_flag: Option<&str>) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    format!("{command:?}").hash(&mut hasher);
    let folder = target().join("native-cache");
    let [output, stamp] = ["o", "stamp"].map(|extension| folder.join(format!("{:016x}.{extension}", hasher.finish())));
    Command::new(command.get_program()).arg("--version").read()?.hash(&mut hasher);
    for input in inputs {
        std::fs::read(input).with_context(|| format!("reading {}", input.display()))?.hash(&mut hasher);
    }
    let key = hasher.finish().to_string();
    if std::fs::read_to_string(&stamp).is_ok_and(|last| last == key) && (output_flag.is_none() || output.exists()) {
        return Ok(output);
    }
    std::fs::create_dir_all(&folder)?;
    std::fs::write(&stamp, "")?;
    if let Some(flag) = output_flag {
        command.arg(flag).arg(&output);
    }
    command.read()?;
    std::fs::write(stamp, key)?;
    Ok(output)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_header_is_compiled_again_and_a_failure_is_never_kept() {
        let folder = crate::shell::scratch("native cache test").unwrap();
        let (source, header) = (folder.join("main.c"), folder.join("value.h"));
        std::fs::write(&source, "#include \"value.h\"\nint value = TEST_VALUE;\n").unwrap();
        let compile = |text: &str| {
            std::fs::write(&header, text)?;
            let inputs = inputs(&mut Command::new("cc"), &source)?;
            let object = run(Command::new("cc").args(["-c", "-w"]).arg(&source), &inputs, Some("-o"))?;
            anyhow::Ok((std::fs::read(&object)?, object.metadata()?.modified()?))
        };
        let first = compile("#define TEST_VALUE 1").unwrap();
        assert_eq!(compile("#define TEST_VALUE 1").unwrap(), first);
        assert_ne!(compile("#define TEST_VALUE 2").unwrap().0, first.0);
        assert!(compile("").is_err() && compile("").is_err());
    }
}

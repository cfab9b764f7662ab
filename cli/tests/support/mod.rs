//! A folder to run `keel` in, and the check of the manual's examples.

use std::process::Command;

use tempfile::TempDir;

pub struct Folder(pub TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    /// Takes arguments as a shell would, and gives the exit status, the results and the diagnostics.
    pub fn run(&self, line: &str) -> (i32, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_keel"));
        let output = command.args(shlex::split(line).unwrap()).current_dir(&self.0).output().unwrap();
        let [results, diagnostics] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        (output.status.code().unwrap(), results, diagnostics)
    }
}

/// Writes each block that follows a line ending in `` `FILE`: ``, and holds each `$ keel` line to the text under it.
/// There, `...` stands for any one word, such as a time.
pub fn follow(page: &str) {
    let (folder, page) = (Folder::with(&[]), page.replace("\r\n", "\n"));
    let pieces: Vec<&str> = page.split("```").collect();
    let mut commands = 0;
    for pair in pieces.chunks_exact(2) {
        let (language, block) = pair[1].split_once('\n').unwrap();
        if ["c", "cpp", "csharp", "gdscript"].contains(&language) {
            // The suite of that language runs it.
            continue;
        } else if language != "console" {
            let name = pair[0].trim_end().strip_suffix("`:").and_then(|lead| lead.rsplit('`').next());
            folder.write(name.unwrap_or_else(|| panic!("this example names no file: {block}")), block);
            continue;
        }
        for (line, shown) in block.split("$ keel ").skip(1).map(|run| run.split_once('\n').unwrap()) {
            let (_, results, diagnostics) = folder.run(line);
            let printed = diagnostics + &results;
            let [found, wanted] = [&*printed, shown].map(|text| text.split_whitespace().collect::<Vec<_>>());
            let is_same = found.iter().zip(&wanted).all(|(found, wanted)| found == wanted || *wanted == "...");
            assert!(is_same && found.len() == wanted.len(), "keel {line} prints\n{printed}");
            commands += 1;
        }
    }
    assert!(commands > 0);
}

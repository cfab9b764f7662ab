//! Runs Godot under a time limit and judges its log, since it exits with 0 after most faults and hangs after some.
//!
//! A script that means to cause an error first prints `EXPECT: text` by `printerr`, and an error with that text must
//! follow. Between the lines `TOLERATE: begin` and `TOLERATE: end` any other error may come, but never a panic.

use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

/// A program that is running. It is killed if it is dropped.
pub struct Running {
    child: Child,
    log: Option<JoinHandle<Vec<u8>>>,
    name: String,
    expected: String,
}

pub trait Watch {
    /// Starts the program, with both of its outputs going to one log.
    fn start(&mut self) -> Result<Running>;

    /// Runs the program as [`Running::finish`] does.
    fn checked(&mut self, seconds: u64) -> Result<String> {
        self.start()?.finish(seconds)
    }

    /// As [`checked`](Self::checked), and an error or a warning with each of these texts must come.
    fn warns(&mut self, seconds: u64, texts: &[&str]) -> Result<String> {
        let mut running = self.start()?;
        running.expected = texts.iter().flat_map(|text| ["EXPECT: ", text, "\n"]).collect();
        running.finish(seconds)
    }

    /// As [`checked`](Self::checked), and the log must have a line that starts with `success`.
    fn succeeds(&mut self, seconds: u64, success: &str) -> Result<String> {
        let log = self.checked(seconds)?;
        ensure!(log.lines().any(|line| line.starts_with(success)), "{log}\nGodot never printed `{success}`");
        Ok(log)
    }
}

impl Watch for Command {
    fn start(&mut self) -> Result<Running> {
        let (mut reader, writer) = std::io::pipe()?;
        let child = self.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn();
        // The log reaches its end only once this process has closed its copy of the pipe too.
        self.stdout(Stdio::null()).stderr(Stdio::null());
        let log = std::thread::spawn(move || {
            let mut bytes = Vec::new();
            _ = reader.read_to_end(&mut bytes);
            bytes
        });
        let name = format!("{:?} {:?}", self.get_program(), self.get_args().collect::<Vec<_>>());
        Ok(Running {
            child: child.with_context(|| format!("starting {name}"))?,
            log: Some(log),
            name,
            expected: String::new(),
        })
    }
}

impl Running {
    /// Waits, and returns the log. Fails on a timeout, an exit code, an error, a warning, a leak or a panic.
    pub fn finish(mut self, seconds: u64) -> Result<String> {
        let deadline = Instant::now() + Duration::from_secs(seconds);
        while self.child.try_wait()?.is_none() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(20));
        }
        let status = self.child.try_wait()?;
        _ = self.child.kill();
        let log = self.log.take().and_then(|log| log.join().ok()).unwrap_or_default();
        let log = String::from_utf8_lossy(&log).into_owned();
        let mut faults = faults(&format!("{}{log}", self.expected));
        // Godot 4.6.3's release template prints this as it frees any container, even in a project with no Keel.
        faults
            .retain(|fault| !(fault.contains("disconnect a nonexistent connection") && fault.contains("callable: ''")));
        match status {
            None => faults.push(format!("it was still running after {seconds} s")),
            Some(status) if !status.success() => faults.push(status.to_string()),
            Some(_) => {}
        }
        if !faults.is_empty() {
            let tail: Vec<_> = log.lines().skip(log.lines().count().saturating_sub(60)).collect();
            faults.truncate(30);
            bail!("{}\n\n{} failed:\n{}", tail.join("\n"), self.name, faults.join("\n"));
        }
        Ok(log)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn faults(log: &str) -> Vec<String> {
    let (mut faults, mut expected, mut tolerant) = (Vec::new(), Vec::new(), false);
    let lines: Vec<_> = log.lines().collect();
    for (index, &line) in lines.iter().enumerate() {
        let has = |words: &[&str]| words.iter().any(|word| line.contains(word));
        let quote = || lines[index..lines.len().min(index + 4)].join("\n");
        if let Some(text) = line.strip_prefix("EXPECT: ") {
            expected.push(text);
        } else if let Some(edge) = line.strip_prefix("TOLERATE: ") {
            tolerant = edge == "begin";
        } else if has(&["[panic", "panicked", "handle_crash", "leaked", "Leaked", "Orphan", "still in use"]) {
            faults.push(quote());
        } else if has(&["ERROR:", "WARNING:"]) {
            match expected.iter().position(|text| line.contains(text)) {
                Some(met) => _ = expected.remove(met),
                None if tolerant => {}
                None => faults.push(quote()),
            }
        }
    }
    faults.extend(expected.iter().map(|text| format!("no error said `{text}`")));
    faults.extend(tolerant.then(|| "errors were tolerated to the end".to_owned()));
    faults
}

#[cfg(test)]
mod tests {
    use super::faults;

    #[test]
    fn only_announced_errors_pass() {
        for clean in ["fine", "EXPECT: no row\nERROR: no row 3", "TOLERATE: begin\nERROR: x\nTOLERATE: end"] {
            assert_eq!(faults(clean), [""; 0]);
        }
        let faulty = [
            "SCRIPT ERROR: x",
            "WARNING: ObjectDB instances leaked at exit",
            "EXPECT: no row",
            "EXPECT: x\nERROR: x\nERROR: x",
            "TOLERATE: begin\nERROR: [panic lib.rs:1] x\nTOLERATE: end",
            "TOLERATE: begin",
        ];
        for log in faulty {
            assert_eq!(faults(log).len(), 1, "{log}");
        }
    }
}

//! The commands for saves.

use std::path::{Path, PathBuf};

use keel_core::base::{Diagnostic, ErrorKind, Place, Result};
use keel_core::refuse;
use keel_core::save::{self, Content, FileKind, Header, SaveFile};
use serde_json::json;

use crate::console::Console;

/// A save's note of more bytes is likely binary, such as a thumbnail, so only its size is printed.
const LONGEST_SHOWN_NOTE: usize = 4096;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Look into saves and replays
    #[command(subcommand)]
    Save(Action),
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// Check saves or replays, and print what each holds
    Info {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Print where two saves or replays first differ; the exit status is 1 if they do
    Diff {
        #[arg(value_name = "FILE")]
        left: PathBuf,
        #[arg(value_name = "OTHER")]
        right: PathBuf,
    },
}

impl Command {
    pub fn run(self, console: &mut Console) -> Result<()> {
        match self {
            Self::Save(Action::Info { files }) => info_of_all(&files, console),
            Self::Save(Action::Diff { left, right }) => diff(&left, &right, console),
        }
    }
}

fn open<'a>(path: &Path, bytes: &'a [u8]) -> Result<SaveFile<'a>> {
    SaveFile::open(bytes).map_err(|cause| cause.within(path.display()))
}

/// Prints each file's information, and goes on after a file that cannot be read.
fn info_of_all(files: &[PathBuf], console: &mut Console) -> Result<()> {
    let (mut refused, mut missing) = (0, 0);
    for path in files {
        if let Err(cause) = info(path, console) {
            console.report(&Diagnostic::error("bad-save", Place::file(path.display().to_string()), cause.message()));
            refused += 1;
            missing += usize::from(cause.kind() == ErrorKind::NotFound);
        }
    }
    match (refused, missing) {
        (0, _) => Ok(()),
        (_, 0) => refuse!(BadData, "{refused} of the files could not be read"),
        _ => refuse!(NotFound, "{missing} of the files could not be found"),
    }
}

fn info(path: &Path, console: &mut Console) -> Result<()> {
    let bytes = crate::input::read(path)?;
    let file = SaveFile::open(&bytes)?;
    let (header, contents) = (&file.header, file.contents()?);
    let note = std::str::from_utf8(&header.note).ok().filter(|note| note.len() <= LONGEST_SHOWN_NOTE);
    if console.wants_json() {
        console.line(as_json(path, header, note, &contents));
        return Ok(());
    }
    console.text(&format!("{} ({} bytes)", path.display(), bytes.len()));
    let mut row = |label: &str, value: String| console.text(&format!("  {label:<10} {value}"));
    row("kind", format!("{}, format {}", header.kind.name(), header.format_version));
    row("world", header.world.clone());
    row("date", header.date_text.clone());
    match header.kind {
        FileKind::Save => row("tick", header.tick.to_string()),
        FileKind::Replay => row("ticks", format!("{} to {}", header.tick, header.last_tick)),
    }
    if header.hash.tick > 0 {
        row("hash", format!("{:016x} at tick {}", header.hash.hash, header.hash.tick));
    }
    if !header.note.is_empty() {
        row("note", note.map_or_else(|| format!("{} bytes", header.note.len()), String::from));
    }
    header.mods.iter().for_each(|source| row("mod", format!("{} {}", source.name, source.version).trim_end().into()));
    contents.iter().for_each(|held| row(&held.kind, format!("{} ({} bytes)", held.name, held.size)));
    Ok(())
}

/// Hashes are written as strings, since many JSON readers keep only 53 bits of a number.
fn as_json(path: &Path, header: &Header, note: Option<&str>, contents: &[Content]) -> serde_json::Value {
    let mods = header.mods.iter().map(|source| json!({"name": source.name, "version": source.version}));
    let contents = contents.iter().map(|held| json!({"kind": held.kind, "name": held.name, "size": held.size}));
    json!({
        "file": path.display().to_string(),
        "kind": header.kind.name(),
        "format": header.format_version,
        "world": header.world,
        "date": header.date_text,
        "tick": header.tick,
        "lastTick": header.last_tick,
        "hash": format!("{:016x}", header.hash.hash),
        "hashedTick": header.hash.tick,
        "note": note,
        "noteSize": header.note.len(),
        "mods": mods.collect::<Vec<_>>(),
        "contents": contents.collect::<Vec<_>>(),
    })
}

fn diff(left: &Path, right: &Path, console: &mut Console) -> Result<()> {
    let bytes = [crate::input::read(left)?, crate::input::read(right)?];
    let Some(found) = save::diff(&open(left, &bytes[0])?, &open(right, &bytes[1])?)? else {
        console.line(if console.wants_json() { r#"{"same":true}"# } else { "no difference" });
        return Ok(());
    };
    if console.wants_json() {
        let save::Difference { part, field, index, row, tick, left, right } = &found;
        console.line(
            json!({"same": false, "part": part, "field": field, "index": index, "row": row, "tick": tick, "left": left, "right": right}),
        );
    } else {
        console.text(&found.to_string());
    }
    refuse!(Desync, "{} and {} differ", left.display(), right.display())
}

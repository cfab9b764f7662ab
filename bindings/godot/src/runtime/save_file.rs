use godot::prelude::*;
use keel_core::base::Result;
use keel_core::save::{self, FileKind, Header, PREFIX_SIZE, SaveFile};

use crate::bridge::{Answer, Any, files, text};

/// What a save or a replay says of itself, for a list of files to choose from, and where two of them differ.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelSave {
    /// Whether it is a replay.
    #[var(no_set)]
    replay: bool,
    /// The version of the file's format.
    #[var(no_set)]
    format_version: i64,
    /// The name of the world.
    #[var(no_set)]
    world_name: GString,
    /// The tick of the saved state, which is where a replay starts.
    #[var(no_set)]
    tick: i64,
    /// The tick that a replay ends at.
    #[var(no_set)]
    last_tick: i64,
    /// The date, as the world's calendar writes it.
    #[var(no_set)]
    date_text: GString,
    /// The world's last hash before the saved state.
    #[var(no_set)]
    world_hash: i64,
    /// The sources of the world's knowledge in load order, each with `name` and `version`.
    #[var(no_set)]
    sources: Array<VarDictionary>,
    /// What the game attached.
    #[var(no_set)]
    note: PackedByteArray,
}

fn read_header(file: &Any) -> Result<Header> {
    let Some(path) = file.as_text() else { return Header::read(&files::bytes_or_read(file)?) };
    let size = save::header_size(&files::read_start(&path, PREFIX_SIZE)?).map_err(|error| error.within(&path))?;
    Header::read(&files::read_start(&path, size)?).map_err(|error| error.within(&path))
}

#[godot_api]
impl KeelSave {
    /// Reads the header alone, from a path or from bytes. Returns null if it is damaged.
    #[func]
    fn inspect(file: Any) -> Answer<Gd<Self>> {
        let header = read_header(&file)?;
        Ok(Gd::from_object(Self {
            replay: header.kind == FileKind::Replay,
            format_version: header.format_version.into(),
            world_name: text(&header.world),
            tick: header.tick as i64,
            last_tick: header.last_tick as i64,
            date_text: text(&header.date_text),
            world_hash: header.hash.hash as i64,
            sources: header
                .mods
                .iter()
                .map(|one| vdict! { "name" => &text(&one.name), "version" => &text(&one.version) })
                .collect(),
            note: header.note.as_slice().into(),
        }))
    }

    /// Checks every byte of a file, given by path or as bytes.
    #[func]
    fn verify(file: Any) -> Answer {
        SaveFile::open(&files::bytes_or_read(&file)?)?;
        Ok(())
    }

    /// Where two saves or replays first differ, or an empty dictionary if they hold the same game: the way to find a
    /// desync. It has `text` for a person, `part`, `field`, `index` and `tick` (or -1), `left` and `right`.
    #[func]
    fn diff(left: Any, right: Any) -> Answer<VarDictionary> {
        let (left, right) = (files::bytes_or_read(&left)?, files::bytes_or_read(&right)?);
        let difference = save::diff(&SaveFile::open(&left)?, &SaveFile::open(&right)?)?;
        Ok(difference.map_or_else(VarDictionary::new, |found| {
            vdict! {
                "text" => &text(found.to_string()),
                "part" => &text(&found.part),
                "field" => &text(&found.field),
                "index" => found.index.map_or(-1, |index| index as i64),
                "tick" => found.tick.map_or(-1, |tick| tick as i64),
                "left" => &text(&found.left),
                "right" => &text(&found.right),
            }
        }))
    }
}

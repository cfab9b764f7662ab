use godot::prelude::*;
use keel_core::authoring::Files;
use keel_core::authoring::document::FileEncoding;
use keel_core::base::text::TextFile;
use keel_core::base::{NamedBytes, Result};
use keel_core::{error, refuse};

use super::data::{KeelProjectData, encoding_of};
use super::project::{Project, from_root};
use crate::bridge::{Answer, text};

/// Internal to the editor's tools, and free to change in any release.
///
/// A `.rules` file of the project as it was last read or written. Saving keeps its encoding and its line ends.
#[derive(GodotClass)]
#[class(tool, no_init, rename = _KeelRulesFile)]
pub struct KeelRulesFile {
    /// Its text, with `\n` for each line end.
    #[var(no_set)]
    text: GString,
    name: String,
    bytes: Vec<u8>,
    line_end: &'static str,
}

fn decode(name: &str, bytes: &[u8]) -> Result<String> {
    let file = TextFile::decode(name, bytes, encoding_of(name)?, "").map_err(|fault| error!(BadData, "{fault}"))?;
    Ok(file.text().to_owned())
}

impl KeelRulesFile {
    fn encode(&self, edited: &GString) -> Result<Vec<u8>> {
        let edited = edited.to_string().replace('\n', self.line_end);
        let bytes = FileEncoding::of(&self.bytes, encoding_of(&self.name)?).encode(&edited);
        if decode(&self.name, &bytes)? != edited {
            refuse!(InvalidArgument, "the text has a letter that the encoding of {} lacks", self.name);
        }
        Ok(bytes)
    }
}

#[godot_api]
impl KeelRulesFile {
    /// Reads a file of the project.
    #[func]
    fn open(path: GString) -> Answer<Gd<Self>> {
        let name = from_root(&path.to_string()).to_owned();
        let bytes = Project::open()?.read(&name)?.ok_or_else(|| error!(NotFound, "there is no file {name}"))?;
        let decoded = decode(&name, &bytes)?;
        let line_end = ["\r\n", "\r"].into_iter().find(|end| decoded.contains(end)).unwrap_or("\n");
        let text = text(decoded.replace("\r\n", "\n").replace('\r', "\n"));
        Ok(Gd::from_object(Self { text, name, bytes, line_end }))
    }

    /// Builds the project's data as if the file had this text.
    #[func]
    fn build(&self, edited: GString) -> Answer<Gd<KeelProjectData>> {
        Ok(KeelProjectData::build_with(Some(NamedBytes::new(&*self.name, self.encode(&edited)?))))
    }

    /// Writes the file, whole or not at all. It refuses to write over a change on disk.
    #[func]
    fn save(&mut self, edited: GString) -> Answer {
        let (mut project, bytes) = (Project::open()?, self.encode(&edited)?);
        if project.read(&self.name)?.is_some_and(|on_disk| on_disk != self.bytes) {
            refuse!(WrongState, "{} has changed on disk; reload it before saving", self.name);
        }
        project.write(&self.name, &bytes)?;
        (self.text, self.bytes) = (edited, bytes);
        Ok(())
    }
}

//! A source's `keel.json`.

use crate::base::names::{same, suggest};
use crate::base::text::TextFile;
use crate::base::{Diagnostic, Diagnostics, Encoding, Place};
use crate::knowledge::flat::role;
use crate::knowledge::inputs::Input;
use crate::knowledge::jsonc::{Parsed, Parser, Token};

const KEYS: [&str; 7] = ["name", "version", "depends", "after", "priority", "policy", "$$encoding"];

/// How a source's entry for a being combines with the earlier ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Policy {
    #[default]
    Patch,
    FieldPatch,
    Overlay,
    Replace,
}

const POLICIES: [(&str, Policy); 4] = [
    ("patch", Policy::Patch),
    ("fieldPatch", Policy::FieldPatch),
    ("overlay", Policy::Overlay),
    ("replace", Policy::Replace),
];

pub struct Predecessor {
    pub name: String,
    pub place: Place,
    pub required: bool,
}

#[derive(Default)]
pub struct Manifest {
    pub name: Option<(String, Place)>,
    pub version: String,
    pub predecessors: Vec<Predecessor>,
    pub priority: i64,
    pub policy: Policy,
    encoding: Option<Encoding>,
}

struct Reader<'a> {
    file: &'a TextFile<'a>,
    parser: Parser<'a>,
    manifest: Manifest,
    diagnostics: &'a mut Diagnostics,
}

impl Reader<'_> {
    fn place(&self) -> Place {
        self.file.place(self.parser.span())
    }

    fn refuse(&mut self, token: &Token<'_>, message: &str) -> Parsed<()> {
        self.diagnostics.push(Diagnostic::error("bad-manifest", self.place(), message));
        self.parser.skip(token)
    }

    fn read(&mut self) -> Parsed<()> {
        if self.parser.is_at_end()? {
            return Ok(());
        }
        let token = self.parser.value()?;
        if token != Token::Object {
            return self.refuse(&token, "a manifest is an object, such as {\"name\": \"Base\"}");
        }
        let mut given = [false; KEYS.len()];
        while let Some(key) = self.parser.next_key()? {
            let known = KEYS.iter().position(|known| same(known, &key));
            if known.is_some_and(|index| std::mem::replace(&mut given[index], true)) {
                let message = format!("`{key}` is given twice; the last one counts");
                self.diagnostics.push(Diagnostic::warning("duplicate-key", self.place(), message));
            }
            // Other keys, such as an author, belong to the game, unless they start with `$$` or look misspelt.
            let stem = || KEYS.into_iter().find(|known| known.len() > 5 && key.to_lowercase().starts_with(&known[..6]));
            if known.is_none() && key.starts_with("$$") {
                let message = format!("`{key}` is not a key that this version of Keel knows");
                let near = suggest(&key, KEYS).filter(|near| near.starts_with("$$"));
                self.diagnostics.push(Diagnostic::error("bad-manifest", self.place(), message).suggesting(near));
            } else if let (None, Some(near)) = (known, suggest(&key, KEYS).filter(|_| key.len() > 4).or_else(stem)) {
                let fault = Diagnostic::warning("unknown-key", self.place(), format!("`{key}` has no effect"));
                self.diagnostics.push(fault.suggesting(Some(near)));
            }
            self.setting(known.map_or("", |index| KEYS[index]))?;
        }
        self.parser.finish()
    }

    fn setting(&mut self, key: &str) -> Parsed<()> {
        match (key, self.parser.value()?) {
            ("name", Token::Text(name)) if !name.is_empty() => self.manifest.name = Some((name.into(), self.place())),
            ("version", Token::Text(version)) => self.manifest.version = version.into(),
            ("version", Token::Int(_) | Token::Float(_)) => {
                self.manifest.version = self.file.text()[self.parser.span()].to_owned();
            }
            ("priority", Token::Int(priority)) => self.manifest.priority = priority,
            ("priority", Token::Float(priority)) if priority.fract() == 0.0 => self.manifest.priority = priority as i64,
            ("policy", Token::Text(name)) => match POLICIES.iter().find(|(known, _)| same(known, &name)) {
                Some(&(_, policy)) => self.manifest.policy = policy,
                None => {
                    let message = "the policies are patch, fieldPatch, overlay and replace";
                    let near = suggest(&name, POLICIES.map(|(known, _)| known));
                    self.diagnostics.push(Diagnostic::error("bad-manifest", self.place(), message).suggesting(near));
                }
            },
            ("$$encoding", Token::Text(label)) => match label.parse() {
                Ok(encoding) => self.manifest.encoding = Some(encoding),
                Err(refusal) => {
                    self.diagnostics.push(Diagnostic::error("bad-manifest", self.place(), refusal.message()))
                }
            },
            ("depends" | "after", token) => {
                let required = key == "depends";
                self.manifest.predecessors.retain(|earlier| earlier.required != required);
                self.predecessors(token, required)?;
            }
            ("name" | "version" | "policy" | "$$encoding", token) => {
                self.refuse(&token, &format!("`{key}` takes text"))?
            }
            ("priority", token) => self.refuse(&token, "`priority` takes a whole number")?,
            (_, token) => self.parser.skip(&token)?,
        }
        Ok(())
    }

    fn predecessors(&mut self, token: Token<'_>, required: bool) -> Parsed<()> {
        match token {
            Token::Text(name) => {
                self.manifest.predecessors.push(Predecessor { name: name.into(), place: self.place(), required });
            }
            Token::List => {
                while self.parser.next_item()? {
                    let item = self.parser.value()?;
                    self.predecessors(item, required)?;
                }
            }
            Token::Null => {}
            token => self.refuse(&token, "expected the name of a source, or a list of names")?,
        }
        Ok(())
    }
}

pub fn read(input: &Input, diagnostics: &mut Diagnostics) -> Manifest {
    let file = input.files.iter().rfind(|file| file.role == role::MANIFEST).and_then(|file| file.text.as_ref().ok());
    file.map(|file| read_file(file, diagnostics)).unwrap_or_default()
}

/// The `$$encoding` in a manifest's bytes, whose other text may be in that encoding itself.
pub fn declared_encoding(bytes: &[u8]) -> Option<Encoding> {
    read_file(&TextFile::decode_lossy("", bytes, Encoding::default(), "").0, &mut Diagnostics::default()).encoding
}

fn read_file(file: &TextFile<'_>, diagnostics: &mut Diagnostics) -> Manifest {
    let mut reader = Reader { file, parser: Parser::new(file.text()), manifest: Manifest::default(), diagnostics };
    let fault = reader.read().err().map(|fault| (fault.at, fault.message));
    let commas = reader.parser.missing_commas().iter().map(|&at| (at, "a comma is missing".to_owned()));
    let faults = commas.chain(fault).map(|(at, message)| Diagnostic::error("syntax", file.place(at..at + 1), message));
    reader.diagnostics.extend(faults);
    reader.manifest
}

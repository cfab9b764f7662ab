//! Edits a JSON file and leaves the rest of it as it was: comments, line ends, indentation and encoding.

mod assign;
mod edits;
mod encoding;
mod layout;
mod path;
mod tree;
mod trivia;

pub use encoding::FileEncoding;
pub use path::JsonPath;
use tree::Node;

use super::json::{Json, Keys, Style, decode, read_whole, refusal};
use crate::base::text::TextFile;
use crate::base::{Diagnostic, Diagnostics, Encoding, Place, Result};
use crate::knowledge::HOW_TO_DECLARE;

/// A JSON file under edit. A refused edit changes nothing.
#[derive(Clone, Debug)]
pub struct Document {
    name: String,
    keys: Keys,
    encoding: FileEncoding,
    style: Style,
    before: String,
    /// None in a file of blanks and comments.
    root: Option<Node>,
    after: String,
}

/// A value in a [`Document`], to read without copying.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    node: &'a Node,
    keys: Keys,
}

impl Document {
    /// Reads a file that is UTF-8 or has a byte-order mark. A fault in it goes to `diagnostics` too.
    pub fn open(name: &str, bytes: &[u8], keys: Keys, diagnostics: &mut Diagnostics) -> Result<Self> {
        Self::read(
            &decode(name, bytes, Encoding::default(), "", diagnostics)?,
            FileEncoding::of(bytes, Encoding::default()),
            keys,
            diagnostics,
        )
    }

    /// Reads a data file of a source with this encoding. A fault in it goes to `diagnostics` too.
    pub fn open_data(name: &str, bytes: &[u8], declared: Encoding, diagnostics: &mut Diagnostics) -> Result<Self> {
        let (file, form) =
            (decode(name, bytes, declared, HOW_TO_DECLARE, diagnostics)?, FileEncoding::of(bytes, declared));
        // Some encodings have two spellings for one letter.
        if form.encode(file.text()) != bytes {
            let message = "the file would not be written back as it is, so it cannot be edited; save it as UTF-8 with a byte-order mark";
            return Err(refusal(Diagnostic::error("bad-encoding", Place::file(name), message), diagnostics));
        }
        Self::read(&file, form, Keys::Names, diagnostics)
    }

    /// The same file with an earlier [`text`](Self::text), for undo.
    pub fn with_text(&self, text: &str) -> Result<Self> {
        Self::read(&TextFile::new(&self.name, text), self.encoding, self.keys, &mut Diagnostics::default())
    }

    fn read(file: &TextFile<'_>, encoding: FileEncoding, keys: Keys, diagnostics: &mut Diagnostics) -> Result<Self> {
        let text = file.text();
        let (span, root) = read_whole(file, diagnostics, |parser| match parser.is_at_end()? {
            true => Ok((text.len()..text.len(), None)),
            false => Node::read(parser, text).map(|(start, root)| (start..parser.span().end, Some(root))),
        })?;
        let style = Style { is_ascii: !encoding.is_unicode(), ..style_of(text, &text[span.clone()], root.as_ref()) };
        let [before, after] = [&text[..span.start], &text[span.end..]].map(str::to_owned);
        Ok(Self { name: file.name().to_owned(), keys, encoding, style, before, root, after })
    }

    /// The name that messages show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text as it stands now.
    pub fn text(&self) -> String {
        let mut text = self.before.clone();
        self.root.iter().for_each(|root| root.print(&mut text));
        text + &self.after
    }

    /// The file as it stands now, in the encoding that it came in.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.encoding.encode(&self.text())
    }

    pub(super) fn keys(&self) -> Keys {
        self.keys
    }

    /// The value at a path.
    pub fn view(&self, path: &JsonPath) -> Option<View<'_>> {
        let (_, node) = self.follow(path).filter(|(indexes, _)| indexes.len() == path.0.len())?;
        Some(View { node, keys: self.keys })
    }

    /// A copy of the value at a path.
    pub fn get(&self, path: &JsonPath) -> Option<Json> {
        self.view(path).map(View::to_json)
    }

    /// The line and column of the value at a path, or of the nearest one around it that exists.
    pub fn place(&self, path: &JsonPath) -> Place {
        let mut before = self.before.clone();
        let mut node = self.root.as_ref();
        for index in self.follow(path).map(|(indexes, _)| indexes).unwrap_or_default() {
            let Some(container) = node.and_then(Node::container) else { break };
            container.print_up_to(index, &mut before);
            container.entries[index].print_before_value(&mut before);
            node = Some(&container.entries[index].value);
        }
        let length = if let Some(Node::Scalar { literal, .. }) = node { literal.len() } else { 1 };
        TextFile::new(&self.name, self.text()).place(before.len()..before.len() + length)
    }

    /// Makes several edits as one: if `edit` refuses, none is made.
    pub fn transaction<T>(&mut self, edit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut draft = self.clone();
        let outcome = edit(&mut draft)?;
        *self = draft;
        Ok(outcome)
    }

    /// Goes along a path as far as it exists. Returns the position of each entry passed, and the value reached.
    fn follow(&self, path: &JsonPath) -> Option<(Vec<usize>, &Node)> {
        let (mut indexes, mut node) = (Vec::new(), self.root.as_ref()?);
        for step in &path.0 {
            let Some(index) = node.container().and_then(|container| container.find(step, self.keys)) else { break };
            indexes.push(index);
            node = &node.entries()[index].value;
        }
        Some((indexes, node))
    }
}

fn style_of(text: &str, root_text: &str, root: Option<&Node>) -> Style {
    let usual = Style::default();
    let entries = root.map_or(&[][..], Node::entries);
    let line_end = match text.find(['\r', '\n']).map(|at| &text.as_bytes()[at..]) {
        _ if !entries.is_empty() && !root_text.contains(['\r', '\n']) => "",
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => usual.line_end,
    };
    let firsts = || std::iter::successors(entries.first(), |entry| entry.value.entries().first());
    let unit = firsts().find_map(|entry| trivia::indent(&entry.lead).filter(|indent| !indent.is_empty()));
    let is_minified = firsts().find_map(|entry| entry.key.as_ref()).is_some_and(|key| key.colon == ":");
    let space = if is_minified { "" } else { usual.space };
    Style { line_end, space, unit: unit.map_or(usual.unit, str::to_owned), is_ascii: false }
}

impl<'a> View<'a> {
    /// A copy of it.
    pub fn to_json(self) -> Json {
        self.node.to_json(self.keys)
    }

    /// The value, unless it is a list or an object.
    pub fn scalar(self) -> Option<&'a Json> {
        if let Node::Scalar { value, .. } = self.node { Some(value) } else { None }
    }

    /// Whether it is an object.
    pub fn is_object(self) -> bool {
        self.node.container().is_some_and(|container| container.is_object)
    }

    /// Whether it is a list.
    pub fn is_list(self) -> bool {
        self.node.container().is_some_and(|container| !container.is_object)
    }

    /// The members of an object with their keys, repeated ones too, or the items of a list with empty keys.
    pub fn entries(self) -> impl DoubleEndedIterator<Item = (&'a str, Self)> + ExactSizeIterator {
        self.node.entries().iter().map(move |entry| (entry.name(), Self { node: &entry.value, ..self }))
    }

    /// A member of an object.
    pub fn get(self, key: &str) -> Option<Self> {
        self.entries().rfind(|(name, _)| self.is_object() && self.keys.same(name, key)).map(|(_, value)| value)
    }
}

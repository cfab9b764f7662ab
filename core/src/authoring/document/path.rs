//! A path from a file's outermost value to another.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Segment {
    Key(String),
    Index(usize),
}

/// Keys and indexes, outermost first. It is shown as `Goblin.Loot[2]`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct JsonPath(pub(super) Vec<Segment>);

impl JsonPath {
    /// The outermost value.
    pub const ROOT: Self = Self(Vec::new());

    /// Reads a JSON Pointer, such as `/Waves/0/Count`. A part in digits finds a key or an item, whichever is there.
    pub fn from_pointer(pointer: &str) -> Self {
        Self(pointer.split('/').skip(1).map(|part| Segment::Key(part.replace("~1", "/").replace("~0", "~"))).collect())
    }

    /// On to a member of an object.
    #[must_use]
    pub fn key(&self, key: &str) -> Self {
        self.then(Segment::Key(key.to_owned()))
    }

    /// On to an item of a list, or to the member of an object at that position.
    #[must_use]
    pub fn index(&self, index: usize) -> Self {
        self.then(Segment::Index(index))
    }

    pub(in crate::authoring) fn last_key(&self) -> Option<&str> {
        if let Segment::Key(key) = self.0.last()? { Some(key) } else { None }
    }

    fn then(&self, step: Segment) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }
}

impl fmt::Display for JsonPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return out.write_str("the outermost value");
        }
        out.write_str("`")?;
        self.0.iter().enumerate().try_for_each(|(depth, step)| match step {
            Segment::Key(key) => write!(out, "{}{key}", if depth == 0 { "" } else { "." }),
            Segment::Index(index) => write!(out, "[{index}]"),
        })?;
        out.write_str("`")
    }
}

//! The syntax of rules: text to tokens, and tokens to a tree. It knows no names and no types.

mod declarations;
mod expressions;
mod lexer;
mod parser;
mod statements;
pub mod tree;

pub use lexer::{split_call, write_tokens};
pub use parser::{MOST_NESTING, Parser};

/// A stretch of text. `start` is a position among all the files of a knowledge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    /// From the start of this to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, len: (last.start + last.len).saturating_sub(self.start) }
    }
}

/// Text to parse, and where it stands.
#[derive(Clone, Copy, Debug)]
pub struct Snippet<'a> {
    pub text: &'a str,
    pub start: u32,
    /// False if the file spells it otherwise, as with escapes, so that every fault points at its start.
    pub is_verbatim: bool,
}

impl Snippet<'_> {
    fn span(&self, bytes: std::ops::Range<usize>) -> Span {
        match self.is_verbatim {
            true => Span { start: self.start + bytes.start as u32, len: bytes.len() as u32 },
            false => Span { start: self.start, len: 0 },
        }
    }

    fn part(&self, bytes: std::ops::Range<usize>) -> Self {
        Self { start: self.span(bytes.clone()).start, text: &self.text[bytes], ..*self }
    }
}

/// A fault in the text.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
    pub suggestion: Option<&'static str>,
    /// The names that the text skipped after it may have declared. Their uses are no further faults.
    pub skipped_names: Vec<String>,
}

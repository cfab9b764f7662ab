//! The syntax of rules: text to tokens, and tokens to a tree. It knows no names and no types.

mod cursor;
mod declarations;
mod expressions;
mod lexer;
mod parser;
mod statements;
pub mod tree;

pub use cursor::CURSOR;
pub use lexer::{is_in_name, split_call, write_tokens};
pub use parser::{MOST_NESTING, Parser};

/// A range of text. `start` is a byte offset into all the files of a knowledge, laid end to end.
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

/// Text to parse, and the position of its first byte.
#[derive(Clone, Copy, Debug)]
pub struct Snippet<'a> {
    pub text: &'a str,
    pub start: u32,
    /// False if the file has other bytes, as with escapes in JSON. Every span is then empty, and at `start`.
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

/// An error from the parser.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
    pub suggestion: Option<&'static str>,
    /// Names that the text skipped during recovery may have declared, so their uses are not reported as unknown.
    pub skipped_names: Vec<String>,
    /// For the error of a [`CURSOR`], the keywords that could stand in its place.
    pub keywords: Vec<&'static str>,
}

impl SyntaxError {
    fn new(span: Span, message: String) -> Self {
        Self { span, message, suggestion: None, skipped_names: Vec::new(), keywords: Vec::new() }
    }
}

//! Parsing a line that is still being typed, for an editor's completion.
//!
//! The editor's cursor is written into the text as [`CURSOR`]. The parser lists the keywords that could stand there,
//! and from there to the end of the statement it assumes any token that is missing, so that the checker still
//! gets a tree.

use super::SyntaxError;
use super::lexer::Kind;
use super::parser::Parser;

/// A Unicode noncharacter, which lexes as a letter. Text that holds it always has a syntax error.
pub const CURSOR: char = '\u{FDD0}';

#[derive(Clone, Copy)]
pub(super) struct Cursor {
    /// The index of the token that holds it.
    token: usize,
    /// The index of its error, which collects the keywords.
    error: usize,
}

impl Parser<'_, '_> {
    pub(super) fn find_cursor(&mut self) {
        if self.snippet.text.contains(CURSOR)
            && let Some(token) = self.tokens.iter().position(|token| token.text.contains(CURSOR))
        {
            self.cursor = Some(Cursor { token, error: self.errors.len() });
            let span = self.snippet.span(self.tokens[token].bytes());
            self.errors.push(SyntaxError::new(span, "U+FDD0 is not a character; remove it".into()));
        }
    }

    pub(super) fn is_at_cursor(&self) -> bool {
        self.cursor.is_some_and(|cursor| cursor.token == self.at)
    }

    /// Whether the rest of this statement may not have been typed yet.
    pub(super) fn is_past_cursor(&self) -> bool {
        self.cursor.is_some_and(|cursor| cursor.token < self.at)
    }

    /// Notes keywords that could be the next token.
    pub(super) fn offer(&mut self, words: &[&'static str]) {
        if let Some(cursor) = self.cursor.filter(|_| self.is_at_cursor() && self.peek().kind == Kind::Word) {
            let words = words.iter().filter(|word| word.starts_with(char::is_alphabetic));
            self.errors[cursor.error].keywords.extend(words);
        }
    }
}

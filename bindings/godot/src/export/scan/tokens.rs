//! Splits a script or a text scene into tokens, without its comments and with its brackets paired.

use std::iter::Peekable;
use std::rc::Rc;
use std::str::Chars;

/// Brackets inside more than this many are plain marks, so that no file can exhaust the stack.
const DEEPEST: usize = 64;

/// The mark for `+=`.
pub const ADD_TO: char = '±';

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    GdScript,
    CSharp,
    Scene,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// A name, a keyword or a number.
    Word(String),
    /// A string, without its quotes and escapes.
    Text(String),
    Mark(char),
    /// An opening bracket, and all up to its partner.
    Group(char, Rc<[Token]>),
    /// The start of a line that is not empty: its number and its indentation.
    Line(u32, usize),
}

impl Token {
    pub fn word(word: &str) -> Self {
        Self::Word(word.to_owned())
    }

    pub fn is(&self, word: &str) -> bool {
        matches!(self, Self::Word(own) if own == word)
    }
}

/// The parts between commas, without line breaks.
pub fn items(tokens: &[Token]) -> Vec<Vec<Token>> {
    let parts = tokens.split(|token| *token == Token::Mark(',')).map(without_lines);
    parts.filter(|part| !part.is_empty()).collect()
}

pub fn without_lines(tokens: &[Token]) -> Vec<Token> {
    tokens.iter().filter(|token| !matches!(token, Token::Line(..))).cloned().collect()
}

/// What comes before and after the first token that `is_it` accepts.
pub fn split_once(tokens: &[Token], is_it: impl Fn(&Token) -> bool) -> Option<(&[Token], &[Token])> {
    tokens.iter().position(is_it).map(|at| (&tokens[..at], &tokens[at + 1..]))
}

pub fn tokenize(text: &str, language: Language) -> Vec<Token> {
    let chars = text.trim_start_matches('\u{feff}').chars().peekable();
    Lexer { chars, language, line: 1, indent: Some(0) }.sequence(0)
}

struct Lexer<'a> {
    chars: Peekable<Chars<'a>>,
    language: Language,
    line: u32,
    /// Until the line has a token.
    indent: Option<usize>,
}

impl Lexer<'_> {
    fn next(&mut self) -> Option<char> {
        self.chars.next().inspect(|&next| self.line += u32::from(next == '\n'))
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.chars.peek() == Some(&wanted) && self.next().is_some()
    }

    /// Skips what `first` starts, if that is a comment or a space.
    fn skip(&mut self, first: char) -> bool {
        match (first, self.language) {
            ('\n', _) => self.indent = Some(0),
            // A line continuation.
            ('\\', _) => while self.next().is_some_and(|next| next != '\n') {},
            ('#', _) | (';', Language::Scene) => while self.chars.next_if(|&next| next != '\n').is_some() {},
            ('/', Language::CSharp) if self.eat('/') => return self.skip('#'),
            ('/', Language::CSharp) if self.eat('*') => {
                while self.next().is_some_and(|next| !(next == '*' && self.eat('/'))) {}
            }
            _ if first.is_whitespace() => self.indent = self.indent.map(|indent| indent + 1),
            _ => return false,
        }
        true
    }

    fn sequence(&mut self, depth: usize) -> Vec<Token> {
        let mut tokens = Vec::new();
        while let Some(first) = self.next() {
            if self.skip(first) {
                continue;
            }
            tokens.extend(self.indent.take().map(|indent| Token::Line(self.line, indent)));
            let token = match first {
                ')' | ']' | '}' if depth > 0 => break,
                '(' | '[' | '{' if depth < DEEPEST => Token::Group(first, self.sequence(depth + 1).into()),
                '"' | '\'' => {
                    let is_raw = self.language == Language::CSharp && tokens.last() == Some(&Token::Mark('@'));
                    tokens.pop_if(|prefix| prefix.is("r") || matches!(prefix, Token::Mark('&' | '^' | '@')));
                    Token::Text(self.text(first, is_raw))
                }
                ':' if self.eat('=') => Token::Mark('='),
                '+' if self.eat('=') => Token::Mark(ADD_TO),
                '=' | '!' | '<' | '>' if self.eat('=') => Token::Mark('<'),
                _ if is_of_word(first) => {
                    let rest = std::iter::from_fn(|| self.chars.next_if(|&next| is_of_word(next)));
                    Token::Word(std::iter::once(first).chain(rest).collect())
                }
                _ => Token::Mark(first),
            };
            tokens.push(token);
        }
        tokens
    }

    fn text(&mut self, quote: char, is_raw: bool) -> String {
        let is_triple = self.eat(quote);
        let mut text = String::new();
        if is_triple && !self.eat(quote) {
            return text;
        }
        while let Some(next) = self.next() {
            match next {
                _ if next == quote && (!is_triple || (self.eat(quote) && self.eat(quote))) => break,
                '\\' if !is_raw => text.extend(self.next()),
                _ => text.push(next),
            }
        }
        text
    }
}

fn is_of_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

//! The parser's state, its helpers for tokens, and error recovery.

use super::cursor::Cursor;
use super::lexer::{DECLARATIONS, Kind, Token, tokens};
use super::tree::{Block, Expr, ExprKind, Name, TypeName};
use super::{Snippet, Span, SyntaxError};
use crate::base::names;

/// How deep blocks and formulas nest. Each operator of a chain is a level.
pub const MOST_NESTING: u32 = 100;

pub(super) const RESERVED: [&str; 15] =
    ["and", "or", "not", "in", "is", "if", "else", "for", "where", "let", "return", "true", "false", "none", "self"];

/// A syntax error has been recorded, and the caller should recover at the next statement or declaration.
pub(super) struct Failed;
pub(super) type Parsed<T> = Result<T, Failed>;

pub struct Parser<'a, 'e> {
    pub(super) snippet: Snippet<'a>,
    pub(super) tokens: Vec<Token<'a>>,
    pub(super) at: usize,
    pub(super) cursor: Option<Cursor>,
    pub(super) depth: u32,
    pub(super) errors: &'e mut Vec<SyntaxError>,
}

impl<'a, 'e> Parser<'a, 'e> {
    pub fn new(snippet: Snippet<'a>, errors: &'e mut Vec<SyntaxError>) -> Self {
        let mut parser = Self { snippet, tokens: tokens(snippet.text), at: 0, cursor: None, depth: 0, errors };
        parser.find_cursor();
        parser
    }

    /// Reads the whole text as one formula.
    pub fn formula(mut self) -> Expr<'a> {
        let formula = self.expression().and_then(|formula| {
            self.skip_ends();
            let is_whole = self.peek().kind == Kind::EndOfFile || self.is_past_cursor();
            if is_whole { Ok(formula) } else { self.expected("the end of the formula") }
        });
        formula.unwrap_or_else(|Failed| self.invalid())
    }

    /// Reads the whole text as statements.
    pub fn effect(mut self) -> Block<'a> {
        let statements = self.items(Self::statement);
        if self.peek().kind != Kind::EndOfFile {
            _ = self.expected::<()>("a statement");
        }
        statements
    }

    /// Reads the whole text as a type.
    pub fn whole_type(mut self) -> Option<TypeName<'a>> {
        let found = self.type_name().ok()?;
        if self.peek().kind == Kind::EndOfFile { Some(found) } else { self.expected("the end of the type").ok() }
    }

    pub(super) fn invalid(&self) -> Expr<'a> {
        Expr { kind: ExprKind::Invalid, span: self.here(), height: 1 }
    }

    pub(super) fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub(super) fn ahead(&self, count: usize) -> Token<'a> {
        self.tokens[(self.at + count).min(self.tokens.len() - 1)]
    }

    pub(super) fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::EndOfFile);
        token
    }

    pub(super) fn here(&self) -> Span {
        self.snippet.span(self.peek().bytes())
    }

    /// From `start` to the end of the last token taken.
    pub(super) fn span_from(&self, start: Span) -> Span {
        start.to(self.snippet.span(self.tokens[self.at.saturating_sub(1)].bytes()))
    }

    pub(super) fn eat(&mut self, text: &'static str) -> bool {
        self.offer(&[text]);
        let is_there = self.peek().text == text;
        self.at += usize::from(is_there);
        is_there
    }

    pub(super) fn expect(&mut self, text: &'static str) -> Parsed<()> {
        if self.eat(text) || self.is_past_cursor() {
            Ok(())
        } else {
            self.expected_one_of(&format!("`{text}`"), &[text])
        }
    }

    pub(super) fn skip_ends(&mut self) {
        while self.peek().kind == Kind::End {
            self.advance();
        }
    }

    pub(super) fn is_name(&self, count: usize) -> bool {
        let token = self.ahead(count);
        token.kind == Kind::Word && !RESERVED.contains(&token.text)
    }

    pub(super) fn name(&mut self, what: &str) -> Parsed<Name<'a>> {
        match self.peek() {
            _ if self.is_name(0) => Ok(self.take_name()),
            _ if self.is_past_cursor() => Ok(Name { text: "", span: self.here() }),
            Token { kind: Kind::Word, text, .. } => {
                self.fail(self.here(), format!("expected {what}, found `{text}`, which is a word of the language"))
            }
            _ => self.expected(what),
        }
    }

    /// The name that the next token holds, without its `@` or `$` and its quotes.
    pub(super) fn take_name(&mut self) -> Name<'a> {
        let (span, token) = (self.here(), self.advance());
        let text = if token.kind == Kind::Word { token.text } else { &token.text[1..] };
        Name { text: text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text), span }
    }

    /// A dotted path such as `brain.Seek`, whose parts may be quoted.
    pub(super) fn path(&mut self, what: &str) -> Parsed<Vec<Name<'a>>> {
        let mut path = Vec::new();
        while path.is_empty() || self.eat(".") {
            path.push(self.data_name(what)?);
        }
        Ok(path)
    }

    /// A name from the data, which may be any word, or text in quotes.
    pub(super) fn data_name(&mut self, what: &str) -> Parsed<Name<'a>> {
        match self.peek() {
            Token { kind: Kind::Word, .. } => Ok(self.take_name()),
            Token { kind: Kind::Text, text, .. } => {
                let span = self.here();
                self.advance();
                Ok(Name { text: &text[1..text.len() - 1], span })
            }
            _ => self.expected(what),
        }
    }

    pub(super) fn fail<T>(&mut self, span: Span, message: String) -> Parsed<T> {
        if self.errors.last().is_none_or(|last| last.span.start != span.start) {
            self.errors.push(SyntaxError::new(span, message));
        }
        Err(Failed)
    }

    pub(super) fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        self.expected_one_of(what, &[])
    }

    pub(super) fn expected_one_of<T>(&mut self, what: &str, words: &[&'static str]) -> Parsed<T> {
        self.offer(words);
        let token = self.peek();
        let message = match (token.kind, token.text) {
            (Kind::UnclosedText, _) => {
                "this text has no closing `\"`, or a `{` in it has no `}`; write `{{` for a brace".into()
            }
            (_, "&&") => "write `and` in place of `&&`".into(),
            (_, "||") => "write `or` in place of `||`".into(),
            (_, "!") => "write `not` in place of `!`".into(),
            (_, "//" | "/*") => "a comment starts with `#`".into(),
            (_, "%") => "`%` follows a number at once, as in `25%`; for a remainder write `mod(a, b)`".into(),
            (_, "second" | "seconds" | "minute" | "minutes") => {
                "the units of time are `ticks`, `hours`, `days`, `weeks`, `months` and `years`; the host sets how many \
                 ticks make a real second, which is 24 by default"
                    .into()
            }
            (_, "^") => "write `pow(a, b)` for a power".into(),
            (_, "'" | "“" | "”" | "„" | "‘" | "’") => {
                "text stands between straight double quotes: `\"`".into()
            }
            (_, "->") => "no type is written here, since it follows from what the function returns".into(),
            (_, "if") if what == "a value" => "in a formula, write `a if condition else b`".into(),
            (_, "−" | "–" | "×" | "÷" | "≤" | "≥" | "≠") => {
                format!("`{}` is no operator; those are `+ - * /` and `== != < <= > >=`", token.text)
            }
            (_, "=") => format!("expected {what}, found `=`; to compare, write `==`"),
            (Kind::EndOfFile, _) => format!("expected {what}, but the text ends here"),
            (Kind::End, "\n" | "\r") => format!("expected {what}, but the line ends here"),
            (_, text) => format!("expected {what}, found `{}`", &text[..text.floor_char_boundary(40)]),
        };
        let count = self.errors.len();
        let failed = self.fail(self.here(), message);
        if let (Some(error), Kind::Word) = (self.errors.get_mut(count), token.kind) {
            let other_case = words.iter().copied().find(|word| names::same(word, token.text));
            error.suggestion = other_case.or_else(|| names::suggest(token.text, words.iter().copied()));
        }
        failed
    }

    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MOST_NESTING {
            return self.too_deep(self.here());
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub(super) fn too_deep<T>(&mut self, span: Span) -> Parsed<T> {
        self.fail(span, format!("this nests deeper than the limit of {MOST_NESTING} levels; split it up"))
    }

    /// Whether a declaration begins the line. Inside a block, that means that a `}` is missing above it.
    fn is_at_declaration(&self) -> bool {
        let Token { text, offset, .. } = self.peek();
        let has_head = if text == "global" { self.ahead(1).text == "{" } else { text != "replace" && self.is_name(1) };
        has_head && self.snippet.text[..offset].ends_with(['\n', '\r']) && DECLARATIONS.contains(&text)
    }

    /// Parses statements, members or declarations up to a `}` or the end of the text, and skips those with errors.
    pub(super) fn items<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Vec<T> {
        let mut items = Vec::new();
        loop {
            if self.is_past_cursor() {
                self.cursor = None;
            }
            self.skip_ends();
            let is_left_open = self.depth > 0 && self.is_at_declaration();
            if self.peek().kind == Kind::EndOfFile || self.peek().text == "}" || is_left_open {
                return items;
            }
            let start = self.at;
            let parsed = item(self).map(|found| items.push(found)).and_then(|()| self.end_of_item());
            if parsed.is_err() {
                self.skip_item(start);
            }
        }
    }

    pub(super) fn braced<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if self.is_past_cursor() && self.peek().text != "{" {
            return Ok(Vec::new());
        }
        let open = self.here();
        self.expect("{")?;
        let items = self.nested(|parser| Ok(parser.items(item)))?;
        if !self.eat("}") {
            _ = self.fail::<()>(open, "this `{` is never closed".into());
        }
        Ok(items)
    }

    /// Items with commas between them, up to a closing bracket.
    pub(super) fn comma_separated<T>(
        &mut self,
        close: &'static str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && self.peek().text != close {
                if self.is_past_cursor() {
                    break;
                }
                return self.expected(&format!("`,` or `{close}`"));
            }
        }
        Ok(items)
    }

    fn end_of_item(&mut self) -> Parsed<()> {
        let has_ended = matches!(self.peek().kind, Kind::End | Kind::EndOfFile) || self.peek().text == "}";
        let has_ended = has_ended || self.tokens[self.at - 1].text == "}" || self.is_at_declaration();
        if has_ended { Ok(()) } else { self.expected("the end of the line") }
    }

    /// Error recovery: skips the item that began at the token `start`, with any blocks that it opens.
    fn skip_item(&mut self, start: usize) {
        let (failed_at, mut depth) = (std::mem::replace(&mut self.at, start), 0);
        loop {
            match (self.peek().kind, self.peek().text) {
                (Kind::EndOfFile, _) => return,
                (Kind::End, _) if depth == 0 && self.at >= failed_at => return,
                _ if self.at > start && self.is_at_declaration() => return,
                (_, "}") if depth == 0 => return,
                (_, "}") => depth -= 1,
                (_, "{") => depth += 1,
                (Kind::Word, name) if self.at < start + 3 || matches!(self.ahead(1).text, ":" | "=>") => {
                    self.errors.last_mut().into_iter().for_each(|error| error.skipped_names.push(name.into()));
                }
                _ => {}
            }
            self.advance();
        }
    }

    pub(super) fn type_name(&mut self) -> Parsed<TypeName<'a>> {
        if self.peek().kind == Kind::Concept {
            return Ok(TypeName::Concept(self.take_name()));
        }
        self.offer(&["list", "map"]);
        let name = self.name("a type, such as `int`, a table or `$Concept`")?;
        if !(matches!(name.text, "list" | "map") && self.eat("[")) {
            return Ok(TypeName::Plain(name));
        }
        let first = self.nested(Self::type_name)?;
        let found = match name.text {
            "list" => TypeName::List(Box::new(first)),
            _ => {
                self.expect(",")?;
                TypeName::Map(Box::new([first, self.nested(Self::type_name)?]), name.span)
            }
        };
        self.expect("]").map(|()| found)
    }
}

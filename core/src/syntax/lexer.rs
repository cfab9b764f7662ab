//! Splits rules into tokens, and decides which line ends end a statement.

use std::ops::Range;

use super::CURSOR;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// A string literal, including its quotes.
    Text,
    /// `@Name` or `@"Some name"`.
    Being,
    Concept,
    Symbol,
    /// A `;`, or a line end that ends a statement.
    End,
    /// Text with no closing quote.
    UnclosedText,
    Unknown,
    EndOfFile,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub offset: usize,
}

impl Token<'_> {
    pub fn bytes(&self) -> Range<usize> {
        self.offset..self.offset + self.text.len()
    }

    /// Whether a statement continues on the next line if this token ends the line.
    fn continues_line(&self) -> bool {
        match self.kind {
            Kind::Symbol => !matches!(self.text, ")" | "]" | "}" | "?"),
            Kind::Word => matches!(self.text, "and" | "or" | "not" | "in" | "is" | "if" | "else" | "where"),
            kind => kind == Kind::End,
        }
    }
}

pub const DECLARATIONS: [&str; 13] = [
    "table", "global", "rule", "func", "event", "action", "choice", "grid", "route", "use", "replace", "drop", "extend",
];
/// The symbols of two characters. `&&`, `//` and the like are lexed so that the parser can say what to write instead.
const TWO_CHARACTER_SYMBOLS: [&str; 14] =
    ["=>", "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "&&", "||", "//", "/*", "->"];

pub fn is_in_name(letter: char) -> bool {
    matches!(letter, '_' | CURSOR) || letter.is_alphanumeric() || unicode_normalization::char::is_combining_mark(letter)
}

fn name_length(text: &str) -> usize {
    text.find(|letter| !is_in_name(letter)).unwrap_or(text.len())
}

fn line_length(text: &str) -> usize {
    text.find(['\n', '\r']).unwrap_or(text.len())
}

/// The length of the quoted text that `text` starts with. Quotes inside its `{ }` belong to a formula.
fn text_length(text: &str) -> Option<usize> {
    // Even depths are inside quotes, and odd ones inside braces.
    let (bytes, mut at, mut depth) = (text.as_bytes(), 1, 0);
    loop {
        match (*bytes.get(at)?, depth % 2 == 0) {
            (b'\n' | b'\r', _) => return None,
            (b'\\', true) => at += 1,
            (b'{', true) if bytes.get(at + 1) == Some(&b'{') => at += 1,
            (b'"', true) if depth == 0 => return Some(at + 1),
            (b'{', true) | (b'"', false) => depth += 1,
            (b'"', true) | (b'}', false) => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

/// The length of the formula after a `{` in quoted text.
pub fn insert_length(text: &str) -> usize {
    let mut at = 0;
    while let Some(found) = text[at..].find(['"', '}']) {
        at += found;
        match text[at..].starts_with('"').then(|| text_length(&text[at..])).flatten() {
            Some(length) => at += length,
            None => return at,
        }
    }
    text.len()
}

fn scan(rest: &str, first: char) -> (Kind, usize) {
    let quoted = |kind, skipped: usize| match text_length(&rest[skipped..]) {
        Some(length) => (kind, skipped + length),
        None => (Kind::UnclosedText, line_length(rest)),
    };
    match first {
        '0'..='9' => {
            let mut length = name_length(rest);
            if rest[length..].strip_prefix('.').is_some_and(|after| after.starts_with(|it: char| it.is_ascii_digit())) {
                length += 1 + name_length(&rest[length + 1..]);
            }
            // `1,000` and `2,05` would pass for two values in a list. As one token, they are refused.
            if rest[length..].strip_prefix(",0").is_some_and(|after| after.starts_with(|it: char| it.is_ascii_digit()))
            {
                length += 1 + name_length(&rest[length + 1..]);
            }
            (Kind::Number, length + usize::from(rest[length..].starts_with('%')))
        }
        '"' => quoted(Kind::Text, 0),
        '@' | '$' => {
            let kind = if first == '@' { Kind::Being } else { Kind::Concept };
            match name_length(&rest[1..]) {
                0 if rest[1..].starts_with('"') => quoted(kind, 1),
                0 => (Kind::Unknown, 1),
                length => (kind, 1 + length),
            }
        }
        ';' | '\n' | '\r' => (Kind::End, 1),
        _ if is_in_name(first) => (Kind::Word, name_length(rest)),
        _ if TWO_CHARACTER_SYMBOLS.iter().any(|pair| rest.starts_with(pair)) => (Kind::Symbol, 2),
        _ if "+-*/=<>()[]{},.:?".contains(first) => (Kind::Symbol, 1),
        _ => (Kind::Unknown, first.len_utf8()),
    }
}

/// Whether a line surely begins a declaration, so that a bracket left open above it does not swallow it.
fn begins_declaration(line: &str) -> bool {
    let (word, rest) = line.split_at(name_length(line));
    let next = rest.strip_prefix(' ').map_or("", |rest| &rest[..name_length(rest)]);
    DECLARATIONS.contains(&word) && !matches!(next, "" | "and" | "or" | "in" | "is" | "if" | "else" | "where")
}

pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut offset, mut brackets) = (Vec::<Token<'_>>::with_capacity(text.len() / 4), 0, 0usize);
    let has_cursor = text.contains(CURSOR);
    while let Some(first) = text[offset..].chars().next() {
        let rest = &text[offset..];
        if first == '#' || (first.is_whitespace() && !matches!(first, '\n' | '\r')) {
            offset += if first == '#' { line_length(rest) } else { first.len_utf8() };
            continue;
        }
        let (kind, length) = scan(rest, first);
        let token = Token { kind, text: &rest[..length], offset };
        offset += length;
        match (kind, token.text) {
            (Kind::End, ending) => {
                let is_last = ending == ";" || begins_declaration(&text[offset..]);
                let goes_on = |last: &Token<'_>| {
                    last.kind == Kind::End || last.text == "{" || (!is_last && (brackets > 0 || last.continues_line()))
                };
                if tokens.last().is_none_or(goes_on) {
                    continue;
                }
                brackets = 0;
            }
            (Kind::Symbol, "(" | "[") => brackets += 1,
            (Kind::Symbol, ")" | "]") => brackets = brackets.saturating_sub(1),
            (Kind::Symbol, "{" | "}") | (Kind::Word, "else" | "and" | "or") => {
                tokens.pop_if(|last| last.kind == Kind::End);
                brackets = if kind == Kind::Word { brackets } else { 0 };
            }
            (Kind::UnclosedText, _) => brackets = 0,
            // The line that is being typed may not have closed its brackets yet.
            (_, text) if has_cursor && text.contains(CURSOR) => brackets = 0,
            _ => {}
        }
        tokens.push(token);
    }
    tokens.push(Token { kind: Kind::EndOfFile, text: "", offset });
    tokens
}

/// Gives `write` the tokens of a text, for a hash that ignores blanks and comments.
pub fn write_tokens(text: &str, mut write: impl FnMut(&[u8])) {
    let mut has_ended = true;
    for token in tokens(text) {
        let is_end = matches!(token.kind, Kind::End | Kind::EndOfFile);
        if !(is_end && has_ended) {
            write(if is_end { b";" } else { token.text.as_bytes() });
            write(b"\n");
        }
        has_ended = is_end || token.text == "}";
    }
}

/// Splits `Name(a, b)` into the name and each argument's text. Text of another form is returned as the name.
pub fn split_call(call: &str) -> (&str, Vec<&str>) {
    let Some((name, inside)) = call.trim().strip_suffix(')').and_then(|call| call.split_once('(')) else {
        return (call.trim(), Vec::new());
    };
    let (mut arguments, mut start, mut depth) = (Vec::new(), 0, 0);
    for token in tokens(inside) {
        depth += i32::from(matches!(token.text, "(" | "[")) - i32::from(matches!(token.text, ")" | "]"));
        if (token.text == "," && depth == 0) || token.kind == Kind::EndOfFile {
            arguments.push(inside[start..token.offset].trim());
            start = token.bytes().end;
        }
    }
    arguments.pop_if(|last| last.is_empty());
    (name.trim(), arguments)
}

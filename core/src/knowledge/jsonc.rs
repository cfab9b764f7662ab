//! A pull parser for JSON with comments and trailing commas, which knows where every token stands.

use std::borrow::Cow;
use std::ops::Range;

use super::limits::DEPTH;

/// The start of a value. After a list or an object opens, the caller reads its content.
#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number with no fraction or exponent that fits 64 bits.
    Int(i64),
    /// Any other number, correctly rounded.
    Float(f64),
    /// A string, with its escapes undone.
    Text(Cow<'a, str>),
    /// `[`: call [`Parser::next_item`] until it says no.
    List,
    /// `{`: call [`Parser::next_key`] until it gives none.
    Object,
}

/// Text that is not JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The byte offset of the fault.
    pub at: usize,
    /// Its cause.
    pub message: String,
}

/// The result of a step. The error is boxed, so that a token fits in registers.
pub type Parsed<T> = Result<T, Box<SyntaxError>>;

/// Reads one text from start to end.
#[derive(Debug)]
pub struct Parser<'a> {
    text: &'a str,
    at: usize,
    token_start: usize,
    token_end: usize,
    depth: usize,
    just_opened: bool,
    missing_commas: Vec<usize>,
}

#[cold]
fn fault<T>(at: usize, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(SyntaxError { at, message: message.into() }))
}

/// The offset of the first quote, backslash or control character from `at` on, or the end.
#[inline]
fn plain_run_end(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    while let Some(word) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*word);
        let below = |word: u64, bound: u64| word.wrapping_sub(ONES * bound) & !word & (ONES * 0x80);
        let stops = below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5C), 1) | below(word, 0x20);
        if stops != 0 {
            return at + stops.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + bytes[at..].iter().take_while(|&&byte| !matches!(byte, b'"' | b'\\' | ..0x20)).count()
}

/// The length of the token that `text` starts with, for a caret.
pub(super) fn token_len(text: &str) -> usize {
    let mut parser = Parser::new(text);
    match parser.value() {
        Ok(_) if parser.span().start == 0 => parser.span().end,
        _ => text.chars().take(100).take_while(|letter| !"{}[],:;\t\r\n".contains(*letter)).map(char::len_utf8).sum(),
    }
}

impl<'a> Parser<'a> {
    /// Starts at the beginning of `text`.
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, token_start: 0, token_end: 0, depth: 0, just_opened: false, missing_commas: Vec::new() }
    }

    /// Starts at a key of the outermost object, at the offset `at`.
    pub(super) fn at_outer_key(text: &'a str, at: usize) -> Self {
        Self { at, depth: 1, just_opened: true, ..Self::new(text) }
    }

    /// The bytes of the last token, key or closing bracket.
    #[inline]
    pub fn span(&self) -> Range<usize> {
        self.token_start..self.token_end
    }

    /// Where a comma was missing. The parser reads on as if it were there, so that one run finds them all.
    pub fn missing_commas(&self) -> &[usize] {
        &self.missing_commas
    }

    /// Whether only blanks and comments remain.
    pub fn is_at_end(&mut self) -> Parsed<bool> {
        Ok(self.peek()?.is_none())
    }

    /// Refuses anything after the outermost value.
    pub fn finish(&mut self) -> Parsed<()> {
        if self.is_at_end()? { Ok(()) } else { self.unexpected("the end of the file") }
    }

    /// Reads a scalar, or the bracket that opens a container.
    #[inline(always)]
    pub fn value(&mut self) -> Parsed<Token<'a>> {
        let first = self.peek()?;
        self.token_start = self.at;
        let token = match first {
            Some(b'"') => Token::Text(self.string()?),
            Some(b'0'..=b'9' | b'-') => self.number()?,
            Some(b'{') => self.open(Token::Object)?,
            Some(b'[') => self.open(Token::List)?,
            _ => self.word()?,
        };
        self.token_end = self.at;
        Ok(token)
    }

    /// Reads the next key of an object and its colon, or else the closing brace.
    #[inline(always)]
    pub fn next_key(&mut self) -> Parsed<Option<Cow<'a, str>>> {
        match self.next_in(b'}')? {
            None => return Ok(None),
            Some(b'"') => self.token_start = self.at,
            Some(_) => return self.unexpected("a name in double quotes or `}`"),
        }
        let key = self.string()?;
        self.token_end = self.at;
        if self.peek()? != Some(b':') {
            return self.unexpected("`:` after the name");
        }
        self.at += 1;
        Ok(Some(key))
    }

    /// Whether a list has another item. If not, reads the closing bracket.
    #[inline]
    pub fn next_item(&mut self) -> Parsed<bool> {
        Ok(self.next_in(b']')?.is_some())
    }

    /// Reads the rest of the value that `token` starts.
    pub fn skip(&mut self, token: &Token<'_>) -> Parsed<()> {
        while match token {
            Token::Object => self.next_key()?.is_some(),
            Token::List => self.next_item()?,
            _ => false,
        } {
            let inner = self.value()?;
            self.skip(&inner)?;
        }
        Ok(())
    }

    /// Passes a comma, and returns the first byte of what follows, unless that is `close`.
    #[inline(always)]
    fn next_in(&mut self, close: u8) -> Parsed<Option<u8>> {
        let mut next = self.peek()?;
        if !std::mem::take(&mut self.just_opened) && next != Some(close) {
            if next == Some(b',') {
                self.at += 1;
                next = self.peek()?;
            } else {
                self.note_missing_comma(next, close)?;
            }
        }
        if next == Some(close) {
            (self.token_start, self.token_end) = (self.at, self.at + 1);
            self.at += 1;
            self.depth = self.depth.saturating_sub(1);
            return Ok(None);
        }
        if next.is_some() { Ok(next) } else { self.unexpected(&format!("`{}`", char::from(close))) }
    }

    #[cold]
    fn note_missing_comma(&mut self, next: Option<u8>, close: u8) -> Parsed<()> {
        if !matches!((next, close), (Some(b'"'), _) | (Some(b'{'), b']')) {
            return self.unexpected(&format!("`,` or `{}`", char::from(close)));
        }
        self.missing_commas.push(self.token_end);
        Ok(())
    }

    /// The next byte that is no blank or comment.
    #[inline(always)]
    fn peek(&mut self) -> Parsed<Option<u8>> {
        loop {
            match self.text.as_bytes().get(self.at) {
                Some(b' ' | b'\n' | b'\t' | b'\r') => self.at += 1,
                Some(&byte) if byte > b' ' && byte < 0x80 && byte != b'/' => return Ok(Some(byte)),
                Some(&byte) if !self.skip_unusual_blank()? => return Ok(Some(byte)),
                Some(_) => {}
                None => return Ok(None),
            }
        }
    }

    /// Passes a comment, a blank from a word processor, a stray byte-order mark or the end mark of DOS.
    #[cold]
    fn skip_unusual_blank(&mut self) -> Parsed<bool> {
        let rest = &self.text[self.at..];
        let is_blank = |letter: &char| letter.is_whitespace() || matches!(letter, '\u{FEFF}' | '\u{200B}' | '\u{1A}');
        let length = if rest.starts_with("//") {
            memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").map_or_else(|| fault(self.at, "this comment is never closed"), |end| Ok(end + 4))?
        } else {
            rest.chars().next().filter(is_blank).map_or(0, char::len_utf8)
        };
        self.at += length;
        Ok(length > 0)
    }

    #[inline]
    fn open(&mut self, token: Token<'a>) -> Parsed<Token<'a>> {
        if self.depth == DEPTH {
            return fault(self.at, format!("objects and lists are nested past the limit of {DEPTH} levels"));
        }
        self.depth += 1;
        self.at += 1;
        self.just_opened = true;
        Ok(token)
    }

    fn word(&mut self) -> Parsed<Token<'a>> {
        let length = self.text.as_bytes()[self.at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let token = match &self.text[self.at..self.at + length] {
            "true" => Token::Bool(true),
            "false" => Token::Bool(false),
            "null" => Token::Null,
            "True" | "TRUE" | "False" | "FALSE" | "Null" | "NULL" => return self.unexpected("a value in lower case"),
            "" => return self.unexpected("a value"),
            _ => return self.unexpected("a value (text goes in double quotes)"),
        };
        self.at += length;
        Ok(token)
    }

    #[inline]
    fn number(&mut self) -> Parsed<Token<'a>> {
        let (bytes, start) = (self.text.as_bytes(), self.at);
        let negative = bytes[start] == b'-';
        let first = start + usize::from(negative);
        let (mut end, mut whole) = (first, 0i64);
        while let Some(digit @ b'0'..=b'9') = bytes.get(end) {
            whole = whole.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
            end += 1;
        }
        let (digits, whole_end) = (end - first, end);
        while let Some(b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-') = bytes.get(end) {
            end += 1;
        }
        self.at = end;
        if digits == 0 || (digits > 1 && bytes[first] == b'0') {
            return fault(start, "a number starts with a digit and has no leading zero, as in 0.5 or 7");
        }
        if end == whole_end && digits <= 18 {
            return Ok(Token::Int(if negative { -whole } else { whole }));
        }
        let literal = &self.text[start..end];
        if end == whole_end
            && let Ok(whole) = literal.parse()
        {
            return Ok(Token::Int(whole));
        }
        match literal.parse::<f64>() {
            Ok(float) if float.is_finite() => Ok(Token::Float(float)),
            Ok(_) => fault(start, "this number is too large"),
            Err(_) => fault(start, "this is not a number; text goes in double quotes"),
        }
    }

    #[inline(always)]
    fn string(&mut self) -> Parsed<Cow<'a, str>> {
        let start = self.at + 1;
        let end = plain_run_end(self.text.as_bytes(), start);
        if self.text.as_bytes().get(end) != Some(&b'"') {
            return self.escaped_string().map(Cow::Owned);
        }
        self.at = end + 1;
        Ok(Cow::Borrowed(&self.text[start..end]))
    }

    #[cold]
    fn escaped_string(&mut self) -> Parsed<String> {
        let (quote, mut content) = (self.at, String::new());
        self.at += 1;
        loop {
            let end = plain_run_end(self.text.as_bytes(), self.at);
            content.push_str(&self.text[self.at..end]);
            self.at = end + 1;
            match self.text.as_bytes().get(end) {
                Some(b'"') => return Ok(content),
                Some(b'\\') => content.push(self.escape()?),
                Some(b'\t') => content.push('\t'),
                Some(b'\r' | b'\n') | None => {
                    return fault(quote, "this text has no closing quote on its line; write \\n for a line break");
                }
                Some(byte) => return fault(end, format!("write this control character as \\u{byte:04X}")),
            }
        }
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Parsed<char> {
        let backslash = self.at - 1;
        self.at += 1;
        Ok(match self.text.as_bytes().get(backslash + 1) {
            Some(&plain @ (b'"' | b'\\' | b'/' | b'\'')) => plain.into(),
            Some(b'n') => '\n',
            Some(b't') => '\t',
            Some(b'r') => '\r',
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{C}',
            Some(b'u') => {
                let unit = |at: usize| {
                    let digits = self.text.get(at..at + 6)?.strip_prefix("\\u")?;
                    u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
                };
                let units = [backslash, backslash + 6].into_iter().map_while(unit);
                let Some(Ok(letter)) = char::decode_utf16(units).next() else {
                    return fault(backslash, "\\u takes the four hexadecimal digits of a whole character");
                };
                self.at = backslash + 6 * letter.len_utf16();
                letter
            }
            _ => return fault(backslash, "unknown escape; write \\\\ for a backslash"),
        })
    }

    #[cold]
    fn unexpected<T>(&self, wanted: &str) -> Parsed<T> {
        let rest = &self.text[self.at..];
        let word: String = rest.chars().take(40).take_while(|letter| letter.is_alphanumeric()).collect();
        let found = match rest.chars().next() {
            None => "the end of the file".to_owned(),
            Some('\'') => "a single quote; use \"".to_owned(),
            Some('“' | '”' | '„' | '‘' | '’') => "a curly quote; use \"".to_owned(),
            Some('#') => "`#`; a comment starts with //".to_owned(),
            Some('"') => "`\"`".to_owned(),
            Some(letter) if word.is_empty() => format!("`{}`", letter.escape_debug()),
            Some(_) => format!("`{word}`"),
        };
        fault(self.at, format!("expected {wanted}, found {found}"))
    }
}

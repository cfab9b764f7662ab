//! From text to values, by the parser that reads data files.

use super::{Json, Keys, Number};
use crate::authoring::limits::JSON_BYTES;
use crate::base::text::TextFile;
use crate::base::{Diagnostic, Diagnostics, Encoding, Place, Result};
use crate::knowledge::jsonc::{Parsed, Parser, SyntaxError, Token};
use crate::{error, refuse};

impl Json {
    /// Reads one value, which may have comments and trailing commas. A refusal calls the text `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        if text.len() > JSON_BYTES {
            refuse!(LimitExceeded, "{name} is longer than the limit of {JSON_BYTES} bytes");
        }
        read_whole(&TextFile::new(name, text), &mut Diagnostics::default(), |parser| value(parser, text))
    }
}

pub fn refusal(fault: Diagnostic, diagnostics: &mut Diagnostics) -> crate::base::Error {
    let refusal = error!(BadData, "{fault}");
    diagnostics.push(fault);
    refusal
}

/// Decodes a file within the limit on size.
pub fn decode<'a>(
    name: &str,
    bytes: &'a [u8],
    declared: Encoding,
    how: &str,
    diagnostics: &mut Diagnostics,
) -> Result<TextFile<'a>> {
    if bytes.len() > JSON_BYTES {
        let message = format!("this is longer than the limit of {JSON_BYTES} bytes");
        diagnostics.push(Diagnostic::error("limit", Place::file(name), message));
        refuse!(LimitExceeded, "{name} is longer than the limit of {JSON_BYTES} bytes");
    }
    TextFile::decode(name, bytes, declared, how).map_err(|fault| refusal(*fault, diagnostics))
}

/// Runs `read`, and refuses a text that has a fault or goes on after it.
pub fn read_whole<'a, T>(
    file: &'a TextFile<'_>,
    diagnostics: &mut Diagnostics,
    read: impl FnOnce(&mut Parser<'a>) -> Parsed<T>,
) -> Result<T> {
    let mut parser = Parser::new(file.text());
    let outcome = read(&mut parser).and_then(|value| parser.finish().map(|()| value));
    let SyntaxError { at, message } = match (parser.missing_commas().first(), outcome) {
        (None, Ok(value)) => return Ok(value),
        (None, Err(fault)) => *fault,
        (Some(&at), _) => SyntaxError { at, message: "a comma is missing".to_owned() },
    };
    Err(refusal(Diagnostic::error("syntax", file.place(at..at), message), diagnostics))
}

/// Refuses bytes that are neither one value nor blank.
pub fn check_syntax(name: &str, bytes: &[u8]) -> Result<()> {
    let dropped = &mut Diagnostics::default();
    read_whole(&decode(name, bytes, Encoding::default(), "", dropped)?, dropped, |parser| match parser.is_at_end()? {
        true => Ok(()),
        false => parser.value().and_then(|token| parser.skip(&token)),
    })
}

/// The value of a token that was written as `literal`. A bracket gives an empty container.
pub fn scalar(token: Token<'_>, literal: &str) -> Json {
    match token {
        Token::Null => Json::Null,
        Token::Bool(truth) => Json::Bool(truth),
        Token::Int(_) | Token::Float(_) => Json::Number(Number::from_literal(literal)),
        Token::Text(text) => Json::Text(text.into_owned()),
        Token::List => Json::List(Vec::new()),
        Token::Object => Json::Object(Vec::new()),
    }
}

fn value(parser: &mut Parser<'_>, text: &str) -> Parsed<Json> {
    Ok(match scalar(parser.value()?, &text[parser.span()]) {
        Json::List(mut items) => {
            while parser.next_item()? {
                items.push(value(parser, text)?);
            }
            Json::List(items)
        }
        Json::Object(mut members) => {
            while let Some(key) = parser.next_key()? {
                members.push((key.into_owned(), value(parser, text)?));
            }
            Keys::Exact.object(members)
        }
        scalar => scalar,
    })
}

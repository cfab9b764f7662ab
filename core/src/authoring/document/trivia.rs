//! The text between tokens: blanks, comments and commas.

use std::ops::Range;

const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// Splits text that the parser has accepted into comments, line ends and single characters.
fn pieces(trivia: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = &trivia[at..];
        let length = match rest.as_bytes() {
            [b'/', b'/', ..] => rest.find(LINE_ENDS).unwrap_or(rest.len()),
            [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            [b'\r', b'\n', ..] => 2,
            _ => rest.chars().next()?.len_utf8(),
        };
        at += length;
        Some((at - length, &rest[..length]))
    })
}

/// The line ends outside comments.
fn line_ends(trivia: &str) -> impl Iterator<Item = Range<usize>> {
    pieces(trivia).filter(|(_, piece)| starts_line(piece)).map(|(at, piece)| at..at + piece.len())
}

pub fn starts_line(trivia: &str) -> bool {
    trivia.starts_with(LINE_ENDS)
}

pub fn has_comment(trivia: &str) -> bool {
    trivia.contains('/')
}

/// What stands before and after the comma.
pub fn split_at_comma(trivia: &str) -> Option<(&str, &str)> {
    pieces(trivia).find(|(_, piece)| *piece == ",").map(|(at, _)| (&trivia[..at], &trivia[at + 1..]))
}

/// What finishes the current line, and the rest. With no line end, it is all the rest.
pub fn split_at_first_line_end(trivia: &str) -> (&str, &str) {
    trivia.split_at(line_ends(trivia).next().map_or(0, |end| end.start))
}

/// The whole lines, and the last line with the line end before it.
pub fn split_at_last_line_end(trivia: &str) -> (&str, &str) {
    trivia.split_at(line_ends(trivia).last().map_or(0, |end| end.start))
}

/// All up to the last empty line, and the comments that stand right above the next token.
pub fn split_after_empty_line(trivia: &str) -> (&str, &str) {
    let ends: Vec<_> = line_ends(trivia).collect();
    let empty = ends.windows(2).rfind(|pair| !has_comment(&trivia[pair[0].end..pair[1].start]));
    trivia.split_at(empty.map_or(0, |pair| pair[1].start))
}

/// The blanks that `text` starts with, and the rest.
pub fn split_blanks(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start_matches([' ', '\t']).len())
}

/// The indentation of the next token's line, if that line starts here.
pub fn indent(trivia: &str) -> Option<&str> {
    line_ends(trivia).last().map(|end| split_blanks(&trivia[end.end..]).0)
}

//! Changes to rules, by whole words and lines, so that many still compile.

use super::{ODD_NUMBERS, ODD_TEXTS};
use crate::Dice;

/// Words and signs that can stand in for each other.
const KINDS: [&[&str]; 9] = [
    &["+", "-", "*", "/"],
    &["<", ">", "<=", ">=", "==", "!="],
    &["=", "+=", "-=", "*=", "/="],
    &["int", "fixed", "bool", "text", "date", "being", "list[int]", "map[int, fixed]"],
    &["sum", "average", "min", "max", "best", "pick", "each", "first", "count", "any", "all"],
    &["abs", "floor", "ceil", "round", "sqrt", "log", "prior", "size", "chance"],
    &["mod", "pow", "random", "uniform", "distance", "clamp", "muldiv", "toward"],
    &["tick", "ticks", "hours", "day", "weeks", "months", "years"],
    &["self", "none", "now", "old", "true", "blocked", "[]", "id"],
];

pub fn mutate(bytes: &mut Vec<u8>, dice: &mut Dice) {
    let text = String::from_utf8_lossy(bytes).into_owned();
    let by_lines = dice.one_in(3);
    let mut pieces: Vec<_> = if by_lines { text.split_inclusive('\n').collect() } else { words(&text) };
    let filled: Vec<_> = (0..pieces.len()).filter(|&at| !pieces[at].trim().is_empty()).collect();
    if filled.is_empty() {
        return;
    }
    let kind_of = |piece: &str| match piece.starts_with(|first: char| first.is_ascii_digit()) {
        true => Some(&ODD_NUMBERS[..]),
        false => KINDS.into_iter().find(|kind| kind.contains(&piece)),
    };
    let of_a_kind: Vec<_> = filled.iter().filter_map(|&at| Some((at, kind_of(pieces[at])?))).collect();
    let [one, other] = [(); 2].map(|()| dice.pick(&filled));
    match dice.below(if of_a_kind.is_empty() { 5 } else { 12 }) {
        0 => _ = pieces.remove(one),
        1 => pieces.swap(one, other),
        2 => pieces.insert(one, pieces[other]),
        3 => pieces[one] = pieces[other],
        4 => pieces.insert(one, dice.pick(&ODD_TEXTS)),
        _ => {
            let (at, kind) = dice.pick(&of_a_kind);
            pieces[at] = dice.pick(kind);
        }
    }
    *bytes = pieces.concat().into();
}

/// The whole text, in runs of letters, runs of operators, and single other characters.
fn words(mut text: &str) -> Vec<&str> {
    let class = |letter: char| (letter.is_alphanumeric() || letter == '_', "+-*/<>=!".contains(letter));
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let length = match class(first) {
            (false, false) => first.len_utf8(),
            own => text.find(|letter| class(letter) != own).unwrap_or(text.len()),
        };
        words.push(&text[..length]);
        text = &text[length..];
    }
    words
}

//! Turns any name into an identifier, and any text into a harmless comment.

use std::fmt::Write;

use foldhash::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// How the words of an identifier are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    /// `max_health`.
    Snake,
    /// `MAX_HEALTH`.
    Screaming,
    /// `MaxHealth`.
    Pascal,
}

/// Some compilers refuse longer identifiers, and a prefix or a number may be added.
const LONGEST: usize = 120;

/// The words of a name in ASCII: accents are dropped, and a letter of another script becomes its code, as `u9f8d`.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.nfkd().filter(|&letter| !is_combining_mark(letter)).collect();
    let mut spaced = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        let before = index.checked_sub(1).map(|before| letters[before]);
        let ends_capitals = letters.get(index + 1).is_some_and(char::is_ascii_lowercase);
        let starts_word =
            letter.is_ascii_uppercase() && before.is_some_and(|it| !it.is_ascii_uppercase() || ends_capitals);
        match letter {
            _ if letter.is_ascii_alphanumeric() => {
                spaced.extend(starts_word.then_some(' ').into_iter().chain([letter]))
            }
            _ if letter.is_alphanumeric() => _ = write!(spaced, " u{:04x} ", u32::from(letter)),
            _ => spaced.push(' '),
        }
    }
    spaced.truncate(LONGEST);
    spaced.split_whitespace().map(str::to_ascii_lowercase).collect()
}

/// A name as an ASCII identifier that starts with a letter. It may still be a keyword, or taken.
pub fn identifier(name: &str, case: Case) -> String {
    let mut words = words(name);
    match words.first_mut() {
        None => words.push("unnamed".to_owned()),
        Some(first) if first.starts_with(|it: char| it.is_ascii_digit()) => first.insert(0, 'n'),
        Some(_) => {}
    }
    match case {
        Case::Snake => words.join("_"),
        Case::Screaming => words.join("_").to_ascii_uppercase(),
        Case::Pascal => words.iter().map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect(),
    }
}

/// Hands out identifiers that differ from each other and from some reserved words.
#[derive(Debug)]
pub struct Scope {
    case: Case,
    reserved: HashSet<String>,
    /// For each identifier, the last number that was put after it.
    taken: HashMap<String, u32>,
}

impl Scope {
    /// `reserved` are the language's keywords, and the names that the generator itself uses in this scope.
    pub fn new<'a>(case: Case, reserved: impl IntoIterator<Item = &'a str>) -> Self {
        Self { case, reserved: reserved.into_iter().map(str::to_owned).collect(), taken: HashMap::default() }
    }

    /// The identifier for one more name: `class_` for a reserved word, and `max_2` for a second `max`.
    pub fn claim(&mut self, name: &str) -> String {
        let stem = identifier(name, self.case);
        let mut claimed = if self.reserved.contains(&stem) { format!("{stem}_") } else { stem.clone() };
        while self.taken.contains_key(&claimed) || self.reserved.contains(&claimed) {
            let number = self.taken.entry(stem.clone()).or_insert(1);
            *number += 1;
            claimed = format!("{stem}_{number}");
        }
        self.taken.insert(claimed.clone(), 1);
        claimed
    }
}

/// Text for a comment in any language: one line of letters, digits and marks that no compiler acts on.
pub fn comment(text: &str) -> String {
    let is_safe = |letter: char| letter.is_alphanumeric() || ".,:;!'\"()+-=%_|$".contains(letter);
    text.split(|letter| !is_safe(letter)).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_names_become_plain_identifiers() {
        let names = ["maxHP", "HTTPServer", "iron sword", "Éclair", "龍", "2nd \"Try\"", "***"];
        let expected = ["max_hp", "http_server", "iron_sword", "eclair", "u9f8d", "n2nd_try", "unnamed"];
        assert_eq!(names.map(|name| identifier(name, Case::Snake)), expected);
        assert_eq!(
            [Case::Pascal, Case::Screaming].map(|case| identifier("iron sword", case)),
            ["IronSword", "IRON_SWORD"]
        );
    }

    #[test]
    fn a_scope_never_repeats_itself_or_gives_a_keyword() {
        let mut scope = Scope::new(Case::Snake, ["int"]);
        let claimed = ["Int", "int!", "a b", "a_b_2", "a-b", "a.b"].map(|name| scope.claim(name));
        assert_eq!(claimed, ["int_", "int_2", "a_b", "a_b_2", "a_b_3", "a_b_4"]);
    }

    #[test]
    fn a_comment_cannot_end_itself() {
        assert_eq!(comment("hit */ points??/\n#x \\ <b>\u{202E}"), "hit points x b");
    }
}

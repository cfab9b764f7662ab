//! Changes to a JSON text as a tree.

use std::sync::LazyLock;

use keel_core::authoring::json::Json;

use super::{ODD_NUMBERS, ODD_TEXTS};
use crate::{Dice, samples};

const WORDS: [&str; 22] = [
    "$add",
    "$mul",
    "$append",
    "$remove",
    "$ref",
    "$inherits",
    "$abstract",
    "$schema",
    "$key",
    "patch",
    "overlay",
    "replace",
    "<=",
    ">",
    ">=",
    "=",
    "<>",
    "none",
    "weekLength",
    "offset",
    "Color",
    "struct",
];

/// Every member of every sample, at any depth.
static GRAFTS: LazyLock<Vec<(String, Json)>> = LazyLock::new(|| {
    let mut members = Vec::new();
    samples::JSON_TEXTS.iter().for_each(|text| gather(&parse(text), &mut members));
    members
});

fn parse(text: &str) -> Json {
    Json::parse("input", text).unwrap_or_default()
}

fn gather(value: &Json, members: &mut Vec<(String, Json)>) {
    members.extend_from_slice(value.members());
    value.members().iter().map(|member| &member.1).chain(value.items()).for_each(|child| gather(child, members));
}

pub fn mutate(bytes: &mut Vec<u8>, dice: &mut Dice) {
    let mut root = parse(&String::from_utf8_lossy(bytes));
    let mut own = Vec::new();
    gather(&root, &mut own);
    let mut mutator = Mutator { own, dice };
    let mut skipped = mutator.dice.below(count(&root));
    if let Some(value) = nth(&mut root, &mut skipped) {
        mutator.change(value);
    }
    *bytes = root.to_string().into_bytes();
}

fn count(value: &Json) -> usize {
    1 + value.members().iter().map(|member| &member.1).chain(value.items()).map(count).sum::<usize>()
}

fn nth<'a>(value: &'a mut Json, skipped: &mut usize) -> Option<&'a mut Json> {
    if *skipped == 0 {
        return Some(value);
    }
    *skipped -= 1;
    match value {
        Json::List(items) => items.iter_mut().find_map(|item| nth(item, skipped)),
        Json::Object(members) => members.iter_mut().find_map(|member| nth(&mut member.1, skipped)),
        _ => None,
    }
}

struct Mutator<'a> {
    own: Vec<(String, Json)>,
    dice: &'a mut Dice,
}

impl Mutator<'_> {
    fn member(&mut self) -> (String, Json) {
        let pool = if self.own.is_empty() || self.dice.one_in(3) { &*GRAFTS } else { &self.own };
        self.dice.pick(pool)
    }

    fn word(&mut self) -> String {
        match (self.dice.below(8), self.member()) {
            (0, _) => self.dice.pick(&ODD_TEXTS).into(),
            (1, _) => self.dice.pick(&WORDS).into(),
            (2, (key, _)) => key.to_uppercase(),
            (3..6, (_, Json::Text(text))) => text,
            (_, (key, _)) => key,
        }
    }

    fn value(&mut self) -> Json {
        match self.dice.below(8) {
            0 => parse(self.dice.pick(&["null", "true", "false", "[]", "{}"])),
            1 | 2 => parse(self.dice.pick(&ODD_NUMBERS)),
            3 | 4 => self.word().into(),
            _ => self.member().1,
        }
    }

    fn change(&mut self, value: &mut Json) {
        match (self.dice.below(10), &mut *value) {
            (0, _) => *value = self.value(),
            (1, _) => {
                let (inner, operator) = (std::mem::take(value), self.dice.pick(&WORDS[..5]));
                *value = if self.dice.one_in(2) { Json::List(vec![inner]) } else { Json::object([(operator, inner)]) };
            }
            (choice, Json::Object(members)) => {
                let index = self.dice.below(members.len());
                match (choice, members.get(index).cloned()) {
                    (2, Some(_)) => _ = members.remove(index),
                    (3, Some(_)) => members[index].0 = self.word(),
                    (4 | 5, Some((_, copy))) => members.push((self.word(), copy)),
                    (6, _) => members.push((self.word(), self.value())),
                    _ => members.insert(index, self.member()),
                }
            }
            (choice, Json::List(items)) => {
                let index = self.dice.below(items.len());
                match (choice, items.get(index).cloned()) {
                    (2 | 3, Some(_)) => _ = items.remove(index),
                    (4..8, Some(copy)) => items.push(copy),
                    _ => items.insert(index, self.value()),
                }
            }
            (_, Json::Number(_)) => *value = parse(self.dice.pick(&ODD_NUMBERS)),
            (_, Json::Text(text)) => *text = self.word(),
            (_, Json::Bool(truth)) => *truth = !*truth,
            (_, Json::Null) => *value = self.value(),
        }
    }
}

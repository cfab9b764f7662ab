//! Random edits of randomly laid out files, against the same edits of a plain value.

use keel_core::authoring::document::{Document, JsonPath};
use keel_core::authoring::json::Json;
use keel_core::base::Random;
use proptest::prelude::*;

use crate::{json, open, seeded};

/// Makes values, and writes them as untidily as JSON with comments allows.
pub struct Scribbler {
    random: Random,
    names: usize,
    line_end: &'static str,
}

impl Scribbler {
    pub fn new(seed: u64) -> Self {
        Self { random: Random::new(seed), names: 0, line_end: ["\n", "\r\n", "\r"][seed as usize % 3] }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.random.below(count as u64) as usize
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}_", self.names)
    }

    fn value(&mut self, depth: usize) -> Json {
        match self.below(if depth == 0 { 3 } else { 8 }) {
            0 => (self.below(3) as i64).into(),
            1 => ["", "// é", "a,\"]\n", "/*"][self.below(4)].into(),
            2 => [Json::Null, true.into()][self.below(2)].clone(),
            3..6 => Json::list((0..self.below(5)).map(|_| self.value(depth - 1))),
            _ => Json::object((0..self.below(5)).map(|_| (self.name("key"), self.value(depth - 1)))),
        }
    }

    fn trivia(&mut self) -> String {
        let line_end = self.line_end;
        let pieces = (0..self.below(4)).map(|_| match self.below(10) {
            0 => format!("// {}, */{}", self.name("note"), line_end),
            1 => format!("/* {} // ] */", self.name("note")),
            2 => format!("/*{0}{0}{1},*/", line_end, self.name("note")),
            3..6 => format!("{}{}", line_end, ["", "  ", "\t"][self.below(3)]),
            6 => "\u{A0}".to_owned(),
            _ => " ".to_owned(),
        });
        pieces.collect()
    }

    pub fn write(&mut self, value: &Json) -> String {
        let mut entries: Vec<_> = value.items().iter().map(|item| self.write(item)).collect();
        for (key, member) in value.members() {
            entries.push(format!("{}\"{key}\"{}:{}", self.trivia(), self.trivia(), self.write(member)));
        }
        if entries.is_empty() || self.below(3) == 0 {
            entries.push(self.trivia());
        }
        let text = match value {
            Json::List(_) => format!("[{}]", entries.join(",")),
            Json::Object(_) => format!("{{{}}}", entries.join(",")),
            scalar => scalar.to_string(),
        };
        format!("{}{text}{}", self.trivia(), self.trivia())
    }

    /// The positions that lead to some value.
    fn way(&mut self, mut value: &Json) -> Vec<usize> {
        let mut way = Vec::new();
        while count(value) > 0 && self.below(3) > 0 {
            way.push(self.below(count(value)));
            value = child(value, way[way.len() - 1]);
        }
        way
    }
}

fn count(value: &Json) -> usize {
    value.items().len() + value.members().len()
}

fn child(value: &Json, index: usize) -> &Json {
    value.items().get(index).unwrap_or_else(|| &value.members()[index].1)
}

fn reach<'a>(value: &'a mut Json, way: &[usize]) -> &'a mut Json {
    way.iter().fold(value, |value, &index| match value {
        Json::List(items) => &mut items[index],
        Json::Object(members) => &mut members[index].1,
        _ => unreachable!(),
    })
}

fn path(way: &[usize]) -> JsonPath {
    way.iter().fold(JsonPath::ROOT, |path, &index| path.index(index))
}

fn take(container: &mut Json, index: usize) -> (String, Json) {
    match container {
        Json::List(items) => (String::new(), items.remove(index)),
        Json::Object(members) => members.remove(index),
        _ => unreachable!(),
    }
}

fn put(container: &mut Json, index: usize, (key, value): (String, Json)) {
    match container {
        Json::List(items) => items.insert(index, value),
        Json::Object(members) => members.insert(index, (key, value)),
        _ => unreachable!(),
    }
}

/// The numbers of the comments in a text.
pub fn notes(text: &str) -> Vec<&str> {
    let mut notes: Vec<_> = text.split("note").skip(1).filter_map(|rest| Some(rest.split_once('_')?.0)).collect();
    notes.sort_unstable();
    notes
}

fn is_subsequence(short: &str, long: &str) -> bool {
    let mut rest = long.chars();
    short.chars().all(|letter| rest.any(|other| other == letter))
}

/// Inserts somewhere in both, and gives the way to the new entry.
fn insert(scribbler: &mut Scribbler, document: &mut Document, model: &mut Json) -> Option<Vec<usize>> {
    let way = scribbler.way(model);
    let container = reach(model, &way);
    let (index, key, value) = (scribbler.below(count(container) + 1), scribbler.name("new"), scribbler.value(2));
    match container {
        Json::List(_) => document.insert(&path(&way), index, &value).unwrap(),
        Json::Object(_) => document.insert_member(&path(&way), index, &key, &value).unwrap(),
        _ => return None,
    }
    put(container, index, (key, value));
    Some([way, vec![index]].concat())
}

fn move_entry(scribbler: &mut Scribbler, document: &mut Document, model: &mut Json, from: &[usize]) {
    let (&old_index, source) = from.split_last().unwrap();
    let mut rest = model.clone();
    let entry = take(reach(&mut rest, source), old_index);
    let mut way = scribbler.way(&rest);
    let container = reach(&mut rest, &way);
    if container.kind() == reach(model, source).kind() {
        let index = scribbler.below(count(container) + 1);
        put(container, index, entry);
        if way.starts_with(source) && way.get(source.len()).is_some_and(|&later| later >= old_index) {
            way[source.len()] += 1;
        }
        document.move_entry(&path(from), &path(&way), index).unwrap();
        *model = rest;
    }
}

fn edit(scribbler: &mut Scribbler, document: &mut Document, model: &mut Json) {
    let (before, way) = (document.text(), scribbler.way(model));
    let mut keeps_comments = true;
    match (scribbler.below(5), way.split_last()) {
        (0, _) => {
            *reach(model, &way) = scribbler.value(3);
            document.set(&path(&way), reach(model, &way)).unwrap();
            keeps_comments = false;
        }
        (1, Some((&index, parent))) => {
            take(reach(model, parent), index);
            document.remove(&path(&way)).unwrap();
            keeps_comments = false;
        }
        (2, Some((&index, parent))) => {
            if let Json::Object(members) = reach(model, parent) {
                let old = std::mem::replace(&mut members[index].0, scribbler.name("renamed"));
                document.rename(&path(&way), &members[index].0).unwrap();
                assert_eq!(document.text(), before.replace(&old, &members[index].0));
            }
        }
        (3, Some(_)) => move_entry(scribbler, document, model, &way),
        _ => _ = insert(scribbler, document, model),
    }
    let after = document.text();
    assert_eq!(json(&after).to_string(), document.get(&JsonPath::ROOT).unwrap().to_string());
    assert_eq!(json(&after), *model, "{before:?} became {after:?}");
    assert!(!keeps_comments || notes(&before) == notes(&after), "{before:?} became {after:?}");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn edits_do_to_the_text_what_they_do_to_the_value(seed: u64) {
        let mut scribbler = Scribbler::new(seed);
        let mut model = scribbler.value(3);
        let text = scribbler.write(&model);
        let mut document = open(&text);
        prop_assert_eq!(document.to_bytes(), text.as_bytes());
        for _ in 0..12 {
            edit(&mut scribbler, &mut document, &mut model);
            if scribbler.below(4) == 0 {
                document = open(document.to_bytes());
            }
        }
    }

    #[test]
    fn an_insertion_only_adds_and_a_removal_takes_it_back(seed: u64) {
        let mut scribbler = Scribbler::new(seed);
        let mut model = scribbler.value(3);
        let text = scribbler.write(&model);
        let mut document = open(&text);
        if let Some(way) = insert(&mut scribbler, &mut document, &mut model) {
            let had_neighbours = count(reach(&mut model, &way[..way.len() - 1])) > 1;
            prop_assert!(!had_neighbours || is_subsequence(&text, &document.text()), "{text:?}");
            document.remove(&path(&way)).unwrap();
            let after = document.text();
            prop_assert_eq!(notes(&after), notes(&text));
            prop_assert!(!had_neighbours || after == text, "{text:?} became {after:?}");
        }
    }
}

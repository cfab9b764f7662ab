//! `keel.json`, and the order of the sources.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::base::names::{NameTable, same, suggest};
use crate::base::text::TextFile;
use crate::base::{Diagnostic, Diagnostics, Place};
use crate::knowledge::flat::role;
use crate::knowledge::jsonc::{Parsed, Parser, Token};
use crate::knowledge::pipeline::Input;

const KEYS: [&str; 6] = ["name", "version", "depends", "after", "priority", "policy"];

/// How a source's entry for a being combines with the earlier ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Policy {
    #[default]
    Patch,
    FieldPatch,
    Overlay,
    Replace,
}

const POLICIES: [(&str, Policy); 4] = [
    ("patch", Policy::Patch),
    ("fieldPatch", Policy::FieldPatch),
    ("overlay", Policy::Overlay),
    ("replace", Policy::Replace),
];

/// A source in its place in the order.
pub struct Ordered<'a> {
    pub input: &'a Input,
    pub name: String,
    pub version: String,
    pub policy: Policy,
    /// The places in the order of the sources that it `depends` on.
    pub depends: Vec<usize>,
}

struct Predecessor {
    name: String,
    place: Place,
    required: bool,
}

#[derive(Default)]
struct Manifest {
    name: Option<(String, Place)>,
    version: String,
    predecessors: Vec<Predecessor>,
    priority: i64,
    policy: Policy,
}

struct Reader<'a> {
    file: &'a TextFile<'a>,
    parser: Parser<'a>,
    manifest: Manifest,
    diagnostics: &'a mut Diagnostics,
}

impl Reader<'_> {
    fn place(&self) -> Place {
        self.file.place(self.parser.span())
    }

    fn refuse(&mut self, token: &Token<'_>, message: &str) -> Parsed<()> {
        self.diagnostics.push(Diagnostic::error("bad-manifest", self.place(), message));
        self.parser.skip(token)
    }

    fn read(&mut self) -> Parsed<()> {
        if self.parser.is_at_end()? {
            return Ok(());
        }
        let token = self.parser.value()?;
        if token != Token::Object {
            return self.refuse(&token, "a manifest is an object, such as {\"name\": \"Base\"}");
        }
        let mut given = [false; KEYS.len()];
        while let Some(key) = self.parser.next_key()? {
            let known = KEYS.iter().position(|known| same(known, &key));
            if known.is_some_and(|index| std::mem::replace(&mut given[index], true)) {
                let message = format!("`{key}` is given twice; the last one counts");
                self.diagnostics.push(Diagnostic::warning("duplicate-key", self.place(), message));
            }
            // Other keys, such as an author, are the game's own, unless they look like a slip.
            let stem = || KEYS.into_iter().find(|known| known.len() > 5 && key.to_lowercase().starts_with(&known[..6]));
            if let (None, Some(near)) = (known, suggest(&key, KEYS).filter(|_| key.len() > 4).or_else(stem)) {
                let fault = Diagnostic::warning("unknown-key", self.place(), format!("`{key}` has no effect"));
                self.diagnostics.push(fault.suggesting(Some(near)));
            }
            self.setting(known.map_or("", |index| KEYS[index]))?;
        }
        self.parser.finish()
    }

    fn setting(&mut self, key: &str) -> Parsed<()> {
        match (key, self.parser.value()?) {
            ("name", Token::Text(name)) if !name.is_empty() => self.manifest.name = Some((name.into(), self.place())),
            ("version", Token::Text(version)) => self.manifest.version = version.into(),
            ("version", Token::Int(_) | Token::Float(_)) => {
                self.manifest.version = self.file.text()[self.parser.span()].to_owned();
            }
            ("priority", Token::Int(priority)) => self.manifest.priority = priority,
            ("priority", Token::Float(priority)) if priority.fract() == 0.0 => self.manifest.priority = priority as i64,
            ("policy", Token::Text(name)) => match POLICIES.iter().find(|(known, _)| same(known, &name)) {
                Some(&(_, policy)) => self.manifest.policy = policy,
                None => {
                    let message = "the policies are patch, fieldPatch, overlay and replace";
                    let near = suggest(&name, POLICIES.map(|(known, _)| known));
                    self.diagnostics.push(Diagnostic::error("bad-manifest", self.place(), message).suggesting(near));
                }
            },
            ("depends" | "after", token) => {
                let required = key == "depends";
                self.manifest.predecessors.retain(|earlier| earlier.required != required);
                self.predecessors(token, required)?;
            }
            ("name" | "version" | "policy", token) => self.refuse(&token, &format!("`{key}` takes text"))?,
            ("priority", token) => self.refuse(&token, "`priority` takes a whole number")?,
            (_, token) => self.parser.skip(&token)?,
        }
        Ok(())
    }

    fn predecessors(&mut self, token: Token<'_>, required: bool) -> Parsed<()> {
        match token {
            Token::Text(name) => {
                self.manifest.predecessors.push(Predecessor { name: name.into(), place: self.place(), required });
            }
            Token::List => {
                while self.parser.next_item()? {
                    let item = self.parser.value()?;
                    self.predecessors(item, required)?;
                }
            }
            Token::Null => {}
            token => self.refuse(&token, "expected the name of a source, or a list of names")?,
        }
        Ok(())
    }
}

fn read(input: &Input, diagnostics: &mut Diagnostics) -> Manifest {
    let file = input.files.values().rfind(|file| file.role == role::MANIFEST).and_then(|file| file.text.as_ref().ok());
    let Some(file) = file else { return Manifest::default() };
    let mut reader = Reader { file, parser: Parser::new(file.text()), manifest: Manifest::default(), diagnostics };
    let fault = reader.read().err().map(|fault| (fault.at, fault.message));
    let commas = reader.parser.missing_commas().iter().map(|&at| (at, "a comma is missing".to_owned()));
    let faults = commas.chain(fault).map(|(at, message)| Diagnostic::error("syntax", file.place(at..at + 1), message));
    reader.diagnostics.extend(faults);
    reader.manifest
}

/// For each source, those that must load first, each with the words that ask for it.
fn link<'a>(
    manifests: &'a [Manifest],
    names: &[&str],
    diagnostics: &mut Diagnostics,
) -> Vec<Vec<(usize, &'a Predecessor)>> {
    let mut table = NameTable::default();
    let mut bearers: Vec<Vec<usize>> = vec![Vec::new(); names.len()];
    // Names from manifests go first: two folders may be called alike, but two manifests may not.
    let (named, unnamed): (Vec<usize>, _) = (0..names.len()).partition(|&index| manifests[index].name.is_some());
    for index in named.into_iter().chain(unnamed) {
        let bearers = &mut bearers[table.intern(names[index]).0 as usize];
        match (&manifests[index].name, bearers.first().and_then(|&first| manifests[first].name.as_ref())) {
            (Some((name, place)), Some((_, first))) => {
                let message = format!("another source is called `{name}` too, at {first}");
                diagnostics.push(Diagnostic::error("duplicate-source", place.clone(), message));
            }
            (None, Some(_)) => {}
            _ => bearers.push(index),
        }
    }
    let mut link_one = |predecessor: &'a Predecessor| {
        let found = table.find(&predecessor.name).map_or(&[][..], |name| &bearers[name as usize]);
        if found.is_empty() && predecessor.required {
            let message = format!("this source depends on `{}`, which is not among the sources", predecessor.name);
            let near = (diagnostics.error_count() < 100).then(|| suggest(&predecessor.name, table.iter())).flatten();
            diagnostics
                .push(Diagnostic::error("missing-dependency", predecessor.place.clone(), message).suggesting(near));
        }
        found.iter().map(move |&index| (index, predecessor))
    };
    manifests.iter().map(|manifest| manifest.predecessors.iter().flat_map(&mut link_one).collect()).collect()
}

/// Of the sources that wait for no other, the next is the one with the lowest priority, then the first given.
pub fn order<'a>(inputs: &'a [Input], diagnostics: &mut Diagnostics) -> Vec<Ordered<'a>> {
    let manifests: Vec<Manifest> = inputs.iter().map(|input| read(input, diagnostics)).collect();
    let name_of =
        |(manifest, input): (&Manifest, &Input)| manifest.name.as_ref().map_or(&input.name, |it| &it.0).clone();
    let names: Vec<String> = manifests.iter().zip(inputs).map(name_of).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let waits_for = link(&manifests, &names, diagnostics);
    let mut followers = vec![Vec::new(); inputs.len()];
    for (index, earlier) in waits_for.iter().enumerate() {
        earlier.iter().for_each(|&(earlier, _)| followers[earlier].push(index));
    }
    let mut waiting: Vec<usize> = waits_for.iter().map(Vec::len).collect();
    let rank = |index: usize| Reverse((manifests[index].priority, index));
    let mut ready: BinaryHeap<_> = (0..inputs.len()).filter(|&index| waiting[index] == 0).map(rank).collect();
    let mut places: Vec<Option<usize>> = vec![None; inputs.len()];
    let mut ordered = Vec::new();
    while ordered.len() < inputs.len() {
        let index = match ready.pop() {
            Some(Reverse((_, index))) => index,
            None => report_cycle(&waits_for, &places, &names, diagnostics),
        };
        let required = waits_for[index].iter().filter(|(_, predecessor)| predecessor.required);
        let depends = required.filter_map(|&(earlier, _)| places[earlier]).collect();
        places[index] = Some(ordered.len());
        let Manifest { version, policy, .. } = &manifests[index];
        let (name, version) = (names[index].to_owned(), version.clone());
        ordered.push(Ordered { input: &inputs[index], name, version, policy: *policy, depends });
        for &follower in followers[index].iter().filter(|&&follower| places[follower].is_none()) {
            waiting[follower] -= 1;
            ready.extend((waiting[follower] == 0).then(|| rank(follower)));
        }
    }
    ordered
}

/// Finds a cycle among the sources that have no place yet, and gives one of its members.
fn report_cycle(
    waits_for: &[Vec<(usize, &Predecessor)>],
    places: &[Option<usize>],
    names: &[&str],
    diagnostics: &mut Diagnostics,
) -> usize {
    let next = |index: usize| waits_for[index].iter().find(|(earlier, _)| places[*earlier].is_none());
    let walk = |from: usize| std::iter::successors(Some(from), move |&index| next(index).map(|edge| edge.0));
    let stuck = places.iter().position(Option::is_none).unwrap_or_default();
    let mut visited = vec![false; places.len()];
    let member = walk(stuck).find(|&index| std::mem::replace(&mut visited[index], true)).unwrap_or(stuck);
    let others = walk(member).skip(1).take_while(|&index| index != member);
    let cycle = super::describe_cycle(std::iter::once(member).chain(others).map(|index| names[index]));
    let place = next(member).map(|edge| edge.1.place.clone()).unwrap_or_default();
    diagnostics.push(Diagnostic::error("dependency-cycle", place, format!("sources wait for each other: {cycle}")));
    member
}

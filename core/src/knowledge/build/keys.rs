//! Interns keys, and classifies those that start with `$`.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::base::names::NameTable;
use crate::knowledge::Action;
use crate::knowledge::flat::{Key, Span};

/// A hash index from a spelling to its id. The caller stores the keys and their text.
#[derive(Default)]
pub struct KeyTable {
    by_spelling: HashTable<u32>,
    hasher: RandomState,
    pub names: NameTable,
}

impl KeyTable {
    #[inline]
    pub fn intern(&mut self, keys: &mut Vec<Key>, pool: &mut String, spelling: &str) -> u32 {
        let hash = self.hasher.hash_one(spelling.as_bytes());
        let bytes = pool.as_bytes();
        match self.by_spelling.find(hash, |&key| &bytes[keys[key as usize].spelling.range()] == spelling.as_bytes()) {
            Some(&key) => key,
            None => self.add(keys, pool, spelling, hash),
        }
    }

    #[cold]
    fn add(&mut self, keys: &mut Vec<Key>, pool: &mut String, spelling: &str, hash: u64) -> u32 {
        let key = keys.len() as u32;
        keys.push(Key { spelling: Span::append(pool, spelling), name: self.names.intern(spelling).0 });
        let rehash = |&key: &u32| self.hasher.hash_one(&pool.as_bytes()[keys[key as usize].spelling.range()]);
        self.by_spelling.insert_unique(hash, key, rehash);
        key
    }
}

/// What a key means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyKind {
    Plain,
    /// `$` and a name that is no directive: a concept, where one may stand.
    Concept,
    /// `$$` and a name that this version does not know.
    Reserved,
    Note,
    Key,
    /// `key`, which is a directive only where a being has no other key.
    BareKey,
    Inherits,
    /// `inherits`, which is a directive only among a being's own keys.
    BareInherits,
    Abstract,
    RenamedFrom,
    IfPresent,
    Aspects,
    Concepts,
    Line,
    Ref,
    Operator(Action),
}

pub const BEING_DIRECTIVES: [&str; 7] =
    ["$inherits", "$abstract", "$key", "$renamedFrom", "$concepts", "$description", "$$ifPresent"];
pub const VALUE_DIRECTIVES: [&str; 7] = ["$ref", "$add", "$mul", "$append", "$remove", "$$patch", "$description"];

impl KeyKind {
    pub fn of(key: &str) -> Self {
        if !key.starts_with('$') {
            return match key {
                _ if key.eq_ignore_ascii_case("key") => Self::BareKey,
                _ if key.eq_ignore_ascii_case("inherits") => Self::BareInherits,
                _ => Self::Plain,
            };
        }
        match &key.to_ascii_lowercase()[1..] {
            "description" | "schema" => Self::Note,
            "key" => Self::Key,
            "inherits" => Self::Inherits,
            "abstract" => Self::Abstract,
            "renamedfrom" => Self::RenamedFrom,
            "aspects" => Self::Aspects,
            "concepts" => Self::Concepts,
            "$line" => Self::Line,
            "$ifpresent" => Self::IfPresent,
            "$patch" => Self::Operator(Action::Patch),
            "ref" => Self::Ref,
            "mul" => Self::Operator(Action::Mul),
            "add" => Self::Operator(Action::Add),
            "remove" => Self::Operator(Action::Remove),
            "append" => Self::Operator(Action::Append),
            rest if rest.starts_with('$') => Self::Reserved,
            _ => Self::Concept,
        }
    }

    /// Whether the key is an ordinary name inside an aspect.
    #[inline]
    pub fn is_name(self) -> bool {
        matches!(self, Self::Plain | Self::BareKey | Self::BareInherits)
    }
}

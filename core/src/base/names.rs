//! Names match without regard to case or normal form, by Unicode 16's canonical caseless match.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use caseless::Caseless;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;

/// The form in which equal names have equal bytes.
pub fn fold(name: &str) -> Cow<'_, str> {
    if !name.is_ascii() {
        Cow::Owned(folded_letters(name).collect())
    } else if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        Cow::Owned(name.to_ascii_lowercase())
    } else {
        Cow::Borrowed(name)
    }
}

/// The letters of [`fold`], without allocating.
pub fn folded_letters(name: &str) -> impl Iterator<Item = char> {
    name.nfd().default_case_fold().nfd()
}

/// Runs `read` on the folded bytes, without allocating for an ordinary ASCII name.
#[inline]
pub fn with_folded<R>(name: &str, read: impl FnOnce(&[u8]) -> R) -> R {
    if name.is_ascii() {
        let mut bytes = SmallVec::<[u8; 128]>::from_slice(name.as_bytes());
        bytes.make_ascii_lowercase();
        read(&bytes)
    } else {
        read(fold(name).as_bytes())
    }
}

/// Whether two spellings are one name.
#[inline]
pub fn same(a: &str, b: &str) -> bool {
    a == b || if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(b) } else { fold(a) == fold(b) }
}

/// The candidate that `name` is most likely a misspelling of. Ties go to the first.
pub fn suggest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance is quadratic, and nobody mistypes a name this long.
    const LONGEST: usize = 128;
    let name = fold(name);
    let length = name.chars().count();
    let tolerance = length.div_ceil(3);
    candidates
        .into_iter()
        .take_while(|_| name.len() <= LONGEST)
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= tolerance * 4)
        .map(|candidate| (strsim::osa_distance(&name, &fold(candidate)), candidate))
        // If every letter differs it is no misspelling, however short the name.
        .filter(|&(distance, candidate)| distance <= tolerance && distance < length.max(candidate.chars().count()))
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// The ending "; did you mean `X`?" for a message, or nothing.
pub fn hint<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    suggest(name, candidates).map_or_else(String::new, |near| format!("; did you mean `{near}`?"))
}

/// Whether one name is another with a letter added, dropped, changed or swapped with the next.
///
/// Very short names (`HP`, `MP`) and numbered ones (`Tier1`, `Tier2`) differ that little on purpose.
pub fn is_slip(name: &str, meant: &str) -> bool {
    if name.is_ascii() && meant.is_ascii() && name.len().abs_diff(meant.len()) > 1 {
        return false;
    }
    let [name, meant] = [name, meant].map(|it| fold(it).nfc().collect::<SmallVec<[char; 32]>>());
    let start = name.iter().zip(&meant).take_while(|(a, b)| a == b).count();
    let (a, b) = (&name[start..], &meant[start..]);
    let end = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[..a.len() - end], &b[..b.len() - end]);
    let is_one_edit = a.len().max(b.len()) == 1 || matches!((a, b), ([a, b], [c, d]) if (a, b) == (d, c));
    is_one_edit && name.len().max(meant.len()) > 2 && !a.iter().chain(b).all(char::is_ascii_digit)
}

/// A copy of the names that an error may suggest, kept until its message is read. A clone is cheap.
#[derive(Clone, Debug)]
pub struct Candidates(Arc<str>);

impl Candidates {
    /// More would take too long to compare.
    const MOST: usize = 5000;

    pub(super) fn hint(&self, name: &str) -> String {
        hint(name, self.0.split_terminator('\0'))
    }
}

impl<Name: AsRef<str>> FromIterator<Name> for Candidates {
    fn from_iter<I: IntoIterator<Item = Name>>(names: I) -> Self {
        let mut joined = String::new();
        names.into_iter().take(Self::MOST).for_each(|name| joined.extend([name.as_ref(), "\0"]));
        Self(joined.into())
    }
}

/// Builds the [`Candidates`] of a long list once, so that later failed lookups are cheap.
#[derive(Clone, Debug, Default)]
pub struct CandidateCache(OnceLock<Candidates>);

impl CandidateCache {
    /// The candidates. `names` is called only the first time, so a list that changes needs a new cache.
    pub fn get<I: IntoIterator<Item: AsRef<str>>>(&self, names: impl FnOnce() -> I) -> Candidates {
        self.0.get_or_init(|| names().into_iter().collect()).clone()
    }
}

/// Names numbered from 0 in the order they were first met, each with its first spelling.
#[derive(Clone, Debug, Default)]
pub struct NameTable {
    spellings: String,
    ends: Vec<usize>,
    // Seeded per process against crafted collisions; its order is never observed.
    by_hash: HashTable<(u64, u32)>,
    hasher: RandomState,
    candidates: CandidateCache,
}

impl NameTable {
    /// The name's index, and whether this call added it.
    pub fn intern(&mut self, name: &str) -> (u32, bool) {
        let hash = self.hash(name);
        if let Some(index) = self.find_hashed(hash, name) {
            return (index, false);
        }
        let index = self.ends.len() as u32;
        self.candidates = CandidateCache::default();
        self.spellings.push_str(name);
        self.ends.push(self.spellings.len());
        self.by_hash.insert_unique(hash, (hash, index), |entry| entry.0);
        (index, true)
    }

    /// The index of a name in any spelling.
    pub fn find(&self, name: &str) -> Option<u32> {
        self.find_hashed(self.hash(name), name)
    }

    /// The names, for a refusal to suggest.
    pub fn candidates(&self) -> Candidates {
        self.candidates.get(|| self.iter())
    }

    /// The first spelling of the name at `index`.
    #[inline]
    pub fn get(&self, index: u32) -> Option<&str> {
        let index = index as usize;
        (index < self.len()).then(|| self.spelling(index))
    }

    /// How many names there are.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there is no name.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The first spellings, by index.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.spelling(index))
    }

    #[inline]
    fn spelling(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.spellings[start..self.ends[index]]
    }

    fn hash(&self, name: &str) -> u64 {
        with_folded(name, |bytes| self.hasher.hash_one(bytes))
    }

    fn find_hashed(&self, hash: u64, name: &str) -> Option<u32> {
        let matches = |entry: &(u64, u32)| entry.0 == hash && same(self.spelling(entry.1 as usize), name);
        self.by_hash.find(hash, matches).map(|entry| entry.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_unicode_version_is_pinned() {
        assert_eq!(caseless::UNICODE_VERSION, (16, 0, 0));
        assert_eq!(unicode_normalization::UNICODE_VERSION, (16, 0, 0));
    }

    #[test]
    fn case_and_normal_form_do_not_matter() {
        let mut names = NameTable::default();
        assert_eq!(names.intern("Éclair"), (0, true));
        assert_eq!(names.intern("e\u{301}CLAIR"), (0, false));
        assert_eq!(names.intern("STRASSE"), (1, true));
        assert_eq!(names.find("Straße"), Some(1));
        assert_eq!(names.find("Eclair"), None);
        assert!(names.iter().eq(["Éclair", "STRASSE"]));
    }

    #[test]
    fn a_slip_is_one_edit_of_a_word() {
        for name in ["Helth", "healht", "Heallth", "Wealth", "Healt", "Héalth"] {
            assert!(is_slip(name, "Health"), "{name}");
        }
        for (name, meant) in
            [("HEALTH", "Health"), ("Hlth", "Health"), ("HP", "MP"), ("Tier2", "Tier1"), ("Gun2", "Gun")]
        {
            assert!(!is_slip(name, meant), "{name}");
        }
    }

    #[test]
    fn only_near_names_are_suggested() {
        assert_eq!(suggest("maximun", ["Minimum", "Maximum"]), Some("Maximum"));
        assert_eq!(suggest("Speed", ["Minimum", "Maximum"]), None);
        assert_eq!([suggest("B", ["A"]), suggest("B", ["A", "Bo"])], [None, Some("Bo")]);
    }
}

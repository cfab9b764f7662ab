//! Comparing knowledges by what they say, however their files are laid out.

use super::flat::tag;
use super::{Form, Knowledge, Type, Value, schema};
use crate::base::BeingId;
use crate::base::hash::Hasher;

/// How a being differs between two knowledges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// Only the new one has it.
    Added,
    /// Only the old one has it.
    Removed,
    /// Its name, concepts or values differ.
    Changed,
}

/// One being that differs. Ids are those of each knowledge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    /// How it differs.
    pub kind: ChangeKind,
    /// Its id in the old knowledge, or none.
    pub old: BeingId,
    /// Its id in the new knowledge, or none.
    pub new: BeingId,
}

pub(super) fn encode_text(text: &str, out: &mut Vec<u8>) {
    out.extend((text.len() as u32).to_le_bytes());
    out.extend(text.as_bytes());
}

/// Leaves out what `ty` marks as cosmetic.
fn encode(value: Value<'_>, ty: Option<&Type>, out: &mut Vec<u8>) {
    let node = value.node;
    // `5.0` hashes as `5`, since every read gives the same for both. `-0.0` does not.
    let whole = value.as_int().filter(|_| node.tag == tag::FLOAT && node.data != (-0f64).to_bits());
    out.push(if whole.is_some() { tag::INT } else { node.tag });
    if let Some(text) = value.as_text() {
        encode_text(text, out);
    } else if node.is_container() {
        let type_of = |item: Value<'_>| ty?.items().or_else(|| ty?.inner(item.knowledge.flat.name_of(item.node.key)));
        let kept = value.items().map(|item| (item, type_of(item))).filter(|(_, ty)| !ty.is_some_and(|ty| ty.cosmetic));
        out.extend((if ty.is_some() { kept.clone().count() } else { value.len() } as u32).to_le_bytes());
        for (item, ty) in kept {
            encode_text(item.key(), out);
            encode(item, ty, out);
        }
    } else {
        out.extend(whole.map_or(node.data, |whole| whole as u64).to_le_bytes());
    }
}

impl Knowledge {
    fn encode_being(&self, being: BeingId, ty: Option<&Type>, out: &mut Vec<u8>) {
        encode_text(self.being_name(being).unwrap_or_default(), out);
        let concepts = self.sorted_concept_names(being);
        out.extend((concepts.len() as u32).to_le_bytes());
        concepts.into_iter().for_each(|concept| encode_text(concept, out));
        self.being(being).inspect(|&root| encode(root, ty, out));
    }

    /// A hash of every being's name, concepts and values, in order. Equal hashes give the same game.
    ///
    /// Blanks, comments, encodings, file names and the way that a value came about do not count.
    pub fn content_hash(&self) -> u64 {
        *self.content_hash.get_or_init(|| self.hash_content(None))
    }

    /// The content hash without the cosmetic fields. Peers and replays need only this to be equal.
    pub fn gameplay_hash(&self) -> u64 {
        *self.gameplay_hash.get_or_init(|| {
            let form = Form::Struct(schema::compile(self, &mut Default::default()).aspects);
            let being = Type { form, ..Type::default() };
            if being.has_cosmetic() { self.hash_content(Some(&being)) } else { self.content_hash() }
        })
    }

    /// Leaves out what `being_type` marks as cosmetic.
    fn hash_content(&self, being_type: Option<&Type>) -> u64 {
        let (mut hasher, mut bytes) = (Hasher::new(), Vec::new());
        for being in self.beings() {
            bytes.clear();
            self.encode_being(being, being_type, &mut bytes);
            hasher.update(&bytes);
        }
        if self.has_rules() {
            self.hash_rules(&mut hasher);
        }
        hasher.digest()
    }

    /// Hashes the rules, source by source, and the declared types, which decide how rules read the data.
    fn hash_rules(&self, hasher: &mut Hasher) {
        let (mut bytes, mut last) = (Vec::new(), None);
        for (source, file) in self.rule_files() {
            crate::syntax::write_tokens(file.text, |token| {
                bytes.extend(last.replace(source).is_none_or(|last| last != source).then_some(0));
                bytes.extend_from_slice(token);
            });
        }
        let aspects = Form::Struct(schema::compile(self, &mut Default::default()).aspects);
        self.encode_type(&Type { form: aspects, ..Type::default() }, &mut bytes);
        hasher.update(&bytes);
    }

    fn encode_type(&self, ty: &Type, out: &mut Vec<u8>) {
        let concept = if let Form::Ref(concept) = &ty.form { concept } else { &ty.keys };
        [ty.form.name(), concept.as_deref().unwrap_or_default()].into_iter().for_each(|text| encode_text(text, out));
        let settings = ty
            .logic
            .and_then(|id| self.value(id))
            .into_iter()
            .flat_map(|it| ["for", "gives", "args"].map(|key| it.get(key)));
        settings.for_each(|setting| encode_text(&setting.map(|it| it.to_string()).unwrap_or_default(), out));
        match &ty.form {
            Form::List(inner) | Form::Map(inner) => self.encode_type(inner, out),
            Form::Struct(members) => {
                members.as_slice().iter().filter(|member| !member.ty.cosmetic).for_each(|member| {
                    encode_text(&member.name, out);
                    self.encode_type(&member.ty, out);
                })
            }
            _ => {}
        }
        out.push(0);
    }

    /// A hash of the texts of each source's files, by which a save tells which mod was edited. Line ends do not count.
    pub(crate) fn source_hashes(&self) -> &[u64] {
        self.source_hashes.get_or_init(|| {
            let mut hashers: Vec<_> = self.sources().map(|_| Hasher::new()).collect();
            for (file, text) in self.flat.files.iter().zip(&self.texts) {
                if let Some(hasher) = hashers.get_mut(file.source as usize) {
                    text.text().split('\r').for_each(|piece| hasher.update(piece.as_bytes()));
                }
            }
            hashers.iter().map(Hasher::digest).collect()
        })
    }

    /// The beings that differ from those of `old`: the added and changed by new id, then the removed by old id.
    ///
    /// Beings are matched by name, and then by `$renamedFrom`. A new id alone is no change.
    pub fn changes_since(&self, old: &Self) -> Vec<Change> {
        let mut renamed_beings: Vec<BeingId> =
            self.being_names().map(|it| old.find_being(it).unwrap_or_default()).collect();
        let mut removed = Vec::new();
        for (was, name) in old.beings().zip(old.being_names()).filter(|(_, name)| self.find_being(name).is_none()) {
            let heir = self.find_being_or_renamed(name).map(|being| &mut renamed_beings[being.0 as usize - 1]);
            match heir.filter(|forebear| **forebear == BeingId::NONE) {
                Some(forebear) => *forebear = was,
                None => removed.push(Change { kind: ChangeKind::Removed, old: was, new: BeingId::NONE }),
            }
        }
        let (mut before, mut after) = (Vec::new(), Vec::new());
        let differing = self.beings().zip(renamed_beings).filter_map(|(new, was)| {
            if was == BeingId::NONE {
                return Some(Change { kind: ChangeKind::Added, old: was, new });
            }
            before.clear();
            after.clear();
            old.encode_being(was, None, &mut before);
            self.encode_being(new, None, &mut after);
            (before != after).then_some(Change { kind: ChangeKind::Changed, old: was, new })
        });
        differing.chain(removed).collect()
    }
}

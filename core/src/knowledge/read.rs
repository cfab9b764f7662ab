//! A built knowledge: its beings, concepts and sources.

use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};

use super::flat::{Flat, by_id};
use super::types::Members;
use super::{FieldId, Value, ValueId};
use crate::base::names::{CandidateCache, same};
use crate::base::text::TextFile;
use crate::base::{BeingId, Result};
use crate::error;

/// A concept's number in one knowledge, from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct ConceptId(pub u32);

/// A source that went into a knowledge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceInfo<'a> {
    /// The name in its manifest, or else the one that the host gave.
    pub name: &'a str,
    /// The version in its manifest, or nothing.
    pub version: &'a str,
}

/// The resolved game database. It never changes, so any thread may read it.
///
/// Beings are numbered in the order that the sources first mention them.
pub struct Knowledge {
    pub(super) flat: Flat,
    /// The text of each of `flat.files`.
    pub(super) texts: Vec<Arc<TextFile<'static>>>,
    /// Whether it was opened from a file of Keel 0.1, whose sources may build to other values today.
    pub(super) is_old: bool,
    pub(super) content_hash: OnceLock<u64>,
    pub(super) gameplay_hash: OnceLock<u64>,
    pub(super) source_hashes: OnceLock<Vec<u64>>,
    pub(super) has_variant_fields: OnceLock<bool>,
    pub(super) hints: Hints,
    /// The compiled rules. The type is erased, since it belongs to a later layer.
    pub(super) compiled: OnceLock<Arc<dyn std::any::Any + Send + Sync>>,
    pub(super) types: OnceLock<Members>,
    pub(super) fields_by_parent: OnceLock<Vec<FieldId>>,
    /// Each reference as its target and the being that makes it, sorted.
    pub(super) references: OnceLock<(Vec<BeingId>, Vec<BeingId>)>,
}

impl std::fmt::Debug for Knowledge {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Knowledge of {} beings", self.being_count())
    }
}

/// A knowledge with nothing in it.
impl Default for Knowledge {
    fn default() -> Self {
        super::Pipeline::new().build(&mut Default::default()).expect("no sources have no faults")
    }
}

/// The names that a refusal may suggest.
#[derive(Default)]
pub(super) struct Hints {
    beings: CandidateCache,
    concepts: CandidateCache,
    pub fields: CandidateCache,
}

impl Knowledge {
    pub(super) fn new(flat: Flat, texts: Vec<Arc<TextFile<'static>>>) -> Self {
        let (content_hash, source_hashes, has_variant_fields, hints, types, fields_by_parent, references) =
            Default::default();
        Self {
            flat,
            texts,
            is_old: false,
            content_hash,
            gameplay_hash: OnceLock::new(),
            source_hashes,
            has_variant_fields,
            hints,
            compiled: OnceLock::new(),
            types,
            fields_by_parent,
            references,
        }
    }

    /// How many beings there are. Their ids run from 1 to this.
    #[inline]
    pub fn being_count(&self) -> u32 {
        self.flat.beings.len() as u32
    }

    /// Every being, ascending.
    pub fn beings(&self) -> impl ExactSizeIterator<Item = BeingId> + Clone + use<> {
        (0..self.being_count()).map(|index| BeingId(index + 1))
    }

    /// The being with a name, in any spelling.
    pub fn find_being(&self, name: &str) -> Option<BeingId> {
        let is_it = |id| self.being_name(BeingId(id)).is_some_and(|found| same(found, name));
        self.flat.being_index.find(0, name, is_it).map(BeingId)
    }

    /// Like [`find_being`](Self::find_being), with a refusal that suggests a near name.
    pub fn require_being(&self, name: &str) -> Result<BeingId> {
        let names = || self.hints.beings.get(|| self.being_names());
        self.find_being(name).ok_or_else(|| error!(NotFound, "there is no being `{name}`").suggesting(name, names()))
    }

    /// The being that a name from an older save stands for: the one so named, or else one `$renamedFrom` it.
    pub fn find_being_or_renamed(&self, name: &str) -> Option<BeingId> {
        let flat = &self.flat;
        let is_it = |id| by_id(&flat.renames, id).is_some_and(|rename| same(flat.text(rename.old_name), name));
        self.find_being(name).or_else(|| Some(by_id(&flat.renames, flat.rename_index.find(0, name, is_it)?)?.being))
    }

    /// The names that a being is `$renamedFrom`.
    pub fn former_names(&self, being: BeingId) -> impl Iterator<Item = &str> {
        let renames = &self.flat.renames[self.flat.renames.partition_point(|rename| rename.being < being)..];
        renames.iter().take_while(move |rename| rename.being == being).map(|rename| self.flat.text(rename.old_name))
    }

    /// The first spelling of a being's name.
    #[inline]
    pub fn being_name(&self, being: BeingId) -> Option<&str> {
        by_id(&self.flat.beings, being.0).map(|record| self.flat.text(record.name))
    }

    /// The names of all beings, by id.
    pub fn being_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.flat.beings.iter().map(|record| self.flat.text(record.name))
    }

    /// A being as an object of its aspects. Its key's place is that of the being's name.
    #[inline]
    pub fn being(&self, being: BeingId) -> Option<Value<'_>> {
        self.value(ValueId(by_id(&self.flat.bodies, being.0)?.root + 1))
    }

    /// One aspect of a being, by name.
    pub fn aspect(&self, being: BeingId, name: &str) -> Option<Value<'_>> {
        self.get(being, self.find_child_field(FieldId::NONE, name)?)
    }

    /// Every being that has an aspect, with its value, ascending.
    pub fn beings_with(&self, aspect: &str) -> impl Iterator<Item = (BeingId, Value<'_>)> + use<'_> {
        let field = self.find_child_field(FieldId::NONE, aspect);
        let candidates = self.beings().take(if field.is_some() { usize::MAX } else { 0 });
        candidates.filter_map(move |being| Some((being, self.get(being, field?)?)))
    }

    /// How many concepts there are. Their ids run from 1 to this.
    pub fn concept_count(&self) -> u32 {
        self.flat.concepts.len() as u32
    }

    /// Every concept that is declared or has a member.
    pub fn concepts(&self) -> impl ExactSizeIterator<Item = ConceptId> + Clone + use<> {
        (0..self.concept_count()).map(|index| ConceptId(index + 1))
    }

    /// The concept with a name, which is given without its `$`.
    pub fn find_concept(&self, name: &str) -> Option<ConceptId> {
        let is_it = |id| self.concept_name(ConceptId(id)).is_some_and(|found| same(found, name));
        self.flat.concept_index.find(0, name, is_it).map(ConceptId)
    }

    /// Like [`find_concept`](Self::find_concept), with a refusal that suggests a near name.
    pub fn require_concept(&self, name: &str) -> Result<ConceptId> {
        let names = || self.hints.concepts.get(|| self.concepts().filter_map(|concept| self.concept_name(concept)));
        self.find_concept(name)
            .ok_or_else(|| error!(NotFound, "there is no concept `{name}`").suggesting(name, names()))
    }

    /// The first spelling of a concept's name.
    pub fn concept_name(&self, concept: ConceptId) -> Option<&str> {
        by_id(&self.flat.concepts, concept.0).map(|record| self.flat.text(record.name))
    }

    /// The beings of a concept, ascending.
    pub fn members(&self, concept: ConceptId) -> &[BeingId] {
        by_id(&self.flat.concepts, concept.0).map_or(&[], |record| &self.flat.members[record.related.range()])
    }

    /// The beings of the concept with a name; none if there is no such concept.
    pub fn members_of(&self, concept: &str) -> &[BeingId] {
        self.members(self.find_concept(concept).unwrap_or_default())
    }

    /// The concepts of a being, ascending.
    pub fn concepts_of(&self, being: BeingId) -> &[ConceptId] {
        let ids = by_id(&self.flat.beings, being.0).map(|record| &self.flat.memberships[record.related.range()]);
        bytemuck::cast_slice(ids.unwrap_or_default())
    }

    /// Whether a being belongs to a concept.
    pub fn is_member(&self, being: BeingId, concept: ConceptId) -> bool {
        self.concepts_of(being).binary_search(&concept).is_ok()
    }

    /// The beings that hold a reference to `target`, ascending.
    pub fn referrers(&self, target: BeingId) -> &[BeingId] {
        let (targets, referrers) = self.references.get_or_init(|| {
            let mut pairs = Vec::new();
            for being in self.beings() {
                self.being(being).inspect(|root| root.for_each_reference(&mut |target| pairs.push((target, being))));
            }
            pairs.sort_unstable();
            pairs.dedup();
            pairs.into_iter().unzip()
        });
        &referrers[targets.partition_point(|&id| id < target)..targets.partition_point(|&id| id <= target)]
    }

    /// The names of the files that it was built from, whose text it holds.
    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(|text| text.name())
    }

    /// The sources, in the order they applied.
    pub fn sources(&self) -> impl ExactSizeIterator<Item = SourceInfo<'_>> + Clone {
        let flat = &self.flat;
        flat.sources
            .iter()
            .map(|source| SourceInfo { name: flat.text(source.name), version: flat.text(source.version) })
    }
}

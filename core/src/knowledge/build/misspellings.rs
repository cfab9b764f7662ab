//! Finds keys that would do nothing: a misspelt name, or a path written as one key.

use foldhash::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

use super::batch::{Entry, directive};
use super::drafts::Drafts;
use super::faults::Faults;
use crate::base::names::{fold, is_slip, same};
use crate::knowledge::flat::Node;

/// Up to this many comparisons, trying every key is quicker than a pass over the beings.
const FEW_COMPARISONS: usize = 1 << 14;
/// Past this many, the remaining names go unchecked, so that a huge schema still builds soon.
const MOST_COMPARISONS: usize = 1 << 24;

impl Drafts<'_> {
    /// Notes each key such as `Health.Max` or `Recipes[0]` whose first part is a key too.
    pub fn find_path_keys(&mut self) {
        let head = |name: &str| self.table.names.find(name[..name.find(['.', '[', '/'])?].trim_end());
        self.path_heads = (0..).zip(self.table.names.iter()).filter_map(|(at, name)| Some((at, head(name)?))).collect();
    }

    /// Warns of an aspect whose key is a path into another aspect.
    pub fn warn_of_path_aspects(&self, faults: &mut Faults) {
        if self.path_heads.is_empty() {
            return;
        }
        let written = || self.entries.iter().flat_map(|entry| self.children(&entry.body));
        let aspects: HashSet<u32> = written().map(|aspect| self.flat().name_of(aspect.key)).collect();
        let is_declared = |name: u32| self.root_type.inner(name).is_some();
        for aspect in written().filter(|aspect| !is_declared(self.flat().name_of(aspect.key))) {
            self.warn_of_path(aspect, |head| aspects.contains(&head) || is_declared(head), faults);
        }
    }

    /// Warns of a field whose key is a path into an object or a list beside it.
    #[cold]
    pub fn warn_of_path_fields(&self, fields: &[Node], faults: &mut Faults) {
        if fields.iter().any(|field| self.path_heads.contains_key(&self.flat().name_of(field.key))) {
            let holders = fields.iter().filter(|field| field.is_container());
            let holders: HashSet<u32> = holders.map(|field| self.flat().name_of(field.key)).collect();
            fields.iter().for_each(|field| self.warn_of_path(field, |head| holders.contains(&head), faults));
        }
    }

    fn warn_of_path(&self, node: &Node, exists: impl Fn(u32) -> bool, faults: &mut Faults) {
        let Some(&head) = self.path_heads.get(&self.flat().name_of(node.key)).filter(|&&head| exists(head)) else {
            return;
        };
        let (key, head) = (self.flat().key(node.key), self.table.names.get(head).unwrap_or_default());
        let advice = match key.contains('[') {
            true => "to change an item of a list, use `$$patch`".to_owned(),
            false => format!("write the field inside it, as in \"{head}\": {{...}}"),
        };
        let message = format!("`{key}` is a key of its own, not a path into `{head}`; {advice}");
        faults.warning("path-as-key", node.key_at(), message);
    }

    /// Inside an aspect, only the `states` of a machine can be renamed.
    pub fn refuse_stray_renames(&self, faults: &mut Faults) {
        if self.inner_renames.is_empty() {
            return;
        }
        let inside = |node: &Node| if node.is_container() { self.children(node) } else { &[] };
        let fields = self.entries.iter().flat_map(|entry| inside(&entry.body)).flat_map(inside);
        let states = fields.filter(|field| same(self.flat().key(field.key), "states")).flat_map(inside);
        let of_states: HashSet<u32> = states.flat_map(inside).map(Node::key_at).collect();
        for &at in self.inner_renames.iter().filter(|at| !of_states.contains(at)) {
            let message = "`$renamedFrom` stands directly in a being, or in a state of a machine".to_owned();
            faults.error("unknown-directive", at, message);
        }
    }

    /// Warns of an undeclared aspect or concept that is one edit away from a declared one.
    pub fn warn_of_misspellings(&self, faults: &mut Faults) {
        let aspects: Vec<u32> = self.declared_aspects().iter().map(|aspect| aspect.key).collect();
        self.warn_of_slips_from("aspect", &aspects, |entry| self.children(&entry.body).iter(), faults);
        let concepts: Vec<u32> = self.declared_concepts.iter().map(|concept| concept.key).collect();
        let joins = |entry: &Entry| self.directives(entry).iter().filter(|node| node.action == directive::CONCEPT);
        self.warn_of_slips_from("concept", &concepts, joins, faults);

        // With no declaration to go by, only stray marks tell a slip: `Unit.` beside `Unit`.
        let (flat, mut seen) = (self.flat(), HashSet::default());
        let used: Vec<&Node> = self.entries.iter().flat_map(joins).filter(|node| seen.insert(node.key)).collect();
        let names: HashSet<_> = used.iter().map(|node| fold(flat.key(node.key))).collect();
        for node in used {
            let name = flat.key(node.key);
            let plain: String = name.trim_end_matches(['.', ',', ';', ':', '。']).nfkc().collect();
            if !same(&plain, name)
                && names.contains(&fold(&plain))
                && !concepts.iter().any(|&it| is_slip(name, flat.key(it)))
            {
                let message = format!("the concept `{name}` differs from another only in its marks");
                faults.warning("misspelt-name", node.key_at(), message).near(Some(plain));
            }
        }
    }

    fn warn_of_slips_from<'a, Keys: Iterator<Item = &'a Node>>(
        &self,
        kind: &str,
        declared: &[u32],
        keys_of: impl Fn(&Entry) -> Keys,
        faults: &mut Faults,
    ) {
        let (flat, names) = (self.flat(), &self.table.names);
        let mut verdicts: HashMap<u32, Option<&str>> = declared.iter().map(|&key| (flat.name_of(key), None)).collect();
        let mut meant = |name: u32| {
            let affordable = if verdicts.len() * declared.len() < MOST_COMPARISONS { declared } else { &[] };
            let mut candidates = affordable.iter().map(|&key| flat.key(key));
            *verdicts
                .entry(name)
                .or_insert_with(|| candidates.find(|it| names.get(name).is_some_and(|name| is_slip(name, it))))
        };
        let is_quick = names.len() * declared.len() <= FEW_COMPARISONS;
        if declared.is_empty() || (is_quick && (0..names.len() as u32).all(|name| meant(name).is_none())) {
            return;
        }
        let mut told = HashSet::default();
        for (entry, node) in self.entries.iter().flat_map(|entry| keys_of(entry).map(move |node| (entry, node))) {
            let name = flat.name_of(node.key);
            if let Some(near) = meant(name).filter(|_| told.insert((entry.file, name))) {
                let message = format!("the {kind} `{}` is not declared", flat.key(node.key));
                faults.warning("misspelt-name", node.key_at(), message).near(Some(near.to_owned()));
            }
        }
    }
}

//! Registers the final beings, their concepts and their former names in the knowledge.

use super::ancestry::{name_in, names_in};
use super::batch::directive;
use super::beings::BeingTable;
use super::drafts::{Drafts, link_names};
use super::faults::Faults;
use crate::base::BeingId;
use crate::base::names::NameTable;
use crate::knowledge::flat::{Named, Rename, Span, by_id};
use crate::knowledge::index::{GONE, NameIndex};

impl BeingTable {
    /// Numbers the beings that are neither removed nor abstract, and links the references to them.
    pub fn admit(&mut self, drafts: &mut Drafts<'_>, faults: &mut Faults) {
        let (mut records, mut ids) = (Vec::with_capacity(self.beings.len()), vec![GONE; self.beings.len()]);
        for (index, id) in ids.iter_mut().enumerate() {
            let being = &self.beings[index];
            if self.exists[index] && !being.is_abstract {
                if being.concepts.len == 0 && !being.is_orphan && !drafts.is_incomplete {
                    self.report_no_concept(drafts, index, faults);
                }
                records.push(Named { name: self.names[index], related: being.concepts });
                *id = records.len() as u32;
                self.beings[index].id = BeingId(*id);
            }
        }
        let renamed_beings = self.renamed_beings(drafts);
        if records.len() < ids.len() {
            self.index.renumber(|id| ids[id as usize - 1]);
        }
        (drafts.knowledge.flat.being_index, drafts.knowledge.flat.beings) = (std::mem::take(&mut self.index), records);
        self.enter_concepts(drafts);
        self.enter_former_names(drafts, &renamed_beings, faults);

        let flat = &drafts.knowledge.flat;
        let name_of = |id| by_id(&flat.beings, id).map(|being| being.name);
        link_names(&mut drafts.arenas, &drafts.links, |names| flat.being_index.find_group(&flat.text, names, name_of));
    }

    fn report_no_concept(&self, drafts: &Drafts<'_>, being: usize, faults: &mut Faults) {
        let at = drafts.entries[self.live_turns(being)[0].entry as usize].extent.start;
        let name = self.name(drafts.flat(), being);
        let message = format!("`{name}` has no concept; give it one, as in \"$Item\": {{}}, or make it `$abstract`");
        // A mod that misspells the being it patches ends up here.
        faults.error("no-concept", at, message).near_being(name);
    }

    /// Concepts are numbered as they are declared, and then as they are first joined.
    fn enter_concepts(&self, drafts: &mut Drafts<'_>) {
        let mut sizes = vec![0u32; drafts.table.names.len()];
        for being in &drafts.flat().beings {
            self.concepts[being.related.range()].iter().for_each(|&name| sizes[name as usize] += 1);
        }
        let flat = drafts.flat();
        let joins = drafts.entries.iter().flat_map(|entry| drafts.directives(entry));
        let joined = joins.filter(|node| node.action == directive::CONCEPT).map(|node| node.key);
        let joined = joined.filter(|&key| sizes[flat.name_of(key) as usize] > 0);
        let (mut ids, mut concepts, mut start) = (vec![0u32; sizes.len()], Vec::new(), 0);
        for key in drafts.declared_concepts.iter().map(|concept| concept.key).chain(joined) {
            let name = flat.name_of(key) as usize;
            if ids[name] == 0 {
                concepts.push(Named { name: flat.keys[key as usize].spelling, related: Span { start, len: 0 } });
                (ids[name], start) = (concepts.len() as u32, start + sizes[name]);
            }
        }
        drafts.given_aspects = drafts.declared_concepts.iter().map(|concept| concept.aspects.clone()).collect();
        let flat = &mut drafts.knowledge.flat;
        flat.members = vec![BeingId::NONE; start as usize];
        flat.memberships.reserve_exact(start as usize);
        for (id, being) in (1..).zip(&mut flat.beings) {
            let first = flat.memberships.len();
            flat.memberships.extend(self.concepts[being.related.range()].iter().map(|&name| ids[name as usize]));
            flat.memberships[first..].sort_unstable();
            being.related = Span::of(first..flat.memberships.len());
            for &concept in &flat.memberships[first..] {
                let members = &mut concepts[concept as usize - 1].related;
                flat.members[members.range().end] = BeingId(id);
                members.len += 1;
            }
        }
        flat.concept_index = NameIndex::new(concepts.iter().map(|concept| (0, flat.text(concept.name))));
        flat.concepts = concepts;
    }

    /// Pairs of a being and a removed being that was renamed to it, sorted.
    fn renamed_beings(&self, drafts: &Drafts<'_>) -> Vec<(usize, usize)> {
        let gone = (0..self.beings.len()).filter(|&being| !self.exists[being]);
        let renamed = |gone| Some((self.find_or_renamed(drafts.flat(), self.name(drafts.flat(), gone))?, gone));
        let mut renamed_beings: Vec<_> = gone.filter_map(renamed).collect();
        renamed_beings.sort_unstable();
        renamed_beings
    }

    /// A former name outlives a mod that replaces the being or renames it again, since saves still hold it.
    fn enter_former_names(&self, drafts: &mut Drafts<'_>, renamed_beings: &[(usize, usize)], faults: &mut Faults) {
        let (mut names, mut heirs) = (NameTable::default(), Vec::new());
        for (index, being) in self.beings.iter().enumerate().filter(|(_, being)| being.id != BeingId::NONE) {
            let earlier = renamed_beings[renamed_beings.partition_point(|it| it.0 < index)..]
                .iter()
                .take_while(|it| it.0 == index);
            let turns = std::iter::once(index).chain(earlier.map(|it| it.1)).flat_map(|it| self.all_turns(it));
            let all = turns.flat_map(|turn| drafts.directives(&drafts.entries[turn.entry as usize]));
            for node in all.filter(|it| it.action == directive::RENAMED_FROM).flat_map(|it| names_in(drafts, it)) {
                let Some(name) = name_in(drafts.flat(), node, faults) else { continue };
                match names.intern(&name) {
                    (_, true) => heirs.push((being.id, node.at)),
                    (known, _) if heirs[known as usize].0 == being.id => {}
                    (known, _) => {
                        let message = format!("two beings are renamed from `{name}`; saves will find the one at");
                        faults.warning("duplicate-rename", node.at, message).citing(heirs[known as usize].1);
                    }
                }
            }
        }
        let flat = &mut drafts.knowledge.flat;
        let rename = |(name, (being, _))| Rename { old_name: Span::append(&mut flat.text, name), being };
        flat.renames = names.iter().zip(heirs).map(rename).collect();
        flat.rename_index = NameIndex::new(names.iter().map(|name| (0, name)));
    }
}

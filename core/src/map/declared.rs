//! The countries that knowledge declares.

use std::sync::{Arc, OnceLock};

use super::countries::{Countries, Origin};
use super::{Country, CountryDetails, Map};
use crate::base::names::NameTable;
use crate::base::{BeingId, Result};
use crate::knowledge::Knowledge;

/// The aspects of a country that are checked when a map is built, but read only on first use.
pub(super) const NAME: &str = "Name";
pub(super) const CAPITAL: &str = "Capital";

#[derive(Debug)]
pub(super) struct DeclaredCountries {
    pub knowledge: Arc<Knowledge>,
    /// This and the next field are in ascending order of being id.
    pub tags: NameTable,
    pub entries: Vec<Entry>,
}

#[derive(Debug)]
pub(super) struct Entry {
    pub being: BeingId,
    pub start: Country,
    pub details: OnceLock<CountryDetails>,
}

impl DeclaredCountries {
    pub fn tag(&self, index: usize) -> &str {
        self.tags.get(index as u32).unwrap_or_default()
    }

    pub fn find(&self, tag: &str) -> Option<usize> {
        self.tags.find(tag).map(|index| index as usize)
    }

    pub fn find_being(&self, being: BeingId) -> Option<usize> {
        self.entries.binary_search_by_key(&being, |entry| entry.being).ok()
    }

    /// The country whose being has, or once had, a key that an older save took for its tag.
    pub fn find_renamed(&self, tag: &str) -> Option<usize> {
        self.find_being(self.knowledge.find_being_or_renamed(tag)?)
    }

    pub fn details(&self, index: usize, map: &Map) -> &CountryDetails {
        let Entry { being, details, .. } = &self.entries[index];
        details.get_or_init(|| {
            let aspect = |name| self.knowledge.aspect(*being, name);
            let name = aspect(NAME).and_then(|name| name.as_text()).or(self.knowledge.being_name(*being));
            let capital = aspect(CAPITAL).and_then(|capital| capital.as_int()?.try_into().ok());
            CountryDetails {
                name: name.unwrap_or_default().to_owned(),
                capital: capital.filter(|&id| map.find_province(id).is_some()).unwrap_or_default(),
            }
        })
    }

    /// Appends the declared countries that `countries` lacks.
    pub fn add_missing(&self, countries: &mut Countries) -> Result<()> {
        for (index, (tag, entry)) in self.tags.iter().zip(&self.entries).enumerate() {
            if countries.tags.find(tag).is_none() {
                countries.add(tag, entry.start, Origin::Declared(index))?;
            }
        }
        Ok(())
    }
}

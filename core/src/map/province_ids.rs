//! From the ids that authors choose to dense indexes, and back.

use foldhash::HashMap;

use super::{Map, ProvinceId};
use crate::base::Result;
use crate::error;

#[derive(Debug)]
pub(super) struct ProvinceIds {
    ascending: Vec<ProvinceId>,
    lookup: Lookup,
}

#[derive(Debug)]
enum Lookup {
    /// By id: the index plus one, or 0.
    Dense(Vec<u32>),
    Sparse(HashMap<ProvinceId, u32>),
}

impl ProvinceIds {
    /// `ascending` holds each id once, and no 0.
    pub fn new(ascending: Vec<ProvinceId>) -> Self {
        let highest = ascending.last().map_or(0, |&id| id as usize);
        let lookup = if highest <= ascending.len() * 4 + 1024 {
            let mut slots = vec![0; highest + 1];
            ascending.iter().zip(1..).for_each(|(&id, slot)| slots[id as usize] = slot);
            Lookup::Dense(slots)
        } else {
            Lookup::Sparse(ascending.iter().copied().zip(0..).collect())
        };
        Self { ascending, lookup }
    }

    #[inline]
    pub fn as_slice(&self) -> &[ProvinceId] {
        &self.ascending
    }

    #[inline]
    pub fn find(&self, id: ProvinceId) -> Option<u32> {
        match &self.lookup {
            Lookup::Dense(slots) => slots.get(id as usize)?.checked_sub(1),
            Lookup::Sparse(indexes) => indexes.get(&id).copied(),
        }
    }

    #[inline]
    pub fn index(&self, id: ProvinceId) -> Result<u32> {
        self.find(id).ok_or_else(|| error!(NotFound, "the map has no province {id}"))
    }
}

impl Map {
    /// How many provinces there are.
    #[inline]
    pub fn province_count(&self) -> usize {
        self.province_ids().len()
    }

    /// The provinces' ids by index, which is ascending order.
    #[inline]
    pub fn province_ids(&self) -> &[ProvinceId] {
        self.shape.ids.as_slice()
    }

    /// A province's index, if there is such a province.
    #[inline]
    pub fn find_province(&self, id: ProvinceId) -> Option<u32> {
        self.shape.ids.find(id)
    }

    /// A province's index. An unknown id is refused.
    #[inline]
    pub fn province_index(&self, id: ProvinceId) -> Result<u32> {
        self.shape.ids.index(id)
    }
}

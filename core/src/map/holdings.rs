//! Each country's provinces, kept up to date in constant time and without allocating.

use super::{CountryId, Map, ProvinceId};
use crate::base::Result;
use crate::base::tracked::Tracked;
use crate::refuse;

const END: u32 = u32::MAX;

/// How a country holds a province.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holding {
    /// As its owner.
    Owned,
    /// As its controller.
    Controlled,
}

/// Who holds each province, with a doubly linked list of provinces for each holder.
#[derive(Clone, Debug)]
pub(super) struct Holders {
    by_province: Tracked<CountryId>,
    links: Vec<Link>,
    /// By country id, up to the highest that has held a province. Country 0, nobody, has a list too.
    lists: Vec<List>,
}

#[derive(Clone, Copy, Debug)]
struct Link {
    previous: u32,
    next: u32,
}

#[derive(Clone, Copy, Debug)]
struct List {
    first: u32,
    count: u32,
}

impl List {
    const EMPTY: Self = Self { first: END, count: 0 };
}

impl Holders {
    pub fn new(provinces: usize) -> Self {
        let count = provinces as u32;
        let link = |at: u32| Link { previous: at.wrapping_sub(1), next: if at + 1 < count { at + 1 } else { END } };
        let links = (0..count).map(link).collect();
        Self { by_province: Tracked::zeroed(provinces), links, lists: vec![List { first: 0, count }] }
    }

    #[inline]
    pub fn as_slice(&self) -> &Tracked<CountryId> {
        &self.by_province
    }

    #[inline]
    pub fn set(&mut self, province: usize, holder: CountryId) {
        if self.lists.len() <= usize::from(holder) {
            self.lists.resize(usize::from(holder) + 1, List::EMPTY);
        }
        let old = &mut self.lists[usize::from(self.by_province[province])];
        self.by_province.set(province, holder);
        let Link { previous, next } = self.links[province];
        old.count -= 1;
        match self.links.get_mut(previous as usize) {
            Some(link) => link.next = next,
            None => old.first = next,
        }
        if let Some(link) = self.links.get_mut(next as usize) {
            link.previous = previous;
        }
        let new = &mut self.lists[usize::from(holder)];
        if let Some(link) = self.links.get_mut(new.first as usize) {
            link.previous = province as u32;
        }
        self.links[province] = Link { previous: END, next: new.first };
        *new = List { first: province as u32, count: new.count + 1 };
    }

    /// Province indexes, in an order that depends on history and so must never reach a host.
    pub fn of(&self, holder: CountryId) -> impl ExactSizeIterator<Item = usize> {
        let List { mut first, count } = self.lists.get(usize::from(holder)).copied().unwrap_or(List::EMPTY);
        (0..count).map(move |_| {
            let province = first as usize;
            first = self.links[province].next;
            province
        })
    }
}

impl Map {
    /// How many provinces a country holds. Country 0 holds those that nobody does.
    pub fn holding_count(&self, country: CountryId, holding: Holding) -> Result<usize> {
        self.check_country_or_none(country.into())?;
        Ok(self.holders(holding).of(country).len())
    }

    /// Writes a country's provinces to the start of `out`, ascending, and returns them.
    pub fn copy_holdings<'a>(
        &self,
        country: CountryId,
        holding: Holding,
        out: &'a mut [ProvinceId],
    ) -> Result<&'a [ProvinceId]> {
        let count = self.holding_count(country, holding)?;
        let Some(out) = out.get_mut(..count) else {
            refuse!(InvalidArgument, "country {country} holds {count} provinces, more than there is room for");
        };
        out.iter_mut().zip(self.holders(holding).of(country)).for_each(|(id, index)| *id = self.province_ids()[index]);
        out.sort_unstable();
        Ok(out)
    }

    /// A country's provinces, ascending.
    pub fn holdings(&self, country: CountryId, holding: Holding) -> Result<Vec<ProvinceId>> {
        let mut provinces = vec![0; self.holding_count(country, holding)?];
        self.copy_holdings(country, holding, &mut provinces)?;
        Ok(provinces)
    }

    fn holders(&self, holding: Holding) -> &Holders {
        match holding {
            Holding::Owned => &self.provinces.owners,
            Holding::Controlled => &self.provinces.controllers,
        }
    }
}

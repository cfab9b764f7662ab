//! The cost of a step, worked out from the map as it is now.

use super::charges::Charge;
use super::cost_model::{Basis, CostModel, Summary};
use super::costs::{BLOCKED, Costs, ONE, TOO_HIGH, product};
use crate::base::{Fixed, Result};
use crate::map::{EdgeKind, Map, ProvinceId, TerrainId};

/// A toll's flag: the product of the charges does not fit fixed point exactly, and is at least the other bits.
const INEXACT: u64 = 1 << 63;

/// A length, a terrain's cost, a request's penalty, eight flags and five other tables.
const MOST_FACTORS: usize = 16;

/// The provinces that one request forbids or avoids.
#[derive(Debug, Default)]
pub(super) struct Marks {
    by_province: Vec<Mark>,
    marked: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mark {
    Free,
    Avoided,
    Forbidden,
}

impl Marks {
    pub fn set(&mut self, map: &Map, forbidden: &[ProvinceId], avoided: &[ProvinceId]) -> Result<()> {
        self.marked.drain(..).for_each(|province| self.by_province[province as usize] = Mark::Free);
        for (ids, mark) in [(avoided, Mark::Avoided), (forbidden, Mark::Forbidden)] {
            for &id in ids {
                let province = map.province_index(id)?;
                self.by_province.resize(map.province_count(), Mark::Free);
                self.by_province[province as usize] = mark;
                self.marked.push(province);
            }
        }
        Ok(())
    }
}

/// A map seen through a profile and a request.
#[derive(Clone, Copy)]
pub(super) struct Pricing<'a> {
    pub map: &'a Map,
    model: &'a CostModel,
    /// Empty when the model ignores them.
    lengths: &'a [Fixed],
    /// Empty when the model ignores the terrains' own costs.
    terrains: &'a [TerrainId],
    open: &'a [bool],
    kinds: &'a [EdgeKind],
    /// Empty when the request marks nothing.
    marks: &'a [Mark],
    avoid_factor: Charge,
    /// Whether anything but the terrain's own cost decides a toll.
    has_tables: bool,
    active_tables: u8,
    border: Charge,
    /// The bits of a toll that bound the factor of a step from below: none if a kind of edge is charged less than 1.
    factor_mask: u64,
}

impl<'a> Pricing<'a> {
    #[inline]
    pub fn new(map: &'a Map, model: &'a CostModel) -> Self {
        let Summary { active_tables, border, has_cheap_kind, .. } = *model.summary();
        Self {
            map,
            model,
            lengths: if model.options.ignore_lengths { &[] } else { map.edge_lengths() },
            terrains: if model.options.terrain_costs { map.province_terrains() } else { &[] },
            open: map.edges_open(),
            kinds: map.adjacency().kinds(),
            marks: &[],
            avoid_factor: Charge::ONE,
            has_tables: active_tables != 0,
            active_tables,
            border,
            factor_mask: if has_cheap_kind { 0 } else { !INEXACT },
        }
    }

    #[must_use]
    pub fn with_marks(self, marks: &'a Marks, avoid_factor: Charge) -> Self {
        if marks.marked.is_empty() {
            return self;
        }
        Self { marks: &marks.by_province, avoid_factor, has_tables: true, ..self }
    }

    /// The same, with avoided provinces charged like any other.
    #[must_use]
    pub fn without_penalty(self) -> Self {
        Self { avoid_factor: Charge::ONE, ..self }
    }

    /// `cost` with the request's penalty for entering a province.
    pub fn with_penalty(&self, cost: u64, province: u32) -> u64 {
        let avoided = self.marks.get(province as usize) == Some(&Mark::Avoided);
        if avoided { product(cost, self.avoid_factor.0) } else { cost }
    }

    #[inline]
    fn terrain_cost(&self, province: u32) -> u64 {
        self.terrains.get(province as usize).map_or(ONE, |&terrain| self.map.move_cost(terrain).to_bits() as u64)
    }

    #[inline(always)]
    fn each_charge(&self, province: u32, mut take: impl FnMut(Charge)) {
        let (map, model, at) = (self.map, self.model, province as usize);
        let is_active = |basis: Basis| self.active_tables & 1 << basis as u8 != 0;
        if is_active(Basis::Terrain) {
            take(model.table(Basis::Terrain).get(map.province_terrains()[at].into()));
        }
        if is_active(Basis::Owner) {
            take(model.table(Basis::Owner).get(map.owners()[at].into()));
        }
        if is_active(Basis::Controller) {
            take(model.table(Basis::Controller).get(map.controllers()[at].into()));
        }
        if is_active(Basis::Province) {
            take(model.table(Basis::Province).get(province));
        }
        let [when_set, when_clear] = model.charged_flags();
        if when_set | when_clear != 0 {
            let flags = map.province_flags()[at];
            let mut charged = flags & when_set | !flags & when_clear;
            while charged != 0 {
                let flag = charged & charged.wrapping_neg();
                take(model.table(if flags & flag != 0 { Basis::FlagSet } else { Basis::FlagClear }).get(flag.into()));
                charged ^= flag;
            }
        }
        match self.marks.get(at) {
            Some(Mark::Avoided) => take(self.avoid_factor),
            Some(Mark::Forbidden) => take(Charge::BLOCKED),
            Some(Mark::Free) | None => {}
        }
    }

    /// All the charges for entering a province as one number for [`step`](Self::step), or [`BLOCKED`].
    #[inline(always)]
    pub fn toll_of(&self, province: u32) -> u64 {
        let toll = self.terrain_cost(province);
        if self.has_tables { self.charged(toll, province) } else { toll }
    }

    #[inline(always)]
    fn charged(&self, mut toll: u64, province: u32) -> u64 {
        let (mut blocked, mut inexact) = (false, false);
        self.each_charge(province, |charge| {
            let wide = u128::from(toll) * u128::from(charge.0);
            blocked |= charge == Charge::BLOCKED;
            inexact |= (wide as u32 != 0) | (wide >> 95 != 0);
            toll = (wide >> 32) as u64 & !INEXACT;
        });
        match (blocked, inexact) {
            (true, _) => BLOCKED,
            (false, true) => INEXACT | toll & !1,
            (false, false) => toll,
        }
    }

    /// The cost of an edge, for callers that keep no tolls.
    #[inline]
    pub fn cost(&self, edge: usize) -> u64 {
        self.step(edge, self.toll_of(self.map.adjacency().targets()[edge]))
    }

    #[inline(never)]
    fn wide_step(&self, edge: usize, length: u64, kind: Charge) -> u64 {
        if kind == Charge::BLOCKED {
            return BLOCKED;
        }
        let target = self.map.adjacency().targets()[edge];
        let mut cost = WideProduct::new(length);
        cost.multiply(kind.0);
        cost.multiply(self.terrain_cost(target));
        self.each_charge(target, |charge| cost.multiply(charge.0));
        cost.rounded_down()
    }
}

impl Costs for Pricing<'_> {
    #[inline(always)]
    fn toll(&mut self, province: u32) -> u64 {
        self.toll_of(province)
    }

    #[inline]
    fn step(&self, edge: usize, toll: u64) -> u64 {
        if toll == BLOCKED || !self.open[edge] {
            return BLOCKED;
        }
        let length = self.lengths.get(edge).map_or(ONE, |length| length.to_bits() as u64);
        let kind = match self.kinds[edge] {
            EdgeKind::BORDER => self.border,
            kind => self.model.table(Basis::EdgeKind).get(kind.0.into()),
        };
        if kind == Charge::ONE && toll & INEXACT == 0 {
            product(length, toll)
        } else {
            self.wide_step(edge, length, kind)
        }
    }

    #[inline]
    fn borders_cost_toll(&self) -> bool {
        self.border == Charge::ONE
    }

    #[inline]
    fn uses_lengths(&self) -> bool {
        !self.lengths.is_empty()
    }

    #[inline]
    fn least_factor(&self, toll: u64) -> u64 {
        toll & self.factor_mask
    }
}

/// A product of fixed-point numbers with every bit kept, so that it rounds once.
struct WideProduct {
    /// Lowest first.
    words: [u64; MOST_FACTORS + 1],
    factors: usize,
}

impl WideProduct {
    fn new(first: u64) -> Self {
        let mut words = [0; MOST_FACTORS + 1];
        words[0] = first;
        Self { words, factors: 1 }
    }

    fn multiply(&mut self, factor: u64) {
        if factor != ONE {
            self.factors += 1;
            let mut carry = 0;
            for word in &mut self.words[..self.factors] {
                let wide = u128::from(*word) * u128::from(factor) + carry;
                (*word, carry) = (wide as u64, wide >> 64);
            }
        }
    }

    fn rounded_down(&self) -> u64 {
        let surplus_bits = 32 * (self.factors - 1);
        let kept = &self.words[surplus_bits / 64..=self.factors];
        let value = (u128::from(kept[1]) << 64 | u128::from(kept[0])) >> (surplus_bits % 64);
        if kept[2..].iter().any(|&word| word != 0) { TOO_HIGH } else { value.min(u128::from(TOO_HIGH)) as u64 }
    }
}

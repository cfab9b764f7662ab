//! The cost model of one profile: its options and its tables of charges.

use std::sync::OnceLock;

use super::charges::{Charge, Charges};
use crate::base::{Fixed, Result};
use crate::map::{EdgeKind, Map, ProvinceField};
use crate::refuse;

/// What a charge depends on. All but [`EdgeKind`](Self::EdgeKind) look at the province that a step enters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// The key is a terrain id, or 0 for none.
    Terrain,
    /// The key is a country id, or 0 for none.
    Owner,
    /// The key is a country id, or 0 for none.
    Controller,
    /// The key is one flag, such as [`WATER`](crate::map::WATER), which the province has.
    FlagSet,
    /// The key is one flag, which the province lacks.
    FlagClear,
    /// The key is the id of the step's kind of edge.
    EdgeKind,
    /// The key is a province id.
    Province,
}

impl Basis {
    /// Every basis.
    pub const ALL: [Self; 7] =
        [Self::Terrain, Self::Owner, Self::Controller, Self::FlagSet, Self::FlagClear, Self::EdgeKind, Self::Province];

    /// The tables that wars and orders keep changing, and that differ from country to country.
    const VOLATILE: [Self; 3] = [Self::Owner, Self::Controller, Self::Province];

    /// Its name in a save.
    pub const fn name(self) -> &'static str {
        ["terrain", "owner", "controller", "flag_set", "flag_clear", "edge_kind", "province"][self as usize]
    }

    /// Checks a key, and gives its place in the table: itself, or a province's index.
    pub(super) fn place(self, map: &Map, key: u32) -> Result<u32> {
        let (known, what) = match self {
            Self::Province => return map.province_index(key),
            Self::FlagSet | Self::FlagClear if key.is_power_of_two() && key <= 128 => return Ok(key),
            Self::FlagSet | Self::FlagClear => {
                refuse!(InvalidArgument, "a flag is one of 1, 2, 4 and so on up to 128, and {key} is not")
            }
            Self::Terrain => return map.check_terrain_or_none(key.into()).map(|()| key),
            Self::Owner | Self::Controller => (0..=map.country_count(), "country"),
            Self::EdgeKind => (1..=map.adjacency().kind_names().len(), "kind of edge"),
        };
        if !known.contains(&(key as usize)) {
            refuse!(NotFound, "the map has no {what} {key}");
        }
        Ok(key)
    }

    /// The reverse of [`place`](Self::place).
    pub(super) fn key(self, map: &Map, place: u32) -> u32 {
        if self == Self::Province { map.province_ids()[place as usize] } else { place }
    }
}

/// What a profile's cost starts from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ProfileOptions {
    /// Multiplies by each terrain's own cost of movement, which mods can patch.
    pub terrain_costs: bool,
    /// Takes every edge's length as 1, and so counts steps.
    pub ignore_lengths: bool,
}

/// What every query needs to know about a profile's tables.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summary {
    /// A bit for each [`Basis`] that charges for the province that a step enters.
    pub active_tables: u8,
    /// The charge for a plain border.
    pub border: Charge,
    /// Whether a kind of edge is charged less than 1.
    pub has_cheap_kind: bool,
    /// The product of a step's charges is never less.
    pub least_factor: f64,
}

#[derive(Clone, Debug)]
pub(super) struct CostModel {
    pub options: ProfileOptions,
    tables: [Charges; Basis::ALL.len()],
    /// The flags that are charged for when set, and when clear.
    charged_flags: [u8; 2],
    /// Worked out by the first query after an edit.
    summary: OnceLock<Summary>,
}

impl PartialEq for CostModel {
    fn eq(&self, other: &Self) -> bool {
        (self.options, &self.tables) == (other.options, &other.tables)
    }
}

impl CostModel {
    /// Charges 1, and does not cross `impassable`.
    pub fn new(options: ProfileOptions) -> Self {
        let tables = Basis::ALL.map(|_| Charges::all(Charge::ONE));
        let mut model = Self { options, tables, charged_flags: [0; 2], summary: OnceLock::new() };
        model.edit(Basis::EdgeKind, |kinds| kinds.set([(EdgeKind::IMPASSABLE.0.into(), Charge::BLOCKED)].into_iter()));
        model
    }

    #[inline]
    pub fn table(&self, basis: Basis) -> &Charges {
        &self.tables[basis as usize]
    }

    pub fn edit(&mut self, basis: Basis, change: impl FnOnce(&mut Charges)) {
        change(&mut self.tables[basis as usize]);
        self.summary.take();
        self.charged_flags = [Basis::FlagSet, Basis::FlagClear].map(|basis| {
            (0..8).map(|bit| 1u8 << bit).filter(|&flag| self.table(basis).get(flag.into()) != Charge::ONE).sum()
        });
    }

    /// Replaces a table, and returns whether that may have changed it.
    pub fn fill(
        &mut self,
        basis: Basis,
        usual: Charge,
        exceptions: impl Iterator<Item = (u32, Charge)> + Clone,
    ) -> bool {
        let differs = usual != self.table(basis).usual() || !exceptions.clone().eq(self.table(basis).exceptions());
        if differs {
            self.edit(basis, |table| {
                table.reset(usual);
                table.set(exceptions);
            });
        }
        differs
    }

    #[inline]
    pub fn charged_flags(&self) -> [u8; 2] {
        self.charged_flags
    }

    #[inline]
    pub fn summary(&self) -> &Summary {
        self.summary.get_or_init(|| {
            let of_flags = (0..8).map(|bit| 1 << bit);
            let of_flags =
                of_flags.map(|flag| self.table(Basis::FlagSet).get(flag).min(self.table(Basis::FlagClear).get(flag)));
            let others = Basis::ALL.into_iter().filter(|basis| !matches!(basis, Basis::FlagSet | Basis::FlagClear));
            let least = others.map(|basis| self.table(basis).least()).chain(of_flags);
            let active =
                Basis::ALL.into_iter().filter(|&basis| basis != Basis::EdgeKind && !self.table(basis).is_neutral());
            Summary {
                active_tables: active.map(|basis| 1 << basis as u8).sum(),
                border: self.table(Basis::EdgeKind).get(EdgeKind::BORDER.0.into()),
                has_cheap_kind: self.table(Basis::EdgeKind).least() < Charge::ONE,
                least_factor: least.map(|charge| charge.factor().map_or(1.0, Fixed::to_f64)).product(),
            }
        })
    }

    /// The map's revision at the last change to anything that this model reads.
    #[inline]
    pub fn revision(&self, map: &Map) -> u64 {
        let varies = |basis| self.table(basis).has_exceptions();
        let fields = [
            (ProvinceField::Owner, varies(Basis::Owner)),
            (ProvinceField::Controller, varies(Basis::Controller)),
            (ProvinceField::Terrain, varies(Basis::Terrain) || self.options.terrain_costs),
            (ProvinceField::Flags, self.charged_flags != [0; 2]),
        ];
        let read = fields.into_iter().filter(|&(_, is_read)| is_read).map(|(field, _)| map.field_revision(field));
        read.fold(map.edge_revision(!self.options.ignore_lengths), u64::max)
    }

    /// The model with each volatile table flattened to its least charge. It never charges more than
    /// this one, moving borders leave it alone, and the profiles of many countries have the same.
    pub fn group(&self) -> Self {
        let tables = Basis::ALL.map(|basis| match self.table(basis) {
            table if Basis::VOLATILE.contains(&basis) => Charges::all(table.least()),
            table => table.clone(),
        });
        Self { tables, summary: OnceLock::new(), ..*self }
    }

    /// Whether [`group`](Self::group) would give `group`.
    pub fn belongs_to(&self, group: &Self) -> bool {
        self.options == group.options
            && Basis::ALL.iter().all(|&basis| match (self.table(basis), group.table(basis)) {
                (ours, theirs) if Basis::VOLATILE.contains(&basis) => ours.least() == theirs.usual(),
                (ours, theirs) => ours == theirs,
            })
    }

    /// A model that charges no more than either of two groups, if the two differ only in their charges for terrain.
    pub fn supergroup_with(&self, other: &Self) -> Option<Self> {
        let is_same = |basis| self.table(basis) == other.table(basis);
        let travel_alike = self.options == other.options
            && [Basis::FlagSet, Basis::FlagClear, Basis::EdgeKind].into_iter().all(is_same);
        travel_alike.then(|| Self {
            tables: Basis::ALL.map(|basis| self.table(basis).least_of_both(other.table(basis))),
            summary: OnceLock::new(),
            ..*self
        })
    }

    /// Whether the model charges more than its group anywhere.
    pub fn exceeds_group(&self) -> bool {
        Basis::VOLATILE.iter().any(|&basis| self.table(basis).has_exceptions())
    }
}

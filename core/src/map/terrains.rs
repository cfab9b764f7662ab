//! Kinds of ground. They are content: a save holds only which name has which id.

use super::{Colour, Map, ProvinceField, TerrainId, limits};
use crate::base::names::same;
use crate::base::{Fixed, Result};
use crate::{error, refuse};

/// A kind of ground.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terrain {
    /// Its name.
    pub name: String,
    /// The colours that stand for it in a terrain image.
    pub colours: Vec<Colour>,
    /// The flags that its provinces take on, such as [`WATER`](super::WATER).
    pub flags: u8,
    /// What a profile that goes by terrain charges for it.
    pub move_cost: Fixed,
}

impl Terrain {
    /// Land with no colour that costs 1.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), colours: Vec::new(), flags: 0, move_cost: Fixed::ONE }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Terrains {
    /// By id minus one. A terrain that a load found gone may leave a gap, so that later ids stay true.
    by_id: Vec<Option<Terrain>>,
    /// Terrains that a load or a rollback removed. A save holds only their names, so a later load may need them.
    retired: Vec<Terrain>,
}

impl Terrains {
    #[inline]
    pub fn get(&self, id: TerrainId) -> Option<&Terrain> {
        self.by_id.get(usize::from(id).wrapping_sub(1))?.as_ref()
    }

    #[inline]
    pub fn flags(&self, id: TerrainId) -> u8 {
        self.get(id).map_or(0, |terrain| terrain.flags)
    }

    /// By id minus one, with an empty name for a gap.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.by_id.iter().map(|terrain| terrain.as_ref().map_or("", |terrain| &terrain.name))
    }

    pub fn iter(&self) -> impl Iterator<Item = (TerrainId, &Terrain)> + Clone {
        self.by_id.iter().zip(1..=TerrainId::MAX).filter_map(|(terrain, id)| Some((id, terrain.as_ref()?)))
    }

    pub fn find(&self, name: &str) -> Option<TerrainId> {
        self.iter().find(|(_, terrain)| same(&terrain.name, name)).map(|(id, _)| id)
    }

    pub fn add(&mut self, terrain: Terrain) -> Result<TerrainId> {
        let Terrain { name, move_cost, .. } = &terrain;
        if name.is_empty() {
            refuse!(InvalidArgument, "a terrain needs a name");
        } else if self.find(name).is_some() {
            refuse!(AlreadyExists, "the map has a terrain `{name}` already");
        } else if *move_cost < Fixed::ZERO {
            refuse!(InvalidArgument, "terrain `{name}` cannot have the negative cost {move_cost}");
        }
        limits::check(terrain.colours.len(), limits::TERRAIN_COLOURS, "colours for one terrain")?;
        limits::check(self.by_id.len() + 1, limits::TERRAINS, "terrains")?;
        for (_, other) in self.iter() {
            if let Some(colour) = terrain.colours.iter().find(|colour| other.colours.contains(colour)) {
                refuse!(AlreadyExists, "terrain `{name}` has the colour {colour} of terrain `{}`", other.name);
            }
        }
        self.by_id.push(Some(terrain));
        Ok(self.by_id.len() as TerrainId)
    }

    /// The highest id.
    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    /// Gives a retired terrain of that name an id again, perhaps past the limit until they are `rearranged`.
    pub fn bring_back(&mut self, name: &str) {
        let retired = self.retired.iter().position(|terrain| same(&terrain.name, name));
        if let Some(at) = retired.filter(|_| self.index_of(name).is_none()) {
            self.by_id.push(Some(self.retired.swap_remove(at)));
        }
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.names().position(|other| !name.is_empty() && same(other, name))
    }

    /// A copy without the named terrains, and with the gaps closed.
    pub fn without<'a>(&self, names: impl Iterator<Item = &'a str> + Clone) -> Self {
        let is_kept = |terrain: &&Terrain| !names.clone().any(|name| same(name, &terrain.name));
        let by_id = self.by_id.iter().flatten().filter(is_kept).cloned().map(Some).collect();
        Self { by_id, retired: self.retired.iter().filter(is_kept).cloned().collect() }
    }

    pub fn has_gap(&self) -> bool {
        self.by_id.contains(&None)
    }

    /// The terrains at these indexes, or gaps. The others retire.
    pub fn rearranged(mut self, indexes: impl Iterator<Item = Option<usize>>) -> Self {
        let by_id = indexes.map(|index| self.by_id[index?].take()).collect();
        for terrain in self.by_id.into_iter().flatten() {
            self.retired.retain(|other| !same(&other.name, &terrain.name));
            self.retired.push(terrain);
        }
        Self { by_id, retired: self.retired }
    }
}

impl Map {
    /// Adds a terrain. Ids count up from 1.
    pub fn add_terrain(&mut self, terrain: Terrain) -> Result<TerrainId> {
        self.terrains.add(terrain)
    }

    /// The highest terrain id.
    #[inline]
    pub fn terrain_count(&self) -> usize {
        self.terrains.by_id.len()
    }

    /// Every terrain, with its id.
    pub fn terrains(&self) -> impl Iterator<Item = (TerrainId, &Terrain)> + Clone {
        self.terrains.iter()
    }

    /// One terrain.
    pub fn terrain(&self, id: TerrainId) -> Result<&Terrain> {
        self.terrains.get(id).ok_or_else(|| error!(NotFound, "the map has no terrain {id}"))
    }

    /// The terrain of that name.
    pub fn terrain_named(&self, name: &str) -> Result<TerrainId> {
        let missing =
            || error!(NotFound, "the map has no terrain `{name}`").suggesting(name, self.terrains.names().collect());
        self.terrains.find(name).ok_or_else(missing)
    }

    /// A terrain's cost of movement, or 1 for none. Only a load changes it, and then counts every
    /// province as changed.
    #[inline]
    pub fn move_cost(&self, terrain: TerrainId) -> Fixed {
        self.terrains.get(terrain).map_or(Fixed::ONE, |terrain| terrain.move_cost)
    }

    /// The lowest cost of movement that any province has now.
    pub(crate) fn least_move_cost(&self) -> Fixed {
        let in_use = (0..=TerrainId::MAX).filter(|&id| self.provinces.terrain_counts[usize::from(id)] > 0);
        in_use.map(|id| self.move_cost(id)).min().unwrap_or(Fixed::ONE)
    }

    /// Replaces all terrains. Where a terrain's definition differs, its provinces count as changed.
    pub(super) fn replace_terrains(&mut self, terrains: Terrains) {
        let before = std::mem::replace(&mut self.terrains, terrains);
        let differs: Vec<_> = (0..=TerrainId::MAX).map(|id| before.get(id) != self.terrains.get(id)).collect();
        for (index, &terrain) in self.provinces.terrains.iter().enumerate() {
            if differs[usize::from(terrain)] {
                self.changes.field(index, ProvinceField::Terrain);
            }
        }
    }

    /// Sets a terrain and its flags while the map is built, so no change is recorded.
    pub(super) fn start_with_terrain(&mut self, index: usize, terrain: TerrainId) {
        self.provinces.put(ProvinceField::Terrain, index, terrain.into());
        self.provinces.flags.set(index, self.terrains.flags(terrain));
    }

    #[inline]
    pub(crate) fn check_terrain_or_none(&self, id: i64) -> Result<()> {
        if id != 0 && TerrainId::try_from(id).ok().and_then(|id| self.terrains.get(id)).is_none() {
            refuse!(NotFound, "the map has no terrain {id}");
        }
        Ok(())
    }
}

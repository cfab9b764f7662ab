//! Kinds of ground. They are content: a save holds only which name has which id.

use super::{Colour, Map, TerrainId, limits};
use crate::base::codec::Losses;
use crate::base::names::same;
use crate::base::{Fixed, Result};
use crate::knowledge::Knowledge;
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

/// By id less one. A terrain that a load found gone leaves a gap, so that later ids stay true.
#[derive(Clone, Debug, Default)]
pub(super) struct Terrains(Vec<Option<Terrain>>);

impl Terrains {
    #[inline]
    pub fn get(&self, id: TerrainId) -> Option<&Terrain> {
        self.0.get(usize::from(id).wrapping_sub(1))?.as_ref()
    }

    #[inline]
    pub fn flags(&self, id: TerrainId) -> u8 {
        self.get(id).map_or(0, |terrain| terrain.flags)
    }

    /// By id less one, with an empty name for a gap.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.iter().map(|terrain| terrain.as_ref().map_or("", |terrain| &terrain.name))
    }

    pub fn iter(&self) -> impl Iterator<Item = (TerrainId, &Terrain)> + Clone {
        self.0.iter().zip(1..=TerrainId::MAX).filter_map(|(terrain, id)| Some((id, terrain.as_ref()?)))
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
        limits::check(self.0.len() + 1, limits::TERRAINS, "terrains")?;
        for (_, other) in self.iter() {
            if let Some(colour) = terrain.colours.iter().find(|colour| other.colours.contains(colour)) {
                refuse!(AlreadyExists, "terrain `{name}` has the colour {colour} of terrain `{}`", other.name);
            }
        }
        self.0.push(Some(terrain));
        Ok(self.0.len() as TerrainId)
    }

    /// The same terrains under the ids of a save, followed by those that it lacks.
    pub fn renumbered<'a>(
        &self,
        saved: impl Iterator<Item = &'a str> + Clone,
        knowledge: Option<&Knowledge>,
        losses: &mut Losses,
    ) -> Result<Self> {
        let mut next = Self::default();
        for name in saved.clone() {
            if next.0.len() == limits::TERRAINS || next.find(name).is_some() {
                refuse!(Corrupt, "the saved terrains are too many, or hold `{name}` twice");
            }
            let renamed = || {
                let new_name = knowledge?.being_name(knowledge?.find_being_or_renamed(name)?)?;
                let is_taken = next.find(new_name).is_some() || saved.clone().any(|other| same(other, new_name));
                self.find(new_name).filter(|_| !is_taken)
            };
            let terrain = self.find(name).or_else(renamed).and_then(|id| self.get(id));
            if terrain.is_none() && !name.is_empty() {
                losses.missing("terrain", name);
            }
            next.0.push(terrain.cloned());
        }
        for (_, terrain) in self.iter() {
            if next.find(&terrain.name).is_none() {
                next.add(terrain.clone())?;
            }
        }
        Ok(next)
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
        self.terrains.0.len()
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

    /// Sets a terrain and its flags while the map is built, which is no change.
    pub(super) fn start_with_terrain(&mut self, index: usize, terrain: TerrainId) {
        self.provinces.terrains.set(index, terrain);
        self.provinces.flags.set(index, self.terrains.flags(terrain));
    }

    #[inline]
    pub(super) fn check_terrain_or_none(&self, id: i64) -> Result<()> {
        if id != 0 && TerrainId::try_from(id).ok().and_then(|id| self.terrains.get(id)).is_none() {
            refuse!(NotFound, "the map has no terrain {id}");
        }
        Ok(())
    }
}

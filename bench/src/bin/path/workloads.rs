//! What is asked of Keel and of every peer: a map, travellers, and rounds of edits and queries.

use keel_core::base::{Fixed, Random, Result};
use keel_core::map::{Colour, EdgeList, Map, NewEdge, Point, ProvinceField, Terrain, WATER};
use keel_core::path::{Basis, Charge, Pathfinder, ProfileId, ProfileOptions, Request, Route, Status};
use keel_mapgen::GeneratedMap;

const COUNTRIES: u32 = 200;
/// Provinces that change, and queries that follow, in a round.
pub const ROUND: usize = 200;

/// The peers' weights count in parts of this many.
pub const EIGHTHS: u32 = 8;

/// One profile, and the same rules in plain terms for the peers.
pub struct Traveller {
    pub profile: ProfileId,
    counts_steps: bool,
    keeps_to_land: bool,
    /// By owner: the factor, or 0 for a closed border.
    by_owner: Vec<u32>,
    /// By terrain: the factor on its own cost, in eighths.
    by_terrain: [u32; 4],
}

impl Traveller {
    /// The factor in eighths for a province of this terrain and owner, or 0 where it is closed.
    #[inline]
    pub fn weight(&self, terrain: u8, owner: u16) -> u32 {
        u32::from(terrain) * self.by_terrain[usize::from(terrain % 4)] * self.by_owner[usize::from(owner)]
    }

    /// The factor on the length of an edge into each province in eighths, or 0 where it is closed.
    pub fn weights(&self, map: &Map) -> Vec<u32> {
        (0..map.province_count() as u32).map(|index| self.weight_at(map, index)).collect()
    }

    fn weight_at(&self, map: &Map, index: u32) -> u32 {
        let state = map.province_at(index);
        match self.keeps_to_land && state.flags & WATER != 0 {
            true => 0,
            false if self.counts_steps => EIGHTHS,
            false => self.weight(state.terrain, state.owner),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Query {
    pub start: u32,
    pub goal: u32,
    pub traveller: usize,
    /// By plain Dijkstra.
    pub cost: Fixed,
}

pub struct Round {
    pub field: ProvinceField,
    pub edits: Vec<(u32, i64)>,
    /// Edges that get another length.
    pub lengths: Vec<(u32, Fixed)>,
    pub queries: Vec<Query>,
}

impl Round {
    pub fn apply(&self, map: &mut Map) -> Result<()> {
        map.set_edge_lengths(self.lengths.iter().copied())?;
        map.set_many(self.field, self.edits.iter().copied())
    }
}

pub struct Workload<'a> {
    pub world: &'a GeneratedMap,
    /// As it is before the first round, and never searched.
    pub finder: Pathfinder,
    pub travellers: Vec<Traveller>,
    pub rounds: Vec<Round>,
    random: Random,
    /// The most steps from a start to its goal, if goals are near.
    most_steps: Option<u32>,
    /// What one edge's length is divided by before each round.
    shortening: Option<Fixed>,
}

impl<'a> Workload<'a> {
    /// Terrains 1 to 3 that cost 1 to 3, the generator's seas, and 200 countries.
    fn new(world: &'a GeneratedMap) -> Result<Self> {
        let (mut list, at) = (EdgeList::default(), |pixel: u32| Fixed::from_int(pixel.into()));
        list.provinces = (1..=world.plan.provinces).collect();
        list.centres = world.centres.iter().map(|centre| Point { x: at(centre.x), y: at(centre.y) }).collect();
        world.pairs.iter().for_each(|&(a, b)| list.both_ways(NewEdge::border(a, b).with_length(world.distance(a, b))));
        let mut map = list.build()?;
        for cost in 1..=3 {
            map.add_terrain(Terrain { move_cost: Fixed::from_int(cost), ..Terrain::new(format!("terrain {cost}")) })?;
        }
        for country in 1..=COUNTRIES {
            map.add_country(&format!("C{country}"), Colour::default())?;
        }
        map.set_many(ProvinceField::Terrain, (1..).zip(world.terrain.iter().map(|&terrain| terrain.into())))?;
        map.set_many(ProvinceField::Flags, (1..).zip(world.sea.iter().map(|&sea| i64::from(u8::from(sea) * WATER))))?;
        map.set_many(ProvinceField::Owner, (1..).zip(world.regions(COUNTRIES, 2).into_iter().map(i64::from)))?;
        Ok(Self {
            world,
            finder: Pathfinder::new(map),
            travellers: Vec::new(),
            rounds: Vec::new(),
            random: Random::new(3),
            most_steps: None,
            shortening: None,
        })
    }

    /// Cost is distance times terrain.
    pub fn terrain(world: &'a GeneratedMap, queries: usize) -> Result<Self> {
        Self::new(world)?.with_traveller(false, false, |_, _| 1)?.with_rounds(1, None, queries)
    }

    /// The same, and 200 provinces get another terrain before each round's queries.
    pub fn changing_terrain(world: &'a GeneratedMap, rounds: usize) -> Result<Self> {
        Self::new(world)?.with_traveller(false, false, |_, _| 1)?.with_rounds(
            rounds,
            Some(ProvinceField::Terrain),
            ROUND,
        )
    }

    /// Each goal is drawn from the provinces within `steps` of its start. Cost is distance times terrain, or 1 a step.
    pub fn nearby(world: &'a GeneratedMap, steps: u32, counts_steps: bool, queries: usize) -> Result<Self> {
        let workload = Self { most_steps: Some(steps), ..Self::new(world)? };
        workload.with_traveller(counts_steps, false, |_, _| 1)?.with_rounds(1, None, queries)
    }

    /// Cost is distance times terrain, and one edge's length is divided by `divisor` before each query.
    pub fn shortened_edges(world: &'a GeneratedMap, queries: usize, divisor: Fixed) -> Result<Self> {
        let workload = Self { shortening: Some(divisor), ..Self::new(world)? };
        workload.with_traveller(false, false, |_, _| 1)?.with_rounds(queries, None, 1)
    }

    /// Every step costs 1.
    pub fn uniform(world: &'a GeneratedMap, queries: usize) -> Result<Self> {
        Self::new(world)?.with_traveller(true, false, |_, _| 1)?.with_rounds(1, None, queries)
    }

    /// No sea, and a tenth of the countries closed. With `rounds`, borders move between them.
    pub fn land(world: &'a GeneratedMap, rounds: Option<usize>, queries: usize) -> Result<Self> {
        let workload = Self::new(world)?.with_traveller(false, true, |random, _| u32::from(random.below(10) != 0))?;
        workload.with_rounds(rounds.unwrap_or(1), rounds.map(|_| ProvinceField::Owner), queries)
    }

    /// Each country has a tenth of the others closed to it and a tenth as enemies, who cost double.
    /// They take turns, and borders move after each has had one.
    /// With `own_speeds`, each also pays up to half more for each terrain.
    pub fn countries(world: &'a GeneratedMap, own_speeds: bool, rounds: usize) -> Result<Self> {
        let mut workload = Self::new(world)?;
        for own in 1..=COUNTRIES {
            let stance = |random: &mut Random, country| match random.below(10) {
                0 if country != own => 0,
                1 if country != own => 2,
                _ => 1,
            };
            workload = workload.with_traveller(false, false, stance)?;
        }
        for traveller in workload.travellers.iter_mut().filter(|_| own_speeds) {
            for (terrain, eighths) in (0..).zip(&mut traveller.by_terrain).skip(1) {
                *eighths += workload.random.below(5) as u32;
                let factor = Fixed::from_int((*eighths).into()).divide(Fixed::from_int(EIGHTHS.into()))?;
                workload.finder.set_charge(traveller.profile, Basis::Terrain, terrain, Charge::times(factor)?)?;
            }
        }
        workload.with_rounds(rounds, Some(ProvinceField::Owner), ROUND)
    }

    pub fn counts_steps(&self) -> bool {
        self.travellers[0].counts_steps
    }

    pub fn queries(&self) -> impl Iterator<Item = &Query> {
        self.rounds.iter().flat_map(|round| &round.queries)
    }

    /// Replays the rounds for a peer, with the weights that hold for each query.
    pub fn replay(&self, mut visit: impl FnMut(&Query, &[u32], bool)) -> Result<()> {
        let mut map = self.finder.map.clone();
        for round in &self.rounds {
            round.apply(&mut map)?;
            for queries in round.queries.chunk_by(|a, b| a.traveller == b.traveller) {
                let weights = self.travellers[queries[0].traveller].weights(&map);
                queries.iter().enumerate().for_each(|(index, query)| visit(query, &weights, index == 0));
            }
        }
        Ok(())
    }

    fn with_traveller(
        mut self,
        counts_steps: bool,
        keeps_to_land: bool,
        stance: impl Fn(&mut Random, u32) -> u32,
    ) -> Result<Self> {
        let options = ProfileOptions { terrain_costs: !counts_steps, ignore_lengths: counts_steps };
        let profile = self.finder.add_profile(&format!("traveller {}", self.travellers.len()), options)?;
        let by_owner: Vec<u32> = (0..=COUNTRIES).map(|country| stance(&mut self.random, country)).collect();
        for (country, &factor) in (0..).zip(&by_owner) {
            let charge = if factor == 0 { Charge::BLOCKED } else { Charge::times(Fixed::from_int(factor.into()))? };
            self.finder.set_charge(profile, Basis::Owner, country, charge)?;
        }
        if keeps_to_land {
            self.finder.set_charge(profile, Basis::FlagSet, WATER.into(), Charge::BLOCKED)?;
        }
        self.travellers.push(Traveller { profile, counts_steps, keeps_to_land, by_owner, by_terrain: [EIGHTHS; 4] });
        Ok(self)
    }

    /// Queries join random provinces that have a route, since the peers search everything where there is none.
    fn with_rounds(mut self, rounds: usize, field: Option<ProvinceField>, queries: usize) -> Result<Self> {
        let (mut plain, mut route) = (self.finder.clone(), Route::default());
        plain.configure(crate::runner::settings(keel_core::path::Acceleration::Off));
        for _ in 0..rounds {
            let edits = field.map_or(Vec::new(), |field| (0..ROUND).map(|_| self.edit(&plain.map, field)).collect());
            let lengths = Vec::from_iter(self.shortening.map(|divisor| self.shorten(&plain.map, divisor)).transpose()?);
            let mut round =
                Round { field: field.unwrap_or(ProvinceField::Terrain), edits, lengths, queries: Vec::new() };
            round.apply(&mut plain.map)?;
            while round.queries.len() < queries {
                let start = self.province();
                let goal = self.goal(start);
                let traveller = round.queries.len() % self.travellers.len();
                plain.find_path(&Request::new(start, goal, self.travellers[traveller].profile), &mut route)?;
                if route.status == Status::Found && self.travellers[traveller].weight_at(&plain.map, start - 1) > 0 {
                    round.queries.push(Query { start, goal, traveller, cost: route.cost });
                }
            }
            self.rounds.push(round);
        }
        Ok(self)
    }

    fn province(&mut self) -> u32 {
        1 + self.random.below(self.world.plan.provinces.into()) as u32
    }

    fn goal(&mut self, start: u32) -> u32 {
        let Some(most_steps) = self.most_steps else { return self.province() };
        let (adjacency, mut seen) = (self.finder.map.adjacency(), vec![false; self.finder.map.province_count()]);
        let (mut near, mut done) = (vec![start - 1], 0);
        seen[start as usize - 1] = true;
        for _ in 0..most_steps {
            for at in std::mem::replace(&mut done, near.len())..near.len() {
                let neighbours = adjacency.targets()[adjacency.outgoing(near[at])].iter();
                near.extend(neighbours.filter(|&&next| !std::mem::replace(&mut seen[next as usize], true)));
            }
        }
        1 + near[1 + self.random.below(near.len() as u64 - 1) as usize]
    }

    fn shorten(&mut self, map: &Map, divisor: Fixed) -> Result<(u32, Fixed)> {
        let edge = self.random.below(map.edge_count() as u64) as usize;
        Ok((edge as u32 + 1, map.edge_lengths()[edge].divide(divisor)?))
    }

    /// Another terrain for a province, or a neighbour's owner for one that lies at a border.
    fn edit(&mut self, map: &Map, field: ProvinceField) -> (u32, i64) {
        loop {
            let (province, neighbour) = self.world.pairs[self.random.below(self.world.pairs.len() as u64) as usize];
            let [now, beside] = [province, neighbour].map(|id| i64::from(map.field_at(field, id - 1)));
            match field {
                ProvinceField::Terrain => return (province, 1 + (now + self.random.below(2) as i64) % 3),
                _ if now != beside => return (province, beside),
                _ => {}
            }
        }
    }
}

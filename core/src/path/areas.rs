//! Queries about many provinces at once: a range, a flow field and a cost table.

use parking_lot::Mutex;

use super::Pathfinder;
use super::costs::BLOCKED;
use super::dijkstra::Dijkstra;
use super::pathfinder::Scratch;
use super::pricing::Pricing;
use super::request::{Options, Status};
use crate::base::{Fixed, Result, threads};
use crate::map::ProvinceId;
use crate::refuse;

/// In a cost table: no route, or none within the maximum cost.
pub const NO_ROUTE: Fixed = Fixed::from_int(-1);

/// A province in a range or a flow field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reached {
    /// The province.
    pub province: ProvinceId,
    /// The province before it on its route in a range, and after it in a flow field. 0 for the start or goal.
    pub via: ProvinceId,
    /// The cost of its route.
    pub cost: Fixed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    FromOrigin,
    ToOrigin,
}

impl Direction {
    #[inline]
    fn next(self, search: &mut Dijkstra<'_, Pricing<'_>>) -> Option<u32> {
        match self {
            Self::FromOrigin => search.advance(),
            Self::ToOrigin => search.retreat(),
        }
    }
}

impl Pathfinder {
    /// Lists every province that can be reached from `start` within the options' maximum cost, by
    /// ascending cost and then id.
    pub fn range(&self, start: ProvinceId, options: &Options<'_>, reached: &mut Vec<Reached>) -> Result<()> {
        self.spread(start, Direction::FromOrigin, options, reached)
    }

    /// Lists every province from which `goal` can be reached within the options' maximum cost, with its
    /// next step, by ascending cost and then id.
    pub fn flow_field(&self, goal: ProvinceId, options: &Options<'_>, reached: &mut Vec<Reached>) -> Result<()> {
        self.spread(goal, Direction::ToOrigin, options, reached)
    }

    fn spread(
        &self,
        id: ProvinceId,
        direction: Direction,
        options: &Options<'_>,
        out: &mut Vec<Reached>,
    ) -> Result<()> {
        let (origin, ids) = (self.map.province_index(id)?, self.map.province_ids());
        self.with_search(origin, options, |search, _| {
            out.clear();
            while let Some(province) = direction.next(search) {
                let label = search.label(province);
                let via = if province == origin { 0 } else { ids[label.tie.province() as usize] };
                out.push(Reached { province: ids[province as usize], via, cost: Fixed::from_bits(label.cost as i64) });
            }
            if options.max_cost.is_none() && search.was_cut_short() {
                out.clear();
                refuse!(Overflow, "a route of province {id} costs more than fixed point holds; give a maximum cost");
            }
            out.chunk_by_mut(|a, b| a.cost == b.cost).for_each(|equal| equal.sort_unstable_by_key(|one| one.province));
            Ok(())
        })
    }

    /// Writes the cost from each start to each goal, a row for each start, or [`NO_ROUTE`]. It runs on
    /// as many threads as are allowed.
    pub fn cost_table(
        &self,
        starts: &[ProvinceId],
        goals: &[ProvinceId],
        options: &Options<'_>,
        costs: &mut [Fixed],
    ) -> Result<()> {
        if starts.len().checked_mul(goals.len()) != Some(costs.len()) {
            refuse!(InvalidArgument, "{} costs are no table of {} by {}", costs.len(), starts.len(), goals.len());
        }
        self.check_options(options)?;
        starts.iter().chain(goals).try_for_each(|&id| self.map.province_index(id).map(drop))?;

        // One search serves a whole row or column, so search from the side that has fewer.
        let (direction, origins, others, strides) = if starts.len() <= goals.len() {
            (Direction::FromOrigin, starts, goals, (goals.len(), 1))
        } else {
            (Direction::ToOrigin, goals, starts, (1, goals.len()))
        };
        let by_pairs = self.index.beats_one_search(&self.map, self.profiles.get(options.profile)?, others.len());
        let (table, refusal) = (Mutex::new(costs), Mutex::new(None));
        threads::for_each(&mut vec![(); origins.len()], |line, ()| {
            let write = |place: usize, cost| table.lock()[line * strides.0 + place * strides.1] = cost;
            let filled = match by_pairs {
                true => self.line_by_pairs(origins[line], direction, others, options, write),
                false => self.line_by_search(origins[line], direction, others, options, write),
            };
            if let Err(cause) = filled {
                let mut first = refusal.lock();
                if first.as_ref().is_none_or(|&(earlier, _)| line < earlier) {
                    *first = Some((line, cause));
                }
            }
        });
        refusal.into_inner().map_or(Ok(()), |(_, cause)| Err(cause))
    }

    fn line_by_search(
        &self,
        origin: ProvinceId,
        direction: Direction,
        others: &[ProvinceId],
        options: &Options<'_>,
        write: impl Fn(usize, Fixed),
    ) -> Result<()> {
        let indexes = others.iter().filter_map(|&id| self.map.find_province(id));
        let may_overflow = self.with_search(self.map.province_index(origin)?, options, |search, pricing| {
            for (place, other) in indexes.enumerate() {
                let can_be_reached = direction == Direction::ToOrigin || pricing.toll_of(other) != BLOCKED;
                while (can_be_reached || search.settled == 0)
                    && !search.is_settled(other)
                    && direction.next(search).is_some()
                {}
                let cost = search.is_settled(other).then(|| Fixed::from_bits(search.label(other).cost as i64));
                write(place, cost.unwrap_or(NO_ROUTE));
            }
            Ok(options.max_cost.is_none() && search.was_cut_short())
        })?;
        if may_overflow { self.line_by_pairs(origin, direction, others, options, write) } else { Ok(()) }
    }

    fn line_by_pairs(
        &self,
        origin: ProvinceId,
        direction: Direction,
        others: &[ProvinceId],
        options: &Options<'_>,
        write: impl Fn(usize, Fixed),
    ) -> Result<()> {
        let mut route = self.spare_routes.lock().pop().unwrap_or_default();
        for (place, &other) in others.iter().enumerate() {
            let (start, goal) = if direction == Direction::FromOrigin { (origin, other) } else { (other, origin) };
            self.find_nearest(start, &[goal], options, &mut route)?;
            if route.status == Status::Overflow {
                refuse!(Overflow, "the route from {start} to {goal} costs more than fixed point holds");
            }
            write(place, if route.status == Status::Found { route.cost } else { NO_ROUTE });
        }
        self.spare_routes.lock().push(route);
        Ok(())
    }

    fn with_search<R>(
        &self,
        origin: u32,
        options: &Options<'_>,
        work: impl FnOnce(&mut Dijkstra<'_, Pricing<'_>>, &Pricing<'_>) -> Result<R>,
    ) -> Result<R> {
        let (profile, limit, penalty) = (self.profiles.get(options.profile)?, options.limit()?, options.penalty()?);
        self.with_scratch(|Scratch { marks, searches, .. }| {
            marks.set(&self.map, options.forbidden, options.avoided)?;
            let pricing = Pricing::new(&self.map, &profile.model).with_marks(marks, penalty);
            work(&mut Dijkstra::new(&mut searches.dijkstra, &self.map, &mut { pricing }, origin, limit), &pricing)
        })
    }
}

//! The documented rules, written out with no thought for speed and sharing nothing with the search.

use std::collections::{BTreeMap, VecDeque};

use keel_core::base::Fixed;
use keel_core::map::Edge;
use keel_core::path::{Basis, Options, Pathfinder, Route, Status, tie_break};

/// Its derived order is the documented one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Path {
    pub cost: u128,
    ties: u64,
    from_the_goal: Vec<u32>,
    legs: Vec<u128>,
}

/// The product of fixed-point numbers, by long multiplication, rounded down once.
fn product(factors: &[Fixed]) -> u128 {
    let mut digits = vec![0u32, 1];
    for factor in factors {
        digits.extend([0, 0]);
        let mut carry = 0u128;
        for digit in &mut digits {
            carry += u128::from(*digit) * factor.to_bits() as u128;
            (*digit, carry) = (carry as u32, carry >> 32);
        }
    }
    digits[factors.len()..].iter().rev().fold(0, |value: u128, &digit| (value << 32 | u128::from(digit)).min(1 << 80))
}

fn step_cost(finder: &Pathfinder, options: &Options<'_>, edge: &Edge) -> Option<u128> {
    if !edge.open || options.forbidden.contains(&edge.to) {
        return None;
    }
    let (state, base) = (finder.map.province(edge.to).unwrap(), finder.profile_options(options.profile).unwrap());
    let mut keys = vec![
        (Basis::Terrain, state.terrain.into()),
        (Basis::Owner, state.owner.into()),
        (Basis::Controller, state.controller.into()),
        (Basis::EdgeKind, edge.kind.0.into()),
        (Basis::Province, edge.to),
    ];
    keys.extend(
        (0..8).map(|bit| (if state.flags >> bit & 1 != 0 { Basis::FlagSet } else { Basis::FlagClear }, 1 << bit)),
    );
    let charges = keys.into_iter().map(|(basis, key)| finder.charge(options.profile, basis, key).unwrap().factor());
    let mut factors = charges.collect::<Option<Vec<Fixed>>>()?;
    factors.extend((!base.ignore_lengths).then_some(edge.length));
    factors.extend(base.terrain_costs.then(|| finder.map.move_cost(state.terrain)));
    factors.extend(options.avoided.contains(&edge.to).then(|| options.avoid_factor.unwrap_or(Fixed::from_int(10))));
    factors.retain(|&factor| factor != Fixed::ONE);
    Some(product(&factors))
}

/// The best path to every province that can be reached, by improving paths until none can be.
pub fn best_paths(finder: &Pathfinder, start: u32, options: &Options<'_>) -> BTreeMap<u32, Path> {
    let mut best = BTreeMap::from([(start, Path { cost: 0, ties: 0, from_the_goal: vec![start], legs: Vec::new() })]);
    let (mut waiting, mut costs) = (VecDeque::from([start]), BTreeMap::new());
    while let Some(from) = waiting.pop_front() {
        for edge in finder.map.edges_from(from).unwrap() {
            let Some(cost) = *costs.entry(edge.id).or_insert_with(|| step_cost(finder, options, &edge)) else {
                continue;
            };
            let mut path = best[&from].clone();
            path.cost += cost;
            path.ties += u64::from(tie_break(from, edge.to));
            path.from_the_goal.insert(0, edge.to);
            path.legs.push(cost);
            if best.get(&edge.to).is_none_or(|known| path < *known) {
                best.insert(edge.to, path);
                if !waiting.contains(&edge.to) {
                    waiting.push_back(edge.to);
                }
            }
        }
    }
    best
}

/// The answer that a request should get, given its best path.
pub fn answer(path: Option<&Path>, options: &Options<'_>) -> Route {
    let highest = options.max_cost.unwrap_or(Fixed::MAX).to_bits() as u128;
    let status = match path {
        Some(path) if path.cost <= highest => {
            return Route {
                status: Status::Found,
                cost: Fixed::from_bits(path.cost as i64),
                provinces: path.from_the_goal.iter().rev().copied().collect(),
                leg_costs: path.legs.iter().map(|&leg| Fixed::from_bits(leg as i64)).collect(),
                ..Route::default()
            };
        }
        _ if options.max_cost.is_some() => Status::OverBudget,
        Some(_) => Status::Overflow,
        None => Status::NoRoute,
    };
    Route { status, ..Route::default() }
}

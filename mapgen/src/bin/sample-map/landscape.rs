//! A continent in a sea, made of small Voronoi cells that are grouped into provinces.

use std::collections::VecDeque;

use keel_core::base::Result;
use keel_mapgen::{GeneratedMap, Plan, Point};

use crate::noise::{FULL, noise};

const CELLS: Plan = Plan { width: 1920, height: 1080, provinces: 24_000, sea_percent: 0, seed: 14 };
const LAND_SPACING: u32 = 31;
const SEA_SPACING: u32 = 120;
/// A piece of land or water with fewer cells sinks or dries up.
const SMALLEST_PIECE: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Terrain {
    Ocean,
    Plains,
    Forest,
    Desert,
    Hills,
    Mountains,
}

/// Provinces are numbered from 0 here.
pub struct Landscape {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<usize>,
    pub seats: Vec<Point>,
    pub terrain: Vec<Terrain>,
    /// For each province on land, those on land that it touches.
    pub land_neighbours: Vec<Vec<usize>>,
}

pub fn squared_distance(a: Point, b: Point) -> u32 {
    a.x.abs_diff(b.x).pow(2) + a.y.abs_diff(b.y).pow(2)
}

/// Floods outwards from all seeds at once, and gives each node the index of the seed that reached it.
pub fn flood(neighbours: &[Vec<usize>], seeds: &[usize], most_steps: u32) -> Vec<Option<usize>> {
    let mut reached = vec![None; neighbours.len()];
    let mut front: VecDeque<_> = seeds.iter().enumerate().map(|(index, &seed)| (seed, index, 0)).collect();
    while let Some((node, seed, steps)) = front.pop_front() {
        if reached[node].is_none() && steps <= most_steps {
            reached[node] = Some(seed);
            front.extend(neighbours[node].iter().map(|&next| (next, seed, steps + 1)));
        }
    }
    reached
}

/// The connected pieces of a graph.
pub fn pieces(neighbours: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let (mut seen, mut pieces) = (vec![false; neighbours.len()], Vec::new());
    for start in 0..neighbours.len() {
        let (mut piece, mut open) = (Vec::new(), vec![start]);
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut seen[node], true) {
                piece.push(node);
                open.extend(&neighbours[node]);
            }
        }
        pieces.extend((!piece.is_empty()).then_some(piece));
    }
    pieces
}

fn graph(nodes: usize, pairs: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut neighbours = vec![Vec::new(); nodes];
    for (a, b) in pairs.filter(|(a, b)| a != b) {
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    neighbours
}

fn elevation(Point { x, y }: Point) -> i64 {
    let off_centre = |at: u32, side: u32| (2 * i64::from(at) - i64::from(side)) * FULL / i64::from(side);
    let rim = (off_centre(x, CELLS.width).pow(4) + off_centre(y, CELLS.height).pow(4)) / FULL.pow(3);
    noise(CELLS.seed, x.into(), y.into(), 240) + 150 - rim * 9 / 10
}

fn terrain_at(point: Point) -> Terrain {
    let (x, y) = (i64::from(point.x), i64::from(point.y));
    let (ridge, rain) = (noise(2, x, y, 380).abs(), noise(3, x, y, 260) + (540 - y) / 3);
    match elevation(point) {
        260.. if ridge < 45 => Terrain::Mountains,
        120.. if ridge < 110 => Terrain::Hills,
        _ if rain > 170 => Terrain::Forest,
        _ if rain < -330 => Terrain::Desert,
        _ => Terrain::Plains,
    }
}

impl Landscape {
    pub fn new() -> Result<Self> {
        let cells = GeneratedMap::new(CELLS)?;
        let pairs = || cells.pairs.iter().map(|&(a, b)| (a as usize - 1, b as usize - 1));
        let mut dry: Vec<bool> = cells.centres.iter().map(|&centre| elevation(centre) > 0).collect();
        let alike = |dry: &[bool]| graph(dry.len(), pairs().filter(|&(a, b)| dry[a] == dry[b]));
        for cell in pieces(&alike(&dry)).into_iter().filter(|piece| piece.len() < SMALLEST_PIECE).flatten() {
            dry[cell] = !dry[cell];
        }

        let neighbours = alike(&dry);
        let mut seeds = Vec::new();
        for mut piece in pieces(&neighbours) {
            piece.sort_unstable();
            let (first, spacing) = (seeds.len(), if dry[piece[0]] { LAND_SPACING } else { SEA_SPACING });
            for cell in piece {
                let is_far =
                    |&seed: &usize| squared_distance(cells.centres[seed], cells.centres[cell]) > spacing.pow(2);
                if seeds[first..].iter().all(is_far) {
                    seeds.push(cell);
                }
            }
        }
        seeds.sort_by_key(|&seed| (!dry[seed], cells.centres[seed].y, cells.centres[seed].x));
        let province: Vec<usize> = flood(&neighbours, &seeds, u32::MAX).into_iter().flatten().collect();

        let Plan { width, height, .. } = CELLS;
        // Reading the cells through noise turns their straight edges into natural ones.
        let pixel = |x: u32, y: u32| {
            let bend = |seed, at: u32, side: u32| {
                (i64::from(at) + noise(seed, x.into(), y.into(), 24) / 130).clamp(0, i64::from(side) - 1)
            };
            province[cells.ids[(bend(4, y, height) * i64::from(width) + bend(5, x, width)) as usize] as usize - 1]
        };
        let on_land = pairs().filter(|&(a, b)| dry[a] && dry[b]).map(|(a, b)| (province[a], province[b]));
        Ok(Self {
            width,
            height,
            pixels: (0..height).flat_map(|y| (0..width).map(move |x| pixel(x, y))).collect(),
            seats: seeds.iter().map(|&seed| cells.centres[seed]).collect(),
            terrain: seeds
                .iter()
                .map(|&seed| if dry[seed] { terrain_at(cells.centres[seed]) } else { Terrain::Ocean })
                .collect(),
            land_neighbours: graph(seeds.len(), on_land),
        })
    }

    pub fn land(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.seats.len()).filter(|&province| self.terrain[province] != Terrain::Ocean)
    }
}

//! Seeded province maps for the sample game and the benchmarks.
//!
//! Provinces are the Voronoi cells of random sites. Only whole numbers are used, so a [`Plan`] gives
//! the same map everywhere. Province ids count from 1, and per-province lists are indexed by id - 1.

mod voronoi;

use std::collections::HashSet;
use std::fmt::Write;

use keel_core::base::{Fixed, Random, Result};
use keel_core::{error, refuse};
use voronoi::Sites;

/// How many provinces a patch of one terrain holds, on average.
const PROVINCES_IN_A_PATCH: u32 = 40;
/// The longest side of an image.
const LONGEST_SIDE: u32 = 16_384;
/// Each province needs a 24-bit colour other than black.
const MOST_PROVINCES: u64 = 0xFF_FFFF;

/// What to generate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// How many provinces there are.
    pub provinces: u32,
    /// The chance, in hundredths, that a patch of terrain is sea.
    pub sea_percent: u32,
    /// Another seed gives another map.
    pub seed: u64,
}

impl Plan {
    /// The size of a grand strategy game's world, all land.
    pub const BENCHMARK: Self = Self { width: 5632, height: 2048, provinces: 13_350, sea_percent: 0, seed: 1 };
}

/// A pixel's position, from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Point {
    /// Its column.
    pub x: u32,
    /// Its row.
    pub y: u32,
}

/// A generated map.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GeneratedMap {
    /// What was asked for.
    pub plan: Plan,
    /// The point that each province grew from.
    pub sites: Vec<Point>,
    /// The province id of each pixel, row by row.
    pub ids: Vec<u32>,
    /// The mean of each province's pixels, rounded down.
    pub centres: Vec<Point>,
    /// The ids of provinces that share a pixel edge, lower id first, in ascending order.
    pub pairs: Vec<(u32, u32)>,
    /// Each province's terrain: 1, 2 or 3, in patches.
    pub terrain: Vec<u8>,
    /// Whether each province is sea.
    pub sea: Vec<bool>,
}

impl GeneratedMap {
    /// Draws the map. A plan with more provinces than half its pixels is refused.
    pub fn new(plan: Plan) -> Result<Self> {
        let Plan { width, height, provinces, .. } = plan;
        if width.max(height) > LONGEST_SIDE {
            refuse!(LimitExceeded, "a map is at most {LONGEST_SIDE} pixels a side, not {width} x {height}");
        }
        let room = (u64::from(width) * u64::from(height) / 2).min(MOST_PROVINCES);
        if !(1..=room).contains(&u64::from(provinces)) {
            refuse!(InvalidArgument, "a {width} x {height} map holds 1 to {room} provinces, not {provinces}");
        }
        let mut random = Random::new(plan.seed);
        let mut taken = HashSet::new();
        let sites: Vec<Point> = std::iter::repeat_with(|| random_point(plan, &mut random))
            .filter(|&site| taken.insert(site))
            .take(provinces as usize)
            .collect();
        let ids = Sites::new(&sites, width, height).paint(width, height);
        let (centres, pairs) = (centres(plan, &ids), pairs(plan, &ids));
        let mut map = Self { plan, sites, ids, centres, pairs, terrain: Vec::new(), sea: Vec::new() };

        let patch_count = provinces.div_ceil(PROVINCES_IN_A_PATCH);
        let patches: Vec<(u8, bool)> = (0..patch_count)
            .map(|_| (1 + random.below(3) as u8, random.below(100) < u64::from(plan.sea_percent)))
            .collect();
        (map.terrain, map.sea) =
            map.regions(patch_count, random.next_u64()).into_iter().map(|patch| patches[patch as usize - 1]).unzip();
        Ok(map)
    }

    /// Splits the map into at most `count` compact regions, such as countries: each province's, from 1.
    pub fn regions(&self, count: u32, seed: u64) -> Vec<u32> {
        let mut random = Random::new(seed);
        let capitals: Vec<Point> = (0..count.max(1)).map(|_| random_point(self.plan, &mut random)).collect();
        let capitals = Sites::new(&capitals, self.plan.width, self.plan.height);
        self.sites.iter().map(|&site| capitals.nearest(site) + 1).collect()
    }

    /// The distance in pixels between the centres of two provinces, by id.
    pub fn distance(&self, a: u32, b: u32) -> Fixed {
        let (a, b) = (self.centres[a as usize - 1], self.centres[b as usize - 1]);
        let squared = u128::from(a.x.abs_diff(b.x)).pow(2) + u128::from(a.y.abs_diff(b.y)).pow(2);
        Fixed::from_bits((squared << 64).isqrt() as i64)
    }

    /// The province image: three bytes a pixel, row by row.
    pub fn rgb(&self) -> Vec<u8> {
        self.ids.iter().flat_map(|&id| colour(id)).collect()
    }

    /// The bytes of `provinces.png`.
    pub fn png(&self) -> Result<Vec<u8>> {
        self.encode_png(&self.rgb())
    }

    /// The bytes of a PNG in which each province has the colour given for its id, such as a terrain image.
    pub fn painted_png(&self, colour_of: impl Fn(u32) -> [u8; 3]) -> Result<Vec<u8>> {
        self.encode_png(&self.ids.iter().flat_map(|&id| colour_of(id)).collect::<Vec<u8>>())
    }

    /// The text of `definition.csv`.
    pub fn definition_csv(&self) -> String {
        (1..=self.plan.provinces).fold(String::from("id;r;g;b;name\n"), |mut text, id| {
            let [red, green, blue] = colour(id);
            let _ = writeln!(text, "{id};{red};{green};{blue};Province {id}"); // Writing to a string cannot fail.
            text
        })
    }

    fn encode_png(&self, rgb: &[u8]) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.plan.width, self.plan.height);
        encoder.set_color(png::ColorType::Rgb);
        let written = encoder.write_header().and_then(|mut writer| {
            writer.write_image_data(rgb)?;
            writer.finish()
        });
        written.map_err(|cause| error!(InvalidArgument, "the image cannot be encoded: {cause}"))?;
        Ok(bytes)
    }
}

/// The colour of a province. Multiplying by an odd number is one-to-one, so no two share one.
pub fn colour(id: u32) -> [u8; 3] {
    let [_, red, green, blue] = id.wrapping_mul(0x9E_3779).to_be_bytes();
    [red, green, blue]
}

fn random_point(plan: Plan, random: &mut Random) -> Point {
    Point { x: random.below(plan.width.into()) as u32, y: random.below(plan.height.into()) as u32 }
}

fn centres(plan: Plan, ids: &[u32]) -> Vec<Point> {
    let mut sums = vec![[0u64; 3]; plan.provinces as usize];
    for (y, row) in (0..).zip(ids.chunks(plan.width as usize)) {
        for (x, &id) in (0..).zip(row) {
            let [sum_x, sum_y, area] = &mut sums[id as usize - 1];
            (*sum_x, *sum_y, *area) = (*sum_x + x, *sum_y + y, *area + 1);
        }
    }
    sums.into_iter().map(|[x, y, area]| Point { x: (x / area) as u32, y: (y / area) as u32 }).collect()
}

fn pairs(plan: Plan, ids: &[u32]) -> Vec<(u32, u32)> {
    let width = plan.width as usize;
    let beside = ids.chunks(width).flat_map(|row| row.iter().zip(&row[1..]));
    let below = ids.iter().zip(&ids[width..]);
    let mut pairs: Vec<_> = beside.chain(below).filter(|(a, b)| a != b).map(|(&a, &b)| (a.min(b), a.max(b))).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

#[cfg(test)]
mod tests {
    use keel_core::base::ErrorKind;

    use super::*;

    const SMALL: Plan = Plan { width: 131, height: 67, provinces: 300, sea_percent: 30, seed: 7 };

    #[test]
    fn every_pixel_belongs_to_its_nearest_site() {
        for provinces in [1, 5, 300] {
            let map = GeneratedMap::new(Plan { provinces, ..SMALL }).unwrap();
            for (pixel, &id) in (0..).zip(&map.ids) {
                let (x, y) = (pixel % SMALL.width, pixel / SMALL.width);
                let distance = |site: &Point| site.x.abs_diff(x).pow(2) + site.y.abs_diff(y).pow(2);
                assert_eq!((1..).zip(&map.sites).min_by_key(|(_, site)| distance(site)).unwrap().0, id);
            }
        }
    }

    #[test]
    fn the_seed_decides_the_map() {
        let map = GeneratedMap::new(SMALL).unwrap();
        assert_eq!(map, GeneratedMap::new(SMALL).unwrap());
        assert_ne!(map.ids, GeneratedMap::new(Plan { seed: 8, ..SMALL }).unwrap().ids);
        assert!(map.terrain.iter().all(|terrain| (1..=3).contains(terrain)));
        assert!((2 * 300..3 * 300).contains(&map.pairs.len()), "a planar map has under three pairs a province");
    }

    #[test]
    fn the_png_holds_the_defined_colours() {
        let map = GeneratedMap::new(SMALL).unwrap();
        let mut reader = png::Decoder::new(std::io::Cursor::new(map.png().unwrap())).read_info().unwrap();
        let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut rgb).unwrap();
        assert_eq!(rgb, map.rgb());
        assert_eq!(rgb.chunks(3).collect::<HashSet<_>>().len(), 300);
        assert_eq!(map.definition_csv().lines().nth(1), Some("1;158;55;121;Province 1"));
    }

    #[test]
    fn impossible_plans_are_refused() {
        let refusal = |plan| GeneratedMap::new(plan).unwrap_err().kind();
        assert_eq!(refusal(Plan { provinces: 0, ..SMALL }), ErrorKind::InvalidArgument);
        assert_eq!(refusal(Plan { height: 0, ..SMALL }), ErrorKind::InvalidArgument);
        assert_eq!(refusal(Plan { width: 20_000, ..SMALL }), ErrorKind::LimitExceeded);
    }
}

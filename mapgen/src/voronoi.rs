//! Nearest-site queries in whole numbers, so that every machine draws the same map.

use crate::Point;

/// The side of the squares that share one list of candidate sites while painting.
const TILE: u32 = 8;

/// Sites sorted into square buckets that hold about one each.
pub(crate) struct Sites<'a> {
    points: &'a [Point],
    side: u32,
    columns: u32,
    rows: u32,
    buckets: Vec<Vec<u32>>,
}

fn squared_distance(a: Point, b: Point) -> u64 {
    u64::from(a.x.abs_diff(b.x)).pow(2) + u64::from(a.y.abs_diff(b.y)).pow(2)
}

impl<'a> Sites<'a> {
    pub(crate) fn new(points: &'a [Point], width: u32, height: u32) -> Self {
        let side = (u64::from(width) * u64::from(height) / points.len() as u64).isqrt().max(1) as u32;
        let (columns, rows) = (width.div_ceil(side), height.div_ceil(side));
        let mut buckets = vec![Vec::new(); columns as usize * rows as usize];
        for (index, point) in (0..).zip(points) {
            buckets[(point.y / side * columns + point.x / side) as usize].push(index);
        }
        Self { points, side, columns, rows, buckets }
    }

    /// The indexes of the sites no further than `radius` from `centre`.
    fn within(&self, centre: Point, radius: u32) -> impl Iterator<Item = u32> {
        let span =
            |at: u32, count: u32| at.saturating_sub(radius) / self.side..((at + radius) / self.side + 1).min(count);
        let columns = span(centre.x, self.columns);
        span(centre.y, self.rows)
            .flat_map(move |row| columns.clone().map(move |column| (row * self.columns + column) as usize))
            .flat_map(|bucket| self.buckets[bucket].iter().copied())
            .filter(move |&index| squared_distance(self.points[index as usize], centre) <= u64::from(radius).pow(2))
    }

    fn nearest_among(&self, indexes: impl Iterator<Item = u32>, point: Point) -> Option<u32> {
        indexes.min_by_key(|&index| (squared_distance(self.points[index as usize], point), index))
    }

    /// The index of the nearest site, and the lowest of equally near ones.
    pub(crate) fn nearest(&self, point: Point) -> u32 {
        let mut radius = self.side;
        loop {
            match self.nearest_among(self.within(point, radius), point) {
                Some(index) => return index,
                None => radius *= 2,
            }
        }
    }

    /// The nearest site's index plus one for each pixel, row by row.
    pub(crate) fn paint(&self, width: u32, height: u32) -> Vec<u32> {
        let mut ids = vec![0; width as usize * height as usize];
        let mut candidates = Vec::new();
        for top in (0..height).step_by(TILE as usize) {
            for left in (0..width).step_by(TILE as usize) {
                let (right, bottom) = ((left + TILE).min(width), (top + TILE).min(height));
                let centre = Point { x: left.midpoint(right), y: top.midpoint(bottom) };
                // A site that wins a pixel is at most a tile's diagonal further from the centre than the nearest.
                let least = squared_distance(self.points[self.nearest(centre) as usize], centre).isqrt() as u32;
                candidates.clear();
                candidates.extend(self.within(centre, least + 1 + TILE * 3 / 2));
                for (x, y) in (top..bottom).flat_map(|y| (left..right).map(move |x| (x, y))) {
                    let nearest = self.nearest_among(candidates.iter().copied(), Point { x, y });
                    ids[y as usize * width as usize + x as usize] = nearest.map_or(0, |index| index + 1);
                }
            }
        }
        ids
    }
}

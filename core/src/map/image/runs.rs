use crate::base::Result;
use crate::map::limits;
use crate::refuse;

/// An image as rows of runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Runs {
    width: u32,
    /// The index of each row's first run, followed by the total number of runs.
    row_starts: Vec<u32>,
    /// For each run, the column just past its end.
    ends: Vec<u16>,
    values: Vec<u32>,
}

/// The columns `start..end` of one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub start: u32,
    pub end: u32,
    pub value: u32,
}

impl Runs {
    pub fn new(width: u32) -> Self {
        Self { width, row_starts: vec![0], ends: Vec::new(), values: Vec::new() }
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn height(&self) -> u32 {
        self.row_starts.len() as u32 - 1
    }

    /// Adds a row of exactly `width` pixels of `N` bytes each. `value` is asked once per run.
    #[inline]
    pub fn push_row<const N: usize>(&mut self, row: &[u8], mut value: impl FnMut([u8; N]) -> u32) -> Result<()> {
        let (pixels, first) = (row.as_chunks::<N>().0, self.values.len());
        let mut end_run = |last: usize| {
            let value = value(pixels[last]);
            if self.values[first..].last() == Some(&value) {
                self.ends.pop();
            } else {
                self.values.push(value);
            }
            self.ends.push(last as u16 + 1);
        };
        for_each_change::<N>(row, &mut end_run);
        end_run(pixels.len() - 1);
        if self.values.len() > limits::IMAGE_RUNS {
            refuse!(LimitExceeded, "the colour changes along the rows more than {} times", limits::IMAGE_RUNS);
        }
        self.row_starts.push(self.values.len() as u32);
        Ok(())
    }

    /// The same rows from the bottom up.
    pub fn flipped(&self) -> Self {
        let mut flipped = Self::new(self.width);
        for (ends, values) in (0..self.height()).rev().map(|y| self.parts(y)) {
            flipped.ends.extend(ends);
            flipped.values.extend(values);
            flipped.row_starts.push(flipped.values.len() as u32);
        }
        flipped
    }

    /// Replaces each value, in reading order, by what `convert` makes of the run and its row.
    pub fn convert(&mut self, mut convert: impl FnMut(Run, u32) -> u32) {
        for (bounds, y) in self.row_starts.windows(2).zip(0..) {
            let (runs, mut start) = (bounds[0] as usize..bounds[1] as usize, 0);
            for (&end, value) in self.ends[runs.clone()].iter().zip(&mut self.values[runs]) {
                *value = convert(Run { start, end: end.into(), value: *value }, y);
                start = end.into();
            }
        }
        self.ends.shrink_to_fit();
        self.values.shrink_to_fit();
    }

    /// A row's runs, left to right.
    #[inline]
    pub fn row(&self, y: u32) -> impl Iterator<Item = Run> {
        let ((ends, values), mut next) = (self.parts(y), 0);
        let run = move |(&end, &value): (&u16, &u32)| Run {
            start: std::mem::replace(&mut next, end.into()),
            end: end.into(),
            value,
        };
        ends.iter().zip(values).map(run)
    }

    /// Calls `visit` with every run and its row, in reading order.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(Run, u32)) {
        (0..self.height()).for_each(|y| self.row(y).for_each(|run| visit(run, y)));
    }

    /// The value of a pixel inside the image.
    #[inline]
    pub fn at(&self, x: u32, y: u32) -> u32 {
        let (ends, values) = self.parts(y);
        values[ends.partition_point(|&end| u32::from(end) <= x)]
    }

    /// Lays a row over one of an equally wide image, and calls `visit` with the two values and the
    /// length of each stretch on which neither changes.
    #[inline]
    pub fn overlay(&self, y: u32, other: &Self, other_y: u32, mut visit: impl FnMut(u32, u32, u32)) {
        let ((ends, values), (other_ends, other_values)) = (self.parts(y), other.parts(other_y));
        let (mut at, mut other_at, mut start) = (0, 0, 0);
        while at < ends.len() {
            let (end, other_end) = (ends[at], other_ends[other_at]);
            visit(values[at], other_values[other_at], (end.min(other_end) - start).into());
            start = end.min(other_end);
            at += usize::from(end <= other_end);
            other_at += usize::from(other_end <= end);
        }
    }

    /// The ends and the values of a row's runs.
    #[inline]
    pub fn parts(&self, y: u32) -> (&[u16], &[u32]) {
        let runs = self.row_starts[y as usize] as usize..self.row_starts[y as usize + 1] as usize;
        (&self.ends[runs.clone()], &self.values[runs])
    }
}

/// Calls `found` with the index of each pixel of `N` bytes that differs from the next.
///
/// Stopping at the end of each run would cost a mispredicted branch per run. So a first loop, with no
/// branch, marks the words of pixels that hold a change, and a second looks only at those.
#[inline]
fn for_each_change<const N: usize>(row: &[u8], mut found: impl FnMut(usize)) {
    const BLOCK: usize = u64::BITS as usize;
    let (per_word, step) = (size_of::<u128>() / N, size_of::<u128>() / N * N);
    // A pixel equals the next one if each of its bytes equals the one `N` further on.
    let (own, next) = (&row[..row.len() - N], &row[N..]);
    for (block, (own, next)) in own.chunks(BLOCK * step).zip(next.chunks(BLOCK * step)).enumerate() {
        let mut changed = 0u64;
        for (own, next) in own.chunks_exact(step).zip(next.chunks_exact(step)) {
            let [low, high] = differences(own, next);
            changed = changed << 1 | u64::from(low | high != 0);
        }
        changed = changed.reverse_bits().unbounded_shr((BLOCK - own.len() / step) as u32);
        while changed != 0 {
            let word = changed.trailing_zeros() as usize;
            changed &= changed - 1;
            let [low, high] = differences(&own[word * step..][..step], &next[word * step..][..step]);
            let mut rest = u128::from(low) | u128::from(high) << (8 * (step - size_of::<u64>()));
            while rest != 0 {
                let pixel = rest.trailing_zeros() as usize / (8 * N);
                found((block * BLOCK + word) * per_word + pixel);
                rest &= u128::MAX << (8 * N) << (pixel * 8 * N);
            }
        }
    }
    let pixels = row.as_chunks::<N>().0;
    (own.len() / step * per_word..pixels.len() - 1).filter(|&at| pixels[at] != pixels[at + 1]).for_each(found);
}

/// The bits in which two words differ: of their first eight bytes, and of their last.
#[inline(always)]
fn differences(one: &[u8], other: &[u8]) -> [u64; 2] {
    let load = |bytes: Option<&[u8; 8]>| bytes.map_or(0, |&bytes| u64::from_le_bytes(bytes));
    [load(one.first_chunk()) ^ load(other.first_chunk()), load(one.last_chunk()) ^ load(other.last_chunk())]
}

#[cfg(test)]
mod tests {
    use crate::base::Random;

    fn check<const N: usize>(random: &mut Random) {
        for width in (1..40).chain((255..265).chain(320..330).chain([1040, 1041, 1042, 3000])) {
            let (mut pixel, rarity) = ([0; N], 1 + random.below(30));
            let mut next = |_| {
                pixel[random.below(N as u64) as usize] ^= u8::from(random.below(rarity) == 0) << random.below(8);
                pixel
            };
            let (pixels, mut found) = (Vec::from_iter((0..width).map(&mut next)), Vec::new());
            super::for_each_change::<N>(pixels.as_flattened(), |at| found.push(at));
            assert_eq!(found, Vec::from_iter((0..width - 1).filter(|&at| pixels[at] != pixels[at + 1])));
        }
    }

    #[test]
    fn changes_are_those_that_comparing_each_pixel_finds() {
        for random in &mut [1, 2, 3].map(Random::new) {
            [check::<1>, check::<2>, check::<3>, check::<4>].iter().for_each(|check| check(random));
        }
    }
}

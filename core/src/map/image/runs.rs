use crate::base::Result;
use crate::map::limits;
use crate::refuse;

/// An image as rows of runs. Neighbouring runs of a row differ in value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Runs {
    width: u32,
    /// By row, its first run; then the number of runs.
    row_starts: Vec<u32>,
    /// By run, the column after its last.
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
        let mut start = 0;
        while start < pixels.len() {
            // A pixel equals the one before it as long as each byte equals the one `N` before it.
            let rest = &row[start * N..];
            let end = start + 1 + common_prefix(rest, &rest[N..]) / N;
            let value = value(pixels[start]);
            if self.values[first..].last() == Some(&value) {
                self.ends.pop();
            } else {
                self.values.push(value);
            }
            self.ends.push(end as u16);
            start = end;
        }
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
        let (mut read, mut kept) = (0, 0);
        for y in 0..self.height() {
            let (first, last) = (kept, self.row_starts[y as usize + 1] as usize);
            let mut start = 0;
            for at in read..last {
                let end = self.ends[at];
                let value = convert(Run { start, end: end.into(), value: self.values[at] }, y);
                kept += usize::from(kept == first || self.values[kept - 1] != value);
                (self.ends[kept - 1], self.values[kept - 1], start) = (end, value, end.into());
            }
            (read, self.row_starts[y as usize + 1]) = (last, kept as u32);
        }
        self.ends.truncate(kept);
        self.values.truncate(kept);
        self.ends.shrink_to_fit();
        self.values.shrink_to_fit();
    }

    /// The values of a row's runs, left to right.
    #[inline]
    pub fn values(&self, y: u32) -> &[u32] {
        self.parts(y).1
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

    #[inline]
    fn parts(&self, y: u32) -> (&[u16], &[u32]) {
        let runs = self.row_starts[y as usize] as usize..self.row_starts[y as usize + 1] as usize;
        (&self.ends[runs.clone()], &self.values[runs])
    }
}

/// How many leading bytes of `shorter` equal those of `longer`.
#[inline]
fn common_prefix(longer: &[u8], shorter: &[u8]) -> usize {
    const WORD: usize = size_of::<u128>();
    let mut same = 0;
    for (a, b) in longer.as_chunks::<WORD>().0.iter().zip(shorter.as_chunks::<WORD>().0) {
        let difference = u128::from_le_bytes(*a) ^ u128::from_le_bytes(*b);
        if difference != 0 {
            return same + difference.trailing_zeros() as usize / 8;
        }
        same += WORD;
    }
    same + longer[same..].iter().zip(&shorter[same..]).take_while(|(a, b)| a == b).count()
}

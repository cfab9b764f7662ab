//! A bit for each cell, in lines that can be scanned 56 cells at a time.

/// How many cells past the first one a word holds, at any alignment.
const SPAN: usize = 56;
const PADDING: usize = 64;
/// The bit of a [`Window`] that is the place itself.
const CENTRE: usize = SPAN / 2;

/// Lines of bits, with a rim of zeros around them. A *place* is the index of a bit.
#[derive(Clone, Debug, Default)]
pub struct Bits {
    bytes: Vec<u8>,
    /// The places from one line to the next.
    pub stride: usize,
}

impl Bits {
    pub fn new(lines: u32, length: u32) -> Self {
        let stride = (length as usize + 1).next_multiple_of(8);
        Self { bytes: vec![0; ((lines as usize + 2) * stride + 3 * PADDING) / 8], stride }
    }

    #[inline(always)]
    pub fn place(&self, line: u32, at: u32) -> usize {
        (line as usize + 1) * self.stride + at as usize + PADDING
    }

    #[inline(always)]
    pub fn get(&self, place: usize) -> bool {
        self.bytes[place / 8] >> (place % 8) & 1 == 1
    }

    #[inline(always)]
    pub fn flip(&mut self, place: usize) {
        self.bytes[place / 8] ^= 1 << (place % 8);
    }

    /// Eight bits from a multiple of 8 along a line.
    #[inline(always)]
    pub fn byte(&mut self, line: u32, at: u32) -> &mut u8 {
        let place = self.place(line, at);
        &mut self.bytes[place / 8]
    }

    /// At least 57 bits, from `place` up.
    #[inline(always)]
    pub fn word(&self, place: usize) -> u64 {
        u64::from_le_bytes(*self.bytes[place / 8..].first_chunk().expect("the padding is a word or more"))
            >> (place % 8)
    }

    /// The bits on both sides of a place, and then of the same place in each further line. `along` is plus or minus
    /// the stride.
    #[inline(always)]
    pub fn windows(&self, place: usize, along: isize) -> impl FnMut() -> Window {
        let (bytes, last_start) = (&self.bytes[..], self.bytes.len() - 8);
        let (mut start, shift) = ((place - CENTRE) / 8, (place - CENTRE) % 8);
        move || {
            let word = bytes[start.min(last_start)..].first_chunk().expect("a word starts there");
            let bits = u64::from_le_bytes(*word) >> shift;
            start = start.wrapping_add_signed(along / 8);
            Window { bits, corners_ahead: bits & !(bits << 1), corners_behind: bits & !(bits >> 1) }
        }
    }

    /// Which of the four straight directions lead to a set bit.
    #[inline(always)]
    pub fn exits(&self, place: usize) -> u32 {
        let (line, next, last) = (self.word(place - 1), self.word(place + self.stride), self.word(place - self.stride));
        (line >> 2 & 1 | (next & 1) << 1 | (line & 1) << 2 | (last & 1) << 3) as u32
    }

    /// Goes along a line up to a zero, or to just past a zero in a line beside it. Gives the count of steps, and
    /// whether it ended past such a corner.
    #[inline(always)]
    pub fn scan(&self, place: usize, is_forward: bool) -> (usize, bool) {
        let mut steps = 0;
        loop {
            let first = if is_forward { place + steps } else { place - steps - SPAN };
            let (line, last, next) = (self.word(first), self.word(first - self.stride), self.word(first + self.stride));
            let corners = |side: u64| side & !if is_forward { side << 1 } else { side >> 1 };
            let stops = (!line | corners(last) | corners(next)) & ((1 << SPAN) - 1) << u8::from(is_forward);
            if stops != 0 {
                let bit = if is_forward { stops.trailing_zeros() } else { stops.ilog2() } as usize;
                let is_corner = line >> bit & 1 == 1;
                return (steps + if is_forward { bit } else { SPAN - bit } - usize::from(!is_corner), is_corner);
            }
            steps += SPAN;
        }
    }
}

/// The part of a line round a place.
#[derive(Clone, Copy)]
pub struct Window {
    bits: u64,
    /// The ones that follow a zero, going forwards and going backwards.
    corners_ahead: u64,
    corners_behind: u64,
}

impl Window {
    #[inline(always)]
    pub fn is_centre_set(self) -> bool {
        self.bits >> CENTRE & 1 == 1
    }

    /// Whether a [scan](Bits::scan) forwards from the centre, and one backwards, may end past a corner of the two lines
    /// beside this one. It says yes where a scan would leave the window.
    #[inline(always)]
    pub fn may_meet_corners(self, last: Self, next: Self) -> (bool, bool) {
        let (ahead, behind) = (((1 << CENTRE) - 1) << (CENTRE + 1), (1 << CENTRE) - 1);
        let corners_ahead = (last.corners_ahead | next.corners_ahead) & self.bits & ahead | 1 << (SPAN + 1);
        let corners_behind = (last.corners_behind | next.corners_behind) & self.bits & behind;
        (corners_ahead & (!self.bits & ahead).wrapping_sub(1) != 0, corners_behind >= !self.bits & behind)
    }
}

//! The few vector operations that the kernels are written in.
//!
//! Code that is generic over [`Lanes`] is `#[inline(always)]` and uses them in no closure, so that all
//! of it is compiled inside the one function that enables the instruction set.

pub(super) const LANES: usize = 8;

/// Eight words in memory.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub(super) struct Vector(pub [u32; LANES]);

/// A lane of the control of [`Lanes::pick`] that picks zero.
pub(super) const PICK_NOTHING: u32 = 0x8080_8080;

/// A lane of the control of [`Lanes::pick`] that picks one of the four words, byte by byte.
pub(super) const fn pick_word(word: usize) -> u32 {
    0x0302_0100 + 0x0404_0404 * word as u32
}

/// Eight words in registers. A mask has all bits of a lane set, or none.
pub(super) trait Lanes: Copy {
    fn splat(word: u32) -> Self;
    fn from_words(words: [u32; LANES]) -> Self;
    fn to_words(self) -> [u32; LANES];

    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    /// Wraps.
    fn add(self, other: Self) -> Self;
    /// A mask, comparing as `i32`.
    fn less(self, other: Self) -> Self;
    /// A mask of the lanes in which this bit is set.
    fn has(self, bit: u32) -> Self;
    /// Blends two vectors by this mask.
    fn select(self, if_set: Self, if_clear: Self) -> Self;
    /// This mask as one bit for each lane.
    fn bits(self) -> u32;
    /// [`order_key`](super::guard::order_key) of each lane.
    fn order_key(self) -> Self;

    fn float_add(self, other: Self) -> Self;
    fn float_multiply(self, other: Self) -> Self;
    fn float_greater(self, other: Self) -> Self;
    fn float_at_least(self, other: Self) -> Self;
    fn float_equal(self, other: Self) -> Self;

    /// Lane `n` of each input, side by side in half `n / 4` of output `n % 4`. It is its own inverse.
    fn transpose(inputs: [Self; 4]) -> [Self; 4];
    /// A shuffle: for each lane of this control vector, one of four words or zero.
    fn pick(self, words: &[u32; 4]) -> Self;

    /// `from_words` for words that are in registers, where going through memory would stall.
    #[inline(always)]
    fn from_lanes(words: [u32; LANES]) -> Self {
        Self::from_words(words)
    }

    #[inline(always)]
    fn from_halves(low: [u32; 4], high: [u32; 4]) -> Self {
        Self::from_words(bytemuck::cast([low, high]))
    }

    #[inline(always)]
    fn to_halves(self) -> [[u32; 4]; 2] {
        bytemuck::cast(self.to_words())
    }

    /// Four masks as a bit for each lane: first those of their low halves, and then those of their high ones.
    #[inline(always)]
    fn bits_by_halves(masks: [Self; 4]) -> u32 {
        let mut all = 0;
        for (at, mask) in masks.into_iter().enumerate() {
            let bits = mask.bits();
            all |= (bits & 0xF | bits >> 4 << 16) << (at * 4);
        }
        all
    }

    /// One bit of each lane, in the order of `bits_by_halves`. The lanes are below 128.
    #[inline(always)]
    fn bit_by_halves([a, b, c, d]: [Self; 4], bit: u32) -> u32 {
        Self::bits_by_halves([a.has(1 << bit), b.has(1 << bit), c.has(1 << bit), d.has(1 << bit)])
    }

    /// Hints that an address, valid or not, will be read.
    #[inline(always)]
    fn prefetch(_: *const u8) {}
}

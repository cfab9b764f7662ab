//! One bit for each agent of a block, and the vector work that makes and reads such bits.

use std::marker::PhantomData;

use super::batch::CHUNK;
use super::circuit::{MOST_STATE_BITS, Test};
use super::guard::SIGN;
use super::lanes::{LANES, Lanes};
use crate::fsm::definition::Operator;

/// The 64-bit words in a plane, few enough to fit in registers.
pub(super) const WORDS: usize = 16;
pub(super) const BLOCK: usize = WORDS * CHUNK;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Plane(pub [u64; WORDS]);

impl Plane {
    pub const CLEAR: Self = Self([0; WORDS]);
    pub const FULL: Self = Self([u64::MAX; WORDS]);

    /// The first `count` agents.
    #[inline(always)]
    pub fn first(count: usize) -> Self {
        let word = |word: usize| u64::MAX.unbounded_shr(((word + 1) * CHUNK).saturating_sub(count) as u32);
        Self(std::array::from_fn(word))
    }

    #[inline(always)]
    pub fn combine(&mut self, other: &Self, combine: impl Fn(u64, u64) -> u64) {
        self.0.iter_mut().zip(other.0).for_each(|(word, other)| *word = combine(*word, other));
    }

    /// The agents that are in any of `planes`.
    #[inline(always)]
    pub fn union(planes: &[Self]) -> Self {
        let mut all = Self::CLEAR;
        planes.iter().for_each(|plane| all.combine(plane, |agents, more| agents | more));
        all
    }
}

/// The agents of a block that move, in order. The arrays have room for writing past the last.
pub(super) struct Movers {
    pub positions: [u16; BLOCK + CHUNK],
    pub choices: [u8; BLOCK + CHUNK],
}

/// What the sliced kernel needs of an instruction set.
pub(super) trait Slicer {
    /// Fills the plane of each test with one bit for each of `count` values, set if it passes. The order of the bits is
    /// up to the implementation, and those past `count` are unspecified.
    ///
    /// # Safety
    /// `values` can be read, though it need not be aligned.
    unsafe fn run_tests(tests: &[(Test, usize)], values: *const [u32; BLOCK], count: usize, planes: &mut [Plane]);

    /// Fills each plane with one bit of the states, from the lowest up.
    ///
    /// # Safety
    /// As for `run_tests`.
    #[inline(always)]
    unsafe fn slice_states(states: *const [u32; BLOCK], count: usize, planes: &mut [Plane]) {
        let tests: [_; MOST_STATE_BITS] = std::array::from_fn(|bit| (Test::Has(1 << bit), bit));
        // SAFETY: the caller guarantees it.
        unsafe { Self::run_tests(&tests[..planes.len()], states, count, planes) };
    }

    /// Puts the bits of a plane in the order of the agents.
    fn put_in_order(plane: &mut Plane);

    /// Lists the agents of `moving`, each with the number that its bits in `choices` encode, and returns their count.
    fn list(moving: &Plane, choices: &[Plane], movers: &mut Movers) -> usize;
}

/// The [`Slicer`] of any [`Lanes`].
pub(super) struct ByLanes<L>(PhantomData<L>);

impl<L: Lanes> Slicer for ByLanes<L> {
    #[inline(always)]
    unsafe fn run_tests(tests: &[(Test, usize)], values: *const [u32; BLOCK], count: usize, planes: &mut [Plane]) {
        for &(test, plane) in tests {
            // SAFETY: the caller guarantees it.
            unsafe { run_test::<L>(test, values, count, &mut planes[plane]) };
        }
    }

    #[inline(always)]
    unsafe fn slice_states(states: *const [u32; BLOCK], count: usize, planes: &mut [Plane]) {
        const { assert!(1 << MOST_STATE_BITS <= 128) };
        for word in 0..count.div_ceil(CHUNK).min(WORDS) {
            // SAFETY: the caller guarantees it.
            let [first, second] = unsafe { chunk::<L>(states, word) };
            for (bit, plane) in (0..MOST_STATE_BITS as u32).zip(&mut *planes) {
                plane.0[word] =
                    u64::from(L::bit_by_halves(first, bit)) | u64::from(L::bit_by_halves(second, bit)) << 32;
            }
        }
    }

    /// Undoes the order of [`Lanes::bits_by_halves`], which costs less here than in every test.
    #[inline(always)]
    fn put_in_order(plane: &mut Plane) {
        for (distance, lower) in [(8, 0x0000_FF00_0000_FF00), (4, 0x00F0_00F0_00F0_00F0)] {
            for word in &mut plane.0 {
                let swapped = (*word ^ *word >> distance) & lower;
                *word ^= swapped | swapped << distance;
            }
        }
    }

    #[inline(always)]
    fn list(moving: &Plane, choices: &[Plane], movers: &mut Movers) -> usize {
        /// This many set bits of a word are extracted unconditionally, since a branch on their number would be
        /// mispredicted.
        const AT_ONCE: usize = 6;
        let mut count = 0;
        for (first, mut word) in (0..).step_by(CHUNK).zip(moving.0) {
            let end = count + word.count_ones() as usize;
            loop {
                for position in &mut movers.positions[count..count + AT_ONCE] {
                    *position = first + word.trailing_zeros() as u16;
                    word &= word.wrapping_sub(1);
                }
                count += AT_ONCE;
                if word == 0 {
                    break;
                }
            }
            count = end;
        }
        movers.choices[..count].fill(0);
        for planes in choices.chunks(4).rev() {
            spell_digit(planes, &movers.positions[..count], &mut movers.choices);
        }
        count
    }
}

/// Appends to each position's choice one base-16 digit, made of its bits in up to four planes.
#[inline(always)]
fn spell_digit(planes: &[Plane], positions: &[u16], choices: &mut [u8]) {
    let bytes =
        |plane: usize| -> &[u8; BLOCK / 8] { bytemuck::cast_ref(&planes.get(plane).unwrap_or(&Plane::CLEAR).0) };
    let (a, b, c, d) = (bytes(0), bytes(1), bytes(2), bytes(3));
    // Interleave the planes, so that one load reads an agent's byte of each and one multiplication packs its bits.
    let mut woven = [[0; 4]; BLOCK / 8];
    for (at, bytes) in woven.iter_mut().enumerate() {
        *bytes = [a[at], b[at], c[at], d[at]];
    }
    for (choice, &position) in choices.iter_mut().zip(positions) {
        let bits = u32::from_le_bytes(woven[usize::from(position) % BLOCK / 8]) >> (position % 8) & 0x0101_0101;
        *choice = *choice << 4 | (bits.wrapping_mul(0x1020_4080) >> 28) as u8;
    }
}

/// The values that make one word of a plane.
///
/// # Safety
/// `values` can be read, and `word` is below [`WORDS`].
#[inline(always)]
unsafe fn chunk<L: Lanes>(values: *const [u32; BLOCK], word: usize) -> [[L; 4]; 2] {
    let mut vectors = [[L::splat(0); 4]; 2];
    for (at, vector) in vectors.as_flattened_mut().iter_mut().enumerate() {
        // SAFETY: it lies within the block.
        *vector =
            L::from_words(unsafe { values.cast::<[u32; LANES]>().add(word * CHUNK / LANES + at).read_unaligned() });
    }
    vectors
}

/// # Safety
/// As for [`Slicer::run_tests`].
#[inline(always)]
unsafe fn run_test<L: Lanes>(test: Test, values: *const [u32; BLOCK], count: usize, plane: &mut Plane) {
    macro_rules! each {
        ($value:ident, $other:ident = $word:expr => $passes:expr) => {{
            let $other = L::splat($word);
            for word in 0..count.div_ceil(CHUNK).min(WORDS) {
                // SAFETY: the caller guarantees it.
                let mut masks = unsafe { chunk::<L>(values, word) };
                for mask in masks.as_flattened_mut() {
                    let $value = *mask;
                    *mask = $passes;
                }
                plane.0[word] = u64::from(L::bits_by_halves(masks[0])) | u64::from(L::bits_by_halves(masks[1])) << 32;
            }
        }};
    }
    match test {
        Test::Has(bit) => each!(value, _bit = bit => value.has(bit)),
        Test::AtLeast(least) => each!(value, below = (least - 1) ^ SIGN => below.less(value.add(L::splat(SIGN)))),
        Test::Compare(operator, threshold) => match (operator, threshold.to_bits()) {
            (Operator::Less, word) => each!(value, bar = word => bar.float_greater(value)),
            (Operator::LessOrEqual, word) => each!(value, bar = word => bar.float_at_least(value)),
            (Operator::Greater, word) => each!(value, bar = word => value.float_greater(bar)),
            (Operator::GreaterOrEqual, word) => each!(value, bar = word => value.float_at_least(bar)),
            (Operator::Equal, word) => each!(value, bar = word => value.float_equal(bar)),
            (Operator::NotEqual, word) => {
                each!(value, bar = word => value.float_greater(bar).or(bar.float_greater(value)))
            }
        },
    }
}

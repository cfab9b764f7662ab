//! Views of strided arrays. They hold raw pointers because a caller's arrays may be fields of one
//! array of structs, which no set of slices can describe.

use std::marker::PhantomData;

use bytemuck::Pod;

use crate::base::Fixed;

const WORD: usize = size_of::<u32>();

/// A few 32-bit words for each agent.
#[derive(Clone, Copy, Debug)]
pub struct Words<'a> {
    pub(super) first: *const u8,
    pub(super) stride: usize,
    count: usize,
    width: usize,
    borrowed: PhantomData<&'a [u32]>,
}

/// [`Words`] that a step writes.
#[derive(Clone, Copy, Debug, Default)]
pub struct WordsMut<'a>(Words<'a>);

/// One signal's value for each agent.
#[derive(Clone, Copy, Debug)]
pub struct Signal<'a> {
    pub(super) first: *const u8,
    pub(super) stride: usize,
    count: u32,
    pub(super) number: SignalType,
    borrowed: PhantomData<&'a [u8]>,
}

/// What a signal's array holds. All but `F32` are rounded to the nearest `f32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is named after its type")]
pub enum SignalType {
    F32,
    F64,
    U8,
    U16,
    U32,
    U64,
    I32,
    I64,
    Fixed,
}

/// A type that a signal's array may hold.
pub trait SignalValue: Pod {
    /// Its tag.
    const TYPE: SignalType;
}

macro_rules! signal_values {
    ($($rust:ty => $tag:ident),*) => { $(impl SignalValue for $rust { const TYPE: SignalType = SignalType::$tag; })* };
}
signal_values!(f32 => F32, f64 => F64, u8 => U8, u16 => U16, u32 => U32, u64 => U64, i32 => I32, i64 => I64, Fixed => Fixed);

impl Default for Words<'_> {
    fn default() -> Self {
        Self::new(&[], 0)
    }
}

impl<'a> Words<'a> {
    /// `width` words for each agent, one agent after the other.
    pub fn new(words: &'a [u32], width: usize) -> Self {
        let count = words.len().checked_div(width).unwrap_or(0);
        Self { first: words.as_ptr().cast(), stride: width * WORD, count, width, borrowed: PhantomData }
    }

    /// `width` words at each of `count` places that lie `stride` bytes apart, aligned or not.
    ///
    /// # Safety
    /// Those words must be readable for `'a`, and no other thread may write them.
    pub unsafe fn from_raw(first: *const u8, stride: usize, count: usize, width: usize) -> Self {
        Self { first, stride, count, width, borrowed: PhantomData }
    }

    #[inline]
    pub(in crate::fsm) fn covers(self, count: usize, width: usize) -> bool {
        count == 0 || width == 0 || (self.count >= count && self.width >= width)
    }

    #[inline(always)]
    pub(in crate::fsm) fn get(self, agent: usize, word: usize) -> u32 {
        // SAFETY: `address` checks the bounds.
        unsafe { self.address(agent, word).read_unaligned() }
    }

    #[inline(always)]
    fn address(self, agent: usize, word: usize) -> *const u32 {
        assert!(agent < self.count && word < self.width);
        self.first.wrapping_add(agent * self.stride + word * WORD).cast()
    }

    /// One of the words of each agent, to be read as bits.
    #[inline(always)]
    pub(super) fn column(self, word: usize) -> Signal<'a> {
        assert!(word < self.width);
        // SAFETY: the word lies within each agent's, and any 4 bytes are an `f32`.
        unsafe { Signal::from_raw(self.first.wrapping_add(word * WORD), self.stride, self.count, SignalType::F32) }
    }
}

impl<'a> WordsMut<'a> {
    /// `width` words for each agent, one agent after the other.
    pub fn new(words: &'a mut [u32], width: usize) -> Self {
        let shape = Words::new(words, width);
        let (stride, count) = (shape.stride, shape.count);
        // SAFETY: the slice is borrowed for `'a`, and the view cannot be sent to another thread.
        unsafe { Self::from_raw(words.as_mut_ptr().cast(), stride, count, width) }
    }

    /// The same words for every agent, so that a copy of one agent's words can be used at any index.
    pub(in crate::fsm) fn shared(words: &'a mut [u32]) -> Self {
        // SAFETY: with no stride, only the borrowed words are touched.
        unsafe { Self::from_raw(words.as_mut_ptr().cast(), 0, usize::MAX, words.len()) }
    }

    /// As [`Words::from_raw`].
    ///
    /// # Safety
    /// The words must be readable and writable for `'a`, and no other thread may touch them.
    pub unsafe fn from_raw(first: *mut u8, stride: usize, count: usize, width: usize) -> Self {
        Self(Words { first, stride, count, width, borrowed: PhantomData })
    }

    #[inline(always)]
    pub(in crate::fsm) fn read_only(self) -> Words<'a> {
        self.0
    }

    #[inline(always)]
    pub(in crate::fsm) fn get(self, agent: usize, word: usize) -> u32 {
        self.0.get(agent, word)
    }

    #[inline(always)]
    pub(in crate::fsm) fn set(self, agent: usize, word: usize, value: u32) {
        // SAFETY: `address` checks the bounds, and the pointer came from writable memory.
        unsafe { self.0.address(agent, word).cast_mut().write_unaligned(value) }
    }

    /// Where a word would be, unchecked.
    #[inline(always)]
    pub(super) fn word(self, agent: usize, word: usize) -> *mut u32 {
        self.0.first.cast_mut().wrapping_add(agent * self.0.stride + word * WORD).cast()
    }

    /// Replaces the first `width` words of some agents by `change(position among them, word)`.
    #[inline(always)]
    pub(super) fn update(self, start: usize, count: usize, width: usize, change: impl Fn(usize, u32) -> u32) {
        assert!(self.0.covers(start + count, width));
        let first = self.0.first.cast_mut().wrapping_add(start * self.0.stride);
        let update = |position, offset| {
            // SAFETY: both loops below stay within the words that the assertion covers.
            unsafe {
                let word = first.add(offset).cast::<u32>();
                word.write_unaligned(change(position, word.read_unaligned()));
            }
        };
        if self.0.stride == width * WORD {
            (0..count * width).for_each(|position| update(position, position * WORD));
        } else {
            for word in 0..width {
                (0..count).for_each(|agent| update(agent * width + word, agent * self.0.stride + word * WORD));
            }
        }
    }
}

impl<'a> Signal<'a> {
    /// A value for each agent.
    pub fn new<T: SignalValue>(values: &'a [T]) -> Self {
        // SAFETY: the slice is borrowed for `'a`.
        unsafe { Self::from_raw(values.as_ptr().cast(), size_of::<T>(), values.len(), T::TYPE) }
    }

    /// One value for every agent.
    pub fn shared<T: SignalValue>(value: &'a T) -> Self {
        // SAFETY: with no stride, only the borrowed value is read.
        unsafe { Self::from_raw(std::ptr::from_ref(value).cast(), 0, usize::MAX, T::TYPE) }
    }

    /// `count` values that lie `stride` bytes apart, aligned or not.
    ///
    /// # Safety
    /// Those values must be readable for `'a`, and no other thread may write them.
    #[inline(always)]
    pub unsafe fn from_raw(first: *const u8, stride: usize, count: usize, number: SignalType) -> Self {
        Self { first, stride, count: u32::try_from(count).unwrap_or(u32::MAX), number, borrowed: PhantomData }
    }

    #[inline(always)]
    pub(in crate::fsm) fn len(self) -> usize {
        self.count as usize
    }

    #[inline(always)]
    pub(in crate::fsm) fn get(self, agent: usize) -> f32 {
        f32::from_bits(self.bits(agent))
    }

    /// The values from `start` on.
    #[inline(always)]
    pub(super) fn from(self, start: usize) -> Self {
        assert!(start <= self.len());
        Self { first: self.first.wrapping_add(start * self.stride), count: self.count - start as u32, ..self }
    }

    /// The value as the bits of an `f32`.
    #[inline(always)]
    pub(super) fn bits(self, agent: usize) -> u32 {
        const FIXED_UNIT: f32 = 1.0 / (1u64 << 32) as f32;
        assert!(agent < self.len());
        let value = self.first.wrapping_add(agent * self.stride);
        // SAFETY: the agent is within bounds, and the tag names the type that the view was made for.
        unsafe {
            match self.number {
                SignalType::F32 => value.cast::<u32>().read_unaligned(),
                SignalType::F64 => (value.cast::<f64>().read_unaligned() as f32).to_bits(),
                SignalType::U8 => f32::from(value.read()).to_bits(),
                SignalType::U16 => f32::from(value.cast::<u16>().read_unaligned()).to_bits(),
                SignalType::U32 => (value.cast::<u32>().read_unaligned() as f32).to_bits(),
                SignalType::U64 => (value.cast::<u64>().read_unaligned() as f32).to_bits(),
                SignalType::I32 => (value.cast::<i32>().read_unaligned() as f32).to_bits(),
                SignalType::I64 => (value.cast::<i64>().read_unaligned() as f32).to_bits(),
                // Scaling by a power of two is exact, so this rounds once.
                SignalType::Fixed => (value.cast::<i64>().read_unaligned() as f32 * FIXED_UNIT).to_bits(),
            }
        }
    }

    /// An array that starts with the bits of `count` values from `start` on; the rest is unspecified. It points into
    /// the caller's memory if the values are packed there, and otherwise into `spare`.
    #[inline(always)]
    pub(super) fn run<const N: usize>(self, start: usize, count: usize, spare: &mut [u32; N]) -> *const [u32; N] {
        assert!(count <= N && start + count <= self.len());
        let first = self.first.wrapping_add(start * self.stride);
        if self.number != SignalType::F32 {
            (0..count).for_each(|index| spare[index] = self.bits(start + index));
        } else if self.stride == WORD && count == N {
            return first.cast();
        } else if self.stride == WORD {
            // SAFETY: the assertion covers these values.
            unsafe { spare.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(first, count * WORD) };
        } else {
            for (index, bits) in spare[..count].iter_mut().enumerate() {
                // SAFETY: the assertion covers these values.
                *bits = unsafe { first.add(index * self.stride).cast::<u32>().read_unaligned() };
            }
        }
        spare
    }
}

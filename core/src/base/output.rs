use std::mem::MaybeUninit;
use std::ops::Range;

/// A caller's array to fill. It offers no way to read, since a C caller need not have initialised it.
///
/// Every write panics if it starts past the end.
#[derive(Debug)]
pub enum Output<'a, T> {
    /// An initialised slice.
    Init(&'a mut [T]),
    /// Memory that may be uninitialised.
    Uninit(&'a mut [MaybeUninit<T>]),
}

impl<T: Copy> Output<'_, T> {
    /// How many elements there is room for.
    #[inline]
    pub fn room(&self) -> usize {
        match self {
            Self::Init(slots) => slots.len(),
            Self::Uninit(slots) => slots.len(),
        }
    }

    /// Writes `values` from `start` on, as far as there is room.
    #[inline]
    pub fn write(&mut self, start: usize, values: impl Iterator<Item = T>) {
        match self {
            Self::Init(slots) => slots[start..].iter_mut().zip(values).for_each(|(slot, value)| *slot = value),
            Self::Uninit(slots) => {
                slots[start..].iter_mut().zip(values).for_each(|(slot, value)| _ = slot.write(value))
            }
        }
    }

    /// Copies `values`, which must fit, to `start`.
    #[inline]
    pub fn copy(&mut self, start: usize, values: &[T]) {
        match self {
            Self::Init(slots) => slots[start..][..values.len()].copy_from_slice(values),
            Self::Uninit(slots) => _ = slots[start..][..values.len()].write_copy_of_slice(values),
        }
    }

    /// Sets every element of `range`, which must fit.
    #[inline]
    pub fn fill(&mut self, range: Range<usize>, value: T) {
        match self {
            Self::Init(slots) => slots[range].fill(value),
            Self::Uninit(slots) => slots[range].fill(MaybeUninit::new(value)),
        }
    }
}

impl<'a, T> From<&'a mut [T]> for Output<'a, T> {
    fn from(slots: &'a mut [T]) -> Self {
        Self::Init(slots)
    }
}

impl<'a, T> From<&'a mut Vec<T>> for Output<'a, T> {
    fn from(slots: &'a mut Vec<T>) -> Self {
        Self::Init(slots)
    }
}

impl<'a, T, const N: usize> From<&'a mut [T; N]> for Output<'a, T> {
    fn from(slots: &'a mut [T; N]) -> Self {
        Self::Init(slots)
    }
}

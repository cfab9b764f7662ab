//! Structs that start with their size, so that old hosts and new libraries fit each other.

use std::marker::PhantomData;

use super::guard::{Outcome, Refusal};
use super::pointers::{Out, null, require_room};
use super::status::KEEL_ERROR_UNSUPPORTED_STRUCT;

/// A size beyond this is garbage from a struct that nobody zeroed.
const LARGEST: usize = 4096;
const SIZE_FIELD: usize = size_of::<u32>();

/// A `repr(C)` struct that starts with `struct_size: u32`, and for which any bytes are a value.
pub(crate) unsafe trait Growable: Copy {
    /// Whether it sets a field that is kept for a later version.
    #[inline]
    fn uses_reserved(&self) -> bool {
        false
    }
}

/// Declares structs [`Growable`], with a `Default` that is all zeros but for the size. `Name: reserved` names a
/// field that an input must leave zero, so that a later version can give it a meaning.
macro_rules! growable {
    ($($name:ty $(: $reserved:ident)?),+ $(,)?) => {$(
        const _: () = assert!(std::mem::offset_of!($name, struct_size) == 0);
        // SAFETY: ABI structs hold only integers, floats and raw pointers.
        unsafe impl $crate::abi::Growable for $name {
            $(fn uses_reserved(&self) -> bool {
                self.$reserved != 0
            })?
        }
        impl Default for $name {
            fn default() -> Self {
                // SAFETY: as above.
                let mut zeroed: Self = unsafe { std::mem::zeroed() };
                zeroed.struct_size = size_of::<Self>() as u32;
                zeroed
            }
        }
    )+};
}
pub(crate) use growable;

#[inline]
fn check_size<T>(size: usize, name: &str) -> Outcome<usize> {
    // A size that ends inside a field would pass half a pointer. So a struct never gains a field whose alignment does
    // not divide its released sizes, which the check of `tests/released` enforces.
    if size > SIZE_FIELD && size <= LARGEST && size.is_multiple_of(align_of::<T>().min(size_of::<usize>())) {
        return Ok(size);
    }
    let message = format!("the size of `{name}` is given as {size}; set it to the size of the struct");
    Err(Refusal::new(KEEL_ERROR_UNSUPPORTED_STRUCT, message))
}

#[inline]
unsafe fn stated_size<T>(pointer: *const T, name: &str) -> Outcome<usize> {
    check_size::<T>(pointer.cast::<u32>().read_unaligned() as usize, name)
}

#[inline]
unsafe fn copy_in<T: Growable>(pointer: *const T, size: usize, name: &str) -> Outcome<T> {
    let (value, has_unknown) = if size == size_of::<T>() {
        (pointer.read_unaligned(), false)
    } else {
        let (known, unknown) =
            std::slice::from_raw_parts(pointer.cast::<u8>(), size).split_at(size.min(size_of::<T>()));
        let mut value: T = std::mem::zeroed();
        (&raw mut value).cast::<u8>().copy_from_nonoverlapping(known.as_ptr(), known.len());
        (value, unknown.iter().any(|&byte| byte != 0))
    };
    if has_unknown || value.uses_reserved() { Err(from_later_version(name)) } else { Ok(value) }
}

#[cold]
fn from_later_version(name: &str) -> Refusal {
    let message = format!("`{name}` sets fields that are reserved, or that only a later version of Keel knows");
    Refusal::new(KEEL_ERROR_UNSUPPORTED_STRUCT, message)
}

#[inline]
unsafe fn copy_out<T: Growable>(value: &T, target: *mut u8, size: usize) {
    if size == size_of::<T>() {
        target.cast::<T>().write_unaligned(*value);
    } else {
        target.write_bytes(0, size);
        target.copy_from_nonoverlapping(std::ptr::from_ref(value).cast(), size.min(size_of::<T>()));
    }
    target.cast::<u32>().write_unaligned(size as u32);
}

/// An input struct, with zeros for the fields that the caller's version lacks. Null is all defaults.
#[inline]
pub(crate) unsafe fn read_struct<T: Growable>(pointer: *const T, name: &str) -> Outcome<T> {
    if pointer.is_null() { Ok(std::mem::zeroed()) } else { copy_in(pointer, stated_size(pointer, name)?, name) }
}

/// An input struct that has no meaning as all defaults.
#[inline]
pub(crate) unsafe fn required_struct<T: Growable>(pointer: *const T, name: &str) -> Outcome<T> {
    if pointer.is_null() { Err(null(name)) } else { read_struct(pointer, name) }
}

/// The input `(structs, count, stride)`, where the stride is the size of the caller's struct.
pub(crate) unsafe fn read_structs<'a, T: Growable + 'a>(
    pointer: *const T,
    count: usize,
    stride: usize,
    name: &'a str,
) -> Outcome<impl ExactSizeIterator<Item = Outcome<T>> + Clone + 'a> {
    check_structs(pointer, count, stride, name)?;
    Ok((0..count).map(move |index| copy_in(pointer.byte_add(index * stride), stride, name)))
}

fn check_structs<T>(pointer: *const T, count: usize, stride: usize, name: &str) -> Outcome {
    if count > 0 && pointer.is_null() {
        return Err(null(name));
    } else if count > 0 && count > isize::MAX as usize / check_size::<T>(stride, name)? {
        keel_core::refuse!(InvalidArgument, "`{name}` cannot have {count} elements");
    }
    Ok(())
}

/// An output struct, filled as far as the caller's version of it goes.
pub(crate) struct OutStruct<T>(*mut T, usize);

impl<T: Growable> OutStruct<T> {
    #[inline]
    pub unsafe fn new(pointer: *mut T, name: &str) -> Outcome<Self> {
        if pointer.is_null() { Err(null(name)) } else { Self::optional(pointer, name) }
    }

    /// An output that the caller may leave null.
    #[inline]
    pub unsafe fn optional(pointer: *mut T, name: &str) -> Outcome<Self> {
        Ok(Self(pointer, if pointer.is_null() { 0 } else { stated_size(pointer, name)? }))
    }

    /// Returns `Ok`, to end an export's body with.
    #[inline]
    pub fn set(&self, value: T) -> Outcome {
        if !self.0.is_null() {
            // SAFETY: whoever made this promised that the stated size can be written.
            unsafe { copy_out(&value, self.0.cast(), self.1) };
        }
        Ok(())
    }
}

/// The output `(structs, capacity, stride, needed)`, where the stride is the size of the caller's
/// struct. The caller need not set each `struct_size`.
pub(crate) struct OutStructs<T> {
    first: *mut u8,
    capacity: usize,
    stride: usize,
    needed: Out<usize>,
    element: PhantomData<T>,
}

impl<T: Growable> OutStructs<T> {
    pub unsafe fn new(
        pointer: *mut T,
        capacity: usize,
        stride: usize,
        needed: *mut usize,
        name: &str,
    ) -> Outcome<Self> {
        check_structs(pointer, capacity, stride, name)?;
        Ok(Self { first: pointer.cast(), capacity, stride, needed: Out::optional(needed), element: PhantomData })
    }

    /// Writes all of `values`, or refuses before it takes any.
    pub fn set_from(&self, values: impl ExactSizeIterator<Item = T>) -> Outcome {
        require_room(values.len(), self.capacity, &self.needed)?;
        for (index, value) in values.take(self.capacity).enumerate() {
            // SAFETY: whoever made this promised that `capacity` strides can be written.
            unsafe { copy_out(&value, self.first.add(index * self.stride), self.stride) };
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Options {
        struct_size: u32,
        first: u32,
        second: u32,
    }
    growable!(Options);

    #[test]
    fn a_reserved_field_must_be_zero() {
        #[derive(Clone, Copy, Debug)]
        #[repr(C)]
        struct Spare {
            struct_size: u32,
            reserved: u32,
        }
        growable!(Spare: reserved);
        let read = |reserved| unsafe { read_struct(&Spare { reserved, ..Spare::default() }, "spare") };
        assert!(read(0).is_ok());
        assert_eq!(read(1).unwrap_err().status(), KEEL_ERROR_UNSUPPORTED_STRUCT);
    }

    fn read(words: &[u32]) -> Result<(u32, u32), i32> {
        let read = unsafe { read_struct::<Options>(words.as_ptr().cast(), "options") };
        read.map(|options| (options.first, options.second)).map_err(|refusal| refusal.status())
    }

    #[test]
    fn older_and_newer_inputs_fit_unless_they_use_what_is_unknown() {
        assert_eq!(read(&[8, 1, 99]), Ok((1, 0)));
        assert_eq!(read(&[16, 1, 2, 0]), Ok((1, 2)));
        for refused in [[16, 1, 2, 3], [0, 1, 2, 0], [10, 1, 2, 0], [u32::MAX - 3, 0, 0, 0]] {
            assert_eq!(read(&refused), Err(KEEL_ERROR_UNSUPPORTED_STRUCT));
        }
    }

    #[test]
    fn outputs_fill_exactly_the_callers_size() {
        for (size, wanted) in [(8, [8, 1, 9, 9, 9]), (16, [16, 1, 2, 0, 9])] {
            let mut words = [size, 9, 9, 9, 9u32];
            let out = unsafe { OutStruct::new(words.as_mut_ptr().cast(), "out") }.unwrap();
            out.set(Options { first: 1, second: 2, ..Options::default() }).unwrap();
            assert_eq!(words, wanted);
        }
    }
}

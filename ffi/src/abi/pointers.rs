//! Texts, plain arrays and outputs. `name` is the parameter's, for the refusal.

use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use bytemuck::Zeroable;
use keel_core::base::{Output, Result};
use keel_core::refuse;

use super::KEEL_NUL_TERMINATED;
use super::guard::{Outcome, Refusal};
use super::scratch::with_kept;
use super::status::{KEEL_ERROR_BUFFER_TOO_SMALL, KEEL_ERROR_INVALID_UTF8, KEEL_ERROR_NULL_POINTER};

#[cold]
pub(crate) fn null(name: &str) -> Refusal {
    Refusal::new(KEEL_ERROR_NULL_POINTER, format!("`{name}` is null"))
}

/// Checks the pointer and the size of a non-empty array of `count` elements.
#[inline]
fn check_array<T>(pointer: *const T, count: usize, name: &str) -> Outcome {
    if pointer.is_null() {
        return Err(null(name));
    } else if !pointer.is_aligned() {
        refuse!(InvalidArgument, "`{name}` is not aligned to {} bytes", align_of::<T>());
    } else if count > isize::MAX as usize / size_of::<T>() {
        refuse!(InvalidArgument, "`{name}` cannot have {count} elements");
    }
    Ok(())
}

/// A caller's array. It may be null when it is empty.
#[inline]
pub(crate) unsafe fn slice<'a, T>(pointer: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(pointer, count, name).map(|()| std::slice::from_raw_parts(pointer, count))
}

/// Memory of the caller's, who need not have initialised it. It may be null when it is empty.
#[inline]
unsafe fn uninit<'a, T>(pointer: *mut T, count: usize, name: &str) -> Outcome<&'a mut [MaybeUninit<T>]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check_array(pointer, count, name).map(|()| std::slice::from_raw_parts_mut(pointer.cast(), count))
}

/// A caller's floats, of which Keel writes some and reads none. It may be null when it is empty.
pub(crate) unsafe fn slice_mut<'a>(pointer: *mut f32, count: usize, name: &str) -> Outcome<&'a mut [f32]> {
    uninit(pointer, count, name).map(|floats| floats.assume_init_mut())
}

/// A caller's array to write to. It may be null when it is empty.
#[inline]
pub(crate) unsafe fn output<'a, T>(pointer: *mut T, count: usize, name: &str) -> Outcome<Output<'a, T>> {
    uninit(pointer, count, name).map(Output::Uninit)
}

/// One of several arrays that share a count, any of which the caller may leave null.
pub(crate) unsafe fn optional_slice<'a, T>(pointer: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    slice(pointer, if pointer.is_null() { 0 } else { count }, name)
}

/// Like [`optional_slice`], to write to.
#[inline]
pub(crate) unsafe fn optional_output<'a, T>(pointer: *mut T, count: usize, name: &str) -> Outcome<Output<'a, T>> {
    output(pointer, if pointer.is_null() { 0 } else { count }, name)
}

/// A caller's bytes.
#[inline]
pub(crate) unsafe fn bytes<'a>(pointer: *const c_void, size: usize, name: &str) -> Outcome<&'a [u8]> {
    slice(pointer.cast(), size, name)
}

/// A caller's list of rows, provinces or agents, or `None` for `KEEL_ALL_ROWS`. A null pointer alone
/// does not mean "all", since that is also what an empty vector or span gives.
#[inline]
pub(crate) unsafe fn chosen_rows<'a>(ids: *const u32, count: usize, name: &str) -> Outcome<Option<&'a [u32]>> {
    (!ids.is_null() || count != usize::MAX).then(|| slice(ids, count, name)).transpose()
}

/// A caller's text.
#[inline]
pub(crate) unsafe fn text<'a>(pointer: *const c_char, length: usize, name: &str) -> Outcome<&'a str> {
    let length = if length == KEEL_NUL_TERMINATED && !pointer.is_null() { libc::strlen(pointer) } else { length };
    std::str::from_utf8(slice(pointer.cast(), length, name)?).map_err(|fault| {
        Refusal::new(KEEL_ERROR_INVALID_UTF8, format!("`{name}` is not UTF-8 at byte {}", fault.valid_up_to()))
    })
}

/// A caller's text that may be left out, as null or empty.
pub(crate) unsafe fn optional_text<'a>(pointer: *const c_char, length: usize, name: &str) -> Outcome<Option<&'a str>> {
    if pointer.is_null() && length == KEEL_NUL_TERMINATED {
        return Ok(None);
    }
    text(pointer, length, name).map(|text| Some(text).filter(|text| !text.is_empty()))
}

/// A caller's list of names or paths, one a line. Empty lines do not count.
pub(crate) unsafe fn lines<'a>(
    pointer: *const c_char,
    length: usize,
    name: &str,
) -> Outcome<impl Iterator<Item = &'a str>> {
    Ok(optional_text(pointer, length, name)?.unwrap_or_default().lines().filter(|line| !line.is_empty()))
}

/// A flag, which the ABI passes as an integer: anything but zero is true.
#[inline]
pub(crate) fn flag(value: u32) -> bool {
    value != 0
}

/// A pointer to one output, which is checked before the work and written after it.
pub(crate) struct Out<T>(*mut T);

impl<T: Copy> Out<T> {
    #[inline]
    pub unsafe fn new(pointer: *mut T, name: &str) -> Outcome<Self> {
        if pointer.is_null() { Err(null(name)) } else { Ok(Self(pointer)) }
    }

    /// An output that the caller may leave null.
    #[inline]
    pub unsafe fn optional(pointer: *mut T) -> Self {
        Self(pointer)
    }

    /// Returns `Ok`, to end an export's body with.
    #[inline]
    pub fn set(&self, value: T) -> Outcome {
        if !self.0.is_null() {
            // SAFETY: whoever made this promised that a pointer that is not null can be written.
            unsafe { self.0.write_unaligned(value) };
        }
        Ok(())
    }
}

/// Tells the caller how much room an output takes, and refuses if that is more than there is.
#[inline]
pub(crate) fn require_room(count: usize, capacity: usize, needed: &Out<usize>) -> Outcome {
    needed.set(count)?;
    if count > capacity {
        return Err(Refusal::new(
            KEEL_ERROR_BUFFER_TOO_SMALL,
            format!("the buffer has room for {capacity} of {count} elements"),
        ));
    }
    Ok(())
}

/// The output `(buffer, capacity, needed)`, counted in elements. `needed` may be null.
pub(crate) struct Buffer<'a, T> {
    room: &'a mut [MaybeUninit<T>],
    needed: Out<usize>,
}

impl<'a, T: Copy> Buffer<'a, T> {
    #[inline]
    pub unsafe fn new(buffer: *mut T, capacity: usize, needed: *mut usize) -> Outcome<Self> {
        Ok(Self { room: uninit(buffer, capacity, "buffer")?, needed: Out::optional(needed) })
    }

    /// The first `count` elements, to be filled.
    #[inline]
    pub fn claim(self, count: usize) -> Outcome<Output<'a, T>> {
        self.take(count).map(Output::Uninit)
    }

    /// The first `count` elements, set to zero, for work that also reads them, such as a sort.
    pub fn claim_zeroed(self, count: usize) -> Outcome<&'a mut [T]>
    where
        T: Zeroable,
    {
        let room = self.take(count)?;
        room.fill(MaybeUninit::zeroed());
        // SAFETY: every element has just been set to zero, which `Zeroable` makes a value.
        Ok(unsafe { room.assume_init_mut() })
    }

    #[inline]
    pub fn set(self, values: &[T]) -> Outcome {
        self.claim(values.len()).map(|mut room| room.copy(0, values))
    }

    #[inline]
    pub fn set_from(self, values: impl ExactSizeIterator<Item = T>) -> Outcome {
        self.claim(values.len()).map(|mut room| room.write(0, values))
    }

    #[inline]
    fn take(self, count: usize) -> Outcome<&'a mut [MaybeUninit<T>]> {
        require_room(count, self.room.len(), &self.needed)?;
        Ok(&mut self.room[..count])
    }
}

/// The output `(buffer, capacity, needed)` of a text. `needed` does not count the closing zero.
pub(crate) struct TextBuffer<'a>(Buffer<'a, u8>);

impl TextBuffer<'_> {
    #[inline]
    pub unsafe fn new(buffer: *mut c_char, capacity: usize, needed: *mut usize) -> Outcome<Self> {
        Buffer::new(buffer.cast(), capacity, needed).map(Self)
    }

    /// As `set`, for a text that has to be composed first.
    pub fn compose(self, compose: impl FnOnce(&mut String) -> Result<()>) -> Outcome {
        thread_local! {
            static TEXT: Cell<String> = const { Cell::new(String::new()) };
        }
        with_kept(&TEXT, |text| {
            text.clear();
            compose(text)?;
            self.set(text)
        })
    }

    /// As `set`, but a buffer that is too small still gets the start of the text.
    pub fn set_or_cut(self, text: &str) -> Outcome {
        if let Some(most) = self.0.room.len().checked_sub(1).filter(|&most| most < text.len()) {
            let end = text.floor_char_boundary(most);
            self.0.room[..end].write_copy_of_slice(&text.as_bytes()[..end]);
            self.0.room[end].write(0);
        }
        self.set(text)
    }

    #[inline]
    pub fn set(self, text: &str) -> Outcome {
        let (Buffer { room, needed }, length) = (self.0, text.len());
        needed.set(length)?;
        if length >= room.len() {
            let message =
                format!("a buffer of {} bytes cannot hold a text of {length} and its closing zero", room.len());
            return Err(Refusal::new(KEEL_ERROR_BUFFER_TOO_SMALL, message));
        }
        room[..length].write_copy_of_slice(text.as_bytes());
        room[length].write(0);
        Ok(())
    }
}

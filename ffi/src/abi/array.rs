//! Bulk arrays with a stride and a type tag.

use std::cell::Cell;
use std::ffi::c_void;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use keel_core::base::Output;
use keel_core::refuse;
use keel_core::table::{Values, ValuesMut};

use super::growable::{growable, required_struct};
use super::guard::Outcome;
use super::pointers::{Out, null, require_room};
use super::scratch::with_kept;

/// The type of an array's elements: a `KEEL_TYPE_*`.
pub type KeelType = u32;

/// `uint8_t`.
pub const KEEL_TYPE_U8: KeelType = 1;
/// `uint16_t`.
pub const KEEL_TYPE_U16: KeelType = 2;
/// `uint32_t`.
pub const KEEL_TYPE_U32: KeelType = 3;
/// `uint64_t`.
pub const KEEL_TYPE_U64: KeelType = 4;
/// `int32_t`.
pub const KEEL_TYPE_I32: KeelType = 5;
/// `int64_t`.
pub const KEEL_TYPE_I64: KeelType = 6;
/// `float`.
pub const KEEL_TYPE_F32: KeelType = 7;
/// `double`.
pub const KEEL_TYPE_F64: KeelType = 8;
/// `KeelFixed`.
pub const KEEL_TYPE_FIXED: KeelType = 9;

/// An array in the caller's memory, or one field in an array of the caller's structs.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelArray {
    /// `sizeof(KeelArray)`.
    pub struct_size: u32,
    /// The type of each element.
    pub element_type: KeelType,
    /// The first element. It need not be aligned, and is never written when the array is an input.
    pub data: *mut c_void,
    /// How many elements there are, or room for.
    pub count: usize,
    /// The bytes from one element to the next. Zero means that they lie side by side.
    pub stride: usize,
}
growable!(KeelArray);

/// A checked [`KeelArray`]. Its accessors copy, so arrays may interleave in the caller's structs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Array {
    data: *mut u8,
    count: usize,
    stride: usize,
    width: usize,
    element_type: KeelType,
}

thread_local! {
    static PACKED: Cell<Vec<u64>> = const { Cell::new(Vec::new()) };
}

/// Wraps `$bytes` in the variant of `$values` that a type tag names.
macro_rules! by_type {
    ($tag:expr, $values:ident, $bytes:expr) => {
        match $tag {
            KEEL_TYPE_U8 => $values::U8($bytes),
            KEEL_TYPE_U16 => $values::U16($bytes),
            KEEL_TYPE_U32 => $values::U32($bytes),
            KEEL_TYPE_U64 => $values::U64($bytes),
            KEEL_TYPE_I32 => $values::I32($bytes),
            KEEL_TYPE_I64 => $values::I64($bytes),
            KEEL_TYPE_F32 => $values::F32($bytes),
            KEEL_TYPE_F64 => $values::F64($bytes),
            _ => $values::Fixed($bytes),
        }
    };
}

impl Array {
    #[inline]
    pub unsafe fn new(pointer: *const KeelArray, name: &str) -> Outcome<Self> {
        Self::from_struct(required_struct(pointer, name)?, name)
    }

    /// An array that the caller may leave null.
    #[inline]
    pub unsafe fn optional(pointer: *const KeelArray, name: &str) -> Outcome<Option<Self>> {
        (!pointer.is_null()).then(|| Self::new(pointer, name)).transpose()
    }

    #[inline]
    pub unsafe fn from_struct(array: KeelArray, name: &str) -> Outcome<Self> {
        let KeelArray { element_type, data, count, stride, .. } = array;
        let width = match element_type {
            KEEL_TYPE_U8 => 1,
            KEEL_TYPE_U16 => 2,
            KEEL_TYPE_U32 | KEEL_TYPE_I32 | KEEL_TYPE_F32 => 4,
            KEEL_TYPE_U64 | KEEL_TYPE_I64 | KEEL_TYPE_F64 | KEEL_TYPE_FIXED => 8,
            _ => refuse!(InvalidArgument, "the element type of `{name}` is {element_type}, which is no KEEL_TYPE_*"),
        };
        let stride = if stride == 0 { width } else { stride };
        if count > 0 && data.is_null() {
            return Err(null(&format!("{name}->data")));
        } else if stride < width || count.checked_mul(stride).is_none_or(|size| size > isize::MAX as usize) {
            refuse!(InvalidArgument, "`{name}` cannot have {count} elements of {width} bytes, {stride} bytes apart");
        }
        Ok(Self { data: data.cast(), count, stride, width, element_type })
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn element_type(&self) -> KeelType {
        self.element_type
    }

    /// The element at `index`. `T` has the width of the array's type.
    #[inline]
    pub fn get<T: Pod>(&self, index: usize) -> T {
        // SAFETY: `element` checks the bounds that the caller promised.
        unsafe { self.element::<T>(index).read_unaligned() }
    }

    /// Sets the element at `index` of an output. `T` has the width of the array's type.
    #[inline]
    pub fn set<T: Pod>(&self, index: usize, value: T) {
        // SAFETY: as in `get`.
        unsafe { self.element::<T>(index).write_unaligned(value) }
    }

    /// Calls `read` with the elements as a slice. Strided elements are first packed into scratch memory.
    pub fn read<R>(&self, read: impl FnOnce(Values<'_>) -> Outcome<R>) -> Outcome<R> {
        if self.is_packed() {
            // SAFETY: `is_packed` checks the layout, and the caller promised the length.
            let bytes = unsafe { from_raw_parts(self.data, self.count * self.width) };
            return read(by_type!(self.element_type, Values, cast_slice(bytes)));
        }
        self.with_scratch(self.count, |bytes| {
            self.copy(bytes, true);
            read(by_type!(self.element_type, Values, cast_slice(bytes)))
        })
    }

    /// Has `fill` write the first `count` elements of an output, and reports `count` in `needed`.
    pub fn write(&self, count: usize, needed: &Out<usize>, fill: impl FnOnce(ValuesMut<'_>) -> Outcome) -> Outcome {
        require_room(count, self.count, needed)?;
        if self.is_packed() {
            // SAFETY: as in `read`; the caller promised that an output overlaps nothing.
            return fill(unsafe {
                by_type!(self.element_type, ValuesMut, Output::Uninit(from_raw_parts_mut(self.data.cast(), count)))
            });
        }
        self.with_scratch(count, |bytes| {
            fill(by_type!(self.element_type, ValuesMut, Output::Init(cast_slice_mut(&mut *bytes))))?;
            self.copy(bytes, false);
            Ok(())
        })
    }

    #[inline]
    fn is_packed(&self) -> bool {
        self.count > 0 && self.stride == self.width && self.data.addr().is_multiple_of(self.width)
    }

    #[inline]
    fn element<T>(&self, index: usize) -> *mut T {
        assert!(index < self.count && size_of::<T>() == self.width);
        self.data.wrapping_add(index * self.stride).cast()
    }

    fn with_scratch<R>(&self, count: usize, work: impl FnOnce(&mut [u8]) -> Outcome<R>) -> Outcome<R> {
        with_kept(&PACKED, |words| {
            let size = count * self.width;
            let length = size.div_ceil(size_of::<u64>()).max(words.len());
            if words.try_reserve(length - words.len()).is_err() {
                refuse!(LimitExceeded, "there is no memory for an array of {count} elements");
            }
            words.resize(length, 0);
            work(&mut cast_slice_mut(words)[..size])
        })
    }

    /// Copies between the caller's elements and `packed`, inwards or outwards.
    fn copy(&self, packed: &mut [u8], inwards: bool) {
        fn each<T: Pod>(array: &Array, packed: &mut [u8], inwards: bool) {
            for (index, value) in cast_slice_mut::<u8, T>(packed).iter_mut().enumerate() {
                if inwards { *value = array.get(index) } else { array.set(index, *value) }
            }
        }
        match self.width {
            1 => each::<u8>(self, packed, inwards),
            2 => each::<u16>(self, packed, inwards),
            4 => each::<u32>(self, packed, inwards),
            _ => each::<u64>(self, packed, inwards),
        }
    }
}

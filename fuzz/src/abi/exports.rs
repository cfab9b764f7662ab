//! Every export, callable with its arguments as 64-bit words.

use std::ffi::c_void;

use keel::path::KeelPathStep;
use keel::{authoring::*, diagnostics::*, fsm::*, grid::*, knowledge::*, library::*, map::*, maths::*};
use keel::{path::*, rules::*, runtime::*, table::*, time::*};

pub type Price = unsafe extern "C" fn(*mut c_void, *const KeelPathStep, *mut i64) -> u32;

/// In the header's order. Each must be given what its function's contract asks for.
#[expect(unused_unsafe, reason = "a few exports take no pointer")]
pub const EXPORTS: &[unsafe fn(&[u64]) -> u64] = include!(concat!(env!("OUT_DIR"), "/exports.rs"));

trait Word {
    fn of(word: u64) -> Self;
}

trait Bits {
    fn bits(self) -> u64;
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Word for $integer {
            fn of(word: u64) -> Self {
                word as Self
            }
        }
        impl Bits for $integer {
            fn bits(self) -> u64 {
                self as u64
            }
        }
    )*};
}
integers!(u32, i32, u64, i64, usize);

impl Word for f64 {
    fn of(word: u64) -> Self {
        Self::from_bits(word)
    }
}

impl Bits for f64 {
    fn bits(self) -> u64 {
        self.to_bits()
    }
}

impl<T> Word for *const T {
    fn of(word: u64) -> Self {
        word as Self
    }
}

impl<T> Word for *mut T {
    fn of(word: u64) -> Self {
        word as Self
    }
}

impl Word for Option<Price> {
    fn of(word: u64) -> Self {
        (word != 0).then_some(super::host::price)
    }
}

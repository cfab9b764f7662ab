//! The seeded generator, over state that the host owns.

use keel_core::base::Random;
use keel_core::refuse;

use crate::abi::array::*;
use crate::abi::{Array, KeelFixed, KeelStatus, Out, OutStruct, Outcome, growable, guard, read_struct};

/// A generator: xoshiro256**, whose sequence never changes. It is plain data, so a copy goes on with the
/// same numbers, and saving `state` saves it. Drawing before `keel_random_seed` gives `KEEL_ERROR_INVALID_ARGUMENT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct KeelRandom {
    /// `sizeof(KeelRandom)`.
    pub struct_size: u32,
    /// Zero.
    pub reserved: u32,
    /// Never all zeros.
    pub state: [u64; 4],
}
growable!(KeelRandom: reserved);

impl From<Random> for KeelRandom {
    fn from(generator: Random) -> Self {
        Self { state: generator.state(), ..Self::default() }
    }
}

/// The body of an export that draws. The host's generator moves on only if `draw` succeeds.
#[inline]
unsafe fn with_generator(random: *mut KeelRandom, draw: impl FnOnce(&mut Random) -> Outcome) -> KeelStatus {
    guard(|| {
        let out = OutStruct::new(random, "random")?;
        let mut generator = Random::from_state(read_struct(random, "random")?.state)?;
        draw(&mut generator)?;
        out.set(generator.into())
    })
}

/// Starts a generator. Any seed is good, zero too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_random_seed(random: *mut KeelRandom, seed: u64) -> KeelStatus {
    guard(|| OutStruct::new(random, "random")?.set(Random::new(seed).into()))
}

/// Draws 64 uniform bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_random_next(random: *mut KeelRandom, bits: *mut u64) -> KeelStatus {
    with_generator(random, |generator| Out::new(bits, "bits")?.set(generator.next_u64()))
}

/// Draws an integer or a `KeelFixed` from `low` to `high`, both included, without bias.
/// `KEEL_ERROR_INVALID_ARGUMENT` if `low` is above `high`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_random_between(
    random: *mut KeelRandom,
    low: i64,
    high: i64,
    value: *mut i64,
) -> KeelStatus {
    with_generator(random, |generator| Out::new(value, "value")?.set(generator.between(low, high)?))
}

/// Draws a number from 0 up to, and without, 1. It is below a chance `p` with probability `p`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_random_fraction(random: *mut KeelRandom, value: *mut KeelFixed) -> KeelStatus {
    with_generator(random, |generator| Out::new(value, "value")?.set(generator.fraction().to_bits()))
}

/// Fills an array of integers or of fixed point with what as many calls of `keel_random_between` would give.
/// `KEEL_ERROR_OVERFLOW` if its type cannot hold `low` or `high`, and `KEEL_ERROR_WRONG_TYPE` for floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_random_fill(
    random: *mut KeelRandom,
    low: i64,
    high: i64,
    values: *const KeelArray,
) -> KeelStatus {
    with_generator(random, |generator| {
        let values = Array::new(values, "values")?;
        let fill = match values.element_type() {
            KEEL_TYPE_U8 => fill::<u8>,
            KEEL_TYPE_U16 => fill::<u16>,
            KEEL_TYPE_U32 => fill::<u32>,
            KEEL_TYPE_U64 => fill::<u64>,
            KEEL_TYPE_I32 => fill::<i32>,
            KEEL_TYPE_I64 | KEEL_TYPE_FIXED => fill::<i64>,
            _ => refuse!(WrongType, "the generator draws integers and fixed point, not floats"),
        };
        fill(generator, low, high, &values)
    })
}

fn fill<T: bytemuck::Pod + TryFrom<i64>>(generator: &mut Random, low: i64, high: i64, values: &Array) -> Outcome {
    // A trial draw refuses an empty range even when there is nothing to fill.
    generator.clone().between(low, high)?;
    if T::try_from(low).is_err() || T::try_from(high).is_err() {
        refuse!(Overflow, "the elements of `values` cannot hold every number from {low} to {high}");
    }
    for index in 0..values.count() {
        values.set(index, T::try_from(generator.between(low, high)?).unwrap_or(T::zeroed()));
    }
    Ok(())
}

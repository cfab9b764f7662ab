//! Loops over lanes that the compiler turns into vector instructions.
//!
//! A kernel is right for the usual sizes of numbers, and says when it has met others. The caller then goes over the
//! lanes again with the interpreter's own arithmetic, so a kernel decides speed and never a result.

use crate::base::cpu;
use crate::rules::arithmetic::{Math, ONE, float, toward};
use crate::rules::run::{Dice, draw};

/// An operand.
#[derive(Clone, Copy)]
pub enum Lanes<'a> {
    /// The same in every lane.
    One(i64),
    Many(&'a [i64]),
}

impl Lanes<'_> {
    #[inline(always)]
    pub fn at(self, lane: usize) -> i64 {
        match self {
            Self::One(value) => value,
            Self::Many(values) => values[lane],
        }
    }
}

/// Runs `$body` with `$name` as a function from a lane to its value, which the compiler sees through.
macro_rules! with_lanes {
    ($len:expr, [] => $body:expr) => {
        $body
    };
    ($len:expr, [$name:ident $(, $rest:ident)*] => $body:expr) => {
        match $name {
            Lanes::One(value) => {
                let $name = |_: usize| value;
                with_lanes!($len, [$($rest),*] => $body)
            }
            Lanes::Many(values) => {
                let values = &values[..$len];
                let $name = |lane: usize| values[lane];
                with_lanes!($len, [$($rest),*] => $body)
            }
        }
    };
}

/// Whether kernels use the processor's widest vectors, or only those that all of its kind have.
#[derive(Clone, Copy)]
pub struct Kernels {
    pub is_wide: bool,
}

/// Fills lanes, and gathers the bits of the two other numbers that each gives.
#[inline(always)]
fn fill(out: &mut [i64], value: impl Fn(usize) -> (i64, i64, i64)) -> [u64; 2] {
    let (mut first, mut second) = (0, 0);
    for (lane, out) in out.iter_mut().enumerate() {
        let (value, a, b) = value(lane);
        (*out, first, second) = (value, first | a, second | b);
    }
    [first as u64, second as u64]
}

#[inline(always)]
fn binary(out: &mut [i64], a: Lanes<'_>, b: Lanes<'_>, apply: impl Fn(i64, i64) -> (i64, i64, i64)) -> [u64; 2] {
    with_lanes!(out.len(), [a, b] => fill(out, |lane| apply(a(lane), b(lane))))
}

#[inline(always)]
fn plain(out: &mut [i64], a: Lanes<'_>, b: Lanes<'_>, apply: impl Fn(i64, i64) -> i64) -> bool {
    binary(out, a, b, |a, b| (apply(a, b), 0, 0));
    true
}

/// For an operation whose second number is negative where its result is not right.
#[inline(always)]
fn signed(out: &mut [i64], a: Lanes<'_>, b: Lanes<'_>, apply: impl Fn(i64, i64) -> (i64, i64)) -> bool {
    let wrong = binary(out, a, b, |a, b| {
        let (value, wrong) = apply(a, b);
        (value, wrong, 0)
    });
    wrong[0] >> 63 == 0
}

/// A number with as many bits as the size of another, or one less than that size.
#[inline(always)]
fn size(value: i64) -> i64 {
    value ^ (value >> 63)
}

fn bits([a, b]: [u64; 2]) -> u32 {
    128 - a.leading_zeros() - b.leading_zeros()
}

/// Bits 32 to 95 of a product, from the products of halves, which every vector unit has.
#[inline(always)]
fn middle_of_product(a: i64, b: i64) -> i64 {
    let halves = |value: i64| (value as u64 >> 32, value as u64 & 0xFFFF_FFFF);
    let ((a_high, a_low), (b_high, b_low)) = (halves(a), halves(b));
    let high = (a_high * b_high).wrapping_sub((b & (a >> 63)) as u64).wrapping_sub((a & (b >> 63)) as u64);
    (high << 32).wrapping_add(a_high * b_low).wrapping_add(a_low * b_high).wrapping_add((a_low * b_low) >> 32) as i64
}

/// The nearest whole number to a float, and bits that are set unless its size is below 2 to the `bits`.
#[inline(always)]
fn whole(value: f64, bits: u32) -> (i64, i64) {
    const SHIFT: f64 = (3u64 << 51) as f64;
    let whole = (value + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()) as i64;
    (whole, (whole.wrapping_add(1 << bits) as u64 >> (bits + 1)) as i64)
}

/// A quotient that is off by less than one, rounded down with the help of its exact remainder.
#[inline(always)]
fn rounded_down(quotient: i64, rest: i64, divisor: i64) -> i64 {
    quotient.wrapping_sub(i64::from((rest != 0) & ((rest ^ divisor) < 0)))
}

/// `product / divisor`, given that product's low bits and a float near the quotient.
#[inline(always)]
fn quotient(product: i64, divisor: i64, guess: f64) -> (i64, i64, i64) {
    let (quotient, is_large) = whole(guess, 49);
    (rounded_down(quotient, product.wrapping_sub(quotient.wrapping_mul(divisor)), divisor), is_large, 0)
}

/// The same in two steps, for quotients with more bits than a float has.
#[inline(always)]
fn large_quotient(product: i64, divisor: i64, guess: f64) -> (i64, i64, i64) {
    let (high, is_large) = whole(guess * (1.0 / 65536.0), 46);
    let rest = product.wrapping_sub((high << 16).wrapping_mul(divisor));
    let (low, is_wrong, _) = quotient(rest, divisor, float(rest) / float(divisor));
    ((high << 16).wrapping_add(low), is_large | is_wrong, size(divisor) >> 46)
}

impl Kernels {
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        if self.is_wide { cpu::with_wide_vectors(work) } else { work() }
    }

    /// Returns whether all lanes are right.
    #[inline(never)]
    pub fn math(self, math: Math, out: &mut [i64], a: Lanes<'_>, b: Lanes<'_>) -> bool {
        let widened = |int: i64| (int << 32, (int.wrapping_add(1 << 31) as u64 >> 32).wrapping_neg() as i64);
        let add = |a: i64, b: i64| (a.wrapping_add(b), (a ^ a.wrapping_add(b)) & (b ^ a.wrapping_add(b)));
        let subtract = |a: i64, b: i64| (a.wrapping_sub(b), (a ^ b) & (a ^ a.wrapping_sub(b)));
        let join = |(value, wrong): (i64, i64), also: i64| (value, wrong | also);
        let zero = Lanes::One(0);
        self.run(
            #[inline(always)]
            || match math {
                Math::Add => signed(out, a, b, add),
                Math::Subtract => signed(out, a, b, subtract),
                Math::Multiply => bits(binary(out, a, b, |a, b| (a.wrapping_mul(b), size(a), size(b)))) <= 62,
                Math::MultiplyFixed => {
                    bits(binary(out, a, b, |a, b| (middle_of_product(a, b), size(a), size(b)))) <= 94
                }
                Math::Min => plain(out, a, b, i64::min),
                Math::Max => plain(out, a, b, i64::max),
                Math::Equal => plain(out, a, b, |a, b| (a == b).into()),
                Math::Unequal => plain(out, a, b, |a, b| (a != b).into()),
                Math::Less | Math::Greater => {
                    let (a, b) = if math == Math::Less { (a, b) } else { (b, a) };
                    plain(out, a, b, |a, b| (a < b).into())
                }
                Math::AtMost | Math::AtLeast => {
                    let (a, b) = if math == Math::AtMost { (a, b) } else { (b, a) };
                    plain(out, a, b, |a, b| (a <= b).into())
                }
                Math::Not => plain(out, a, zero, |a, _| a ^ 1),
                Math::Abs => signed(out, a, zero, |a, _| (a.wrapping_abs(), a.wrapping_abs())),
                Math::Floor => plain(out, a, zero, |a, _| a >> 32),
                Math::Ceil => plain(out, a, zero, |a, _| (a >> 32) + i64::from(a as u32 != 0)),
                Math::Round => plain(out, a, zero, |a, _| crate::base::Fixed::from_bits(a).round()),
                Math::Widen | Math::WidenQuietly => signed(out, a, zero, |a, _| widened(a)),
                Math::AddMixed(is_int_first) => {
                    let (int, fixed) = if is_int_first { (a, b) } else { (b, a) };
                    signed(out, int, fixed, |int, fixed| join(add(widened(int).0, fixed), widened(int).1))
                }
                Math::SubtractMixed(true) => {
                    signed(out, a, b, |int, fixed| join(subtract(widened(int).0, fixed), widened(int).1))
                }
                Math::SubtractMixed(false) => {
                    signed(out, a, b, |fixed, int| join(subtract(fixed, widened(int).0), widened(int).1))
                }
                Math::CompareMixed(is_int_first) => {
                    let (int, fixed, sign) = if is_int_first { (a, b, 0) } else { (b, a, -1) };
                    let order = |a: i64, b: i64| ((i64::from(a > b) - i64::from(a < b)) ^ sign).wrapping_sub(sign);
                    signed(out, int, fixed, |int, fixed| (order(widened(int).0, fixed), widened(int).1))
                }
                Math::IntOverFixed => {
                    binary(out, a, b, |a, b| quotient(0, b, float(a) * (ONE as f64 * ONE as f64) / float(b))) == [0; 2]
                }
                Math::Mod => {
                    let rest = |a: i64, b: i64| {
                        let (quotient, is_wrong, _) = quotient(a, b, float(a) / float(b));
                        (a.wrapping_sub(quotient.wrapping_mul(b)), is_wrong, 0)
                    };
                    binary(out, a, b, rest) == [0; 2]
                }
                Math::Sqrt(is_int) => {
                    let (scale, shifted) = if is_int { (ONE as f64, 0) } else { (65536.0, -1) };
                    let root = |a: i64, _| {
                        let (root, is_wrong) = whole(float(a).sqrt() * scale, 49);
                        (
                            root.wrapping_sub(i64::from(
                                ((a << 32) & shifted).wrapping_sub(root.wrapping_mul(root)) < 0,
                            )),
                            is_wrong,
                            0,
                        )
                    };
                    binary(out, a, zero, root) == [0; 2]
                }
                Math::Log(_) | Math::PowInt | Math::PowFixed => false,
            },
        )
    }

    #[inline(never)]
    pub fn mul_div(self, out: &mut [i64], a: Lanes<'_>, b: Lanes<'_>, c: Lanes<'_>) -> bool {
        self.run(
            #[inline(always)]
            || {
                let wrong = match (b, c) {
                    (Lanes::One(b), Lanes::One(c)) => {
                        let ratio = b as f64 / c as f64;
                        binary(out, a, Lanes::One(0), |a, _| quotient(a.wrapping_mul(b), c, float(a) * ratio))
                    }
                    (Lanes::One(ONE), _) => {
                        binary(out, a, c, |a, c| quotient(a << 32, c, float(a) * ONE as f64 / float(c)))
                    }
                    _ => with_lanes!(out.len(), [a, b, c] => fill(out, |at| {
                        quotient(a(at).wrapping_mul(b(at)), c(at), float(a(at)) * float(b(at)) / float(c(at)))
                    })),
                };
                wrong == [0; 2]
                    || [0; 2]
                        == with_lanes!(out.len(), [a, b, c] => fill(out, |at| {
                            large_quotient(a(at).wrapping_mul(b(at)), c(at), float(a(at)) * float(b(at)) / float(c(at)))
                        }))
            },
        )
    }

    #[inline(never)]
    pub fn toward(self, out: &mut [i64], x: Lanes<'_>, target: Lanes<'_>, step: Lanes<'_>) {
        self.run(
            #[inline(always)]
            || with_lanes!(out.len(), [x, target, step] => fill(out, |at| (toward(x(at), target(at), step(at)), 0, 0))),
        );
    }

    #[inline(never)]
    pub fn select(self, out: &mut [i64], mask: &[i64], then: Lanes<'_>, otherwise: Lanes<'_>) {
        let mask = &mask[..out.len()];
        self.run(
            #[inline(always)]
            || with_lanes!(out.len(), [then, otherwise] => fill(out, |at| (if mask[at] != 0 { then(at) } else { otherwise(at) }, 0, 0))),
        );
    }

    /// `a` and `b`, or with `inverts` `a` and not `b`.
    #[inline(never)]
    pub fn and(self, out: &mut [i64], a: Lanes<'_>, b: Lanes<'_>, inverts: bool) {
        let flip = i64::from(inverts);
        self.run(
            #[inline(always)]
            || plain(out, a, b, |a, b| a & (b ^ flip) & 1),
        );
    }

    #[inline(never)]
    pub fn chance(self, out: &mut [i64], key: u64, ids: &[u32], count: Lanes<'_>, probability: Lanes<'_>) {
        let ids = &ids[..out.len()];
        self.run(
            #[inline(always)]
            || with_lanes!(out.len(), [count, probability] => fill(out, |at| (Dice::chance(draw(key, ids[at], count(at) as u32), probability(at)), 0, 0))),
        );
    }

    /// How many lanes of a mask are set.
    #[inline(never)]
    pub fn count(self, mask: Lanes<'_>, len: usize) -> usize {
        match mask {
            Lanes::One(is_set) => len * usize::from(is_set != 0),
            Lanes::Many(mask) => self.run(
                #[inline(always)]
                || mask.iter().fold(0, |count, lane| count + (lane & 1)) as usize,
            ),
        }
    }

    #[inline(never)]
    pub fn widen<T: Copy + Into<i64>>(self, out: &mut [i64], cells: &[T]) {
        self.run(
            #[inline(always)]
            || out.iter_mut().zip(cells).for_each(|(out, &cell)| *out = cell.into()),
        );
    }

    /// The values of some entries, or else their keys.
    #[inline(never)]
    pub fn part(self, out: &mut [i64], entries: &[[i64; 2]], is_value: bool) {
        self.run(
            #[inline(always)]
            || out.iter_mut().zip(entries).for_each(|(out, &[key, value])| *out = if is_value { value } else { key }),
        );
    }

    /// How many cells a masked store would change.
    #[inline(never)]
    pub fn changes<T: Copy + Into<i64>>(self, cells: &[T], values: Lanes<'_>, mask: Lanes<'_>) -> usize {
        self.run(
            #[inline(always)]
            || with_lanes!(cells.len(), [values, mask] => {
                cells.iter().enumerate().fold(0, |count, (at, &cell)| count + (i64::from(cell.into() != values(at)) & mask(at))) as usize
            }),
        )
    }

    #[inline(never)]
    pub fn store<T: Copy + Into<i64>>(
        self,
        cells: &mut [T],
        values: Lanes<'_>,
        mask: Lanes<'_>,
        narrow: impl Fn(i64) -> T,
    ) {
        self.run(
            #[inline(always)]
            || {
                with_lanes!(cells.len(), [values, mask] => for (at, cell) in cells.iter_mut().enumerate() {
                    // With no branch, so that it is never turned into a masked store, which some processors make slow.
                    let old: i64 = (*cell).into();
                    *cell = narrow(old ^ ((old ^ values(at)) & mask(at).wrapping_neg()));
                })
            },
        );
    }
}

/// A bit for each of up to 64 lanes of a mask.
#[inline(never)]
fn bits_of(mask: &[i64]) -> u64 {
    cpu::with_wide_vectors(
        #[inline(always)]
        || mask.iter().enumerate().fold(0, |bits, (at, &lane)| bits | (lane as u64 & 1) << (at % 64)),
    )
}

/// Gives `visit` each lane that a mask has. It passes quickly over runs that have none.
#[inline(always)]
pub fn each_set(mask: Lanes<'_>, len: usize, mut visit: impl FnMut(usize)) {
    match mask {
        Lanes::One(0) => {}
        Lanes::One(_) => (0..len).for_each(visit),
        Lanes::Many(mask) => {
            for (start, lanes) in (0..).step_by(64).zip(mask.chunks(64)) {
                let mut bits = bits_of(lanes);
                while bits != 0 {
                    visit(start + bits.trailing_zeros() as usize);
                    bits &= bits - 1;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Random;
    use crate::rules::arithmetic::mul_div;

    #[test]
    fn a_kernel_that_says_it_is_right_is() {
        use Math::*;
        let (mut random, mut trusted) = (Random::new(5), 0);
        let sided = [true, false]
            .into_iter()
            .flat_map(|side| [Sqrt(side), AddMixed(side), SubtractMixed(side), CompareMixed(side)]);
        let all: Vec<_> =
            [Add, Subtract, Multiply, MultiplyFixed, Abs, Floor, Ceil, Round, Widen, WidenQuietly, Mod, IntOverFixed]
                .into_iter()
                .chain(sided)
                .collect();
        for _ in 0..20_000 {
            let [a, b, c] = [(); 3].map(|()| {
                let (shift, is_edge) = (random.below(64), random.below(4) == 0);
                [(); 5].map(|()| if is_edge { [i64::MIN, i64::MAX, 0, -1][random.below(4) as usize] } else { random.next_u64() as i64 } >> shift)
            });
            let [a, b, c] = [&a, &b, &c].map(|lanes| match random.below(6) {
                0 => Lanes::One(ONE),
                1 | 2 => Lanes::One(lanes[0]),
                _ => Lanes::Many(lanes),
            });
            let (kernels, mut out) = (Kernels { is_wide: random.below(2) == 0 }, [0; 5]);
            for &math in &all {
                if kernels.math(math, &mut out, a, b) {
                    (0..5).for_each(|at| {
                        assert_eq!(Ok(out[at]), math.apply(a.at(at), b.at(at)), "{math:?} {} {}", a.at(at), b.at(at))
                    });
                }
            }
            if kernels.mul_div(&mut out, a, b, c) {
                (0..5).for_each(|at| assert_eq!(Ok(out[at]), mul_div(a.at(at), b.at(at), c.at(at))));
                trusted += 1;
            }
        }
        assert!(trusted > 5000);
    }
}

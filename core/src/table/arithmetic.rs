//! Arithmetic on blocks of lanes, which are cells widened to 64 bits. Each result is exact, then rounded down once,
//! then saturated.
//!
//! Fixed point holds most decimals only approximately. If a product or quotient falls short of the next whole number by
//! no more than that error, it becomes that number, so that 100 times 1.2 is 120.

/// What [`TableRef::compute`](super::TableRef::compute) does with its two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// The left operand; the right one is not looked at.
    Copy,
    /// The sum.
    Add,
    /// Left minus right.
    Subtract,
    /// The product.
    Multiply,
    /// Left over right. A zero among the divisors is refused.
    Divide,
    /// The lesser.
    Min,
    /// The greater.
    Max,
    /// 1 where left is below right, and 0 elsewhere: a mask to multiply by.
    IsLess,
    /// 1 where they are equal, and 0 elsewhere.
    IsEqual,
}

/// The number of fractional bits in each operand and in the result: 0 or 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Scales {
    pub left: u32,
    pub right: u32,
    pub result: u32,
}

#[inline(always)]
pub(super) fn saturate(wide: i128) -> i64 {
    #[cold]
    fn limit(negative: bool) -> i64 {
        if negative { i64::MIN } else { i64::MAX }
    }
    i64::try_from(wide).unwrap_or_else(|_| limit(wide < 0))
}

/// Converts a value from `from` fractional bits to `to`.
#[inline(always)]
pub(super) fn rescale(wide: i128, from: u32, to: u32) -> i64 {
    if from >= to { saturate(wide >> (from - to)) } else { saturate(i128::from(saturate(wide)) << (to - from)) }
}

/// Whether an operand may be the rounding of another number. A multiple of 1/65,536, such as 0.5, is taken as exact:
/// no other fraction with a denominator that small rounds to one.
#[inline(always)]
pub(super) fn is_rounded(bits: i64, scale: u32) -> bool {
    scale != 0 && bits as u16 != 0
}

/// The product as a whole number, where a factor has a fraction.
#[inline(always)]
fn whole_product(left: i64, right: i64, scales: Scales) -> i64 {
    let point = scales.left + scales.right;
    let error_from = |factor, scale, other: i64| if is_rounded(factor, scale) { other.unsigned_abs() } else { 0 };
    let error = error_from(left, scales.left, right).saturating_add(error_from(right, scales.right, left));
    // Keep the allowance below 1, so that a product never moves past the next whole number.
    let allowance = error.saturating_sub(1).min(u64::MAX >> (64 - point));
    saturate((i128::from(left) * i128::from(right) + i128::from(allowance)) >> point)
}

#[inline(always)]
fn apply(operation: Operation, left: i64, right: i64, scales: Scales) -> i64 {
    let rounded = (is_rounded(left, scales.left), is_rounded(right, scales.right));
    let (left, right) = (i128::from(left), i128::from(right));
    let common = scales.left.max(scales.right);
    let (a, b) = (left << (common - scales.left), right << (common - scales.right));
    match operation {
        Operation::Copy => rescale(left, scales.left, scales.result),
        Operation::Add => rescale(a + b, common, scales.result),
        Operation::Subtract => rescale(a - b, common, scales.result),
        Operation::Multiply if scales.result == 0 && common != 0 => whole_product(left as i64, right as i64, scales),
        Operation::Multiply => rescale(left * right, scales.left + scales.right, scales.result),
        Operation::Divide => {
            let (dividend, divisor) = (a << scales.result, b);
            // Only -2^127 / -1 overflows, and its true result is positive.
            let Some(quotient) = dividend.checked_div(divisor) else { return i64::MAX };
            let inexact = quotient * divisor != dividend;
            let floor = quotient - i128::from(inexact && (dividend < 0) != (divisor < 0));
            if scales.result != 0 || common == 0 || !inexact {
                return saturate(floor);
            }
            let error = i128::from(rounded.0) + if rounded.1 { (floor + 1).abs() } else { 0 };
            saturate(floor + i128::from(((floor + 1) * divisor - dividend).abs() < error))
        }
        Operation::Min => rescale(a.min(b), common, scales.result),
        Operation::Max => rescale(a.max(b), common, scales.result),
        Operation::IsLess => i64::from(a < b) << scales.result,
        Operation::IsEqual => i64::from(a == b) << scales.result,
    }
}

/// Replaces each of `lanes` by `itself operation right`. No divisor is zero.
pub(super) fn apply_exactly(operation: Operation, lanes: &mut [i64], rights: &[i64], scales: Scales) {
    // A loop of its own for each operation and scale lets the compiler fold the shifts away.
    macro_rules! specialise {
        ($operations:tt, $(($l:literal, $r:literal, $o:literal))*) => {
            match scales {
                $(Scales { left: $l, right: $r, result: $o } => specialise!(@ $operations, $l, $r, $o),)*
                _ => unreachable!("a scale is 0 or 32"),
            }
        };
        (@ [$($name:ident)*], $l:literal, $r:literal, $o:literal) => {
            match operation {
                $(Operation::$name => each(lanes, rights, |a, b| {
                    apply(Operation::$name, a, b, Scales { left: $l, right: $r, result: $o })
                }),)*
            }
        };
    }
    specialise!(
        [Copy Add Subtract Multiply Divide Min Max IsLess IsEqual],
        (0, 0, 0) (0, 0, 32) (0, 32, 0) (0, 32, 32) (32, 0, 0) (32, 0, 32) (32, 32, 0) (32, 32, 32)
    );
}

#[inline(always)]
pub(super) fn each(lanes: &mut [i64], rights: &[i64], combine: impl Fn(i64, i64) -> i64) {
    lanes.iter_mut().zip(rights).for_each(|(lane, &right)| *lane = combine(*lane, right));
}

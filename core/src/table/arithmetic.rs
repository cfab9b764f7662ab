//! Arithmetic on blocks of lanes. Each result is exact, then rounded down once, then saturated.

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

/// The bits below the point in each operand and in the result: 0 or 32.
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

/// Moves the point of a value that has `from` bits below it.
#[inline(always)]
pub(super) fn rescale(wide: i128, from: u32, to: u32) -> i64 {
    if from >= to { saturate(wide >> (from - to)) } else { saturate(i128::from(saturate(wide)) << (to - from)) }
}

#[inline(always)]
fn apply(operation: Operation, left: i64, right: i64, scales: Scales) -> i64 {
    let (left, right) = (i128::from(left), i128::from(right));
    let common = scales.left.max(scales.right);
    let (a, b) = (left << (common - scales.left), right << (common - scales.right));
    match operation {
        Operation::Copy => rescale(left, scales.left, scales.result),
        Operation::Add => rescale(a + b, common, scales.result),
        Operation::Subtract => rescale(a - b, common, scales.result),
        Operation::Multiply => rescale(left * right, scales.left + scales.right, scales.result),
        Operation::Divide => {
            let (dividend, divisor) = (a << scales.result, b);
            // Only -2^127 over -1 has no quotient, and that one is positive.
            let Some(quotient) = dividend.checked_div(divisor) else { return i64::MAX };
            saturate(quotient - i128::from(quotient * divisor != dividend && (dividend < 0) != (divisor < 0)))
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

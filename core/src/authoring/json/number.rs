//! Numbers that keep their digits.

/// A number as it was written, so that 64-bit seeds and fixed point pass through unrounded.
#[derive(Clone, Debug)]
pub struct Number(String);

impl Number {
    /// Takes digits that the parser has accepted. It allows `1.`, which strict JSON does not.
    pub(in crate::authoring) fn from_literal(literal: &str) -> Self {
        Self(literal.strip_suffix('.').unwrap_or(literal).replace(".e", "e").replace(".E", "E"))
    }

    /// The digits.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The nearest `f64`.
    pub fn to_f64(&self) -> f64 {
        self.0.parse().expect("a number holds a valid literal")
    }

    /// The value, if it is whole and fits. `5.0` is whole.
    pub fn to_i64(&self) -> Option<i64> {
        let (is_negative, digits, exponent) = self.exact();
        let scale = 10i128.checked_pow(u32::try_from(exponent).ok()?)?;
        let magnitude = if digits.is_empty() { 0 } else { digits.parse::<i128>().ok()?.checked_mul(scale)? };
        i64::try_from(if is_negative { -magnitude } else { magnitude }).ok()
    }

    /// The sign, the digits without outer zeros, and the power of ten that multiplies them.
    fn exact(&self) -> (bool, String, i64) {
        let (mantissa, exponent) = self.0.split_once(['e', 'E']).unwrap_or((&self.0, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = format!("{}{fraction}", whole.trim_start_matches('-'));
        let digits = all.trim_matches('0');
        if digits.is_empty() {
            return (false, String::new(), 0);
        }
        let shift = (all.len() - all.trim_end_matches('0').len()) as i64 - fraction.len() as i64;
        // An exponent that overflows can only be hugely negative, since the number is finite.
        (whole.starts_with('-'), digits.to_owned(), exponent.parse().unwrap_or(i64::MIN).saturating_add(shift))
    }
}

/// By exact value: `1.50` equals `15e-1`.
impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || self.exact() == other.exact()
    }
}

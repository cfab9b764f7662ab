//! Converts nanoseconds to ticks without drift.

use super::Ratio;
use super::ratio::greatest_common_divisor;
use crate::base::Fixed;

const NANOSECONDS_PER_SECOND: u128 = 1_000_000_000;

/// Counts real time in fractions of a tick, which are so small that a nanosecond is a whole number of them.
#[derive(Clone, Debug)]
pub(super) struct Pace {
    /// A tick has `scale` times 10^9 parts.
    scale: u64,
    parts_per_nanosecond: u64,
    /// The parts that do not make a whole tick yet.
    remainder: u128,
}

impl Pace {
    pub fn new(rate: Ratio, speed: Ratio) -> Self {
        let mut pace = Self { scale: 1, parts_per_nanosecond: 0, remainder: 0 };
        pace.change(rate, speed);
        pace
    }

    /// Goes on at `rate * speed` ticks a second, and keeps the remainder.
    pub fn change(&mut self, rate: Ratio, speed: Ratio) {
        let ticks = u64::from(rate.numerator()) * u64::from(speed.numerator());
        let seconds = u64::from(rate.denominator()) * u64::from(speed.denominator());
        // A scale that both denominators divide keeps the remainder exactly. Where none fits 64 bits,
        // the remainder is rounded down, by less than a thousand-millionth of a tick.
        let factor = self.scale / greatest_common_divisor(self.scale, seconds);
        let (scale, parts_per_nanosecond) =
            seconds.checked_mul(factor).zip(ticks.checked_mul(factor)).unwrap_or((seconds, ticks));
        let (old, new) = (u128::from(self.scale), u128::from(scale));
        let remainder = self.remainder / old * new + self.remainder % old * new / old;
        *self = Self { scale, parts_per_nanosecond, remainder };
    }

    /// Adds elapsed time, and returns the whole ticks that it completes, saturated.
    pub fn earn(&mut self, nanoseconds: u64) -> u64 {
        let tick = self.parts_per_tick();
        let parts = u128::from(nanoseconds) * u128::from(self.parts_per_nanosecond);
        // Add the remainder after the division, since `parts` alone can fill 128 bits.
        let left = parts % tick + self.remainder;
        let carries = left >= tick;
        self.remainder = if carries { left - tick } else { left };
        u64::try_from(parts / tick + u128::from(carries)).unwrap_or(u64::MAX)
    }

    /// The ticks in a real second, rounded up.
    pub fn ticks_per_second(&self) -> u64 {
        self.parts_per_nanosecond.div_ceil(self.scale)
    }

    /// The remainder as a fraction of a tick.
    pub fn progress(&self) -> Fixed {
        Fixed::from_bits(((self.remainder << 32) / self.parts_per_tick()) as i64)
    }

    fn parts_per_tick(&self) -> u128 {
        u128::from(self.scale) * NANOSECONDS_PER_SECOND
    }
}

//! From a script's options and floats to the settings of a clock.

use std::sync::Arc;

use keel_core::base::Result;
use keel_core::refuse;
use keel_core::time::{ClockSettings, Ratio};

use super::{KeelCalendar, KeelDate};
use crate::bridge::Options;

pub const CLOCK_OPTIONS: [&str; 8] = [
    "calendar",
    "start_date",
    "ticks_per_hour",
    "ticks_per_second",
    "speed",
    "paused",
    "max_ticks_per_frame",
    "max_backlog",
];

/// The simplest fraction that a float stands for, so that `1.0 / 3.0` is exactly a third.
pub fn ratio(value: f64) -> Result<Ratio> {
    if !(0.0..=f64::from(u32::MAX)).contains(&value) {
        refuse!(InvalidArgument, "a speed or a rate is from 0 to {}, and not {value:?}", u32::MAX);
    }
    // Take the convergents of its continued fraction, until one equals the value or no longer fits.
    let (mut rest, mut last, mut best) = (value, (1.0, 0.0), (value.floor(), 1.0));
    while (best.0 / best.1 - value).abs() > value * 1e-7 {
        rest = rest.fract().recip();
        let next = (rest.floor() * best.0 + last.0, rest.floor() * best.1 + last.1);
        if !rest.is_finite() || f64::max(next.0, next.1) > f64::from(u32::MAX) {
            break;
        }
        (last, best) = (best, next);
    }
    Ratio::new(best.0 as u32, best.1 as u32)
}

pub fn clock_settings(options: &Options) -> Result<ClockSettings> {
    let usual = ClockSettings::default();
    let calendar =
        options.object::<KeelCalendar>("calendar")?.map_or(usual.calendar, |one| Arc::clone(&one.bind().calendar));
    Ok(ClockSettings {
        start: options.any("start_date").map_or(Ok(usual.start), |date| KeelDate::argument(date, &calendar))?,
        calendar,
        ticks_per_hour: options.int("ticks_per_hour")?.unwrap_or(usual.ticks_per_hour),
        rate: options.float("ticks_per_second")?.map_or(Ok(usual.rate), ratio)?,
        speed: options.float("speed")?.map_or(Ok(usual.speed), ratio)?,
        paused: options.flag("paused")?.unwrap_or(usual.paused),
        max_ticks_per_frame: options.int("max_ticks_per_frame")?.unwrap_or(usual.max_ticks_per_frame),
        max_backlog: options.int("max_backlog")?.unwrap_or(usual.max_backlog),
    })
}

pub fn to_float(ratio: Ratio) -> f64 {
    f64::from(ratio.numerator()) / f64::from(ratio.denominator())
}

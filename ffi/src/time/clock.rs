//! Making, reading and steering a clock. These calls serve a world's clock as well.

use std::sync::Arc;

use keel_core::table::Shared;
use keel_core::time::{Clock, ClockSettings, Ratio};

use super::{CALENDARS, KeelCalendar, KeelDate};
use crate::KeelFixed;
use crate::abi::{KeelStatus, Out, OutStruct, Outcome, Registry, flag, growable, guard, read_struct};
use crate::event::{KeelEvent, drain_events};

/// Turns real time into ticks, and ticks into dates. It works alone, and each world has one.
pub type KeelClock = u64;

pub(crate) static CLOCKS: Registry<Shared<Clock>> = Registry::new(0x51, "clock");

/// The last tick there is. As a limit, it or any higher number lets a clock run on.
pub const KEEL_CLOCK_NO_LIMIT: u64 = 0x7FFF_FFFF_FFFF_FFFF;

/// A world's hour began. `after` is the new `KeelDate` in hours, and `before` the hour before it.
pub const KEEL_EVENT_HOUR: u32 = 0x100;
/// A world's day began; as `KEEL_EVENT_HOUR`.
pub const KEEL_EVENT_DAY: u32 = 0x101;
/// A world's week began; as `KEEL_EVENT_HOUR`.
pub const KEEL_EVENT_WEEK: u32 = 0x102;
/// A world's month began; as `KEEL_EVENT_HOUR`.
pub const KEEL_EVENT_MONTH: u32 = 0x103;
/// A world's year began; as `KEEL_EVENT_HOUR`.
pub const KEEL_EVENT_YEAR: u32 = 0x104;
/// The date was set. `before` and `after` are each a `KeelDate` in hours.
pub const KEEL_EVENT_TIME_CHANGED: u32 = 0x105;
/// Speed or pause changed. `subject` is 1 if now paused; `before` and `after` are speeds, as the bits of a `KeelFixed`.
pub const KEEL_EVENT_TIME_STATE_CHANGED: u32 = 0x106;

/// How a clock starts.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelClockOptions {
    /// `sizeof(KeelClockOptions)`.
    pub struct_size: u32,
    /// The ticks in a game hour, up to 1,000,000,000; 1 by default.
    pub ticks_per_hour: u32,
    /// The calendar; the standard one by default. Its handle may be destroyed afterwards.
    pub calendar: KeelCalendar,
    /// The date at tick 0; by default the start of year 1.
    pub start: KeelDate,
    /// At speed 1 there are this many ticks in `rate_denominator` seconds; 24 by default.
    pub rate_numerator: u32,
    /// 1 by default.
    pub rate_denominator: u32,
    /// The speed is this over `speed_denominator`; 1 by default.
    pub speed_numerator: u32,
    /// 1 by default.
    pub speed_denominator: u32,
    /// Whether it starts paused.
    pub paused: u32,
    /// The most ticks that time makes due in one frame; 240 by default.
    pub max_ticks_per_frame: u32,
    /// Whether `max_backlog` is given.
    pub has_max_backlog: u32,
    /// The most ticks that wait for later frames. More are dropped, and counted. With 0, the default, a stall is not
    /// caught up.
    pub max_backlog: u32,
}

/// Where a clock stands. Only `tick`, `date`, `tick_of_hour` and `ticks_per_hour` are the same for
/// every player of a game; the rest is pacing, which game rules must not read.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelClockInfo {
    /// `sizeof(KeelClockInfo)`.
    pub struct_size: u32,
    /// 1 if fed time is ignored.
    pub paused: u32,
    /// The number of the last tick taken.
    pub tick: u64,
    /// The date.
    pub date: KeelDate,
    /// The ticks taken since the hour began.
    pub tick_of_hour: u32,
    /// The ticks in a game hour.
    pub ticks_per_hour: u32,
    /// The ticks in `rate_denominator` seconds at speed 1, in lowest terms.
    pub rate_numerator: u32,
    /// Never zero.
    pub rate_denominator: u32,
    /// The speed is this over `speed_denominator`, in lowest terms.
    pub speed_numerator: u32,
    /// Never zero.
    pub speed_denominator: u32,
    /// The tick that it may not pass, or `KEEL_CLOCK_NO_LIMIT`.
    pub limit: u64,
    /// The ticks that can be taken now.
    pub due: u64,
    /// The ticks that wait for a later frame or a higher limit.
    pub backlog: u64,
    /// The ticks that stalls and a full backlog have dropped, in all.
    pub dropped_ticks: u64,
    /// How far real time has come towards the next tick, from 0 to below 1, for drawing between ticks.
    pub progress: KeelFixed,
}
growable!(KeelClockOptions, KeelClockInfo);

/// The settings that the options, or null, stand for.
pub(crate) unsafe fn clock_settings(options: *const KeelClockOptions, name: &str) -> Outcome<ClockSettings> {
    let (options, defaults) = (read_struct(options, name)?, ClockSettings::default());
    let or = |given: u32, default: u32| if given == 0 { default } else { given };
    let ratio =
        |above, below, default: Ratio| Ratio::new(or(above, default.numerator()), or(below, default.denominator()));
    let calendar = CALENDARS.optional(options.calendar)?.map_or(defaults.calendar, |given| Arc::clone(&given));
    Ok(ClockSettings {
        start: calendar.to_date(options.start)?,
        calendar,
        ticks_per_hour: or(options.ticks_per_hour, defaults.ticks_per_hour),
        rate: ratio(options.rate_numerator, options.rate_denominator, defaults.rate)?,
        speed: ratio(options.speed_numerator, options.speed_denominator, defaults.speed)?,
        paused: flag(options.paused),
        max_ticks_per_frame: or(options.max_ticks_per_frame, defaults.max_ticks_per_frame),
        max_backlog: if flag(options.has_max_backlog) { options.max_backlog } else { defaults.max_backlog },
    })
}

/// The body of an export that changes a clock and cannot be refused for its arguments.
fn change(clock: KeelClock, how: impl FnOnce(&mut Clock)) -> KeelStatus {
    CLOCKS.with(clock, |clock| Ok(clock.write().map(|mut clock| how(&mut clock))?))
}

/// Makes a clock at tick 0 that works alone, which the caller destroys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_clock_create(options: *const KeelClockOptions, clock: *mut KeelClock) -> KeelStatus {
    guard(|| {
        let out = Out::new(clock, "clock")?;
        out.set(CLOCKS.insert(Shared::new(Clock::new(clock_settings(options, "options")?)?))?)
    })
}

/// Destroys a clock. `KEEL_ERROR_WRONG_STATE` for a world's.
#[unsafe(no_mangle)]
pub extern "C" fn keel_clock_destroy(clock: KeelClock) -> KeelStatus {
    CLOCKS.destroy(clock)
}

/// The tick, the date and the pacing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_clock_get_info(clock: KeelClock, info: *mut KeelClockInfo) -> KeelStatus {
    CLOCKS.with(clock, |clock| {
        let clock = clock.read();
        OutStruct::new(info, "info")?.set(KeelClockInfo {
            paused: clock.is_paused().into(),
            tick: clock.tick(),
            date: clock.hours(),
            tick_of_hour: clock.tick_of_hour(),
            ticks_per_hour: clock.ticks_per_hour(),
            rate_numerator: clock.rate().numerator(),
            rate_denominator: clock.rate().denominator(),
            speed_numerator: clock.speed().numerator(),
            speed_denominator: clock.speed().denominator(),
            limit: clock.limit().unwrap_or(KEEL_CLOCK_NO_LIMIT),
            due: clock.due(),
            backlog: clock.backlog(),
            dropped_ticks: clock.dropped_ticks(),
            progress: clock.progress().to_bits(),
            ..Default::default()
        })
    })
}

/// Makes a new handle to the clock's calendar, which the caller destroys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_calendar_create_from_clock(clock: KeelClock, calendar: *mut KeelCalendar) -> KeelStatus {
    CLOCKS.with(clock, |clock| {
        Out::new(calendar, "calendar")?.set(CALENDARS.insert(Arc::clone(clock.read().calendar()))?)
    })
}

/// Pauses or resumes. Pausing drops every tick that waits, even if the clock was paused already, so
/// a pause from inside a tick makes that tick the last.
#[unsafe(no_mangle)]
pub extern "C" fn keel_clock_set_paused(clock: KeelClock, paused: u32) -> KeelStatus {
    change(clock, |clock| clock.set_paused(flag(paused)))
}

/// Sets the speed to an exact fraction, which may be 0. Slowing drops the backlog.
/// `KEEL_ERROR_DIVISION_BY_ZERO` if `denominator` is 0.
#[unsafe(no_mangle)]
pub extern "C" fn keel_clock_set_speed(clock: KeelClock, numerator: u32, denominator: u32) -> KeelStatus {
    CLOCKS.with(clock, |clock| {
        clock.write()?.set_speed(Ratio::new(numerator, denominator)?);
        Ok(())
    })
}

/// Jumps to the start of an hour. The tick stays, and no boundary is crossed. The date is game state:
/// in a world that must be deterministic, set it only inside a tick.
#[unsafe(no_mangle)]
pub extern "C" fn keel_clock_set_date(clock: KeelClock, date: KeelDate) -> KeelStatus {
    CLOCKS.with(clock, |clock| {
        let mut clock = clock.write()?;
        let date = clock.calendar().to_date(date)?;
        Ok(clock.set_date(date)?)
    })
}

/// Sets the tick that the clock may reach and not pass, or `KEEL_CLOCK_NO_LIMIT`. Time that is fed
/// while it is held joins the backlog.
#[unsafe(no_mangle)]
pub extern "C" fn keel_clock_set_limit(clock: KeelClock, tick: u64) -> KeelStatus {
    change(clock, |clock| clock.set_limit(Some(tick).filter(|&tick| tick < KEEL_CLOCK_NO_LIMIT)))
}

/// Makes so many more ticks due, paused or not and whatever the cap on a frame; the limit still holds
/// them back. `KEEL_ERROR_LIMIT_EXCEEDED` past tick 2^63 - 1 or the calendar's last year.
#[unsafe(no_mangle)]
pub extern "C" fn keel_clock_advance(clock: KeelClock, ticks: u64) -> KeelStatus {
    CLOCKS.with(clock, |clock| Ok(clock.write()?.advance(ticks)?))
}

/// Makes every tick up to `tick` due, as `keel_clock_advance` does; ticks that already wait count
/// towards it. `KEEL_ERROR_INVALID_ARGUMENT` for a past tick.
#[unsafe(no_mangle)]
pub extern "C" fn keel_clock_catch_up(clock: KeelClock, tick: u64) -> KeelStatus {
    CLOCKS.with(clock, |clock| Ok(clock.write()?.catch_up(tick)?))
}

/// Takes as many queued changes of date, speed and pause as fit, oldest first. `dropped` (or null)
/// gets how many the queue of 1,024 had no room for. `KEEL_ERROR_WRONG_STATE` for a world's clock,
/// whose events come out of the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_clock_drain_events(
    clock: KeelClock,
    events: *mut KeelEvent,
    capacity: usize,
    stride: usize,
    count: *mut usize,
    dropped: *mut u64,
) -> KeelStatus {
    CLOCKS.with(clock, |clock| drain_events(clock.drive()?.events(), events, capacity, stride, count, dropped))
}

//! Running a clock that works alone. A world does this for its own.

use keel_core::time::Tick;

use super::{CLOCKS, KeelClock, KeelDate};
use crate::abi::{KeelStatus, Out, OutStructs, growable};

/// One tick that a clock has taken.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct KeelTick {
    /// `sizeof(KeelTick)`.
    pub struct_size: u32,
    /// The `KEEL_TIME_*` bit of each period that begins with it. Handle them from the hour up.
    pub boundaries: u32,
    /// Its number. A clock starts at 0, so its first tick is 1.
    pub tick: u64,
    /// The new date.
    pub date: KeelDate,
}
growable!(KeelTick);

impl From<Tick> for KeelTick {
    fn from(tick: Tick) -> Self {
        Self { boundaries: tick.boundaries.bits(), tick: tick.number, date: tick.hours, ..Self::default() }
    }
}

/// Begins a frame that comes so many nanoseconds after the last. `due` (or null) gets how many ticks
/// can now be taken. `KEEL_ERROR_WRONG_STATE` for a world's clock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_clock_feed(clock: KeelClock, nanoseconds: u64, due: *mut u64) -> KeelStatus {
    CLOCKS.with(clock, |clock| Out::optional(due).set(clock.drive()?.feed(nanoseconds)))
}

/// Takes as many due ticks as fit, and moves the clock past them; `count` is 0 when none is due. Take
/// one at a time if a tick may pause the clock or set its date. `KEEL_ERROR_WRONG_STATE` for a world's clock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_clock_take_ticks(
    clock: KeelClock,
    ticks: *mut KeelTick,
    capacity: usize,
    stride: usize,
    count: *mut usize,
) -> KeelStatus {
    CLOCKS.with(clock, |clock| {
        Out::new(count, "count")?;
        let ticks = OutStructs::new(ticks, capacity, stride, count, "ticks")?;
        let mut clock = clock.drive()?;
        let taken = clock.due().min(capacity as u64) as usize;
        ticks.set_from((0..taken).map(|_| clock.take_tick().expect("a due tick can be taken").into()))
    })
}

/// Puts the clock back where `keel_clock_get_info` once found it, for a save or a rollback of the
/// host's own. The pacing stays, and no event is queued. `KEEL_ERROR_INVALID_ARGUMENT` if an hour has
/// no such tick; `KEEL_ERROR_WRONG_STATE` for a world's clock, which is saved with its world.
#[unsafe(no_mangle)]
pub extern "C" fn keel_clock_restore(clock: KeelClock, tick: u64, date: KeelDate, tick_of_hour: u32) -> KeelStatus {
    CLOCKS.with(clock, |clock| {
        let mut clock = clock.drive()?;
        let date = clock.calendar().to_date(date)?;
        Ok(clock.restore(tick, date, tick_of_hour)?)
    })
}

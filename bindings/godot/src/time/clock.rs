use std::cell::Cell;
use std::sync::Arc;

use godot::prelude::*;
use keel_core::base::Result;
use keel_core::base::events::EventKind;
use keel_core::refuse;
use keel_core::table::{Shared, WriteGuard};
use keel_core::time::{Clock, Unit};

use super::settings::{CLOCK_OPTIONS, clock_settings, ratio, to_float};
use super::{KeelCalendar, KeelDate};
use crate::bridge::{Answer, Any, Emitter, Given, Options, living, nanoseconds, narrow, refusal};

/// The signal that says that a period began, for that kind of event.
pub fn period_signal(kind: EventKind) -> Option<&'static str> {
    let signals = ["hour_started", "day_started", "week_started", "month_started", "year_started"];
    Unit::ALL.into_iter().zip(signals).find(|(unit, _)| unit.event_kind() == kind).map(|(_, signal)| signal)
}

/// Turns real time into ticks, and ticks into dates.
///
/// A world's clock is `KeelWorld.clock`: the world runs its ticks, and [KeelRuntime] has the signals. To use one
/// alone, `create` it, `feed` it in `_process`, and connect the signals here.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct KeelClock {
    /// What the rate is multiplied by. It is kept as an exact fraction, and may be 0.
    #[var(get, set)]
    speed: PhantomVar<f64>,
    /// Whether fed time is ignored. Pausing from inside a tick makes it the last.
    #[var(get = is_paused, set)]
    paused: PhantomVar<bool>,
    /// The tick that the clock may reach and not pass, for lockstep, or -1 for none.
    #[var(get, set)]
    limit: PhantomVar<i64>,
    /// The number of the last tick taken.
    #[var(get, no_set)]
    tick: PhantomVar<i64>,
    clock: Shared<Clock>,
    running: Cell<bool>,
}

impl KeelClock {
    pub fn wrap(clock: Shared<Clock>) -> Gd<Self> {
        let (speed, paused, limit, tick) = Default::default();
        Gd::from_object(Self { speed, paused, limit, tick, clock, running: Cell::new(false) })
    }

    fn write(&self) -> Result<WriteGuard<'_, Clock>> {
        living(&self.clock, "clock")?.write()
    }

    /// Makes ticks due by `order`, then takes them one by one, with their signals.
    fn run(this: &Gd<Self>, order: impl FnOnce(&mut Clock) -> Result<()>) -> Answer<i64> {
        let (clock, emitter) = (this.bind().clock.clone(), Emitter(this.instance_id()));
        if this.bind().running.get() {
            refuse!(Busy, "the clock is running its ticks already");
        }
        order(&mut *clock.drive()?)?;
        this.bind().running.set(true);
        let (calendar, mut count) = (Arc::clone(clock.read().calendar()), 0);
        for tick in std::iter::from_fn(|| clock.drive().ok()?.take_tick()) {
            for signal in tick.boundaries.filter_map(|unit| period_signal(unit.event_kind())) {
                emitter.emit(signal, vslice![KeelDate::wrap(&calendar, tick.date)]);
            }
            emitter.emit("tick_ended", vslice![tick.number as i64]);
            count += 1;
        }
        this.bind().running.set(false);
        Ok(count)
    }
}

#[godot_api(no_typed_signals)]
impl KeelClock {
    /// An hour began. The signals of one tick come in the order hour, day, week, month, year, `tick_ended`.
    #[signal]
    fn hour_started(date: Gd<KeelDate>);

    /// A day began.
    #[signal]
    fn day_started(date: Gd<KeelDate>);

    /// A week began.
    #[signal]
    fn week_started(date: Gd<KeelDate>);

    /// A month began.
    #[signal]
    fn month_started(date: Gd<KeelDate>);

    /// A year began.
    #[signal]
    fn year_started(date: Gd<KeelDate>);

    /// A tick was taken.
    #[signal]
    fn tick_ended(tick: i64);

    /// A clock at tick 0. The options are `calendar`, `start_date` (a [KeelDate] or text), `ticks_per_hour` (1),
    /// `ticks_per_second` (24), `speed` (1), `paused`, `max_ticks_per_frame` (240) and `max_backlog` (0).
    #[func]
    fn create(#[opt(default = Given::default())] options: Given) -> Answer<Gd<Self>> {
        Ok(Self::wrap(Shared::new(Clock::new(clock_settings(&Options::new(&options, &CLOCK_OPTIONS)?)?)?)))
    }

    /// Runs the ticks that so many more seconds make due, and returns their number. Not for a world's clock.
    #[func(gd_self)]
    fn feed(this: Gd<Self>, delta: f64) -> Answer<i64> {
        Self::run(&this, |clock| nanoseconds(delta).map(|elapsed| _ = clock.feed(elapsed)))
    }

    /// Runs so many ticks, paused or not, and returns how many the limit let through. Not for a world's clock.
    #[func(gd_self)]
    fn advance(this: Gd<Self>, ticks: i64) -> Answer<i64> {
        Self::run(&this, |clock| clock.advance(narrow(ticks, "a count of ticks")?))
    }

    /// Makes every tick up to `tick` due in the next frame, paused or not.
    #[func]
    fn catch_up(&self, tick: i64) -> Answer {
        Ok(self.write()?.catch_up(narrow(tick, "a tick")?)?)
    }

    /// The date.
    #[func]
    fn get_date(&self) -> Gd<KeelDate> {
        let clock = self.clock.read();
        KeelDate::wrap(clock.calendar(), clock.date())
    }

    /// Jumps to a [KeelDate], or to one given as text. The tick stays, and no period begins.
    #[func]
    fn set_date(&self, date: Any) -> Answer {
        let date = KeelDate::argument(&date, self.clock.read().calendar())?;
        Ok(self.write()?.set_date(date)?)
    }

    /// Puts a clock that works alone back where `tick`, `get_date` and `get_tick_of_hour` once had it.
    #[func]
    fn restore(&self, tick: i64, date: Any, #[opt(default = 0)] tick_of_hour: i64) -> Answer {
        let date = KeelDate::argument(&date, self.clock.read().calendar())?;
        Ok(self.clock.drive()?.restore(narrow(tick, "a tick")?, date, narrow(tick_of_hour, "a tick of the hour")?)?)
    }

    /// The calendar.
    #[func]
    fn get_calendar(&self) -> Gd<KeelCalendar> {
        KeelCalendar::wrap(Arc::clone(self.clock.read().calendar()))
    }

    /// The ticks in a game hour.
    #[func]
    fn get_ticks_per_hour(&self) -> i64 {
        self.clock.read().ticks_per_hour().into()
    }

    /// The ticks in a real second at speed 1.
    #[func]
    fn get_ticks_per_second(&self) -> f64 {
        to_float(self.clock.read().rate())
    }

    /// The ticks taken since the hour began.
    #[func]
    fn get_tick_of_hour(&self) -> i64 {
        self.clock.read().tick_of_hour().into()
    }

    /// How far real time has come towards the next tick, from 0 to below 1, for drawing between ticks.
    #[func]
    fn get_progress(&self) -> f64 {
        self.clock.read().progress().to_f64()
    }

    /// How many ticks wait for a later frame or a higher limit.
    #[func]
    fn get_backlog(&self) -> i64 {
        self.clock.read().backlog() as i64
    }

    /// How many ticks stalls and a full backlog have dropped.
    #[func]
    fn get_dropped_ticks(&self) -> i64 {
        self.clock.read().dropped_ticks().try_into().unwrap_or(i64::MAX)
    }

    #[func]
    pub fn get_speed(&self) -> f64 {
        to_float(self.clock.read().speed())
    }

    #[func]
    pub fn set_speed(&mut self, speed: f64) {
        _ = refusal::note(ratio(speed).and_then(|speed| self.write().map(|mut clock| clock.set_speed(speed))));
    }

    #[func]
    pub fn is_paused(&self) -> bool {
        self.clock.read().is_paused()
    }

    #[func]
    pub fn set_paused(&mut self, paused: bool) {
        _ = refusal::note(self.write().map(|mut clock| clock.set_paused(paused)));
    }

    #[func]
    fn get_limit(&self) -> i64 {
        self.clock.read().limit().map_or(-1, |limit| limit as i64)
    }

    #[func]
    fn set_limit(&mut self, limit: i64) {
        _ = refusal::note(self.write().map(|mut clock| clock.set_limit(limit.try_into().ok())));
    }

    #[func]
    fn get_tick(&self) -> i64 {
        self.clock.read().tick() as i64
    }
}

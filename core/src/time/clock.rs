use std::sync::Arc;

use super::pace::Pace;
use super::position::Position;
use super::{Calendar, Date, Ratio, Tick};
use crate::base::events::{Event, EventKind, EventQueue};
use crate::base::{Fixed, Result};
use crate::refuse;
use crate::table::{Membership, Part, Shared, WriteGuard};

const EVENT_CAPACITY: usize = 1024;

/// How a [`Clock`] starts.
#[derive(Clone, Debug)]
pub struct ClockSettings {
    /// The calendar; the standard one by default.
    pub calendar: Arc<Calendar>,
    /// The date at tick 0.
    pub start: Date,
    /// The ticks in a game hour; 1 by default.
    pub ticks_per_hour: u32,
    /// The ticks in a real second at speed 1; 24 by default.
    pub rate: Ratio,
    /// What the rate is multiplied by.
    pub speed: Ratio,
    /// Whether it starts paused.
    pub paused: bool,
    /// The most ticks that time makes due in one frame; 240 by default.
    pub max_ticks_per_frame: u32,
    /// The most ticks that wait for later frames. More are dropped, and counted. With 0, the default, a stall is not
    /// caught up.
    pub max_backlog: u32,
}

impl Default for ClockSettings {
    fn default() -> Self {
        Self {
            calendar: Calendar::standard(),
            start: Date::EPOCH,
            ticks_per_hour: 1,
            rate: Ratio::whole(24),
            speed: Ratio::ONE,
            paused: false,
            max_ticks_per_frame: 240,
            max_backlog: 0,
        }
    }
}

/// Turns real time into ticks, and ticks into dates.
///
/// Its [`State`](crate::base::codec::State) is the tick and the date. All else is pacing, which
/// decides when a tick runs and never what it does.
#[derive(Clone, Debug)]
pub struct Clock {
    pub(super) position: Position,
    rate: Ratio,
    speed: Ratio,
    paused: bool,
    pace: Pace,
    max_ticks_per_frame: u32,
    max_backlog: u32,
    limit: Option<u64>,
    // These three are counts rather than tick numbers, so that they stay valid through a rollback.
    /// Ticks that the host asked for by number.
    ordered: u64,
    /// Ticks that are due from elapsed time, and belong to this frame.
    this_frame: u64,
    /// Ticks that are due from elapsed time, and wait for a later frame.
    backlog: u64,
    dropped_ticks: u64,
    events: EventQueue,
}

impl Clock {
    /// The most ticks in a game hour.
    pub const MAX_TICKS_PER_HOUR: u32 = 1_000_000_000;
    /// The last tick, which is the largest that a host with signed integers can hold.
    pub const MAX_TICK: u64 = i64::MAX as u64;

    /// A clock at tick 0.
    pub fn new(settings: ClockSettings) -> Result<Self> {
        let ClockSettings { calendar, start, ticks_per_hour, rate, speed, paused, max_ticks_per_frame, max_backlog } =
            settings;
        if rate.numerator() == 0 {
            refuse!(InvalidArgument, "a clock's rate must be above 0 ticks a second");
        }
        if max_ticks_per_frame == 0 {
            refuse!(InvalidArgument, "a clock must be allowed at least 1 tick a frame");
        }
        Ok(Self {
            position: Position::new(calendar, start, ticks_per_hour)?,
            rate,
            speed,
            paused,
            pace: Pace::new(rate, speed),
            max_ticks_per_frame,
            max_backlog,
            limit: None,
            ordered: 0,
            this_frame: 0,
            backlog: 0,
            dropped_ticks: 0,
            events: EventQueue::new(EVENT_CAPACITY),
        })
    }

    /// Begins a frame that comes so much real time after the last. Returns how many ticks are [`due`](Self::due).
    pub fn feed(&mut self, nanoseconds: u64) -> u64 {
        if !self.paused {
            let (earned, waiting) = (self.pace.earn(nanoseconds), self.this_frame + self.backlog);
            let (owed, cap) = (earned.saturating_add(waiting), u64::from(self.max_ticks_per_frame));
            let kept = match self.max_backlog {
                // A frame with more ticks due than it may run is a stall, and counts as one second at most.
                0 if earned > cap => (earned.min(self.pace.ticks_per_second()).min(cap) + waiting).min(cap),
                0 => owed.min(cap),
                _ => owed,
            };
            self.this_frame = kept.min(cap).min(self.room().saturating_sub(self.ordered));
            let most_waiting = if self.max_backlog == 0 { cap } else { self.max_backlog.into() };
            self.backlog = (kept - self.this_frame).min(most_waiting);
            self.dropped_ticks = self.dropped_ticks.saturating_add(owed - self.this_frame - self.backlog);
        }
        self.due()
    }

    /// Takes the next tick that is due.
    #[inline]
    pub fn take_tick(&mut self) -> Option<Tick> {
        let source = if self.ordered > 0 { &mut self.ordered } else { &mut self.this_frame };
        if *source == 0 || self.limit.is_some_and(|limit| self.position.tick >= limit) {
            return None;
        }
        let tick = self.position.step()?;
        *source -= 1;
        Some(tick)
    }

    /// Takes a tick whether or not one is due, even past the limit, and leaves the pacing alone.
    /// This is for running ticks again, after a rollback or from a replay.
    pub fn force_tick(&mut self) -> Result<Tick> {
        match self.position.step() {
            Some(tick) => Ok(tick),
            None => refuse!(LimitExceeded, "the clock has reached its last tick or the calendar's last year"),
        }
    }

    /// Makes so many more ticks due, paused or not and whatever the cap on a frame. The limit still holds them back.
    pub fn advance(&mut self, ticks: u64) -> Result<()> {
        match self.ordered.checked_add(ticks) {
            Some(ordered) if ordered <= self.position.ticks_left() => self.ordered = ordered,
            _ => refuse!(LimitExceeded, "{ticks} more ticks would pass the last tick or the calendar's last year"),
        }
        Ok(())
    }

    /// Makes every tick up to `tick` due, as [`advance`](Self::advance) does. Ticks that were already
    /// waiting count towards it. A past tick is refused.
    pub fn catch_up(&mut self, tick: u64) -> Result<()> {
        let Some(gap) = tick.checked_sub(self.tick()) else {
            refuse!(InvalidArgument, "cannot catch up to tick {tick}: the clock is already at {}", self.tick());
        };
        let more = gap.saturating_sub(self.ordered);
        self.advance(more)?;
        self.backlog = self.backlog.saturating_sub(more.saturating_sub(self.this_frame));
        self.this_frame = self.this_frame.saturating_sub(more);
        Ok(())
    }

    /// Sets the tick that the clock may reach and not pass, or lifts it. Time fed meanwhile joins the backlog.
    pub fn set_limit(&mut self, limit: Option<u64>) {
        self.limit = limit;
    }

    /// Pauses or resumes. Pausing drops every tick that waits, even if the clock was paused already,
    /// so that a pause from inside a tick makes it the last.
    pub fn set_paused(&mut self, paused: bool) {
        if paused {
            self.drop_waiting_ticks();
        }
        self.change_pacing(self.speed, paused);
    }

    /// Sets the speed, which may be 0. Slowing drops the backlog.
    pub fn set_speed(&mut self, speed: Ratio) {
        if speed < self.speed {
            self.backlog = 0;
        }
        self.change_pacing(speed, self.paused);
    }

    /// Jumps to the start of an hour. The tick stays, and no boundary is crossed.
    pub fn set_date(&mut self, date: Date) -> Result<()> {
        let before = (self.hours(), self.tick_of_hour());
        self.position.move_to(self.tick(), date, 0)?;
        if before != (self.hours(), 0) {
            self.events.push(Event {
                kind: EventKind::TIME_CHANGED,
                subject: 0,
                before: before.0,
                after: self.hours(),
            });
        }
        Ok(())
    }

    /// The queued changes of date, speed and pause. Boundaries are not queued: each [`Tick`] carries its own.
    pub fn events(&mut self) -> &mut EventQueue {
        &mut self.events
    }

    /// The tick that would come next, unless time has ended.
    pub(crate) fn next_tick(&self) -> Option<Tick> {
        self.position.clone().step()
    }

    /// The calendar.
    pub fn calendar(&self) -> &Arc<Calendar> {
        &self.position.calendar
    }

    /// The number of the last tick taken.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.position.tick
    }

    /// The date.
    pub fn date(&self) -> Date {
        self.position.date
    }

    /// The date as hours since the epoch.
    pub fn hours(&self) -> i64 {
        self.position.hours
    }

    /// The ticks taken since the hour began.
    pub fn tick_of_hour(&self) -> u32 {
        self.position.tick_of_hour
    }

    /// The ticks in a game hour.
    pub fn ticks_per_hour(&self) -> u32 {
        self.position.ticks_per_hour
    }

    /// The ticks in a real second at speed 1.
    pub fn rate(&self) -> Ratio {
        self.rate
    }

    /// The speed, which a pause does not change.
    pub fn speed(&self) -> Ratio {
        self.speed
    }

    /// Whether fed time is ignored.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    pub(crate) fn max_ticks_per_frame(&self) -> u32 {
        self.max_ticks_per_frame
    }

    /// The tick that the clock may not pass.
    pub fn limit(&self) -> Option<u64> {
        self.limit
    }

    /// How many ticks [`take_tick`](Self::take_tick) would give now.
    pub fn due(&self) -> u64 {
        (self.ordered + self.this_frame).min(self.room())
    }

    /// How many ticks wait for a later frame or a higher limit.
    pub fn backlog(&self) -> u64 {
        self.ordered + self.this_frame + self.backlog - self.due()
    }

    /// How many ticks were dropped by a stall or a full backlog.
    pub fn dropped_ticks(&self) -> u64 {
        self.dropped_ticks
    }

    /// How far real time has come towards the next tick, from 0 to below 1, for drawing between ticks.
    pub fn progress(&self) -> Fixed {
        self.pace.progress()
    }

    /// Starts pacing afresh, as after a load.
    pub(super) fn restart_pacing(&mut self, speed: Ratio, paused: bool) {
        self.drop_waiting_ticks();
        self.pace = Pace::new(self.rate, speed);
        self.change_pacing(speed, paused);
    }

    fn change_pacing(&mut self, speed: Ratio, paused: bool) {
        if (speed, paused) == (self.speed, self.paused) {
            return;
        }
        let [before, after] = [self.speed, speed].map(|speed| speed.to_fixed().to_bits());
        self.events.push(Event { kind: EventKind::TIME_STATE_CHANGED, subject: paused.into(), before, after });
        self.pace.change(self.rate, speed);
        (self.speed, self.paused) = (speed, paused);
    }

    /// Forgets the ticks that are due or wait, for a caller that runs them by its own count.
    pub(crate) fn drop_waiting_ticks(&mut self) {
        (self.ordered, self.this_frame, self.backlog) = (0, 0, 0);
    }

    /// The ticks before the limit or the end of time.
    fn room(&self) -> u64 {
        self.limit.unwrap_or(u64::MAX).saturating_sub(self.tick()).min(self.position.ticks_left())
    }
}

impl Part for Clock {
    fn kind(&self) -> &'static str {
        "clock"
    }
}

impl Shared<Clock> {
    /// The clock, for a host to feed and take ticks from. Refused for a world's, whose ticks only the world runs.
    pub fn drive(&self) -> Result<WriteGuard<'_, Clock>> {
        if self.membership() == Membership::Adopted {
            refuse!(WrongState, "this clock belongs to a world, which feeds it, runs its ticks and takes its events");
        }
        self.write()
    }
}

use super::{Date, Unit};
use crate::base::events::{Event, EventKind};

/// The events of time. Their dates are [hours since the epoch](super::Calendar::to_hours).
impl EventKind {
    /// An hour began. `after` is the new date, and `before` the hour before it.
    pub const HOUR: Self = Self(0x100);
    /// A day began; as [`HOUR`](Self::HOUR).
    pub const DAY: Self = Self(0x101);
    /// A week began; as [`HOUR`](Self::HOUR).
    pub const WEEK: Self = Self(0x102);
    /// A month began; as [`HOUR`](Self::HOUR).
    pub const MONTH: Self = Self(0x103);
    /// A year began; as [`HOUR`](Self::HOUR).
    pub const YEAR: Self = Self(0x104);
    /// The date was set, from `before` to `after`.
    pub const TIME_CHANGED: Self = Self(0x105);
    /// Speed or pause changed. `subject` is 1 if now paused; `before` and `after` are speeds in fixed point.
    pub const TIME_STATE_CHANGED: Self = Self(0x106);
}

impl Unit {
    /// The kind of event that says that such a period began.
    pub const fn event_kind(self) -> EventKind {
        [EventKind::HOUR, EventKind::DAY, EventKind::WEEK, EventKind::MONTH, EventKind::YEAR][self as usize]
    }
}

/// The periods that begin with a tick. As an iterator it gives them up in the order in which they fire.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Boundaries(u8);

impl Boundaries {
    /// Whether such a period begins.
    #[inline]
    pub fn contains(self, unit: Unit) -> bool {
        self.0 & (1 << unit as u8) != 0
    }

    /// Hour 1, day 2, week 4, month 8 and year 16, added up.
    #[inline]
    pub fn bits(self) -> u32 {
        self.0.into()
    }

    #[inline]
    pub(super) fn with(self, unit: Unit, begins: bool) -> Self {
        Self(self.0 | u8::from(begins) << unit as u8)
    }
}

impl Iterator for Boundaries {
    type Item = Unit;

    #[inline]
    fn next(&mut self) -> Option<Unit> {
        let unit = *Unit::ALL.get(self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(unit)
    }
}

/// One tick that a clock has taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tick {
    /// Its number. A clock starts at 0, so its first tick is 1.
    pub number: u64,
    /// The new date.
    pub date: Date,
    /// The new date as hours since the epoch.
    pub hours: i64,
    /// The periods that begin with it.
    pub boundaries: Boundaries,
}

impl Tick {
    /// An event for each boundary, in the order in which they fire.
    pub fn events(&self) -> impl Iterator<Item = Event> + use<> {
        let after = self.hours;
        self.boundaries.map(move |unit| Event { kind: unit.event_kind(), subject: 0, before: after - 1, after })
    }
}

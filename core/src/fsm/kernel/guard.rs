//! Reduces conditions, timers and events to one kind of test: is a word's key within an interval?

use crate::fsm::definition::{ConditionList, Operator, Transition};
use crate::fsm::hierarchy::Hierarchy;

/// Turns the bits of an `f32` into a number that sorts, as an `i32`, as the float does: -0 just below
/// 0, and the NaNs beyond the infinities. Applied twice it gives the bits back.
///
/// Comparing keys needs no operator for each lane, and ignores the host's floating-point mode.
#[inline(always)]
pub(super) const fn order_key(bits: u32) -> u32 {
    bits ^ ((bits.cast_signed() >> 31).cast_unsigned() >> 1)
}

/// A word that each agent has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Input {
    /// By index.
    Signal(u32),
    /// By index.
    Timer(u32),
    /// A word of the mask of events.
    Events(u32),
    /// A word of the mask of viable states.
    Viable(u32),
}

/// The keys for which `key + bias < limit`, wrapping, as `i32`. It is neither empty nor everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub bias: u32,
    pub limit: u32,
}

pub(super) const SIGN: u32 = 1 << 31;

impl Interval {
    /// From `start` up to, and without, `end`. It may wrap.
    pub fn new(start: u32, end: u32) -> Self {
        Self { bias: SIGN.wrapping_sub(start), limit: end.wrapping_sub(start) ^ SIGN }
    }

    pub fn complement(self) -> Self {
        let start = SIGN.wrapping_sub(self.bias);
        Self::new(start.wrapping_add(self.limit ^ SIGN), start)
    }
}

/// The tests of a transition's signals and timer.
#[derive(Default)]
pub(super) struct Guard {
    /// Each must pass.
    pub all: Vec<(Input, Interval)>,
    /// One must pass, if there are any.
    pub any: Vec<(Input, Interval)>,
}

impl Guard {
    pub fn new(transition: &Transition, holds: bool, tree: &Hierarchy) -> Self {
        let mut guard = Self::default();
        if let Some(timer) = tree.node(transition.source).timer.filter(|_| transition.after > 0) {
            // A timer needs no conversion: `order_key` only permutes the upper half of its range, and `after` is in the
            // lower half.
            guard.all.push((Input::Timer(timer), Interval::new(transition.after, 0)));
        }
        for condition in &transition.conditions {
            let key = |value: f32| order_key(value.to_bits());
            let (lowest, end) = (key(f32::NEG_INFINITY), key(f32::INFINITY) + 1);
            let (equal, above) = match condition.threshold(holds) {
                0.0 => (key(-0.0), key(0.0) + 1),
                threshold => (key(threshold), key(threshold) + 1),
            };
            let (less, greater) = (Interval::new(lowest, equal), Interval::new(above, end));
            let either = match condition.operator {
                Operator::Less => vec![less],
                Operator::LessOrEqual => vec![Interval::new(lowest, above)],
                Operator::Greater => vec![greater],
                Operator::GreaterOrEqual => vec![Interval::new(equal, end)],
                Operator::Equal => vec![Interval::new(equal, above)],
                Operator::NotEqual => vec![less, greater],
            };
            let test = |interval| (Input::Signal(condition.signal - 1), interval);
            match (condition.list, &either[..]) {
                (ConditionList::All, &[only]) => guard.all.push(test(only)),
                (ConditionList::All, _) => {
                    guard.all.extend([Interval::new(lowest, end), Interval::new(above, equal)].map(test));
                }
                (ConditionList::Any, _) => guard.any.extend(either.into_iter().map(test)),
                (ConditionList::None, _) => guard.all.extend(either.into_iter().map(Interval::complement).map(test)),
            }
        }
        guard
    }
}

/// The index of `item`, which is added if it is new. `None` if that would make more than `most`.
pub(super) fn index_in<T: PartialEq>(list: &mut Vec<T>, item: T, most: usize) -> Option<usize> {
    list.iter().position(|known| *known == item).or_else(|| {
        (list.len() < most).then(|| {
            list.push(item);
            list.len() - 1
        })
    })
}

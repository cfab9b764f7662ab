//! Dice. A draw is a function of where it is made, so no rule's draws disturb another's.

use super::Vm;
use crate::base::hash::mix;
use crate::rules::arithmetic::{Outcome, Undefined};

const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

#[derive(Clone, Copy, Debug, Default)]
pub struct Dice {
    /// Of the seed, the name and the tick.
    pub key: u64,
    pub row: u32,
    pub draws: u32,
    pub calls: u32,
}

/// 64 uniform bits. Saves and replays depend on them, so this never changes.
#[inline(always)]
pub fn draw(key: u64, row: u32, count: u32) -> u64 {
    mix(key.wrapping_add((u64::from(row) << 32 | u64::from(count)).wrapping_mul(GOLDEN)))
}

impl Dice {
    pub fn new(seed: u64, name: u64, tick: i64) -> Self {
        Self { key: mix(mix(mix(seed) ^ name).wrapping_add((tick as u64).wrapping_mul(GOLDEN))), ..Self::default() }
    }

    /// What a call that is scheduled now will draw by.
    pub fn for_call(&mut self) -> u64 {
        self.calls = self.calls.wrapping_add(1);
        draw(!self.key, self.row, self.calls)
    }

    #[inline(always)]
    pub fn chance(bits: u64, probability: i64) -> i64 {
        (((bits >> 32) as i64) < probability).into()
    }

    #[inline(always)]
    pub fn between(bits: u64, low: i64, high: i64, includes_high: bool) -> Outcome {
        let size = u128::from(high.abs_diff(low)) + u128::from(includes_high);
        if low > high {
            Err(Undefined::NoResult)
        } else {
            Ok(low.wrapping_add(((u128::from(bits) * size) >> 64) as i64))
        }
    }
}

impl Vm<'_> {
    #[inline]
    pub(super) fn draw(&mut self) -> u64 {
        self.dice.draws = self.dice.draws.wrapping_add(1);
        draw(self.dice.key, self.dice.row, self.dice.draws)
    }

    /// Runs work with the dice of a name that counts its draws through the whole tick.
    pub fn with_counted_dice<R>(&mut self, name: u64, work: impl FnOnce(&mut Self) -> R) -> R {
        let known = self.record.counts.iter().position(|counts| counts[0] == name);
        let [_, draws, calls] = known.map_or([0; 3], |at| self.record.counts[at]);
        let own =
            Dice { draws: draws as u32, calls: calls as u32, ..Dice::new(self.record.seed, name, self.time.tick) };
        let outer = std::mem::replace(&mut self.dice, own);
        let result = work(self);
        let now = [name, self.dice.draws.into(), self.dice.calls.into()];
        match known {
            Some(at) => self.record.counts[at] = now,
            None if now[1..] != [0; 2] => self.record.counts.push(now),
            None => {}
        }
        self.dice = outer;
        result
    }

    /// The index of one of some weights, which are above zero, or nothing if there is none.
    pub(super) fn pick(&mut self, weights: impl Iterator<Item = i64> + Clone) -> Option<usize> {
        let total = Some(weights.clone().map(|weight| weight as u128).sum::<u128>()).filter(|&total| total > 0)?;
        let bits = u128::from(self.draw());
        let mut left = (total >> 64) * bits + ((u128::from(total as u64) * bits) >> 64);
        weights.into_iter().position(|weight| left.checked_sub(weight as u128).map(|rest| left = rest).is_none())
    }
}

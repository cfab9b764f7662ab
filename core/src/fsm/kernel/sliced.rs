//! The kernel for small machines: each test is run for every agent and leaves one bit, and the rules are then
//! worked out on whole words of those bits. Only the agents that move are ever looked at one by one.

use super::batch::{Batch, CHUNK};
use super::circuit::{CHOICE_BITS, Circuit, Effect, MOST_PLANES, Rule, Test};
use super::guard::SIGN;
use super::lanes::{LANES, Lanes};
use super::mover::{Move, Mover};
use crate::fsm::Report;
use crate::fsm::definition::Operator;

/// The words of a plane, which is a few registers.
const WORDS: usize = 16;
const BLOCK: usize = WORDS * CHUNK;
/// The set bits of a word that are listed without asking how many there are, which would be mispredicted.
const AT_ONCE: usize = 6;

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Plane([u64; WORDS]);

impl Plane {
    const CLEAR: Self = Self([0; WORDS]);
    const FULL: Self = Self([u64::MAX; WORDS]);

    #[inline(always)]
    fn combine(&mut self, other: &Self, combine: impl Fn(u64, u64) -> u64) {
        self.0.iter_mut().zip(other.0).for_each(|(word, other)| *word = combine(*word, other));
    }

    /// Undoes the order of [`Lanes::bits_by_halves`], which costs less here than in every test.
    #[inline(always)]
    fn put_in_order(&mut self) {
        for (distance, lower) in [(8, 0x0000_FF00_0000_FF00), (4, 0x00F0_00F0_00F0_00F0)] {
            for word in &mut self.0 {
                let swapped = (*word ^ *word >> distance) & lower;
                *word ^= swapped | swapped << distance;
            }
        }
    }

    /// The first `count` agents.
    #[inline(always)]
    fn first(count: usize) -> Self {
        let word = |word: usize| u64::MAX.unbounded_shr(((word + 1) * CHUNK).saturating_sub(count) as u32);
        Self(std::array::from_fn(word))
    }

    /// Lists the agents whose bit is set, and returns how many there are.
    #[inline(always)]
    fn list(&self, agents: &mut [u16; BLOCK + AT_ONCE]) -> usize {
        let mut count = 0;
        for (first, mut word) in (0..).step_by(CHUNK).zip(self.0) {
            let end = count + word.count_ones() as usize;
            loop {
                for agent in &mut agents[count..count + AT_ONCE] {
                    *agent = first + word.trailing_zeros() as u16;
                    word &= word.wrapping_sub(1);
                }
                count += AT_ONCE;
                if word == 0 {
                    break;
                }
            }
            count = end;
        }
        count
    }
}

type Planes = [Plane; MOST_PLANES];

#[inline(always)]
pub(super) fn step<L: Lanes>(batch: &Batch<'_>, circuit: &Circuit, elapsed: u32, report: Report<'_>) {
    let (mut mover, mut planes) = (Mover::new(batch, report), [Plane::CLEAR; MOST_PLANES]);
    let (mut states, mut spare, mut movers) = ([0; BLOCK], [0; BLOCK], [0; BLOCK + AT_ONCE]);
    let candidates = &batch.machine.candidates;
    for start in (0..batch.agents.count).step_by(BLOCK) {
        let count = BLOCK.min(batch.agents.count - start);
        batch.advance_timers(start, count, elapsed);
        batch.states(start, count, &mut states);
        for (bit, plane) in planes[..circuit.state_bits].iter_mut().enumerate() {
            // SAFETY: the states are a whole block.
            unsafe { run_test::<L>(Test::Has(1 << bit), &states, count, plane) };
        }
        for probe in &circuit.probes {
            let values = batch.column(probe.input).run(start, count, &mut spare);
            for &(test, plane) in &probe.tests {
                // SAFETY: `run` returns a whole block.
                unsafe { run_test::<L>(test, values, count, &mut planes[plane]) };
            }
        }
        let (moving, choices) = decide(batch, circuit, count, &mut planes);
        let moved = moving.list(&mut movers);
        for movers in movers[..moved].chunks(CHUNK) {
            mover.apply_moves(movers.iter().map(
                #[inline(always)]
                |&position| {
                    let position = usize::from(position) % BLOCK;
                    let (word, bit, from) = (position / CHUNK, position % CHUNK, states[position]);
                    let choice = choices.iter().rfold(0, |choice, plane| choice * 2 + (plane.0[word] >> bit & 1));
                    let candidate = candidates.get(from, choice as usize - 1);
                    Move { agent: start + position, from, candidate, score: candidate.base_score }
                },
            ));
        }
    }
}

/// Sets a bit, in the order of [`Lanes::bits_by_halves`], for each of `count` values that passes. The bits past
/// those are anything.
///
/// # Safety
/// `values` can be read, though it need not be aligned.
#[inline(always)]
unsafe fn run_test<L: Lanes>(test: Test, values: *const [u32; BLOCK], count: usize, plane: &mut Plane) {
    macro_rules! each {
        ($value:ident, $other:ident = $word:expr => $passes:expr) => {{
            let $other = L::splat($word);
            for word in 0..count.div_ceil(CHUNK).min(WORDS) {
                let mut masks = [[$other; 4]; 2];
                for (at, mask) in masks.as_flattened_mut().iter_mut().enumerate() {
                    let vector = values.cast::<[u32; LANES]>().wrapping_add(word * CHUNK / LANES + at);
                    // SAFETY: it lies within the block.
                    let $value = L::from_words(unsafe { vector.read_unaligned() });
                    *mask = $passes;
                }
                plane.0[word] = u64::from(L::bits_by_halves(masks[0])) | u64::from(L::bits_by_halves(masks[1])) << 32;
            }
        }};
    }
    match test {
        Test::Has(bit) => each!(value, _bit = bit => value.has(bit)),
        Test::AtLeast(least) => each!(value, below = (least - 1) ^ SIGN => below.less(value.add(L::splat(SIGN)))),
        Test::Compare(operator, threshold) => match (operator, threshold.to_bits()) {
            (Operator::Less, word) => each!(value, bar = word => bar.float_greater(value)),
            (Operator::LessOrEqual, word) => each!(value, bar = word => bar.float_at_least(value)),
            (Operator::Greater, word) => each!(value, bar = word => value.float_greater(bar)),
            (Operator::GreaterOrEqual, word) => each!(value, bar = word => value.float_at_least(bar)),
            (Operator::Equal, word) => each!(value, bar = word => value.float_equal(bar)),
            (Operator::NotEqual, word) => {
                each!(value, bar = word => value.float_greater(bar).or(bar.float_greater(value)))
            }
        },
    }
}

/// Who moves, and each bit of their choices, in the order of the agents.
#[inline(always)]
fn decide(batch: &Batch<'_>, circuit: &Circuit, count: usize, planes: &mut Planes) -> (Plane, [Plane; CHOICE_BITS]) {
    let mut choices = [Plane::CLEAR; CHOICE_BITS];
    for (state, rules) in circuit.rules.iter().enumerate().filter(|(_, rules)| !rules.is_empty()) {
        let mut undecided = Plane::FULL;
        for (bit, plane) in planes[..circuit.state_bits].iter().enumerate() {
            let flip = (state as u64 >> bit & 1).wrapping_sub(1);
            undecided.combine(plane, |agents, word| agents & (word ^ flip));
        }
        for rule in rules {
            let viable = batch.agents.is_viable_for_all(rule.target);
            let passing = if viable { passing(rule, undecided, planes) } else { Plane::CLEAR };
            match rule.effect {
                Effect::Hold(plane) => planes[plane] = passing,
                Effect::Choose(choice) => {
                    undecided.combine(&passing, |agents, taken| agents ^ taken);
                    for (_, plane) in choices.iter_mut().enumerate().filter(|(bit, _)| choice >> bit & 1 != 0) {
                        plane.combine(&passing, |agents, taken| agents | taken);
                    }
                }
            }
        }
    }
    let mut moving = Plane::CLEAR;
    for plane in &mut choices {
        plane.put_in_order();
        moving.combine(plane, |agents, more| agents | more);
    }
    if count < BLOCK {
        moving.combine(&Plane::first(count), |agents, present| agents & present);
    }
    (moving, choices)
}

#[inline(always)]
fn passing(rule: &Rule, mut agents: Plane, planes: &Planes) -> Plane {
    if !rule.any.is_empty() {
        let mut some = Plane::CLEAR;
        for &plane in &rule.any {
            some.combine(&planes[plane], |agents, word| agents | word);
        }
        agents.combine(&some, |agents, word| agents & word);
    }
    for &plane in &rule.all {
        agents.combine(&planes[plane], |agents, word| agents & word);
    }
    for &plane in &rule.none {
        agents.combine(&planes[plane], |agents, word| agents & !word);
    }
    agents
}

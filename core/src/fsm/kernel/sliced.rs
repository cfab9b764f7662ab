//! The bit-sliced kernel, for small machines. Each test runs for every agent and yields one bit, and the rules are then
//! evaluated on whole words of those bits. Only the agents that move are handled one by one.

use super::batch::{Batch, CHUNK};
use super::circuit::{Circuit, Effect, MOST_CHOICE_BITS, MOST_PLANES, Rule};
use super::mover::{Move, Mover};
use super::planes::{BLOCK, Movers, Plane, Slicer};
use crate::fsm::Report;

type Planes = [Plane; MOST_PLANES];

#[repr(align(64))]
struct SpareBuffer([u32; BLOCK]);

#[inline(always)]
pub(super) fn step<S: Slicer>(batch: &Batch<'_>, circuit: &Circuit, elapsed: u32, report: Report<'_>) {
    let (mut mover, mut planes) = (Mover::new(batch, report), [Plane::CLEAR; MOST_PLANES]);
    let (mut spare, mut movers) = (SpareBuffer([0; BLOCK]), Movers { positions: [0; _], choices: [0; _] });
    let states = batch.agents.states.read_only().column(0);
    for start in (0..batch.agents.count).step_by(BLOCK) {
        let count = BLOCK.min(batch.agents.count - start);
        batch.advance_timers(start, count, elapsed);
        // SAFETY: `run` returns a whole block.
        unsafe { S::slice_states(states.run(start, count, &mut spare.0), count, &mut planes[..circuit.state_bits]) };
        for probe in &circuit.probes {
            let values = batch.column(probe.input).run(start, count, &mut spare.0);
            // SAFETY: as above.
            unsafe { S::run_tests(&probe.tests, values, count, &mut planes) };
        }
        let choices = &mut decide(batch, circuit, &mut planes)[..circuit.choice_bits];
        choices.iter_mut().for_each(S::put_in_order);
        let mut moving = Plane::union(choices);
        if count < BLOCK {
            moving.combine(&Plane::first(count), |agents, present| agents & present);
        }
        let moved = S::list(&moving, choices, &mut movers);
        for (positions, choices) in movers.positions[..moved].chunks(CHUNK).zip(movers.choices.chunks(CHUNK)) {
            let outcomes = &circuit.outcomes[..];
            mover.apply_moves(positions.iter().zip(choices).map(
                #[inline(always)]
                move |(&position, &choice)| {
                    let (from, candidate) = &outcomes[usize::from(choice) - 1];
                    Move { agent: start + usize::from(position), from: *from, candidate, score: candidate.base_score }
                },
            ));
        }
    }
}

/// Each bit of the agents' choices.
#[inline(always)]
fn decide(batch: &Batch<'_>, circuit: &Circuit, planes: &mut Planes) -> [Plane; MOST_CHOICE_BITS] {
    let mut choices = [Plane::CLEAR; MOST_CHOICE_BITS];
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
                Effect::Choose(mut bits) => {
                    undecided.combine(&passing, |agents, taken| agents ^ taken);
                    while bits != 0 {
                        choices[bits.trailing_zeros() as usize].combine(&passing, |agents, taken| agents | taken);
                        bits &= bits - 1;
                    }
                }
            }
        }
    }
    choices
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

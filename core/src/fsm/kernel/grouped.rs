//! The kernel for any machine: a block of agents is sorted by state, so that whole vectors share
//! their candidates, thresholds and weights.

use std::ops::Range;

use super::arrays::{Signal, SignalType};
use super::batch::{Batch, CHUNK, Mover};
use super::guard::{Input, SIGN};
use super::lanes::{LANES, Lanes, Vector};
use super::program::{Bit, Entry, MOST_SLOTS, NO_TICKET, Program, Test};
use crate::fsm::Report;

/// Enough agents to fill vectors in most states, and few enough for their inputs to stay in the cache.
const BLOCK: usize = 2048;
/// The most vectors that are judged together, to share the cost of reading the program.
const TILE: usize = 4;
/// A tile may run past the end of its state's agents.
const PADDED: usize = BLOCK + TILE * LANES;
const BUCKETS: usize = 256;
/// Counters for each bucket, so that neighbours in one state do not wait for each other.
const WAYS: usize = 4;

/// The working memory of a block. It lives on the stack, so that a step allocates nothing.
struct Block {
    /// The batch's index of the block's first agent.
    start: usize,
    /// The block's agents, sorted by state. Every entry is one of them.
    sorted: [u16; PADDED],
    /// By place in `sorted`.
    tickets: [u32; PADDED],
    scores: [u32; PADDED],
    /// A tile's inputs: keys, or for masks the words themselves.
    slots: [[Vector; TILE]; MOST_SLOTS],
}

#[inline(always)]
pub(super) fn step<L: Lanes>(batch: &Batch<'_>, elapsed: u32, report: Report<'_>) {
    let mut mover = Mover::new(batch, report);
    let slots = [[Vector::default(); TILE]; MOST_SLOTS];
    let mut block = Block { start: 0, sorted: [0; PADDED], tickets: [0; PADDED], scores: [0; PADDED], slots };
    let (mut states, mut places) = ([0; BLOCK], [0; BLOCK]);
    for start in (0..batch.agents.count).step_by(BLOCK) {
        let count = BLOCK.min(batch.agents.count - start);
        block.start = start;
        batch.advance_timers(start, count, elapsed);
        for (first, states) in (0..count).step_by(CHUNK).zip(states.as_chunks_mut().0) {
            batch.states(start + first, CHUNK.min(count - first), states);
        }
        sort(&states[..count], batch.machine.state_count() as usize, &mut block.sorted, &mut places);
        let mut place = 0;
        while place < count {
            let state = states[usize::from(block.sorted[place])];
            let end = end_of_state(&block.sorted[..count], &states, place);
            block.decide::<L>(batch, state, place..end);
            place = end;
        }
        let chunks = states.as_chunks().0.iter().zip(places.as_chunks::<CHUNK>().0);
        for (first, (states, places)) in (0..count).step_by(CHUNK).zip(chunks) {
            let mut choices = [0; CHUNK];
            for (choice, &place) in choices.iter_mut().zip(places) {
                *choice = block.tickets[usize::from(place) % BLOCK] & 0xFFFF;
            }
            let score = |position: usize, _| f32::from_bits(block.scores[usize::from(places[position]) % BLOCK]);
            mover.apply::<L>((start + first, CHUNK.min(count - first)), states, &choices, score);
        }
    }
}

/// Lists the agents so that those in one state stand together, and notes each one's place.
#[inline(always)]
fn sort(states: &[u32], state_count: usize, sorted: &mut [u16; PADDED], places: &mut [u16; BLOCK]) {
    let mut counters = [[0u16; WAYS]; BUCKETS];
    for (agent, &state) in states.iter().enumerate() {
        counters[state as usize % BUCKETS][agent % WAYS] += 1;
    }
    let mut total = 0;
    for counter in counters[..BUCKETS.min(state_count + 1)].as_flattened_mut() {
        (*counter, total) = (total, total + *counter);
    }
    for (agent, (&state, place)) in states.iter().zip(&mut *places).enumerate() {
        let counter = &mut counters[state as usize % BUCKETS][agent % WAYS];
        (*place, *counter) = (*counter, *counter + 1);
        sorted[usize::from(*place) % BLOCK] = agent as u16;
    }
    sorted[states.len()..][..TILE * LANES].fill(0);
    if state_count >= BUCKETS {
        let mut start = 0;
        for end in counters.map(|ways| usize::from(ways[WAYS - 1])) {
            sorted[start..end].sort_unstable_by_key(|&agent| states[usize::from(agent)]);
            start = end;
        }
        (0..).zip(&sorted[..states.len()]).for_each(|(place, &agent)| places[usize::from(agent)] = place);
    }
}

/// The place after the last agent in the same state as the one at `place`.
#[inline(always)]
fn end_of_state(sorted: &[u16], states: &[u32; BLOCK], place: usize) -> usize {
    let state_of = |agent: u16| states[usize::from(agent) % BLOCK];
    place + sorted[place..].partition_point(|&agent| state_of(agent) == state_of(sorted[place]))
}

impl Block {
    /// Fills in the tickets and scores of some places, whose agents are in `state`. It may spoil later ones.
    #[inline(always)]
    fn decide<L: Lanes>(&mut self, batch: &Batch<'_>, state: u32, mut places: Range<usize>) {
        let Some(program) = batch.machine.plan.programs.of(state) else {
            return self.decide_plainly(batch, state, places);
        };
        while !places.is_empty() {
            places.start += match places.len().div_ceil(LANES) {
                1 => self.decide_tile::<L, 1>(batch, program, places.start),
                2 => self.decide_tile::<L, 2>(batch, program, places.start),
                _ => self.decide_tile::<L, TILE>(batch, program, places.start),
            };
        }
    }

    #[cold]
    fn decide_plainly(&mut self, batch: &Batch<'_>, state: u32, places: Range<usize>) {
        for place in places {
            let chosen = batch.agent(self.start + usize::from(self.sorted[place])).decide(state);
            (self.tickets[place], self.scores[place]) =
                chosen.map_or((NO_TICKET, 0), |(index, score)| (index as u32 + 1, score.to_bits()));
        }
    }

    /// The vector form of `choose`, for `N` vectors of agents. Returns how many agents that is.
    #[inline(always)]
    fn decide_tile<L: Lanes, const N: usize>(&mut self, batch: &Batch<'_>, program: &Program, place: usize) -> usize {
        let masked = batch.agents.viable.is_some();
        for (slot, &input) in program.inputs.iter().enumerate() {
            match input {
                Input::Viable(_) if !masked => {}
                Input::Viable(_) | Input::Events(_) => self.load::<L, N>(batch.column(input), place, slot, false),
                Input::Signal(_) | Input::Timer(_) => self.load::<L, N>(batch.column(input), place, slot, true),
            }
        }
        let (no_score, no_ticket) = (L::splat(f32::NEG_INFINITY.to_bits()), L::splat(NO_TICKET));
        let (mut best_scores, mut best_tickets) = ([no_score; N], [no_ticket; N]);
        for entry in &program.entries {
            if !batch.agents.is_viable_for_all(entry.target) {
                continue;
            }
            let passes = self.passes::<L, N>(program, entry, masked);
            let scores = self.scores::<L, N>(program, entry);
            let ticket = L::splat(entry.ticket);
            for vector in 0..N {
                let (score, to_beat) = (scores[vector], best_scores[vector]);
                let wins_tie = score.float_equal(to_beat).and(ticket.less(best_tickets[vector]));
                let wins = passes[vector].and(score.float_greater(to_beat).or(wins_tie));
                let (score, ticket) = if entry.holds { (no_score, no_ticket) } else { (score, ticket) };
                best_scores[vector] = wins.select(score, to_beat);
                best_tickets[vector] = wins.select(ticket, best_tickets[vector]);
            }
        }
        for vector in 0..N {
            let place = place + vector * LANES;
            self.scores[place..][..LANES].copy_from_slice(&best_scores[vector].to_words());
            self.tickets[place..][..LANES].copy_from_slice(&best_tickets[vector].to_words());
        }
        N * LANES
    }

    /// Gathers one input of a tile's agents.
    #[inline(always)]
    fn load<L: Lanes, const N: usize>(&mut self, column: Signal<'_>, place: usize, slot: usize, as_key: bool) {
        let agents = self.sorted[place..][..N * LANES].as_chunks::<LANES>().0;
        let first = column.first.wrapping_add(self.start * column.stride);
        for (agents, loaded) in agents.iter().zip(&mut self.slots[slot % MOST_SLOTS]) {
            let words = if column.number != SignalType::F32 {
                L::from_words(convert(column, self.start, agents))
            } else if column.stride == size_of::<u32>() {
                // SAFETY: `sorted` holds only agents of the batch, and the batch's arrays cover them all.
                unsafe { L::gather(first, offsets(agents, size_of::<u32>())) }
            } else {
                // SAFETY: as above.
                unsafe { L::gather(first, offsets(agents, column.stride)) }
            };
            loaded.0 = if as_key { words.order_key() } else { words }.to_words();
        }
    }

    #[inline(always)]
    fn slot<L: Lanes>(&self, slot: u8, vector: usize) -> L {
        L::from_words(self.slots[usize::from(slot) % MOST_SLOTS][vector].0)
    }

    #[inline(always)]
    fn test<L: Lanes>(&self, test: &Test, vector: usize) -> L {
        self.slot::<L>(test.slot, vector).add(L::splat(test.interval.bias)).less(L::splat(test.interval.limit))
    }

    #[inline(always)]
    fn require_bit<L: Lanes, const N: usize>(&self, bit: Bit, passes: &mut [L; N]) {
        for (vector, passes) in passes.iter_mut().enumerate() {
            let unsigned = self.slot::<L>(bit.slot, vector).and(L::splat(bit.bit)).add(L::splat(SIGN));
            *passes = passes.and(L::splat(SIGN).less(unsigned));
        }
    }

    #[inline(always)]
    fn passes<L: Lanes, const N: usize>(&self, program: &Program, entry: &Entry, masked: bool) -> [L; N] {
        let mut passes = [L::splat(if entry.any.is_empty() { !0 } else { 0 }); N];
        for test in part(&program.tests, &entry.any) {
            for (vector, passes) in passes.iter_mut().enumerate() {
                *passes = passes.or(self.test(test, vector));
            }
        }
        for test in part(&program.tests, &entry.all) {
            for (vector, passes) in passes.iter_mut().enumerate() {
                *passes = passes.and(self.test(test, vector));
            }
        }
        if let Some(event) = entry.event {
            self.require_bit(event, &mut passes);
        }
        if masked {
            self.require_bit(entry.viable, &mut passes);
        }
        passes
    }

    #[inline(always)]
    fn scores<L: Lanes, const N: usize>(&self, program: &Program, entry: &Entry) -> [L; N] {
        let mut scores = [L::splat(entry.base_score.to_bits()); N];
        for term in part(&program.terms, &entry.terms) {
            for (vector, score) in scores.iter_mut().enumerate() {
                let signal = self.slot::<L>(term.slot, vector).order_key();
                *score = score.float_add(signal.float_multiply(L::splat(term.weight.to_bits())));
            }
        }
        scores
    }
}

#[inline(always)]
fn part<'a, T>(list: &'a [T], range: &Range<u32>) -> &'a [T] {
    &list[range.start as usize..range.end as usize]
}

#[inline(always)]
fn offsets(agents: &[u16; LANES], stride: usize) -> [usize; LANES] {
    std::array::from_fn(|lane| usize::from(agents[lane]) * stride)
}

#[inline(never)]
fn convert(column: Signal<'_>, start: usize, agents: &[u16; LANES]) -> [u32; LANES] {
    agents.map(|agent| column.bits(start + usize::from(agent)))
}

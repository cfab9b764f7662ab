//! The kernel for any machine: a block of agents is sorted by state, so that whole vectors share
//! their candidates, thresholds and weights.

use std::ops::Range;

use smallvec::SmallVec;

use super::arrays::{Signal, SignalType};
use super::batch::{Batch, CHUNK};
use super::mover::Mover;
use super::guard::Input;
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
const PACKED: usize = size_of::<u32>();

struct Column<'a> {
    /// From the block's first agent on.
    values: Signal<'a>,
    slot: u8,
    is_mask: bool,
}

/// The working memory of a block. It lives on the stack, so that a step allocates nothing.
struct Block<'a> {
    /// The batch's index of the block's first agent.
    start: usize,
    /// The block's agents, sorted by state. Every entry is one of them.
    sorted: [u16; PADDED],
    /// By place in `sorted`.
    tickets: [u32; PADDED],
    scores: [u32; PADDED],
    /// The inputs of the state at hand.
    columns: SmallVec<[Column<'a>; MOST_SLOTS]>,
    /// A tile's inputs: keys, or for masks the words themselves.
    slots: [[Vector; TILE]; MOST_SLOTS],
}

#[inline(always)]
pub(super) fn step<L: Lanes>(batch: &Batch<'_>, elapsed: u32, report: Report<'_>) {
    let mut mover = Mover::new(batch, report);
    let slots = [[Vector::default(); TILE]; MOST_SLOTS];
    let mut block = Block { start: 0, sorted: [0; PADDED], tickets: [0; PADDED], scores: [0; PADDED], columns: SmallVec::new(), slots };
    let (mut states, mut places) = ([0; BLOCK], [0; BLOCK]);
    for start in (0..batch.agents.count).step_by(BLOCK) {
        let count = BLOCK.min(batch.agents.count - start);
        block.start = start;
        batch.advance_timers(start, count, elapsed);
        for (first, states) in (0..count).step_by(CHUNK).zip(states.as_chunks_mut().0) {
            batch.states(start + first, CHUNK.min(count - first), states);
        }
        let state_count = batch.machine.state_count() as usize;
        let ends = sort(&states[..count], state_count, &mut block.sorted, &mut places);
        let (mut place, mut prefetched) = (0, 0);
        while place < count {
            let state = states[usize::from(block.sorted[place])];
            let mut end = usize::from(ends[state as usize % BUCKETS]);
            if state_count >= BUCKETS {
                end = place + block.sorted[place..end].partition_point(|&agent| states[usize::from(agent)] == state);
            }
            block.decide::<L>(batch, state, place..end, &mut prefetched);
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

/// Lists the agents so that those in one state stand together, and notes each one's place. Returns where each
/// bucket ends; states share one only if there are more states than buckets.
#[inline(always)]
fn sort(states: &[u32], state_count: usize, sorted: &mut [u16; PADDED], places: &mut [u16; BLOCK]) -> [u16; BUCKETS] {
    let mut counters = [[0u32; WAYS]; BUCKETS];
    for (agent, (&state, rank)) in states.iter().zip(&mut *places).enumerate() {
        let counter = &mut counters[state as usize % BUCKETS][agent % WAYS];
        (*rank, *counter) = (*counter as u16, *counter + 1);
    }
    let (mut ends, mut total) = ([0; BUCKETS], 0);
    for (ways, end) in counters.iter_mut().zip(&mut ends).take(state_count + 1) {
        ways.iter_mut().for_each(|counter| (*counter, total) = (total, total + *counter));
        *end = total as u16;
    }
    for (agent, (&state, place)) in states.iter().zip(&mut *places).enumerate() {
        *place += counters[state as usize % BUCKETS][agent % WAYS] as u16;
        sorted[usize::from(*place) % BLOCK] = agent as u16;
    }
    sorted[states.len()..][..TILE * LANES].fill(0);
    if state_count >= BUCKETS {
        for (ways, end) in counters.iter().zip(ends) {
            sorted[ways[0] as usize..usize::from(end)].sort_unstable_by_key(|&agent| states[usize::from(agent)]);
        }
        (0..).zip(&sorted[..states.len()]).for_each(|(place, &agent)| places[usize::from(agent)] = place);
    }
    ends
}

impl<'a> Block<'a> {
    /// Fills in the tickets and scores of some places, whose agents are in `state`. It may spoil later ones.
    #[inline(always)]
    fn decide<L: Lanes>(&mut self, batch: &Batch<'a>, state: u32, mut places: Range<usize>, prefetched: &mut usize) {
        let Some(program) = batch.machine.plan.programs.of(state) else {
            return self.decide_plainly(batch, state, places);
        };
        self.find_columns(batch, program);
        while !places.is_empty() {
            // A chunk at a time between tiles, so that the memory works while the processor does.
            if *prefetched <= places.start {
                batch.prefetch::<L>(self.start + BLOCK + *prefetched, self.start + *prefetched);
                *prefetched += CHUNK;
            }
            places.start += match places.len().div_ceil(LANES) {
                1 => self.decide_tile::<L, 1>(batch, program, places.start),
                2 => self.decide_tile::<L, 2>(batch, program, places.start),
                3 | 5 | 6 => self.decide_tile::<L, 3>(batch, program, places.start),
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
        self.load::<L, N>(place);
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

    /// Lists the arrays that a program reads.
    #[inline(always)]
    fn find_columns(&mut self, batch: &Batch<'a>, program: &Program) {
        self.columns.clear();
        for (slot, &input) in (0..).zip(&program.inputs) {
            if batch.agents.viable.is_some() || !matches!(input, Input::Viable(_)) {
                let is_mask = matches!(input, Input::Viable(_) | Input::Events(_));
                self.columns.push(Column { values: batch.column(input).from(self.start), slot, is_mask });
            }
        }
    }

    /// Gathers the inputs of a tile's agents.
    #[inline(always)]
    fn load<L: Lanes, const N: usize>(&mut self, place: usize) {
        let agents = self.sorted[place..][..N * LANES].as_chunks::<LANES>().0;
        for &Column { values, slot, is_mask } in &self.columns {
            for (agents, loaded) in agents.iter().zip(&mut self.slots[usize::from(slot) % MOST_SLOTS]) {
                // SAFETY: `sorted` holds only agents of the block, and the batch's arrays cover them all.
                let words = L::from_words(match (values.number, values.stride) {
                    (SignalType::F32, PACKED) => unsafe { gather(values.first, PACKED, agents) },
                    (SignalType::F32, stride) => unsafe { gather(values.first, stride, agents) },
                    _ => convert(values, agents),
                });
                loaded.0 = if is_mask { words } else { words.order_key() }.to_words();
            }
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
            *passes = passes.and(self.slot::<L>(bit.slot, vector).has(bit.bit));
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

/// Plain loads, which measured faster than AVX2's gather.
///
/// # Safety
/// The word at each multiple of `stride` must be readable.
#[inline(always)]
unsafe fn gather(first: *const u8, stride: usize, agents: &[u16; LANES]) -> [u32; LANES] {
    // SAFETY: the caller's promise.
    agents.map(|agent| unsafe { first.add(usize::from(agent) * stride).cast::<u32>().read_unaligned() })
}

#[inline(never)]
fn convert(column: Signal<'_>, agents: &[u16; LANES]) -> [u32; LANES] {
    agents.map(|agent| column.bits(agent.into()))
}

//! The kernel for any machine: a block of agents is sorted by state, so that whole vectors share
//! their candidates, thresholds and weights.

use std::cell::Cell;
use std::ops::Range;

use bytemuck::Zeroable;
use smallvec::SmallVec;

use super::arrays::{Signal, SignalType};
use super::batch::{Batch, CHUNK};
use super::guard::Input;
use super::lanes::{LANES, Lanes, Vector};
use super::mover::Mover;
use super::program::{Bit, Entry, MOST_SLOTS, MOST_STAGED, NO_TICKET, Program, Test};
use super::quads::{Quad, SpareBuffer};
use super::sort::{BLOCK, BUCKETS, PADDED, sort};
use crate::fsm::Report;

/// The most vectors that are judged together, to share the cost of reading the program.
const TILE: usize = (PADDED - BLOCK) / LANES;
const ROWS: usize = BLOCK * MOST_STAGED / 4;
const PACKED: usize = size_of::<u32>();

/// The working memory of a block.
#[repr(C, align(64))]
struct Scratch {
    /// Each agent's staged signals side by side, so that fetching them costs one cache miss.
    rows: [[u32; 4]; ROWS],
    /// A tile's inputs: keys, or for masks the words themselves.
    slots: [[Vector; TILE]; MOST_SLOTS],
    /// By agent.
    states: [u32; BLOCK],
    places: [u16; BLOCK],
    /// The agents, sorted by state. Every entry that is read is one of the block's.
    sorted: [u16; PADDED],
    /// By place in `sorted`.
    tickets: [u32; PADDED],
    scores: [u32; PADDED],
    spare: SpareBuffer,
}

// SAFETY: it holds nothing but integers.
unsafe impl Zeroable for Scratch {}

thread_local! {
    // Too large for the stack of a host's job, and kept so that repeated calls do not allocate.
    static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

struct Column<'a> {
    /// From the block's first agent on.
    values: Signal<'a>,
    slot: usize,
    is_mask: bool,
}

struct Block<'a> {
    scratch: &'a mut Scratch,
    /// The batch's index of the block's first agent.
    start: usize,
    /// The quads in each of the scratch's rows.
    quads: usize,
    /// The arrays that the current state reads.
    columns: SmallVec<[Column<'a>; MOST_SLOTS]>,
}

#[inline(always)]
pub(super) fn step<L: Lanes>(batch: &Batch<'_>, elapsed: u32, report: Report<'_>) {
    let mut scratch = SCRATCH.try_with(Cell::take).ok().flatten().unwrap_or_else(bytemuck::zeroed_box);
    let quads = batch.machine.plan.programs.staged.len().div_ceil(4);
    let mut block = Block { scratch: &mut scratch, start: 0, quads, columns: SmallVec::new() };
    let mut mover = Mover::new(batch, report);
    for start in (0..batch.agents.count).step_by(BLOCK) {
        let count = BLOCK.min(batch.agents.count - start);
        block.start = start;
        batch.advance_timers(start, count, elapsed);
        block.stage::<L>(batch, count);
        block.decide::<L>(batch, count);
        let Scratch { states, places, tickets, scores, .. } = &*block.scratch;
        let chunks = states.as_chunks().0.iter().zip(places.as_chunks::<CHUNK>().0);
        for (first, (states, places)) in (0..count).step_by(CHUNK).zip(chunks) {
            let mut choices = [0; CHUNK];
            for (choice, &place) in choices.iter_mut().zip(places) {
                *choice = tickets[usize::from(place) % BLOCK] & 0xFFFF;
            }
            let score = |position: usize, _| f32::from_bits(scores[usize::from(places[position]) % BLOCK]);
            mover.apply::<L>((start + first, CHUNK.min(count - first)), states, &choices, score);
        }
    }
    drop(block);
    // This fails only on a thread that is exiting, which then just frees the scratch.
    _ = SCRATCH.try_with(|kept| kept.set(Some(scratch)));
}

impl<'a> Block<'a> {
    /// Copies in the states and the staged signals, in memory order.
    #[inline(always)]
    fn stage<L: Lanes>(&mut self, batch: &Batch<'_>, count: usize) {
        let (Scratch { rows, states, spare, .. }, quads) = (&mut *self.scratch, self.quads);
        for (first, states) in (0..count).step_by(CHUNK).zip(states.as_chunks_mut::<CHUNK>().0) {
            let chunk = (self.start + first, CHUNK.min(count - first));
            batch.states(chunk.0, chunk.1, states);
            for (index, sources) in batch.machine.plan.programs.staged.chunks(4).enumerate() {
                let quad = Quad::new::<L>(batch, sources, chunk, spare);
                for vector in 0..CHUNK / LANES {
                    for (lane, keys) in quad.keys::<L>(vector).into_iter().enumerate() {
                        let row = (first + vector * LANES + lane) * quads + index;
                        [rows[row % ROWS], rows[(row + 4 * quads) % ROWS]] = keys.to_halves();
                    }
                }
            }
        }
    }

    /// Sorts the agents, and fills in their tickets and scores.
    #[inline(always)]
    fn decide<L: Lanes>(&mut self, batch: &Batch<'a>, count: usize) {
        let (Scratch { states, sorted, places, .. }, state_count) =
            (&mut *self.scratch, batch.machine.state_count() as usize);
        let ends = sort(&states[..count], state_count, sorted, places);
        let (mut place, mut prefetched) = (0, 0);
        while place < count {
            let Scratch { states, sorted, .. } = &*self.scratch;
            let state = states[usize::from(sorted[place])];
            let mut end = usize::from(ends[state as usize % BUCKETS]);
            if state_count >= BUCKETS {
                end = place + sorted[place..end].partition_point(|&agent| states[usize::from(agent)] == state);
            }
            self.decide_state::<L>(batch, state, place..end, &mut prefetched);
            place = end;
        }
    }

    /// Fills in the tickets and scores for a range of `sorted` whose agents are in `state`. It may overwrite later
    /// entries.
    #[inline(always)]
    fn decide_state<L: Lanes>(
        &mut self,
        batch: &Batch<'a>,
        state: u32,
        mut places: Range<usize>,
        prefetched: &mut usize,
    ) {
        let Some(program) = batch.machine.plan.programs.of(state) else {
            return self.decide_plainly(batch, state, places);
        };
        self.find_columns(batch, program);
        while !places.is_empty() {
            // Prefetch one chunk between tiles, so that memory access overlaps with computation.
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
            let chosen = batch.agent(self.start + usize::from(self.scratch.sorted[place])).decide(state);
            (self.scratch.tickets[place], self.scratch.scores[place]) =
                chosen.map_or((NO_TICKET, 0), |(index, score)| (index as u32 + 1, score.to_bits()));
        }
    }

    /// The vector form of `choose`, for `N` vectors of agents. Returns how many agents that is.
    #[inline(always)]
    fn decide_tile<L: Lanes, const N: usize>(&mut self, batch: &Batch<'_>, program: &Program, place: usize) -> usize {
        let masked = batch.agents.viable.is_some();
        self.load::<L, N>(program, place);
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
            self.scratch.scores[place..][..LANES].copy_from_slice(&best_scores[vector].to_words());
            self.scratch.tickets[place..][..LANES].copy_from_slice(&best_tickets[vector].to_words());
        }
        N * LANES
    }

    /// Lists the arrays that a program reads.
    #[inline(always)]
    fn find_columns(&mut self, batch: &Batch<'a>, program: &Program) {
        self.columns.clear();
        for (slot, &input) in (MOST_STAGED..).zip(&program.inputs) {
            if batch.agents.viable.is_some() || !matches!(input, Input::Viable(_)) {
                let is_mask = matches!(input, Input::Viable(_) | Input::Events(_));
                self.columns.push(Column { values: batch.column(input).from(self.start), slot, is_mask });
            }
        }
    }

    /// Gathers the inputs of a tile's agents.
    #[inline(always)]
    fn load<L: Lanes, const N: usize>(&mut self, program: &Program, place: usize) {
        let agents = self.scratch.sorted[place..][..N * LANES].as_chunks::<LANES>().0;
        for quad in (0..self.quads).filter(|quad| program.quads >> quad & 1 != 0) {
            let rows = &self.scratch.rows;
            for (vector, agents) in agents.iter().enumerate() {
                let row = |lane: usize| rows[(usize::from(agents[lane]) * self.quads + quad) % ROWS];
                let mut pairs = [L::splat(0); 4];
                for (lane, pair) in pairs.iter_mut().enumerate() {
                    *pair = L::from_halves(row(lane), row(lane + 4));
                }
                for (signal, keys) in L::transpose(pairs).into_iter().enumerate() {
                    self.scratch.slots[(quad * 4 + signal) % MOST_SLOTS][vector].0 = keys.to_words();
                }
            }
        }
        for &Column { values, slot, is_mask } in &self.columns {
            for (agents, loaded) in agents.iter().zip(&mut self.scratch.slots[slot % MOST_SLOTS]) {
                // SAFETY: `sorted` holds only agents of the block, and the batch's arrays cover them all.
                let words: L = match (values.number, values.stride) {
                    (SignalType::F32, PACKED) => unsafe { gather(values.first, PACKED, agents) },
                    (SignalType::F32, stride) => unsafe { gather(values.first, stride, agents) },
                    _ => L::from_words(convert(values, agents)),
                };
                loaded.0 = if is_mask { words } else { words.order_key() }.to_words();
            }
        }
    }

    #[inline(always)]
    fn slot<L: Lanes>(&self, slot: u8, vector: usize) -> L {
        L::from_words(self.scratch.slots[usize::from(slot) % MOST_SLOTS][vector].0)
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
unsafe fn gather<L: Lanes>(first: *const u8, stride: usize, agents: &[u16; LANES]) -> L {
    // SAFETY: the caller's promise.
    L::from_lanes(agents.map(|agent| unsafe { first.add(usize::from(agent) * stride).cast::<u32>().read_unaligned() }))
}

#[inline(never)]
fn convert(column: Signal<'_>, agents: &[u16; LANES]) -> [u32; LANES] {
    agents.map(|agent| column.bits(agent.into()))
}

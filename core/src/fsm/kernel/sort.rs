//! A counting sort of a block of agents by state.

/// Enough agents to fill vectors in most states, and few enough for their inputs to stay in the cache.
pub(super) const BLOCK: usize = 2048;
/// A reader may run this far past the end of a state's agents.
pub(super) const PADDED: usize = BLOCK + 32;
pub(super) const BUCKETS: usize = 256;
/// Each bucket has this many counters, so that consecutive agents in one state do not stall on the same one.
const WAYS: usize = 4;

/// Lists the agents so that those in one state stand together, and notes each one's place. Returns where each
/// bucket ends; states share one only if there are more states than buckets.
#[inline(always)]
pub(super) fn sort(
    states: &[u32],
    state_count: usize,
    sorted: &mut [u16; PADDED],
    places: &mut [u16; BLOCK],
) -> [u16; BUCKETS] {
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
    sorted[states.len()..][..PADDED - BLOCK].fill(0);
    if state_count >= BUCKETS {
        for (ways, end) in counters.iter().zip(ends) {
            sorted[ways[0] as usize..usize::from(end)].sort_unstable_by_key(|&agent| states[usize::from(agent)]);
        }
        (0..).zip(&sorted[..states.len()]).for_each(|(place, &agent)| places[usize::from(agent)] = place);
    }
    ends
}

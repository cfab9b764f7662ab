//! For each state, the transitions that compete in it, and the rule that picks one.

use super::definition::{Definition, GROUP};
use super::hierarchy::Hierarchy;

/// A transition as it applies in one state.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    /// An index into the machine's transitions.
    pub transition: u32,
    /// Its rank among equal scores, from 0.
    pub order: u32,
    /// The priority less the depth penalty.
    pub base_score: f32,
    /// Whether its target is already active. Such a candidate is a *hold*: it is never taken, and vetoes lower-ranked
    /// ones that would leave its target.
    pub holds: bool,
    /// The innermost state that stays active. For a hold, that is its target.
    pub kept: u32,
    /// The timers from this index on are reset.
    pub first_reset: u32,
    /// The `stop` of its target: where the agent lands, unless it `resumes`.
    pub landing: u32,
    /// Whether it leaves a state with `history`.
    pub records: bool,
    /// Whether `landing` has `history`.
    pub resumes: bool,
}

/// Every state's candidates, in the order that [`choose`] needs.
#[derive(Clone, Debug, Default)]
pub(super) struct Candidates {
    list: Vec<Candidate>,
    starts: Vec<u32>,
}

impl Candidates {
    pub fn new(definition: &Definition, tree: &Hierarchy) -> Self {
        let mut baked = Self { list: Vec::new(), starts: vec![0, 0] };
        let mut lineage = Vec::new();
        for state in 1..definition.states.len() as u32 {
            lineage.clear();
            lineage.extend(tree.lineage(state).chain([GROUP]));
            let start = baked.list.len();
            let own = lineage.iter().copied().zip(0u16..).take(lineage.len() - 1);
            for (source, levels) in [(GROUP, 0)].into_iter().chain(own) {
                for index in definition.states[source as usize].transitions.clone() {
                    let transition = &definition.transitions[index];
                    let target = tree.node(transition.target);
                    let shared = lineage[lineage.partition_point(|&above| !tree.contains(above, transition.target))];
                    let active = shared == transition.target;
                    let kept = if active && transition.reenter { target.parent } else { shared };
                    baked.list.push(Candidate {
                        transition: index as u32,
                        order: (baked.list.len() - start) as u32,
                        base_score: transition.priority - definition.depth_penalty * f32::from(levels),
                        holds: active && !transition.reenter,
                        kept,
                        first_reset: tree.node(kept).timers_in_use,
                        landing: target.stop,
                        records: tree.node(state).record.depth > tree.node(kept).depth,
                        resumes: tree.node(target.stop).history.is_some(),
                    });
                }
            }
            baked.list[start..].sort_by_key(|candidate| (tree.node(candidate.kept).depth, !candidate.holds));
            baked.starts.push(baked.list.len() as u32);
        }
        baked
    }

    #[inline]
    pub fn of(&self, state: u32) -> &[Candidate] {
        &self.list[self.starts[state as usize] as usize..self.starts[state as usize + 1] as usize]
    }

    /// The candidate at `index` among those of `state`.
    #[inline]
    pub fn get(&self, state: u32, index: usize) -> &Candidate {
        &self.list[self.starts[state as usize] as usize + index]
    }
}

/// The index and score of the candidate to take, given the score of each that passes.
///
/// Candidates are sorted by how many states they keep active, so a hold comes after exactly those that would leave its
/// target. If it outranks the best so far it vetoes them all, and the search starts again.
#[inline]
pub(super) fn choose(
    candidates: &[Candidate],
    mut score_if_passes: impl FnMut(usize, &Candidate) -> Option<f32>,
) -> Option<(usize, f32)> {
    let mut best: Option<(usize, f32)> = None;
    for (index, candidate) in candidates.iter().enumerate() {
        let Some(score) = score_if_passes(index, candidate).filter(|score| !score.is_nan()) else { continue };
        if best.is_none_or(|(rival, to_beat)| candidate.outranks(score, &candidates[rival], to_beat)) {
            best = (!candidate.holds).then_some((index, score));
        }
    }
    best
}

impl Candidate {
    #[inline]
    pub fn outranks(&self, score: f32, rival: &Self, rival_score: f32) -> bool {
        score > rival_score || (score == rival_score && self.order < rival.order)
    }
}

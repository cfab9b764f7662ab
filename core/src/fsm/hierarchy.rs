//! The tree of states, and where each keeps its timer and history.

use std::hint::select_unpredictable;

use super::definition::{Definition, GROUP};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Node {
    pub parent: u32,
    pub initial: u32,
    /// 1 for a top state.
    pub depth: u32,
    /// Its timer, if it declares an `after`. States that are never active together share one.
    pub timer: Option<u32>,
    /// How many timers it and its ancestors use.
    pub timers_in_use: u32,
    /// Where the child last active is kept, if it has `history`.
    pub history: Option<u32>,
    /// What its nearest proper ancestor with `history` records when an agent leaves from this state.
    pub record: Record,
    /// The first state, from here down through `initial` children, that has `history` or no `initial`.
    pub stop: u32,
    /// It and its descendants are `first..end` in a depth-first walk.
    first: u32,
    end: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Record {
    /// The state with `history`, or the group if there is none.
    pub owner: u32,
    /// The owner's depth.
    pub depth: u32,
    pub slot: u32,
    pub child: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Hierarchy {
    nodes: Vec<Node>,
    pub depth: u32,
    pub timer_count: usize,
    pub history_count: usize,
}

impl Hierarchy {
    /// The definition has no parent cycle.
    pub fn new(definition: &Definition) -> Self {
        let states = &definition.states;
        let mut children = vec![Vec::new(); states.len()];
        (1..states.len()).for_each(|state| children[states[state].parent as usize].push(state));
        let mut tree = Self { nodes: vec![Node::default(); states.len()], ..Self::default() };
        let (mut walk, mut waiting) = (Vec::new(), vec![GROUP as usize]);
        while let Some(state) = waiting.pop() {
            let own = &states[state];
            let parent = tree.nodes[own.parent as usize];
            let timed = definition.transitions[own.transitions.clone()].iter().any(|transition| transition.after > 0);
            let remembers = own.history && !children[state].is_empty();
            tree.nodes[state] = Node {
                parent: own.parent,
                initial: own.initial,
                depth: parent.depth + u32::from(state != GROUP as usize),
                timer: timed.then_some(parent.timers_in_use),
                timers_in_use: parent.timers_in_use + u32::from(timed),
                history: remembers.then_some(tree.history_count as u32),
                record: parent.history.map_or(parent.record, |slot| Record {
                    owner: own.parent,
                    depth: parent.depth,
                    slot,
                    child: state as u32,
                }),
                stop: state as u32,
                first: walk.len() as u32,
                end: walk.len() as u32 + 1,
            };
            tree.depth = tree.depth.max(tree.nodes[state].depth);
            tree.history_count += usize::from(remembers);
            tree.timer_count = tree.timer_count.max(tree.nodes[state].timers_in_use as usize);
            walk.push(state);
            waiting.extend(children[state].iter().rev());
        }
        for &state in walk.iter().rev() {
            let node = tree.nodes[state];
            if node.history.is_none() && node.initial != 0 {
                tree.nodes[state].stop = tree.node(node.initial).stop;
            }
            let parent = &mut tree.nodes[node.parent as usize];
            parent.end = parent.end.max(node.end);
        }
        tree
    }

    #[inline]
    pub fn node(&self, state: u32) -> &Node {
        &self.nodes[state as usize]
    }

    /// Whether `inner` is `outer` or a descendant of it.
    pub fn contains(&self, outer: u32, inner: u32) -> bool {
        (self.node(outer).first..self.node(outer).end).contains(&self.node(inner).first)
    }

    /// The state and its ancestors, innermost first, without the group.
    pub fn lineage(&self, state: u32) -> impl Iterator<Item = u32> + Clone {
        std::iter::successors(Some(state), |&state| Some(self.node(state).parent)).take_while(|&state| state != GROUP)
    }

    /// The innermost state that is active in both `a` and `b`, which may be the group.
    pub fn shared_ancestor(&self, a: u32, b: u32) -> u32 {
        self.lineage(a).find(|&ancestor| self.contains(ancestor, b)).unwrap_or(GROUP)
    }

    /// Records the child of each state with `history` that is left on the way from `from` up to `kept`.
    #[inline]
    pub fn leave(&self, from: u32, kept: u32, mut remember: impl FnMut(usize, u32)) {
        let mut record = self.node(from).record;
        while record.depth > self.node(kept).depth {
            remember(record.slot as usize, record.child);
            record = self.node(record.owner).record;
        }
    }

    /// The state that an agent ends up in when it enters `state`.
    #[inline]
    pub fn enter(&self, state: u32, remembered: impl Fn(usize) -> u32) -> u32 {
        let mut state = self.node(state).stop;
        while let Some(slot) = self.node(state).history {
            match self.child_to_enter(state, remembered(slot as usize)) {
                0 => break,
                child => state = self.node(child).stop,
            }
        }
        state
    }

    /// The child that a state with `history` goes on to, or 0. A remembered value that is no child counts as none.
    #[inline(always)]
    pub fn child_to_enter(&self, state: u32, remembered: u32) -> u32 {
        let remembered = select_unpredictable((remembered as usize) < self.nodes.len(), remembered, GROUP);
        select_unpredictable(self.node(remembered).parent == state, remembered, self.node(state).initial)
    }
}

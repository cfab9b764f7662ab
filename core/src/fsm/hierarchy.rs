//! The tree of states, and where each keeps its timer and history.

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
    /// The depth of its nearest proper ancestor with `history`, or 0.
    pub remembered_at: u32,
    /// Where entering it ends, unless a state on the way has `history`.
    pub landing: Option<u32>,
    /// It and its descendants are `first..end` in a depth-first walk.
    first: u32,
    end: u32,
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
                remembered_at: if parent.history.is_some() { parent.depth } else { parent.remembered_at },
                landing: None,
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
            let onward = if node.initial == 0 { Some(state as u32) } else { tree.node(node.initial).landing };
            tree.nodes[state].landing = onward.filter(|_| node.history.is_none());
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
        let kept_depth = self.node(kept).depth;
        let mut child = from;
        while self.node(child).remembered_at > kept_depth {
            let parent = self.node(child).parent;
            if let Some(slot) = self.node(parent).history {
                remember(slot as usize, child);
            }
            child = parent;
        }
    }

    /// Where entering `state` ends. A remembered value that is no child counts as none.
    #[inline]
    pub fn enter(&self, mut state: u32, remembered: impl Fn(usize) -> u32) -> u32 {
        loop {
            let node = self.node(state);
            if let Some(landing) = node.landing {
                return landing;
            }
            let last = node.history.map_or(0, |slot| remembered(slot as usize));
            let is_child = self.nodes.get(last as usize).is_some_and(|child| child.parent == state);
            match if is_child { last } else { node.initial } {
                0 => return state,
                child => state = child,
            }
        }
    }
}

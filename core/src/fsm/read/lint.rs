//! Checks of a machine as a whole.

use super::faults::{Anchor, Faults};
use super::parse::Locations;
use crate::fsm::definition::{Definition, GROUP};
use crate::fsm::hierarchy::Hierarchy;
use crate::fsm::limits::{MOST_BAKED_TERMS, MOST_LEVELS};

fn name(definition: &Definition, state: u32) -> &str {
    definition.state_names.get(state.wrapping_sub(1)).unwrap_or_default()
}

impl<'a> Locations<'a> {
    fn field(&self, state: u32, key: &str) -> Anchor<'a> {
        let state = self.states[state as usize];
        state.get(key).map_or(Anchor::Key(state), Anchor::Value)
    }
}

/// Checks that the states form a tree of a size that can be baked. `None` if they do not.
pub(super) fn check_shape(definition: &Definition, sites: &Locations<'_>, faults: &mut Faults) -> Option<()> {
    for (id, state) in (0..).zip(&definition.states) {
        if state.initial != 0 && definition.states[state.initial as usize].parent != id {
            let (child, parent) = (name(definition, state.initial), name(definition, id));
            let message = format!("the initial state `{child}` is no child of `{parent}`; give it that `parent`");
            faults.error("initial-not-child", sites.field(id, "initial"), message);
        }
    }
    let own_terms = |state: u32| -> usize {
        let own = &definition.transitions[definition.states[state as usize].transitions.clone()];
        own.iter().map(|it| 1 + usize::from(it.when != 0) + it.conditions.len() + it.influences.len()).sum()
    };
    // Each state's depth and terms, its ancestors' included.
    let mut measures = vec![None; definition.states.len()];
    measures[GROUP as usize] = Some((0, own_terms(GROUP)));
    let mut total: usize = 0;
    for state in parents_first(definition, sites, faults)? {
        let (depth, terms) = measures[definition.states[state as usize].parent as usize]?;
        if depth == MOST_LEVELS {
            faults.error("limit", sites.field(state, "parent"), format!("states nest at most {MOST_LEVELS} deep"));
            return None;
        }
        let terms = terms + own_terms(state);
        measures[state as usize] = Some((depth + 1, terms));
        total = total.saturating_add(terms);
    }
    if total > MOST_BAKED_TERMS {
        let message = format!(
            "a machine has at most {MOST_BAKED_TERMS} transitions, conditions and influences, each counted once \
             for every state that it applies in, and this one has {total}"
        );
        faults.error("limit", Anchor::Key(sites.states[0]), message);
        return None;
    }
    Some(())
}

/// The states, each after its parent. `None` if parents form a cycle.
fn parents_first(definition: &Definition, sites: &Locations<'_>, faults: &mut Faults) -> Option<Vec<u32>> {
    const MOST_NAMED: usize = 8;
    let (mut order, mut acyclic) = (Vec::new(), true);
    let mut met = vec![false; definition.states.len()];
    met[GROUP as usize] = true;
    for mut state in 1..met.len() as u32 {
        let start = order.len();
        while !std::mem::replace(&mut met[state as usize], true) {
            order.push(state);
            state = definition.states[state as usize].parent;
        }
        if let Some(first) = order[start..].iter().position(|&earlier| earlier == state) {
            let cycle = &order[start + first..];
            let mut names: Vec<_> = cycle.iter().take(MOST_NAMED).map(|&state| name(definition, state)).collect();
            names.extend((cycle.len() > MOST_NAMED).then_some("...").into_iter().chain([names[0]]));
            let message = format!("the parents form a cycle: {}", names.join(" -> "));
            faults.error("parent-cycle", sites.field(state, "parent"), message);
            acyclic = false;
        }
        order[start..].reverse();
    }
    acyclic.then_some(order)
}

pub(super) fn warn_of_idle_exit_values(
    definition: &Definition,
    tree: &Hierarchy,
    sites: &Locations<'_>,
    faults: &mut Faults,
) {
    for &(index, value) in &sites.exit_values {
        let transition = &definition.transitions[index];
        let (source, target) = (transition.source, transition.target);
        let cause = if transition.reenter {
            "a transition with `reenter` never holds".to_owned()
        } else if tree.contains(source, target) || tree.contains(target, source) {
            continue;
        } else {
            let (source, target) = (name(definition, source), name(definition, target));
            format!(
                "`{target}` is never active together with `{source}`; declare the transition on the machine or a shared parent"
            )
        };
        faults.warning("idle-exit-value", Anchor::Key(value), format!("this `exitValue` can never apply: {cause}"));
    }
}

/// With `runToCompletion`, warns of a transition that changes nothing that it depends on, and so would be taken for
/// ever.
pub(super) fn warn_of_endless_reentry(
    definition: &Definition,
    tree: &Hierarchy,
    sites: &Locations<'_>,
    faults: &mut Faults,
) {
    for (transition, &site) in definition.transitions.iter().zip(&sites.transitions) {
        let (source, target) = (transition.source, transition.target);
        let stays_in_source = tree.contains(source, target) && (transition.after == 0 || source != target);
        if definition.runs_to_completion && transition.reenter && transition.event == 0 && stays_in_source {
            let message = "with `runToCompletion`, this `reenter` is taken again at once; give it an `event`, or an \
                           `after` in the state that it enters";
            faults.warning("endless-reenter", Anchor::Value(site), message.to_owned());
        }
    }
}

pub(super) fn warn_of_unreachable_states(
    definition: &Definition,
    tree: &Hierarchy,
    sites: &Locations<'_>,
    faults: &mut Faults,
) {
    let mut entered = vec![false; definition.states.len()];
    let mut active = entered.clone();
    let mut waiting = vec![definition.default_state];
    while let Some(target) = waiting.pop() {
        if std::mem::replace(&mut entered[target as usize], true) {
            continue;
        }
        waiting.extend(Some(tree.node(target).initial).filter(|&initial| initial != 0));
        for state in tree.lineage(target).chain([GROUP]) {
            if std::mem::replace(&mut active[state as usize], true) {
                break;
            }
            let own = &definition.transitions[definition.states[state as usize].transitions.clone()];
            let taken = own.iter().filter(|transition| transition.reenter || !tree.contains(transition.target, state));
            waiting.extend(taken.map(|transition| transition.target));
            // History can enter a state that was only passed through.
            waiting.extend(tree.node(tree.node(state).parent).history.map(|_| state));
        }
    }
    for (state, &site) in (0..).zip(&sites.states).filter(|&(state, _)| !active[state as usize]) {
        let message = format!("no transition from the default state reaches `{}`", name(definition, state));
        faults.warning("unreachable-state", Anchor::Key(site), message);
    }
}

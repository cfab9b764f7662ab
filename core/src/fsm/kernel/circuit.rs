//! A small machine compiled to a Boolean circuit over bit *planes*, each of which has one bit for every agent.

use super::guard::{Input, index_in};
use crate::fsm::agents::mask_position;
use crate::fsm::candidates::{Candidate, Candidates};
use crate::fsm::definition::{ConditionList, Definition, Operator, Transition};
use crate::fsm::hierarchy::Hierarchy;

/// Every agent runs every test, so with more planes than this the other kernels are faster.
pub(super) const MOST_PLANES: usize = 40;
const MOST_RULES: usize = 96;
/// Each state counts as at least one rule, which bounds the bits of a state's id.
pub(super) const MOST_STATE_BITS: usize = MOST_RULES.ilog2() as usize + 1;
/// A choice is 0, or one more than an index of [`Circuit::outcomes`].
pub(super) const MOST_CHOICE_BITS: usize = MOST_RULES.ilog2() as usize + 1;

#[derive(Clone, Debug, Default)]
pub(super) struct Circuit {
    /// The first planes are the bits of the state's id.
    pub state_bits: usize,
    pub probes: Vec<Probe>,
    /// By state: its rules, best first.
    pub rules: Vec<Vec<Rule>>,
    /// Each candidate that can be taken, with the state in which it competes.
    pub outcomes: Vec<(u32, Candidate)>,
    pub choice_bits: usize,
}

/// The tests of one input, each with the plane that it fills.
#[derive(Clone, Debug)]
pub(super) struct Probe {
    pub input: Input,
    pub tests: Vec<(Test, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Test {
    Compare(Operator, f32),
    AtLeast(u32),
    Has(u32),
}

/// One candidate.
#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub target: u32,
    pub all: Vec<usize>,
    pub any: Vec<usize>,
    pub none: Vec<usize>,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Effect {
    /// It fills this plane, which is among the `none` of the rules that it vetoes.
    Hold(usize),
    Choose(usize),
}

/// What a plane holds.
#[derive(PartialEq)]
enum Plane {
    StateBit(usize),
    Test(Input, Test),
    /// A hold, by its index among the holds of the state that is being evaluated.
    Hold(usize),
}

impl Circuit {
    /// `None` if the machine has influences, or too many tests or candidates.
    pub fn new(definition: &Definition, tree: &Hierarchy, candidates: &Candidates) -> Option<Self> {
        let state_bits = definition.states.len().next_power_of_two().ilog2() as usize;
        let mut planes: Vec<Plane> = (0..state_bits).map(Plane::StateBit).collect();
        let mut circuit = Self { state_bits, ..Self::default() };
        let mut room = MOST_RULES;
        for state in 0..definition.states.len() as u32 {
            let competing = candidates.of(state);
            room = room.checked_sub(competing.len().max(1))?;
            let mut number = |candidate: &Candidate| {
                circuit.outcomes.push((state, *candidate));
                circuit.outcomes.len()
            };
            circuit.rules.push(rules(competing, definition, tree, &mut planes, &mut number)?);
        }
        circuit.choice_bits = (circuit.outcomes.len() + 1).next_power_of_two().ilog2() as usize;
        for (index, plane) in planes.iter().enumerate() {
            let Plane::Test(input, test) = *plane else { continue };
            match circuit.probes.iter_mut().find(|probe| probe.input == input) {
                Some(probe) => probe.tests.push((test, index)),
                None => circuit.probes.push(Probe { input, tests: vec![(test, index)] }),
            }
        }
        Some(circuit)
    }
}

fn rules(
    competing: &[Candidate],
    definition: &Definition,
    tree: &Hierarchy,
    planes: &mut Vec<Plane>,
    number: &mut dyn FnMut(&Candidate) -> usize,
) -> Option<Vec<Rule>> {
    let mut ranked: Vec<_> = competing.iter().enumerate().filter(|(_, one)| !one.base_score.is_nan()).collect();
    // Adding zero makes -0 tie with 0.
    ranked.sort_by(|(_, a), (_, b)| (b.base_score + 0.0).total_cmp(&(a.base_score + 0.0)).then(a.order.cmp(&b.order)));
    let (mut rules, mut holds) = (Vec::new(), Vec::new());
    for (index, candidate) in ranked {
        let effect = if candidate.holds {
            let plane = index_in(planes, Plane::Hold(holds.len()), MOST_PLANES)?;
            holds.push((index, plane));
            Effect::Hold(plane)
        } else {
            Effect::Choose(number(candidate))
        };
        let mut rule = Rule::new(&definition.transitions[candidate.transition as usize], effect, tree, planes)?;
        if !candidate.holds {
            // A hold comes after exactly the candidates that would leave its target.
            rule.none.extend(holds.iter().filter(|&&(hold, _)| hold > index).map(|&(_, plane)| plane));
        }
        rules.push(rule);
    }
    Some(rules)
}

impl Rule {
    fn new(transition: &Transition, effect: Effect, tree: &Hierarchy, planes: &mut Vec<Plane>) -> Option<Self> {
        transition.influences.is_empty().then_some(())?;
        let mut rule = Self { target: transition.target, all: Vec::new(), any: Vec::new(), none: Vec::new(), effect };
        let mut plane = |input, test| index_in(planes, Plane::Test(input, test), MOST_PLANES);
        if let Some(timer) = tree.node(transition.source).timer.filter(|_| transition.after > 0) {
            rule.all.push(plane(Input::Timer(timer), Test::AtLeast(transition.after))?);
        }
        if transition.event != 0 {
            let (word, bit) = mask_position(transition.event);
            rule.all.push(plane(Input::Events(word as u32), Test::Has(bit))?);
        }
        for condition in &transition.conditions {
            let test = Test::Compare(condition.operator, condition.threshold(matches!(effect, Effect::Hold(_))));
            let list = match condition.list {
                ConditionList::All => &mut rule.all,
                ConditionList::Any => &mut rule.any,
                ConditionList::None => &mut rule.none,
            };
            index_in(list, plane(Input::Signal(condition.signal - 1), test)?, MOST_PLANES)?;
        }
        Some(rule)
    }
}

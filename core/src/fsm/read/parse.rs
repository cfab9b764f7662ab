//! Reads the keys of a `StateGroup`, and turns names into ids.

use foldhash::HashMap;

use super::faults::{Anchor, Faults, entries, is_name};
use crate::base::Severity;
use crate::base::names::{is_slip, same};
use crate::fsm::definition::{
    Condition, ConditionList, Definition, GROUP, Influence, Operator, StateDefinition, Transition,
};
use crate::fsm::limits::{LONGEST_AFTER, MOST_EVENTS, MOST_SIGNALS, MOST_STATES, MOST_TRANSITIONS};
use crate::fsm::{Formula, Number};
use crate::knowledge::{Kind, Value};

const RENAMED_FROM: &str = "$renamedFrom";
/// The keys of a state that Keel reads. Any other is the game's own.
pub(in crate::fsm) const STATE_KEYS: [&str; 5] = ["parent", "initial", "history", "transitions", RENAMED_FROM];
/// Keys of a machine or a transition that, in a state, can only have been put at the wrong level.
const MISPLACED_KEYS: [&str; 5] = ["states", "defaultState", "initialState", "targetState", "conditions"];
const TIER_SCALE: f64 = 10_000.0;
const DEPTH_PENALTY: f64 = 1000.0;

/// The values that later checks point at.
pub(super) struct Locations<'a> {
    /// The group, and then each declared state, by id.
    pub states: Vec<Value<'a>>,
    /// Each transition.
    pub transitions: Vec<Value<'a>>,
    /// Each `exitValue`, with the index of its transition.
    pub exit_values: Vec<(usize, Value<'a>)>,
}

struct Parser<'a, 'f> {
    definition: Definition,
    sites: Locations<'a>,
    formula_ids: HashMap<&'a str, u32>,
    faults: &'f mut Faults,
}

/// `None` if the machine is too broken, or too large, to be checked further.
pub(super) fn parse<'a>(name: &str, group: Value<'a>, faults: &mut Faults) -> Option<(Definition, Locations<'a>)> {
    let keys = [
        "defaultState",
        "states",
        "transitions",
        "groupId",
        "priorityTier",
        "tierScale",
        "depthPenalty",
        "runToCompletion",
    ];
    let [default_state, states, transitions, group_id, tier, tier_scale, depth_penalty, run_to_completion] =
        faults.fields(group, "a state machine", keys, 2)?;
    let definition = Definition {
        name: name.to_owned(),
        group_id: faults.name(unless_empty(group_id)).unwrap_or(name).to_owned(),
        tier_score: faults.number(tier).unwrap_or(0.0) * faults.number(tier_scale).unwrap_or(TIER_SCALE),
        depth_penalty: faults.number(depth_penalty).unwrap_or(DEPTH_PENALTY) as f32,
        runs_to_completion: faults.flag(run_to_completion),
        ..Definition::default()
    };
    let sites = Locations { states: vec![group], transitions: Vec::new(), exit_values: Vec::new() };
    let mut parser = Parser { definition, sites, formula_ids: HashMap::default(), faults };
    parser.declare_states(states?)?;
    parser.definition.default_state = parser.declared_state(default_state, "the default state");
    parser.definition.states[GROUP as usize].transitions = parser.transitions(GROUP, transitions);
    (1..parser.sites.states.len()).for_each(|state| parser.state(state));
    parser.check_counts()?;
    Some((parser.definition, parser.sites))
}

/// Tools that write every key give an unset name as empty text.
fn unless_empty(value: Option<Value<'_>>) -> Option<Value<'_>> {
    value.filter(|value| value.as_text() != Some(""))
}

/// Whether a key of a state is the game's own, rather than a misspelling of one of Keel's.
fn is_own_key(value: Value<'_>) -> bool {
    let (key, is_transition) = (value.key(), |item: Value<'_>| item.get("targetState").is_some());
    !key.starts_with('$')
        && !is_transition(value)
        && !value.items().any(is_transition)
        && !STATE_KEYS.iter().any(|known| is_slip(key, known) || same(key, known.trim_start_matches('$')))
        && !MISPLACED_KEYS.iter().any(|known| same(key, known))
}

impl<'a> Parser<'a, '_> {
    fn declare_states(&mut self, states: Value<'a>) -> Option<()> {
        self.faults.expect(states, (states.kind() == Kind::Object).then_some(()), "an object of states by name")?;
        for (name, state) in entries(states) {
            if !is_name(name) {
                self.faults.error("wrong-type", Anchor::Key(state), format!("{name:?} cannot be the name of a state"));
            } else if self.definition.state_names.intern(name).1 {
                self.sites.states.push(state);
                self.former_names(state);
            }
        }
        self.definition.states.resize(self.sites.states.len(), StateDefinition::default());
        self.check_counts()
    }

    /// Reads the `$renamedFrom` of the state that was declared last.
    fn former_names(&mut self, state: Value<'a>) {
        let (Some(given), id) = (state.get(RENAMED_FROM), self.definition.state_names.len() as u32) else { return };
        for value in if given.kind() == Kind::List { given.items().collect() } else { vec![given] } {
            let Some(name) = self.faults.name(Some(value)) else { continue };
            let (index, is_new) = self.definition.former_state_names.intern(name);
            if is_new {
                self.definition.renamed_states.push(id);
            } else if self.definition.renamed_states[index as usize] != id {
                let message = format!("two states are renamed from `{name}`; saves will find the first");
                self.faults.warning("duplicate-rename", Anchor::Value(value), message);
            }
        }
    }

    fn check_counts(&mut self) -> Option<()> {
        let counts = [
            ("states", self.definition.state_names.len(), MOST_STATES),
            ("transitions", self.definition.transitions.len(), MOST_TRANSITIONS),
            ("signals", self.definition.signal_names.len(), MOST_SIGNALS),
            ("signals and formulas", self.definition.signal_names.len() + self.definition.formulas.len(), MOST_SIGNALS),
            ("events", self.definition.event_names.len(), MOST_EVENTS),
        ];
        let Some((what, count, most)) = counts.into_iter().find(|(_, count, most)| count > most) else {
            return Some(());
        };
        let message = format!("a machine has at most {most} {what}, and this one has {count}");
        self.faults.error("limit", Anchor::Key(self.sites.states[0]), message);
        None
    }

    /// The id of a state that `states` must declare, or 0.
    fn declared_state(&mut self, value: Option<Value<'a>>, role: &str) -> u32 {
        let (Some(value), Some(name)) = (value, self.faults.name(value)) else { return 0 };
        let (names, declared) = (&self.definition.state_names, self.sites.states.len() - 1);
        self.definition.state_or_renamed(name).filter(|&id| id as usize <= declared).unwrap_or_else(|| {
            let message = format!("{role} `{name}` is not in `states`");
            self.faults.misnamed(
                (Severity::Error, "unknown-state"),
                Anchor::Value(value),
                message,
                names.iter().take(declared),
            );
            0
        })
    }

    fn target(&mut self, value: Option<Value<'a>>) -> Option<u32> {
        let name = self.faults.name(value)?;
        if let Some(known) = self.definition.state_or_renamed(name) {
            return Some(known);
        }
        let index = self.definition.state_names.intern(name).0;
        self.definition.states.push(StateDefinition::default());
        let declared = self.definition.state_names.iter().take(self.sites.states.len() - 1);
        let message = format!("the target `{name}` is not in `states`, so it becomes an empty state");
        self.faults.misnamed((Severity::Warning, "undeclared-state"), Anchor::Value(value?), message, declared);
        Some(index + 1)
    }

    fn signal(&mut self, value: Option<Value<'a>>) -> Option<u32> {
        self.faults.name(value).map(|name| self.definition.signal_names.intern(name).0 + 1)
    }

    fn state(&mut self, state: usize) {
        if let Some([parent, initial, history, transitions, _]) =
            self.faults.fields_among(self.sites.states[state], "a state", STATE_KEYS, 0, is_own_key)
        {
            self.definition.states[state] = StateDefinition {
                parent: self.declared_state(unless_empty(parent), "the parent"),
                initial: self.declared_state(unless_empty(initial), "the initial state"),
                history: self.faults.flag(history),
                transitions: self.transitions(state as u32, transitions),
            };
        }
    }

    fn transitions(&mut self, source: u32, list: Option<Value<'a>>) -> std::ops::Range<usize> {
        let first = self.definition.transitions.len();
        for value in self.faults.list(list) {
            let transition = self.transition(source, value);
            self.sites.transitions.extend(transition.as_ref().map(|_| value));
            self.definition.transitions.extend(transition);
        }
        first..self.definition.transitions.len()
    }

    fn transition(&mut self, source: u32, value: Value<'a>) -> Option<Transition> {
        let keys = ["targetState", "priority", "conditions", "influences", "after", "event", "reenter", "when"];
        let [target, priority, conditions, influences, after, event, reenter, when] =
            self.faults.fields(value, "a transition", keys, 1)?;
        let event = self.faults.name(unless_empty(event));
        Some(Transition {
            source,
            target: self.target(target).unwrap_or(0),
            priority: self.faults.number(priority).unwrap_or(0.0) as f32,
            conditions: conditions.and_then(|conditions| self.conditions(conditions)).unwrap_or_default(),
            influences: self.faults.list(influences).filter_map(|influence| self.influence(influence)).collect(),
            after: after.and_then(|after| self.after(after)).unwrap_or(0),
            event: event.map_or(0, |name| self.definition.event_names.intern(name).0 + 1),
            when: unless_empty(when).and_then(|when| self.formula(when)).unwrap_or(0),
            reenter: self.faults.flag(reenter),
        })
    }

    fn formula(&mut self, value: Value<'a>) -> Option<u32> {
        let text = value.as_text().filter(|text| text.contains(|it: char| !it.is_whitespace() && !it.is_control()));
        let (text, formulas) = (self.faults.expect(value, text, "a formula in text")?, &mut self.definition.formulas);
        Some(*self.formula_ids.entry(text).or_insert_with(|| {
            // Finding a place takes time, and a machine past the limit is refused anyway.
            let place = if formulas.len() < MOST_SIGNALS { value.place() } else { Default::default() };
            formulas.push(Formula { text: text.to_owned(), place });
            formulas.len() as u32
        }))
    }

    fn after(&mut self, value: Value<'a>) -> Option<u32> {
        let units = value.as_int().and_then(|units| u32::try_from(units).ok()).filter(|&units| units <= LONGEST_AFTER);
        self.faults.expect(value, units, &format!("a whole number from 0 to {LONGEST_AFTER}"))
    }

    fn conditions(&mut self, value: Value<'a>) -> Option<Vec<Condition>> {
        let lists = [ConditionList::All, ConditionList::Any, ConditionList::None];
        let values = self.faults.fields(value, "a set of conditions", lists.map(ConditionList::key), 0)?;
        let mut conditions = Vec::new();
        for (list, items) in lists.into_iter().zip(values) {
            conditions.extend(self.faults.list(items).filter_map(|item| self.condition(list, item)));
        }
        Some(conditions)
    }

    fn condition(&mut self, list: ConditionList, value: Value<'a>) -> Option<Condition> {
        let [signal, operator, value, exit] =
            self.faults.fields(value, "a condition", ["signal", "op", "value", "exitValue"], 3)?;
        self.sites.exit_values.extend(exit.map(|exit| (self.definition.transitions.len(), exit)));
        let (signal, operator) = (self.signal(signal), operator.and_then(|operator| self.operator(operator)));
        let written = [value, exit.or(value)].map(|number| number.and_then(Number::written).unwrap_or(Number::Int(0)));
        let [value, exit_value] = [value, exit].map(|number| self.faults.number(number).map(|number| number as f32));
        Some(Condition { list, signal: signal?, operator: operator?, value: value?, exit_value, written })
    }

    fn operator(&mut self, value: Value<'a>) -> Option<Operator> {
        let known = Operator::SPELLINGS.iter().find(|known| Some(known.0) == value.as_text().map(str::trim));
        if known.is_none() {
            let choices = Operator::SPELLINGS.map(|known| known.0).join(" ");
            let message = format!("{} is no operator; the operators are {choices}", value.describe());
            self.faults.error("unknown-operator", Anchor::Value(value), message);
        }
        known.map(|known| known.1)
    }

    fn influence(&mut self, value: Value<'a>) -> Option<Influence> {
        let [signal, weight] = self.faults.fields(value, "an influence", ["signal", "weight"], 2)?;
        let (signal, weight) = (self.signal(signal), self.faults.number(weight));
        Some(Influence { signal: signal?, weight: weight? as f32 })
    }
}

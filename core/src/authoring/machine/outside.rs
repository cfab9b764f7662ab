//! The part of a machine that is written elsewhere: in a parent being, or in another file.

use super::find::ASPECT;
use super::states::State;
use crate::base::names::same;
use crate::knowledge::{Kind, Knowledge, Value};

#[derive(Debug, Default)]
pub struct Outside {
    pub states: Vec<State>,
    pub default_state: Option<String>,
    /// The states, or none for the machine, whose transitions are listed elsewhere.
    sources: Vec<Option<String>>,
}

impl Outside {
    pub fn new(knowledge: &Knowledge, being: &str, file: &str) -> Self {
        let group = knowledge.require_being(being).ok().and_then(|being| knowledge.aspect(being, ASPECT));
        let Some(group) = group else { return Self::default() };
        let is_outside = |value: &Value<'_>| {
            let is_ours =
                |origin: &crate::knowledge::Origin<'_>| origin.place.file == file && same(origin.being, being);
            value.kind() != Kind::Null && !value.steps().iter().all(|step| is_ours(&step.origin))
        };
        let name = |object: Value<'_>, key| {
            object.get(key).filter(is_outside)?.as_text().filter(|name| !name.is_empty()).map(str::to_owned)
        };
        let lists = |object: Value<'_>| object.get("transitions").as_ref().is_some_and(is_outside);
        let mut outside = Self { default_state: name(group, "defaultState"), ..Self::default() };
        outside.sources.extend(lists(group).then_some(None));
        for (key, state) in group.get("states").into_iter().flat_map(Value::entries).filter(|it| is_outside(&it.1)) {
            outside.sources.extend(lists(state).then(|| Some(key.to_owned())));
            outside.states.push(State {
                name: key.to_owned(),
                parent: name(state, "parent"),
                initial: name(state, "initial"),
                history: state.get("history").filter(is_outside).and_then(Value::as_bool) == Some(true),
                is_shared: true,
            });
        }
        outside
    }

    pub fn has_transitions(&self, source: Option<&str>) -> bool {
        self.sources.iter().any(|known| match (known, source) {
            (Some(known), Some(source)) => same(known, source),
            (known, source) => known.is_none() && source.is_none(),
        })
    }
}

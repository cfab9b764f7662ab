//! `when` formulas outside of rules.

use std::sync::Arc;

use keel_core::base::Diagnostics;
use keel_core::fsm::{Agents, Population, WordsMut};

use crate::{bake, knowledge_of, population_of, state_names, write_signal};

const EATER: &str = r#"{"defaultState": "Idle", "states": {
    "Idle": {"transitions": [{"targetState": "Eat", "when": "name == \"<b>\"\n  or hungry",
        "conditions": {"all": [{"signal": "Food", "op": ">", "value": 0}]}}]},
    "Eat": {"transitions": [{"targetState": "Idle", "when": "full"}, {"targetState": "Idle", "when": "full"}]}}}"#;
const LINE: &str = r#"name == "<b>" or hungry"#;

#[test]
fn each_distinct_formula_is_listed_with_its_place() {
    let machine = bake(EATER);
    let listed: Vec<_> = machine.formulas().iter().map(|it| (it.line(), it.place.line)).collect();
    assert_eq!(listed, [(LINE.to_owned(), 2), ("full".to_owned(), 4)]);
    assert!(machine.signals().eq(["Food"]));
    let label = "s1 --> s2 : when name #61;#61; #34;#60;b#62;#34; or hungry, Food > 0\n";
    assert!(machine.to_mermaid().contains(label), "{}", machine.to_mermaid());
    assert_eq!(machine.with_formulas_as_signals().to_mermaid(), machine.to_mermaid());
}

#[test]
fn nothing_steps_a_formula_that_it_cannot_compute() {
    let (machine, mut state) = (Arc::new(bake(EATER)), [0]);
    let agents = Agents { count: 1, states: WordsMut::new(&mut state, 1), ..Agents::default() };
    let mut plain = population_of(&[("M", r#"{"defaultState": "Idle", "states": {"Idle": {}}}"#)], 1);
    for refused in [
        Population::new([machine.clone()]).map(drop),
        machine.step(&agents, 1, None),
        machine.explain(&agents, 0, 1).map(drop),
        plain.reload(&knowledge_of(&[("M", EATER)]), &mut Diagnostics::default()).map(drop),
    ] {
        let message = refused.unwrap_err().to_string();
        assert!(message.contains(LINE) && message.contains(":2:") && message.contains("only rules"), "{message}");
    }
    assert_eq!(plain.step(1), Ok(()));
}

#[test]
fn a_tool_gives_formulas_as_signals() {
    let mut crowd = Population::new([Arc::new(bake(EATER).with_formulas_as_signals())]).unwrap();
    crowd.spawn(4).unwrap();
    write_signal(&mut crowd, LINE, &[0.0, 1.0, 0.0, 1.0]);
    write_signal(&mut crowd, "Food", &[0.0, 0.0, 1.0, 1.0]);
    assert!(
        crowd
            .explain(0, 3, 1)
            .unwrap()
            .to_string()
            .ends_with(&format!("when {LINE}: false\n      all: Food (1) > 0 is true"))
    );
    crowd.step(1).unwrap();
    assert_eq!(state_names(&crowd, 0), ["Idle", "Idle", "Idle", "Eat"]);
}

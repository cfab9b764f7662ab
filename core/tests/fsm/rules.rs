//! The rules by example, the explanation's text and the diagram.

use keel_core::fsm::Population;

use crate::{bake, population_of, state_names, write_signal};

/// The state after each step of one agent. A step is an event, or else a value for the signal `X`.
fn play(group: &str, steps: &str) -> String {
    let mut agent = population_of(&[("M", group)], 1);
    let step = |input: &str| {
        feed(&mut agent, input);
        agent.step(1).unwrap();
        state_names(&agent, 0)[0].to_owned()
    };
    steps.split(' ').map(step).collect::<Vec<_>>().join(" ")
}

fn feed(agent: &mut Population, input: &str) {
    match input.parse() {
        Ok(value) => write_signal(agent, "X", &[value]),
        Err(_) if input == "-" => {}
        Err(_) => input.split('+').for_each(|event| agent.send_event(agent.find_event(event).unwrap(), None).unwrap()),
    }
}

fn when(list: &str, operator: &str, value: f32) -> String {
    format!(r#""conditions": {{"{list}": [{{"signal": "X", "op": "{operator}", "value": {value}}}]}}"#)
}

#[test]
fn no_comparison_with_nan_is_true_so_none_passes() {
    for operator in ["<", "<=", ">", ">=", "==", "=", "!=", "<>"] {
        let machine = |list| {
            let conditions = when(list, operator, 1.0);
            format!(
                r#"{{"defaultState": "A", "states": {{"A": {{}}, "B": {{}}}}, "transitions": [{{"targetState": "B", {conditions}}}]}}"#
            )
        };
        assert_eq!(["all", "any", "none"].map(|list| play(&machine(list), "NaN")), ["A", "A", "B"]);
    }
}

#[test]
fn ties_go_to_the_group_then_the_nearer_state_then_the_file() {
    let machine = r#"{"defaultState": "Child", "transitions": [{"targetState": "ByGroup", "event": "g"}], "states": {
        "Parent": {"transitions": [{"targetState": "ByParent", "event": "p", "priority": 1000}]},
        "Child": {"parent": "Parent", "transitions": [{"targetState": "First", "event": "a"}, {"targetState": "Second", "event": "b"}]}}}"#;
    assert_eq!(
        ["p+b+a+g", "p+b+a", "p+b", "p"].map(|events| play(machine, events)),
        ["ByGroup", "First", "Second", "ByParent"]
    );
}

#[test]
fn a_hold_vetoes_only_lower_ranked_moves_that_leave_its_target() {
    let machine = r#"{"defaultState": "Near", "transitions": [
        {"targetState": "Dead", "priority": 9, "event": "die"},
        {"targetState": "Fight", "priority": 5, "conditions": {"all": [{"signal": "X", "op": "<", "value": 8, "exitValue": 12}]}},
        {"targetState": "Calm", "priority": 1}],
      "states": {"Fight": {"initial": "Near"}, "Near": {"parent": "Fight", "transitions": [{"targetState": "Hit", "event": "swing"}]},
        "Hit": {"parent": "Fight"}, "Calm": {}, "Dead": {}}}"#;
    assert_eq!(play(machine, "11 swing 12 11 7 die"), "Near Hit Calm Calm Near Dead");
}

#[test]
fn a_parents_timer_runs_on_while_its_children_change_and_reenter_restarts_it() {
    let machine = r#"{"defaultState": "Shift", "states": {"Home": {},
        "Shift": {"initial": "A", "transitions": [{"targetState": "Home", "after": 3, "priority": 2000},
                                                  {"targetState": "Shift", "event": "coffee", "reenter": true, "priority": 3000}]},
        "A": {"parent": "Shift", "transitions": [{"targetState": "B", "after": 1}]},
        "B": {"parent": "Shift", "transitions": [{"targetState": "A", "after": 1}]}}}"#;
    assert_eq!([play(machine, "- - -"), play(machine, "- - coffee - - -")], ["B A Home", "B A A B A Home"]);
}

#[test]
fn an_event_lapses_and_a_parent_without_a_child_to_enter_is_rested_in() {
    let machine = r#"{"defaultState": "Out", "states": {
        "Out": {"transitions": [{"targetState": "In", "event": "in"}]},
        "In": {"history": true, "transitions": [{"targetState": "Deep", "event": "down"}, {"targetState": "Out", "event": "out"}]},
        "Deep": {"parent": "In"}}}"#;
    assert_eq!(play(machine, "in+down - down out in"), "In In Deep Out Deep");
}

#[test]
fn the_tier_is_added_only_to_the_reported_score() {
    let machine = r#"{"defaultState": "A", "priorityTier": 3, "tierScale": 1e9, "states": {"A": {}, "B": {}, "C": {}},
        "transitions": [{"targetState": "B", "priority": 1}, {"targetState": "C", "priority": 1.5}]}"#;
    let mut agent = population_of(&[("M", machine)], 1);
    agent.step(1).unwrap();
    assert!(agent.changes(0).unwrap().map(|change| (change.to, change.score)).eq([(3, 3_000_000_001.5)]));
}

#[test]
fn an_explanation_tells_each_fate() {
    let machine = r#"{"defaultState": "A", "states": {"A": {"transitions": [
        {"targetState": "B", "priority": 0.1}, {"targetState": "C"},
        {"targetState": "C", "event": "Go", "after": 2},
        {"targetState": "C", "influences": [{"signal": "X", "weight": 0}], "conditions": {"any": [{"signal": "X", "op": ">", "value": 1}]}}]}}}"#;
    let mut agent = population_of(&[("M", machine)], 1);
    feed(&mut agent, "inf");
    let wanted = "in A
  #1 A -> B, score 0.1: taken
  #2 A -> C, score 0: outranked by #1
  #3 A -> C, score 0: does not pass
      event Go: not sent
      after 2: waited 1
  #4 A -> C, score NaN: a NaN score never wins
      any: X (inf) > 1 is true
      influence: X (inf) * 0 adds NaN";
    assert_eq!(agent.explain(0, 1, 1).unwrap().to_string(), wanted);
    agent.step(1).unwrap();
    assert_eq!(agent.explain(0, 1, 1).unwrap().to_string(), "in B, which has no transitions");
}

#[test]
fn names_in_a_diagram_stay_text() {
    let machine = r#"{"defaultState": "a\" as x; }<b>%%", "states": {"a\" as x; }<b>%%": {"transitions": [
        {"targetState": "direction LR", "event": "_x_:y", "conditions": {"none": [{"signal": "hit_points --> z", "op": "<>", "value": 1}]}}]}}}"#;
    let wanted = r##"stateDiagram-v2
    state "a#34; as x#59; #125;#60;b#62;#37;#37;" as s1
    state "direction#32;LR" as s2
    [*] --> s1
    s1 --> s2 : on #95;x#95;#58;y, not (hit_points #45;#45;#62; z != 1)
"##;
    assert_eq!(bake(machine).to_mermaid(), wanted);
}

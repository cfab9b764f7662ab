//! Ids, diagnostics and limits.

use keel_core::base::{Diagnostics, ErrorKind, Severity};
use keel_core::fsm::limits::*;
use keel_core::fsm::{Machine, check_machines};
use keel_core::knowledge::Pipeline;

use crate::{bake, knowledge_of};

/// Each diagnostic's code and text, which the checker and the baker must agree on.
fn faults(group: &str) -> Vec<String> {
    let (knowledge, mut found, mut checked) =
        (knowledge_of(&[("M", group)]), Diagnostics::default(), Diagnostics::default());
    let refusal = Machine::bake_named(&knowledge, "M", &mut found).err().map(|refusal| refusal.kind());
    check_machines(&knowledge, &mut checked);
    assert_eq!((refusal, &found), ((found.error_count() > 0).then_some(ErrorKind::BadData), &checked));
    found.into_iter().map(|fault| format!("{} {fault}", fault.code)).collect()
}

#[track_caller]
fn assert_only_fault(group: &str, code: &str, text: &str) {
    let found = faults(group);
    assert!(matches!(&found[..], [only] if only.starts_with(code) && only.contains(text)), "{found:#?}");
}

fn with_transition(keys: &str) -> String {
    format!(
        r#"{{"defaultState": "A", "states": {{"A": {{"transitions": [{{"targetState": "B", {keys}}}]}}, "B": {{}}}}}}"#
    )
}

fn with_states(states: &str) -> String {
    format!(r#"{{"defaultState": "A", "states": {{{states}}}}}"#)
}

fn joined(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

#[test]
fn ids_follow_the_file_and_names_match_in_any_spelling() {
    let machine = bake(
        r#"{"DefaultState": "E\u0301TÉ", "$description": "a note", "Transitions": [{"TargetState": "Late", "Event": "go"}], "States": {
        "Zed": {"Transitions": [{"TargetState": "LATE", "Event": "GO", "Influences": [{"Signal": "b", "Weight": 1}, {"Signal": "a", "Weight": 1}]}]},
        "été": {"Parent": "zed"}}}"#,
    );
    assert!(
        machine.states().eq(["Zed", "été", "Late"]) && machine.signals().eq(["b", "a"]) && machine.events().eq(["go"])
    );
    assert_eq!((machine.default_state(), machine.group_id()), (2, "M"));
    assert_eq!([machine.is_active(2, 1), machine.is_active(1, 2)], [Ok(true), Ok(false)]);
}

#[test]
fn each_error_names_its_cause() {
    let condition = |keys: &str| with_transition(&format!(r#""conditions": {{"all": [{{{keys}}}]}}"#));
    for (group, code, text) in [
        ("5".to_owned(), "wrong-type", "should be an object that describes a state machine, not 5"),
        (r#"{"states": {"A": {}}}"#.to_owned(), "missing-key", "needs `defaultState`"),
        (r#"{"defaultState": "A", "states": []}"#.to_owned(), "wrong-type", "`states` should be an object"),
        (r#"{"defaultStat": "A", "states": {"A": {}}}"#.to_owned(), "unknown-key", "did you mean `defaultState`"),
        (r#"{"defaultState": "Idel", "states": {"Idle": {}}}"#.to_owned(), "unknown-state", "did you mean `Idle`"),
        (with_states(r#""A": {"parent": "Nobody"}"#), "unknown-state", "the parent `Nobody`"),
        (with_states(r#""A": {"initial": "B"}, "B": {}"#), "initial-not-child", "`B` is no child of `A`"),
        (with_states(r#""A": {"parent": "A"}"#), "parent-cycle", "A -> A"),
        (
            with_states(r#""A": {"parent": "B"}, "B": {"parent": "C"}, "C": {"parent": "B"}"#),
            "parent-cycle",
            ": B -> C -> B",
        ),
        (with_states(r#""A": {"history": 1}"#), "wrong-type", "true or false"),
        (with_states(r#""A": {"transitions": {}}"#), "wrong-type", "a list"),
        (with_states(r#""A": {"transitions": [{}]}"#), "missing-key", "`targetState`"),
        (with_states(r#""A": {"states": {}}"#), "unknown-key", "its keys are `parent`, `initial`"),
        (with_states(r#""A": {"histroy": true}"#), "unknown-key", "did you mean `history`"),
        (with_states(r#""A": {"Inital": "A"}"#), "unknown-key", "did you mean `initial`"),
        (with_states(r#""A": {"renamedFrom": "B"}"#), "unknown-key", "did you mean `$renamedFrom`"),
        (with_states(r#""A": {"transition": []}"#), "unknown-key", "did you mean `transitions`"),
        (with_states(r#""A": {"exits": [{"targetState": "A"}]}"#), "unknown-key", "has no key `exits`"),
        (with_transition(r#""when": true"#), "wrong-type", "a formula in text"),
        (with_transition(r#""when": " ""#), "wrong-type", "a formula in text"),
        (
            with_transition(r#""condition": {}"#),
            "unknown-key",
            ":1:109: error: a transition has no key `condition`; did you mean `conditions`?",
        ),
        (with_transition(r#""conditions": []"#), "wrong-type", "a set of conditions"),
        (with_transition(r#""conditions": {"al": []}"#), "unknown-key", "did you mean `all`"),
        (with_transition(r#""after": 1.5"#), "wrong-type", "a whole number"),
        (with_transition(r#""after": -1"#), "wrong-type", "from 0 to 2147483647"),
        (with_transition(r#""after": 2147483648"#), "wrong-type", "from 0 to 2147483647"),
        (with_transition(r#""event": "a\nb""#), "wrong-type", "a name"),
        (with_transition(r#""priority": 1e39"#), "wrong-type", "32-bit float"),
        (with_transition(r#""influences": [{"signal": "X"}]"#), "missing-key", "`weight`"),
        (condition(r#""signal": "X", "op": "=<", "value": 1"#), "unknown-operator", "< <= > >="),
        (condition(r#""signal": "X", "op": "<", "value": "1""#), "wrong-type", "a number"),
        (condition(r#""op": "<", "value": 1"#), "missing-key", "`signal`"),
    ] {
        assert_only_fault(&group, code, text);
    }
    assert_eq!(faults(&with_transition(r#""after": true, "prority": 1, "reenter": 0"#)).len(), 3, "all are collected");
}

#[test]
fn a_state_carries_the_games_own_keys() {
    let group = with_states(
        r#""A": {"initial": "B", "Speed": 2, "victory": {"sounds": ["horn", 1.5]}}, "B": {"parent": "A", "speed": 0.5}"#,
    );
    assert_eq!(faults(&group), [""; 0]);
    let (knowledge, machine) = (knowledge_of(&[("M", &group)]), bake(&group));
    let read = |state, key| machine.state_value(&knowledge, state, key).unwrap();
    assert_eq!([1, 2].map(|state| read(state, "SPEED").unwrap().as_float()), [Some(2.0), Some(0.5)]);
    assert_eq!(read(2, "victory").and_then(|it| it.get("sounds")?.item(0)?.as_text()), Some("horn"));
    assert!(read(2, "colour").is_none() && read(2, "parent").is_none());
    assert!(machine.state_value(&knowledge, 3, "speed").is_err());
    assert!(machine.state_value(&knowledge_of(&[("Other", &group)]), 1, "speed").is_err());
}

#[test]
fn a_reentry_without_end_is_a_warning() {
    let group = |keys: &str| {
        let own = format!(r#""A": {{"transitions": [{{"targetState": "A", "reenter": true{keys}}}]}}"#);
        with_states(&own).replacen('{', r#"{"runToCompletion": true, "#, 1)
    };
    assert_only_fault(&group(""), "endless-reenter", "is taken again at once");
    assert!(faults(&group(r#", "after": 1"#)).is_empty() && faults(&group(r#", "event": "Go""#)).is_empty());
}

#[test]
fn warnings_leave_a_machine() {
    let exit = r#""conditions": {"all": [{"signal": "X", "op": "<", "value": 1, "exitValue": 2}]}"#;
    let typo = with_states(
        r#""A": {"transitions": [{"targetState": "Hunt"}, {"targetState": "Hnut"}, {"targetState": "hnut"}]}, "Hunt": {}"#,
    );
    assert_only_fault(
        &typo,
        "undeclared-state",
        "warning: the target `Hnut` is not in `states`, so it becomes an empty state; did you mean `Hunt`?",
    );
    assert_only_fault(&with_transition(exit), "idle-exit-value", "`B` is never active together with `A`");
    let own = |reenter: bool| {
        with_states(&format!(r#""A": {{"transitions": [{{"targetState": "A", "reenter": {reenter}, {exit}}}]}}"#))
    };
    assert_only_fault(&own(true), "idle-exit-value", "never holds");
    assert_eq!(faults(&own(false)), [""; 0]);
    assert_only_fault(
        &with_states(r#""P": {"initial": "B"}, "A": {"parent": "P"}, "B": {"parent": "P"}"#),
        "unreachable-state",
        "`B`",
    );
    let by_parent = r#""P": {"transitions": [{"targetState": "Q"}]}, "A": {"parent": "P"}, "Q": {"initial": "R"}, "R": {"parent": "Q"}"#;
    assert_eq!(faults(&with_states(by_parent)), [""; 0]);
}

#[test]
fn an_inherited_fault_is_listed_once_and_a_flood_is_cut_short() {
    let heirs = joined(1500, |index| {
        format!(r#""H{index}": {{"$inherits": "Base", "StateGroup": {{"priorityTier": {index}}}}}"#)
    });
    let json =
        format!(r#"{{"Base": {{"$Brain": {{"StateGroup": {}}}}}, {heirs}}}"#, with_states(r#""A": {}, "B": {}"#));
    let mut found = Diagnostics::default();
    check_machines(&Pipeline::build_json(&json).unwrap(), &mut found);
    assert!(
        found
            .as_slice()
            .iter()
            .map(|fault| (fault.code, fault.severity))
            .eq([("unreachable-state", Severity::Warning)])
    );

    let undeclared = joined(1200, |index| format!(r#"{{"targetState": "T{index}"}}"#));
    let found = faults(&with_states(&format!(r#""A": {{"transitions": [{undeclared}, 5]}}"#)));
    assert_eq!(
        (found.len(), &*found[1000]),
        (1001, "too-many-faults error: 201 more faults in state machines are not listed")
    );
}

#[test]
fn limits_are_refused_by_name() {
    let chain = |levels: usize| {
        let states = joined(levels - 1, |level| format!(r#""S{level}": {{"parent": "S{}"}}"#, level + 1));
        format!(r#"{{"defaultState": "S0", "states": {{{states}, "S{}": {{}}}}}}"#, levels - 1)
    };
    let deepest = bake(&chain(MOST_LEVELS as usize));
    assert_eq!([deepest.depth(), deepest.route(0, 1, 0).unwrap().entries().count() as u32], [MOST_LEVELS; 2]);
    assert_only_fault(&chain(MOST_LEVELS as usize + 1), "limit", "at most 1024 deep");

    let states = |count| joined(count, |index| format!(r#""S{index}": {{}}"#));
    let from_any = |count, more: &dyn Fn(usize) -> String, states: &str| {
        let transitions = joined(count, |index| format!(r#"{{"targetState": "S0"{}}}"#, more(index)));
        format!(r#"{{"defaultState": "S0", "transitions": [{transitions}], "states": {{{states}}}}}"#)
    };
    let (plain, event) = (|_| String::new(), |index| format!(r#", "event": "E{index}""#));
    let signal = |index| format!(r#", "influences": [{{"signal": "X{index}", "weight": 1}}]"#);
    assert_only_fault(&from_any(0, &plain, &states(MOST_STATES + 1)), "limit", "65535 states");
    assert_only_fault(&from_any(MOST_TRANSITIONS + 1, &plain, &states(1)), "limit", "65535 transitions");
    assert_only_fault(&from_any(MOST_SIGNALS + 1, &signal, &states(1)), "limit", "4096 signals");
    assert_only_fault(&from_any(MOST_EVENTS + 1, &event, &states(1)), "limit", "4096 events");
    assert_only_fault(&from_any(2049, &plain, &states(2048)), "limit", "4194304");
}

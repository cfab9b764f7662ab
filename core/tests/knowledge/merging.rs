//! Inheritance, policies, operators and removal.

use crate::support::{build, concepts, read};

#[test]
fn fields_and_concepts_are_inherited_and_a_patch_reaches_the_heirs() {
    let knowledge = build(&[
        r#"{"Wolf": {"inherits": "beast", "$Enemy": {}, "health": {"initial": 30}},
            "Beast": {"$Creature": {"Health": {"Initial": 90, "Max": 90}}}}"#,
        r#"{"BEAST": {"Health": {"Max": {"$add": 5}}}}"#,
    ]);
    assert_eq!(read(&knowledge, "Wolf"), r#"{"health":{"initial":30,"Max":95}}"#);
    assert_eq!(read(&knowledge, "Beast.Health"), r#"{"initial":90,"Max":95}"#);
    assert_eq!(concepts(&knowledge, "Wolf"), "Enemy Creature");
    assert!(knowledge.being_names().eq(["Wolf", "Beast"]));
}

#[test]
fn keys_below_a_field_keep_the_beings_own_spelling() {
    let knowledge = build(&[
        r#"{"A": {"$M": {"Group": {"states": {"Idle": 1}}}}, "B": {"$M": {"group": {"STATES": {"idle": 2}}}}}"#,
        r#"{"B": {"Group": {"states": {"IDLE": 3}}}}"#,
    ]);
    assert_eq!(read(&knowledge, "B"), r#"{"Group":{"states":{"idle":3}}}"#);
}

#[test]
fn later_parents_win_but_their_removals_take_nothing_from_earlier_ones() {
    let knowledge = build(&[r#"{"A": {"$abstract": true, "S": {"X": 1, "Y": 1, "L": [1]}},
        "B": {"$abstract": true, "S": {"X": null, "Y": 2, "L": [2]}}, "C": {"$inherits": ["A", "B"], "$Unit": {}}}"#]);
    assert_eq!(read(&knowledge, "C.S"), r#"{"X":1,"Y":2,"L":[2]}"#);
    assert_eq!(knowledge.being_count(), 1);
}

#[test]
fn each_policy_combines_own_entries_and_leaves_the_heritage() {
    let base =
        r#"{"P": {"$U": {"S": {"Kin": [1], "Old": 1}}}, "X": {"$inherits": "P", "S": {"Own": [1], "N": 1}, "T": 1}}"#;
    let patch = r#"{"X": {"$inherits": "P", "S": {"Kin": [2], "Own": [2]}}}"#;
    for (policy, expected) in [
        ("patch", r#"{"S":{"Kin":[2],"Old":1,"Own":[2],"N":1},"T":1}"#),
        ("fieldPatch", r#"{"S":{"Kin":[2],"Old":1,"Own":[1,2],"N":1},"T":1}"#),
        ("overlay", r#"{"S":{"Kin":[2],"Old":1,"Own":[2]},"T":1}"#),
        ("replace", r#"{"S":{"Kin":[2],"Old":1,"Own":[2]}}"#),
    ] {
        let knowledge = build(&[base, &format!(r#"{{"policy": "{policy}"}}@{patch}"#)]);
        assert_eq!(read(&knowledge, "X"), expected, "{policy}");
    }
}

#[test]
fn inheriting_from_itself_patches_even_under_replace() {
    let knowledge = build(&[
        r#"{"P": {"$U": {"A": 1}}, "Q": {"$V": {"D": 4}}, "X": {"$inherits": "P", "B": 2}}"#,
        r#"{"policy": "replace"}@{"X": {"$inherits": ["x", "Q"], "C": 3}}"#,
    ]);
    assert_eq!(read(&knowledge, "X"), r#"{"A":1,"D":4,"B":2,"C":3}"#);
}

#[test]
fn parents_can_be_added_and_taken_away() {
    let knowledge = build(&[
        r#"{"P": {"$U": {"A": 1}}, "Q": {"$U": {"B": 2}}, "X": {"$inherits": "P"}, "Y": {"$inherits": "P", "$V": {}}}"#,
        r#"{"X": {"$inherits": {"$append": ["Q"], "$remove": ["p"]}}, "Y": {"$inherits": null}}"#,
    ]);
    assert_eq!([read(&knowledge, "X"), read(&knowledge, "Y")], [r#"{"B":2}"#, "{}"]);
}

#[test]
fn operators_apply_in_a_fixed_order() {
    let knowledge = build(&[
        r#"{"Club": {"$I": {}}, "X": {"$U": {"N": 10, "F": 3, "L": ["a", 1, {"$ref": "Club"}, "A", {"k": 1, "j": 2}]}}}"#,
        r#"{"X": {"N": {"$add": 1, "$mul": 2}, "F": {"$mul": 1.5},
                  "L": {"$append": ["a"], "$remove": ["a", 1.0, "club", {"J": 2, "K": 1}]}}}"#,
    ]);
    assert_eq!(read(&knowledge, "X"), r#"{"N":21,"F":4.5,"L":["A","a"]}"#);
}

#[test]
fn null_removes_a_field_an_aspect_a_concept_or_a_being() {
    let knowledge = build(&[
        r#"{"Hull": {"$Unit": {"Gun": {"Range": 5, "Ammo": 3}, "Cost": 1}, "$Heavy": {}},
            "Tank": {"$inherits": "Hull"}, "Gone": {"$Unit": {}}, "Back": {"$Unit": {"A": 1}}}"#,
        r#"{"Tank": {"Gun": {"Ammo": null}, "Cost": null, "$Heavy": null}, "Gone": null, "Back": null, "Never": null}"#,
        r#"{"Back": {"$Item": {"B": 2}}}"#,
    ]);
    assert_eq!(read(&knowledge, "Tank"), r#"{"Gun":{"Range":5}}"#);
    assert_eq!(read(&knowledge, "Hull.Gun.Ammo"), "3");
    assert_eq!([concepts(&knowledge, "Tank"), concepts(&knowledge, "Back")], ["Unit", "Item"]);
    assert_eq!(read(&knowledge, "Back"), r#"{"B":2}"#);
    assert!(knowledge.being_names().eq(["Hull", "Tank", "Back"]));
}

#[test]
fn an_aspect_may_stand_under_two_concepts() {
    let source = r#"{"policy": "fieldPatch"}@{"Bow": {"$Item": {"S": {"L": [1], "A": 1}}, "$Weapon": {"S": {"L": [1], "B": 2}}}}"#;
    assert_eq!(read(&build(&[source]), "Bow"), r#"{"S":{"L":[1],"A":1,"B":2}}"#);
}

#[test]
fn a_list_of_beings_takes_keys_from_within() {
    let knowledge = build(&[r#"[{"$aspects": {"N": "float"}}, {"$key": "A", "key": 1, "$concepts": ["U", "V"]},
        {"key": 7, "$inherits": "A", "N": 2, "$description": "a note"}, {"key": "B", "$inherits": 7}]"#]);
    assert_eq!(read(&knowledge, "B"), r#"{"key":1,"N":2.0}"#);
    assert_eq!(concepts(&knowledge, "7"), "U V");
}

#[test]
fn manifests_reorder_the_sources() {
    let knowledge = build(&[
        r#"{"name": "Late", "priority": 5}@"#,
        r#"{"name": "Addon", "depends": ["core"], "priority": -9, "author": "anyone"}@"#,
        r#"{"after": ["Absent", "Late"]}@"#,
        r#"{"name": "Core", "version": "1.2"}@"#,
    ]);
    let order: Vec<_> = knowledge.sources().map(|source| format!("{}{}", source.name, source.version)).collect();
    assert_eq!(order, ["Core1.2", "Addon", "Late", "s2"]);
}

#[test]
fn an_int_rounds_the_half_that_was_written_and_not_its_float() {
    let knowledge = build(&[
        r#"{"$aspects": {"A": "int", "B": "int"}, "X": {"$U": {"A": 50, "B": 9007199254740993}}}"#,
        r#"{"X": {"A": {"$mul": 1.15}, "B": {"$add": -0.5}}}"#,
    ]);
    assert_eq!(read(&knowledge, "X"), r#"{"A":58,"B":9007199254740993}"#);
}

#[test]
fn an_item_is_removed_whether_or_not_its_defaults_are_written() {
    let knowledge = build(&[
        r#"{"$aspects": {"Loot": {"type": "list", "items": {"Item": "string", "N": {"type": "int", "default": 1}}}},
            "X": {"$U": {"Loot": [{"Item": "a"}, {"Item": "b", "N": 1}, {"Item": "b", "N": 2}]}}}"#,
        r#"{"X": {"Loot": {"$remove": [{"Item": "a", "N": 1}, {"Item": "b"}]}}}"#,
    ]);
    assert_eq!(read(&knowledge, "X.Loot"), r#"[{"Item":"b","N":2}]"#);
}

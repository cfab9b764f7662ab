//! Diagnostics about beings, directives and manifests.

use keel_core::base::{Diagnostics, ErrorKind};

use crate::support::{faults, files, only_fault, pipeline, read};

#[test]
fn each_fault_of_a_being_has_its_code_place_and_cause() {
    for (source, fault) in [
        (
            r#"{"Hen": {"$inherits": "Egg"}, "Egg": {"$inherits": "Hen"}}"#,
            "[inheritance-cycle] 0.json:1:52 .. Egg -> Hen -> Egg",
        ),
        (
            r#"{"Wolf": {"$U": {}}, "X": {"$inherits": "Wolff", "N": {"$add": 1}}}"#,
            "[missing-parent] 0.json:1:41 .. `Wolf`?",
        ),
        (r#"{"X": {"$inherits": "X"}}"#, "[missing-parent] .. no earlier one"),
        (r#"{"P": null, "X": {"$inherits": "P"}}"#, "[missing-parent] .. removed at 0.json:1:2"),
        (r#"{"Goblin": {"$U": {}}, "Gobin": {"N": 1}}"#, "[no-concept] 0.json:1:24 .. `Goblin`?"),
        (r#"{"X": {"$U": {}, "$inherit": "Y"}}"#, "[bad-directive] .. did you mean `$inherits`?"),
        (r#"{"X": {"$U": {}, "$inherits": true}}"#, "[bad-directive] .. name of a being"),
        (r#"{"X": {"$U": {}, "$abstract": "yes"}}"#, "[bad-directive] .. true or false"),
        (r#"{"X": {"$U": {}, "$key": "Y"}}"#, "[bad-directive] .. already"),
        (r#"{"X": {"$U": {}, "$$later": {}}}"#, "[unknown-directive] .. this version"),
        (r#"{"X": {"$U": {"$inherits": "Y"}}}"#, "[unknown-directive] .. inside a concept"),
        (r#"{"X": {"$U": {"L": {"$apend": [1]}}}}"#, "[unknown-directive] .. did you mean `$append`?"),
        (r#"{"$Unit": {"N": 1}}"#, "[unknown-directive] .. inside a being"),
        (r#"{"X": {"$U": {"N": {"$add": "1"}}}}"#, "[bad-directive] .. takes a number"),
        (r#"{"X": {"$U": {"N": {"$ref": "X", "Count": 1}}}}"#, "[bad-directive] .. stands alone"),
        (r#"{"X": {"$U": {"N": {"$add": 1}}}}"#, "[bad-operator] 0.json:1:21 .. nothing to work on"),
        (
            r#"{"P": {"$U": {"N": "a"}}, "X": {"inherits": "P", "N": {"$mul": 2}}}"#,
            "[bad-operator] .. text, not a number",
        ),
        (r#"{"P": {"$U": {"N": 1}}, "X": {"inherits": "P", "N": {"$append": []}}}"#, "[bad-operator] .. not a list"),
        (r#"{"X": {"$U": {"L": [{"N": {"$add": 1}}]}}}"#, "[bad-operator] .. inside a list"),
        (r#"{"X": 5}"#, "[bad-being] .. must be an object"),
        (r#"[{"$U": {}}]"#, "[missing-key] 0.json:1:2"),
        (r#"{"": {"$U": {}}}"#, "[missing-key] .. needs a name"),
        (r#"{"X": {"$": {}}}"#, "[bad-name]"),
        ("12", "[bad-being] .. object of beings"),
        (r#"{"A": {"$abstract": true}, "X": {"$U": {"R": {"$ref": "A"}}}}"#, "[dangling-ref] .. warning .. abstract"),
        (r#"{"X": {"$U": {"N": 1}, "$V": {"N": 2}}}"#, "[duplicate-key] 0.json:1:31: warning .. 0.json:1:15"),
        (r#"{"A": {"$U": {}, "$renamedFrom": "O"}, "B": {"$U": {}, "$renamedFrom": "o"}}"#, "[duplicate-rename]"),
    ] {
        only_fault(&pipeline(&[source]), fault);
    }
}

#[test]
fn each_fault_of_a_manifest_has_its_code_and_cause() {
    for (sources, fault) in [
        (&[r#"{"name": "Base"}@"#, r#"{"depends": ["Bsae"]}@"#][..], "[missing-dependency] keel.json:1:14 .. `Base`?"),
        (
            &[r#"{"name": "A", "after": "B"}@"#, r#"{"name": "B", "depends": ["A"]}@"#],
            "[dependency-cycle] .. A -> B -> A",
        ),
        (&[r#"{"name": "A"}@"#, r#"{"name": "a"}@"#], "[duplicate-source]"),
        (&[r#"{"policy": "overlai"}@"#], "[bad-manifest] .. `overlay`?"),
        (&[r#"{"priority": "high"}@"#], "[bad-manifest] .. whole number"),
        (&[r#"{"dependencies": ["A"]}@"#], "[unknown-key] .. warning .. `depends`?"),
        (&["[]@"], "[bad-manifest] .. an object"),
        (&[r#"{"name" "A"}@"#], "[syntax] keel.json:1:9"),
    ] {
        only_fault(&pipeline(sources), fault);
    }
    only_fault(&files(&[("mod/keel.json", r#"{"name": "A"}"#)]), "[bad-manifest] mod/keel.json .. root");
}

#[test]
fn all_faults_come_in_the_order_of_the_files_and_an_inherited_one_comes_once() {
    let found = faults(&files(&[
        ("b.json", r#"{"C": {"inherits": "A"}, "D": {"inherits": "A", "S": {"M": 1}}}"#),
        ("a.json", "{\"$aspects\": {\"S\": {\"N\": \"int\"}},\n\"A\": {\"$U\": {\"S\": {\"N\": 0.5}}},\n\"B\": {}}"),
    ]));
    let places: Vec<_> = found.iter().map(|fault| fault.split(": ").next().unwrap()).collect();
    assert_eq!(places, ["[wrong-type] a.json:2:25", "[no-concept] a.json:3:1", "[unknown-field] b.json:1:55"]);
}

#[test]
fn a_broken_file_does_not_make_what_it_held_seem_missing() {
    let heir = r#"{"X": {"$inherits": "P", "N": {"$add": 1}, "R": {"$ref": "P"}}, "P": {"M": 1}}"#;
    only_fault(&files(&[("a.json", r#"{"P": {"$U": {"N": oops}}}"#), ("b.json", heir)]), "[syntax] a.json:1:20");
}

#[test]
fn a_repeated_key_or_a_clash_warns_and_the_last_wins() {
    let mut pipeline = files(&[
        ("b.json", r#"{"X": {"S": {"A": 3}}, "Y": {"$U": {"Lost": 1}}, "y": {"$U": {"N": {"P": 1}, "n": {"Q": 2}}}}"#),
        ("B.json", r#"{"X": {"$U": {"S": {"A": 1, "B": 2}}}}"#),
        (".hidden.json", "not read"),
        ("b.json.meta", "not read"),
    ]);
    let found = faults(&pipeline);
    assert!(found[0].starts_with("[clash] b.json:1:14: warning") && found[0].ends_with("B.json:1:21"), "{found:?}");
    assert!(found.len() == 3 && found[1..].iter().all(|fault| fault.starts_with("[duplicate-key]")), "{found:?}");
    let knowledge = pipeline.build(&mut Diagnostics::default()).unwrap();
    assert_eq!([read(&knowledge, "X.S"), read(&knowledge, "Y")], [r#"{"A":3,"B":2}"#, r#"{"N":{"Q":2}}"#]);
    assert_eq!(pipeline.set_strict(true).build(&mut Diagnostics::default()).unwrap_err().kind(), ErrorKind::BadData);
}

#[test]
fn parents_and_removals_that_hang_on_the_names_of_files_clash() {
    let first = r#"{"P": {"$U": {}}, "Q": {"$U": {}}, "X": {"$inherits": "P"}}"#;
    for (second, name) in [(r#"{"X": {"$inherits": "Q"}}"#, "`$inherits`"), (r#"{"X": null}"#, "`X`")] {
        only_fault(
            &files(&[("a.json", first), ("b.json", second)]),
            &format!("[clash] b.json:1: .. {name} .. a.json:1:"),
        );
    }
}

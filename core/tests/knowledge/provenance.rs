//! Where values came from, what mods fight over, and what a reload changed.

use keel_core::knowledge::{ChangeKind, Knowledge};

use crate::support::{build, clean, files};

fn story(knowledge: &Knowledge, being: &str, field: &str) -> Vec<String> {
    let steps = knowledge.explain(knowledge.find_being(being).unwrap(), knowledge.find_field(field).unwrap()).unwrap();
    let tell = |step: &keel_core::knowledge::HistoryEntry<'_>| {
        format!(
            "{} {} {}:{} {} {}",
            step.origin.source,
            step.origin.being,
            step.origin.place.file,
            step.origin.place.line,
            step.action.name(),
            step.result
        )
    };
    steps.iter().map(tell).collect()
}

#[test]
fn a_value_tells_every_step_that_shaped_it() {
    let knowledge = build(&[
        "{\"$aspects\": {\"S\": {\"N\": \"int\", \"D\": {\"type\": \"int\", \"default\": 1}, \"L\": \"list\"}},\n\
          \"P\": {\"$U\": {\"S\": {\"N\": 4, \"D\": 2, \"L\": [1]}}},\n\"X\": {\"$inherits\": \"P\", \"S\": {\"N\": 6}}}",
        r#"{"X": {"S": {"N": {"$mul": 1.5, "$add": 1}, "D": null, "L": null}}, "P": {"S": {"L": {"$append": [2]}}}}"#,
    ]);
    let expected = ["s0 P 0.json:2 set 4", "s0 X 0.json:3 set 6", "s1 X 1.json:1 $mul 9", "s1 X 1.json:1 $add 10"];
    assert_eq!(story(&knowledge, "X", "S.N"), expected);
    assert_eq!(
        story(&knowledge, "X", "S.D"),
        ["s0 P 0.json:2 set 2", "s1 X 1.json:1 unset null", "s0  0.json:1 default 1"]
    );
    let expected = ["s0 P 0.json:2 set a list of 1", "s1 P 1.json:1 $append a list of 2", "s1 X 1.json:1 unset null"];
    assert_eq!(story(&knowledge, "X", "S.L"), expected);
}

#[test]
fn a_value_and_its_key_know_their_places_in_characters() {
    let knowledge = clean(&files(&[("a.json", "{\n \"É\": {\"$U\": {\"é\": /**/ [1, \"two\"]}}}")]));
    for knowledge in [&knowledge, &Knowledge::open(&knowledge.bake()).unwrap()] {
        let [being, list, item] = ["É", "É.é", "É.é[1]"].map(|path| knowledge.find_value(path).unwrap());
        let places = [being.key_place(), list.key_place(), list.place(), item.place()];
        let marked = places.map(|place| format!("{place} {}", &place.excerpt[place.marked.clone()]));
        assert_eq!(marked, ["a.json:2:2 \"É\"", "a.json:2:15 \"é\"", "a.json:2:25 [", "a.json:2:29 \"two\""]);
    }
}

#[test]
fn only_mods_that_discard_each_others_work_conflict() {
    let base = r#"{"X": {"$U": {"S": {"A": 1, "L": []}}}}"#;
    for (first, second, expected) in [
        (r#"{"S": {"A": 2}}"#, r#"{"X": {"S": {"A": 3}}}"#, "S.A"),
        (r#"{"S": {"A": {"$add": 1}}}"#, r#"{"X": {"S": {"A": 3}}}"#, "S.A"),
        (r#"{"S": {"A": 2, "B": 1}}"#, r#"{"X": {"S": null}}"#, "S.A S.B"),
        (r#"{"S": {"A": 2}}"#, r#"{"X": null}"#, "S.A"),
        (r#"{"S": null}"#, r#"{"X": {"S": {"B": 1}}}"#, "S"),
        (r#"{"S": {"A": 2, "B": 1}, "T": 1}"#, r#"{"policy": "overlay"}@{"X": {"S": {"A": 2}}}"#, "S.B"),
        (r#"{"T": 1}"#, r#"{"policy": "replace"}@{"X": {"$U": {}}}"#, "T"),
        (r#"{"S": {"A": 2}}"#, r#"{"X": {"S": {"A": 2.0, "B": 1}}}"#, ""),
        (r#"{"S": {"A": 2}}"#, r#"{"X": {"S": {"A": {"$mul": 2}}}}"#, ""),
        (r#"{"S": {"L": [1]}}"#, r#"{"policy": "fieldPatch"}@{"X": {"S": {"L": [2]}}}"#, ""),
        (r#"{"S": {"A": 2}}"#, r#"{"depends": ["s1"]}@{"X": {"S": {"A": 3}}}"#, ""),
    ] {
        let knowledge = build(&[base, &format!(r#"{{"X": {first}}}"#), second]);
        assert!(
            knowledge.conflicts().all(|it| (it.loser.source, it.loser.being, it.winner.source) == ("s1", "X", "s2"))
        );
        assert_eq!(
            knowledge.conflicts().map(|it| it.field).collect::<Vec<_>>().join(" "),
            expected,
            "{first} {second}"
        );
    }
}

#[test]
fn the_hash_follows_content_and_not_form() {
    let hash = |sources: &[&str]| build(sources).content_hash();
    let plain = hash(&[r#"{"A": {"$U": {"N": 5, "T": "x"}, "$V": {}}, "B": {"$U": {}}}"#]);
    assert_eq!(plain, 11_563_544_610_863_215_269, "the hash is pinned");
    assert_eq!(
        plain,
        hash(&[
            "// c\n[{\"key\": \"A\", \"$V\": {}, \"$U\": {}, \"N\": 4}]",
            r#"{"A": {"N": {"$add": 1.0}, "T": "\u0078"}, "B": {"$U": {},}}"#
        ])
    );
    assert_eq!(plain, clean(&files(&[("a.csv", "id;$concepts;N;T\nA;V|U;5,0;x\nB;U")])).content_hash());
    for other in [
        r#"{"A": {"$U": {"N": 6, "T": "x"}, "$V": {}}, "B": {"$U": {}}}"#,
        r#"{"A": {"$U": {"N": 5, "T": "X"}, "$V": {}}, "B": {"$U": {}}}"#,
        r#"{"A": {"$U": {"N": 5, "T": "x"}}, "B": {"$U": {}}}"#,
        r#"{"B": {"$U": {}}, "A": {"$U": {"N": 5, "T": "x"}, "$V": {}}}"#,
    ] {
        assert_ne!(plain, hash(&[other]), "{other}");
    }
}

#[test]
fn a_reload_names_the_beings_that_differ() {
    let old = build(&[
        r#"{"Gone": {"$U": {}}, "Same": {"$U": {"R": {"$ref": "P"}}}, "P": {"$U": {"N": 1}}, "Heir": {"inherits": "P"}, "Old": {"$U": {}}}"#,
    ]);
    let new = build(&[r#"{"Same": {"$U": {"R": {"$ref": "P"}}}, "P": {"$U": {"N": 2}}, "Heir": {"inherits": "P"},
        "New": {"$U": {}, "$renamedFrom": "Old"}, "Fresh": {"$U": {}}}"#]);
    let changes: Vec<_> = new.changes_since(&old).iter().map(|it| (it.kind, it.old.0, it.new.0)).collect();
    let changed = ChangeKind::Changed;
    assert_eq!(
        changes,
        [(changed, 3, 2), (changed, 4, 3), (changed, 5, 4), (ChangeKind::Added, 0, 5), (ChangeKind::Removed, 1, 0)]
    );
    assert_eq!(new.changes_since(&new), []);
}

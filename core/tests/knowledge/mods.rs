//! Mods that meet: shared ancestors, patches of list items, absent, removed and renamed beings, and slips.

use keel_core::base::{Diagnostics, NamedBytes};
use keel_core::knowledge::{Knowledge, Pipeline, order_mods};

use crate::support::{build, clean, concepts, faults, files, only_fault, pipeline, read};

/// Builds what has one warning, which holds the pieces.
#[track_caller]
fn warned(sources: &[&str], pieces: &str) -> Knowledge {
    only_fault(&pipeline(sources), &format!("warning .. {pieces}"));
    pipeline(sources).build(&mut Diagnostics::default()).unwrap()
}

fn story(knowledge: &Knowledge, being: &str, field: &str) -> String {
    let steps = knowledge.explain(knowledge.find_being(being).unwrap(), knowledge.find_field(field).unwrap()).unwrap();
    steps.iter().map(|step| format!("{} {}", step.origin.being, step.result)).collect::<Vec<_>>().join(", ")
}

/// `X` inherits from `A` and `B`, which both inherit from `U`.
fn diamond(first: &str, second: &str) -> Knowledge {
    build(&[&format!(
        r#"{{"U": {{"$Unit": {{}}, "$Walker": {{}}, "S": {{"N": 10, "L": [1]}}}}, "A": {{"$inherits": "U", {first}}},
             "B": {{"$inherits": "U", {second}}}, "X": {{"$inherits": ["A", "B"]}}}}"#
    )])
}

#[test]
fn a_shared_ancestor_applies_once() {
    for (first, second, expected) in [
        (r#""S": {"N": 50}"#, "", r#"{"N":50,"L":[1]}"#),
        ("", r#""S": {"N": 50}"#, r#"{"N":50,"L":[1]}"#),
        (r#""S": {"N": 50}"#, r#""S": {"N": 10}"#, r#"{"N":10,"L":[1]}"#),
        (r#""S": {"N": {"$add": 1}}"#, r#""S": {"N": {"$mul": 2}}"#, r#"{"N":22,"L":[1]}"#),
        (r#""S": {"L": {"$remove": [1]}}"#, r#""S": {"L": {"$remove": [1], "$append": [2]}}"#, r#"{"N":10,"L":[2]}"#),
        (r#""S": {"N": null}"#, "", r#"{"L":[1]}"#),
        ("", r#""S": {"N": null}"#, r#"{"L":[1]}"#),
        (r#""S": {"N": 50}"#, r#""S": null"#, r#"{"N":50}"#),
        (r#""S": null"#, r#""S": {"M": 1}"#, r#"{"M":1}"#),
        (r#""S": null"#, "", "absent"),
        (r#""S": 5"#, "", "5"),
    ] {
        assert_eq!(read(&diamond(first, second), "X.S"), expected, "{first} {second}");
    }
    assert_eq!(concepts(&diamond(r#""$Walker": null"#, ""), "X"), "Unit");
    assert_eq!(concepts(&diamond(r#""$Walker": null"#, r#""$Walker": {}"#), "X"), "Unit Walker");
}

#[test]
fn a_parent_keeps_the_order_of_its_own_parents() {
    let knowledge =
        build(&[r#"{"U": {"$Unit": {"N": 1}}, "Mixin": {"$abstract": true, "N": 2}, "A": {"$inherits": "U"},
        "B": {"$inherits": ["Mixin", "U"]}, "X": {"$inherits": ["A", "B"]}}"#]);
    assert_eq!(read(&knowledge, "X.N"), "1");
}

#[test]
fn a_ladder_of_diamonds_counts_each_rung_once() {
    let rung = |at: usize| {
        let side = |name, add| format!(r#""{name}{at}": {{"$inherits": "B{at}", "N": {{"$add": {add}}}}}"#);
        format!(r#"{}, {}, "B{}": {{"$inherits": ["L{at}", "R{at}"]}},"#, side("L", 1), side("R", 100), at + 1)
    };
    let ladder = format!(r#"{{{} "B0": {{"$U": {{"N": 0}}}}}}"#, (0..200).map(rung).collect::<String>());
    assert_eq!(read(&build(&[&ladder]), "B200.N"), "20200");
}

#[test]
fn explain_tells_of_what_a_later_parent_overrode() {
    let knowledge =
        build(&[r#"{"A": {"$U": {"N": 1}}, "P": {"$U": {"N": 2}}, "B": {"$inherits": "P", "N": {"$add": 1}},
        "X": {"$inherits": ["A", "B"]}}"#]);
    assert_eq!(story(&knowledge, "X", "N"), "A 1, P 2, B 3");
    assert_eq!(story(&diamond(r#""S": {"N": 50}"#, r#""S": {"N": 7}"#), "X", "S.N"), "U 10, A 50, B 7");
    assert_eq!(story(&diamond(r#""S": {"N": 50}"#, r#""S": {"N": {"$add": 1}}"#), "X", "S.N"), "U 10, A 50, B 51");
}

const WALKER: &str = r#"{"$aspects": {"Typed": {"type": "list", "items": {
        "Foe": "ref", "N": {"type": "int", "default": 4}, "Rate": "fixed"}}},
    "Orc": {"$U": {}}, "X": {"$U": {}, "Typed": [{"Foe": "Orc", "Rate": 0.1}], "Sizes": [1, 2, 1], "Parts": [
        {"At": "head", "Of": {"$ref": "Orc"}, "Guns": [{"Id": 1, "N": 1}]}, {"At": "leg", "S": {"A": 1, "B": 2}}]}}"#;

fn patch(list: &str, rules: &str) -> String {
    format!(r#"{{"X": {{"{list}": {{"$$patch": {rules}}}}}}}"#)
}

#[test]
fn a_patch_changes_the_items_that_match() {
    let nested =
        r#"{"where": {"of": "orc"}, "set": {"Guns": {"$$patch": {"where": {"Id": 1}, "set": {"N": {"$mul": 3}}}}}}"#;
    for (list, rules, path, expected) in [
        ("Parts", nested, "Parts[0].Guns", r#"[{"Id":1,"N":3}]"#),
        ("Parts", r#"{"where": {"S": {"A": 1.0}}, "set": {"S": {"A": null}}}"#, "Parts[1].S", r#"{"B":2}"#),
        ("Parts", r#"{"where": {"S": null}, "set": null}"#, "Parts[0].At", r#""leg""#),
        ("Parts", r#"[{"where": {}, "set": {"N": 1}}, {"where": {"At": "leg"}, "set": {"N": 2}}]"#, "Parts[1].N", "2"),
        ("Sizes", r#"[{"where": 1, "set": {"$add": 5}}, {"where": 2, "set": "two"}]"#, "Sizes", r#"[6,"two",6]"#),
        ("Typed", r#"{"where": {"Foe": "ORC", "N": 4}, "set": {"N": {"$mul": 1.1}}}"#, "Typed[0].N", "4"),
        (
            "Typed",
            r#"[{"where": {}, "set": {"Rate": {"$add": 0}}}, {"where": {"Rate": 0.1}, "set": {"N": 9}}]"#,
            "Typed[0].N",
            "9",
        ),
    ] {
        let knowledge = Knowledge::open(&build(&[WALKER, &patch(list, rules)]).bake()).unwrap();
        assert_eq!(knowledge.find_value(&format!("X.{path}")).unwrap().to_string(), expected, "{rules}");
    }
    let all = r#"{"X": {"Sizes": {"$append": [1], "$$patch": {"where": 1, "set": 3}, "$remove": [2]}}}"#;
    assert_eq!(read(&build(&[WALKER, all]), "X.Sizes"), "[3,3,1]");
    let heir = r#"{"Y": {"$inherits": "X", "Sizes": {"$$patch": {"where": 2, "set": 0}}}}"#;
    assert_eq!(["X.Sizes", "Y.Sizes"].map(|path| read(&build(&[WALKER, heir]), path)), ["[1,2,1]", "[1,0,1]"]);
}

#[test]
fn two_patches_of_one_field_of_an_item_conflict() {
    let set = |field: &str| patch("Parts", &format!(r#"{{"where": {{"At": "leg"}}, "set": {{{field}}}}}"#));
    let fields = |second: &str| {
        let knowledge = build(&[WALKER, &set(r#""N": 1"#), &set(second)]);
        knowledge.conflicts().map(|conflict| conflict.field.to_owned()).collect::<Vec<_>>()
    };
    assert_eq!([fields(r#""N": 2"#), fields(r#""M": 2"#)], [vec!["Parts.N"], vec![]]);
}

#[test]
fn a_change_that_does_nothing_is_a_fault() {
    for (change, fault) in [
        (patch("Parts", r#"{"where": {"At": "Head"}, "set": {}}"#), "[no-match] 1.json:1:39: warning .. `Parts`"),
        (patch("Parts", r#"[{"wher": {}, "set": {}}]"#), "[bad-directive] .. `where`?"),
        (patch("Parts", "[5]"), "[bad-directive] .. two keys"),
        (patch("Parts", r#"{"where": {"N": {"$add": 1}}, "set": {}}"#), "[bad-operator] .. go in `set`"),
        (patch("Parts", r#"{"where": {}, "set": {"N": {"$add": 1}}}"#), "[bad-operator] .. nothing to work on"),
        (patch("Typed", r#"{"where": {}, "set": {"N": "x"}}"#), "[wrong-type] .. `X.Typed[0].N`"),
        (patch("$inherits", "[]"), "[bad-operator] .. only the operators"),
        (r#"{"X": {"Parts": {"$patch": []}}}"#.into(), "[unknown-directive] .. `$$patch`?"),
        (r#"{"X": {"Sizes": {"$remove": [1, 7]}}}"#.into(), "[no-match] 1.json:1:33: warning"),
        (r#"{"X": {"Parts": {"$remove": [{"At": "leg"}]}}}"#.into(), "[no-match] .. all of the item's fields"),
        (r#"{"X": {"$inherits": {"$remove": ["Orc"]}}}"#.into(), "[no-match] .. no such parent"),
        (r#"{"X": {"Parts[0]": {"N": 1}}}"#.into(), "[path-as-key] 1.json:1:8: warning .. `$$patch`"),
        (r#"{"Orc": {"parts.At": null}}"#.into(), "[path-as-key] .. `Parts`"),
        (r#"{"X": {"A": {"B": {"C": 1}, "B.C": 2, "D.E": 3}, "v1.2": 1}}"#.into(), "[path-as-key] .. `B.C`"),
        (r#"{"X": {"Tyepd": []}, "Orc": {"Tyepd": []}}"#.into(), "[misspelt-name] 1.json:1:8: warning .. `Typed`?"),
        (r#"{"$concepts": {"Hero": {}}, "X": {"$Hreo": {}}}"#.into(), "[misspelt-name] .. concept .. `Hero`?"),
        (r#"{"X": {"$$ifPresent": 1}}"#.into(), "[bad-directive] .. true or false"),
        (r#"{"X": {"$ifPresent": true}}"#.into(), "[bad-directive] .. `$$ifPresent`?"),
        (r#"{"X": {"A": {"$renamedFrom": "B"}}}"#.into(), "[unknown-directive] .. state of a machine"),
    ] {
        only_fault(&pipeline(&[WALKER, &change]), fault);
    }
}

const SHRINE: &str = r#"{"Shrine": {"$Building": {"Cost": 10}}, "Hut": {"$Building": {"Cost": 1}}}"#;

#[test]
fn a_patch_for_what_is_absent_leaves_no_trace() {
    let absent = r#"{"Ghost": {"$$ifPresent": true, "$Spirit": {"COST": {"$add": 1}}, "$inherits": "Nobody"}}"#;
    let later = r#"{"Well": {"$Building": {"cost": 2}}}"#;
    assert_eq!(build(&["{}", absent, later]).content_hash(), build(&[later]).content_hash());
    let tweak = r#"{"policy": "replace"}@{"Shrine": {"$$ifPresent": true, "Cost": {"$add": 5}}}"#;
    assert_eq!(read(&build(&[SHRINE, tweak]), "Shrine.Cost"), "15");
    assert_eq!(read(&build(&[SHRINE, r#"{"Shrine": null}"#, tweak]), "Shrine"), "absent");
    assert_eq!(read(&warned(&[tweak, SHRINE], "[early-patch] 0.json .. 1.json"), "Shrine.Cost"), "10");
    let sheet = clean(&files(&[("a.json", SHRINE), ("b.csv", "id,$$ifPresent,Size\nHut,true,2\nGhost,yes,3")]));
    assert_eq!([read(&sheet, "Hut.Size"), read(&sheet, "Ghost")], ["2", "absent"]);
}

#[test]
fn a_tweak_of_a_removed_being_is_skipped_and_a_definition_is_not() {
    let cull = r#"{"Shrine": null}"#;
    for tweak in [
        r#"{"Cost": 5}"#,
        r#"{"$Holy": {}, "Cost": {"$add": 1}}"#,
        r#"{"$inherits": "shrine"}"#,
        r#"{"$inherits": {"$append": ["Hut"]}}"#,
    ] {
        let knowledge =
            warned(&[SHRINE, cull, &format!(r#"{{"Shrine": {tweak}}}"#)], "[removed-being] 2.json .. 1.json");
        assert_eq!(read(&knowledge, "Shrine"), "absent");
    }
    let parts = [("a.json", r#"{"Shrine": {"Size": 2}}"#), ("b.json", r#"{"Shrine": {"$inherits": "Hut"}}"#)];
    let mut again = pipeline(&[SHRINE, cull]);
    again.add_source("again", parts.map(|(name, text)| NamedBytes::new(name, text)).into());
    assert_eq!(read(&clean(&again), "Shrine"), r#"{"Cost":1,"Size":2}"#);
}

#[test]
fn an_old_mod_follows_a_chain_of_renames() {
    let base = r#"{"Church": {"$Building": {"Cost": 10}, "$renamedFrom": ["Temple", "Fane"]}}"#;
    let rename = r#"{"Cathedral": {"$Building": {"Cost": 20}, "$renamedFrom": "Church"}, "Church": null}"#;
    let old = r#"{"temple": {"Cost": {"$add": 1}}, "Fane": {"Size": 2},
        "Chapel": {"$inherits": "Church", "Near": {"$ref": "Temple"}}}"#;
    let knowledge = build(&[base, rename, old]);
    assert!(knowledge.being_names().eq(["Cathedral", "Chapel"]));
    assert_eq!(read(&knowledge, "Chapel"), r#"{"Cost":21,"Size":2,"Near":"Cathedral"}"#);
    assert_eq!(knowledge.find_being_or_renamed("Fane"), knowledge.find_being("Cathedral"));
    assert_eq!(build(&[base, r#"{"Temple": null}"#]).being_count(), 0);
    let patch = r#"{"policy": "replace"}@{"Temple": {"$inherits": "Temple", "Size": 1}}"#;
    assert_eq!(read(&build(&[base, patch]), "Church"), r#"{"Cost":10,"Size":1}"#);
    let circle = r#"{"A": {"$U": {}, "$renamedFrom": "B"}, "B": {"$U": {}, "$renamedFrom": "A"}}"#;
    warned(&[circle, r#"{"A": null, "B": null}"#, r#"{"A": {"N": 1}}"#], "[removed-being]");
}

#[test]
fn a_being_that_has_a_former_name_now_keeps_it() {
    let (church, temple) = (r#""Church": {"$B": {"N": 1}, "$renamedFrom": "Temple"}"#, r#""Temple": {"$B": {"N": 2}}"#);
    let knowledge = build(&[&format!("{{{church}, {temple}}}"), r#"{"Temple": {"N": 3}}"#]);
    assert_eq!([read(&knowledge, "Church.N"), read(&knowledge, "Temple.N")], ["1", "3"]);
    let knowledge = warned(&[&format!("{{{church}}}"), &format!("{{{temple}}}")], "[former-name] .. $$ifPresent");
    assert_eq!([read(&knowledge, "Church.N"), read(&knowledge, "Temple.N")], ["1", "2"]);
}

#[test]
fn only_mods_that_know_nothing_of_each_other_share_a_name() {
    let (farm, tank) = (r#"{"Reaper": {"$Tool": {}}}"#, r#"{"Reaper": {"$Vehicle": {}}}"#);
    warned(&[SHRINE, farm, tank], "[shared-name] 2.json .. `s1` defines `Reaper` .. 1.json");
    for rest in [
        &[format!(r#"{{"after": ["s1"]}}@{tank}"#)][..],
        &[r#"{"depends": ["s1"]}@"#.to_owned(), format!(r#"{{"depends": ["s2"]}}@{tank}"#)],
        &[r#"{"Reaper": {"N": 1}}"#.to_owned()],
        &[r#"{"Reaper": {"$$ifPresent": true, "$Vehicle": {}}}"#.to_owned()],
        &[SHRINE.to_owned(), SHRINE.to_owned()],
    ] {
        build(&[SHRINE, farm].into_iter().chain(rest.iter().map(String::as_str)).collect::<Vec<_>>());
    }
}

const LEGEND: &str = r#"{"$aspects": {"Map": {"type": "map", "values": "any"},
        "Rooms": {"type": "list", "items": {"type": "map", "values": "int"}},
        "Signs": {"type": "map", "values": "int", "default": {"A": 1, "a": 2}}},
    "$concepts": {"Room": {"aspects": ["Signs"]}},
    "Shed": {"$Room": {"Map": {"t": 0}}},
    "Inn": {"$Room": {"Map": {"T": 1, "t": 2, "Ab": 3}, "Rooms": [{"X": 1, "x": 2}]}}}"#;

#[test]
fn a_declared_map_keeps_spellings_apart() {
    let base = Knowledge::open(&build(&[LEGEND]).bake()).unwrap();
    let paths = ["Inn.Map.T", "Inn.Map.t", "Inn.Map.AB", "Shed.Map.T", "Shed.Map.t", "Inn.Rooms", "Inn.Signs.a"];
    assert_eq!(paths.map(|path| read(&base, path)), ["1", "2", "3", "0", "0", r#"[{"X":1,"x":2}]"#, "2"]);
    for (being, change, expected) in [
        ("Inn", r#"{"t": {"$add": 5}, "aB": 4}"#, r#"{"T":1,"t":7,"Ab":4}"#),
        ("Inn", r#"{"T": null}"#, r#"{"t":2,"Ab":3}"#),
        ("Shed", r#"{"T": 5}"#, r#"{"t":5}"#),
        ("Shed", r#"{"T": 5, "t": 6}"#, r#"{"t":6,"T":5}"#),
    ] {
        let knowledge = build(&[LEGEND, &format!(r#"{{"{being}": {{"Map": {change}}}}}"#)]);
        assert_eq!(read(&knowledge, &format!("{being}.Map")), expected);
    }
    let sheet = clean(&files(&[("a.json", LEGEND), ("b.csv", "id,$concepts,Map.Q,Map.q\nBarn,Room,1,2")]));
    assert_eq!(read(&sheet, "Barn.Map"), r#"{"Q":1,"q":2}"#);
    let undeclared = warned(&[LEGEND, r#"{"Inn": {"Map": {"T": {"Z": {"A": 1}, "z": {"B": 2}}}}}"#], "[duplicate-key]");
    assert_eq!(read(&undeclared, "Inn.Map.T"), r#"{"Z":{"B":2}}"#);
    assert_eq!(faults(&pipeline(&[LEGEND, r#"{"Inn": {"Map": {"T": 1, "t": 2, "t": 3}}}"#])).len(), 1);
}

#[test]
fn a_folder_of_mods_is_in_byte_order() {
    assert_eq!(order_mods(["b", ".git", "É", "a", "Z"].map(String::from).into()), ["Z", "a", "b", "É"]);
}

#[test]
fn a_refusal_suggests_a_name_after_its_knowledge_is_gone() {
    let refusal = Pipeline::build_json(SHRINE).unwrap().require_being("Shrin").unwrap_err().within("here");
    assert_eq!(refusal.message(), "here: there is no being `Shrin`; did you mean `Shrine`?");
}

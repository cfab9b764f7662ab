//! Declared and inferred types.

use keel_core::base::{Fixed, NamedBytes};
use keel_core::knowledge::{Kind, Pipeline};

use crate::support::{build, clean, faults, only_fault, pipeline, read};

fn with_field(declaration: &str, values: &[&str]) -> Pipeline {
    let schema =
        format!(r#"{{"$aspects": {{"S": {{"F": {declaration}}}}}, "Club": {{"$Item": {{}}}}, "X": {{"$U": {{}}}}}}"#);
    let entries = values.iter().map(|value| format!(r#"{{"X": {{"$U": {{"S": {{"F": {value}}}}}}}}}"#));
    let sources: Vec<String> = [schema].into_iter().chain(entries).collect();
    pipeline(&sources.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn values_take_their_declared_type() {
    for (declaration, values, expected) in [
        (r#""int""#, &["5.0"][..], "5"),
        (r#""int""#, &["1e3"], "1000"),
        (r#""int""#, &["9007199254740993", r#"{"$add": 2.0}"#], "9007199254740995"),
        (r#""int""#, &["5", r#"{"$mul": 1.5}"#], "8"),
        (r#""int""#, &["-5", r#"{"$mul": 0.5}"#], "-3"),
        (r#""Float""#, &["5"], "5.0"),
        (r#""fixed""#, &["0.1"], "0.1"),
        (r#""fixed""#, &["3", r#"{"$mul": 0.5, "$add": 0.25}"#], "1.75"),
        (r#""string""#, &[r#"{"$ref": "club"}"#], r#""Club""#),
        (r#"{"type": "ref", "concept": "item"}"#, &[r#""club""#], r#""Club""#),
        (r#"{"type": "enum", "values": ["Fire", "Ice"]}"#, &[r#""ICE""#], r#""Ice""#),
        (r#"{"type": "list", "items": "ref"}"#, &[r#"["club", "X"]"#, r#"{"$remove": ["CLUB"]}"#], r#"["X"]"#),
        (
            r#"{"type": "list", "items": {"N": {"type": "int", "default": 1}}}"#,
            &[r#"[{}, {"n": 2}]"#],
            r#"[{"N":1},{"N":2}]"#,
        ),
        (
            r#"{"type": "map", "values": {"type": "int", "default": 1}}"#,
            &[r#"{"a": 2.0, "B": {"$add": 2}}"#],
            r#"{"a":2,"B":3}"#,
        ),
        (r#"{"type": "int", "default": 10}"#, &[r#"{"$add": 1}"#], "11"),
        (r#"{"type": "int", "default": 10}"#, &["3", "null"], "10"),
        (r#"{"Type": "string", "Amount": "int"}"#, &[r#"{"amount": 1, "type": "a"}"#], r#"{"Type":"a","Amount":1}"#),
        (r#"{"type": "string", "min": "int"}"#, &[r#"{"min": 1}"#], r#"{"min":1}"#),
        (r#"{"type": "struct", "fields": {"A": "int", "B": "int"}, "default": {"B": 2}}"#, &["null"], r#"{"B":2}"#),
        (r#""any""#, &["[null, 1]"], "[null,1]"),
    ] {
        assert_eq!(read(&clean(&with_field(declaration, values)), "X.S.F"), expected, "{declaration} {values:?}");
    }
}

#[test]
fn fixed_point_is_rounded_once_from_the_digits() {
    for digits in ["2000000000.1234567891", "0.00000000011641532182693481445312501", "-1.5"] {
        let knowledge = clean(&with_field(r#""fixed""#, &[digits]));
        assert_eq!(knowledge.find_value("X.S.F").unwrap().as_fixed(), digits.parse::<Fixed>().ok(), "{digits}");
    }
}

#[test]
fn values_that_do_not_fit_are_named() {
    for (declaration, value, fault) in [
        (r#""int""#, "5.5", "[wrong-type] 1.json:1:26: error: `X.S.F` .. whole number, but is 5.5"),
        (r#""int""#, "9223372036854775808", "[wrong-type] .. 64-bit"),
        (r#""int""#, r#""5""#, "[wrong-type]"),
        (r#""fixed""#, "3e9", "[wrong-type] .. between"),
        (r#""bool""#, "1", "[wrong-type] .. true or false"),
        (r#""list""#, "{}", "[wrong-type] .. a list, but is an object"),
        (r#"{"type": "list", "items": {"N": "int"}}"#, r#"[{}, {"N": true}]"#, "[wrong-type] .. `X.S.F[1].N`"),
        (r#"{"type": "int", "min": 1}"#, "0", "[out-of-range] .. at least 1, but is 0"),
        (r#"{"type": "fixed", "max": 0.1}"#, "0.11", "[out-of-range] .. at most 0.1,"),
        (r#"{"type": "enum", "values": ["Fire"]}"#, r#""Fier""#, "[unknown-value] .. did you mean `Fire`?"),
        (r#"{"type": "ref", "concept": "U"}"#, r#""Club""#, "[wrong-concept] .. `U`"),
        (r#""ref""#, r#""Clob""#, "[dangling-ref] .. warning .. did you mean `Club`?"),
        (r#"{"Maximum": "int"}"#, r#"{"Maximun": 1}"#, "[unknown-field] 1.json:1:27 .. did you mean `Maximum`?"),
        (r#"{"type": "int", "default": 9223372036854775807}"#, r#"{"$add": 1}"#, "[bad-operator] .. too large"),
    ] {
        only_fault(&with_field(declaration, &[value]), fault);
    }
}

#[test]
fn a_faulty_declaration_is_named_even_if_nothing_uses_it() {
    for (declaration, fault) in [
        (r#""strng""#, "[bad-schema] .. did you mean `string`?"),
        (r#"{"type": "int", "defualt": 1}"#, "[bad-schema] .. did you mean `default`?"),
        (r#"{"type": "ref", "concpt": "Item"}"#, "[bad-schema] .. did you mean `concept`?"),
        (r#"{"type": "int", "min": 2, "max": 1}"#, "[bad-schema] .. above"),
        (r#"{"type": "int", "min": 0.5}"#, "[bad-schema] .. 0.5"),
        (r#""enum""#, "[bad-schema] .. `values`"),
        ("5", "[bad-schema] .. expected a type"),
        (r#"{"type": "int", "default": "x"}"#, "[wrong-type] .. the default"),
        (r#"{"type": "int", "min": 1, "default": 0}"#, "[out-of-range] .. the default"),
    ] {
        only_fault(&with_field(declaration, &[]), fault);
    }
    only_fault(
        &pipeline(&[r#"{"$aspects": {"Health": {}}, "$concepts": {"U": {"aspects": ["Helth"]}}}"#]),
        "warning .. `Health`?",
    );
}

#[test]
fn concepts_give_their_aspects_and_defaults_are_not_inherited() {
    let knowledge = build(&[r#"{
        "$aspects": {"Health": {"Now": "int", "Max": {"type": "int", "default": 10}}, "Cost": {"type": "int", "default": 2}},
        "$concepts": {"Creature": {"aspects": ["Health", "Cost"]}, "Unused": {}},
        "Tough": {"$Creature": {"Health": {"Max": 99}}}, "Plain": {"$Creature": {}}, "Rock": {"$Thing": {}},
        "Heir": {"$inherits": ["Tough", "Plain"]}, "Ghost": {"$inherits": "Plain", "$Creature": null, "$Thing": {}}}"#]);
    assert_eq!(read(&knowledge, "Plain"), r#"{"Health":{"Max":10},"Cost":2}"#);
    assert_eq!(["Heir.Health.Max", "Rock", "Ghost"].map(|path| read(&knowledge, path)), ["99", "{}", "{}"]);
    assert!(knowledge.find_field("Health.Now").is_some() && knowledge.find_concept("Unused").is_some());
}

#[test]
fn a_mod_may_extend_the_hosts_schema_but_not_retype_it() {
    let host = r#"{"$aspects": {"S": {"N": "int", "E": {"type": "enum", "values": ["a"]}}}}"#;
    let with = |data: &str| pipeline(&[data]).declare_schema(NamedBytes::new("host", host)).clone();
    let extension = r#"{"$aspects": {"S": {"More": "bool", "E": {"values": {"$append": ["b"]}}}}, "X": {"$U": {"S": {"E": "B", "More": true}}}}"#;
    assert_eq!(read(&clean(&with(extension)), "X.S"), r#"{"E":"b","More":true}"#);
    only_fault(&with(r#"{"$aspects": {"S": {"N": "float"}}}"#), "[retyped] 0.json:1:15 .. `S.N`");
    only_fault(&with(r#"{"$aspects": {"S": null}}"#), "[retyped] .. `S`");
    only_fault(
        Pipeline::new().declare_schema(NamedBytes::new("host", r#"{"X": {"$U": {}}}"#)),
        "[bad-schema] host:1:2",
    );
}

#[test]
fn an_abstract_being_is_checked_for_names_and_types_only() {
    let source =
        r#"{"$aspects": {"S": {"N": {"type": "int", "min": 1}}}, "A": {"$abstract": true, "S": {"N": 0, "M": 1}}}"#;
    assert_eq!(faults(&pipeline(&[source])).len(), 1);
    only_fault(&pipeline(&[source]), "[unknown-field]");
}

#[test]
fn undeclared_types_are_inferred_from_all_beings() {
    let knowledge = build(&[r#"{"A": {"$U": {"S": {"I": 1, "F": 1, "T": {"$ref": "A"}, "M": 1, "L": [1]}}},
        "B": {"$U": {"S": {"I": 2, "F": 1.5, "T": "x", "M": true, "L": []}}}}"#]);
    let kind = |path| knowledge.field_type(knowledge.find_field(path).unwrap()).unwrap().form.kind();
    let expected = [Some(Kind::Object), Some(Kind::Int), Some(Kind::Float), Some(Kind::Text), None, Some(Kind::List)];
    assert_eq!(["S", "S.I", "S.F", "S.T", "S.M", "S.L"].map(kind), expected);
}

#[test]
fn the_gameplay_hash_leaves_out_cosmetic_fields_and_nothing_else() {
    const BASE: &str = r#"{
        "$aspects": {
            "Label": {"type": "string", "cosmetic": true},
            "Look": {"Icon": {"type": "string", "cosmetic": true}},
            "Unit": {"Men": "int", "Motto": {"type": "string", "cosmetic": true}},
            "Ranks": {"type": "list", "items": {"Pay": "int", "Title": {"type": "string", "cosmetic": true}}},
            "Odd": {"type": "int", "cosmetic": "bool"}
        },
        "Pike": {"$Troop": {}, "Unit": {"Men": 5}, "Label": "Pike", "Ranks": [{"Pay": 1, "Title": "Private"}], "Odd": {"type": 1}}
    }"#;
    let base = build(&[BASE]);
    for (patch, is_cosmetic) in [
        (r#""Label": "Pique""#, true),
        (r#""Label": null"#, true),
        (r#""Look": {"Icon": "pike.png"}"#, true),
        (r#""Unit": {"Motto": "En avant"}"#, true),
        (r#""Ranks": [{"Pay": 1, "Title": "Soldat"}]"#, true),
        (r#""Ranks": [{"Pay": 2, "Title": "Private"}]"#, false),
        (r#""Unit": {"Men": 6}"#, false),
        (r#""Odd": {"cosmetic": true}"#, false),
    ] {
        let patched = build(&[BASE, &format!(r#"{{"Pike": {{{patch}}}}}"#)]);
        assert_ne!(patched.content_hash(), base.content_hash(), "{patch}");
        assert_eq!(patched.gameplay_hash() == base.gameplay_hash(), is_cosmetic, "{patch}");
        assert_eq!(
            keel_core::knowledge::Knowledge::open(&patched.bake()).unwrap().gameplay_hash(),
            patched.gameplay_hash()
        );
    }
    let full = build(&[BASE, r#"{"Pike": {"Look": {"Icon": ""}, "Unit": {"Motto": ""}}}"#]);
    let marked = ["Label", "Look", "Look.Icon", "Unit.Motto", "Unit", "Unit.Men", "Ranks"];
    assert_eq!(
        marked.map(|path| full.is_cosmetic(full.find_field(path).unwrap())),
        [true, true, true, true, false, false, false]
    );
    only_fault(&pipeline(&[r#"{"$aspects": {"A": {"type": "int", "cosmetic": 1}}}"#]), "expected true or false");
}

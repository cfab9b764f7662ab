//! Large and deep data below the limits, and refusals past them.

use keel_core::base::{Diagnostics, ErrorKind};
use keel_core::knowledge::{Knowledge, Pipeline, limits};

use crate::support::{build, faults, files, only_fault, pipeline, read};

fn object(members: impl Iterator<Item = String>) -> String {
    format!("{{{}}}", members.collect::<Vec<_>>().join(","))
}

#[test]
fn nesting_works_to_its_limit_and_is_refused_past_it() {
    let nested = |depth: usize, leaf: &str| {
        format!(r#"{{"X": {{"$U": {{}}, "a": {}{leaf}{}}}}}"#, r#"{"a":"#.repeat(depth), "}".repeat(depth))
    };
    let depth = limits::DEPTH - 3;
    let knowledge = build(&[&nested(depth, "1"), &nested(depth, r#"{"$add": 1}"#)]);
    assert_eq!(read(&Knowledge::open(&knowledge.bake()).unwrap(), &format!("X{}", ".a".repeat(depth + 1))), "2");
    only_fault(&pipeline(&[&nested(100_000, "1")]), "limit of 100 levels");
    only_fault(&files(&[("a.csv", &format!("id,a{}", ".a".repeat(limits::DEPTH)))]), "limit of 100");
}

#[test]
fn a_long_chain_and_a_long_cycle_need_no_stack() {
    let heirs =
        || (0..20_000).map(|index| format!(r#""B{index}": {{"inherits": "B{}", "N": {{"$add": 1}}}}"#, index + 1));
    let chain = object(heirs().chain([r#""B20000": {"$U": {"N": 0}}"#.to_owned()]));
    assert_eq!(read(&build(&[&chain]), "B0.N"), "20000");
    let cycle = object(heirs().chain([r#""B20000": {"inherits": "B0"}"#.to_owned()]));
    only_fault(&pipeline(&[&cycle]), "[inheritance-cycle] .. B20000 -> B0 -> B1 -> .. -> ... -> B20000");
}

#[test]
fn wide_objects_merge_by_name() {
    let wide = |value: &str| {
        format!(r#"{{"X": {{"$U": {{"M": {}}}}}}}"#, object((0..20_000).map(|index| format!(r#""k{index}": {value}"#))))
    };
    let knowledge = build(&[&wide("1"), &wide(r#"{"$add": 1}"#).to_uppercase()]);
    assert_eq!((knowledge.find_value("X.M").unwrap().len(), read(&knowledge, "X.M.k19999").as_str()), (20_000, "2"));
}

#[test]
fn too_many_faults_are_cut_short() {
    let references = (0..limits::DIAGNOSTICS + 5).map(|index| format!(r#""r{index}": {{"$ref": "no"}}"#));
    let found = faults(&pipeline(&[&format!(
        r#"{{"X": {{"$U": {{"L": [{}]}}}}, "Y": {{}}}}"#,
        references.map(|it| format!("{{{it}}}")).collect::<Vec<_>>().join(",")
    )]));
    assert_eq!(found.len(), limits::DIAGNOSTICS + 2);
    assert!(found[limits::DIAGNOSTICS].starts_with("[no-concept]") && found.last().unwrap().starts_with("[too-many]"));
}

#[test]
fn long_names_and_too_many_sources_are_refused_by_name() {
    only_fault(&pipeline(&[&format!(r#"{{"{}": {{"$U": {{}}}}}}"#, "é".repeat(600))]), "[limit] .. 1024 bytes");
    let mut crowded = Pipeline::new();
    (0..=limits::SOURCES).for_each(|_| _ = crowded.add_source("s", Vec::new()));
    assert_eq!(crowded.build(&mut Diagnostics::default()).unwrap_err().kind(), ErrorKind::LimitExceeded);
}

use keel::diagnostics::*;
use keel::knowledge::*;

use crate::*;

/// Builds one file, and shows `then` the result.
pub fn build(file: &str, text: &str, then: impl FnOnce(KeelKnowledge) -> KeelStatus) -> KeelStatus {
    unsafe {
        let (pipeline, mut built) = (got(|out| keel_pipeline_create(null(), out)), 0);
        ok(keel_pipeline_add_bytes(pipeline, chars("s"), 1, chars(file), file.len(), text.as_ptr().cast(), text.len()));
        let status = keel_pipeline_build(pipeline, 0, &mut built);
        ok(keel_pipeline_destroy(pipeline));
        let status = if status == KEEL_OK { then(built) } else { status };
        ok(keel_knowledge_destroy(built));
        status
    }
}

fn builds(file: &str) -> impl Fn(&String) -> KeelStatus {
    move |text| build(file, text, |_| KEEL_OK)
}

fn int_of(knowledge: KeelKnowledge, being: &str, path: &str) -> i64 {
    unsafe {
        let being = got(|out| keel_knowledge_find_being(knowledge, chars(being), being.len(), out));
        let field = got(|out| keel_knowledge_find_field(knowledge, 0, chars(path), path.len(), out));
        got(|out| keel_knowledge_get_int(knowledge, being, field, out))
    }
}

/// Checks a value, before and after baking.
fn has(being: &str, path: &str, wanted: i64) -> impl FnOnce(KeelKnowledge) -> KeelStatus {
    move |knowledge| unsafe {
        let mut size = 0;
        keel_knowledge_bake(knowledge, null_mut(), 0, &mut size);
        let mut baked = vec![0u8; size];
        ok(keel_knowledge_bake(knowledge, baked.as_mut_ptr().cast(), size, null_mut()));
        let opened = got(|out| keel_knowledge_open_bytes(baked.as_ptr().cast(), size, out));
        assert_eq!([knowledge, opened].map(|it| int_of(it, being, path)), [wanted; 2]);
        keel_knowledge_destroy(opened)
    }
}

#[test]
fn nesting() {
    for (open, close) in [(r#"{"a":"#, "}"), ("[", "]")] {
        let nested = |depth: usize| {
            format!(r#"{{"X": {{"$U": {{}}, "a": {}1{}}}}}"#, open.repeat(depth - 2), close.repeat(depth - 2))
        };
        bounded(100, 1_000_000, nested, builds("a.json"));
    }
    let column = |parts| format!("id,$concepts,{}\nX,U,1", joined(parts, ".", |_| "a".into()));
    bounded(100, 500, column, builds("a.csv"));
}

#[test]
fn names() {
    for form in [r#"{"?": {"$U": {}}}"#, r#"{"X": {"$U": {}, "?": 1}}"#, r#"{"X": {"$U": {"A": {"?": 1}}}}"#] {
        bounded(1024, 1 << 20, |size| form.replace('?', &letters(size)), builds("a.json"));
    }
}

#[test]
#[ignore = "slow"]
fn text_of_all_files() {
    // The count starts at 1, and a file adds one more than its length.
    bounded(1 << 29, 1 << 30, |size| format!("{{}}{}", " ".repeat(size - 4)), builds("a.json"));
}

#[test]
#[ignore = "slow"]
fn sources() {
    let crowded = |count| unsafe {
        let pipeline = got(|out| keel_pipeline_create(null(), out));
        for index in 0..count {
            let text = format!(r#"{{"X": {{"$U": {{"N": {index}}}}}}}"#);
            let (data, size) = (text.as_ptr().cast(), text.len());
            ok(named(index, |name, length| {
                keel_pipeline_add_bytes(pipeline, name, length, c"a.json".as_ptr(), NUL, data, size)
            }));
        }
        pipeline
    };
    bounded(10_000, 100_000, crowded, |&pipeline| unsafe { keel_pipeline_build(pipeline, 0, &mut 0) });
}

/// A parent of 10,000 values and its heirs, padded to a size.
fn family(heirs: usize, size: usize) -> String {
    let values = joined(10_000, ",", |index| format!(r#""v{index}":1"#));
    let heirs = joined(heirs, ",", |index| format!(r#""H{index}":{{"inherits":"P","A":{{"v0":2}}}}"#));
    let text = format!(r#"{{"P":{{"$U":{{"A":{{{values}}}}}}},{heirs}}}"#);
    format!("{text}{}", " ".repeat(size - text.len()))
}

#[test]
#[ignore = "slow"]
fn values_after_inheritance() {
    let (size, limit) = (1 << 23, (1 << 25) + (1 << 23) + 2);
    ok(build("a.json", &family(limit / 10_010, size), has("H4000", "A.v9999", 1)));
    for heirs in [limit / 9_990, 150_000] {
        let text = family(heirs, size);
        past(limit, || builds("a.json")(&text));
    }
}

#[test]
#[ignore = "slow"]
fn values_in_a_sheet() {
    // Each cell makes a value for every part of its column's path.
    let sheet =
        |rows| format!("id,$concepts,a{}\n{}", ".a".repeat(49), joined(rows, "\n", |row| format!("{row:07},U,1")));
    ok(builds("a.csv")(&sheet(24_000)));
    for text in [sheet(28_000), sheet(2_000_000)] {
        past((1 << 20) + text.len(), || builds("a.csv")(&text));
    }
}

#[test]
#[ignore = "slow"]
fn listed_faults() {
    for (faults, listed) in [(10_000, 10_000), (10_001, 10_001), (1_000_000, 10_001)] {
        let text = format!("{{{}}}", joined(faults, ",", |index| format!(r#""B{index}": {{"inherits": "C{index}"}}"#)));
        unsafe {
            let (pipeline, list) =
                (got(|out| keel_pipeline_create(null(), out)), got(|out| keel_diagnostics_create(out)));
            ok(keel_pipeline_add_bytes(pipeline, chars("s"), 1, chars("a.json"), 6, text.as_ptr().cast(), text.len()));
            assert_eq!(keel_pipeline_build(pipeline, list, &mut 0), KEEL_ERROR_BAD_DATA);
            assert_eq!(got(|out| keel_diagnostics_get_count(list, out)), listed);
        }
    }
}

#[test]
#[ignore = "slow"]
fn an_inheritance_chain_of_a_million() {
    let heir = |index| format!(r#""B{index}": {{"inherits": "B{}", "N": {{"$add": 1}}}}"#, index + 1);
    let text = format!(r#"{{{}, "B1000000": {{"$U": {{"N": 0}}}}}}"#, joined(1_000_000, ",", heir));
    ok(build("a.json", &text, has("B0", "N", 1_000_000)));
}

#[test]
#[ignore = "slow"]
fn two_million_beings() {
    let being = |index| format!(r#""B{index}": {{"$U": {{"Health": {{"Max": {index}}}}}, "Foe": {{"$ref": "B0"}}}}"#);
    ok(build("a.json", &format!("{{{}}}", joined(2_000_000, ",", being)), has("B1999999", "Health.Max", 1_999_999)));
    let rows = joined(2_000_000, "\n", |index| format!("B{index},U,{index}"));
    ok(build("a.csv", &format!("id,$concepts,Health.Max\n{rows}"), has("B1999999", "Health.Max", 1_999_999)));
}

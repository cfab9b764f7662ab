//! Each edit of a file, by example.

use keel_core::authoring::document::{Document, JsonPath};
use keel_core::authoring::json::{Json, Keys};
use keel_core::authoring::limits::{DEPTH, JSON_BYTES};
use keel_core::base::{Diagnostics, ErrorKind::*, Result};

use crate::{assert_refused, at, json, open};

#[track_caller]
fn check(before: &str, edit: impl FnOnce(&mut Document) -> Result<()>, after: &str) {
    let mut document = open(before);
    edit(&mut document).unwrap();
    assert_eq!(document.text(), after);
}

#[test]
fn set_changes_only_what_differs() {
    let text = "{ \"A\" /* a */ : 1.50, // one\n  \"b\": [1, /* two */ 2, 3], \"c\": \"\\u0041\" }";
    check(text, |it| it.set(&JsonPath::ROOT, &json(r#"{"c": "A", "a": 1.5, "b": [1, 2, 3]}"#)), text);
    check(text, |it| it.set(&at("/a"), &json("7")), &text.replace("1.50", "7"));
    check(text, |it| it.set(&at("/b"), &json("[0, 1, 2, 3]")), &text.replace("[1", "[0, 1"));
    check(text, |it| it.set(&at("/b"), &json("[1, 2]")), &text.replace(", 3]", "]"));
}

#[test]
fn new_entries_follow_the_habits_of_the_file() {
    let add = |it: &mut Document| it.set(&at("/n/m"), &json("[1, 2]"));
    check(r#"{"a":1}"#, add, r#"{"a":1,"n":{"m":[1,2]}}"#);
    check(r#"{ "a": 1 }"#, add, r#"{ "a": 1, "n": { "m": [1, 2] } }"#);
    check("{\r\n\t\"a\": 1 // one\r\n}", add, "{\r\n\t\"a\": 1, // one\r\n\t\"n\": { \"m\": [1, 2] }\r\n}");
    check("{\r    \"a\": 1,\r}", add, "{\r    \"a\": 1,\r    \"n\": { \"m\": [1, 2] },\r}");
    check("{\n\t\"n\": { /* none */ }\n}", add, "{\n\t\"n\": { /* none */\n\t\t\"m\": [1, 2]\n\t}\n}");
    check("// Nothing yet", add, "// Nothing yet\n{\n  \"n\": { \"m\": [1, 2] }\n}\n");
    check("[1, 2 // two\n]", |it| it.insert(&JsonPath::ROOT, 2, &json("3")), "[1, 2, // two\n  3\n]");
}

#[test]
fn a_long_value_is_spread_over_lines() {
    let word = "w".repeat(60);
    let value = Json::list([word.as_str(); 2]);
    let after = format!("{{\n\t\"a\": [\n\t\t\"{word}\",\n\t\t\"{word}\"\n\t]\n}}");
    check("{\n\t\"a\": 1\n}", |it| it.set(&at("/a"), &value), &after);
}

#[test]
fn a_removed_entry_takes_only_the_comment_on_its_own_line() {
    let text = "{\n  // Above.\n  \"a\": 1, // Own.\n  \"b\": 2, \"c\": 3 // Shared.\n}";
    check(text, |it| it.remove(&at("/a")), "{\n  // Above.\n  \"b\": 2, \"c\": 3 // Shared.\n}");
    check(text, |it| it.remove(&at("/b")), &text.replace("\"b\": 2, ", ""));
    check(text, |it| it.remove(&at("/c")), &text.replace(", \"c\": 3", ""));
    check("[1, // one\n 2]", |it| it.remove(&at("/1")), "[1 // one\n]");
    check("[\n  1,\n\n  2,\n\n  3\n]", |it| it.remove(&at("/1")), "[\n  1,\n\n  3\n]");
    check("[\n  1\n]", |it| it.remove(&at("/0")), "[]");
}

#[test]
fn a_moved_entry_takes_its_comments_and_is_indented_anew() {
    let text =
        "{\n  \"a\": [\n    // Part.\n\n    // Above.\n    [\n      1\n    ], // Own.\n    2\n  ],\n  \"b\": [[3]]\n}";
    let after =
        "{\n  \"a\": [\n    // Part.\n\n    2,\n    // Above.\n    [\n      1\n    ] // Own.\n  ],\n  \"b\": [[3]]\n}";
    check(text, |it| it.move_entry(&at("/a/0"), &at("/a"), 1), after);
    let nested = "{\n  \"a\": {\n    // Why.\n    \"b\": [\n      1\n    ]\n  }\n}";
    let lifted = "{\n  // Why.\n  \"b\": [\n    1\n  ],\n  \"a\": {}\n}";
    check(nested, |it| it.move_entry(&at("/a/b"), &JsonPath::ROOT, 0), lifted);
}

#[test]
fn of_a_repeated_key_the_last_counts_and_no_earlier_one_comes_back() {
    let text = r#"{"a": 1, "b": 2, "A": 3}"#;
    check(text, |it| it.set(&at("/a"), &json("4")), r#"{"a": 1, "b": 2, "A": 4}"#);
    check(text, |it| it.remove(&at("/a")), r#"{"b": 2}"#);
    check(text, |it| it.rename(&at("/a"), "c\""), r#"{"c\"": 1, "b": 2, "c\"": 3}"#);
    assert_refused(open(text).move_entry(&at("/a"), &JsonPath::ROOT, 0), BadData, "given twice");
}

#[test]
fn a_file_keeps_its_encoding() {
    let encoders: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{FEFF}{text}").into_bytes(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encoders {
        let mut document = open(encode("{\"é\": 1} // €"));
        document.set(&at("/É"), &"ж😀".into()).unwrap();
        assert_eq!(document.to_bytes(), encode("{\"é\": \"ж😀\"} // €"));
    }
    let mut western = open_data(b"{\"\xE9\": 1} // \x80\x81", "windows-1252").unwrap();
    let before = western.text();
    western.set(&at("/é"), &"ж😀".into()).unwrap();
    assert_eq!(western.to_bytes(), b"{\"\xE9\": \"\\u0436\\ud83d\\ude00\"} // \x80\x81");
    assert_eq!(western.with_text(&before).unwrap().to_bytes(), b"{\"\xE9\": 1} // \x80\x81");
}

fn open_data(bytes: &[u8], encoding: &str) -> Result<Document> {
    Document::open_data("a.json", bytes, encoding.parse().unwrap(), &mut Diagnostics::default())
}

#[test]
fn a_file_that_would_not_be_written_back_is_refused() {
    assert_refused(open_data(b"{} // \x87\x90", "shift_jis"), BadData, "would not be written back");
    assert_refused(open_data(b"{} // \xE9", ""), BadData, "$$encoding");
}

#[test]
fn a_file_of_two_encodings_is_refused_at_the_stray_byte() {
    let mut found = Diagnostics::default();
    let opened = Document::open("a.json", b"{\"\xC3\x89p\xC3\xA9e\":\n \"caf\xE9\"}", Keys::Names, &mut found);
    assert!(opened.unwrap_err().to_string().contains("a.json:2:6: error: the text here is not UTF-8"));
    assert_eq!(found.error_count(), 1);
}

#[test]
fn a_refused_edit_names_its_cause_and_changes_nothing() {
    let text = r#"{"a": [1, [2]], "b": {"a": 0}, "c": 3}"#;
    let (mut it, one) = (open(text), json("1"));
    assert_refused(it.set(&at("/c/d"), &one), WrongType, "`c` is no object");
    assert_refused(it.set(&at("/a").index(2), &one), NotFound, "nothing at `a[2]`");
    assert_refused(it.set(&at("/x").index(0), &one), NotFound, "nothing at `x[0]`");
    assert_refused(it.insert(&at("/a"), 3, &one), InvalidArgument, "from 0 to 2");
    assert_refused(it.insert(&at("/b"), 0, &one), WrongType, "not a list");
    assert_refused(it.insert_member(&at("/b"), 0, "A", &one), AlreadyExists, "`A`");
    assert_refused(it.remove(&at("/x")), NotFound, "data.json");
    assert_refused(it.remove(&JsonPath::ROOT), InvalidArgument, "outermost");
    assert_refused(it.rename(&at("/a"), "B"), AlreadyExists, "`B`");
    assert_refused(it.rename(&at("/a/0"), "x"), WrongType, "no key");
    assert_refused(it.move_entry(&at("/a/1"), &at("/a/1"), 0), InvalidArgument, "into itself");
    assert_refused(it.move_entry(&at("/a"), &at("/b"), 0), AlreadyExists, "`a`");
    assert_refused(it.move_entry(&at("/a/0"), &at("/a"), 2), InvalidArgument, "from 0 to 1");
    assert_refused(it.transaction(|it| it.remove(&at("/c")).and_then(|()| it.remove(&at("/c")))), NotFound, "`c`");
    let deep = json(&("[".repeat(DEPTH) + &"]".repeat(DEPTH)));
    assert_refused(it.set(&at("/c"), &deep), LimitExceeded, "nested");
    assert_refused(it.insert(&at("/a"), 0, &deep), LimitExceeded, "nested");
    assert_eq!(it.text(), text);
}

#[test]
fn a_damaged_file_does_not_open() {
    let try_open = |bytes: &[u8]| {
        let mut found = Diagnostics::default();
        let outcome = Document::open("a.json", bytes, Keys::Exact, &mut found);
        assert_eq!(found.error_count(), 1);
        outcome
    };
    assert_refused(try_open(b"{\n \"a\": 1\n \"b\": 2}"), BadData, "a.json:2:8: error: a comma is missing");
    assert_refused(try_open(b"{} {}"), BadData, "a.json:1:4");
    assert_refused(try_open(b"\xEF\xBB\xBF\xE9"), BadData, "UTF-8");
    assert_refused(try_open(&[b'['; 100_000]), BadData, "nested past the limit");
    assert_refused(try_open(&vec![0; JSON_BYTES + 1]), LimitExceeded, "bytes");
}

#[test]
fn a_place_follows_the_edits() {
    let mut document = open("// x\n{\n  \"é\": [10, 20]\n}");
    document.insert_member(&JsonPath::ROOT, 0, "first", &json("1")).unwrap();
    let place = document.place(&at("/é/1"));
    assert_eq!((place.to_string().as_str(), &place.excerpt[place.marked]), ("data.json:4:13", "20"));
    assert_eq!(document.place(&at("/é/5/x")).to_string(), "data.json:4:8");
}

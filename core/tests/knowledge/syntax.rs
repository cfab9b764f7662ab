//! The JSON parser, against `serde_json` and on what people type.

use keel_core::base::{Diagnostics, NamedBytes, Random};
use keel_core::knowledge::Pipeline;
use keel_core::knowledge::jsonc::{Parsed, Parser, Token};
use serde_json::{Value as Json, json};

use crate::support::{clean, faults, files, only_fault, read};

fn tree(parser: &mut Parser<'_>) -> Parsed<Json> {
    Ok(match parser.value()? {
        Token::Null => Json::Null,
        Token::Bool(truth) => json!(truth),
        Token::Int(whole) => json!(whole),
        Token::Float(float) => json!(float),
        Token::Text(text) => json!(text),
        Token::List => {
            let mut items = Vec::new();
            while parser.next_item()? {
                items.push(tree(parser)?);
            }
            items.into()
        }
        Token::Object => {
            let mut object = json!({});
            while let Some(key) = parser.next_key()? {
                object[&*key] = tree(parser)?;
            }
            object
        }
    })
}

#[test]
fn numbers_and_texts_read_as_serde_json_reads_them() {
    let mut random = Random::new(3);
    for _ in 0..3000 {
        let letters = ['a', 'b', ' ', '"', '\\', '/', '\n', '\u{1}', '\u{7F}', 'é', '龍', '😀'];
        let text: String =
            (0..random.below(24)).map(|_| letters[random.below(12).saturating_sub(random.below(6)) as usize]).collect();
        let whole = random.next_u64() as i64 >> random.below(64);
        let decimal = format!("{}.{}", whole / 7, random.next_u64() >> random.below(64));
        let float = f64::from_bits(random.next_u64() >> 2);
        let written =
            format!(r#"[{}, {whole}, {decimal}, {float:e}, "\ud83d\ude00\u00e9\b\f"]"#, json!({ &text: text }));
        assert_eq!(tree(&mut Parser::new(&written)).unwrap(), written.parse::<Json>().unwrap(), "{written}");
    }
}

#[test]
fn spans_cover_keys_values_and_brackets() {
    let text = "{ /* a */ \"k\\n\" : [-1.5e3 ] }";
    let mut parser = Parser::new(text);
    let mut spans = Vec::new();
    for step in "vkvivik".chars() {
        match step {
            'v' => drop(parser.value().unwrap()),
            'k' => drop(parser.next_key().unwrap()),
            _ => drop(parser.next_item().unwrap()),
        }
        spans.push(&text[parser.span()]);
    }
    assert_eq!(spans, ["{", "\"k\\n\"", "[", "[", "-1.5e3", "]", "}"]);
}

#[test]
fn a_file_reads_the_same_however_it_is_saved() {
    let text = "// é\r{\u{A0}\"Hütte\": {\"$U\": {\"T\": \"a//b\t€\",},}, /* } */ \"$schema\": \"x\"}\r\n\u{1A}";
    let utf16 =
        |bytes: fn(u16) -> [u8; 2], mark: &str| format!("{mark}{text}").encode_utf16().flat_map(bytes).collect();
    let marked = format!("\u{FEFF}{text}").into_bytes();
    for bytes in [text.into(), marked, utf16(u16::to_le_bytes, "\u{FEFF}"), utf16(u16::to_be_bytes, "\u{FEFF}")] {
        let knowledge = clean(
            Pipeline::new().add_source("s", vec![NamedBytes::new("a.JSON", bytes), NamedBytes::new("empty.json", "")]),
        );
        assert_eq!(read(&knowledge, "hu\u{308}TTE.t"), r#""a//b\t€""#);
    }
}

#[test]
fn bad_syntax_is_explained_at_its_place() {
    for (value, fault) in [
        ("'a'", ":1:20: .. single quote"),
        ("“a”", "curly quote"),
        ("True", "lower case"),
        ("fast", "double quotes .. `fast`"),
        ("007", "leading zero"),
        ("1.2.3", "not a number"),
        ("1e999", "too large"),
        ("1,5", ":1:22: .. a name in double quotes"),
        ("\"a\nb\"", ":1:20: .. no closing quote"),
        (r#""C:\games""#, ":1:23: .. backslash"),
        (r#""\ud800""#, "whole character"),
        ("[1 2]", "`,` or `]`"),
        ("1 /* ", "never closed"),
        ("1}", "the end of the file, found `}`"),
        ("{", "found the end of the file"),
    ] {
        only_fault(
            &files(&[("a.json", &format!(r#"{{"X": {{"$U": {{"N": {value}}}}}}}"#))]),
            &format!("[syntax] a.json .. {fault}"),
        );
    }
}

#[test]
fn every_missing_comma_is_found_in_one_run() {
    let found = faults(&files(&[("a.json", "{\"X\": {\"$U\": {}\n\"L\": [{} {}]}\n\"Y\": {}}")]));
    let places: Vec<_> = found.iter().map(|fault| fault.split(": ").next().unwrap()).collect();
    assert_eq!(
        places,
        ["[syntax] a.json:1:16", "[syntax] a.json:2:9", "[syntax] a.json:2:14", "[no-concept] a.json:3:1"]
    );
}

#[test]
fn no_damage_to_a_file_panics() {
    let samples = [
        ("keel.json", r#"{"name": "é", "depends": [], "after": ["x"], "policy": "overlay", "priority": 1}"#),
        (
            "a.json",
            r#"{"$aspects": {"S": {"F": {"type": "fixed", "min": 0, "default": 1e7}, "L": {"type": "list", "of": "ref"}}},
            "$concepts": {"U": {"aspects": ["S"]}}, "A": {"$U": {"S": {"L": ["B"]}}, "T": "é\u00e9", "$renamedFrom": ["Z"]},
            "B": {"$inherits": ["A"], "S": {"F": {"$mul": 2}, "L": {"$remove": ["B"]}}, "T": null, "R": {"$ref": "A"}}}"#,
        ),
        (
            "b.csv",
            "title\nid;$concepts;$inherits;S.F;S.L;Q.é\nC;U|V;A;1,5;A|B;\"x\"\"y\"\nD;;C;\"{\"\"$add\"\": 1}\";[\"A\"];\n",
        ),
    ];
    let mut random = Random::new(4);
    let mut built = 0;
    for _ in 0..4000 {
        let mut files: Vec<_> = samples.iter().map(|&(name, text)| NamedBytes::new(name, text)).collect();
        let bytes = &mut files[(random.below(5) as usize).div_ceil(2)].bytes;
        for _ in 0..=random.below(2) {
            let [from, to] = [(); 2].map(|()| random.below(bytes.len() as u64) as usize);
            let piece = bytes[from..].iter().take(random.below(12) as usize).copied().collect::<Vec<_>>();
            bytes.splice(to..bytes.len().min(to + random.below(8) as usize), piece);
        }
        if let Ok(knowledge) = Pipeline::new().add_source("s", files).build(&mut Diagnostics::default()) {
            keel_core::knowledge::Knowledge::open(&knowledge.bake()).unwrap();
            built += 1;
        }
    }
    assert!((100..3900).contains(&built), "{built}");
}

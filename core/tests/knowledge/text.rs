//! Encodings, and files that are not read.

use keel_core::base::NamedBytes;
use keel_core::knowledge::{Knowledge, Pipeline};

use crate::support::{clean, dump, faults, only_fault, read};

fn source(files: &[(&str, &[u8])]) -> Pipeline {
    let mut pipeline = Pipeline::new();
    files.iter().for_each(|&(name, bytes)| _ = pipeline.add_to_source("base", NamedBytes::new(name, bytes)));
    pipeline
}

fn sheet(label: &[u8]) -> Vec<u8> {
    [b"id;$concepts;Label\nX;U;", label].concat()
}

#[test]
fn a_code_page_is_declared_and_never_guessed() {
    for (encoding, bytes, text) in [
        ("windows-1250", &b"\xA3ucznik"[..], "Łucznik"),
        ("cp1251", b"\xEC\xE5\xF7", "меч"),
        ("GBK", b"\xBD\xA3\xCA\xBF", "剑士"),
        ("shift_jis", b"\x8C\x95\x83\x5C", "剣ソ"),
    ] {
        let (bytes, text) = (sheet(bytes), format!("\"{text}\""));
        only_fault(&source(&[("a.csv", &bytes)]), "[bad-encoding] a.csv:2: .. save the file as UTF-8 .. $$encoding");
        let manifest = format!(r#"{{"$$encoding": "{encoding}"}}"#);
        let mut declared = source(&[("a.csv", &bytes), ("keel.json", manifest.as_bytes())]);
        let knowledge = clean(declared.set_encoding("koi8-r".parse().unwrap()));
        assert_eq!(read(&knowledge, "X.Label"), text);
        assert_eq!(read(&clean(source(&[("a.csv", &bytes)]).set_encoding(encoding.parse().unwrap())), "X.Label"), text);
        let baked = Knowledge::open(&knowledge.bake()).unwrap();
        assert_eq!(dump(&clean(Pipeline::new().add_sources_of(&baked))), dump(&knowledge));
    }
}

#[test]
fn the_declaration_reads_windows_1252_as_keel_0_1_did() {
    let upper_half: Vec<u8> = (0x80..=0xFF).collect();
    let manifest = b"{\"name\": \"\xC9t\xE9\", \"$$encoding\": \"windows-1252\"}";
    let knowledge = clean(&source(&[("keel.json", manifest), ("a.csv", &sheet(&upper_half))]));
    let expected: String =
        "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8D}Ž\u{8F}\u{90}‘’“”•–—˜™š›œ\u{9D}žŸ".chars().chain('\u{A0}'..='ÿ').collect();
    assert_eq!(knowledge.find_value("X.Label").unwrap().as_text(), Some(&*expected));
    assert_eq!(knowledge.sources().next().unwrap().name, "Été");
}

#[test]
fn a_declaration_that_does_not_fit_is_reported() {
    let western = ("keel.json", &br#"{"$$encoding": "windows-1252"}"#[..]);
    only_fault(&source(&[western, ("a.csv", &sheet("é".as_bytes()))]), "[doubtful-encoding] a.csv:2:5: warning");
    let marked = ["\u{FEFF}".as_bytes(), &sheet("é".as_bytes())].concat();
    assert_eq!(read(&clean(&source(&[western, ("a.csv", &marked)])), "X.Label"), "\"é\"");
    only_fault(&source(&[("a.csv", &sheet(b"\xC3\x89p\xE9e"))]), "[bad-encoding] a.csv:2:7");
    only_fault(&source(&[("a.json", b"{\0}\0")]), "[bad-encoding] a.json:1:2 .. UTF-16");
    only_fault(&source(&[("keel.json", br#"{"$$encoding": "ansi"}"#)]), "[bad-manifest] keel.json:1:16 .. `ansi`");
    only_fault(&source(&[("keel.json", br#"{"encoding": "gbk"}"#)]), "[unknown-key] .. `$$encoding`?");
}

#[test]
fn a_file_that_looks_like_data_and_is_not_read_is_a_warning() {
    let wide: Vec<u8> = "\u{FEFF}Units\r\nid\tCost\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [
        ("a.XLS", &b"x"[..]),
        ("a.ods", b""),
        ("a.txt", b"Name\tCost\nOrc\t1"),
        ("a.txt", &wide),
        ("a.json.txt", b"{}"),
    ] {
        only_fault(&source(&[file]), &format!("[unread-file] {}: warning", file.0));
    }
    let readme = b"Read me\n\tGive each row an id, key or name.\n\tThanks.";
    let quiet =
        source(&[("README.txt", readme), ("a.ods", b""), ("A.csv", b""), ("~$b.xlsx", b"x"), (".~lock.b.ods", b"")]);
    assert_eq!(faults(&quiet), [""; 0]);
    assert_eq!(["a.xlsx", "a.xls", "a.txt"].map(|name| quiet.wants(name)), [true, false, false]);
}

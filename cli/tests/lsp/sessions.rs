//! Diagnostics, positions, and input that is wrong.

use serde_json::{Value, json};

use crate::client::Editor;
use crate::{DATA, RULES, game};

#[test]
fn faults_follow_unsaved_text_into_other_files_and_go_with_it() {
    let mut editor = game();
    editor.type_in("game/base.rules", RULES);
    editor.wait_for("game/base.rules", 1);
    let document = json!({ "uri": editor.uri("game/base.rules"), "version": 2 });
    let range = json!({ "start": { "line": 4, "character": 2 }, "end": { "line": 4, "character": 8 } });
    let change = json!({ "textDocument": document, "contentChanges": [{ "range": range, "text": "folk" }] });
    editor.notify("textDocument/didChange", change);
    editor.wait_for("game/base.rules", 2);
    assert_eq!(editor.faults(), ["game/base.rules:6:14-20 unknown-name", "game/data.json:4:58-64 unknown-name"]);
    editor.notify("textDocument/didClose", json!({ "textDocument": document }));
    assert_eq!(editor.faults(), [""; 0]);
}

#[test]
fn a_fault_in_the_data_hides_only_the_faults_that_it_may_cause() {
    let mut editor = game();
    editor.type_in("game/a.rules", "global { a => @Red; b => 1 + true\nc => * }");
    editor.type_in("game/data.json", &DATA.replace("\"Cost\": 7", "\"Cost\": true"));
    let codes = |faults: Vec<String>| Vec::from_iter(faults.iter().map(|it| it.split(' ').nth(1).unwrap().to_owned()));
    assert_eq!(codes(editor.faults()), ["wrong-type", "syntax", "wrong-type"]);
    editor.type_in("game/data.json", &DATA.replace("\"Cost\": 7", "\"Cost\": ]"));
    assert_eq!(codes(editor.faults()), ["syntax", "syntax"]);
}

#[test]
fn columns_are_utf_16_whatever_the_line_ends_and_the_encoding() {
    let mut editor = Editor::with(&[("keel.json", r#"{ "$$encoding": "windows-1252" }"#)]);
    editor.write("ältere.rules", b"global { gr\xF6\xDFe: int = x }");
    editor.write("marked.rules", "\u{FEFF}global { a => [\"😀\", y] }".as_bytes());
    editor.type_in("open.rules", "\u{FEFF}global { b => z\r\n c => \"😀{größe}\" == 𝒳\r d => q }");
    editor.type_in("sheet.csv", "$key;$concepts;$inherits\r\n😀;Unit;Nobody\r\n");
    let wanted = [
        "marked.rules:0:21-22 unknown-name",
        "open.rules:0:15-16 unknown-name",
        "open.rules:1:21-23 unknown-name",
        "open.rules:2:6-7 unknown-name",
        "sheet.csv:1:8-14 missing-parent",
        "ältere.rules:0:22-23 unknown-name",
    ];
    assert_eq!(editor.faults(), wanted);
    assert_eq!(editor.definition("open.rules", "\u{FEFF}global { b => \"😀😀😀😀{¦größe}\" }"), "ältere.rules:0:9-14");
}

#[test]
fn a_file_that_changes_on_disk_is_read_again() {
    let capabilities = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    let mut editor = Editor::started(&[], &[], |_| json!({ "capabilities": capabilities }));
    editor.type_in("a.rules", "global { a => @Red }");
    assert_eq!(editor.faults(), ["a.rules:0:14-18 unknown-name"]);
    assert!(editor.heard[0].starts_with("client/registerCapability"));
    editor.write("red.csv", b"$key,$concepts\nRed,Country");
    editor
        .notify("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": editor.uri("red.csv"), "type": 1 }] }));
    assert_eq!(editor.faults(), [""; 0]);
}

#[test]
fn wrong_messages_are_refused_and_the_session_goes_on() {
    let mut editor = game();
    editor.send_bytes(b"Content-Length: 3\r\n\r\n{]}Content-Length: 2\r\n\r\n\xFF\xFFno header\r\n");
    editor.notify("textDocument/didOpen", json!({ "textDocument": { "uri": editor.uri("game/a.rules") } }));
    editor.notify("textDocument/didChange", json!(7));
    editor.notify("workspace/didChangeConfiguration", json!({ "settings": { "keel": { "sources": 7 } } }));
    assert_eq!(editor.request("textDocument/hover", json!({})), Err(-32602));
    assert_eq!(editor.request("textDocument/rename", json!({})), Err(-32601));
    editor.type_in("game/a.rules", "global { a => \"😀\" + x }");
    for uri in [editor.uri("game/a.rules"), editor.uri("game/shut.rules"), "untitled:1".into(), "file:%FF".into()] {
        for (line, character) in [(0, 16), (0, u32::MAX), (u32::MAX, 0)] {
            for method in ["hover", "definition", "completion"] {
                let at =
                    json!({ "textDocument": { "uri": uri }, "position": { "line": line, "character": character } });
                assert!(editor.request(&format!("textDocument/{method}"), at).is_ok());
            }
        }
    }
    assert_eq!(editor.faults(), ["game/a.rules:0:21-22 unknown-name"]);
    assert!(editor.heard.iter().any(|it| it.starts_with("window/showMessage") && it.contains("lists of paths")));
    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    assert_eq!(editor.request("textDocument/hover", json!({})), Err(-32600));
    editor.notify("exit", Value::Null);
    assert_eq!(editor.end(), (0, String::new()));
    assert_eq!(game().end().0, 1);
}

#[test]
fn no_half_typed_file_makes_the_server_panic() {
    let mut editor = game();
    for (name, text) in [("game/base.rules", RULES), ("game/data.json", DATA)] {
        for end in (0..text.len()).step_by(3) {
            let rest = text[end..].split_once('\n').map_or("", |line| line.1);
            for method in ["hover", "completion"] {
                editor.ask(method, name, &format!("{}¦\n{rest}", &text[..end]));
            }
        }
        editor.type_in(name, text);
    }
    editor.request("shutdown", Value::Null).unwrap();
    assert_eq!(editor.end(), (0, String::new()));
}

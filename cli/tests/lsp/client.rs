//! An editor that talks to the real `keel lsp` over its standard input and output.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

pub struct Editor {
    _folder: tempfile::TempDir,
    /// Its name has a blank, a `#` and letters outside ASCII.
    pub root: PathBuf,
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    diagnostics: BTreeMap<String, Value>,
    /// The server's other notifications and requests.
    pub heard: Vec<String>,
}

pub fn uri_of(path: &Path) -> String {
    const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'#');
    let path = path.to_str().unwrap().replace('\\', "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
}

/// `LINE:START-END`, as the protocol counts.
fn shown(range: &Value) -> String {
    format!("{}:{}-{}", range["start"]["line"], range["start"]["character"], range["end"]["character"])
}

impl Editor {
    pub fn with(files: &[(&str, &str)]) -> Self {
        Self::started(files, &[], |root| json!({ "rootUri": uri_of(root) }))
    }

    pub fn started(files: &[(&str, &str)], arguments: &[&str], params: impl Fn(&Path) -> Value) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("Spiel #1 größe 游戏");
        std::fs::create_dir(&root).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_keel"));
        command.arg("lsp").args(arguments).current_dir(&root).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.stderr(Stdio::piped()).spawn().unwrap();
        let (input, output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (diagnostics, heard) = Default::default();
        let mut editor = Self { _folder: folder, root, server, input, output, diagnostics, heard };
        files.iter().for_each(|(name, text)| editor.write(name, text.as_bytes()));
        assert_eq!(editor.request("initialize", params(&editor.root)).unwrap()["serverInfo"]["name"], "keel");
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        let path = self.root.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    pub fn uri(&self, name: &str) -> String {
        uri_of(&self.root.join(name))
    }

    fn name(&self, uri: &str) -> String {
        let [uri, root] = [uri, &self.uri("")].map(|uri| percent_decode_str(uri).decode_utf8().unwrap().into_owned());
        // The server's own folder may have been reached through a link.
        let folder = root.trim_end_matches('/').rsplit('/').next().unwrap();
        uri.split_once(folder).map_or(&*uri, |parts| &parts.1[1..]).into()
    }

    pub fn checked_files(&self) -> usize {
        self.diagnostics.len()
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.write_all(bytes).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.input).unwrap();
    }

    /// Reads one message, and gives it if it is a response.
    fn receive(&mut self) -> Option<Result<Value, i32>> {
        match Message::read(&mut self.output).unwrap().expect("the server has ended") {
            Message::Response(response) => return Some(response.response_result.map_err(|error| error.code)),
            Message::Notification(Notification { method, params }) if method == "textDocument/publishDiagnostics" => {
                self.diagnostics.insert(self.name(params["uri"].as_str().unwrap()), params);
            }
            Message::Notification(Notification { method, params })
            | Message::Request(Request { method, params, .. }) => self.heard.push(format!("{method} {params}")),
        }
        None
    }

    /// The result, or the error's code.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, i32> {
        Message::from(Request::new(1.into(), method.into(), params)).write(&mut self.input).unwrap();
        std::iter::repeat_with(|| self.receive()).flatten().next().unwrap()
    }

    /// Opens a file, or replaces its unsaved text.
    pub fn type_in(&mut self, name: &str, text: &str) {
        let document = json!({ "uri": self.uri(name), "languageId": "keel", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// Waits, with no request, until a version of a file has been checked.
    pub fn wait_for(&mut self, name: &str, version: i32) {
        while self.diagnostics.get(name).is_none_or(|params| params["version"] != version) {
            self.receive();
        }
    }

    /// Every diagnostic, as `FILE:LINE:START-END CODE`. A hover is answered only after they have been published.
    pub fn faults(&mut self) -> Vec<String> {
        self.ask("hover", "no file", "¦");
        let of_file = |(name, params): (&String, &Value)| {
            let line = |it: &Value| format!("{name}:{} {}", shown(&it["range"]), it["code"].as_str().unwrap());
            Vec::from_iter(params["diagnostics"].as_array().unwrap().iter().map(line))
        };
        self.diagnostics.iter().flat_map(of_file).collect()
    }

    /// Gives a file a text, and asks about the place of the `¦` in it.
    pub fn ask(&mut self, method: &str, name: &str, marked: &str) -> Value {
        let before = marked.split_once('¦').unwrap().0;
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        if marked != "¦" || name.ends_with(".rules") {
            self.type_in(name, &marked.replace('¦', ""));
        }
        let position = json!({ "line": before.matches('\n').count(), "character": character });
        let params = json!({ "textDocument": { "uri": self.uri(name) }, "position": position });
        self.request(&format!("textDocument/{method}"), params).unwrap_or_else(|code| panic!("{code} for {marked}"))
    }

    pub fn definition(&mut self, name: &str, marked: &str) -> String {
        let found = self.ask("definition", name, marked);
        found["uri"].as_str().map_or("nowhere".into(), |uri| format!("{}:{}", self.name(uri), shown(&found["range"])))
    }

    /// The exit status, and what the server wrote to standard error.
    pub fn end(self) -> (i32, String) {
        drop(self.input);
        let output = self.server.wait_with_output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    }
}

//! `keel lsp`: a language server for rules and data. This file is its message loop.

mod answers;
mod discovery;
mod documents;
mod positions;
mod uris;
mod workspace;

use std::io::{self, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use keel_core::base::Result;
use keel_core::refuse;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, from_value, json};

use self::discovery::Settings;
use self::workspace::Workspace;

/// How long the editor must be quiet before the files are checked again, so that fast typing queues up no builds.
const DEBOUNCE: Duration = Duration::from_millis(40);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Serve an editor by the Language Server Protocol, on standard input and output
    Lsp {
        /// The game's sources, the base game first; by default they are found from the files that are opened
        #[arg(value_name = "SRC")]
        sources: Vec<PathBuf>,
        /// A folder whose folders are mods; they load after SRC, by name
        #[arg(long, value_name = "FOLDER", requires = "sources")]
        mods: Vec<PathBuf>,
        /// Read text in this encoding, unless a byte-order mark or a keel.json names another
        #[arg(long, value_name = "NAME")]
        encoding: Option<String>,
        /// Has no effect; some editors always pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
}

impl Command {
    pub fn run(self) -> Result<()> {
        let Self::Lsp { sources, mods, encoding, .. } = self;
        let arguments = Settings { sources, mods, encoding }.resolved(&std::env::current_dir().unwrap_or_default());
        let (mut server, messages) = (Server { arguments, workspace: None, is_shut_down: false }, read_messages());
        loop {
            let when_quiet = |_| {
                server.workspace.iter_mut().for_each(|workspace| _ = catch_panic(|| workspace.refresh()));
                messages.recv()
            };
            match messages.recv_timeout(DEBOUNCE).or_else(when_quiet) {
                Ok(Message::Request(request)) => send(server.answer(request)),
                Ok(Message::Notification(Notification { method, .. })) if method == "exit" => break,
                Ok(Message::Notification(notification)) => server.handle_notification(notification),
                Ok(Message::Response(_)) => {}
                Err(mpsc::RecvError) => break,
            }
        }
        if !server.is_shut_down {
            refuse!(Io, "the editor has gone without a `shutdown` request");
        }
        Ok(())
    }
}

/// Reads on a thread of its own. `lsp_server::Connection` is not used, since it ends at the first malformed message.
fn read_messages() -> Receiver<Message> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        loop {
            match Message::read(&mut io::stdin().lock()) {
                Ok(Some(message)) => _ = sender.send(message),
                Err(cause) if cause.kind() == ErrorKind::InvalidData => log("a malformed message was passed over"),
                Ok(None) | Err(_) => return,
            }
        }
    });
    receiver
}

/// If the editor has gone, the end of the input stops the server.
fn send(message: impl Into<Message>) {
    _ = message.into().write(&mut io::stdout().lock());
}

fn notify(method: &str, params: impl serde::Serialize) {
    send(Notification::new(method.into(), params));
}

fn log(message: &str) {
    notify("window/logMessage", json!({ "type": 2, "message": message }));
}

fn show_error(message: &str) {
    notify("window/showMessage", json!({ "type": 1, "message": format!("Keel: {message}") }));
}

/// A bug in one answer must not end the session. The panic's message goes to standard error, which editors log.
fn catch_panic<R>(work: impl FnOnce() -> R) -> Option<R> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

struct Server {
    arguments: Settings,
    /// None until `initialize`.
    workspace: Option<Workspace>,
    is_shut_down: bool,
}

impl Server {
    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let refusal = |code: ErrorCode, message: String| Response::new_err(id.clone(), code as i32, message);
        let (workspace, answer): (_, answers::Handler) = match (&*method, &mut self.workspace) {
            _ if self.is_shut_down => return refusal(ErrorCode::InvalidRequest, "the server is shut down".into()),
            ("initialize", None) => {
                self.workspace = Some(Workspace::new(self.arguments.clone(), &params));
                return Response::new_ok(id, capabilities());
            }
            (_, None) => return refusal(ErrorCode::ServerNotInitialized, "send `initialize` first".into()),
            ("shutdown", _) => {
                self.is_shut_down = true;
                return Response::new_ok(id, ());
            }
            ("textDocument/hover", Some(workspace)) => (workspace, answers::hover),
            ("textDocument/definition", Some(workspace)) => (workspace, answers::definition),
            ("textDocument/completion", Some(workspace)) => (workspace, answers::completion),
            _ => return refusal(ErrorCode::MethodNotFound, format!("`{method}` is not supported")),
        };
        match from_value(params).map(|at| catch_panic(|| answer(workspace, &at))) {
            Ok(Some(result)) => Response::new_ok(id, result),
            Ok(None) => refusal(ErrorCode::InternalError, "this is a bug in Keel; see the server's log".into()),
            Err(cause) => refusal(ErrorCode::InvalidParams, cause.to_string()),
        }
    }

    fn handle_notification(&mut self, Notification { method, params }: Notification) {
        let Some(workspace) = &mut self.workspace else { return };
        if let Some(Err(cause)) = catch_panic(|| workspace.handle_notification(&method, params)) {
            log(&format!("`{method}` was passed over: {cause}"));
        }
    }
}

fn capabilities() -> Value {
    json!({
        "serverInfo": { "name": "keel", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": { "openClose": true, "change": 2, "save": true },
            "hoverProvider": true,
            "definitionProvider": true,
            "completionProvider": { "triggerCharacters": [".", "@", "$"] },
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        },
    })
}

//! Keeps the editor from crashing at the end of a project's first `--import` or export.
//!
//! An editor that finds a new extension rebuilds its help on a thread, which then queues a call to the main one. If the
//! editor quits first, that call runs after the help has been freed (godotengine/godot#111048).

use godot::classes::GDExtensionManager;
use godot::prelude::*;

const SIGNAL: &str = "extensions_reloaded";

/// The options of a run in which nobody reads the help. The engine hides them from `OS.get_cmdline_args`.
const UNATTENDED: [&str; 4] = ["--headless", "--import", "--export-", "--quit"];

/// The editor listens for the signal only if it was running before the library was loaded.
pub fn skip_help() {
    if !std::env::args_os().any(|given| UNATTENDED.iter().any(|option| given.to_string_lossy().starts_with(option))) {
        return;
    }
    let mut manager = GDExtensionManager::singleton();
    for connection in manager.get_signal_connection_list(SIGNAL).iter_shared() {
        if let Some(handler) = connection.get("callable").and_then(|handler| handler.try_to::<Callable>().ok())
            && handler.object().is_some_and(|listener| listener.is_class("EditorNode"))
        {
            manager.disconnect(SIGNAL, &handler);
        }
    }
}

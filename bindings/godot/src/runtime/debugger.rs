//! Starts the script that answers the debugger's tab. It lies among the editor's tools, which no export has.

use godot::classes::{EngineDebugger, Os, ResourceLoader};
use godot::prelude::*;

const AGENT: &str = "res://addons/keel/editor/debugger/agent.gd";

/// Whether the editor's own binary runs the game, under a debugger.
pub fn is_debugged() -> bool {
    Os::singleton().has_feature("editor") && EngineDebugger::singleton().is_active()
}

pub fn start_agent(runtime: &Node) {
    let mut loader = ResourceLoader::singleton();
    if is_debugged()
        && loader.exists(AGENT)
        && let Some(mut script) = loader.load(AGENT)
    {
        script.call("start", vslice![runtime.get_tree()]);
    }
}

extends RefCounted
## Carries messages between a running game and the debugger's tab. [KeelRuntime] starts it.
##
## It only answers. While the tab asks nothing, none of this runs.

const Agent := preload("agent.gd")
const Observer := preload("observer.gd")

const PLUGIN := "res://addons/keel/editor/plugin.cfg"

var _observer := Observer.new()


static func start(tree: SceneTree) -> void:
	# Without the plugin, the editor would warn of an unknown message.
	var has_tab: bool = PLUGIN in ProjectSettings.get_setting("editor_plugins/enabled", [])
	if not has_tab or EngineDebugger.has_capture(&"keel"):
		return
	var agent := Agent.new()
	tree.set_meta(&"_keel_agent", agent)
	tree.root.tree_exiting.connect(agent._stop)
	EngineDebugger.register_message_capture(&"keel", agent._hear)
	EngineDebugger.send_message("keel:hello", [])


func _stop() -> void:
	EngineDebugger.unregister_message_capture(&"keel")


func _hear(_message: String, data: Array) -> bool:
	var request: Dictionary = data[0]
	# The engine delivers messages between any two lines of script, so a running game answers at the
	# end of its frame. One that is at a breakpoint never gets there.
	if request.is_stopped:
		_answer(request)
	else:
		_answer.call_deferred(request)
	return true


func _answer(request: Dictionary) -> void:
	EngineDebugger.send_message("keel:answer", [_observer.answer(request)])

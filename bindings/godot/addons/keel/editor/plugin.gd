@tool
extends EditorPlugin
## Puts Keel's tools in the editor: a main screen, and the being picker in the inspector.

const BeingInspector := preload("data/being_inspector.gd")
const Widgets := preload("widgets.gd")
const Workspace := preload("workspace.gd")

var workspace: Workspace
var _inspector: BeingInspector


func _enter_tree() -> void:
	Widgets.editor_theme = EditorInterface.get_editor_theme()
	Widgets.scale = EditorInterface.get_editor_scale()
	workspace = Workspace.new()
	workspace.hide()
	workspace.source_view.open_requested.connect(_open)
	EditorInterface.get_editor_main_screen().add_child(workspace)
	_inspector = BeingInspector.new()
	_inspector.watcher = workspace.watcher
	add_inspector_plugin(_inspector)


func _exit_tree() -> void:
	remove_inspector_plugin(_inspector)
	workspace.free()
	Widgets.editor_theme = null


func _has_main_screen() -> bool:
	return true


func _get_plugin_name() -> String:
	return "Keel"


func _get_plugin_icon() -> Texture2D:
	return EditorInterface.get_editor_theme().get_icon(&"GraphEdit", &"EditorIcons")


func _make_visible(visible: bool) -> void:
	workspace.visible = visible


func _get_unsaved_status(for_scene: String) -> String:
	var unsaved := workspace.machines.get_unsaved_paths()
	if unsaved.is_empty() or not for_scene.is_empty():
		return ""
	return "Save the state machines in %s?" % ", ".join(unsaved)


func _save_external_data() -> void:
	# The editor also asks as it closes, after the plugin has left.
	if is_instance_valid(workspace) and not workspace.machines.save():
		push_error("Keel: %s" % workspace.machines.status.text)


func _open(path: String, line: int) -> void:
	var is_text := path.get_extension() in ["json", "gd"] and ResourceLoader.exists(path)
	var resource: Resource = load(path) if is_text else null
	if resource == null:
		OS.shell_open(ProjectSettings.globalize_path(path))
		return
	EditorInterface.edit_resource(resource)
	EditorInterface.set_main_screen_editor("Script")
	EditorInterface.get_script_editor().goto_line.call_deferred(maxi(line - 1, 0))

@tool
extends EditorPlugin
## Adds Keel's tools: a main screen, a debugger tab, the being picker, and `.rules` files.

const BeingInspector := preload("data/being_inspector.gd")
const DataWatcher := preload("data/data_watcher.gd")
const DebuggerPlugin := preload("debugger/debugger_plugin.gd")
const RulesHighlighter := preload("rules/editor_highlighter.gd")
const Widgets := preload("widgets.gd")
const Workspace := preload("workspace.gd")

const TEXT_FILES := "docks/filesystem/textfile_extensions"

var workspace: Workspace
var debugger: DebuggerPlugin
var _highlighter := RulesHighlighter.new()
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
	EditorInterface.get_script_editor().register_syntax_highlighter(_highlighter)
	_show_rule_files()
	debugger = DebuggerPlugin.new()
	debugger.place_chosen.connect(_open)
	add_debugger_plugin(debugger)


func _exit_tree() -> void:
	EditorInterface.get_script_editor().unregister_syntax_highlighter(_highlighter)
	remove_debugger_plugin(debugger)
	debugger = null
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
	var unsaved := workspace.machines.get_unsaved_paths() + workspace.rules.get_unsaved_paths()
	if unsaved.is_empty() or not for_scene.is_empty():
		return ""
	return "Save the changes to %s?" % ", ".join(unsaved)


func _save_external_data() -> void:
	# The editor also asks as it closes, after the plugin has left.
	if is_instance_valid(workspace) and not workspace.machines.save():
		push_error("Keel: %s" % workspace.machines.status.text)
	if is_instance_valid(workspace) and not workspace.rules.save():
		push_error("Keel: %s" % workspace.rules.status.text)


# As text files, and not as resources, which Godot would export whether they are declared or not.
func _show_rule_files() -> void:
	var settings := EditorInterface.get_editor_settings()
	var extensions: String = settings.get_setting(TEXT_FILES)
	var files := EditorInterface.get_resource_filesystem()
	if "rules" in extensions.split(","):
		return
	# A window passes the change on at once, and within the first scan that enables plugins twice.
	if files.is_scanning() and DisplayServer.get_name() != "headless":
		files.filesystem_changed.connect(_show_rule_files, CONNECT_ONE_SHOT | CONNECT_DEFERRED)
		return
	settings.set_setting(TEXT_FILES, extensions + ",rules")
	if not files.is_scanning():
		files.scan()


func _open(file: String, line: int) -> void:
	var path := DataWatcher.complete(file)
	if workspace.open_rules(path, line):
		EditorInterface.set_main_screen_editor("Keel")
		return
	var is_text := path.get_extension() in ["json", "gd"] and ResourceLoader.exists(path)
	var resource: Resource = load(path) if is_text else null
	if resource == null:
		OS.shell_open(ProjectSettings.globalize_path(path))
		return
	EditorInterface.edit_resource(resource)
	EditorInterface.set_main_screen_editor("Script")
	EditorInterface.get_script_editor().goto_line.call_deferred(maxi(line - 1, 0))

@tool
extends CodeEdit
## One `.rules` file under edit, with its faults marked.

signal save_requested

const DataWatcher := preload("../data/data_watcher.gd")
const Highlighter := preload("highlighter.gd")
const Widgets := preload("../widgets.gd")

var path: String
var _file: _KeelRulesFile


func _init(file_path: String = "") -> void:
	path = file_path
	syntax_highlighter = Highlighter.new()
	gutters_draw_line_numbers = true
	highlight_current_line = true
	indent_automatic = true
	indent_use_spaces = true
	indent_size = 2
	auto_brace_completion_highlight_matching = true


func _gui_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if key and key.pressed and key.keycode == KEY_S and key.is_command_or_control_pressed():
		accept_event()
		save_requested.emit()


func is_modified() -> bool:
	return text != _file.text


## Reads the file, as one more edit that can be undone. Returns whether it could.
func reload() -> bool:
	var read: _KeelRulesFile = Widgets.quietly(func() -> Variant: return _KeelRulesFile.open(path))
	if read == null:
		return false
	_file = read
	if is_modified():
		var line := get_caret_line()
		var scrolled := scroll_vertical
		text = read.text
		set_caret_line(mini(line, get_line_count() - 1), false)
		scroll_vertical = scrolled
	return true


func save() -> bool:
	return Widgets.quietly(_file.save.bind(text)) == OK


## Builds the project's data with this text, and marks the lines that have faults.
func build() -> _KeelProjectData:
	var data: _KeelProjectData = Widgets.quietly(_file.build.bind(text))
	if data == null:
		return null
	for line in get_line_count():
		set_line_background_color(line, Color(0, 0, 0, 0))
	for one in data.diagnostics:
		if DataWatcher.complete(one.file) == path and one.line > 0 and one.line <= get_line_count():
			var role := "error" if one.severity == KeelDiagnostic.SEVERITY_ERROR else "warning"
			set_line_background_color(one.line - 1, Color(Widgets.color(role), 0.2))
	return data


func go_to(line: int) -> void:
	deselect()
	set_caret_line(clampi(line - 1, 0, get_line_count() - 1), false)
	set_caret_column(0, false)
	center_viewport_to_caret.call_deferred()
	if is_visible_in_tree():
		grab_focus()

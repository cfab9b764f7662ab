@tool
extends VBoxContainer
## A data file with one line marked. Godot's own editors show neither sheets nor unsaved machines.

signal open_requested(path: String, line: int)

const Highlighter := preload("../rules/highlighter.gd")
const Widgets := preload("../widgets.gd")

var path: String
## Counts from 1, and 0 means none.
var line: int
var code := CodeEdit.new()
var _title: Label


func _init() -> void:
	var bar := Widgets.row(self)
	_title = Widgets.caption(bar)
	Widgets.button(bar, "Edit", &"Edit", func() -> void: open_requested.emit(path, line))
	Widgets.tool(bar, "Close", &"Close", hide)
	code.editable = false
	code.gutters_draw_line_numbers = true
	code.add_theme_color_override(&"font_readonly_color", Widgets.color("font"))
	Widgets.fill(self, code)


func show_line(file: String, number: int, text: String) -> void:
	path = file
	line = number
	_title.text = "%s:%d" % [path, line] if line > 0 else path
	code.syntax_highlighter = Highlighter.new() if path.get_extension() == "rules" else null
	code.text = text
	for index in code.get_line_count():
		code.set_line_background_color(
			index, Color(Widgets.color("accent"), 0.25 if index == line - 1 else 0.0)
		)
	code.set_caret_line(clampi(line - 1, 0, code.get_line_count() - 1), false)
	code.set_line_as_first_visible.call_deferred(maxi(code.get_caret_line() - 2, 0))
	show()

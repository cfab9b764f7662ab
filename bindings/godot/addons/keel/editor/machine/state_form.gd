@tool
extends VBoxContainer
## The fields of one state.

## Asks for a call of [_KeelMachineFile].
signal edit_requested(method: StringName, arguments: Array)

const Outline := preload("outline.gd")
const Widgets := preload("../widgets.gd")

var name_field: LineEdit
var parent_choice: OptionButton
var initial_choice: OptionButton
var history_check: CheckBox
var start_button: Button
var remove_button: Button
var _state: String


func _init() -> void:
	var bar := Widgets.row(self)
	Widgets.heading(bar, "State")
	remove_button = Widgets.tool(
		bar, "Remove", &"Remove", func() -> void: edit_requested.emit(&"remove_state", [_state])
	)
	var grid := GridContainer.new()
	grid.columns = 2
	add_child(grid)
	Widgets.label(grid, "Name")
	name_field = Widgets.field(grid, "", _request.bind(&"rename_state"))
	Widgets.label(grid, "Inside")
	parent_choice = Widgets.choice(grid, _request.bind(&"set_parent"))
	Widgets.label(grid, "Initial child")
	initial_choice = Widgets.choice(grid, _request.bind(&"set_initial"))
	history_check = Widgets.check(
		self, "Return to the last active child", _request.bind(&"set_history")
	)
	var make_default := func() -> void: edit_requested.emit(&"set_default_state", [_state])
	start_button = Widgets.button(self, "Start here", &"PlayStart", make_default)


func show_state(outline: Outline, state: String) -> void:
	_state = state
	var facts: Dictionary = outline.states[state]
	var children := outline.children_of(state)
	var others := Array(outline.names).filter(
		func(other: String) -> bool: return not outline.is_inside(other, state)
	)
	Widgets.show_text(name_field, state)
	Widgets.offer(parent_choice, others, facts["parent"], "(the top)")
	Widgets.offer(initial_choice, children, facts["initial"], "(none)")
	history_check.set_pressed_no_signal(facts["history"])
	name_field.editable = not facts["shared"]
	remove_button.disabled = facts["shared"]
	initial_choice.disabled = children.is_empty()
	history_check.disabled = children.is_empty() and not facts["history"]
	start_button.disabled = state == outline.default_state


func _request(value: Variant, method: StringName) -> void:
	edit_requested.emit(method, [_state, value])

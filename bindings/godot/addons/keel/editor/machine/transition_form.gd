@tool
extends VBoxContainer
## The fields of one transition, with a row for each condition and influence.

## Asks for a call of [_KeelMachineFile].
signal edit_requested(method: StringName, arguments: Array)

const Outline := preload("outline.gd")
const Widgets := preload("../widgets.gd")

const LISTS := {"all": "All of", "any": "Any of", "none": "None of", "influences": "Influences"}
const OPERATORS: PackedStringArray = ["<", "<=", ">", ">=", "==", "!="]
const OTHER_SPELLINGS := {"=": "==", "<>": "!="}

var source_choice: OptionButton
var target_choice: OptionButton
var reenter_check: CheckBox
var earlier_button: Button
var remove_button: Button
## By key of the transition.
var fields: Dictionary
## By key of `LISTS`: the container of its rows, and the button that adds one.
var lists: Dictionary
var add_buttons: Dictionary
var _outline: Outline
var _source: String
var _index: int
var _transition: Dictionary


func _init() -> void:
	var bar := Widgets.row(self)
	Widgets.heading(bar, "Transition")
	earlier_button = Widgets.tool(
		bar,
		"Move up: the earlier wins a tie",
		&"MoveUp",
		func() -> void: _move(_source, _index - 1)
	)
	var remove := func() -> void: edit_requested.emit(&"remove_transition", [_source, _index])
	remove_button = Widgets.tool(bar, "Remove", &"Remove", remove)
	var grid := GridContainer.new()
	grid.columns = 4
	add_child(grid)
	Widgets.label(grid, "From")
	source_choice = Widgets.choice(
		grid, func(source: String) -> void: _move(source, _outline.transitions[source].size())
	)
	Widgets.label(grid, "To")
	target_choice = Widgets.choice(grid, _change.bind([], "target"))
	for key: String in ["priority", "after", "event"]:
		Widgets.label(grid, key.capitalize())
		fields[key] = Widgets.field(grid, "", _type.bind([], key))
	grid.add_child(Control.new())
	reenter_check = Widgets.check(grid, "Re-enter", _change.bind([], "reenter"))
	var formula := Widgets.row(self)
	Widgets.label(formula, "When")
	fields["when"] = Widgets.field(formula, "a formula of the rules", _type.bind([], "when"))
	for list: String in LISTS:
		var header := Widgets.row(self)
		Widgets.caption(header, LISTS[list]).add_theme_color_override(
			&"font_color", Widgets.faint()
		)
		add_buttons[list] = Widgets.tool(header, "Add", &"Add", _add_row.bind(list))
		lists[list] = VBoxContainer.new()
		add_child(lists[list])


func show_transition(outline: Outline, source: String, index: int) -> void:
	_outline = outline
	_source = source
	_index = index
	_transition = outline.transitions[source][index]
	Widgets.offer(source_choice, outline.names, source, "Any state")
	Widgets.offer(target_choice, outline.names, _transition["target"])
	reenter_check.set_pressed_no_signal(_transition["reenter"])
	earlier_button.disabled = index == 0
	for key: String in fields:
		Widgets.show_text(fields[key], _to_text(_transition[key]).replace("\n", " "))
	for list: String in LISTS:
		_show_rows(list)


## Rows are kept where they can be, so that the focus stays where the user is typing.
func _show_rows(list: String) -> void:
	var box: VBoxContainer = lists[list]
	var entries: Array = _transition[list]
	if box.get_child_count() != entries.size():
		Widgets.clear(box)
		for index in entries.size():
			_make_row(list, index)
	for index in entries.size():
		for key: String in entries[index]:
			var control := box.get_child(index).get_node(key)
			var value: Variant = entries[index][key]
			if control is OptionButton:
				Widgets.offer(control, OPERATORS, OTHER_SPELLINGS.get(value, value))
			else:
				Widgets.show_text(control, _to_text(value))


func _make_row(list: String, index: int) -> void:
	var row := Widgets.row(lists[list])
	var entry := [list, index]
	Widgets.field(row, "signal", _type.bind(entry, "signal"), 2.0).name = "signal"
	if list == "influences":
		Widgets.label(row, "×")
		Widgets.field(row, "weight", _type.bind(entry, "weight")).name = "weight"
	else:
		Widgets.choice(row, _change.bind(entry, "op")).name = "op"
		Widgets.field(row, "value", _type.bind(entry, "value")).name = "value"
		var exit := Widgets.field(row, "exit", _type.bind(entry, "exit_value"))
		exit.name = "exit_value"
		exit.tooltip_text = "The value to compare with while the target is active."
	Widgets.tool(row, "Remove", &"Close", _remove_row.bind(list, index)).name = "remove"


func _to_text(value: Variant) -> String:
	return Widgets.number(value) if value is float else "" if value == null else str(value)


## Text that is no number goes on as it is, to be refused with the reason.
func _type(text: String, entry: Array, key: String) -> void:
	var value: Variant = text
	if key not in ["signal", "event", "when"]:
		if text.is_empty():
			value = null
		elif text.is_valid_float():
			value = (
				text.to_int() as Variant
				if key == "after" and text.is_valid_int()
				else text.to_float()
			)
	_change(value, entry, key)


## `entry` is a list's key and an index in it, or empty for the transition itself.
func _change(value: Variant, entry: Array, key: String) -> void:
	var edited := _transition.duplicate(true)
	var holder: Dictionary = edited[entry[0]][entry[1]] if entry else edited
	holder[key] = value
	_submit(edited)


func _add_row(list: String) -> void:
	var edited := _transition.duplicate(true)
	var influence := {"signal": "Signal", "weight": 1.0}
	edited[list].append(
		influence if list == "influences" else {"signal": "Signal", "op": ">", "value": 0.0}
	)
	_submit(edited)


func _remove_row(list: String, index: int) -> void:
	var edited := _transition.duplicate(true)
	edited[list].remove_at(index)
	_submit(edited)


func _submit(edited: Dictionary) -> void:
	_transition = edited
	edit_requested.emit(&"set_transition", [_source, _index, edited])


func _move(source: String, index: int) -> void:
	edit_requested.emit(&"move_transition", [_source, _index, source, index])

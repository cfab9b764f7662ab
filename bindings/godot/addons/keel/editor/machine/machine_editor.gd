@tool
extends VBoxContainer
## Edits the project's state machines. Each edit is a call of [_KeelMachineFile], and a redraw.

## The data with the edits so far.
signal built(data: _KeelProjectData)

const MachineGraph := preload("machine_graph.gd")
const NewMachineDialog := preload("new_machine_dialog.gd")
const Outline := preload("outline.gd")
const Preview := preload("preview.gd")
const StateForm := preload("state_form.gd")
const TransitionForm := preload("transition_form.gd")
const Widgets := preload("../widgets.gd")

const HELP := """Drag from "connect" to a state, or to empty space, to add a transition.

Right-click to add a state. Drop a state on a frame to nest it.

Click a state or a transition to edit it here."""

## Undo and redo take their keys while the focus is in here, or nowhere.
var screen: Control = self
var file: _KeelMachineFile
var graph := MachineGraph.new()
var state_form := StateForm.new()
var transition_form := TransitionForm.new()
var preview := Preview.new()
var new_dialog := NewMachineDialog.new()
var machine_choice: OptionButton
var add_button: Button
var undo_button: Button
var redo_button: Button
var save_button: Button
var reload_button: Button
var status: Label
var _help: Label
var _outline := Outline.new()
## By path: the files that have, or have had, a machine.
var _files: Dictionary
## By path: the hash of each data file as it was last looked into.
var _hashes: Dictionary
var _state := Outline.ANY
var _index := -1
var _is_refresh_due := false


func _init() -> void:
	_add_toolbar()
	var split := HSplitContainer.new()
	var side := VSplitContainer.new()
	var scroll := ScrollContainer.new()
	var forms := VBoxContainer.new()
	Widgets.fill(self, split)
	Widgets.fill(split, graph)
	split.add_child(side)
	side.custom_minimum_size.x = 370 * Widgets.scale
	scroll.horizontal_scroll_mode = ScrollContainer.SCROLL_MODE_DISABLED
	Widgets.fill(side, scroll)
	Widgets.fill(side, preview, 1.2)
	Widgets.fill(scroll, forms)
	forms.add_child(state_form)
	forms.add_child(transition_form)
	_help = Widgets.label(forms)
	_help.autowrap_mode = TextServer.AUTOWRAP_WORD
	_help.add_theme_color_override(&"font_color", Widgets.faint())
	add_child(new_dialog)
	new_dialog.confirmed.connect(_create_machine)
	state_form.edit_requested.connect(_edit)
	transition_form.edit_requested.connect(_edit)
	preview.state_shown.connect(graph.mark_active)
	graph.chosen.connect(_choose)
	graph.link_requested.connect(_link)
	graph.state_requested.connect(_add_state)
	graph.nest_requested.connect(_nest)
	graph.removal_requested.connect(_remove)


func _shortcut_input(event: InputEvent) -> void:
	var focused := get_viewport().gui_get_focus_owner()
	if not is_visible_in_tree() or (focused != null and not screen.is_ancestor_of(focused)):
		return
	for button: Button in [undo_button, redo_button]:
		if event.is_action_pressed(&"ui_undo" if button == undo_button else &"ui_redo", true, true):
			# Even with nothing to undo, so that the keys never reach a scene that is out of sight.
			accept_event()
			if not button.disabled:
				button.pressed.emit()


## Takes in the data files, as a hash by path. One without unsaved edits follows the disk.
func show_files(hashes: Dictionary) -> void:
	for path: String in hashes:
		if path.get_extension().to_lower() == "json" and hashes[path] != _hashes.get(path):
			Widgets.quietly(_look_into.bind(path))
	for path: String in _hashes:
		if path not in hashes and path in _files and not _files[path].is_modified():
			_files.erase(path)
	_hashes = hashes
	_refresh_soon()


func get_unsaved_paths() -> PackedStringArray:
	return _files.keys().filter(func(path: String) -> bool: return _files[path].is_modified())


## Saves every edited file, and returns whether that worked. If not, `status` says why.
func save() -> bool:
	_commit_typing()
	var refusals: PackedStringArray = []
	for path in get_unsaved_paths():
		if Widgets.quietly(Callable(_files[path], &"save")) != OK:
			refusals.append(Keel.get_last_error_message())
	status.text = "; ".join(refusals)
	_show_toolbar()
	return refusals.is_empty()


func _add_toolbar() -> void:
	var bar := Widgets.row(self)
	machine_choice = Widgets.choice(bar, func(choice: Array) -> void: _open(choice[0], choice[1]))
	Widgets.tool(bar, "New machine", &"New", func() -> void: new_dialog.ask(_usual_path()))
	bar.add_child(VSeparator.new())
	add_button = Widgets.button(bar, "Add state", &"Add", _add_state.bind(null))
	undo_button = Widgets.button(bar, "Undo", &"UndoRedo", _edit.bind(&"undo", []))
	redo_button = Widgets.button(bar, "Redo", &"Redo", _edit.bind(&"redo", []))
	save_button = Widgets.button(bar, "Save", &"Save", save)
	reload_button = Widgets.button(bar, "Reload", &"Reload", _edit.bind(&"reload", []))
	reload_button.tooltip_text = "The file has changed on disk. Undo takes a reload back."
	status = Widgets.caption(bar)
	status.size_flags_stretch_ratio = 2.0
	status.mouse_filter = MOUSE_FILTER_PASS
	status.add_theme_color_override(&"font_color", Widgets.color("error"))


func _look_into(path: String) -> void:
	var known: _KeelMachineFile = _files.get(path)
	if known == null:
		var opened := _KeelMachineFile.open(path)
		if opened != null and not opened.get_machines().is_empty():
			_files[path] = opened
	elif known.is_changed_on_disk() and not known.is_modified() and known.reload() != OK:
		status.text = Keel.get_last_error_message()


func _usual_path() -> String:
	if file != null:
		return file.get_path()
	return ("res://" if _hashes.is_empty() else str(_hashes.keys()[0]).get_base_dir()).path_join(
		"machines.json"
	)


func _create_machine() -> void:
	var opened: _KeelMachineFile = Widgets.quietly(
		func() -> _KeelMachineFile: return _KeelMachineFile.open(new_dialog.path.text)
	)
	if opened == null:
		status.text = Keel.get_last_error_message()
		return
	var before := file
	file = _files.get(opened.get_path(), opened)
	if _edit(
		&"add_machine",
		[new_dialog.being.text.strip_edges(), new_dialog.concept.text.strip_edges(), "Idle"]
	):
		_files[file.get_path()] = file
		_open(file, file.machine)
	else:
		file = before


func _open(opened: _KeelMachineFile, machine: String) -> void:
	file = opened
	file.machine = machine
	_state = Outline.ANY
	_index = -1
	preview.forget()
	_refresh_soon()


func _commit_typing() -> void:
	var focused := get_viewport().gui_get_focus_owner() if is_inside_tree() else null
	if focused is LineEdit and is_ancestor_of(focused):
		focused.release_focus()


## Calls a method of the file and returns whether it worked. The selection follows the change.
func _edit(method: StringName, arguments: Array) -> bool:
	var is_done: bool = Widgets.quietly(func() -> Error: return file.callv(method, arguments)) == OK
	status.text = "" if is_done else Keel.get_last_error_message()
	status.tooltip_text = status.text
	_refresh_soon()
	match method if is_done else &"":
		&"rename_state":
			graph.places[arguments[1]] = graph.places.get(arguments[0])
			_state = arguments[1] if _state == arguments[0] else _state
		&"move_transition":
			_state = arguments[2]
			_index = arguments[3]
		&"remove_transition":
			_index = -1
	return is_done


## Returns the new state's name, or nothing. With a null `place`, the graph finds one.
func _add_state(place: Variant) -> String:
	if file == null:
		return ""
	var state := _outline.unused_name()
	if not _edit(&"add_state", [state, ""]):
		return ""
	graph.places[state] = place
	_state = state
	_index = -1
	return state


func _link(source: String, index: int, target: String, place: Vector2) -> void:
	var known: Array = _outline.transitions[source]
	if target.is_empty():
		# Letting go of a transition in empty space leaves it as it is.
		target = _add_state(place) if index == known.size() else ""
	if target.is_empty():
		return
	if index < known.size():
		_edit(&"set_transition", [source, index, known[index].merged({"target": target}, true)])
	else:
		_edit(&"add_transition", [source, {"target": target}])
	_state = source
	_index = index


func _nest(states: PackedStringArray, parent: String) -> void:
	for state in states:
		if state != parent and _outline.parent_of(state) not in states:
			_edit(&"set_parent", [state, parent])


func _remove(states: PackedStringArray) -> void:
	if _index >= 0:
		_edit(&"remove_transition", [_state, _index])
		return
	for state in states:
		_edit(&"remove_state", [state])


func _choose(state: String, index: int) -> void:
	_commit_typing()
	graph.grab_focus()
	_state = state
	_index = index
	if not _is_refresh_due:
		_show_choice()


## Later, since the control that asked for the edit may be one that is replaced.
func _refresh_soon() -> void:
	if not _is_refresh_due:
		_is_refresh_due = true
		_refresh.call_deferred()


func _refresh() -> void:
	_is_refresh_due = false
	if file == null or file.get_path() not in _files or file.get_machines().is_empty():
		var usable := _files.values().filter(
			func(it: _KeelMachineFile) -> bool: return not it.get_machines().is_empty()
		)
		# A file whose only machine was undone stays current, for a redo.
		if file == null or file.get_redo_count() == 0 or file.get_path() not in _files:
			file = usable[0] if usable else null
	var has_machine := file != null and not file.get_machines().is_empty()
	var machine: KeelMachine
	if has_machine:
		if file.machine not in file.get_machines():
			file.machine = file.get_machines()[0]
		var data := file.build()
		machine = Widgets.quietly(
			func() -> KeelMachine: return KeelMachine.from_knowledge(data.knowledge, file.machine)
		)
		built.emit(data)
	_outline = Widgets.quietly(func() -> Outline: return Outline.new(file if has_machine else null))
	graph.show_machine(
		_outline,
		"%s:%s" % [file.get_path().trim_prefix("res://"), file.machine] if has_machine else ""
	)
	graph.store_places()
	preview.show_machine(machine, _outline)
	_help.text = (
		HELP
		if has_machine
		else 'The data has no state machine yet. Press "New machine" to make one.'
	)
	add_button.disabled = not has_machine
	_show_choice()
	_show_toolbar()


func _show_choice() -> void:
	if _index >= _outline.transitions.get(_state, []).size():
		_index = -1
	transition_form.visible = _index >= 0
	state_form.visible = _index < 0 and _state in _outline.states
	_help.visible = not (transition_form.visible or state_form.visible)
	if transition_form.visible:
		transition_form.show_transition(_outline, _state, _index)
	elif state_form.visible:
		state_form.show_state(_outline, _state)
	graph.mark_chosen(_state, _index)


func _show_toolbar() -> void:
	machine_choice.clear()
	for known: _KeelMachineFile in _files.values():
		for machine in known.get_machines():
			var index := machine_choice.item_count
			machine_choice.add_item(
				(
					"%s  (%s%s)"
					% [machine, known.get_path().get_file(), " *" if known.is_modified() else ""]
				)
			)
			machine_choice.set_item_metadata(index, [known, machine])
			if known == file and machine == file.machine:
				machine_choice.select(index)
	undo_button.disabled = file == null or file.get_undo_count() == 0
	redo_button.disabled = file == null or file.get_redo_count() == 0
	save_button.disabled = get_unsaved_paths().is_empty()
	reload_button.visible = file != null and file.is_changed_on_disk()

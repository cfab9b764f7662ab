class_name ScreenCase
extends Case
## A test that works Keel's main screen as a user does.

const Workspace := preload("res://addons/keel/editor/workspace.gd")

var workspace: Workspace
var screen := SubViewport.new()
var _folder := "res://scratch/%d" % get_instance_id()


func _exit_tree() -> void:
	_KeelProjectData.get_settings().save({"sources": ["data"]})


## Shows a tab on a project whose only source has these files, given as text by name.
func open(tab: int, files: Dictionary) -> void:
	for file: String in files:
		write_file(path_of(file), files[file])
	_KeelProjectData.get_settings().save({"sources": [_folder.trim_prefix("res://")]})
	await show_screen(tab)


func show_screen(tab: int) -> void:
	if workspace == null:
		screen.size = Vector2i(1900, 1000)
		add_child(screen)
	else:
		workspace.free()
	workspace = Workspace.new()
	screen.add_child(workspace)
	workspace.size = screen.size
	workspace.tabs.current_tab = tab
	workspace.poll()
	await frames(4)


func path_of(file: String) -> String:
	return _folder.path_join(file)


func drag(from: Vector2, to: Vector2, button: MouseButton = MOUSE_BUTTON_LEFT) -> void:
	_move_mouse(from, Vector2.ZERO, 0)
	_press_mouse(from, button, true)
	if from != to:
		_move_mouse(from.lerp(to, 0.5), (to - from) / 2, MOUSE_BUTTON_MASK_LEFT)
		_move_mouse(to, (to - from) / 2, MOUSE_BUTTON_MASK_LEFT)
	_press_mouse(to, button, false)
	await frames(3)


func click(control: Control) -> void:
	check(control.is_visible_in_tree(), "%s is shown" % control)
	var centre := control.get_global_rect().get_center()
	await drag(centre, centre)


func press_key(key: Key, with_command: bool = false, with_shift: bool = false) -> void:
	for is_down: bool in [true, false]:
		var event := InputEventKey.new()
		event.keycode = key
		event.pressed = is_down
		event.command_or_control_autoremap = with_command
		event.shift_pressed = with_shift
		screen.push_input(event)
	await frames(3)


func type(field: LineEdit, text: String) -> void:
	await click(field)
	field.text = text
	field.text_changed.emit(text)
	await press_key(KEY_ENTER)


func choose(list: OptionButton, text: String) -> void:
	var texts := range(list.item_count).map(list.get_item_text)
	check(text in texts and not list.disabled, "`%s` among %s" % [text, texts])
	list.select(texts.find(text))
	list.item_selected.emit(list.selected)
	await frames(3)


func _move_mouse(to: Vector2, by: Vector2, buttons: int) -> void:
	var event := InputEventMouseMotion.new()
	event.position = to
	event.relative = by
	event.button_mask = buttons
	screen.push_input(event)


func _press_mouse(at: Vector2, button: MouseButton, is_down: bool) -> void:
	var event := InputEventMouseButton.new()
	event.position = at
	event.button_index = button
	event.pressed = is_down
	screen.push_input(event)

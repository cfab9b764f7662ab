extends CanvasLayer
## The colony's figures at the top, and the buttons at the bottom.

signal tool_chosen(action: StringName)
signal speed_chosen(speed: float)
signal save_pressed
signal load_pressed

const Lobby := preload("res://lobby.gd")
const TOOLS := {"Wall": &"Build", "Kitchen": &"BuildKitchen", "Demolish": &"Demolish"}
const SPEEDS := {"Pause": 0.0, "1x": 1.0, "3x": 3.0, "10x": 10.0}
const TIPS := {
	"Wall": "1 plank. A hungry creature that spends the night beside one does not fall ill.",
	"Kitchen": "30 planks. It collects within 25 tiles, cooks, and serves jam in winter.",
	"Demolish": "Removes a wall, and gives its plank back.",
}
const HINT := "Build kitchens far and wide: in winter they have the only food. Right-drag to pan."
const DATE := '"{season} of year {1 + floor(tick / 3840)}, day {1 + mod(floor(tick / 240), 4)}/4"'
const FIGURES := {
	"Creatures": "size(folk)",
	"Starving": "count(f in folk where f.hunger >= 100)",
	"Ill": "count(f in folk where stacks(f, @Chilled) > 0)",
	"Berries": "stock[@Berry]",
	"Logs": "stock[@Log]",
	"Planks": "stock[@Plank]",
	"Jam": "stock[@Jam]",
}

var _figures := Label.new()
var _buttons := HBoxContainer.new()
var _notice := Label.new()
var _notice_timer := Timer.new()
## The speed to which Space returns from a pause.
var _running_speed: float = 1.0


func _ready() -> void:
	_panel(Control.PRESET_CENTER_TOP, Control.GROW_DIRECTION_END).add_child(_figures)
	_figures.add_theme_font_size_override(&"font_size", 20)
	var lines := _panel(Control.PRESET_CENTER_BOTTOM, Control.GROW_DIRECTION_BEGIN)
	lines.add_child(_notice)
	lines.add_child(_buttons)
	_add_choices(_buttons, TOOLS, "Wall", tool_chosen)
	_add_choices(_buttons, SPEEDS, "1x", speed_chosen)
	_add_button(_buttons, "Save", save_pressed.emit)
	_add_button(_buttons, "Load", load_pressed.emit)
	_notice.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
	_notice.text = HINT
	_notice_timer.timeout.connect(_notice.set_text.bind(HINT))
	add_child(_notice_timer)


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_select"):
		speed_chosen.emit(_running_speed if _buttons.get_node("Pause").button_pressed else 0.0)


func add_lobby(link: Lobby.Link) -> void:
	_buttons.add_child(VSeparator.new())
	_buttons.add_child(Lobby.new(link))


## Another player or a load may have changed it.
func show_speed(speed: float) -> void:
	_running_speed = speed if speed > 0.0 else _running_speed
	for title: String in SPEEDS:
		_buttons.get_node(title).set_pressed_no_signal(SPEEDS[title] == speed)


func refresh(world: KeelWorld) -> void:
	var parts: PackedStringArray = [world.query(DATE)]
	for title: String in FIGURES:
		parts.append("%s %d" % [title, world.query(FIGURES[title])])
	_figures.text = "      ".join(parts)


func tell(text: String) -> void:
	_notice.text = text
	_notice_timer.start(3.0)


func _panel(anchor: Control.LayoutPreset, growth: Control.GrowDirection) -> VBoxContainer:
	var style := StyleBoxFlat.new()
	style.bg_color = Color(0.11, 0.13, 0.12, 0.9)
	style.set_corner_radius_all(10)
	style.set_content_margin_all(12)
	var panel := PanelContainer.new()
	panel.add_theme_stylebox_override(&"panel", style)
	add_child(panel)
	panel.set_anchors_and_offsets_preset(anchor, Control.PRESET_MODE_MINSIZE, 12)
	panel.grow_horizontal = Control.GROW_DIRECTION_BOTH
	panel.grow_vertical = growth
	var lines := VBoxContainer.new()
	panel.add_child(lines)
	return lines


func _add_choices(row: Container, choices: Dictionary, first: String, chosen: Signal) -> void:
	var group := ButtonGroup.new()
	for title: String in choices:
		var button := _add_button(row, title, func() -> void: chosen.emit(choices[title]))
		button.toggle_mode = true
		button.button_group = group
		button.button_pressed = title == first
	row.add_child(VSeparator.new())


func _add_button(row: Container, title: String, work: Callable) -> Button:
	var button := Button.new()
	button.name = title
	button.text = title
	button.tooltip_text = TIPS.get(title, "")
	button.focus_mode = Control.FOCUS_NONE
	button.custom_minimum_size = Vector2(90, 40)
	button.add_theme_color_override(&"font_pressed_color", Color.GOLD)
	button.pressed.connect(work)
	row.add_child(button)
	return button

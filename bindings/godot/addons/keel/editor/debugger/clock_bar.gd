@tool
extends HBoxContainer
## Pauses, steps and rewinds a world, and shows its date.

signal changed
signal commanded(command: Array)

const Widgets := preload("../widgets.gd")

var back_button: Button
var pause_button: Button
var step_button: Button
var keep_button: Button
var stride := SpinBox.new()
var history := HSlider.new()
var date: Label
var _tick := 0
var _is_paused := false
var _is_dragging := false


func _init() -> void:
	add_child(VSeparator.new())
	back_button = Widgets.tool(self, "Rewind", &"PlayStartBackwards", _go_back)
	pause_button = Widgets.tool(self, "Pause or resume", &"Pause", _toggle_pause)
	step_button = Widgets.tool(self, "Step", &"PlayStart", _step)
	stride.min_value = 1
	stride.max_value = 10_000
	stride.prefix = "by"
	stride.custom_minimum_size.x = 96 * Widgets.scale
	stride.tooltip_text = "How many ticks a step or a rewind goes"
	add_child(stride)
	history.size_flags_vertical = SIZE_SHRINK_CENTER
	history.scrollable = false
	history.focus_mode = FOCUS_NONE
	history.tooltip_text = "The recent past. Drag back and let go to rewind."
	history.drag_started.connect(func() -> void: _is_dragging = true)
	history.value_changed.connect(_show_target)
	history.drag_ended.connect(_end_drag.unbind(1))
	Widgets.fill(self, history)
	date = Widgets.caption(self)
	date.size_flags_stretch_ratio = 2
	keep_button = Widgets.tool(self, "Keep the past while this tab is hidden", &"Pin", changed.emit)
	keep_button.toggle_mode = true


func set_enabled(is_enabled: bool) -> void:
	for button: Button in [back_button, pause_button, step_button]:
		button.disabled = not is_enabled
	history.editable = is_enabled


func show_clock(clock: Dictionary) -> void:
	_tick = clock.tick
	_is_paused = clock.is_paused
	pause_button.icon = Widgets.icon(&"Play" if _is_paused else &"Pause")
	if _is_dragging:
		return
	var start: int = clock.history_start if clock.history_start >= 0 else _tick
	back_button.disabled = back_button.disabled or start >= _tick
	history.min_value = 0
	history.max_value = _tick
	history.min_value = start
	history.set_value_no_signal(_tick)
	date.text = "Tick %s  ·  %s" % [Widgets.count(_tick), clock.date]


func _toggle_pause() -> void:
	commanded.emit(["pause", not _is_paused])


func _step() -> void:
	commanded.emit(["step", int(stride.value)])


func _go_back() -> void:
	_tick = maxi(_tick - int(stride.value), int(history.min_value))
	commanded.emit(["rewind", _tick])


func _show_target(tick: float) -> void:
	if _is_dragging:
		date.text = "Rewind to tick %s" % Widgets.count(int(tick))


func _end_drag() -> void:
	_is_dragging = false
	if history.value < history.max_value:
		commanded.emit(["rewind", int(history.value)])

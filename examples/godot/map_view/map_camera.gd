class_name MapCamera
extends Camera2D
## Pans by dragging or the arrow keys, and zooms towards the mouse.

## The left button went down and up without a drag.
signal clicked(at: Vector2)

const NEAREST := 5.0
const WHEEL_STEP := 1.2
const KEY_SPEED := 900.0
const DRAG_THRESHOLD := 6.0

var _size := Vector2.ONE
var _dragged := 0.0


func frame(size: Vector2) -> void:
	_size = size
	zoom = Vector2.ONE * _whole_map()
	position = size / 2 + Vector2(0, -20)


func to_map(on_screen: Vector2) -> Vector2:
	return position + (on_screen - get_viewport_rect().size / 2) / zoom


func _process(delta: float) -> void:
	if get_viewport().gui_get_focus_owner() == null:
		_pan(Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down") * KEY_SPEED * delta)


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	var button := event as InputEventMouseButton
	if motion != null and motion.button_mask & (MOUSE_BUTTON_MASK_LEFT | MOUSE_BUTTON_MASK_MIDDLE):
		_dragged += motion.relative.length()
		if _dragged > DRAG_THRESHOLD:
			_pan(-motion.relative)
	elif event is InputEventMagnifyGesture:
		_zoom_at(
			(event as InputEventMagnifyGesture).position, (event as InputEventMagnifyGesture).factor
		)
	elif event is InputEventPanGesture:
		_zoom_at(
			(event as InputEventPanGesture).position,
			pow(WHEEL_STEP, -(event as InputEventPanGesture).delta.y)
		)
	elif button != null and button.pressed:
		_dragged = 0.0
		if button.button_index == MOUSE_BUTTON_WHEEL_UP:
			_zoom_at(button.position, WHEEL_STEP)
		elif button.button_index == MOUSE_BUTTON_WHEEL_DOWN:
			_zoom_at(button.position, 1.0 / WHEEL_STEP)
	elif button != null and button.button_index == MOUSE_BUTTON_LEFT and _dragged <= DRAG_THRESHOLD:
		clicked.emit(button.position)


func _whole_map() -> float:
	var fit := get_viewport_rect().size / _size
	return minf(fit.x, fit.y) * 0.97


func _pan(on_screen: Vector2) -> void:
	position = (position + on_screen / zoom).clamp(Vector2.ZERO, _size)


func _zoom_at(on_screen: Vector2, factor: float) -> void:
	var before := to_map(on_screen)
	zoom = Vector2.ONE * clampf(zoom.x * factor, _whole_map() * 0.8, NEAREST)
	_pan((before - to_map(on_screen)) * zoom)

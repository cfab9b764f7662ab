extends Camera2D
## The arrow keys and the right or middle button pan, and the wheel zooms.

const LAND := Vector2(4096, 4096)


func _process(delta: float) -> void:
	var heading := Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	if get_viewport().gui_get_focus_owner() is LineEdit:
		heading = Vector2.ZERO
	var half := (get_viewport_rect().size / zoom / 2).min(LAND / 2)
	position = (position + heading * delta * 900.0 / zoom).clamp(half, LAND - half)


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion:
		if event.button_mask & (MOUSE_BUTTON_MASK_RIGHT | MOUSE_BUTTON_MASK_MIDDLE):
			position -= event.relative / zoom
	elif event is InputEventMouseButton and event.pressed:
		if event.button_index == MOUSE_BUTTON_WHEEL_UP:
			zoom = (zoom * 1.15).minf(2.0)
		elif event.button_index == MOUSE_BUTTON_WHEEL_DOWN:
			zoom = (zoom / 1.15).maxf(0.4)

class_name Figure
extends Label
## A number whose tooltip says where it comes from.

var _explain: Callable


func _init(parent: Control, explain: Callable) -> void:
	_explain = explain
	mouse_filter = MOUSE_FILTER_STOP
	mouse_default_cursor_shape = CURSOR_HELP
	parent.add_child(self)


func _get_tooltip(_at: Vector2) -> String:
	return _explain.call()

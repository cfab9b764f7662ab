extends Node2D
## Shows how far each kitchen collects, and how far one under the mouse would.

const Land := preload("res://land.gd")

var _centres := PackedVector2Array()
var _radius: float


func refresh(world: KeelWorld, mouse: Vector2) -> void:
	var xs := Array(world.query("each(k in kitchens: k.place.x)"))
	var ys := Array(world.query("each(k in kitchens: k.place.y)"))
	_centres = [mouse]
	for index: int in xs.size():
		_centres.append(Vector2(xs[index] + 0.5, ys[index] + 0.5) * Land.TILE.x)
	_radius = world.query("hauling_range") * Land.TILE.x
	queue_redraw()


func _draw() -> void:
	for centre: Vector2 in _centres:
		draw_circle(centre, _radius, Color(1.0, 0.85, 0.3, 0.12))
		draw_arc(centre, _radius, 0.0, TAU, 96, Color(0.9, 0.55, 0.1), 5.0)

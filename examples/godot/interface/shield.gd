class_name Shield
extends Control
## A country's coat of arms.

var _color: Color
var _country := 0


func _init(width: float) -> void:
	custom_minimum_size = Vector2(width, width * 1.2)


func show_country(map: KeelMap, country: int) -> void:
	visible = country != 0
	if visible and (country != _country or map.get_country_color(country) != _color):
		_country = country
		_color = map.get_country_color(country)
		queue_redraw()


func _draw() -> void:
	Look.draw_shield(self, size / 2, custom_minimum_size.x / 2, _color, _country)

class_name CountryNames
extends Node2D
## Writes each country's name along the length of its largest connected part.

const FONT_SIZE := 72
const TRACKING := 10.0
const CAPITAL_ROOM := 26.0
const LARGEST := 0.62
const INK := Color(0.1, 0.07, 0.06, 0.8)
const HALO := Color(1.0, 0.96, 0.86, 0.22)

var _map: KeelMap
var _font := Look.serif()


func show_map(map: KeelMap) -> void:
	_map = map
	queue_redraw()


## The names give way to those of the provinces, close up.
func _process(_delta: float) -> void:
	modulate.a = (
		1.0 - smoothstep(1.45, Markers.NAMES_FROM_ZOOM, get_canvas_transform().get_scale().x)
	)


func _draw() -> void:
	if _map == null:
		return
	var regions := _map.get_regions({same_field = KeelMap.FIELD_OWNER})
	for country in range(1, _map.get_country_count() + 1):
		var centers := _heartland(country, regions)
		if centers.size() >= 2:
			var capital := _map.get_province_anchor(_map.get_country_capital(country))
			_write(_map.get_country_name(country).to_upper(), centers, capital)


func _heartland(country: int, regions: PackedInt64Array) -> PackedVector2Array:
	var parts := {}
	var largest := []
	for province in _map.get_owned_provinces(country):
		var part: Array = parts.get_or_add(regions[_map.get_province_index(province)], [])
		part.append(_map.get_province_center(province))
		if part.size() > largest.size():
			largest = part
	return PackedVector2Array(largest)


## The middle of some points, and the direction that they spread in, with a liking for the
## horizontal.
func _axis(points: PackedVector2Array) -> Transform2D:
	var middle := Vector2.ZERO
	for point in points:
		middle += point / points.size()
	var doubled := Vector2.ZERO
	for point in points:
		var away := point - middle
		doubled += Vector2(1.4 * away.x * away.x - away.y * away.y, 2.0 * away.x * away.y)
	return Transform2D(doubled.angle() / 2, middle)


## Fits a parabola to the points, and sets the letters on it, clear of the capital.
func _write(text: String, points: PackedVector2Array, capital: Vector2) -> void:
	var axis := _axis(points)
	var local := axis.affine_inverse() * points
	var variance := 1.0
	for point in local:
		variance += point.x * point.x / local.size()
	var fit := Vector2(0, 1)
	for point in local:
		fit += Vector2(point.y, point.x * point.x - variance) * (point.x * point.x - variance)
	var length := 2.45 * sqrt(variance)
	var bend := clampf(fit.x / fit.y, -0.4 / length, 0.4 / length)
	var width := (
		_font.get_string_size(text, HORIZONTAL_ALIGNMENT_LEFT, -1, FONT_SIZE).x
		+ TRACKING * text.length()
	)
	var size := minf(length / width, LARGEST)
	var gap := TRACKING + (length / size - width) / text.length()
	var seat := axis.affine_inverse() * capital
	var off_line := seat.y - bend * (seat.x * seat.x - variance)
	var shortfall := maxf(CAPITAL_ROOM + FONT_SIZE * size * 0.4 - absf(off_line), 0.0)
	axis = axis.translated_local(Vector2(0, -signf(off_line) * shortfall))
	var pen := -length / 2
	for letter in text:
		var advance := _font.get_char_size(letter.unicode_at(0), FONT_SIZE).x
		var x := pen + (advance + gap) * size / 2
		var place := Transform2D(
			atan(2 * bend * x), Vector2.ONE * size, 0, Vector2(x, bend * (x * x - variance))
		)
		var corner := Vector2(-advance / 2, FONT_SIZE * 0.36)
		draw_set_transform_matrix(axis * place)
		draw_char_outline(_font, corner, letter, FONT_SIZE, 12, HALO)
		draw_char(_font, corner, letter, FONT_SIZE, INK)
		pen += (advance + gap) * size

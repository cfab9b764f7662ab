class_name Markers
extends Node2D
## Capitals, province names, routes and armies, drawn over the map at one size whatever the zoom.

const REACH := 17.0
const STACK_STEP := Vector2(24, 30)
const RANK := 5
const NAMES_FROM_ZOOM := 1.9
const ROUTE := Color(1.0, 0.97, 0.86)
const SIEGE := Color(1.0, 0.62, 0.2)
const BATTLE := Color(1.0, 0.25, 0.2)

var _game: Campaign
var _selection: Selection
var _to_screen: Transform2D
## Where each army was drawn, by id.
var _places := {}
var _font := ThemeDB.fallback_font
var _plate := Look.box(Color(Look.NIGHT, 0.88), Color.TRANSPARENT, 0, 4)


func watch(game: Campaign, selection: Selection) -> void:
	_game = game
	_selection = selection


## The army at a point of the screen, or 0.
func army_at(on_screen: Vector2) -> int:
	var nearest := 0
	var least := REACH
	for army: int in _places:
		var away := on_screen.distance_to(_places[army])
		if away < least and _game.armies.has_row(army):
			nearest = army
			least = away
	return nearest


func place_of(army: int) -> Vector2:
	return _places[army]


func _process(_delta: float) -> void:
	if _game == null:
		return
	_to_screen = get_viewport().canvas_transform
	_places.clear()
	var armies := _game.armies.get_rows()
	var positions := _game.world.read_positions(&"armies")
	for index in armies.size():
		_places[armies[index]] = _free_place((_to_screen * positions[index]).round())
	queue_redraw()


## Armies that would hide each other stand in ranks.
func _free_place(wanted: Vector2) -> Vector2:
	var place := wanted
	var tries := 0
	while army_at(place) != 0:
		tries += 1
		place = wanted + Vector2(tries % RANK, floori(float(tries) / RANK)) * STACK_STEP
	return place


func _draw() -> void:
	if _game == null:
		return
	if _to_screen.get_scale().x >= NAMES_FROM_ZOOM:
		_draw_province_names()
	for country in _game.country_ids():
		_draw_star(_center(_game.map.get_country_capital(country)) + Vector2(-20, -2))
	if _places.has(_selection.army):
		_draw_route(_game.read(&"armies", _selection.army, "goal"), ROUTE)
		if _selection.commands_army():
			_draw_route(_selection.hovered, Color(Look.GOLD, 0.9))
	for army: int in _places:
		_draw_army(army, _places[army])


func _center(province: int) -> Vector2:
	return _to_screen * _game.map.get_province_center(province)


func _draw_province_names() -> void:
	for province in _game.map.get_provinces():
		var at := _center(province)
		if (
			get_viewport_rect().has_point(at)
			and not _game.map.get_province_flags(province) & KeelMap.FLAG_WATER
		):
			var corner := (at + Vector2(-70, -20)).round()
			var text := _game.map.get_province_name(province)
			draw_string_outline(
				_font, corner, text, HORIZONTAL_ALIGNMENT_CENTER, 140, 13, 4, Color(ROUTE, 0.35)
			)
			draw_string(
				_font, corner, text, HORIZONTAL_ALIGNMENT_CENTER, 140, 13, Color(Look.NIGHT, 0.9)
			)


func _draw_star(at: Vector2) -> void:
	var points := PackedVector2Array()
	for corner in 10:
		points.append(at + Vector2.UP.rotated(corner * TAU / 10) * (3.8 if corner % 2 else 8.5))
	draw_colored_polygon(points, Look.GOLD.lightened(0.3))
	points.append(points[0])
	draw_polyline(points, Look.NIGHT, 0.8, true)


func _draw_route(goal: int, color: Color) -> void:
	var stops := PackedVector2Array([_places[_selection.army]])
	for province in _selection.route_to(goal).slice(1):
		stops.append(_center(province))
	if stops.size() < 2 or stops[0].distance_to(stops[-1]) < REACH:
		return
	var curve := Curve2D.new()
	for stop in stops.size():
		var handle := (stops[mini(stop + 1, stops.size() - 1)] - stops[maxi(stop - 1, 0)]) / 6
		curve.add_point(stops[stop], -handle, handle)
	var line := curve.get_baked_points().slice(0, -2)
	var along := line[-1].direction_to(stops[-1])
	var base := stops[-1] - along * 14
	var head := PackedVector2Array(
		[stops[-1] + along * 4, base + along.orthogonal() * 9, base - along.orthogonal() * 9]
	)
	var outline := Color(Look.NIGHT, color.a * 0.8)
	draw_polyline(line, outline, 6.0, true)
	draw_polyline(line, color, 3.0, true)
	for stop in stops.slice(1, -1):
		draw_circle(stop, 4.5, outline, true, -1, true)
		draw_circle(stop, 3.0, color, true, -1, true)
	draw_colored_polygon(head, color)
	head.append(head[0])
	draw_polyline(head, outline, 1.2, true)
	_draw_plate(stops[-1] + Vector2(0, -46), "%d days" % _selection.days_to(goal), 14)


func _draw_army(army: int, at: Vector2) -> void:
	var country := _game.armies.get_int(army, &"country")
	if _game.read(&"armies", army, "foe") != 0:
		draw_circle(at, 17, Color(BATTLE, 0.55), true, -1, true)
	elif _game.read(&"armies", army, "besieging"):
		var turn := Time.get_ticks_msec() / 1500.0
		for dash in 8:
			draw_arc(
				at,
				17,
				turn + dash * TAU / 8,
				turn + (dash + 0.6) * TAU / 8,
				4,
				Look.NIGHT,
				3.5,
				true
			)
			draw_arc(
				at, 17, turn + dash * TAU / 8, turn + (dash + 0.6) * TAU / 8, 4, SIEGE, 1.6, true
			)
	if army == _selection.army:
		draw_circle(at, 21, Color(ROUTE, 0.35), true, -1, true)
		draw_circle(at, 21, ROUTE, false, 1.5, true)
	Look.draw_shield(self, at, 10.0, _game.map.get_country_color(country), country)
	if army == _selection.army or _to_screen.get_scale().x >= NAMES_FROM_ZOOM:
		_draw_plate(at + Vector2(0, 29), str(_game.armies.get_int(army, &"men")), 11)
	var strength := clampf(_game.read(&"armies", army, "strength"), 0.0, 1.0)
	draw_rect(Rect2(at + Vector2(-11, 14), Vector2(22, 5)), Look.NIGHT)
	draw_rect(
		Rect2(at + Vector2(-10, 15), Vector2(20 * strength, 3)),
		BATTLE.lerp(Color(0.6, 0.92, 0.5), strength)
	)


func _draw_plate(at: Vector2, text: String, size: int) -> void:
	var extent := Vector2(
		_font.get_string_size(text, HORIZONTAL_ALIGNMENT_LEFT, -1, size).x + size * 0.6, size + 5
	)
	var corner := (at - extent / 2).round()
	draw_style_box(_plate, Rect2(corner, extent))
	draw_string(
		_font,
		corner + Vector2(0, size + 1),
		text,
		HORIZONTAL_ALIGNMENT_CENTER,
		extent.x,
		size,
		Look.PAPER
	)

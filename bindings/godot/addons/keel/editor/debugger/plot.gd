@tool
extends Control
## Lines of values over ticks, on one scale. The mouse reads off their values.

const Widgets := preload("../widgets.gd")

const MOST_POINTS := 2400

## By formula: the colour of its line. Any other's samples are forgotten.
var colors := {}:
	set(value):
		colors = value
		for formula: String in _lines.keys():
			if formula not in colors:
				_lines.erase(formula)
		queue_redraw()
## By formula. A Vector2 is too coarse for large ticks and values.
var _lines := {}
var _low := 0.0
var _high := 1.0
var _first := 0.0
var _last := 1.0
var _frame := Rect2()


class Line:
	var ticks := PackedFloat64Array()
	var values := PackedFloat64Array()

	## Forgets this tick and the later ones, which a rewind or a load has undone.
	func cut(tick: float) -> void:
		ticks.resize(ticks.bsearch(tick))
		values.resize(ticks.size())


func _init() -> void:
	clip_contents = true
	mouse_exited.connect(queue_redraw)


static func color_of(index: int) -> Color:
	var is_dark_theme := Widgets.color("font").get_luminance() > 0.5
	return Color.from_ok_hsl(
		fposmod(0.68 + index * 0.382, 1.0), 0.85, 0.75 if is_dark_theme else 0.45
	)


func clear() -> void:
	_lines.clear()
	queue_redraw()


func get_values(formula: String) -> PackedFloat64Array:
	return _lines[formula].values if formula in _lines else PackedFloat64Array()


## Takes ticks and values in turn.
func add_samples(formula: String, samples: Array) -> void:
	if formula not in colors:
		return
	var line: Line = _lines.get_or_add(formula, Line.new())
	for index in range(0, samples.size(), 2):
		line.cut(samples[index])
		line.ticks.append(samples[index])
		line.values.append(samples[index + 1])
	line.ticks = line.ticks.slice(-MOST_POINTS)
	line.values = line.values.slice(-MOST_POINTS)
	queue_redraw()


func end_at(tick: int) -> void:
	for line: Line in _lines.values():
		line.cut(tick + 1)
	queue_redraw()


func _gui_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion:
		queue_redraw()


func _draw() -> void:
	draw_style_box(get_theme_stylebox(&"panel", &"Tree"), Rect2(Vector2.ZERO, size))
	var shown := _lines.keys().filter(
		func(formula: String) -> bool: return get_values(formula).size()
	)
	if shown.is_empty():
		var hint := "Enter a formula that gives a number, and it is plotted as the game runs."
		_write(hint, Vector2((size.x - _width_of(hint)) / 2, size.y / 2), Widgets.faint())
		return
	_measure(shown)
	_draw_axes()
	for formula: String in shown:
		var line: Line = _lines[formula]
		var points := PackedVector2Array()
		for index in line.ticks.size():
			points.append(_place(line.ticks[index], line.values[index]))
		if points.size() > 1:
			draw_polyline(points, colors[formula], 1.5 * Widgets.scale, true)
		draw_circle(points[-1], 3 * Widgets.scale, colors[formula])
	if _frame.has_point(get_local_mouse_position()):
		_draw_reading(shown, get_local_mouse_position().x)


func _measure(shown: Array) -> void:
	_low = INF
	_high = -INF
	_first = INF
	_last = -INF
	for formula: String in shown:
		var line: Line = _lines[formula]
		_low = minf(_low, Array(line.values).min())
		_high = maxf(_high, Array(line.values).max())
		_first = minf(_first, line.ticks[0])
		_last = maxf(_last, line.ticks[-1])
	_last = maxf(_last, _first + 10)
	var margin := maxf((_high - _low) * 0.05, 1.0 if _high == _low else 1e-6)
	_low -= maxf(margin, absf(_low) * 1e-9)
	_high += maxf(margin, absf(_high) * 1e-9)


func _draw_axes() -> void:
	var gap := 8 * Widgets.scale
	var levels := _round_numbers(_low, _high, size.y / (7 * gap))
	var widths := levels.map(func(level: float) -> float: return _width_of(Widgets.number(level)))
	var left: float = (widths + [0.0]).max() + 2 * gap
	_frame = Rect2(Vector2.ZERO, size).grow_individual(-left, -gap, -3 * gap, -3.5 * gap)
	var rule := Color(Widgets.color("font"), 0.1)
	for index in levels.size():
		var y := _place(_first, levels[index]).y
		draw_line(Vector2(left, y), Vector2(_frame.end.x, y), rule)
		var corner := Vector2(left - gap - widths[index], y + gap / 2)
		_write(Widgets.number(levels[index]), corner, Widgets.faint())
	for tick in _round_numbers(_first, _last, minf(size.x / (14 * gap), _last - _first)):
		var x := _place(tick, _low).x
		var label := Widgets.count(int(tick))
		draw_line(Vector2(x, _frame.position.y), Vector2(x, _frame.end.y), rule)
		_write(label, Vector2(x - _width_of(label) / 2, size.y - gap), Widgets.faint())


func _draw_reading(shown: Array, x: float) -> void:
	var tick := roundf(remap(x, _frame.position.x, _frame.end.x, _first, _last))
	var corner := _frame.position + Vector2(8, 16) * Widgets.scale
	draw_line(Vector2(x, _frame.position.y), Vector2(x, _frame.end.y), Widgets.faint())
	_write("tick " + Widgets.count(int(tick)), corner, Widgets.color("font"))
	for formula: String in shown:
		var line: Line = _lines[formula]
		var index := mini(line.ticks.bsearch(tick), line.ticks.size() - 1)
		corner.y += 18 * Widgets.scale
		_write(Widgets.number(snappedf(line.values[index], 1e-6)), corner, colors[formula])


## At most about `count` multiples of 1, 2 or 5 times a power of ten.
func _round_numbers(low: float, high: float, count: float) -> Array[float]:
	var rough := (high - low) / maxf(count, 2)
	var step := pow(10, floorf(log(rough) / log(10)))
	step *= [1, 2, 5, 10].filter(func(times: int) -> bool: return step * times >= rough * 0.999)[0]
	var numbers: Array[float] = []
	var first := ceilf(low / step)
	for index in int(floorf(high / step) - first) + 1:
		numbers.append((first + index) * step + 0.0)
	return numbers


func _place(tick: float, value: float) -> Vector2:
	var x := remap(tick, _first, _last, _frame.position.x, _frame.end.x)
	return Vector2(x, remap(value, _low, _high, _frame.end.y, _frame.position.y))


func _write(text: String, corner: Vector2, color: Color) -> void:
	var font := get_theme_font(&"font", &"Label")
	draw_string(font, corner, text, HORIZONTAL_ALIGNMENT_LEFT, -1, _font_size(), color)


func _width_of(text: String) -> float:
	return get_theme_font(&"font", &"Label").get_string_size(text, 0, -1, _font_size()).x


func _font_size() -> int:
	return int(get_theme_font_size(&"font_size", &"Label") * 0.9)

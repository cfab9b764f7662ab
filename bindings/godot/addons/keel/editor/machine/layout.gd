@tool
extends RefCounted
## Places states in columns by their distance from the start, a parent and its children together.

const Outline := preload("outline.gd")

const GAP := Vector2(70, 44)
## The room that a frame takes around its states, on each side.
const FRAME := Vector2(26, 44)

var _outline: Outline
var _sizes: Dictionary


## `sizes` has the size of each source's node.
func _init(outline: Outline, sizes: Dictionary) -> void:
	_outline = outline
	_sizes = sizes


## The position of each source's node.
func arrange() -> Dictionary:
	return _arrange_inside(Outline.ANY)


func _arrange_inside(parent: String) -> Dictionary:
	var places := {}
	var corner := Vector2.ZERO
	for column in _columns(parent):
		var right := corner.x
		for state in column:
			var is_block := state != parent and not _outline.children_of(state).is_empty()
			var block := _arrange_inside(state) if is_block else {state: Vector2.ZERO}
			var margin := FRAME if is_block else Vector2.ZERO
			var end := corner
			for inner: String in block:
				places[inner] = corner + margin + block[inner]
				end = end.max(places[inner] + _sizes[inner] + Vector2.ONE * margin.x)
			right = maxf(right, end.x)
			corner.y = end.y + GAP.y
		corner = Vector2(right + GAP.x, 0)
	return places


func _columns(parent: String) -> Array[PackedStringArray]:
	var waiting := Array(_outline.children_of(parent))
	var start: String = _outline.states[parent]["initial"] if parent else _outline.default_state
	var column := PackedStringArray([parent]) + _take(waiting, [start])
	var columns: Array[PackedStringArray] = []
	while not column.is_empty():
		columns.append(column)
		var targets: PackedStringArray = []
		for source: String in _outline.transitions:
			if (
				source in column
				or Array(column).any(
					func(it: String) -> bool: return it != parent and _outline.is_inside(source, it)
				)
			):
				targets.append_array(_outline.targets_of(source))
		column = _take(waiting, targets)
		if column.is_empty():
			column = _take(waiting, waiting.slice(0, 4))
	return columns


## Removes from `waiting`, and returns, the states that hold one of the targets.
func _take(waiting: Array, targets: PackedStringArray) -> PackedStringArray:
	var taken: PackedStringArray = []
	for target in targets:
		var holder := target
		while holder and holder not in waiting:
			holder = _outline.parent_of(holder)
		if holder:
			waiting.erase(holder)
			taken.append(holder)
	# Frames go last, so that they do not part the plain states.
	var is_plain := func(state: String) -> bool: return _outline.children_of(state).is_empty()
	var plain := Array(taken).filter(is_plain)
	return plain + Array(taken).filter(func(state: String) -> bool: return state not in plain)

@tool
extends RefCounted
## The course of a transition's line. One that leads back goes round the states.

const CLEARANCE := 12.0
const TRACK_WIDTH := 6.0
const CORNER := 12.0
## With more states in the way, looking for a free lane would slow down dragging.
const MOST_OBSTACLES := 40


## Lines of one `track` share a lane, and others run beside it.
## `unit` is the size of a pixel at a zoom and an editor scale of 1.
static func between(
	from: Vector2, to: Vector2, boxes: Array[Rect2], track: int, unit: float
) -> PackedVector2Array:
	var near := boxes.filter(
		func(box: Rect2) -> bool: return box.end.x > to.x and box.position.x < from.x
	)
	if to.x >= from.x or near.size() > MOST_OBSTACLES:
		return _curve(from, to, unit)
	var gap := (CLEARANCE + track % 4 * TRACK_WIDTH) * unit
	var lane := _free_lane(from.y, to.y, near, gap)
	var right := _free_column(from, lane, near, gap)
	var left := _free_column(to, lane, near, -gap)
	var corners: PackedVector2Array = [
		from,
		Vector2(right, from.y),
		Vector2(right, lane),
		Vector2(left, lane),
		Vector2(left, to.y),
		to
	]
	return _rounded(corners, CORNER * unit)


static func _curve(from: Vector2, to: Vector2, unit: float) -> PackedVector2Array:
	var reach := Vector2(clampf(absf(to.x - from.x) * 0.5, 40 * unit, 190 * unit), 0)
	var line: PackedVector2Array = []
	for step in 33:
		line.append(from.bezier_interpolate(from + reach, to - reach, to, step / 32.0))
	return line


## The height, clear of every box, that takes the least climbing.
static func _free_lane(start: float, end: float, boxes: Array, gap: float) -> float:
	var best := (start + end) / 2
	var least := INF
	for box: Rect2 in boxes:
		for lane: float in [box.end.y + gap, box.position.y - gap]:
			var cost := absf(lane - start) + absf(lane - end)
			var blocks := func(it: Rect2) -> bool:
				return absf(lane - it.get_center().y) < (it.size.y + gap) / 2
			if cost < least - 1 and not boxes.any(blocks):
				best = lane
				least = cost
	return best


## Where a line climbs from a port to its lane: `gap` beside the port, or beside a box in the way.
static func _free_column(port: Vector2, lane: float, boxes: Array, gap: float) -> float:
	var column := port.x + gap
	for box: Rect2 in boxes:
		if box.intersects(Rect2(Vector2(column, port.y), Vector2(1, lane - port.y)).abs()):
			column = (box.end.x if gap > 0 else box.position.x) + gap
	return column


static func _rounded(corners: PackedVector2Array, radius: float) -> PackedVector2Array:
	var line: PackedVector2Array = [corners[0]]
	for index in range(1, corners.size() - 1):
		var corner := corners[index]
		var before := corner + ((corners[index - 1] - corner) * 0.45).limit_length(radius)
		var after := corner + ((corners[index + 1] - corner) * 0.45).limit_length(radius)
		for step in 7:
			line.append(
				before.lerp(corner, step / 6.0).lerp(corner.lerp(after, step / 6.0), step / 6.0)
			)
	line.append(corners[-1])
	return line

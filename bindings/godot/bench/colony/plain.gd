extends RefCounted
## The colony of examples/colony in typed GDScript: packed arrays, AStarGrid2D, and no object for a
## creature. It picks a bush by Manhattan distance, which is cheaper than by the way there.

enum { IDLE, EAT, SEEK, ROAM }

const SIDE: int = 128
const SPEEDS: Array[float] = [0.45, 0.3, 0.2]
const APPETITES: Array[float] = [0.5, 0.3, 0.4]

var multimesh := MultiMesh.new()
var meals: int = 0

var _now: int = 0
var _random := RandomNumberGenerator.new()
var _grid := AStarGrid2D.new()
var _buffer: PackedFloat32Array
## The berries of each bush by its tile, and the tiles of those that have any.
var _berries: Dictionary = {}
var _ripe: Array[Vector2i] = []
## For each tick, the calls that wait for it.
var _waiting: Dictionary = {}

var _states: PackedInt32Array
var _rests_until: PackedInt32Array
var _hunger: PackedFloat64Array
var _appetites: PackedFloat64Array
var _speeds: PackedFloat64Array
var _chills: PackedInt32Array
var _feasts: PackedInt32Array
var _bags: Array[Dictionary] = []
## The tiles that are left of a creature's way, last first.
var _ways: Array[Array] = []
## Its step: the tile that it ends on, its cost, how much is paid, and how it is drawn.
var _tiles: Array[Vector2i] = []
var _costs: PackedFloat64Array
var _progress: PackedFloat64Array
var _starts: PackedVector2Array
var _headings: PackedVector2Array


func _init(creatures: int) -> void:
	_random.seed = 1
	var land := _make_land()
	for bush: int in 300:
		_berries[land[_random.randi() % land.size()]] = 20
	_ripe.assign(_berries.keys())
	for column: Variant in [_states, _rests_until, _chills, _feasts, _ways]:
		column.resize(creatures)
	for column: Variant in [_costs, _progress, _starts, _headings]:
		column.resize(creatures)
	for who: int in creatures:
		_tiles.append(land[_random.randi() % land.size()])
		_hunger.append(_random.randi() % 60)
		_appetites.append(APPETITES[who % 3])
		_speeds.append(SPEEDS[who % 3])
		_bags.append({})
		_buffer.append_array([1, 0, 0, 0, 0, 1, 0, 0])
		_stand(who, IDLE)
	multimesh.instance_count = creatures


func tick() -> void:
	_now += 1
	for waiting: Callable in _waiting.get(_now, []):
		waiting.call()
	_waiting.erase(_now)
	if _now % 10 == 0:
		_grid.set_point_solid(Vector2i(20 + _now / 10 % 80, 20 + _now / 800 * 9 % 90))
	if _now % 240 == 0:
		_pass_night()
	for who: int in _states.size():
		var hunger := minf(_hunger[who] + _appetites[who], 100.0)
		_hunger[who] = hunger
		var state := _states[who]
		if state >= SEEK:
			var paid := _progress[who] + _speeds[who]
			_progress[who] = paid
			if paid >= _costs[who]:
				_step(who)
		elif state == IDLE:
			if hunger > 60.0 and _now >= _rests_until[who]:
				_set_out(who, _nearest_bush(_tiles[who]), SEEK)
		elif _now >= _rests_until[who]:
			var offset := Vector2i(_random.randi_range(-12, 12), _random.randi_range(-12, 12))
			_set_out(who, (_tiles[who] + offset).clampi(0, SIDE - 1), ROAM)


func draw() -> void:
	for who: int in _states.size():
		var place := _starts[who] + _headings[who] * _progress[who]
		_buffer[who * 8 + 3] = place.x
		_buffer[who * 8 + 7] = place.y
	multimesh.buffer = _buffer


func _make_land() -> Array[Vector2i]:
	_grid.region = Rect2i(0, 0, SIDE, SIDE)
	_grid.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_NEVER
	_grid.default_compute_heuristic = AStarGrid2D.HEURISTIC_MANHATTAN
	_grid.default_estimate_heuristic = AStarGrid2D.HEURISTIC_MANHATTAN
	_grid.update()
	var land: Array[Vector2i] = []
	for index: int in SIDE * SIDE:
		var tile := Vector2i(index % SIDE, index / SIDE)
		var patch := tile / 6
		var ground := (patch.x * 7 + patch.y * 13 + patch.x * patch.y * patch.y) % 11
		_grid.set_point_solid(tile, ground == 5)
		_grid.set_point_weight_scale(tile, 2.0 if ground < 3 else 1.0)
		if ground != 5:
			land.append(tile)
	return land


func _pass_night() -> void:
	for bush: Vector2i in _berries:
		_berries[bush] = mini(_berries[bush] + 15, 20)
	_ripe.assign(_berries.keys())
	for who: int in _hunger.size():
		if _hunger[who] > 62.0:
			_after(720, _modify.bind(who, 1, 0))
			_after(720 + 300, _modify.bind(who, -1, 0))


## With no berries anywhere, it is the creature's own tile.
func _nearest_bush(from: Vector2i) -> Vector2i:
	var nearest := from
	var least: int = 2 * SIDE
	for bush: Vector2i in _ripe:
		var distance := absi(bush.x - from.x) + absi(bush.y - from.y)
		if distance < least:
			least = distance
			nearest = bush
	return nearest


func _set_out(who: int, goal: Vector2i, state: int) -> void:
	var way := _grid.get_id_path(_tiles[who], goal)
	_stand(who, IDLE if way.is_empty() else state)
	way.reverse()
	way.pop_back()
	_ways[who] = way


func _stand(who: int, state: int) -> void:
	_states[who] = state
	_rests_until[who] = _now + 5
	_costs[who] = 0.0
	_progress[who] = 0.0
	_starts[who] = Vector2(_tiles[who] * 8 + Vector2i(4, 4))


func _step(who: int) -> void:
	var way := _ways[who]
	if way.is_empty():
		_arrive(who)
		return
	var from := _tiles[who]
	var to: Vector2i = way.pop_back()
	if _grid.is_point_solid(to):
		_stand(who, IDLE)
		return
	var cost := _grid.get_point_weight_scale(to)
	_progress[who] -= _costs[who]
	_costs[who] = cost
	_tiles[who] = to
	_starts[who] = Vector2(from * 8 + Vector2i(4, 4))
	_headings[who] = (to - from) * (8.0 / cost)


func _arrive(who: int) -> void:
	var tile := _tiles[who]
	_stand(who, EAT if _states[who] == SEEK else IDLE)
	if _states[who] == EAT and _berries.get(tile, 0) > 0:
		_berries[tile] -= 1
		if _berries[tile] == 0:
			_ripe.erase(tile)
		_bags[who][&"Berry"] = _bags[who].get(&"Berry", 0) + 1
		_hunger[who] = maxf(_hunger[who] - 70.0, 0.0)
		meals += 1
		_modify(who, 0, 1)
		_after(200, _modify.bind(who, 0, -1))


func _modify(who: int, chills: int, feasts: int) -> void:
	_chills[who] += chills
	_feasts[who] += feasts
	_speeds[who] = (SPEEDS[who % 3] - 0.05 * _chills[who]) * (1.0 + 0.25 * _feasts[who])


func _after(ticks: int, work: Callable) -> void:
	_waiting.get_or_add(_now + ticks, []).append(work)

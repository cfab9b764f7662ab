extends "workload.gd"
## Movers take a step and are put in a MultiMesh. Both sides have their ways before the clock
## starts. The peer steps and draws in one loop, with every way in one flat array.

const SIDE: int = 256
const DRAWING := {"progress": 0.0}

var keel_mesh := MultiMesh.new()
var peer_mesh := MultiMesh.new()
var buffer: PackedFloat32Array
var mud: PackedInt64Array
var ways: PackedInt32Array
var paces: PackedFloat64Array
var progress: PackedFloat64Array
## Each mover's step: its end as an index into `ways`, its cost, its start, and the way per cost.
var cursors: PackedInt32Array
var costs: PackedFloat64Array
var starts: PackedVector2Array
var headings: PackedVector2Array


func _init() -> void:
	ticks = 8
	_build(_read("movers.rules"))


func _ready() -> void:
	mud = world.read_ints(&"tiles", &"mud")
	paces = world.read_floats(&"folk", &"pace")
	for column: Variant in [progress, costs, starts, headings]:
		column.resize(paces.size())
	for mover: int in paces.size():
		cursors.append(ways.size())
		ways.append_array(world.query("path(Walk, folk[n].place, folk[n].goal)", {"n": mover + 1}))
		buffer.append_array([1, 0, 0, 0, 0, 1, 0, 0])
	peer_mesh.instance_count = paces.size()
	_keel_tick()
	_peer_tick()


func agree() -> bool:
	var drawn := keel_mesh.buffer
	for at: int in buffer.size():
		if absf(drawn[at] - buffer[at]) > 0.001:
			return false
	return drawn.size() == 800000


func _keel_tick() -> void:
	world.advance()
	world.fill_multimesh(keel_mesh, &"folk", DRAWING)


func _peer_tick() -> void:
	for mover: int in paces.size():
		var done := progress[mover] + paces[mover]
		if done >= costs[mover]:
			done -= costs[mover]
			var cursor := cursors[mover] + 1
			var from := ways[cursor - 1] - 1
			var to := ways[cursor] - 1
			var cost := 1.0 + mud[to]
			var corner := Vector2(from % SIDE, from / SIDE)
			cursors[mover] = cursor
			costs[mover] = cost
			starts[mover] = corner + Vector2(0.5, 0.5)
			headings[mover] = (Vector2(to % SIDE, to / SIDE) - corner) / cost
		progress[mover] = done
		var place := starts[mover] + headings[mover] * done
		buffer[mover * 8 + 3] = place.x
		buffer[mover * 8 + 7] = place.y
	peer_mesh.buffer = buffer

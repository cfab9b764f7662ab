extends "workload.gd"
## Guards work out how far the hero is, and step. The peer is their machine written out by hand.

enum { PATROL, CHASE, ATTACK }

const STATES := "each(g in guards: 2 if g.brain is Attack else 1 if g.brain is Chase else 0)"

var peer_ticks: int = 0
var places: PackedVector2Array
var states: PackedInt32Array


func _init() -> void:
	ticks = 50
	_build(_read("agents.rules"), _read("agents.json"))


func _ready() -> void:
	var ys := world.read_floats(&"guards", &"y")
	for x: float in world.read_floats(&"guards", &"x"):
		places.append(Vector2(x, ys[places.size()]))
	states.resize(places.size())


## A Vector2 has 32-bit floats, so a guard that stands right on a threshold may differ.
func agree() -> bool:
	var keel_states: Array = world.query(STATES)
	var differs := func(guard: int) -> bool: return keel_states[guard] != states[guard]
	return range(states.size()).filter(differs).size() <= 2 and states.count(CHASE) > 20


func _peer_tick() -> void:
	peer_ticks += 1
	var hero := Vector2(peer_ticks % 200, peer_ticks * 3 % 200)
	for guard: int in places.size():
		var distance := hero.distance_to(places[guard])
		var state := states[guard]
		if state == PATROL:
			if distance < 30.0:
				states[guard] = CHASE
		elif state == CHASE:
			if distance < 5.0:
				states[guard] = ATTACK
			elif distance > 40.0:
				states[guard] = PATROL
		elif distance > 8.0:
			states[guard] = CHASE

extends RefCounted
## Guards with five states and three signals. The peer is that one machine written out by hand over
## packed arrays, with no object or call for each agent. Both sides list who changed state.

enum { IDLE = 1, PATROL, CHASE, ATTACK, FLEE }

const AGENTS: int = 10000
const STEPS: int = 30

var population: KeelPopulation
var random := RandomNumberGenerator.new()
## Where the agents stand, if the script is to work out their distances.
var places: PackedVector2Array
var signals_by_step: Array[Array] = []
var states: PackedInt32Array
var timers: PackedInt32Array
var keel_changed: PackedInt64Array
var peer_changed: PackedInt64Array


func _init(works_out_distances: bool) -> void:
	var machine := KeelMachine.from_knowledge(KeelKnowledge.load("res://guard.json"), &"Guard")
	population = KeelPopulation.create(machine)
	population.spawn(AGENTS)
	states.resize(AGENTS)
	states.fill(IDLE)
	timers.resize(AGENTS)
	random.seed = 1
	for agent: int in AGENTS if works_out_distances else 0:
		places.append(Vector2(random.randf_range(-30, 30), random.randf_range(-30, 30)))
	var now: Array[PackedFloat32Array] = [[], [], []]
	for step: int in STEPS:
		now = [_drift(now[0], 100.0), _drift(now[1], 40.0), _drift(now[2], 100.0)]
		signals_by_step.append(now)


## Writing the signals counts, since the peer reads them where they are.
func run_keel() -> float:
	var start := Time.get_ticks_usec()
	for step: int in STEPS:
		var signals := signals_by_step[step]
		population.table.write(&"Health", signals[0])
		population.table.write(&"Distance", _distances(step))
		population.table.write(&"Stamina", signals[2])
		population.step()
		keel_changed = population.get_changes().agents
	return float(Time.get_ticks_usec() - start) / STEPS


func run_peer() -> float:
	var start := Time.get_ticks_usec()
	for step: int in STEPS:
		_step(signals_by_step[step][0], _distances(step), signals_by_step[step][2])
	return float(Time.get_ticks_usec() - start) / STEPS


func agree() -> bool:
	var same_states := Array(population.get_states()) == Array(states)
	return same_states and keel_changed == peer_changed and not peer_changed.is_empty()


func _distances(step: int) -> PackedFloat32Array:
	var distances: PackedFloat32Array = signals_by_step[step][1]
	var hero := Vector2.from_angle(step * TAU / STEPS) * 10.0
	for agent: int in places.size():
		distances[agent] = places[agent].distance_to(hero)
	return distances


func _step(
	health: PackedFloat32Array, distance: PackedFloat32Array, stamina: PackedFloat32Array
) -> void:
	var changed := PackedInt64Array()
	for agent: int in AGENTS:
		var state := states[agent]
		var next := state
		if state == FLEE:
			if health[agent] >= 40.0:
				next = IDLE
		elif health[agent] < 20.0:
			next = FLEE
		elif state == PATROL:
			if distance[agent] < 15.0:
				next = CHASE
			elif stamina[agent] < 10.0:
				next = IDLE
		elif state == CHASE:
			if distance[agent] < 3.0 and stamina[agent] > 20.0:
				next = ATTACK
			elif distance[agent] > 25.0:
				next = PATROL
		elif state == IDLE:
			timers[agent] += 1
			if distance[agent] < 15.0:
				next = CHASE
			elif timers[agent] >= 10 and stamina[agent] > 30.0:
				next = PATROL
		elif distance[agent] > 5.0 or stamina[agent] < 5.0:
			next = CHASE
		if next != state:
			states[agent] = next
			timers[agent] = 0
			changed.append(agent + 1)
	peer_changed = changed


## One value in twenty is drawn anew.
func _drift(before: PackedFloat32Array, highest: float) -> PackedFloat32Array:
	var after := before.duplicate()
	after.resize(AGENTS)
	for agent: int in AGENTS:
		if before.is_empty() or random.randi_range(1, 20) == 1:
			after[agent] = random.randf() * highest
	return after

class_name War
extends KeelSubsystem
## A day of war: the state machine decides what each army does, and this does it.

const SCOUTING_RANGE := 400
const TARGETS_CONSIDERED := 6
const BATTLE_DAYS := 25
const MUSTER_DAYS := 100
const FEWEST_MEN := 50

var _game: Campaign

# The day's working copy of the armies' columns. An army is an index into each.
var _country: PackedInt64Array
var _province: PackedInt64Array
var _goal: PackedInt64Array
var _men: PackedInt64Array
var _full_men: PackedInt64Array
var _attack: PackedFloat64Array
var _speed: PackedFloat64Array
var _progress: PackedFloat64Array


func _init() -> void:
	dependencies = ["Economy"]


func _initialize() -> void:
	_game = get_runtime() as Campaign


func _on_day(_date: KeelDate) -> void:
	_decide()
	_read_armies()
	var ids := _game.armies.get_rows()
	for army in ids.size():
		_act(army, _game.minds.get_state_name(ids[army]))
	_fight()
	_write_armies()
	var fallen := PackedInt64Array()
	for army in ids.size():
		if _men[army] < FEWEST_MEN:
			fallen.append(ids[army])
	_game.minds.despawn(fallen)


func _on_command(command: KeelCommand) -> void:
	var order := Order.new(command)
	var armies := _game.armies
	# The army may have fallen since the order was given.
	if order.kind != Order.Kind.MOVE_ARMY or not armies.has_row(order.subject):
		return
	if (
		_game.has_province(order.target)
		and _game.player_of(armies.get_int(order.subject, &"Country")) == order.player
	):
		armies.set_int(order.subject, &"Goal", order.target)
		armies.set_int(order.subject, &"Progress", 0)
		_game.minds.send_event(&"Ordered", order.subject)


func _decide() -> void:
	var armies := _game.armies
	armies.gather(&"Host", &"Province", _game.provinces, &"Owner")
	armies.compute(&"AtHome", &"Host", KeelTable.OP_IS_EQUAL, &"Country")
	armies.compute(&"Marching", 0, KeelTable.OP_IS_LESS, &"Goal")
	armies.compute(&"Strength", &"Men", KeelTable.OP_DIVIDE, &"FullMen")
	_game.minds.step()


func _read_armies() -> void:
	_country = _game.armies.read_ints(&"Country")
	_province = _game.armies.read_ints(&"Province")
	_goal = _game.armies.read_ints(&"Goal")
	_men = _game.armies.read_ints(&"Men")
	_full_men = _game.armies.read_ints(&"FullMen")
	_attack = _game.armies.read_floats(&"Attack")
	_speed = _game.armies.read_floats(&"Speed")
	_progress = _game.armies.read_floats(&"Progress")


func _write_armies() -> void:
	_game.armies.write(&"Province", _province)
	_game.armies.write(&"Goal", _goal)
	_game.armies.write(&"Men", _men)
	_game.armies.write(&"Progress", _progress)


func _act(army: int, state: StringName) -> void:
	match state:
		&"Plan":
			if _game.player_of(_country[army]) == 0:
				_goal[army] = _choose_target(army)
		&"March":
			_march(army)
		&"Siege":
			_men[army] -= world.map.get_province_development(_province[army])
		&"Conquer":
			world.map.set_province_owner(_province[army], _country[army])
		&"Retreat":
			_goal[army] = _choose_refuge(army)
			if _goal[army] == 0:
				_men[army] = 0
			_march(army)
		&"Muster":
			_halt(army)
			@warning_ignore("integer_division")
			_men[army] = mini(_men[army] + _full_men[army] / MUSTER_DAYS, _full_men[army])


## One of the nearest foreign provinces, or with none in range the furthest of the army's own.
func _choose_target(army: int) -> int:
	var in_range := (
		world.map.find_range(_province[army], SCOUTING_RANGE, Campaign.BY_LAND).provinces
	)
	var targets := PackedInt64Array()
	for province in in_range:
		if world.map.get_province_owner(province) != _country[army]:
			targets.append(province)
			if targets.size() == TARGETS_CONSIDERED:
				break
	return (
		in_range[-1] if targets.is_empty() else targets[world.random.between(0, targets.size() - 1)]
	)


## The nearest province of the army's country, or 0 if it has none.
func _choose_refuge(army: int) -> int:
	var owned := world.map.get_owned_provinces(_country[army])
	if owned.is_empty():
		return 0
	var route := world.map.find_nearest(_province[army], owned, Campaign.BY_LAND)
	return route.provinces[-1] if route.is_found() else 0


## Asks for the route anew each day, and the cache answers.
func _march(army: int) -> void:
	var route := world.map.find_path(_province[army], _goal[army], Campaign.BY_LAND)
	_progress[army] += _speed[army]
	if route.provinces.size() > 1 and _progress[army] >= route.leg_costs[0]:
		_progress[army] -= route.leg_costs[0]
		_province[army] = route.provinces[1]
	if not route.is_found() or _province[army] == _goal[army]:
		_halt(army)


func _halt(army: int) -> void:
	_goal[army] = 0
	_progress[army] = 0


## In each province, the first army in the table fights every later one of another country.
func _fight() -> void:
	for army in _province.size():
		var defender := _province.find(_province[army])
		if _country[defender] != _country[army]:
			var defenders_lost := _kills(army)
			_men[army] -= _kills(defender)
			_men[defender] -= defenders_lost


func _kills(army: int) -> int:
	@warning_ignore("integer_division")
	return floori(KeelFixed.mul(_attack[army], maxi(_men[army], 0))) / BATTLE_DAYS

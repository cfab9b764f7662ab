extends "workload.gd"
## One rule over the provinces of world.rules. Each peer is one loop over packed arrays of floats.

var rule: String
var owners: PackedInt64Array
var people: PackedInt64Array
var development: PackedInt64Array
var meals: PackedInt64Array
var grain: PackedInt64Array
var rate: PackedFloat64Array
var trade: PackedFloat64Array
var autonomy: PackedFloat64Array
var unrest: PackedFloat64Array
var tax: PackedFloat64Array
var gold: PackedFloat64Array


func _init(rule_file: String, provinces: int = 13350) -> void:
	rule = rule_file
	ticks = clampi(400000 / provinces, 1, 30)
	_build(_read("world.rules").replace("PROVINCES", str(provinces)) + _read(rule + ".rules"))


func _ready() -> void:
	for column: StringName in [&"people", &"development", &"meals"]:
		set(column, world.read_ints(&"provinces", column))
	for column: StringName in [&"rate", &"trade", &"autonomy", &"unrest", &"tax"]:
		set(column, world.read_floats(&"provinces", column))
	for id: int in world.read_ints(&"provinces", &"owner"):
		owners.append(id - 1)
	grain = world.read_ints(&"countries", &"grain")
	gold = world.read_floats(&"countries", &"gold")


func agree() -> bool:
	return (
		_is_close(&"countries", &"gold", gold)
		and _is_close(&"provinces", &"tax", tax)
		and _is_close(&"provinces", &"trade", trade)
		and world.read_ints(&"provinces", &"people") == people
		and world.read_ints(&"provinces", &"meals") == meals
		and world.read_ints(&"countries", &"grain") == grain
	)


func _peer_tick() -> void:
	match rule:
		"economy":
			_collect()
		"rare":
			_riot()
		"in_turn":
			_feed()


func _collect() -> void:
	var raise := KeelFixed.snap(0.0000001)
	for at: int in owners.size():
		var anger := unrest[at]
		if anger < 8.0:
			var share := rate[at]
			var base := people[at] * share + development[at] * trade[at]
			var paid := base * (1.0 - autonomy[at]) / (1.0 + anger)
			tax[at] = paid
			gold[owners[at]] += paid
			rate[at] = share + raise


func _riot() -> void:
	var at: int = 0
	for anger: float in unrest:
		if anger > 9.9:
			people[at] -= development[at]
			trade[at] = trade[at] * (1.0 - autonomy[at]) + rate[at]
		at += 1


func _feed() -> void:
	for at: int in owners.size():
		var country := owners[at]
		var left := grain[country] - development[at] * 3
		if left >= 0:
			grain[country] = left
			meals[at] += 1 if unrest[at] < 5.0 else 2

extends "workload.gd"
## A day of modifiers.rules, after which each stat is summed over all provinces. The peer keeps the
## totals of each stat's modifiers, and works out again only the two stats that a modifier touches.

const PROVINCES: int = 13350
const COUNTRIES: int = 200
const STATS: int = 20
const KINDS: int = 100
const LAWS: int = 10
const DAYS: int = 500

var day: int = 0
var owners: PackedInt32Array
var adds: Array[PackedFloat64Array] = []
var percents: Array[PackedFloat64Array] = []
var stats: Array[PackedFloat64Array] = []
## For each day of a ring, the numbers of the modifiers that lapse on it.
var lapsing: Array[PackedInt32Array] = []
var query: String
var keel_sums: Array
var peer_sums: PackedFloat64Array


func _init() -> void:
	var data := {}
	for kind: int in KINDS:
		var amounts := {"s%d" % (kind % STATS): {"add": 1 + kind % 5}}
		amounts["s%d" % ((kind * 7 + 3) % STATS)] = {"percent": kind % 21 - 5}
		var effect := {"Modifiers": {"provinces": amounts}, "Stacking": {"Max": 99}}
		data["M%d" % kind] = {"$Effect": effect}
	_build(_read("modifiers.rules"), JSON.stringify(data, "", false))
	var sum := func(stat: int) -> String: return "sum(p in provinces: p.s%d)" % stat
	query = "[%s]" % ", ".join(range(STATS).map(sum))


func _ready() -> void:
	lapsing.resize(DAYS)
	for stat: int in STATS:
		var bases := PackedFloat64Array()
		for province: int in PROVINCES:
			bases.append(province % 30 + stat)
		adds.append(bases)
		stats.append(bases.duplicate())
		percents.append(bases.duplicate())
		percents[stat].fill(100.0)
	for province: int in PROVINCES:
		owners.append(province % COUNTRIES)
		_count_laws(province, 1)
	for number: int in 200 * DAYS:
		_apply(number, 1 + number / 200)


func agree() -> bool:
	for stat: int in STATS:
		var is_same_sum := is_equal_approx(keel_sums[stat], peer_sums[stat])
		if not is_same_sum or not _is_close(&"provinces", "s%d" % stat, stats[stat]):
			return false
	return true


func _keel_tick() -> void:
	world.advance()
	keel_sums = world.query(query)


func _peer_tick() -> void:
	day += 1
	for number: int in lapsing[day % DAYS]:
		_count(number * 7919 % PROVINCES, number / 7 % KINDS, -1)
	lapsing[day % DAYS].clear()
	for at: int in 200:
		_apply((day + DAYS - 1) * 200 + at, day + DAYS)
	for at: int in 20:
		var province := (day * 20 + at) * 613 % PROVINCES
		_count_laws(province, -1)
		owners[province] = (day + at) % COUNTRIES
		_count_laws(province, 1)
	peer_sums.clear()
	for values: PackedFloat64Array in stats:
		var sum := 0.0
		for value: float in values:
			sum += value
		peer_sums.append(sum)


func _apply(number: int, until: int) -> void:
	_count(number * 7919 % PROVINCES, number / 7 % KINDS, 1)
	lapsing[until % DAYS].append(number)


func _count_laws(province: int, times: int) -> void:
	for law: int in LAWS:
		_count(province, (owners[province] + law * 9) % KINDS, times)


## Adds a modifier to a province's totals, or with -1 takes it out.
func _count(province: int, kind: int, times: int) -> void:
	var stat := kind % STATS
	adds[stat][province] += times * (1 + kind % 5)
	stats[stat][province] = adds[stat][province] * maxf(percents[stat][province], 0.0) / 100.0
	stat = (kind * 7 + 3) % STATS
	percents[stat][province] += times * (kind % 21 - 5)
	stats[stat][province] = adds[stat][province] * maxf(percents[stat][province], 0.0) / 100.0

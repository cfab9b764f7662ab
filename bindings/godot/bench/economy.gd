extends RefCounted
## Each day people grow up to a cap and pay their owner's tax rate, into its treasury. The peer is
## one loop over packed arrays of floats.

const COUNTRIES: int = 200
const DAYS: int = 30
const GROWTH: float = 1.0009765625

var provinces: KeelTable
var countries: KeelTable
var owners: PackedInt32Array
var people: PackedFloat64Array
var capacity: PackedFloat64Array
var tax: PackedFloat64Array
var rates: PackedFloat64Array
var income: PackedFloat64Array
var gold: PackedFloat64Array


func _init(map: KeelMap) -> void:
	provinces = map.province_table
	countries = map.country_table
	var random := KeelRandom.create(2)
	for country: int in COUNTRIES:
		map.add_country("C%d" % country, Color.WHITE)
		rates.append(random.fraction() / 64.0)
	for province: int in map.get_province_count():
		owners.append(random.below(COUNTRIES))
		people.append(random.between(100, 1000))
		capacity.append(random.between(500, 1500))
	map.write_province_field(
		KeelMap.FIELD_OWNER, Array(owners).map(func(at: int) -> int: return at + 1)
	)
	tax.resize(people.size())
	income.resize(COUNTRIES)
	gold.resize(COUNTRIES)
	for column: StringName in [&"people", &"capacity", &"tax"]:
		provinces.add_column(column, KeelTable.COLUMN_FIXED)
		provinces.write(column, get(column))
	for column: StringName in [&"rates", &"income", &"gold"]:
		countries.add_column(column, KeelTable.COLUMN_FIXED)
		countries.write(column, get(column))


func run_keel() -> float:
	var start := Time.get_ticks_usec()
	for day: int in DAYS:
		provinces.compute(&"people", &"people", KeelTable.OP_MULTIPLY, GROWTH)
		provinces.compute(&"people", &"people", KeelTable.OP_MIN, &"capacity")
		provinces.gather(&"tax", &"owner", countries, &"rates")
		provinces.compute(&"tax", &"tax", KeelTable.OP_MULTIPLY, &"people")
		countries.sum_by(&"income", provinces, &"owner", &"tax")
		countries.compute(&"gold", &"gold", KeelTable.OP_ADD, &"income")
	return float(Time.get_ticks_usec() - start) / DAYS


func run_peer() -> float:
	var start := Time.get_ticks_usec()
	for day: int in DAYS:
		income.fill(0.0)
		for index: int in people.size():
			var owner := owners[index]
			var grown := minf(people[index] * GROWTH, capacity[index])
			var paid := grown * rates[owner]
			people[index] = grown
			tax[index] = paid
			income[owner] += paid
		for country: int in COUNTRIES:
			gold[country] += income[country]
	return float(Time.get_ticks_usec() - start) / DAYS


func agree() -> bool:
	var keel_gold := countries.read_floats(&"gold")
	for country: int in COUNTRIES:
		if absf(keel_gold[country] - gold[country]) > gold[country] * 1e-4:
			return false
	return true

class_name Campaign
extends KeelRuntime
## One game of Eight Crowns, with no interface. Everything that changes lives in Keel's tables.

## A new game has been set up, with a new world and a new map.
signal opened

const BY_LAND := &"Land"
const TICKS_A_YEAR := 24 * 365

## The names of the mods that are switched on.
var mods: PackedStringArray
var provinces: KeelTable
var countries: KeelTable
var armies: KeelTable
## The armies' state machines. `armies` is its table.
var minds: KeelPopulation

@onready var _own_sources := sources.duplicate()


## Starts a new game. If the data has errors there is no game, and `Keel.get_last_error_message`
## says why.
func open(with_mods: PackedStringArray) -> Error:
	stop()
	mods = with_mods
	var folders := _own_sources.duplicate()
	for mod in mods:
		folders.append(Mods.INSTALLED.path_join(mod))
	sources = folders
	var error := start()
	if error != OK:
		return error
	var machine := KeelMachine.from_knowledge(knowledge, &"ArmyAI")
	if machine == null:
		return ERR_INVALID_DATA
	_prepare_map()
	_create_armies(machine)
	_set_yields()
	for country in country_ids():
		_found(country)
	opened.emit()
	return OK


func country_ids() -> PackedInt64Array:
	return PackedInt64Array(range(1, map.get_country_count() + 1))


func has_province(province: int) -> bool:
	return map.get_province_index(province) >= 0


## The player who has claimed a country, or 0.
func player_of(country: int) -> int:
	return countries.get_int(country, &"Player")


## The first country that a player has claimed, or 0.
func country_of(player: int) -> int:
	return countries.read_ints(&"Player").find(player) + 1


func raise_army(country: int, province: int) -> void:
	var unit := countries.get_int(country, &"Unit")
	var men := knowledge.get_int(unit, &"Troops.Men")
	var army := minds.spawn()[0]
	armies.set_int(army, &"Country", country)
	armies.set_int(army, &"Province", province)
	armies.set_int(army, &"Unit", unit)
	armies.set_int(army, &"Men", men)
	armies.set_int(army, &"FullMen", men)
	armies.set_float(army, &"Attack", knowledge.get_fixed(unit, &"Troops.Attack"))
	armies.set_float(army, &"Speed", knowledge.get_fixed(unit, &"Troops.Speed"))


func _prepare_map() -> void:
	map.add_profile(BY_LAND, true)
	map.set_charge(BY_LAND, KeelMap.BY_FLAG_SET, KeelMap.FLAG_WATER, INF)
	provinces = map.province_table
	_add_columns(provinces, [&"Yield", &"Tax"], KeelTable.COLUMN_FIXED)
	countries = map.country_table
	_add_columns(countries, [&"Gold", &"TaxRate", &"Income", &"Upkeep"], KeelTable.COLUMN_FIXED)
	countries.add_column(&"Unit", KeelTable.COLUMN_BEING)
	countries.add_column(&"Armies", KeelTable.COLUMN_INT32)
	countries.add_column(&"Player", KeelTable.COLUMN_INT64)


func _create_armies(machine: KeelMachine) -> void:
	minds = KeelPopulation.create(machine)
	armies = minds.table
	_add_columns(armies, [&"Country", &"Province", &"Goal"], KeelTable.COLUMN_ROW)
	armies.add_column(&"Host", KeelTable.COLUMN_INT32)
	armies.add_column(&"Unit", KeelTable.COLUMN_BEING)
	_add_columns(armies, [&"Men", &"FullMen"], KeelTable.COLUMN_INT32)
	_add_columns(armies, [&"Attack", &"Speed", &"Progress"], KeelTable.COLUMN_FIXED)
	_add_columns(armies, [&"Strength", &"Marching", &"AtHome"], KeelTable.COLUMN_SIGNAL)
	world.adopt(&"Armies", minds)


func _add_columns(table: KeelTable, columns: Array[StringName], type: KeelTable.ColumnType) -> void:
	for column in columns:
		table.add_column(column, type)


func _set_yields() -> void:
	var yields := PackedFloat64Array()
	for terrain in provinces.read_ints(&"Terrain"):
		yields.append(knowledge.get_fixed(map.get_terrain_name(terrain), &"Harvest.Yield"))
	provinces.write(&"Yield", yields)


func _found(country: int) -> void:
	var being := map.get_country_being(country)
	countries.set_float(country, &"Gold", knowledge.get_fixed(being, &"Economy.Gold"))
	countries.set_float(country, &"TaxRate", knowledge.get_fixed(being, &"Economy.TaxRate"))
	countries.set_int(country, &"Unit", knowledge.get_ref(being, &"Levy.Unit"))
	raise_army(country, map.get_country_capital(country))
	raise_army(country, map.get_country_capital(country))

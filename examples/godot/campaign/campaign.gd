class_name Campaign
extends KeelRuntime
## One game of Eight Crowns, with no interface. The game itself is the `.rules` files in res://data.

## A new game has been set up, with a new world and a new map.
signal opened

const TICKS_A_YEAR := 24 * 365

## The names of the mods that are switched on.
var mods: PackedStringArray
var armies: KeelTable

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
	if error == OK:
		armies = world.find_part(&"armies")
		opened.emit()
	return error


## A column of a row, or a path from it such as `unit.Troops.Men`.
func read(table: StringName, row: int, column: String) -> Variant:
	return world.query("%s[row].%s" % [table, column], {row = row})


func country_ids() -> PackedInt64Array:
	return PackedInt64Array(range(1, map.get_country_count() + 1))


## The player who has claimed a country, or 0.
func player_of(country: int) -> int:
	return read(&"countries", country, "player")


## The country that a player has claimed, or 0.
func country_of(player: int) -> int:
	return world.query("first(c in countries where c.player == who)", {who = player})

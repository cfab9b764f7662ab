class_name Selection
extends RefCounted
## What this player is looking at. It is no part of the game's state.

const RANGE_DAYS := 20

var army := 0
var province := 0
var hovered := 0

var _game: Campaign
var _link: Link


func _init(game: Campaign, link: Link) -> void:
	_game = game
	_link = link


func clear() -> void:
	army = 0
	province = 0


## The country that this player rules, or 0.
func own_country() -> int:
	return _game.country_of(_link.own_player)


func commands_army() -> bool:
	return (
		_game.armies.has_row(army)
		and _game.player_of(_game.armies.get_int(army, &"Country")) == _link.own_player
	)


## The provinces that the army can reach in `RANGE_DAYS`.
func in_range() -> PackedInt64Array:
	if army == 0:
		return PackedInt64Array()
	var most := _game.armies.get_float(army, &"Speed") * RANGE_DAYS
	return (
		_game
		. map
		. find_range(_game.armies.get_int(army, &"Province"), most, Campaign.BY_LAND)
		. provinces
	)


func route() -> KeelRoute:
	return route_to(_game.armies.get_int(army, &"Goal"))


func route_to(goal: int) -> KeelRoute:
	return _game.map.find_path(_game.armies.get_int(army, &"Province"), goal, Campaign.BY_LAND)


## A new order would lose the progress that the army has made towards its next province.
func days_along(way: KeelRoute) -> int:
	var is_under_way := way.provinces[-1] == _game.armies.get_int(army, &"Goal")
	var done := _game.armies.get_float(army, &"Progress") if is_under_way else 0.0
	return ceili((way.cost - done) / _game.armies.get_float(army, &"Speed"))

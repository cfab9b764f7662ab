class_name Selection
extends RefCounted
## What this player is looking at. It is no part of the game's state.

const RANGE_DAYS := 30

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
	return _game.read(&"armies", army, "country.player") == _link.own_player


## The provinces that the army can reach in `RANGE_DAYS`.
func in_range() -> PackedInt64Array:
	var formula := "each(p in reach(Road(armies[a].country), armies[a].place, budget): p)"
	if army == 0:
		return PackedInt64Array()
	return _game.world.query(formula, {a = army, budget = _speed() * RANGE_DAYS})


## The army's way to a province, with both ends. It is empty if there is none.
func route_to(goal: int) -> PackedInt64Array:
	var formula := "path(Road(armies[a].country), armies[a].place, provinces[goal])"
	return _game.world.query(formula, {a = army, goal = goal})


## A new order would lose the progress that the army has made towards its next province.
func days_to(goal: int) -> int:
	var formula := "cost(Road(armies[a].country), armies[a].place, provinces[goal])"
	var left: float = _game.world.query(formula, {a = army, goal = goal})
	if goal == _game.read(&"armies", army, "goal"):
		left -= _game.read(&"armies", army, "progress")
	return ceili(left / _speed())


## An army stands still in a battle, so this is the speed that it will have afterwards.
func _speed() -> float:
	var speed: float = _game.read(&"armies", army, "speed")
	return speed if speed > 0 else _game.read(&"armies", army, "unit.Troops.Speed")

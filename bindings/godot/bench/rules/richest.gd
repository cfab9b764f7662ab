extends "provinces.gd"
## A country's ten richest provinces, for each country in turn, by `sort_custom`.

const QUERY := "top(10, p in provinces where p.owner == c: p.tax)"
const COUNTRIES: int = 200

## Whether the peer keeps each country's provinces in a list, or has to look for them.
var keeps_lists: bool
var lists: Array[Array] = []
var keel_answers: Array[Array] = []
var peer_answers: Array[Array] = []


func _init(with_lists: bool) -> void:
	super("economy")
	keeps_lists = with_lists
	ticks = COUNTRIES


func _ready() -> void:
	world.advance()
	super()
	for country: int in COUNTRIES:
		lists.append(_owned_by(country))


func agree() -> bool:
	for answer: int in peer_answers.size():
		if keel_answers[answer] != peer_answers[answer].map(func(at: int) -> int: return at + 1):
			return false
	return peer_answers[-1].size() == 10


func _keel_tick() -> void:
	keel_answers.append(world.query(QUERY, {&"c": 1 + keel_answers.size() % COUNTRIES}))


func _peer_tick() -> void:
	var country := peer_answers.size() % COUNTRIES
	var owned: Array = lists[country].duplicate() if keeps_lists else _owned_by(country)
	owned.sort_custom(func(left: int, right: int) -> bool: return tax[left] > tax[right])
	peer_answers.append(owned.slice(0, 10))


func _owned_by(country: int) -> Array:
	var owned: Array = []
	var at := owners.find(country)
	while at >= 0:
		owned.append(at)
		at = owners.find(country, at + 1)
	return owned

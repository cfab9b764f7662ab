# Written by `keel gen gdscript`. Do not edit it: run that again.
class_name Released
extends RefCounted
## Typed accessors for a [KeelKnowledge]. They bind by name when they are made, so they survive mods.

var _knowledge: KeelKnowledge
var _fields: Array = []


func _init(knowledge: KeelKnowledge) -> void:
	_knowledge = knowledge
	for path: String in _PATHS:
		var field: int = knowledge.find_field(path)
		# A field that is gone keeps its path, for the error of a read.
		_fields.append(field)
		if field == 0:
			_fields[-1] = path


## The being with an id or a name, or null after an error.
func being(id_or_name: Variant) -> Being:
	var id: int = _knowledge.find_being(_knowledge.get_being_name(id_or_name))
	return Being.new(_knowledge, _fields, id) if id != 0 else null


## The beings of a concept.
func members(concept: StringName) -> Array[Being]:
	var beings: Array[Being] = []
	for id: int in _knowledge.get_members(concept):
		beings.append(Being.new(_knowledge, _fields, id))
	return beings


class View:
	extends RefCounted

	## The being's id.
	var id: int
	var _knowledge: KeelKnowledge
	var _fields: Array

	func _init(knowledge: KeelKnowledge, fields: Array, being_id: int) -> void:
		_knowledge = knowledge
		_fields = fields
		id = being_id

	## Whether the being has a value at a dotted path. To read a number that it lacks is an error.
	func has(path: StringName) -> bool:
		return _knowledge.has_value(id, path)

	func _being(other: int) -> Being:
		return Being.new(_knowledge, _fields, other) if other != 0 else null


## A being's aspects. One with fields is null if the being lacks it.
class Being:
	extends View

	var health: HealthFields:
		get:
			return HealthFields.new(_knowledge, _fields, id) if _knowledge.has_value(id, _fields[0]) else null

	var speed: float:
		get:
			return _knowledge.get_float(id, _fields[1])

	var weapon: Being:
		get:
			return _being(_knowledge.get_ref(id, _fields[2]))

	var tags: Array:
		get:
			return _knowledge.get_value(id, _fields[3], [])

	var damage: int:
		get:
			return _knowledge.get_int(id, _fields[4])

	var state_group: StateGroupFields:
		get:
			return StateGroupFields.new(_knowledge, _fields, id) if _knowledge.has_value(id, _fields[5]) else null


class HealthFields:
	extends View

	var max: int:
		get:
			return _knowledge.get_int(id, _fields[6])


class StateGroupFields:
	extends View

	var default_state: String:
		get:
			return _knowledge.get_string(id, _fields[7])

	var states: Variant:
		get:
			return _knowledge.get_value(id, _fields[8])


class Beings:
	extends RefCounted
	const GOBLIN: StringName = &"Goblin"
	const CLUB: StringName = &"Club"
	const GUARD: StringName = &"Guard"


class Concepts:
	extends RefCounted
	const CREATURE: StringName = &"Creature"
	const ITEM: StringName = &"Item"
	const BRAIN: StringName = &"Brain"


const _PATHS: Array[String] = [
	"Health",
	"Speed",
	"Weapon",
	"Tags",
	"Damage",
	"StateGroup",
	"Health.Max",
	"StateGroup.defaultState",
	"StateGroup.states",
]

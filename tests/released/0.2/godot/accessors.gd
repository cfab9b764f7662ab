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

	func _to_string() -> String:
		return _knowledge.get_being_name(id)

	func _being(other: int) -> Being:
		return Being.new(_knowledge, _fields, other) if other != 0 else null

	# A value in its declared type. The pattern is a zero of that type, a class, [item] or {0: value}.
	func _typed(value: Variant, pattern: Variant) -> Variant:
		var typed: Variant = pattern if value == null else value
		if pattern is Array:
			typed = _typed_list([] if value == null else value, pattern[0])
		elif pattern is Dictionary:
			typed = {}
			for key: String in {} if value == null else value:
				typed[key] = _typed(value[key], pattern[0])
		elif pattern is Script and value is Dictionary:
			typed = pattern.new(_knowledge, _fields, id)
			typed._values = value
		elif pattern is Script:
			typed = null if value == null else _being(_knowledge.find_being(value))
		return typed

	func _typed_list(values: Array, pattern: Variant) -> Array:
		var items: Array = []
		for value: Variant in values:
			items.append(_typed(value, pattern))
		if pattern is Script:
			return Array(items, TYPE_OBJECT, &"RefCounted", pattern)
		return items if pattern == null else Array(items, typeof(pattern), &"", null)


## A struct inside a list or a map. A field that it lacks is zero, empty or null.
class RecordView:
	extends View

	var _values: Dictionary

	## Whether it has a field, which is spelt as in the schema.
	func has(path: StringName) -> bool:
		return _values.has(String(path))


## A being's aspects. One with fields is null if the being lacks it.
class Being:
	extends View

	var gold: float:
		get:
			return _knowledge.get_float(id, _fields[0])

	var cost: float:
		get:
			return _knowledge.get_float(id, _fields[1])

	var modifiers: ModifiersFields:
		get:
			return ModifiersFields.new(_knowledge, _fields, id) if _knowledge.has_value(id, _fields[2]) else null

	var state_group: StateGroupFields:
		get:
			return StateGroupFields.new(_knowledge, _fields, id) if _knowledge.has_value(id, _fields[3]) else null


class ModifiersFields:
	extends View

	var towns: Variant:
		get:
			return _knowledge.get_value(id, _fields[4])


class StateGroupFields:
	extends View

	var default_state: String:
		get:
			return _knowledge.get_string(id, _fields[5])

	var states: Variant:
		get:
			return _knowledge.get_value(id, _fields[6])


# What the views of one world share. It holds none of them, so that they can be freed.
class RulesContext:
	extends RefCounted

	var world: KeelWorld
	var _tables: Dictionary = {}
	var _data: Released

	func _init(own_world: KeelWorld) -> void:
		world = own_world

	func table(name: StringName, is_of_map: bool) -> KeelTable:
		if _tables.get(name) == null and is_of_map:
			var map: KeelMap = world.find_part(&"map")
			if map != null:
				_tables[name] = map.province_table if name == &"provinces" else map.country_table
		elif _tables.get(name) == null:
			_tables[name] = world.find_part(name)
		return _tables.get(name)

	# An id as a Being or a row, if `type` is such a class.
	func typed(value: Variant, type: Variant) -> Variant:
		if type == null:
			return value
		if not value:
			return null
		if type != Being:
			return type.new(self, value)
		if _data == null or _data._knowledge != world.knowledge:
			_data = Released.new(world.knowledge)
		return Being.new(_data._knowledge, _data._fields, value)

	func typed_list(values: Variant, type: Variant, items: Array) -> Variant:
		for value: Variant in values if values else []:
			items.append(typed(value, type))
		return items

	# The other way round.
	func plain(value: Variant) -> Variant:
		if value is Array:
			return value.map(plain)
		if value is Dictionary:
			var entries := {}
			for key: Variant in value:
				entries[plain(key)] = plain(value[key])
			return entries
		return value.id if value is RowView or value is View else value


## A row of the rules. Two views are of the same row if their ids are equal.
class RowView:
	extends RefCounted

	## The row's id.
	var id: int
	var _context: RulesContext
	var _table: KeelTable

	## Whether the row is still there.
	func exists() -> bool:
		return _table.has_row(id)

	func _to_string() -> String:
		return str(id)


## A table of the rules.
class TableView:
	extends RefCounted

	## The table itself, to add and remove rows and to write whole columns.
	var table: KeelTable:
		get:
			return _context.table(_name, _is_of_map)
	var _context: RulesContext
	var _name: StringName
	var _is_of_map: bool

	func _init(context: RulesContext, name: StringName, is_of_map: bool) -> void:
		_context = context
		_name = name
		_is_of_map = is_of_map


## An action with its arguments, to submit or to ask about.
class ActionView:
	extends RefCounted

	var _world: KeelWorld
	var _name: StringName
	var _arguments: Array

	func _init(context: RulesContext, name: StringName, arguments: Array) -> void:
		_world = context.world
		_name = name
		_arguments = context.plain(arguments)

	## As [method KeelWorld.submit_action].
	func submit(player: int = 0) -> KeelCommand:
		return _world.submit_action(_name, _arguments, player)

	## As [method KeelWorld.explain_action].
	func explain(player: int = 0) -> Dictionary:
		return _world.explain_action(_name, _arguments, player)

	## As [method KeelWorld.preview_action].
	func preview(player: int = 0) -> Dictionary:
		return _world.preview_action(_name, _arguments, player)


## The tables, actions and events of a world's rules. Its signals come for as long as it is kept.
class WorldView:
	extends RefCounted

	var world: KeelWorld
	var actions: WorldActions
	var events: WorldEvents
	var global: GlobalRow
	var countries: CountriesTable
	var towns: TownsTable
	var tiles: TilesTable
	var folk: FolkTable
	var _context: RulesContext

	func _init(_world: KeelWorld) -> void:
		world = _world
		_context = RulesContext.new(_world)
		actions = WorldActions.new(_context)
		events = WorldEvents.new(_context)
		global = GlobalRow.new(_context, 1)
		countries = CountriesTable.new(_context, &"countries", false)
		towns = TownsTable.new(_context, &"towns", false)
		tiles = TilesTable.new(_context, &"tiles", false)
		folk = FolkTable.new(_context, &"folk", false)


class GlobalRow:
	extends RowView

	var plagues: int:
		get:
			return _table.get_int(id, &"plagues")
		set(_value):
			_context.world.execute("plagues = value", {"row": id, "value": _context.plain(_value)})

	func _init(_rules: RulesContext, _id: int) -> void:
		id = _id
		_context = _rules
		_table = _rules.table(&"global", false)


class CountriesRow:
	extends RowView

	var being: Being:
		get:
			return _context.typed(_table.get_int(id, &"being") if exists() else _context.world.query("countries[row].being", {"row": id}), Being)
		set(_value):
			push_error("Keel: `being` cannot be assigned")

	var gold: float:
		get:
			return _table.get_float(id, &"gold") if exists() else _context.world.query("countries[row].gold", {"row": id})
		set(_value):
			_context.world.execute("countries[row].gold = value", {"row": id, "value": _context.plain(_value)})

	var player: int:
		get:
			return _table.get_int(id, &"player") if exists() else _context.world.query("countries[row].player", {"row": id})
		set(_value):
			_context.world.execute("countries[row].player = value", {"row": id, "value": _context.plain(_value)})

	var opinion: Dictionary:
		get:
			return _context.world.query("countries[row].opinion", {"row": id})
		set(_value):
			_context.world.execute("countries[row].opinion = value", {"row": id, "value": _context.plain(_value)})

	var income: float:
		get:
			return _context.world.query("countries[row].income", {"row": id})
		set(_value):
			push_error("Keel: `income` cannot be assigned")

	func _init(_rules: RulesContext, _id: int) -> void:
		id = _id
		_context = _rules
		_table = _rules.table(&"countries", false)


class CountriesTable:
	extends TableView

	## The row with an id, or null.
	func row(id: int) -> CountriesRow:
		return CountriesRow.new(_context, id) if table.has_row(id) else null

	## All rows, in the order of the `read_` methods.
	func rows() -> Array[CountriesRow]:
		return _context.typed_list(table.get_rows(), CountriesRow, [] as Array[CountriesRow])

	func read_being() -> PackedInt64Array:
		return _context.world.read_ints(_name, &"being")

	func read_gold() -> PackedFloat64Array:
		return _context.world.read_floats(_name, &"gold")

	func read_player() -> PackedInt64Array:
		return _context.world.read_ints(_name, &"player")

	func read_income() -> PackedFloat64Array:
		return _context.world.read_floats(_name, &"income")


class TownsRow:
	extends RowView

	var name: String:
		get:
			return _table.get_text(id, &"name") if exists() else _context.world.query("towns[row].name", {"row": id})
		set(_value):
			_context.world.execute("towns[row].name = value", {"row": id, "value": _context.plain(_value)})

	var owner: CountriesRow:
		get:
			return _context.typed(_table.get_int(id, &"owner") if exists() else _context.world.query("towns[row].owner", {"row": id}), CountriesRow)
		set(_value):
			_context.world.execute("towns[row].owner = value", {"row": id, "value": _context.plain(_value)})

	var people: int:
		get:
			return _table.get_int(id, &"people") if exists() else _context.world.query("towns[row].people", {"row": id})
		set(_value):
			_context.world.execute("towns[row].people = value", {"row": id, "value": _context.plain(_value)})

	var founded: KeelDate:
		get:
			return _table.get_date(id, &"founded") if exists() else _context.world.query("towns[row].founded", {"row": id})
		set(_value):
			_context.world.execute("towns[row].founded = value", {"row": id, "value": _context.plain(_value)})

	var buildings: Array[Being]:
		get:
			return _context.typed_list(_context.world.query("towns[row].buildings", {"row": id}), Being, [] as Array[Being])
		set(_value):
			_context.world.execute("towns[row].buildings = value", {"row": id, "value": _context.plain(_value)})

	var is_large: bool:
		get:
			return _context.world.query("towns[row].is_large", {"row": id})
		set(_value):
			push_error("Keel: `is_large` cannot be assigned")

	var tax: float:
		get:
			return _context.world.query("towns[row].tax", {"row": id})
		set(_value):
			push_error("Keel: `tax` cannot be assigned")

	func _init(_rules: RulesContext, _id: int) -> void:
		id = _id
		_context = _rules
		_table = _rules.table(&"towns", false)


class TownsTable:
	extends TableView

	## The row with an id, or null.
	func row(id: int) -> TownsRow:
		return TownsRow.new(_context, id) if table.has_row(id) else null

	## All rows, in the order of the `read_` methods.
	func rows() -> Array[TownsRow]:
		return _context.typed_list(table.get_rows(), TownsRow, [] as Array[TownsRow])

	func read_owner() -> PackedInt64Array:
		return _context.world.read_ints(_name, &"owner")

	func read_people() -> PackedInt64Array:
		return _context.world.read_ints(_name, &"people")

	func read_is_large() -> PackedInt64Array:
		return _context.world.read_ints(_name, &"is_large")

	func read_tax() -> PackedFloat64Array:
		return _context.world.read_floats(_name, &"tax")


class TilesRow:
	extends RowView

	var wall: bool:
		get:
			return _table.get_bool(id, &"wall") if exists() else _context.world.query("tiles[row].wall", {"row": id})
		set(_value):
			_context.world.execute("tiles[row].wall = value", {"row": id, "value": _context.plain(_value)})

	var x: int:
		get:
			return _context.world.query("tiles[row].x", {"row": id})
		set(_value):
			push_error("Keel: `x` cannot be assigned")

	var y: int:
		get:
			return _context.world.query("tiles[row].y", {"row": id})
		set(_value):
			push_error("Keel: `y` cannot be assigned")

	var neighbours: Array[TilesRow]:
		get:
			return _context.typed_list(_context.world.query("tiles[row].neighbours", {"row": id}), TilesRow, [] as Array[TilesRow])
		set(_value):
			push_error("Keel: `neighbours` cannot be assigned")

	func _init(_rules: RulesContext, _id: int) -> void:
		id = _id
		_context = _rules
		_table = _rules.table(&"tiles", false)


class TilesTable:
	extends TableView

	## The row with an id, or null.
	func row(id: int) -> TilesRow:
		return TilesRow.new(_context, id) if table.has_row(id) else null

	## All rows, in the order of the `read_` methods.
	func rows() -> Array[TilesRow]:
		return _context.typed_list(table.get_rows(), TilesRow, [] as Array[TilesRow])

	func read_wall() -> PackedInt64Array:
		return _context.world.read_ints(_name, &"wall")


class FolkRow:
	extends RowView

	var hunger: int:
		get:
			return _table.get_int(id, &"hunger") if exists() else _context.world.query("folk[row].hunger", {"row": id})
		set(_value):
			_context.world.execute("folk[row].hunger = value", {"row": id, "value": _context.plain(_value)})

	var speed: float:
		get:
			return _context.world.query("folk[row].speed", {"row": id})
		set(_value):
			push_error("Keel: `speed` cannot be assigned")

	var place: TilesRow:
		get:
			return _context.typed(_table.get_int(id, &"place") if exists() else _context.world.query("folk[row].place", {"row": id}), TilesRow)
		set(_value):
			_context.world.execute("folk[row].place = value", {"row": id, "value": _context.plain(_value)})

	var goal: TilesRow:
		get:
			return _context.typed(_table.get_int(id, &"goal") if exists() else _context.world.query("folk[row].goal", {"row": id}), TilesRow)
		set(_value):
			_context.world.execute("folk[row].goal = value", {"row": id, "value": _context.plain(_value)})

	var next: TilesRow:
		get:
			return _context.typed(_table.get_int(id, &"next") if exists() else _context.world.query("folk[row].next", {"row": id}), TilesRow)
		set(_value):
			push_error("Keel: `next` cannot be assigned")

	var progress: float:
		get:
			return _table.get_float(id, &"progress") if exists() else _context.world.query("folk[row].progress", {"row": id})
		set(_value):
			_context.world.execute("folk[row].progress = value", {"row": id, "value": _context.plain(_value)})

	var brain: String:
		get:
			return _context.world.query("folk[row].brain", {"row": id})
		set(_value):
			push_error("Keel: `brain` cannot be assigned")

	func _init(_rules: RulesContext, _id: int) -> void:
		id = _id
		_context = _rules
		_table = _rules.table(&"folk", false)


class FolkTable:
	extends TableView

	## The row with an id, or null.
	func row(id: int) -> FolkRow:
		return FolkRow.new(_context, id) if table.has_row(id) else null

	## All rows, in the order of the `read_` methods.
	func rows() -> Array[FolkRow]:
		return _context.typed_list(table.get_rows(), FolkRow, [] as Array[FolkRow])

	func read_hunger() -> PackedInt64Array:
		return _context.world.read_ints(_name, &"hunger")

	func read_speed() -> PackedFloat64Array:
		return _context.world.read_floats(_name, &"speed")

	func read_place() -> PackedInt64Array:
		return _context.world.read_ints(_name, &"place")

	func read_goal() -> PackedInt64Array:
		return _context.world.read_ints(_name, &"goal")

	func read_next() -> PackedInt64Array:
		return _context.world.read_ints(_name, &"next")

	func read_progress() -> PackedFloat64Array:
		return _context.world.read_floats(_name, &"progress")


## A being is given as a Being, by its name or by its id.
class WorldActions:
	extends RefCounted

	var _context: RulesContext

	func _init(context: RulesContext) -> void:
		_context = context

	func build(town: TownsRow, kind: Variant) -> ActionView:
		return ActionView.new(_context, &"Build", [town, kind])

	func proclaim(words: String, heard_in: Array) -> ActionView:
		return ActionView.new(_context, &"Proclaim", [words, heard_in])


class WorldEvents:
	extends RefCounted

	signal built(town: TownsRow, kind: Being)
	signal proclaimed(words: String, heard_in: Array[TownsRow])
	var _context: RulesContext

	func _init(_rules: RulesContext) -> void:
		_context = _rules
		_rules.world.get_runtime().rule_event.connect(_hear)

	func _hear(_world: KeelWorld, _event: StringName, _arguments: Dictionary) -> void:
		match _event if _world == _context.world else &"":
			&"Built":
				built.emit(_context.typed(_arguments.get("town"), TownsRow), _context.typed(_arguments.get("kind"), Being))
			&"Proclaimed":
				proclaimed.emit(_arguments.get("words"), _context.typed_list(_arguments.get("heard_in"), TownsRow, [] as Array[TownsRow]))
			_:
				pass


class Beings:
	extends RefCounted
	const FRA: StringName = &"FRA"
	const ENG: StringName = &"ENG"
	const MARKET: StringName = &"Market"
	const FEAST: StringName = &"Feast"
	const WALKER: StringName = &"Walker"


class Concepts:
	extends RefCounted
	const COUNTRY: StringName = &"Country"
	const BUILDING: StringName = &"Building"
	const EFFECT: StringName = &"Effect"
	const BRAIN: StringName = &"Brain"


const _PATHS: Array[String] = [
	"Gold",
	"Cost",
	"Modifiers",
	"StateGroup",
	"Modifiers.towns",
	"StateGroup.defaultState",
	"StateGroup.states",
]

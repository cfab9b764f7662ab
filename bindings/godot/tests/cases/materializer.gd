extends Case


class Creature:
	extends Node2D
	var weapon: StringName
	var tags: Array[String]
	var look_tint: Color
	var look_size: Vector2i
	var purse: Dictionary

	func _apply_purse(value: Dictionary) -> void:
		purse = value


class Health:
	extends Node
	var regenerates: bool


class Misfit:
	extends Node
	var health_max: int
	var tags: float


class Trader:
	extends Node
	var stock: Dictionary[int, Color]


var materializer := KeelMaterializer.create(KeelKnowledge.load("res://data/base"))


func test_aspects_reach_variables_methods_and_children() -> void:
	var creature := Creature.new()
	var health := Health.new()
	health.name = "Health"
	creature.add_child(health)
	add_child(creature)
	equal(materializer.apply(&"Goblin", creature), OK)
	equal([creature.weapon, creature.tags], [&"Club", ["small", "green"]])
	equal([creature.look_tint, creature.look_size], [Color.GREEN, Vector2i(2, 3)])
	check(health.regenerates and creature.purse.has("Gold"))


func test_bindings_and_handlers_take_over() -> void:
	var creature := Creature.new()
	add_child(creature)
	materializer.bind_property(&"Look.Size", ^":scale")
	materializer.bind_aspect(&"tags", func(node: Node, tags: Array) -> void: node.name = tags[1])
	equal(materializer.apply(&"Goblin", creature), OK)
	equal([creature.scale, creature.name], [Vector2(2, 3), &"green"])
	equal([creature.look_size, creature.tags], [Vector2i.ZERO, []])


func test_a_misfit_applies_nothing() -> void:
	var misfit := Misfit.new()
	add_child(misfit)
	refused(materializer.apply.bind(&"Goblin", misfit), ERR_INVALID_DATA, "float `tags`")
	equal(misfit.health_max, 0)


func test_data_cannot_reach_the_engines_properties() -> void:
	var knowledge := KeelKnowledge.from_data({"Imp": {"$Creature": {"Visible": false}}})
	var creature := Creature.new()
	add_child(creature)
	equal(KeelMaterializer.create(knowledge).apply(&"Imp", creature), OK)
	check(creature.visible)


func test_a_handler_may_free_the_node() -> void:
	var creature := Creature.new()
	materializer.bind_aspect(&"Health", func(node: Node, _value: Variant) -> void: node.free())
	var apply := materializer.apply.bind(&"Goblin", creature)
	refused(apply, ERR_UNAVAILABLE, "freed")
	refused(apply, ERR_INVALID_DATA, "a freed object")


func test_a_handler_with_other_parameters_is_refused() -> void:
	var creature := Creature.new()
	add_child(creature)
	materializer.bind_aspect(&"Health", func(_node: Node, _value: Color) -> void: pass)
	refused(materializer.apply.bind(&"Goblin", creature), ERR_INVALID_PARAMETER, "node, value")


func test_a_typed_dictionary_takes_what_converts() -> void:
	var data := {"Imp": {"$C": {"Stock": {"7": "red"}}}, "Orc": {"$C": {"Stock": {"x": "red"}}}}
	var own := KeelMaterializer.create(KeelKnowledge.from_data(data))
	var trader := Trader.new()
	add_child(trader)
	equal(own.apply(&"Imp", trader), OK)
	refused(own.apply.bind(&"Orc", trader), ERR_INVALID_DATA, "`stock`")
	equal([trader.stock.keys(), trader.stock.values()], [[7], [Color.RED]])

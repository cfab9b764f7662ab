extends Case
## The accessors that `keel gen gdscript` wrote for data/base and data/awkward.json.


func test_accessors_are_typed_and_survive_a_mod() -> void:
	write_file("user://first.json", '{"Ant": {"$Creature": {"Legs": 6, "Health": {"Max": 4.5}}}}')
	var game := Generated.new(KeelKnowledge.load(["user://first.json", "res://data/base"]))
	var goblin := game.being(Generated.Beings.GOBLIN)
	var health: float = goblin.health.max
	equal([health, goblin.weapon.damage, goblin.tags], [40.0, 3.0, ["small", "green"]])
	equal(game.members(Generated.Concepts.CREATURE)[0].health.max, 4.5)
	check(game.being(&"Club").health == null and goblin.tile == null)
	check(goblin.has(&"Health.Max") and not goblin.has(&"Damage"))


func test_awkward_names_compile() -> void:
	var knowledge := KeelKnowledge.load("res://data/awkward.json")
	var odd := Generated.new(knowledge).being(Generated.Beings.OS_)
	equal([odd.tile.script_, odd.class_.for_, odd.class_.id_, odd.view.range], [1, 2.0, 3.0, 5.0])
	equal(knowledge.find_being(Generated.Beings.SAY_U9F8D), 2)


func test_declared_types_hold_inside_lists_and_maps() -> void:
	var odd := Generated.new(KeelKnowledge.load("res://data/awkward.json")).being(2)
	var prey: Array[Generated.PreyItemFields] = odd.prey
	var sizes: Array[int] = prey[0].sizes
	equal([prey[0].foe.id, prey[0].odds.rate, sizes[1]], [1, 0.5, 2])
	check(prey[1].foe == null and prey[1].odds == null and prey[1].sizes.is_empty())
	check(prey[0].has(&"Foe") and not prey[1].has(&"Foe"))
	equal([odd.foes["T"][0].id, odd.foes["t"].size()], [1, 0])
	check(prey[0].foe.prey.is_empty() and prey[0].foe.foes.is_empty())


func test_baking_never_replaces_a_data_file() -> void:
	write_file("user://kept.json", '{"Ant": {"$Creature": {}}}')
	var knowledge := KeelKnowledge.load("user://kept.json")
	refused(
		func() -> Variant: return knowledge.save_baked("user://kept.json"),
		ERR_INVALID_PARAMETER,
		"data file"
	)

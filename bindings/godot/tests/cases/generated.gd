extends Case
## The accessors that `keel gen gdscript` wrote for data/base and data/awkward.json.


func test_accessors_are_typed_and_survive_a_mod() -> void:
	write_file("user://first.json", '{"Ant": {"$Creature": {"Legs": 6, "Health": {"Max": 1}}}}')
	var game := Generated.new(KeelKnowledge.load(["user://first.json", "res://data/base"]))
	var goblin := game.being(Generated.Beings.GOBLIN)
	var health: int = goblin.health.max
	equal([health, goblin.weapon.damage, goblin.tags], [40, 3, ["small", "green"]])
	equal(game.members(Generated.Concepts.CREATURE)[0].health.max, 1)
	check(game.being(&"Club").health == null and goblin.tile == null)
	check(goblin.has(&"Health.Max") and not goblin.has(&"Damage"))


func test_awkward_names_compile() -> void:
	var knowledge := KeelKnowledge.load("res://data/awkward.json")
	var odd := Generated.new(knowledge).being(Generated.Beings.OS_)
	equal([odd.tile.script_, odd.class_.for_, odd.class_.id_, odd.view.range], [1, 2, 3, 5])
	equal(knowledge.find_being(Generated.Beings.SAY_U9F8D), 2)

extends Case
## The accessors that `keel gen gdscript` wrote for data/base and data/awkward.json, and for the
## rules of sample/towns.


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


func test_the_rules_tables_are_typed() -> void:
	var game := _towns()
	var paris := game.towns.row(1)
	paris.people += 1000
	paris.owner = game.towns.row(3).owner
	equal([paris.name, paris.tax, paris.is_large, paris.owner.gold], ["Paris", 40.0, true, 10.0])
	equal([paris.owner.being.gold, paris.founded.year, game.folk.row(1).brain], [10.0, 1, "Idle"])
	equal(game.towns.read_tax(), [40.0, 10.0, 10.0])
	var all: Array[Towns.TownsRow] = game.towns.rows()
	equal([all[2].name, game.folk.row(1).place.id, game.towns.row(9)], ["York", 18, null])
	paris.owner.opinion = {game.countries.row(1): -5}
	equal(paris.owner.opinion, {1: -5})
	var cell := game.folk.row(1).place
	equal([cell.x, cell.y, cell.neighbours[0].id], [1, 2, 10])
	var saved := game.world.save_to_bytes()
	game.towns.table.remove_rows(1)
	equal([paris.exists(), paris.people, paris.owner, str(paris)], [false, 0, null, "1"])
	game.world.load(saved)
	game.world.reload(KeelKnowledge.load(["res://sample/towns", "res://sample/awkward.rules"]))
	equal(paris.people, 4000)
	expect("`tax` cannot be assigned")
	paris.tax = 1.0


func test_the_rules_actions_and_events_are_typed() -> void:
	var game := _towns()
	var heard: Array = []
	game.events.built.connect(
		func(town: Towns.TownsRow, kind: Towns.Being) -> void: heard.append([town.name, kind.cost])
	)
	game.events.proclaimed.connect(
		func(words: String, towns: Array[Towns.TownsRow]) -> void:
			heard.append([words, towns[1].name])
	)
	var build := game.actions.build(game.towns.row(2), Towns.Beings.MARKET)
	equal([build.explain(2).allowed, build.preview(1).allowed], [false, true])
	build.submit(1)
	game.actions.proclaim("Hear", game.towns.rows()).submit(2)
	var other := game.world.get_runtime().create_world("Other")
	other.submit_action(&"Proclaim", ["Elsewhere", [1, 2]])
	other.advance()
	game.world.advance()
	equal(heard, [["Lyon", 50.0], ["Hear", "Lyon"]])
	equal(game.towns.row(2).buildings[0].cost, 50.0)


func test_awkward_names_in_rules_compile() -> void:
	var game := _towns()
	game.global.class_ = 1.5
	game.actions.switch(7, null, 0.5, 'say "hi"').submit()
	game.world.advance()
	equal([game.global.row, game.global.value, game.global.class_], [7, 'say "hi"', 1.5])
	var one := game.class_.row(game.class_.table.add_row())
	one.world = 3
	equal([one.world, one.equals.size(), one.item, game.global.u9f8d], [3, 0, {}, false])


func _towns() -> Towns.WorldView:
	var knowledge := KeelKnowledge.load(["res://sample/towns", "res://sample/awkward.rules"])
	return Towns.WorldView.new(start_runtime([], {"knowledge": knowledge}).world)

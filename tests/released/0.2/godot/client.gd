extends SceneTree
## A game written for Keel 0.2. It prints the `>` lines that output.txt holds: results, and nothing
## that Keel has worded.

const Accessors := preload("accessors.gd")


func _initialize() -> void:
	await process_frame
	_play(_open())
	_explain(_open().world)
	_use_generated_code(_open())
	_look_back_and_ahead(_open().world)
	_use_a_grid()
	print("DONE")
	quit()


func _open() -> KeelRuntime:
	var runtime: KeelRuntime = (load("res://game.tscn") as PackedScene).instantiate()
	root.add_child(runtime)
	return runtime


func _play(runtime: KeelRuntime) -> void:
	var world := runtime.world
	runtime.rule_event.connect(
		func(_from: KeelWorld, event: StringName, given: Dictionary) -> void:
			print("> event: ", event, " ", given.town)
	)
	runtime.action_refused.connect(
		func(_from: KeelWorld, player: int, why: Dictionary) -> void:
			print("> refused: ", player, " ", why.action, " ", why.text)
	)
	world.submit_action(&"Build", [1, &"Market"], 1)
	world.submit_action(&"Build", [3, &"Market"], 2)
	world.advance(24)
	print("> richest: ", world.query("top(2, t in towns where t.owner == c: t.tax)", {"c": 1}))
	print("> executed: ", world.execute("towns[t].people += 100; return towns[t].people", {"t": 2}))
	print("> large: ", world.read_ints(&"towns", &"is_large"))
	var towns: KeelTable = world.find_part(&"towns")
	print("> people: ", towns.read_ints(&"people"))


func _explain(world: KeelWorld) -> void:
	world.execute("apply @Feast to towns[1] for 2 days")
	var tax := world.explain_stat(&"towns", 1, &"tax")
	var preview := world.preview_action(&"Build", [1, &"Market"], 1)
	print("> tax: ", int(tax.base), " ", int(tax.value), " until day ", tax.modifiers[0].until.day)
	print("> allowed: ", world.explain_action(&"Build", [3, &"Market"], 1).allowed)
	print("> preview: ", preview.changes[0].name, " ", int(preview.changes[0].after))
	print("> fires: ", world.explain_rule(&"Grow", 1).fires)
	print("> state: ", world.explain_machine(&"folk", 1, &"brain").state)


func _use_generated_code(runtime: KeelRuntime) -> void:
	var game := Accessors.WorldView.new(runtime.world)
	game.events.built.connect(
		func(town: Accessors.TownsRow, kind: Accessors.Being) -> void:
			print("> typed event: ", town.name, " ", int(kind.cost))
	)
	game.towns.row(2).people = 500
	game.actions.build(game.towns.row(2), Accessors.Beings.MARKET).submit(1)
	runtime.world.advance()
	print("> typed tax: ", int(game.towns.row(2).tax))


func _look_back_and_ahead(world: KeelWorld) -> void:
	world.keep_history(100)
	world.advance(50)
	var write: Dictionary = world.explain_cell("towns[t].people", {"t": 1}).writes.back()
	print("> written: ", [write.tick, write.kind, write.name, write.line, write.after])
	world.rewind(30)
	var fork := world.fork()
	fork.advance(48)
	print("> people: ", world.query("towns[1].people"), ", ahead: ", fork.query("towns[1].people"))
	fork.destroy()
	print("> matches: ", world.read_page("towns", "people < 2000").matches)


func _use_a_grid() -> void:
	var grid := KeelGrid.create(Vector2i(4, 3), {"layout": KeelGrid.LAYOUT_SQUARE_8})
	grid.set_cost(Vector2i(1, 0), KeelGrid.BLOCKED)
	print("> path: ", grid.find_path(Vector2i(0, 0), Vector2i(3, 0)))

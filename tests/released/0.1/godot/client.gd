extends SceneTree
## A game's use of release 0.1. Every later build must print the same `>` lines, which output.txt
## holds. It also covers what api.txt cannot: the keys of options and of results, a saved scene, and
## generated accessors.

const Accessors := preload("accessors.gd")
const Bank := preload("bank.gd")
const CLOCK := {
	"start_date": "1444-12-31 22:00",
	"ticks_per_hour": 1,
	"ticks_per_second": 10,
	"speed": 2,
	"paused": false,
	"max_ticks_per_frame": 100,
	"max_backlog": 100,
}


class Creature:
	extends Node
	var health_max: int
	var weapon: StringName


class Notes:
	extends KeelGenerator

	func _init() -> void:
		generator_name = "Notes"
		settings = KeelSettings.create("Notes", {"title": "Goblins"}, {"delivered": true})

	func _generate(values: Variant, _metadata: Dictionary) -> bool:
		write("res://generated/notes.txt", values.title)
		publish({"lines": 1})
		return true


func _initialize() -> void:
	await process_frame
	var knowledge := _use_knowledge()
	_use_tables()
	_use_a_crowd(knowledge)
	_use_time()
	_use_a_map()
	_use_a_runtime()
	_use_authoring()
	print("DONE")
	quit()


func _show(title: String, values: Array) -> void:
	print("> ", title, ": ", " | ".join(values.map(_spell)))


## The same in every version of Godot, which `str` of a float or a StringName in an array is not.
func _spell(value: Variant) -> String:
	if typeof(value) >= TYPE_ARRAY:
		return "[%s]" % ", ".join(Array(value).map(_spell))
	return "%.4f" % value if value is float else str(value)


func _pick(entries: Dictionary, keys: String) -> Array:
	return Array(keys.split(" ")).map(func(key: String) -> Variant: return entries[key])


func _use_knowledge() -> KeelKnowledge:
	var plain := KeelKnowledge.load("res://data")
	var pipeline := KeelPipeline.new()
	pipeline.add_knowledge(KeelKnowledge.from_baked(plain.bake()))
	pipeline.add_data("Weak", {"Goblin": {"Health": {"Max": 10}}})
	pipeline.add_data("Tough", {"Goblin": {"Health": {"Max": 80}}})
	var knowledge := pipeline.build()
	var goblin := Accessors.new(knowledge).being(Accessors.Beings.GOBLIN)
	_show("accessors", [goblin.health.max, goblin.speed, goblin.weapon.damage, goblin.tags])
	_show("content hash", [Keel.format_hash(knowledge.get_content_hash())])
	var origin: Dictionary = knowledge.explain(&"Goblin", &"Health.Max")[0]
	_show("origin", _pick(origin, "action result source being file line column"))
	var conflict: Dictionary = knowledge.get_conflicts()[0]
	_show("conflict", [conflict.field, conflict.loser.source, conflict.winner.source])
	_show("source", _pick(knowledge.get_sources()[1], "name version"))
	_show("changes", _pick(knowledge.get_changes_since(plain), "added removed changed"))
	var creature := Creature.new()
	KeelMaterializer.create(knowledge).apply(&"Goblin", creature)
	_show("materialized", [creature.health_max, creature.weapon])
	creature.free()
	Keel.set_error_logging_enabled(false)
	_show("refused", [knowledge.get_int(&"Imp", &"Speed"), error_string(Keel.get_last_error())])
	Keel.set_error_logging_enabled(true)
	return knowledge


func _use_tables() -> void:
	var towns := KeelTable.new()
	towns.add_column(&"tax", KeelTable.COLUMN_FIXED)
	towns.add_rows(3)
	towns.write(&"tax", [1.5, 20, 300])
	towns.compute(&"tax", &"tax", KeelTable.OP_DIVIDE, 4)
	towns.clamp(&"tax", 0, 50)
	_show("table", [towns.get_rows(), towns.read_floats(&"tax"), towns.get_bits(2, &"tax")])
	_show("maths", [KeelFixed.to_bits(KeelFixed.div(1, 3)), KeelRandom.create(7).next()])


func _use_a_crowd(knowledge: KeelKnowledge) -> void:
	var crowd := KeelPopulation.create(KeelMachine.from_knowledge(knowledge, &"Guard"))
	crowd.spawn(3)
	crowd.table.write(&"Threat", PackedFloat32Array([0, 1, 1]))
	crowd.set_viable(&"Chase", false, [3])
	crowd.step()
	var changes := crowd.get_changes()
	_show("crowd", [changes.agents, changes.to_states, crowd.get_state_name(2)])


func _use_time() -> void:
	var clock := KeelClock.create(CLOCK.merged({"calendar": KeelCalendar.new()}))
	clock.year_started.connect(func(date: KeelDate) -> void: _show("new year", [date]))
	_show("clock", [clock.feed(0.25), clock.get_date().add(1, KeelDate.UNIT_MONTH)])


func _build_map() -> KeelMap:
	var builder := KeelMapBuilder.new()
	builder.add_terrain(&"Marsh", 8.0)
	builder.add_edge(1, 2)
	builder.add_edge(2, 4)
	builder.add_edge(1, 3, {"length": 2.5, "kind": "strait", "one_way": true})
	builder.add_edge(3, 4)
	return builder.build()


func _use_a_map() -> void:
	var map := _build_map()
	(
		map
		. configure_paths(
			{
				"acceleration": KeelMap.ACCELERATION_OFF,
				"index_memory": 1 << 20,
				"cache_capacity": 16,
				"cache_frames": 60,
			}
		)
	)
	map.set_province_owner(2, map.add_country(&"RED", Color.RED))
	map.set_province_terrain(2, &"Marsh")
	map.add_profile(&"foot", true)
	var route := map.find_path(1, 4, &"foot")
	_show("route", [route.provinces, route.leg_costs, map.find_range(1, 2.0).provinces])
	var query := KeelPathQuery.new()
	query.cost_callable = func(_from: int, to: int, cost: float, _edge: int) -> float:
		return INF if to == 3 else cost * 2
	_show("priced", [map.find_path(1, 4, query).cost, map.province_table.read_ints(&"owner")])
	var rule := {"same_field": KeelMap.FIELD_OWNER, "same_flags": 0, "any_edge": true}
	_show("regions", [map.get_regions(rule)])
	var counts := "provinces edges closed_edges impassable_edges pairs isolated regions"
	_show("counts", _pick(map.get_statistics(), counts + " fewest_neighbors most_neighbors"))
	var work := "searches guided_searches explored index_bytes"
	var cache := " cache_hits cache_misses cache_evictions cache_entries"
	_show("path counts", _pick(map.get_path_statistics(), work + cache).map(_type_name))


func _type_name(value: Variant) -> String:
	return type_string(typeof(value))


func _use_a_runtime() -> void:
	var runtime: KeelRuntime = (load("res://game.tscn") as PackedScene).instantiate()
	root.add_child(runtime)
	var brain: KeelStateMachine = runtime.get_node(^"Brain")
	brain.state_entered.connect(func(state: StringName) -> void: _show("entered", [state]))
	brain.set_signal_value(&"Threat", true)
	brain.step()
	runtime.month_started.connect(
		func(_world: KeelWorld, date: KeelDate) -> void: _show("month", [date])
	)
	var world := runtime.world
	var bank: Bank = world.get_subsystem(Bank)
	world.submit_command(1, [25], 1)
	world.advance(48)
	world.save("user://game.save")
	world.advance(24)
	var difference := KeelSave.diff("user://game.save", world.save_to_bytes())
	_show("diff", _pick(difference, "text part field index tick left right").map(_type_name))
	world.load("user://game.save")
	_show("loaded", [bank.gold, bank.towns.read_ints(&"people"), world.clock.tick])
	_show("world hash", [Keel.format_hash(world.get_hash())])
	var header := KeelSave.inspect("user://game.save")
	_show("header", [header.date_text] + _pick(header.sources[0], "name version"))
	var options := {
		"seed": 1,
		"knowledge": runtime.knowledge,
		"map": _build_map(),
		"tick_in_physics": true,
		"active": false,
		"client": true,
		"hash_interval": 2,
		"event_capacity": 64,
	}
	var other := runtime.create_world("Other", options.merged(CLOCK))
	other.advance(3)
	_show("other world", [other.get_hash_tick(), other.map.get_province_count(), other.active])
	runtime.free()


func _use_authoring() -> void:
	var options := {"location": KeelSettings.LOCATION_ASSET, "folder": "res://tools"}
	var settings := KeelSettings.create("Waves", {"count": 3}, options)
	settings.save({"count": 4})
	var history := KeelUndoHistory.create(settings.load())
	history.push({"count": 5})
	_show("settings", [settings.get_path(), history.undo().count])
	var runner := KeelGeneratorRunner.new()
	runner.add_generator(Notes.new())
	runner.generate("Notes")
	var notes := FileAccess.get_file_as_string("res://generated/notes.txt")
	_show("generated", [notes, runner.get_metadata("Notes").lines, runner.is_stale("Notes")])

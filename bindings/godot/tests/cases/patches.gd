extends Case

const FIRST := {"FRA": {"$Country": {}}, "Knight": {"$Unit": {}}, "Bow": {"$Unit": {}}}
const SECOND := {
	"SCO": {"$Country": {}},
	"FRA": {"$Country": {}},
	"Wizard": {"$Unit": {}},
	"Knight": {"$Unit": {}}
}


func test_a_patched_map_loads_by_id_and_name() -> void:
	var old := _start(FIRST, 1, 1)
	old.map.set_province_owner(3, &"FRA")
	old.map.set_border_open(2, 3, false)
	old.map.set_charge(old.map.add_profile(&"Army"), KeelMap.BY_PROVINCE, 3, 5.0)
	old.run_phase(KeelRuntime.PHASE_ON_UPDATE, 100.0)
	equal(old.world.clock.tick, 24)
	var bytes := old.world.save_to_bytes()

	var game := _start(SECOND, 4, 60)
	var held := [game.map.add_profile(&"Navy"), game.map.add_profile(&"Army")]
	var france := game.map.find_country(&"FRA")
	check("province `1` in `Map`" in game.world.get_losses(bytes))
	check("province `4` in `Map`" in game.world.get_additions(bytes))
	refused(game.world.load.bind(bytes), ERR_FILE_MISSING_DEPENDENCIES, "province `1`")
	equal(game.world.load(bytes, true), OK)
	equal([game.map.get_province_owner(3), game.map.get_neighbors(2)[0]], [france, 4])
	equal([game.map.find_profile(&"Navy"), game.map.find_profile(&"Army")], held)
	equal(game.map.get_charge(&"Army", KeelMap.BY_PROVINCE, 3), 5.0)
	game.run_phase(KeelRuntime.PHASE_ON_UPDATE, 5.0)
	equal(game.world.clock.get_date().hour, 2)


func test_setting_the_knowledge_reloads_all_worlds_or_none() -> void:
	var game := _start(FIRST, 1, 1)
	var old := game.knowledge
	var next := KeelKnowledge.from_data(SECOND)
	var knights := _army(game.world, &"Knight")
	var bows := _army(game.create_world("Battle"), &"Bow")
	expect("being `Bow`")
	game.knowledge = next
	equal([game.knowledge, game.world.knowledge], [old, old])
	equal(game.world.get_reload_losses(next), [])

	bows.set_int(1, &"unit", 0)
	game.world.take_snapshot()
	game.knowledge = next
	game.world.restore_snapshot()
	equal([game.knowledge, game.world.knowledge], [next, next])
	equal(next.get_being_name(knights.get_int(1, &"unit")), &"Knight")
	equal(game.map.find_country(&"SCO"), 2)

	refused(game.reload.bind(old), ERR_FILE_MISSING_DEPENDENCIES, "country `SCO`")
	equal(game.reload(old, true), OK)
	equal(old.get_being_name(knights.get_int(1, &"unit")), &"Knight")


func test_a_decimal_factor_gives_the_whole_number() -> void:
	var table := KeelTable.new()
	table.add_column(&"men", KeelTable.COLUMN_INT32)
	table.add_rows(3)
	table.write(&"men", [100, -100, 7])
	table.compute(&"men", &"men", KeelTable.OP_MULTIPLY, 1.2)
	equal(table.read_ints(&"men"), [120, -120, 8])


## The map is a road from `first` through 2 to 3.
func _start(data: Dictionary, first: int, ticks_per_hour: int) -> KeelRuntime:
	var builder := KeelMapBuilder.new()
	builder.knowledge = KeelKnowledge.from_data(data)
	builder.add_edge(first, 2)
	builder.add_edge(2, 3)
	var game := start_runtime(
		[], {"knowledge": builder.knowledge, "ticks_per_hour": ticks_per_hour}
	)
	game.world.adopt(&"Map", builder.build())
	return game


func _army(world: KeelWorld, unit: StringName) -> KeelTable:
	var table := KeelTable.new()
	table.add_column(&"unit", KeelTable.COLUMN_BEING)
	table.set_int(table.add_row(), &"unit", world.knowledge.find_being(unit))
	world.adopt(&"Armies", table)
	return table

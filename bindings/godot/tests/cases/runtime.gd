extends Case

const Ledger := preload("res://support/ledger.gd")


class Phases:
	extends KeelSubsystem
	var heard: Array[String] = []

	func _init() -> void:
		subsystem_name = "Phases"
		scope = SCOPE_GLOBAL

	func _before_fixed(_delta: float) -> void:
		heard.append("before_fixed")

	func _on_fixed(_delta: float) -> void:
		heard.append("on_fixed")

	func _after_fixed(_delta: float) -> void:
		heard.append("after_fixed")

	func _before_update(_delta: float) -> void:
		heard.append("before_update")

	func _on_update(_delta: float) -> void:
		heard.append("on_update")

	func _after_update(_delta: float) -> void:
		heard.append("after_update")


class Scripted:
	extends KeelRuntime
	var heard: Array[String]

	func _ready() -> void:
		heard = (get_subsystem(Phases) as Phases).heard

	func _physics_process(_delta: float) -> void:
		heard.append("physics")

	func _process(_delta: float) -> void:
		heard.append("process")


class Auditor:
	extends KeelSubsystem
	var on_stop: Callable

	func _init() -> void:
		subsystem_name = "Auditor"
		dependencies = ["Ledger"]

	func _deinitialize() -> void:
		if on_stop:
			on_stop.call(world.get_subsystem("Ledger") != null)


class Broken:
	extends KeelSubsystem

	func _init() -> void:
		subsystem_name = "Broken"

	func _initialize() -> void:
		world.adopt(&"debris", KeelTable.new())
		fail("no fuel")


class Match:
	extends KeelGameMode

	var heard := PackedStringArray()

	func _start() -> void:
		heard.append("start")

	func _on_join(player: int) -> void:
		world.set_state(player, [player])

	func _on_leave(player: int) -> void:
		heard.append("%d leaves" % world.get_state(player)[0])

	func _stop() -> void:
		heard.append("stop")


func test_frames_drive_the_phases_around_the_nodes() -> void:
	var runtime := Scripted.new()
	runtime.subsystems = [Phases]
	add_child(runtime)
	await frames(2)
	runtime.heard.clear()
	await frames(1)
	equal(
		" ".join(runtime.heard),
		"before_update process on_update after_update before_fixed physics on_fixed after_fixed"
	)
	equal(runtime.get_child_count(), 0)


func test_frames_drive_the_clock() -> void:
	var runtime := start_runtime([], {"auto_process": true, "ticks_per_second": 60, "speed": 2})
	await frames(10)
	equal(runtime.world.clock.tick, 20)
	runtime.paused = true
	await frames(3)
	equal([runtime.world.clock.tick, runtime.world.clock.paused], [20, true])


func test_properties_reach_the_main_world() -> void:
	var properties := {"max_ticks_per_frame": 5, "max_backlog": 7, "hash_interval": 2}
	properties.merge({"event_capacity": 2, "client": true, "game_mode": Match})
	var runtime := start_runtime([Phases], properties)
	var world := runtime.world
	equal(runtime.get_subsystem_status(Phases), KeelSubsystem.STATUS_RUNNING)
	runtime.run_phase(KeelRuntime.PHASE_ON_UPDATE, 1.0)
	equal([world.clock.tick, world.clock.get_backlog(), world.get_hash_tick()], [5, 7, 4])
	check(world.get_game_mode() == null, "a client has no mode")
	for event in 3:
		world.raise_event(KeelEvent.FIRST_OF_GAME)
	expect("events had no signal")
	world.apply_commands()


func test_properties_load_a_game() -> void:
	var sources := PackedStringArray(["res://sample/data"])
	var runtime := start_runtime([], {"sources": sources, "map_path": "res://sample/map"})
	equal(runtime.map.get_country_name(&"ALD"), "Aldmark")
	var plain := runtime.knowledge.get_content_hash()
	var old_map := runtime.map
	runtime.stop()
	refused(old_map.get_province_count, ERR_UNAVAILABLE, "ended with the world")
	runtime.mods_folder = "res://sample/mods"
	equal(runtime.start(), OK)
	check(runtime.world.knowledge.get_content_hash() != plain)


func test_knowledge_that_is_set_reaches_the_running_world_and_the_next() -> void:
	var first := KeelKnowledge.from_data({"Imp": {"$Creature": {}}})
	var second := KeelKnowledge.from_data({"Orc": {"$Creature": {}}})
	var runtime := start_runtime([], {"knowledge": first})
	runtime.knowledge = second
	equal([runtime.knowledge, runtime.world.knowledge], [second, second])
	runtime.stop()
	runtime.knowledge = first
	runtime.start()
	equal(runtime.world.knowledge, first)


func test_a_map_painted_before_its_world_raises_no_events() -> void:
	var runtime := start_runtime()
	var map := ring_map()
	var raised: Array[KeelEvent] = []
	runtime.event_raised.connect(
		func(_world: KeelWorld, event: KeelEvent) -> void: raised.append(event)
	)
	for province: int in [1, 2, 3]:
		map.set_province_terrain(province, &"Marsh")
	var world := runtime.create_world("Painted", {"map": map, "event_capacity": 2})
	map.set_province_terrain(4, &"Marsh")
	world.apply_commands()
	equal(raised.map(func(event: KeelEvent) -> int: return event.subject), [4])


func test_a_bad_start_starts_nothing() -> void:
	var runtime := start_runtime([Auditor], {"autostart": false})
	refused(runtime.start, ERR_DOES_NOT_EXIST, "Ledger")
	check(not runtime.is_running() and runtime.world == null)
	refused(runtime.add_subsystem.bind(Match), ERR_INVALID_DATA, "does not extend KeelSubsystem")
	runtime.subsystems = [Auditor, Ledger]
	equal(runtime.start(), OK)
	equal(runtime.get_subsystem_names(), ["WorldManager", "Ledger", "Auditor"])


func test_a_tick_runs_commands_periods_and_events() -> void:
	var runtime := start_runtime([Ledger], {"start_date": "1444-11-11 23:00"})
	var ledger: Ledger = runtime.get_subsystem(Ledger)
	runtime.event_raised.connect(
		func(_world: KeelWorld, event: KeelEvent) -> void: ledger.heard.append(str(event.after))
	)
	runtime.world.submit_command(10, [7], 2)
	equal(runtime.world.submit_command(5, [8], 1).tick, 1)
	runtime.world.advance()
	equal(ledger.heard, ["command 1", "command 2", "day 12", "paid [8]", "paid [7]", "5", "15"])
	refused(
		runtime.world.submit_command.bind(1, PackedByteArray(), 1, 1),
		ERR_INVALID_PARAMETER,
		"tick 1"
	)


func test_a_failed_subsystem_is_reported_and_the_rest_run() -> void:
	expect("no fuel")
	var world := start_runtime([Broken, Ledger]).world
	equal(world.get_subsystem_status(Broken), KeelSubsystem.STATUS_FAILED)
	check(world.get_subsystem(Broken) == null and world.find_part(&"debris") == null)
	refused(world.get_subsystem(Ledger).fail.bind("idle"), ERR_UNAVAILABLE, "`fail`")


func test_each_world_has_its_own_instances() -> void:
	var runtime := start_runtime([Ledger])
	var other := runtime.create_world("Other", {"seed": 3, "map": ring_map(), "client": true})
	other.advance(5)
	equal([other.get_subsystem(Ledger).gold, runtime.get_subsystem(Ledger).gold], [5, 0])
	other.make_main()
	equal(runtime.map, other.map)
	refused(runtime.create_world.bind("Third", {"map": other.map}), ERR_UNAVAILABLE, "adopted")
	refused(other.set_game_mode.bind(Match), ERR_UNAVAILABLE, "client")
	other.destroy()
	equal(runtime.get_worlds(), [runtime.find_world("Main")])
	refused(other.random.next, ERR_UNAVAILABLE, "destroyed")


func test_a_mode_sees_the_players() -> void:
	var world := start_runtime([], {"game_mode": Match}).world
	world.add_player(4)
	equal(world.get_state(4), [4])
	var mode: Match = world.get_game_mode()
	check(mode.get_runtime().world == world)
	world.remove_player(4)
	world.set_game_mode(null)
	check(world.get_players().is_empty() and world.get_game_mode() == null)
	equal(mode.heard, ["start", "4 leaves", "stop"])


func test_handlers_call_straight_back_in() -> void:
	var runtime := start_runtime([Ledger])
	var world := runtime.world
	var on_tick := func(_world: KeelWorld, tick: int, _hash: int) -> void:
		runtime.speed = tick
		world.submit_command(100)
		refused(world.advance, ERR_BUSY, "call_deferred")
		if tick == 2:
			runtime.create_world("Next")
			world.destroy()
	runtime.tick_ended.connect(on_tick)
	world.advance(10)
	equal([world.is_alive(), world.clock.tick, runtime.world.name], [false, 2, "Next"])


func test_answering_an_event_with_itself_does_not_hang() -> void:
	var runtime := start_runtime()
	runtime.event_raised.connect(
		func(world: KeelWorld, event: KeelEvent) -> void: world.raise_event(event.kind)
	)
	runtime.world.raise_event(KeelEvent.FIRST_OF_GAME)
	equal(runtime.world.advance(3), OK)


func test_freeing_the_node_stops_subsystems_in_reverse() -> void:
	var runtime := start_runtime([Auditor, Ledger])
	var world := runtime.world
	var stops: Array[bool] = []
	runtime.get_subsystem(Auditor).on_stop = func(had_ledger: bool) -> void:
		stops.append(had_ledger)
	runtime.free()
	equal(stops, [true])
	refused(world.advance, ERR_UNAVAILABLE, "destroyed")


func test_a_subsystem_may_free_the_node_mid_tick() -> void:
	var runtime := start_runtime([Ledger], {"map_path": "res://sample/map"})
	var world := runtime.world
	world.map.province_changed.connect((func() -> void: runtime.free()).unbind(4))
	runtime.add_subsystem(Developer)
	world.advance(5)
	equal([is_instance_valid(runtime), world.is_alive(), world.clock.tick], [false, false, 1])


class Developer:
	extends KeelSubsystem

	func _init() -> void:
		subsystem_name = "Developer"

	func _on_tick(tick: int) -> void:
		world.map.set_province_development(1, tick)


func test_the_list_of_subsystems_needs_no_type() -> void:
	var scripts: Array = [Ledger]
	var untyped := start_runtime([], {"subsystems": scripts})
	check(untyped.get_subsystem(scripts[0]) != null)
	refused(untyped.set.bind(&"subsystems", [5]), ERR_INVALID_DATA, "a script")
	equal(untyped.subsystems, scripts)

extends Case
## Saves, loads and rollbacks happen whole or not at all, and say how they went.

const Ledger := preload("res://support/ledger.gd")
const Siege := preload("res://support/siege.gd")

var runtime: KeelRuntime
var world: KeelWorld
var ledger: Ledger


func _ready() -> void:
	runtime = start_runtime([Ledger])
	world = runtime.world
	ledger = runtime.get_subsystem(Ledger)


func test_each_file_goes_where_its_request_said_though_another_fails() -> void:
	var paths: Array[String] = []
	write_file("user://a_file", "")
	runtime.saved.connect(
		func(_world: KeelWorld, path: String, _bytes: PackedByteArray) -> void: paths.append(path)
	)
	runtime.tick_ended.connect(
		func(_world: KeelWorld, _tick: int, _hash: int) -> void:
			for path: String in ["user://a_file/first.keel", "", "user://third.keel"]:
				world.save(path, path.to_utf8_buffer())
	)
	expect("a_file")
	world.advance(1)
	equal(paths, ["", "user://third.keel"])
	equal(KeelSave.inspect(paths[1]).note.get_string_from_utf8(), paths[1])


func test_a_recording_that_cannot_be_written_goes_on() -> void:
	write_file("user://a_file", "")
	world.start_recording()
	refused(world.stop_recording.bind("user://a_file/no.replay"), ERR_FILE_CANT_OPEN, "a_file")
	world.advance(2)
	equal(world.stop_recording("user://kept.replay"), OK)
	equal(KeelSave.inspect("user://kept.replay").last_tick, 2)


func test_a_load_needs_its_backup_and_a_failed_restore_stops_the_world() -> void:
	var bytes := world.save_to_bytes()
	world.take_snapshot()
	world.advance(5)
	ledger.fault = "save"
	expect("returned no bytes")
	refused(world.load.bind(bytes), ERR_SCRIPT_FAILED, "no backup")
	equal(ledger.gold, 5)
	ledger.fault = "load"
	expect("did not return true")
	refused(world.restore_snapshot, ERR_SCRIPT_FAILED, "the world is stopped")
	expect("is stopped until")
	world.advance(1)
	equal([world.is_torn(), ledger.gold], [true, 5])
	equal(world.load(bytes), OK)
	world.advance(2)
	equal([world.is_torn(), ledger.gold], [false, 2])


func test_a_part_that_a_tick_adopted_comes_and_goes_with_the_state() -> void:
	var played := start_runtime([Siege]).world
	var fresh := start_runtime([Siege]).world
	played.take_snapshot(1)
	played.advance(7)
	played.take_snapshot(2)
	var siege := played.find_part(&"siege")
	equal(fresh.load(played.save_to_bytes()), OK)
	played.restore_snapshot(1)
	check(played.find_part(&"siege") == null)
	played.restore_snapshot(2)
	equal(played.find_part(&"siege"), siege)
	played.advance(3)
	fresh.advance(3)
	equal([fresh.find_part(&"siege").get_rows().size(), fresh.get_hash()], [6, played.get_hash()])


func test_a_pause_does_not_bring_a_new_subsystem_forward() -> void:
	for paused: bool in [false, true]:
		var other := start_runtime([Siege])
		other.world.submit_command(1)
		if paused:
			other.world.apply_commands()
		other.world.advance(3)
		equal(other.get_subsystem(Ledger).gold, 2)


func test_the_self_test_tells_of_rewinds_writes_and_unhashed_state() -> void:
	var slots: Array[int] = []
	runtime.snapshot_restored.connect(
		func(_world: KeelWorld, slot: int) -> void: slots.append(slot)
	)
	world.self_test = true
	world.advance(2)
	equal(slots, [0, 0])
	ledger.towns.set_int(1, &"people", -1)
	expect("between ticks 2 and 3")
	world.advance(1)
	equal(world.get_first_desync(), 3)

	var other := start_runtime([Siege]).world
	other.self_test = true
	expect("saves state that it does not hash")
	other.advance(9)
	equal(other.get_first_desync(), 1)


func test_a_patched_game_tells_what_changed_and_refuses_the_replay() -> void:
	var worlds: Array[KeelWorld] = []
	for men: int in [1, 2]:
		var knowledge := KeelKnowledge.from_data({"Pike": {"$Unit": {"Men": men}}})
		worlds.append(runtime.create_world(str(men), {"knowledge": knowledge}))
	worlds[1].adopt(&"ports", KeelTable.new())
	var bytes := worlds[0].save_to_bytes()
	equal(worlds[0].get_data_changes(bytes) + worlds[0].get_additions(bytes), [])
	equal(worlds[1].get_data_changes(bytes), ["mod `data` has changed"])
	equal(worlds[1].get_additions(bytes), ["table `ports`"])
	worlds[0].start_recording()
	worlds[0].stop_recording("user://old.replay")
	refused(
		worlds[1].play_replay.bind("user://old.replay"), ERR_FILE_MISSING_DEPENDENCIES, "`data`"
	)

extends Case

const Ledger := preload("res://support/ledger.gd")

var runtime: KeelRuntime
var world: KeelWorld
var ledger: Ledger


func _ready() -> void:
	runtime = start_runtime([Ledger])
	world = runtime.world
	ledger = runtime.get_subsystem(Ledger)
	world.advance(10)


func test_a_loaded_game_goes_on_as_it_would_have() -> void:
	equal(world.save("user://saves/one/a.keel", "Title".to_utf8_buffer()), OK)
	equal(DirAccess.get_files_at("user://saves/one"), ["a.keel"])
	var header := KeelSave.inspect("user://saves/one/a.keel")
	equal([header.tick, header.world_hash], [10, world.get_hash()])
	equal(header.note.get_string_from_utf8(), "Title")
	var other := start_runtime([Ledger]).world
	equal(other.load("user://saves/one/a.keel"), OK)
	world.advance(30)
	other.advance(30)
	equal(other.get_hash(), world.get_hash())


func test_a_save_from_a_handler_waits_for_the_tick() -> void:
	var ticks: Array[int] = []
	runtime.day_started.connect(world.save.bind("").unbind(2))
	runtime.saved.connect(
		func(_world: KeelWorld, _path: String, bytes: PackedByteArray) -> void:
			ticks.append(KeelSave.inspect(bytes).tick)
	)
	world.advance(50)
	equal(ticks, [24, 48])


func test_under_the_self_test_each_save_goes_to_its_own_path() -> void:
	var paths: Array[String] = []
	runtime.saved.connect(
		func(_world: KeelWorld, path: String, _bytes: PackedByteArray) -> void: paths.append(path)
	)
	ledger.fault = "autosave"
	world.self_test = true
	world.advance(1)
	world.save("user://last.keel")
	equal(paths, ["user://auto0.keel", "user://last.keel"])


func test_a_handler_can_only_stop_a_recording_that_was_asked_for() -> void:
	runtime.tick_ended.connect(
		func(_world: KeelWorld, _tick: int, _hash: int) -> void:
			refused(world.stop_recording.bind("user://no.replay"), ERR_UNAVAILABLE, "no replay")
			equal([world.start_recording(), world.stop_recording("user://yes.replay")], [OK, OK])
	)
	world.advance(1)
	check(FileAccess.file_exists("user://yes.replay"))


func test_an_endless_chain_of_handlers_is_cut() -> void:
	runtime.snapshot_taken.connect(world.take_snapshot.unbind(2))
	expect("without a tick between")
	equal(world.take_snapshot(), OK)


func test_a_failed_save_keeps_the_old_file() -> void:
	world.save("user://kept.keel")
	world.advance(1)
	ledger.fault = "save"
	expect("returned no bytes")
	refused(world.save.bind("user://kept.keel"), ERR_SCRIPT_FAILED, "returned no bytes")
	equal(KeelSave.inspect("user://kept.keel").tick, 10)
	ledger.fault = ""
	refused(world.save.bind("user://kept.keel/inside"), ERR_FILE_CANT_OPEN, "kept.keel")
	equal(world.save("user://kept.keel"), OK)
	equal(KeelSave.inspect("user://kept.keel").tick, 11)


func test_a_failed_load_leaves_the_world() -> void:
	var bytes := world.save_to_bytes()
	world.advance(5)
	ledger.fault = "load"
	expect("did not return true")
	refused(world.load.bind(bytes), ERR_SCRIPT_FAILED, "did not return true")
	bytes[-1] ^= 1
	refused(world.load.bind(bytes), ERR_FILE_CORRUPT, "damaged")
	equal([world.clock.tick, ledger.gold], [15, 15])


func test_losses_must_be_accepted() -> void:
	var bytes := world.save_to_bytes()
	var bare := start_runtime().world
	check("towns" in "".join(bare.get_losses(bytes)))
	refused(bare.load.bind(bytes), ERR_FILE_MISSING_DEPENDENCIES, "towns")
	equal(bare.load(bytes, true), OK)


func test_a_diff_names_the_cell() -> void:
	world.take_snapshot(3)
	equal(KeelSave.diff(world.save_to_bytes([], 3), world.save_to_bytes()), {})
	var people := ledger.towns.get_int(2, &"people")
	ledger.towns.set_int(2, &"people", -1)
	var difference := KeelSave.diff(world.save_to_bytes([], 3), world.save_to_bytes())
	equal([difference.part, difference.index, difference.right], ["towns", 1, "-1"])
	equal(world.restore_snapshot(3), OK)
	equal(ledger.towns.get_int(2, &"people"), people)
	refused(world.restore_snapshot.bind(4), ERR_DOES_NOT_EXIST, "slot 4")


func test_a_replay_repeats_the_game_and_catches_a_desync() -> void:
	world.start_recording()
	world.submit_command(50)
	world.advance(5)
	var expected := world.get_hash()
	equal(world.stop_recording("user://game.replay"), OK)
	equal(KeelSave.inspect("user://game.replay").last_tick, 15)
	world.play_replay("user://game.replay")
	world.advance(99)
	equal([world.get_hash(), world.is_replaying()], [expected, false])
	world.play_replay("user://game.replay")
	world.advance(2)
	ledger.gold += 1
	expect("tick 13")
	world.advance(2)
	equal(world.get_first_desync(), 13)


func test_the_self_test_finds_state_that_is_not_restored() -> void:
	world.self_test = true
	world.advance(3)
	equal(world.get_first_desync(), 0)
	ledger.fault = "forget"
	expect("tick 14")
	world.advance(1)
	equal(world.get_first_desync(), 14)

extends SceneTree
## Opens the save and the replay that release 0.2 wrote from GDScript, and prints the `>` lines that
## saves.txt holds. With the argument `store` it first writes them.

const SAVE := "res://game.keelsave"
const REPLAY := "res://game.keelreplay"


func _initialize() -> void:
	await process_frame
	if "store" in OS.get_cmdline_user_args():
		_store(_open())
	var world := _open()
	print("> load: ", world.load(SAVE))
	_show(world)
	world.advance(48)
	_show(world)
	world = _open()
	print("> replay: ", world.play_replay(REPLAY))
	world.advance(48)
	_show(world)
	print("> first desync: ", world.get_first_desync())
	print("DONE")
	quit()


func _open() -> KeelWorld:
	var runtime: KeelRuntime = (load("res://game.tscn") as PackedScene).instantiate()
	root.add_child(runtime)
	return runtime.world


func _store(world: KeelWorld) -> void:
	world.execute("apply @Feast to towns[1] for 1 day")
	world.submit_action(&"Build", [1, &"Market"], 1)
	world.advance(5)
	world.save(SAVE)
	world.start_recording()
	world.submit_action(&"Build", [2, &"Market"], 1)
	world.advance(48)
	world.stop_recording(REPLAY)


func _show(world: KeelWorld) -> void:
	print("> tick ", world.clock.tick, ", hash ", Keel.format_hash(world.get_hash()))
	print("> taxes: ", world.read_bits(&"towns", &"tax"))
	print("> walker: ", world.query("folk[1].place.x"))

extends SceneTree
## Opens the save and the replay that release 0.1 wrote from GDScript, and prints the `>` lines that
## saves.txt holds. With the argument `store` it first writes them.

const Bank := preload("bank.gd")
const SAVE := "res://game.keelsave"
const REPLAY := "res://game.keelreplay"


class Watch:
	extends KeelSubsystem
	var crowd: KeelPopulation
	var alarms := {"count": 0}

	func _init() -> void:
		subsystem_name = "Watch"
		start_mode = START_ON_DEMAND

	func _initialize() -> void:
		crowd = KeelPopulation.create(KeelMachine.from_knowledge(world.knowledge, &"Guard"))
		crowd.table.add_column(&"kind", KeelTable.COLUMN_BEING)
		world.adopt(&"crowd", crowd)

	func _on_command(command: KeelCommand) -> void:
		var agents := crowd.spawn(3)
		crowd.table.set_int(agents[0], &"kind", world.knowledge.find_being(&"Goblin"))
		crowd.table.set_float(agents[2], &"Threat", 1)
		crowd.despawn([agents[1]])
		world.map.set_province_development(command.player, command.payload[0])

	func _on_tick(_tick: int) -> void:
		crowd.step()
		alarms.count += crowd.get_changes().agents.size()

	func _hash() -> PackedByteArray:
		return PackedInt64Array([alarms.count]).to_byte_array()

	func _save() -> PackedByteArray:
		return var_to_bytes(alarms)

	func _load(state: PackedByteArray) -> bool:
		alarms = bytes_to_var(state)
		return true


func _initialize() -> void:
	await process_frame
	if "store" in OS.get_cmdline_user_args():
		_store(_open())
	var header := KeelSave.inspect(SAVE)
	print("> header: ", header.tick, " ", header.date_text, " ", header.note.get_string_from_utf8())
	var world := _open()
	print("> load: ", world.load(SAVE))
	_show(world)
	world.advance(48)
	_show(world)
	print("> hash: ", Keel.format_hash(world.get_hash()))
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
	runtime.add_subsystem(Watch)
	var builder := KeelMapBuilder.new()
	builder.add_edge(1, 2)
	builder.add_edge(2, 3)
	var options := {"seed": 3, "knowledge": runtime.knowledge, "map": builder.build()}
	return runtime.create_world("Stored", options)


func _store(world: KeelWorld) -> void:
	world.start_subsystem(Watch)
	world.map.set_province_owner(3, world.map.add_country(&"RED", Color.RED))
	world.add_player(2)
	world.set_state(2, "ready".to_utf8_buffer())
	world.submit_command(1, [25], 1)
	world.submit_command(1, [40], 2, 50)
	world.advance(30)
	world.save(SAVE, "Before the raid".to_utf8_buffer())
	world.start_recording()
	world.submit_command(1, [9], 3, 60)
	world.advance(48)
	world.stop_recording(REPLAY)


func _show(world: KeelWorld) -> void:
	var bank: Bank = world.get_subsystem(Bank)
	var watch: Watch = world.get_subsystem(Watch)
	var provinces := world.map.province_table
	print("> tick ", world.clock.tick, ", waiting ", world.get_waiting_command_count())
	print("> bank: ", bank.gold, " ", bank.towns.read_ints(&"people"))
	print("> crowd: ", watch.crowd.get_agents(), " ", watch.crowd.get_states())
	print("> kinds: ", watch.crowd.table.read_ints(&"kind"), ", alarms ", watch.alarms.count)
	print("> map: ", provinces.read_ints(&"owner"), " ", provinces.read_ints(&"development"))
	print("> player: ", world.get_state(2).get_string_from_utf8())

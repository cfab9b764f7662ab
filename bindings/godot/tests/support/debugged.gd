extends SceneTree
## Saves a file of rules while its game runs under the debugger.

const FOLDER: String = "user://saved_while_running"
const RULES: String = "global { gold: int }\nrule Earn every tick { gold += %s }\n"


func _initialize() -> void:
	DirAccess.make_dir_absolute(FOLDER)
	_save(RULES % "1")
	var runtime := KeelRuntime.new()
	runtime.sources = [FOLDER]
	runtime.paused = true
	root.add_child(runtime)
	await process_frame
	runtime.world.advance()
	_save(RULES % "20")
	await runtime.sources_reloaded
	runtime.world.advance()

	for broken: Array in [[RULES % "gould", "game.rules:2:32"], ["global { tin: int }", "gold"]]:
		printerr("EXPECT: ", broken[1])
		_save(broken[0])
		await create_timer(1.5).timeout
		runtime.world.advance()

	_save(RULES % "300")
	await runtime.sources_reloaded
	runtime.world.advance()
	var gold: int = runtime.world.query("gold")
	print("PASSED" if gold == 1 + 3 * 20 + 300 else "The gold is %d" % gold)
	quit()


func _save(text: String) -> void:
	var file := FileAccess.open(FOLDER + "/game.rules", FileAccess.WRITE)
	file.store_string(text)
	file.close()

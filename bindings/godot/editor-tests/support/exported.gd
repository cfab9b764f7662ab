extends Case
## Runs in the exported game, and looks at what was shipped.


func test_the_game_has_the_outputs_and_no_tooling() -> void:
	var roster := FileAccess.get_file_as_string("res://generated/roster.txt")
	check(roster.begins_with("Shipped: ") and "Knights" in roster, "the generated file")
	equal(KeelKnowledge.load(["res://generated/data.keel"]).get_int("Knights", "Troops.Men"), 600)
	equal(RosterGenerator.describe_settings().load(), {"heading": "Shipped", "tint": Color.WHITE})
	for path: String in [
		"ProjectSettings/Keel.json", "settings/Roster.json", "addons/keel/editor/plugin.gd"
	]:
		check(
			not FileAccess.file_exists(path) and not ResourceLoader.exists(path), path + " left out"
		)
	check(not DirAccess.dir_exists_absolute("res://addons/keel/editor"), "the debugger left out")
	check(not ResourceLoader.exists("res://addons/keel/editor/debugger/agent.gd"), "its agent too")
	refused(KeelSettings.create("Tool", {}).load, ERR_UNAVAILABLE, "editor only")
	refused(
		KeelSettings.create("Lost", {}, {"delivered": true}).load,
		ERR_DOES_NOT_EXIST,
		"not exported"
	)
	refused(RosterGenerator.describe_settings().save.bind({}), ERR_UNAVAILABLE, "exported game")

extends Case


class Scripted:
	extends KeelGenerator
	var work: Callable
	var runs := 0

	func _generate(_values: Variant, metadata: Dictionary) -> bool:
		runs += 1
		return work.call(self, metadata)


func registry_with(generator_name: String, work: Callable) -> Array:
	var generator := Scripted.new()
	var generators := KeelGeneratorRunner.new()
	generator.generator_name = generator_name
	generator.work = work
	generators.add_generator(generator)
	return [generators, generator]


func test_global_classes_run_after_keel_and_only_when_stale() -> void:
	var generators := KeelGeneratorRunner.new()
	equal(generators.get_generator_names(), ["Keel", "Roster"])
	equal(generators.generate("", true), OK)
	var baked := KeelKnowledge.load(["res://generated/data.keel"])
	equal(generators.get_metadata("Roster"), {"count": baked.get_being_count()})
	equal([generators.is_stale("Roster"), generators.generate()], [false, OK])
	equal(generators.get_changed_files(), [])
	RosterGenerator.describe_settings().save({"heading": "Shipped"})
	equal([generators.is_stale("Keel"), generators.is_stale("Roster")], [false, true])
	generators.generate()
	check("res://generated/roster.txt" in generators.get_changed_files())
	check(FileAccess.get_file_as_string("res://generated/roster.txt").begins_with("Shipped: "))
	refused(generators.is_stale.bind("Rooster"), ERR_DOES_NOT_EXIST, "Roster")


func test_an_input_makes_a_generator_stale() -> void:
	var copy := func(own: Scripted, metadata: Dictionary) -> bool:
		return own.write("res://scratch/count.txt", str(metadata["Roster"]["count"] > 0)) == OK
	var made := registry_with("Copy", copy)
	made[1].after = ["Roster"]
	made[1].inputs = ["res://scratch/input"]
	for text: String in ["one", "one", "two"]:
		write_file("res://scratch/input/file.txt", text)
		equal(made[0].generate("Copy"), OK)
	equal([made[1].runs, FileAccess.get_file_as_string("res://scratch/count.txt")], [2, "true"])


func test_a_failed_generator_writes_nothing() -> void:
	var rejecting := func(own: Scripted, _metadata: Dictionary) -> bool:
		own.write("res://scratch/half.txt", "half")
		own.reject("no such wave", "waves.txt", 7)
		return true
	var generators: KeelGeneratorRunner = registry_with("Rejecting", rejecting)[0]
	refused(generators.generate, ERR_PARSE_ERROR, "waves.txt:7")
	equal([generators.get_diagnostics()[0].line, generators.is_stale("Rejecting")], [7, true])
	var failing := func(own: Scripted, _metadata: Dictionary) -> bool:
		return own.write("res://scratch/half.txt", "half") != OK
	refused(registry_with("Failing", failing)[0].generate, ERR_SCRIPT_FAILED, "`Failing` failed")
	var escaping := func(own: Scripted, _metadata: Dictionary) -> bool:
		return own.write("res://../half.txt", "half") == OK
	refused(registry_with("Escaping", escaping)[0].generate, ERR_INVALID_PARAMETER, "inside it")
	check(not FileAccess.file_exists("res://scratch/half.txt"))
	refused(Scripted.new().write.bind("a.txt", ""), ERR_UNAVAILABLE, "only in `_generate`")


func test_a_generator_without_work_checks_its_settings() -> void:
	var generator := KeelGenerator.new()
	var generators := KeelGeneratorRunner.new()
	generator.generator_name = "Checked"
	generator.settings = KeelSettings.create("Checked", {"size": 1})
	generators.add_generator(generator)
	equal(generators.generate("Checked"), OK)
	write_file(generator.settings.get_path(), '{"size": "big"}')
	refused(generators.generate.bind("Checked"), ERR_PARSE_ERROR, "Checked.json:1:10")

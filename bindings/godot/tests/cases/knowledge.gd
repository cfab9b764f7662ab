extends Case

const BASE: String = "res://data/base"


func test_values_keep_their_types() -> void:
	var knowledge := KeelKnowledge.load(BASE)
	var goblin := knowledge.find_being(&"GOBLIN")
	equal(knowledge.get_int(goblin, knowledge.find_field(&"Health.Max")), 40)
	equal(knowledge.get_int("Goblin", "Serial"), 9007199254740993)
	equal(knowledge.get_float(goblin, &"Health.Max"), 40.0)
	equal(knowledge.get_bool(goblin, &"Health.Regenerates"), true)
	equal(knowledge.get_being_name(knowledge.get_ref(goblin, &"Weapon")), &"Club")
	equal(KeelFixed.format_bits(knowledge.get_bits(goblin, &"Purse.Gold")), "90000000.1")
	equal(knowledge.get_value(goblin, &"Look"), {"Tint": "#00ff00", "Size": [2, 3]})
	equal(knowledge.get_value(goblin, &"Wings", 2), 2)
	equal(knowledge.get_aspects(&"Sword"), {"Damage": 7})
	equal(knowledge.read_ints(&"Damage", knowledge.get_members(&"Item")), [3, 7])
	equal(knowledge.get_referrers(&"Club"), [goblin])
	equal(knowledge.get_concept_names(goblin), ["Creature"])
	equal(knowledge.find_being(&"Dragon"), 0)


func test_workbooks_and_declared_encodings_are_read() -> void:
	var pipeline := KeelPipeline.new()
	pipeline.encoding = "windows-1251"
	pipeline.add_source("res://data/named/bows.xlsx")
	var sheet := "id,$concepts,Label\nSword,Item,".to_ascii_buffer()
	pipeline.add_file("old", "a.csv", sheet + PackedByteArray([0xEC, 0xE5, 0xF7]))
	var knowledge: KeelKnowledge = pipeline.build()
	equal(knowledge.get_value(&"Sword", &"Label"), "меч")
	equal(knowledge.get_int(&"Longbow", &"Damage"), 9)
	var builder := KeelMapBuilder.new()
	builder.encoding = "ansi"
	refused(builder.build, ERR_INVALID_PARAMETER, "`ansi` is no encoding")


func test_fields_are_listed_and_read_in_bulk() -> void:
	var knowledge := KeelKnowledge.from_data({"Imp": {"$Creature": {"Health": {"Max": 1.5}}}})
	var paths := func(parent: Variant) -> Array:
		return Array(knowledge.get_fields(parent)).map(knowledge.get_field_path)
	equal([paths.call(null), paths.call(&"health")], [[&"Health"], [&"Health.Max"]])
	equal(knowledge.read_bits(&"Health.Max", [1]), [3 << 31])


func test_a_path_may_go_through_lists() -> void:
	var recipes := [{"Hours": 4}, {"Hours": 6, "Needs": [[1, 2]]}]
	var knowledge := KeelKnowledge.from_data({"Forge": {"$Building": {"Recipes": recipes}}})
	equal(knowledge.get_value(&"Forge", &"Recipes[0].Hours", -1), 4)
	equal(knowledge.get_int(&"Forge", &"recipes[1].needs[0][1]"), 2)
	equal(knowledge.read_floats(&"Recipes[1].Hours", [1]), [6.0])
	equal(knowledge.has_value(&"Forge", &"Recipes[1]"), true)
	equal(knowledge.get_value(&"Forge", &"Recipes[2].Hours", -1), -1)
	refused(knowledge.get_int.bind(1, "Recipes[2].Hours"), ERR_DOES_NOT_EXIST, "`Forge` has no")
	for path: String in ["Recipes.Hours", "Recipes.0.Hours", "Recipes[-1].Hours", "Recipes[0"]:
		refused(knowledge.get_value.bind(1, path, -1), ERR_INVALID_PARAMETER, "`Recipes[0]`")


func test_reads_are_refused_by_cause() -> void:
	var knowledge := KeelKnowledge.load(BASE)
	refused(knowledge.get_int.bind("Gobin", "Serial"), ERR_DOES_NOT_EXIST, "did you mean `Goblin`")
	refused(knowledge.get_int.bind("Club", "Serial"), ERR_DOES_NOT_EXIST, "`Club` has no")
	refused(knowledge.get_int.bind("Goblin", "Tags"), ERR_INVALID_DATA, "not a whole number")
	refused(knowledge.get_int.bind(1.5, "Serial"), ERR_INVALID_DATA, "not float")
	refused(knowledge.get_int.bind(-1, "Serial"), ERR_INVALID_PARAMETER, "-1 is out of range")
	refused(
		func() -> Variant: return KeelKnowledge.load("user://nowhere"),
		ERR_FILE_CANT_OPEN,
		"user://nowhere"
	)
	equal(knowledge.get_int("Club", "Damage"), 3)
	equal(Keel.get_last_error(), OK)


func test_mods_apply_and_are_explained() -> void:
	write_file("user://mods_a/b/x.json", '{"Goblin": {"Health": {"Max": 9}}}')
	write_file("user://mods_a/a/x.json", '{"Goblin": {"Health": {"Max": 7}}}')
	var pipeline := KeelPipeline.new()
	pipeline.add_source(BASE)
	var plain := pipeline.build()
	pipeline.add_mods("user://mods_a")
	pipeline.add_mods("user://no_such_mods")
	var modded := pipeline.build()
	equal(modded.get_int(&"Goblin", &"Health.Max"), 9)
	equal(modded.get_sources()[0], {"name": "Base", "version": "1.0"})
	var step: Dictionary = modded.explain(&"Goblin", &"Health.Max")[-1]
	equal([step.source, step.file, step.line], ["b", "user://mods_a/b/x.json", 1])
	equal(modded.get_conflicts()[0].loser.source, "a")
	equal(modded.get_changes_since(plain).changed, ["Goblin"])
	check(modded.get_content_hash() != plain.get_content_hash())
	pipeline.add_source("user://mods_a/a", "Again")
	equal(pipeline.build().get_sources()[-1].name, "Again")


func test_files_come_from_memory() -> void:
	var pipeline := KeelPipeline.new()
	pipeline.add_file("Game", "game.keel", KeelKnowledge.load(BASE).bake())
	pipeline.add_file("Mod", "items/bows.csv", "id;$concepts;Damage\nBow;Item;4".to_utf8_buffer())
	pipeline.add_file("Mod", "club.json", '{"Club": {"Damage": 5}}'.to_utf8_buffer())
	var knowledge := pipeline.build()
	equal([knowledge.get_int(&"Bow", &"Damage"), knowledge.get_int(&"Club", &"Damage")], [4, 5])
	equal(knowledge.get_sources().size(), 2)


func test_diagnostics_name_the_place() -> void:
	write_file("user://bad/x.json", '{"Imp": {"$Creature": {}},\n "Elf": {"$inherits": "Inp"}}')
	var pipeline := KeelPipeline.new()
	pipeline.add_source("user://bad")
	refused(pipeline.build, ERR_PARSE_ERROR, "user://bad/x.json:2:")
	var fault := pipeline.get_diagnostics()[0]
	equal([fault.severity, fault.line, fault.suggestion], [KeelDiagnostic.SEVERITY_ERROR, 2, "Imp"])


func test_strict_makes_a_warning_an_error() -> void:
	var pipeline := KeelPipeline.new()
	pipeline.add_data("data", {"Imp": {"$Creature": {"Pet": {"$ref": "Nobody"}}}})
	expect("Nobody")
	check(pipeline.build() != null)
	pipeline.strict = true
	refused(pipeline.build, ERR_PARSE_ERROR, "Nobody")


func test_a_baked_file_is_a_source() -> void:
	var knowledge := KeelKnowledge.load(BASE)
	equal(knowledge.save_baked("user://baked/game.keel"), OK)
	write_file("user://patch.json", '{"Club": {"Damage": {"$add": 1}}}')
	var patched := KeelKnowledge.load(["user://baked/game.keel", "user://patch.json"])
	equal(patched.get_int(&"Club", &"Damage"), 4)
	var bytes := knowledge.bake()
	equal(KeelKnowledge.from_baked(bytes).get_content_hash(), knowledge.get_content_hash())
	refused(
		func() -> Variant: return KeelKnowledge.from_baked(bytes.slice(0, 99)),
		ERR_FILE_CORRUPT,
		"damaged"
	)


func test_loaders_supply_or_reject() -> void:
	var pipeline := KeelPipeline.new()
	pipeline.add_source(BASE)
	pipeline.add_source("res://data/listed")
	pipeline.add_loader("damage", _load_damage)
	equal(pipeline.start_build(), OK)
	refused(pipeline.build, ERR_BUSY, "building already")
	var knowledge := pipeline.finish_build()
	equal([knowledge.get_int("Axe", "Damage"), knowledge.get_int("Dart", "Damage")], [12, 5])

	var rejecting := KeelPipeline.new()
	var reject: Callable = Callable(rejecting, &"reject")
	rejecting.add_source(BASE)
	rejecting.add_loader(
		"damage", func(_path: String, _bytes: PackedByteArray) -> void: reject.call("blunt", 3, 4)
	)
	refused(rejecting.build, ERR_PARSE_ERROR, "Axe.damage:3:4")
	refused(reject.bind("late"), ERR_UNAVAILABLE, "only a loader")


func test_data_that_holds_itself_is_refused() -> void:
	var loop: Array = []
	loop.append(loop)
	refused(
		func() -> Object: return KeelKnowledge.from_data(loop), ERR_PARAMETER_RANGE_ERROR, "itself"
	)
	loop.clear()
	refused(
		func() -> Variant: return KeelKnowledge.from_data({"A": Vector2.ONE}),
		ERR_INVALID_DATA,
		"Vector2"
	)


func test_an_export_ships_data_and_nothing_else() -> void:
	equal(KeelKnowledge.load("res://data/named").get_int(&"Pike", &"Damage"), 9)
	equal(FileAccess.file_exists("res://data/named/notes.txt"), OS.has_feature("editor"))


func _load_damage(_path: String, bytes: PackedByteArray) -> Array:
	return [{"$Item": {"Damage": bytes.get_string_from_utf8().to_int()}}]

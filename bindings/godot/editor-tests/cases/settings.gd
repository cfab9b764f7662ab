extends Case


class Wave:
	var count := 1
	var at := Vector2i.ZERO


class Spawner:
	var rate := 1.0
	var tag := &"none"
	var first := Wave.new()
	var waves: Array[Wave] = []
	var path: PackedVector2Array = []
	var boss: Wave
	var _cache := 0


func create(title: String, defaults: Variant, options: Dictionary = {}) -> KeelSettings:
	return KeelSettings.create(title, defaults, options)


func text_of(settings: KeelSettings) -> String:
	return FileAccess.get_file_as_string(settings.get_path())


func test_each_place_has_its_file() -> void:
	var paths := {
		KeelSettings.LOCATION_ASSET: "res://settings/Placed.json",
		KeelSettings.LOCATION_PROJECT_SETTINGS: "res://ProjectSettings/Placed.json",
		KeelSettings.LOCATION_PROJECT_FOLDER: "res://Project/Placed/Placed.json",
	}
	for place: int in paths:
		var settings := KeelSettings.create("Placed", {"size": 3}, {"location": place})
		equal([settings.get_path(), settings.load()], [paths[place], {"size": 3}])
		check(not FileAccess.file_exists(paths[place]), "loading writes nothing")
		equal(settings.save({"size": place}), OK)
		equal(JSON.parse_string(text_of(settings)), {"size": float(place)})


func test_a_file_is_found_after_a_move() -> void:
	var options := {"location": KeelSettings.LOCATION_ASSET, "folder": "res://start"}
	var settings := KeelSettings.create("Moving", {"size": 3}, options)
	settings.save({"size": 4})
	DirAccess.make_dir_absolute("res://moved")
	for ending: String in ["", ".uid"]:
		DirAccess.rename_absolute(
			"res://start/Moving.json" + ending, "res://moved/Other.json" + ending
		)
	for finder: KeelSettings in [settings, KeelSettings.create("Moving", {"size": 3}, options)]:
		equal([finder.get_path(), finder.load()], ["res://moved/Other.json", {"size": 4}])
	settings.save({"size": 5})
	check("5" in text_of(settings) and not FileAccess.file_exists("res://start/Moving.json"))


func test_a_file_moved_without_its_uid_is_missed() -> void:
	var options := {"location": KeelSettings.LOCATION_ASSET, "folder": "res://left"}
	var settings := KeelSettings.create("Strayed", {"size": 3}, options)
	settings.save({"size": 4})
	var uid := FileAccess.get_file_as_string("res://left/Strayed.json.uid").strip_edges()
	DirAccess.rename_absolute("res://left/Strayed.json", "res://left/Away.json")
	refused(settings.load, ERR_DOES_NOT_EXIST, "moved without its .uid file")
	# The editor removes a .uid file that it finds alone.
	DirAccess.remove_absolute("res://left/Strayed.json.uid")
	refused(settings.load, ERR_DOES_NOT_EXIST, uid)
	refused(settings.save.bind({"size": 5}), ERR_DOES_NOT_EXIST, "res://left/Strayed.json")
	write_file("res://left/Away.json.uid", uid)
	equal(settings.load(), {"size": 4})


func test_a_file_written_by_hand_is_missed_too() -> void:
	var options := {"location": KeelSettings.LOCATION_ASSET, "folder": "res://typed"}
	var loaded := KeelSettings.create("Loaded", {"size": 3}, options)
	write_file("res://typed/Loaded.json", '{"size": 4}')
	equal(loaded.load(), {"size": 4})
	DirAccess.rename_absolute("res://typed/Loaded.json", "res://typed/Renamed.json")
	refused(loaded.load, ERR_DOES_NOT_EXIST, "moved without its .uid file")

	var unseen := KeelSettings.create("Unseen", {"size": 3}, options)
	write_file("res://typed/namesake/Unseen.json", '{"Imp": {}}')
	equal(unseen.load(), {"size": 3})
	write_file("res://typed/moved/Unseen.json", '{"size": 4}')
	refused(unseen.load, ERR_DOES_NOT_EXIST, "moved to res://typed/moved/Unseen.json")


func test_engine_values_keep_their_types() -> void:
	var values := {
		"a": Vector2(0.1, 2),
		"b": Vector2i(1, 2),
		"c": Vector3(1, 2, 3),
		"d": Vector3i(1, 2, 3),
		"e": Vector4(1, 2, 3, 4),
		"f": Vector4i(1, 2, 3, 4),
		"g": Quaternion(0, 1, 0, 0),
		"h": Color(0.2, 0.4, 0.6, 0.5),
		"i": Rect2(1, 2, 3, 4),
		"j": Rect2i(1, 2, 3, 4),
		"k": AABB(Vector3(1, 2, 3), Vector3(4, 5, 6)),
		"l": 9007199254740993,
		"m": 2.0,
		"n": PackedStringArray(["é"]),
	}
	var defaults := {}
	for key: String in values:
		defaults[key] = type_convert(null, typeof(values[key]))
	var settings := KeelSettings.create("Values", defaults)
	equal(settings.save(values), OK)
	equal(var_to_str(settings.load()), var_to_str(values))
	check('"x": 0.1,' in text_of(settings), "the shortest digits")


func test_an_object_keeps_unknown_keys_and_comments() -> void:
	var settings := KeelSettings.create("Spawner", Spawner.new())
	write_file(
		settings.get_path(),
		'{\n  // Tuned.\n  "rate": 2,\n  "future": [1],\n  "waves": [{"count": 4}]\n}\n'
	)
	var spawner: Spawner = settings.load()
	equal([spawner.rate, spawner.tag, spawner.waves[0].count], [2.0, &"none", 4])
	spawner.first.at = Vector2i(3, 4)
	spawner.path.append(Vector2.ONE)
	equal(settings.save(spawner), OK)
	var again: Spawner = settings.load()
	equal([again.first.at, again.path, again == spawner], [Vector2i(3, 4), spawner.path, false])
	var text := text_of(settings)
	check('// Tuned.\n  "rate": 2,\n  "future": [1]' in text and "_cache" not in text, text)


func test_an_object_without_a_default_is_refused() -> void:
	var spawner := Spawner.new()
	var settings := KeelSettings.create("Boss", spawner)
	spawner.boss = Wave.new()
	refused(settings.save.bind(spawner), ERR_INVALID_DATA, "`boss` needs an object")


func test_an_erased_key_stays_erased() -> void:
	var settings := KeelSettings.create("Erased", {"keys": {"jump": 1, "run": 2}, "size": 1})
	settings.save({"size": 2})
	settings.save({"keys": {"run": 3}})
	equal(settings.load(), {"keys": {"run": 3}, "size": 2})


func test_a_damaged_file_is_reported_and_kept() -> void:
	var settings := KeelSettings.create("Damaged", {"size": 3})
	for text: String in ['{\n"size": ]', '{\n"size": "big"}', '{\n"size": 1.5}']:
		write_file(settings.get_path(), text)
		refused(settings.load, ERR_PARSE_ERROR, "Damaged.json:2:9")
		refused(settings.save.bind({"size": 4}), ERR_PARSE_ERROR, "Damaged.json:2:9")
		equal(text_of(settings), text)


func test_mistakes_are_refused() -> void:
	var settings := KeelSettings.create("Refusing", {"size": 3})
	var endless := {}
	endless["again"] = endless
	refused(settings.save.bind(endless), ERR_PARAMETER_RANGE_ERROR, "holds itself")
	endless.clear()
	refused(settings.save.bind({"size": 1.5}), ERR_INVALID_DATA, "`size`")
	refused(settings.save.bind({"node": self}), ERR_INVALID_DATA, "cannot hold a Node")
	refused(settings.save.bind({"odd": NAN}), ERR_INVALID_PARAMETER, "NaN")
	check(not FileAccess.file_exists(settings.get_path()))
	refused(create.bind("../Out", {}), ERR_INVALID_PARAMETER, "cannot name a file")
	refused(create.bind("List", []), ERR_INVALID_DATA, "are an object")
	refused(create.bind("Tool", {}, {"folder": "x"}), ERR_INVALID_PARAMETER, "LOCATION_ASSET")


func test_history_returns_fresh_copies() -> void:
	var spawner := Spawner.new()
	var history := KeelUndoHistory.create(spawner)
	spawner.waves.append(Wave.new())
	history.push(spawner)
	history.push(spawner)
	equal([history.get_undo_count(), history.undo().waves.size()], [1, 0])
	refused(history.undo, ERR_UNAVAILABLE, "nothing to undo")
	history.redo().waves.clear()
	equal(history.get_current().waves.size(), 1)
	refused(history.redo, ERR_UNAVAILABLE, "nothing to redo")
	refused(history.push.bind(5), ERR_INVALID_DATA, "expected Object")


func test_history_is_bounded() -> void:
	var history := KeelUndoHistory.create({}, 2, 100)
	for step: float in [1.0, 2.0, 3.0]:
		history.push({"step": step})
	history.undo()
	equal(
		[history.undo(), history.get_undo_count(), history.get_redo_count()], [{"step": 1.0}, 0, 2]
	)
	refused(history.push.bind({"text": "x".repeat(100)}), ERR_PARAMETER_RANGE_ERROR, "does not fit")

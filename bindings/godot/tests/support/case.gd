class_name Case
extends Node
## A test. A check that fails logs an error, and any error in the log fails the suite.

static var checks: int = 0


func check(condition: bool, what: String = "a check") -> void:
	checks += 1
	if not condition:
		push_error("%s failed" % what)


## Arrays are compared by their items, whatever kind of array each is.
func equal(actual: Variant, expected: Variant) -> void:
	var left: Variant = Array(actual) if typeof(actual) > TYPE_ARRAY else actual
	var right: Variant = Array(expected) if typeof(expected) > TYPE_ARRAY else expected
	var same: bool = typeof(left) == typeof(right) and left == right
	check(same, "%s == %s" % [var_to_str(actual), var_to_str(expected)])


## The log must soon have an error or a warning with this text.
func expect(text: String) -> void:
	printerr("EXPECT: ", text)


## The call must be refused with this code, and log a message with this text.
func refused(action: Callable, code: Error, text: String) -> void:
	expect(text)
	var result: Variant = action.call()
	equal(error_string(Keel.get_last_error()), error_string(code))
	check(text in Keel.get_last_error_message(), "`%s` in the message" % text)
	check(not result or is_same(result, code), "a neutral result")


func write_file(path: String, text: String) -> void:
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	FileAccess.open(path, FileAccess.WRITE).store_string(text)


func frames(count: int) -> void:
	for frame: int in count:
		await get_tree().process_frame


## A running runtime that only the test drives.
func start_runtime(subsystems: Array[Script] = [], properties: Dictionary = {}) -> KeelRuntime:
	var runtime := KeelRuntime.new()
	runtime.auto_process = false
	runtime.mods_folder = ""
	runtime.subsystems = subsystems
	for property: String in properties:
		runtime.set(property, properties[property])
	add_child(runtime)
	return runtime


## Provinces 1 to 4 in a ring: 1-2-4 is 2 long, and 1-3-4 is 5. Province 9 lies apart.
func ring_map() -> KeelMap:
	var builder := KeelMapBuilder.new()
	for province: int in [1, 2, 3, 4, 9]:
		builder.add_province(province, Vector2(province, 0))
	builder.add_terrain(&"Marsh", 8.0)
	builder.add_edge(1, 2)
	builder.add_edge(2, 4)
	builder.add_edge(1, 3, {"length": 2.5, "kind": "strait"})
	builder.add_edge(3, 4, {"length": 2.5})
	return builder.build()

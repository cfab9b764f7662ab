extends Case
## Calls every method and setter of every class with what a careless script might pass.
## Errors are expected here. The suite fails on a panic, a crash, a hang or a leak.

const Ledger := preload("res://support/ledger.gd")
const CALLS_PER_METHOD: int = 60
const INTS: Array[int] = [0, 1, 2, 4, -1, 300, 65536, 1 << 31, 1 << 32, (1 << 63) - 1, 1 << 63]
const FLOATS: Array[float] = [0.0, 1.5, -1.0, 1e-300, 3e9, 1e300, INF, -INF, NAN]
const TEXTS: Array[String] = ["", "x", "Guard", "Threat", "people", "user://mistakes/a", "{é龍"]

var random := KeelRandom.create(1)
var knowledge := KeelKnowledge.load(["res://data/base", "res://data/mistakes.rules"])
## One of each class that has methods, by its name.
var objects: Dictionary = {}
var nodes: Array[Node] = []


class Clumsy:
	extends KeelSubsystem

	func _init() -> void:
		subsystem_name = "Clumsy"

	func _on_tick(_tick: int) -> void:
		assert(world == null, "a script error")


class Wordy:
	extends KeelSubsystem

	func _init() -> void:
		subsystem_name = "Wordy"

	func _save() -> PackedByteArray:
		return [1]


class Needy:
	extends KeelSubsystem

	func _init(_argument: int) -> void:
		pass


func test_no_call_panics() -> void:
	printerr("TOLERATE: begin")
	Keel.set_error_logging_enabled(false)
	var calls: int = 0
	for type: String in ClassDB.get_class_list():
		if type.begins_with("Keel") and type != "Keel":
			for method: Dictionary in ClassDB.class_get_method_list(type, true):
				calls += _abuse(type, method)
	Keel.set_error_logging_enabled(true)
	printerr("TOLERATE: end")
	check(calls > 15000, "%d calls being enough" % calls)


func test_the_frame_goes_on_after_a_script_error() -> void:
	var runtime := start_runtime([Clumsy, Ledger])
	if OS.is_debug_build():
		expect("a script error")
	runtime.world.advance()
	equal(runtime.get_subsystem(Ledger).gold, 1)
	printerr("TOLERATE: begin")
	var added := runtime.add_subsystem(Needy)
	printerr("TOLERATE: end")
	equal(added, ERR_INVALID_PARAMETER)
	refused(runtime.add_subsystem.bind(Wordy), ERR_INVALID_PARAMETER, "both `_save` and `_load`")


func _abuse(type: String, method: Dictionary) -> int:
	_make_objects()
	var calls: int = 0
	var callable := _callable(type, method)
	while callable.is_valid() and calls < CALLS_PER_METHOD:
		# Most arguments have the declared type, or the call would end at the engine's own check.
		callable.call(method.args.map(_argument.bind(calls % 20 == 19)))
		calls += 1
	for node: Node in nodes:
		node.free()
	nodes.clear()
	objects.clear()
	return calls


func _callable(type: String, method: Dictionary) -> Callable:
	if method.flags & METHOD_FLAG_VIRTUAL:
		return Callable()
	if objects.has(type):
		return func(arguments: Array) -> void: objects[type].callv(method.name, arguments)
	if method.flags & METHOD_FLAG_STATIC:
		return _call_static.bind(type, method.name)
	return Callable()


func _call_static(arguments: Array, type: String, method: String) -> void:
	Callable(ClassDB, &"class_call_static").callv([type, method] + arguments)


func _argument(declared: Dictionary, of_any_type: bool) -> Variant:
	var freed := Node.new()
	var freed_value: Variant = freed
	freed.free()
	var by_type: Dictionary = {
		TYPE_BOOL: [true, false],
		TYPE_INT: INTS,
		TYPE_FLOAT: FLOATS,
		TYPE_STRING: TEXTS,
		TYPE_STRING_NAME: TEXTS,
		TYPE_VECTOR2: [Vector2.ONE, Vector2.INF, Vector2(NAN, -1e30)],
		TYPE_COLOR: [Color.RED, Color(NAN, -5, 1e9)],
		TYPE_NODE_PATH: [^"", ^":name", ^"a/b:c"],
		TYPE_CALLABLE: [Callable(), get_name],
		TYPE_OBJECT: [null, objects.get(declared.class_name, Ledger)],
		TYPE_DICTIONARY: [{}, {1: 2}, {"speed": NAN}, {"seed": -1}, {"cache_capacity": 1 << 31}],
		TYPE_ARRAY: [[], [1, 2], [1.5, NAN], [null], [[]], INTS, TEXTS, [freed_value]],
		TYPE_PACKED_BYTE_ARRAY: [PackedByteArray(), "KEEL".to_utf8_buffer()],
		TYPE_PACKED_INT64_ARRAY: [PackedInt64Array([0, 0, 0, 0]), PackedInt64Array(INTS)],
		TYPE_NIL: [null, freed_value, self] + objects.values(),
	}
	if declared.type == TYPE_NIL and random.below(2) == 0:
		return _pick(INTS if random.below(2) == 0 else TEXTS)
	if of_any_type or declared.type == TYPE_NIL or not by_type.has(declared.type):
		return _pick(_pick(by_type.values()))
	return _pick(by_type[declared.type])


func _pick(choices: Array) -> Variant:
	return choices[random.below(choices.size())]


func _make_objects() -> void:
	var runtime := start_runtime([Ledger], {"knowledge": knowledge})
	var machine := KeelMachine.from_knowledge(knowledge, &"Guard")
	var crowd := KeelPopulation.create(machine)
	var brain := KeelStateMachine.new()
	var map := ring_map()
	var clock := KeelClock.create()
	crowd.spawn(2)
	brain.set_machine(machine)
	map.add_country(&"x", Color.RED)
	map.add_profile(&"x")
	# A count of ticks is no mistake, however long it would take.
	clock.limit = 50
	runtime.world.clock.limit = 50
	nodes = [runtime, brain]
	var all: Array = [runtime, runtime.world, knowledge, machine, crowd, brain, map, clock]
	all += [runtime.get_subsystem(Ledger), runtime.world.find_part(&"towns"), KeelGameMode.new()]
	all += [map.find_path(1, 4), map.find_flow_field(1), KeelPathQuery.new(), KeelMapBuilder.new()]
	all += [clock.get_date(), clock.get_calendar(), KeelRandom.new(), KeelPipeline.new()]
	all += [KeelMaterializer.create(knowledge), KeelSave.inspect(runtime.world.save_to_bytes())]
	all += [crowd.get_changes(), KeelUndoHistory.create({"x": 1}), KeelGenerator.new()]
	all += [runtime.world.create_view(), MultiMesh.new()]
	for object: Object in all:
		objects[object.get_class()] = object

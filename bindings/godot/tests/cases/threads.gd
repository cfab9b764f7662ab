extends Case
## A script that uses Keel from a Thread is told so, and the game goes on.

var table := KeelTable.new()
var materializer: KeelMaterializer


func test_a_call_is_turned_away() -> void:
	expect("`KeelTable.add_rows` did nothing: Keel works only on the main thread")
	_on_a_thread(func() -> void: table.add_rows(3))
	expect("`KeelTable.add_row` did nothing")
	_on_a_thread(func() -> void: table.call(&"add_row"))
	expect("`KeelKnowledge.load` did nothing")
	check(not _on_a_thread(func() -> Object: return KeelKnowledge.load("res://data/base")))
	equal(table.get_row_count(), 0)


func test_a_deferred_call_goes_through() -> void:
	_on_a_thread(func() -> void: table.add_rows.call_deferred(3))
	await frames(2)
	equal(table.get_row_count(), 3)


func test_no_object_is_created() -> void:
	var scene := _pack_a_machine()
	# The engine adds words of its own about an object that it did not get.
	printerr("TOLERATE: begin")
	expect("no KeelTable was created")
	check(not _on_a_thread(func() -> Object: return KeelTable.new()))
	expect("no KeelStateMachine was created")
	var stand_in: Node = _on_a_thread(scene.instantiate)
	printerr("TOLERATE: end")
	check(stand_in is not KeelStateMachine)
	if stand_in != null:
		stand_in.free()


func test_an_object_that_is_let_go_is_freed_by_the_next_call() -> void:
	materializer = KeelMaterializer.create(KeelKnowledge.load("res://data/base"))
	var held: WeakRef = _hand_over()
	_on_a_thread(func() -> void: materializer = null)
	check(held.get_ref() != null, "nothing of Keel's is dropped on that thread")
	table.get_row_count()
	check(held.get_ref() == null, "what the object held is let go")


func test_properties_notifications_and_printing_are_turned_away() -> void:
	var runtime := KeelRuntime.new()
	var date := KeelCalendar.new().make_date(1444, 11, 11)
	expect("`KeelRuntime.set_speed` did nothing")
	_on_a_thread(func() -> void: runtime.set(&"speed", 3.0))
	equal(runtime.speed, 1.0)
	expect("not put into words")
	check("1444" not in _on_a_thread(func() -> String: return str(date)))
	_on_a_thread(runtime.free)
	check(not is_instance_valid(runtime))


func test_a_node_in_a_thread_group_says_so_once() -> void:
	var brain: KeelStateMachine = _pack_a_machine().instantiate()
	var entered: Array[StringName] = []
	brain.sources = ["res://data/base"]
	brain.process_thread_group = Node.PROCESS_THREAD_GROUP_SUB_THREAD
	brain.state_entered.connect(func(state: StringName) -> void: entered.append(state))
	expect("`process_thread_group` is not updated")
	add_child(brain)
	await frames(4)
	equal(entered, [])


func test_a_scene_may_load_in_the_background() -> void:
	var path := "user://machine.tscn"
	ResourceSaver.save(_pack_a_machine(), path)
	# Godot's own `load_threaded_request` leaks now and then, whatever the scene holds.
	var scene: PackedScene = _on_a_thread(
		ResourceLoader.load.bind(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	)
	var brain: KeelStateMachine = scene.instantiate()
	equal(brain.being, &"Guard")
	brain.free()


## Gives the materializer the only reference to an object.
func _hand_over() -> WeakRef:
	var held := RefCounted.new()
	materializer.bind_aspect(&"Health", print.bind(held))
	return weakref(held)


func _pack_a_machine() -> PackedScene:
	var brain := KeelStateMachine.new()
	brain.name = "Brain"
	brain.being = &"Guard"
	var scene := PackedScene.new()
	scene.pack(brain)
	brain.free()
	return scene


func _on_a_thread(work: Callable) -> Variant:
	var thread := Thread.new()
	thread.start(work)
	return thread.wait_to_finish()

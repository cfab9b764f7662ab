extends Node
## Plays the colony through its interface, for `cargo xtask test godot`: first alone, and then as
## the host of a second process on loopback, which is started with `check PORT`.

const Link := preload("res://link.gd")
const GUEST_HASH := "user://guest-hash"
const WALL := 11

@onready var _runtime: KeelRuntime = $"../Runtime"
@onready var _world := _runtime.world
@onready var _link: Link = $"../Runtime/Link"
@onready var _things: TileMapLayer = $"../Things"
@onready var _lobby := get_parent().find_child("Host", true, false).get_parent()


func _ready() -> void:
	Engine.max_fps = 30
	# A busy machine may hold either process up.
	_link.timeout = 90.0
	get_tree().create_timer(_link.timeout).timeout.connect(get_tree().quit.bind(1))
	await get_tree().process_frame
	var arguments := OS.get_cmdline_user_args()
	if arguments.size() == 1:
		await _play_alone()
		await _host()
		print("Passed: check")
	else:
		await _join(arguments[1].to_int())
		print("The guest has passed")
	get_tree().quit()


func _play_alone() -> void:
	var space := InputEventKey.new()
	space.keycode = KEY_SPACE
	space.pressed = true
	for is_paused: bool in [true, false, true]:
		get_viewport().push_input(space)
		_expect("Space pauses and resumes", _runtime.paused == is_paused)
	var cell := _free_cell()
	_click(cell)
	_expect("a click builds a wall", _things.get_cell_atlas_coords(cell).x == WALL)
	_expect("a wall takes a plank", _world.query("stock[@Plank]") == 149)
	_press("Save")
	_press("Demolish")
	_click(cell)
	_expect("it is demolished", _things.get_cell_source_id(cell) == -1)
	_press("Kitchen")
	_click(cell)
	_expect("a kitchen is built", _world.query("size(kitchens)") == 2)
	for frame: int in 2:
		await get_tree().process_frame
	_expect("its range is shown", $"../Ranges".visible)
	_press("Load")
	_expect("a load brings the wall back", _things.get_cell_atlas_coords(cell).x == WALL)
	_world.advance(30)
	_expect("creatures eat", _world.query("meals") > 0)
	await get_tree().process_frame
	_expect("they are drawn", $"../Folk".multimesh.visible_instance_count == 3000)


func _host() -> void:
	DirAccess.remove_absolute(GUEST_HASH)
	_lobby.port.value = 0
	_press("Host")
	var port := str(_link.port)
	var arguments := ["--headless", "--", "check", port]
	# An export finds its own pack, and refuses a path.
	if OS.has_feature("editor"):
		arguments = ["--path", ProjectSettings.globalize_path("res://")] + arguments
	var guest := OS.create_process(OS.get_executable_path(), arguments)
	await _until(func() -> bool: return _walls() == 2)
	_expect("the guest has set the game going", not _runtime.paused)
	_press("Load")
	_press("Wall")
	_click(_free_cell())
	await _until(func() -> bool: return not OS.is_process_running(guest))
	var theirs := FileAccess.get_file_as_string(GUEST_HASH)
	_expect("the guest has the host's hash", theirs == str(_world.get_hash()))
	_expect("what both have built stands", _walls() == 2 and _world.query("size(kitchens)") == 2)


func _join(port: int) -> void:
	_lobby.port.value = port
	_press("Join")
	await _link.joined
	_expect("the guest has the host's game", _walls() == 1 and _world.query("meals") > 0)
	_press("1x")
	await _until(func() -> bool: return _world.clock.tick > 35)
	_click(_free_cell())
	# The host then loads its paused save, and builds in it.
	await _until(func() -> bool: return _world.query("meals") == 0 and _walls() == 2)
	_press("Kitchen")
	_click(_free_cell())
	await _until(func() -> bool: return _world.query("size(kitchens)") == 2)
	FileAccess.open(GUEST_HASH, FileAccess.WRITE).store_string(str(_world.get_hash()))
	_press("Leave")


func _until(condition: Callable) -> void:
	while not condition.call():
		await get_tree().process_frame


func _walls() -> int:
	return _world.query("count(t in tiles where t.wall)")


func _free_cell() -> Vector2i:
	var tile := "first(t in within(tiles, tiles[57, 63], 4) where t.is_free and t.ground == @Grass)"
	return Vector2i(_world.query(tile + ".x"), _world.query(tile + ".y"))


func _press(title: String) -> void:
	get_parent().find_child(title, true, false).pressed.emit()


func _click(cell: Vector2i) -> void:
	for is_down: bool in [true, false]:
		var click := InputEventMouseButton.new()
		click.button_index = MOUSE_BUTTON_LEFT
		click.pressed = is_down
		click.position = _things.get_global_transform_with_canvas() * _things.map_to_local(cell)
		get_viewport().push_input(click, true)


func _expect(what: String, holds: bool) -> void:
	if not holds:
		push_error("Expected that " + what)

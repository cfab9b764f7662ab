extends Node
## Plays the colony through its interface, for `cargo xtask test godot`.

@onready var _world: KeelWorld = $"../Runtime".world
@onready var _things: TileMapLayer = $"../Things"


func _ready() -> void:
	await get_tree().process_frame
	_press("Pause")
	var cell := _free_cell()
	_click(cell)
	_expect("a click builds a wall", _things.get_cell_atlas_coords(cell).x == 11)
	_expect("a wall takes a plank", _world.query("stock[@Plank]") == 149)
	_press("Save")
	_press("Demolish")
	_click(cell)
	_expect("it is demolished", _things.get_cell_source_id(cell) == -1)
	_press("Kitchen")
	_click(cell)
	_expect("a kitchen is built", _world.query("size(kitchens)") == 2)
	_press("Load")
	_expect("a load brings the wall back", _things.get_cell_atlas_coords(cell).x == 11)
	_world.advance(30)
	_expect("creatures eat", _world.query("meals") > 0)
	await get_tree().process_frame
	_expect("they are drawn", $"../Folk".multimesh.visible_instance_count == 3000)
	print("Passed: check")
	get_tree().quit()


func _free_cell() -> Vector2i:
	var tile := "first(t in within(tiles, tiles[64, 64], 5) where t.is_free and t.ground == @Grass)"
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

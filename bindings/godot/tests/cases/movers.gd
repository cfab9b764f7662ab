extends Case
## The grid and the movers of data/realm, and how they are drawn.

var knowledge := KeelKnowledge.load("res://data/realm")
var world: KeelWorld


func _ready() -> void:
	world = start_runtime([], {"knowledge": knowledge}).world


func test_a_grid_takes_the_games_size() -> void:
	var layout := KeelGrid.LAYOUT_SQUARE_4
	var shape := {"size": Vector2i(8, 4), "layout": layout, "wrap_x": true, "wrap_y": false}
	equal(world.get_grid(&"tiles"), shape)
	world.resize_grid(&"tiles", Vector2i(10, 5))
	equal([world.query("size(tiles)"), world.query("tiles[3, 2]")], [50, 1 + 3 + 2 * 10])
	refused(world.resize_grid.bind(&"tiles", Vector2i(-1, 5)), ERR_INVALID_PARAMETER, "a width")
	var runtime := start_runtime([], {"knowledge": knowledge, "grid_size": Vector2i(6, 7)})
	equal(runtime.world.get_grid(&"tiles").size, Vector2i(6, 7))
	equal(runtime.create_world("Wide", {"grid_size": Vector2i(20, 4)}).query("size(tiles)"), 80)


func test_positions_glide_between_ticks() -> void:
	world.advance()
	equal(world.read_positions(&"folk"), [Vector2(0.75, 0.5), Vector2(2.5, 3.5)])
	var options := {"progress": 0.5, "scale": Vector2i(16, 8), "origin": Vector2(100, 0)}
	equal(world.read_positions(&"folk", options)[0], Vector2(114, 4))
	var runtime := start_runtime([], {"knowledge": knowledge, "ticks_per_second": 2.0})
	runtime.run_phase(KeelRuntime.PHASE_ON_UPDATE, 0.75)
	equal(runtime.world.read_positions(&"folk")[0], Vector2(0.875, 0.5))
	refused(world.read_positions.bind(&"towns"), ERR_INVALID_DATA, "do not move")
	refused(world.read_positions.bind(&"folk", {"progress": NAN}), ERR_INVALID_PARAMETER, "0 to 1")


func test_a_multimesh_of_any_format_is_filled() -> void:
	var flat := [1, 0, 0, 5, 0, 1, 0, 7]
	var solid := [1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 7]
	for format: int in 8:
		var multimesh := _multimesh(format & 1 != 0, format & 2 != 0, format & 4 != 0)
		equal(world.fill_multimesh(multimesh, &"folk", {"scale": 2}), OK)
		var second: Array = solid.duplicate() if format & 1 else flat.duplicate()
		second += ([1, 1, 1, 1] if format & 2 else []) + ([0, 0, 0, 0] if format & 4 else [])
		equal([multimesh.instance_count, multimesh.visible_instance_count], [2, 2])
		equal(multimesh.buffer.slice(second.size()), PackedFloat32Array(second))


func test_colors_and_custom_data_come_from_columns_or_stay() -> void:
	var multimesh := _multimesh(false, true, true)
	var look := {"colors": [Color.RED, Color.BLUE], "color_by": &"team"}
	look["custom_data"] = [&"hunger", &"team"]
	world.fill_multimesh(multimesh, &"folk", look)
	equal(multimesh.buffer.slice(8, 16), [0.0, 0.0, 1.0, 1.0, 1.5, 1.0, 0.0, 0.0])
	equal(multimesh.buffer.slice(24, 28), [1.0, 0.0, 0.0, 1.0])
	world.execute("spawn(folk, place: tiles[1, 1])")
	world.fill_multimesh(multimesh, &"folk")
	equal(multimesh.buffer.slice(8, 14), [0.0, 0.0, 1.0, 1.0, 1.5, 1.0])
	equal(multimesh.buffer.slice(40, 44), [1.0, 1.0, 1.0, 1.0])
	world.execute("for one in folk { remove one }")
	world.fill_multimesh(multimesh, &"folk", {"colors": Color.GREEN})
	equal([multimesh.instance_count, multimesh.visible_instance_count], [3, 0])


func test_a_fill_tells_the_node_to_renew_its_bounds() -> void:
	var multimesh := MultiMesh.new()
	var changes: Array = []
	world.fill_multimesh(multimesh, &"folk")
	multimesh.changed.connect(func() -> void: changes.append(true))
	world.fill_multimesh(multimesh, &"folk")
	equal(changes, [true])


func test_a_refused_fill_leaves_the_multimesh_alone() -> void:
	var multimesh := _multimesh(false, true, false)
	var fill := func(options: Dictionary) -> Error:
		return world.fill_multimesh(multimesh, &"folk", options)
	refused(fill.bind({"custom_data": &"team"}), ERR_UNAVAILABLE, "use_custom_data")
	refused(fill.bind({"color_by": &"team"}), ERR_INVALID_PARAMETER, "needs `colors`")
	refused(fill.bind({"colors": []}), ERR_INVALID_PARAMETER, "one color or 2")
	refused(fill.bind({"colors": Color.RED, "color_by": &"taem"}), ERR_DOES_NOT_EXIST, "team")
	equal(multimesh.instance_count, 0)


func _multimesh(is_3d: bool, has_colors: bool, has_custom_data: bool) -> MultiMesh:
	var multimesh := MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D if is_3d else MultiMesh.TRANSFORM_2D
	multimesh.use_colors = has_colors
	multimesh.use_custom_data = has_custom_data
	return multimesh

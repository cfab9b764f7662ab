extends SceneTree
## Plays task.json once on a new AStarGrid2D, and writes what it measured to answer.json.


func _initialize() -> void:
	var task: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://task.json"))
	var side: int = task["side"]
	var bytes_before: int = OS.get_static_memory_usage()
	var start: int = Time.get_ticks_usec()
	var grid: AStarGrid2D = _create(side, task["diagonals"], task["jumps"])
	var answer: Dictionary = {"creation": Time.get_ticks_usec() - start}
	answer["bytes"] = OS.get_static_memory_usage() - bytes_before
	var weights: PackedByteArray = FileAccess.get_file_as_bytes("res://weights.bin")
	for cell: int in weights.size():
		if weights[cell] != 1:
			_weigh(grid, _point(cell, side), weights[cell])
	var points: Array[Vector2i] = []
	for cell: int in task["cells"]:
		points.append(_point(cell, side))
	var paths: Array[Array] = []
	var edits: PackedInt32Array = PackedInt32Array(task["edits"])
	var stride: int = points.size() / edits.size()
	start = Time.get_ticks_usec()
	for turn: int in edits.size():
		var last: int = (turn + 1) * stride - 1
		for index: int in range(turn * stride, last, 2):
			paths.append(grid.get_id_path(points[index], points[index + 1]))
		_weigh(grid, points[last], edits[turn])
	answer["play"] = Time.get_ticks_usec() - start
	answer["found"] = paths.size() - paths.count([])
	var file: FileAccess = FileAccess.open("res://answer.json", FileAccess.WRITE)
	file.store_string(JSON.stringify(answer))
	file.close()


func _create(side: int, diagonals: bool, jumps: bool) -> AStarGrid2D:
	var grid: AStarGrid2D = AStarGrid2D.new()
	grid.region = Rect2i(0, 0, side, side)
	grid.jumping_enabled = jumps
	grid.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_NEVER
	grid.default_compute_heuristic = AStarGrid2D.HEURISTIC_MANHATTAN
	if diagonals:
		grid.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES
		grid.default_compute_heuristic = AStarGrid2D.HEURISTIC_OCTILE
	grid.default_estimate_heuristic = grid.default_compute_heuristic
	grid.update()
	return grid


func _weigh(grid: AStarGrid2D, point: Vector2i, weight: int) -> void:
	grid.set_point_solid(point, weight == 0)
	grid.set_point_weight_scale(point, weight)


func _point(cell: int, side: int) -> Vector2i:
	return Vector2i(cell % side, cell / side)

extends SceneTree
## Plays task.json on AStar2D, and writes its best time and its routes' costs to answer.json.


## AStar2D has no other way to make every step cost the same.
class StepCounter:
	extends AStar2D

	var longest_edge: float = 1.0

	func _compute_cost(_from_id: int, _to_id: int) -> float:
		return 1.0

	func _estimate_cost(from_id: int, end_id: int) -> float:
		return get_point_position(from_id).distance_to(get_point_position(end_id)) / longest_edge


func _initialize() -> void:
	var task: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://task.json"))
	var best: float = INF
	var costs: PackedFloat64Array = []
	for _play: int in int(task["plays"]):
		costs.clear()
		best = minf(best, _play_steps(_build(task), task, costs))
	var answer: FileAccess = FileAccess.open("res://answer.json", FileAccess.WRITE)
	answer.store_string(JSON.stringify({"microseconds": best, "costs": costs}))
	answer.close()


func _build(task: Dictionary) -> AStar2D:
	var centres: PackedFloat32Array = PackedFloat32Array(task["centres"])
	var weights: PackedInt32Array = PackedInt32Array(task["weights"])
	var pairs: PackedInt32Array = PackedInt32Array(task["pairs"])
	var graph: AStar2D = StepCounter.new() if task["counts_steps"] else AStar2D.new()
	graph.reserve_space(weights.size() * 2)
	for index: int in weights.size():
		graph.add_point(index + 1, Vector2(centres[index * 2], centres[index * 2 + 1]))
		_weigh(graph, index + 1, weights[index])
	var longest: float = 0.0
	for index: int in range(0, pairs.size(), 2):
		graph.connect_points(pairs[index], pairs[index + 1])
		longest = maxf(longest, _distance(graph, pairs[index], pairs[index + 1]))
	if graph is StepCounter:
		(graph as StepCounter).longest_edge = longest
	return graph


## Returns the microseconds that the graph's own calls took.
func _play_steps(graph: AStar2D, task: Dictionary, costs: PackedFloat64Array) -> int:
	var total: int = 0
	for step: Dictionary in task["steps"]:
		var changes: PackedInt32Array = PackedInt32Array(step["changes"])
		var start: int = step["start"]
		var goal: int = step["goal"]
		var before_changes: int = Time.get_ticks_usec()
		for index: int in range(0, changes.size(), 2):
			_weigh(graph, changes[index], changes[index + 1])
		var before_query: int = Time.get_ticks_usec()
		var route: PackedInt64Array = graph.get_id_path(start, goal)
		var after: int = Time.get_ticks_usec()
		total += after - (before_changes if task["times_changes"] else before_query)
		costs.append(_cost(graph, route))
	return total


func _weigh(graph: AStar2D, id: int, eighths: int) -> void:
	graph.set_point_disabled(id, eighths == 0)
	graph.set_point_weight_scale(id, eighths / 8.0)


func _cost(graph: AStar2D, route: PackedInt64Array) -> float:
	if graph is StepCounter:
		return route.size() - 1
	var cost: float = 0.0
	for index: int in range(1, route.size()):
		var weight: float = graph.get_point_weight_scale(route[index])
		cost += _distance(graph, route[index - 1], route[index]) * weight
	return cost


func _distance(graph: AStar2D, from_id: int, to_id: int) -> float:
	return graph.get_point_position(from_id).distance_to(graph.get_point_position(to_id))

extends RefCounted
## Random routes, where a step costs the distance times the terrain. The cache is off.

const QUERIES: int = 500

var map: KeelMap
var profile: int
var graph := AStar2D.new()
var starts: PackedInt64Array
var goals: PackedInt64Array
var keel_routes: Array[PackedInt64Array] = []
var peer_routes: Array[PackedInt64Array] = []


func _init(given: KeelMap) -> void:
	map = given
	profile = map.add_profile(&"army", true)
	map.configure_paths({"cache_capacity": 0})
	var start := Time.get_ticks_usec()
	map.prepare_paths(profile)
	print("  %-54s %7.1f ms" % ["Preparing paths", (Time.get_ticks_usec() - start) / 1000.0])
	graph.reserve_space(map.get_province_count() * 2)
	for province: int in map.get_provinces():
		graph.add_point(
			province, map.get_province_center(province), map.get_province_terrain(province)
		)
	for edge: int in range(1, map.get_edge_count() + 1):
		graph.connect_points(map.get_edge_source(edge), map.get_edge_target(edge), false)
	for column: Variant in [starts, goals, keel_routes, peer_routes]:
		column.resize(QUERIES)


## Puts each goal a random walk of so many steps from its start, or anywhere for 0.
func choose_goals(steps: int) -> void:
	var random := KeelRandom.create(1)
	for query: int in QUERIES:
		starts[query] = random.between(1, map.get_province_count())
		goals[query] = starts[query] if steps > 0 else random.between(1, map.get_province_count())
		for step: int in steps:
			var neighbours := graph.get_point_connections(goals[query])
			goals[query] = neighbours[random.below(neighbours.size())]


func run_keel() -> float:
	var start := Time.get_ticks_usec()
	for query: int in QUERIES:
		keel_routes[query] = map.find_path(starts[query], goals[query], profile).provinces
	return float(Time.get_ticks_usec() - start) / QUERIES


func run_peer() -> float:
	var start := Time.get_ticks_usec()
	for query: int in QUERIES:
		peer_routes[query] = graph.get_id_path(starts[query], goals[query])
	return float(Time.get_ticks_usec() - start) / QUERIES


## AStar2D adds 32-bit floats, so it may take a route that is a little dearer.
func agree() -> bool:
	for query: int in QUERIES:
		var cost := _cost(keel_routes[query])
		if absf(_cost(peer_routes[query]) - cost) > cost * 1e-4:
			return false
	return true


func _cost(route: PackedInt64Array) -> float:
	var cost: float = 0.0
	for index: int in range(1, route.size()):
		var length := map.get_province_center(route[index - 1]).distance_to(
			map.get_province_center(route[index])
		)
		cost += length * map.get_province_terrain(route[index])
	return cost

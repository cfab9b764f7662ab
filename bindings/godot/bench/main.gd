extends Node
## Times Keel beside what a GDScript game would use without it. Their answers must agree.

const Paths := preload("res://paths.gd")
const Crowd := preload("res://crowd.gd")
const Economy := preload("res://economy.gd")
const ROUNDS: int = 7


func _ready() -> void:
	Keel.set_thread_limit(1)
	var builder := KeelMapBuilder.new()
	builder.lengths_from_centers = true
	builder.add_source("res://map")
	for cost: int in [1, 2, 3]:
		builder.add_terrain(str(cost), cost)
	var map := builder.build()
	map.write_province_field(
		KeelMap.FIELD_TERRAIN, FileAccess.get_file_as_bytes("res://map/terrain.bin")
	)
	_compare("A path, beside AStar2D", Paths.new(map), 20)
	_compare("A step of 10,000 agents, beside GDScript", Crowd.new(), 100)
	_compare("A day's economy of 13,350 provinces, beside GDScript", Economy.new(map), 50)
	_time_calls(map)
	print("DONE")
	get_tree().quit()


## A workload's `run_keel` and `run_peer` each return the microseconds that one unit of work took.
func _compare(title: String, workload: Variant, goal: int) -> void:
	var keel: float = INF
	var peer: float = INF
	for round_number: int in ROUNDS:
		keel = minf(keel, workload.run_keel())
		peer = minf(peer, workload.run_peer())
		if not workload.agree():
			push_error("%s: the answers differ" % title)
	var verdict: String = "met" if peer / keel >= goal else "MISSED"
	var figures: Array = [title, keel, peer, peer / keel, goal, verdict]
	print("  %-54s %7.1f us, %7.1f us: %5.1f times (goal: at least %d)  %s" % figures)


func _time_calls(map: KeelMap) -> void:
	var table := map.province_table
	var best: Array[int] = [1 << 60, 1 << 60]
	for round_number: int in ROUNDS:
		var start := Time.get_ticks_usec()
		for province: int in range(1, 10001):
			map.get_province_owner(province)
		var middle := Time.get_ticks_usec()
		for province: int in range(1, 10001):
			table.get_float(province, &"people")
		best = [mini(best[0], middle - start), mini(best[1], Time.get_ticks_usec() - middle)]
	print("  %-54s %7.0f ns" % ["KeelMap.get_province_owner", best[0] / 10.0])
	print("  %-54s %7.0f ns" % ["KeelTable.get_float", best[1] / 10.0])

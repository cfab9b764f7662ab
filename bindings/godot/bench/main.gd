extends Node
## Times Keel beside what a GDScript game would use without it. Their answers must agree.
## Its arguments are the part to run, and the checkout's folder.

const Report := preload("res://report.gd")
const Paths := preload("res://paths.gd")
const Crowd := preload("res://crowd.gd")
const Economy := preload("res://economy.gd")
const Provinces := preload("res://rules/provinces.gd")
const Richest := preload("res://rules/richest.gd")
const Modifiers := preload("res://rules/modifiers.gd")
const Agents := preload("res://rules/agents.gd")
const Movers := preload("res://rules/movers.gd")
const ColonyRace := preload("res://colony/race.gd")
const ROUNDS: int = 7


func _ready() -> void:
	Keel.set_thread_limit(1)
	match OS.get_cmdline_user_args()[0]:
		"godot":
			_time_parts()
		"rules":
			_time_rules()
		"movers":
			_time_movers()
		"games":
			add_child(ColonyRace.new())
	print("DONE")
	get_tree().quit()


func _time_parts() -> void:
	var builder := KeelMapBuilder.new()
	builder.lengths_from_centers = true
	builder.add_source("res://map")
	for cost: int in [1, 2, 3]:
		builder.add_terrain(str(cost), cost)
	var map := builder.build()
	map.write_province_field(
		KeelMap.FIELD_TERRAIN, FileAccess.get_file_as_bytes("res://map/terrain.bin")
	)
	var paths := Paths.new(map)
	paths.choose_goals(0)
	_compare("A path to anywhere, beside AStar2D", paths, 20)
	paths.choose_goals(2)
	_compare("  within two provinces", paths, 0)
	_compare("10,000 agents get their signals and step, beside GDScript", Crowd.new(false), 25)
	_compare("  when the script works out one of the signals", Crowd.new(true), 0)
	_compare("A day's economy of 13,350 provinces, beside GDScript", Economy.new(map), 50)
	_time_calls(map)


func _time_rules() -> void:
	_compare_world("An economy of 13,350 provinces", Provinces.new("economy"), 40)
	_compare_world("An economy of 1,000,000 provinces", Provinces.new("economy", 1000000), 40)
	_compare_world("A rule that 1% of the rows pass", Provinces.new("rare"), 40)
	_compare_world("A rule that goes row by row", Provinces.new("in_turn"), 5)
	_compare_world("The ten richest, beside a search and sort_custom", Richest.new(false), 100)
	_compare_world("  beside sort_custom of a list kept for each country", Richest.new(true), 0)
	_compare_world("A day of 100,000 modifiers, with every stat read", Modifiers.new(), 20)
	_compare_world("10,000 agents work out a distance and step", Agents.new(), 40)
	_time_movers()


func _time_movers() -> void:
	_compare_world("100,000 movers, a step and a MultiMesh", Movers.new(), 50)


func _compare_world(title: String, workload: KeelRuntime, goal: int) -> void:
	add_child(workload)
	_compare(title, workload, goal)
	workload.free()


## A workload's `run_keel` and `run_peer` each return the microseconds that one unit of work took.
func _compare(title: String, workload: Variant, goal: int) -> void:
	var keel: float = INF
	var peer: float = INF
	for round_number: int in ROUNDS:
		keel = minf(keel, workload.run_keel())
		peer = minf(peer, workload.run_peer())
		if not workload.agree():
			push_error("%s: the answers differ" % title)
	Report.race(title, keel, peer, goal)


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
	print("  %-58s %8.0f ns" % ["KeelMap.get_province_owner", best[0] / 10.0])
	print("  %-58s %8.0f ns" % ["KeelTable.get_float", best[1] / 10.0])

extends KeelRuntime
## A world of the rules in bench/src/bin/rules, with default options, so every tick is hashed.
## A workload copies the world's first state in `_ready`, and plays it by hand in `_peer_tick`.

## The ticks of one timed round.
var ticks: int = 10


func run_keel() -> float:
	return _time(_keel_tick)


func run_peer() -> float:
	return _time(_peer_tick)


func _keel_tick() -> void:
	world.advance()


func _peer_tick() -> void:
	push_error("The workload has no peer")


func _time(work: Callable) -> float:
	var began := Time.get_ticks_usec()
	for tick: int in ticks:
		work.call()
	return float(Time.get_ticks_usec() - began) / ticks


func _read(file: String) -> String:
	var checkout := OS.get_cmdline_user_args()[1]
	return FileAccess.get_file_as_string(checkout.path_join("bench/src/bin/rules/" + file))


func _build(rules: String, data: String = "{}") -> void:
	var pipeline := KeelPipeline.new()
	pipeline.add_file("game", "game.rules", rules.to_utf8_buffer())
	pipeline.add_file("game", "data.json", data.to_utf8_buffer())
	knowledge = pipeline.build()
	auto_process = false
	world_seed = 1


## Whether a column of fixed point holds these floats, to one part in a million.
func _is_close(table: StringName, column: StringName, floats: PackedFloat64Array) -> bool:
	var values := world.read_floats(table, column)
	for row: int in floats.size():
		if absf(values[row] - floats[row]) > 1e-6 * (1.0 + absf(floats[row])):
			return false
	return values.size() == floats.size() and not floats.is_empty()

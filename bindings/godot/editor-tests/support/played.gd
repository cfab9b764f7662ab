extends Node
## The game that the probe plays from the editor. It stops at tick 3, and quits at tick 5.

const PLACE := "RES://SCRATCH/PLAYED"


func _ready() -> void:
	var runtime := KeelRuntime.new()
	# Computed, since an export would take a plain path as declared and warn that it is left out.
	runtime.sources = [PLACE.to_lower()]
	runtime.paused = true
	runtime.tick_ended.connect(_on_tick_ended)
	add_child(runtime)


func _on_tick_ended(_world: KeelWorld, tick: int, _hash: int) -> void:
	if tick == 3:
		breakpoint
	elif tick == 5:
		get_tree().quit()

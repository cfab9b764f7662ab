extends KeelRuntime
## All the script that the colony needs beside its rules and data.

var multimesh := MultiMesh.new()


func _init(folder: String, creatures: int) -> void:
	var pipeline := KeelPipeline.new()
	pipeline.add_source(folder)
	pipeline.add_data("Size", {"Colony": {"Founders": creatures}})
	knowledge = pipeline.build()
	auto_process = false


func tick() -> void:
	world.advance()


func draw() -> void:
	world.fill_multimesh(multimesh, &"folk", {"scale": 8})

extends SceneTree
## Stores what only the engine can write: a binary scene, and data that is baked by hand.


func _initialize() -> void:
	var runtime := KeelRuntime.new()
	runtime.name = "Runtime"
	runtime.sources = ["res://d/binary_scene"]
	var scene := PackedScene.new()
	scene.pack(runtime)
	runtime.free()
	ResourceSaver.save(scene, "res://extras/binary.scn")
	printerr("EXPECT: an exported game would lack it")
	KeelKnowledge.load("res://d/baked").save_baked("res://by_hand.keel")
	print("DONE")
	quit()

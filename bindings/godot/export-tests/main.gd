extends Node
## Gives Keel paths in every way that an export follows, and mentions others that must not ship.

const Settings := preload("config.gd")


func _ready() -> void:
	var runtime := KeelRuntime.new()
	runtime.sources = ["res://d/property"]  # runtime.sources = ["res://d/trailing_comment"]
	# KeelKnowledge.load("res://d/comment")
	add_child(runtime)
	print('KeelKnowledge.load("res://d/quoted")', "res://d/printed")
	KeelKnowledge.load([Paths.GLOBAL, Settings.PRELOADED, Paths.NAMED.game, Paths.of_campaign()])
	KeelKnowledge.load(Config.folders)
	KeelKnowledge.load.call("d/relative/")
	KeelKnowledge.load("res://generated/data.keel")
	_build("res://d/argument", "res://d/other_argument")
	KeelKnowledge.load("res://d/excluded")
	KeelKnowledge.load("res://d/" + "detupmoc".reverse())
	KeelKnowledge.load("res://loose/" + "nosj_yb".reverse())
	print("DONE")
	get_tree().quit()


func _build(folder: String, _other: String) -> void:
	var pipeline := KeelPipeline.new()
	var folders := [folder]
	folders.append("res://d/appended")
	for part: String in ["looped"]:
		folders += ["res://d/%s" % part]
	for one: String in folders:
		pipeline.add_source(one)
	var grown := "res://d"
	grown += "/grown"
	pipeline.add_source(grown)
	pipeline.add_data("Read", FileAccess.get_file_as_string("res://d/content/beings.json"))
	pipeline.add_loader("names", func(_path: String, _bytes: PackedByteArray) -> Array: return [])
	pipeline.build()


## Never called: the sheet there is made for Godot's importer.
func load_later() -> void:
	KeelKnowledge.load("res://loose/partly")

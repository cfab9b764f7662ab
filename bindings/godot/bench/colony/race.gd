extends Node
## Plays the colony with Keel and without. Every frame counts, from the first on.

const Report := preload("res://report.gd")
const WithKeel := preload("with_keel.gd")
const Plain := preload("plain.gd")
## Five nights, so that the first illnesses begin and end.
const TICKS: int = 1300
## The two take turns of this many frames, so that noise hits both alike.
const TURN: int = 50

var checkout := OS.get_cmdline_user_args()[1]
var data := checkout.path_join("examples/colony/data")


func _ready() -> void:
	_race(3000)
	_race(30000)
	var scripts := checkout.path_join("bindings/godot/bench/colony")
	var keel := _code(scripts.path_join("with_keel.gd"))
	for file: String in DirAccess.get_files_at(data):
		keel += _code(data.path_join(file))
	var plain := _code(scripts.path_join("plain.gd"))
	var title := "%d lines of rules, data and script, over %d" % [keel.size(), plain.size()]
	Report.at_most(title, float(keel.size()) / plain.size(), 0.5)
	print("    with %d and %d characters" % ["".join(keel).length(), "".join(plain).length()])


func _race(creatures: int) -> void:
	var keel := WithKeel.new(data, creatures)
	add_child(keel)
	var plain := Plain.new(creatures)
	var keel_time := Vector2.ZERO
	var plain_time := Vector2.ZERO
	for turn: int in TICKS / TURN:
		keel_time += _play_turn(keel) / TICKS
		plain_time += _play_turn(plain) / TICKS
	var frame := keel_time.x + keel_time.y
	Report.race("A frame of the colony of %d" % creatures, frame, plain_time.x + plain_time.y, 10)
	Report.race("  its tick", keel_time.x, plain_time.x, 0)
	Report.race("  its MultiMesh", keel_time.y, plain_time.y, 0)
	var meals: int = keel.world.query("meals")
	print("    with %d and %d meals" % [meals, plain.meals])
	if absi(meals - plain.meals) * 10 > plain.meals or meals == 0:
		push_error("The two colonies did not do the same work")
	keel.free()


## Gives the microseconds of all the ticks, and of all the drawing.
func _play_turn(colony: Variant) -> Vector2:
	var spent := Vector2.ZERO
	for frame: int in TURN:
		var began := Time.get_ticks_usec()
		colony.tick()
		var ticked := Time.get_ticks_usec()
		colony.draw()
		spent += Vector2(ticked - began, Time.get_ticks_usec() - ticked)
	return spent


## The lines of a file that are neither blank nor a comment.
func _code(path: String) -> PackedStringArray:
	var lines := PackedStringArray()
	for line: String in FileAccess.get_file_as_string(path).split("\n"):
		var code := line.strip_edges()
		if not (code.is_empty() or code.begins_with("#") or code.begins_with("//")):
			lines.append(code)
	return lines

extends Node
## Opens the game, or with `-- NAME` runs checks/NAME.gd. An exported game has no other way in.


func _ready() -> void:
	var arguments := OS.get_cmdline_user_args()
	if arguments.is_empty():
		add_child((load("res://game.tscn") as PackedScene).instantiate())
		return
	var path := "res://checks/%s.gd" % arguments[0]
	if not ResourceLoader.exists(path):
		printerr("There is no check %s." % path)
		get_tree().quit(2)
		return
	var check: Node = (load(path) as GDScript).new()
	check.name = "Check"
	add_child(check)

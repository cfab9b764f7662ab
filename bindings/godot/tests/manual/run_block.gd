extends SceneTree
## Compiles one script of the manual and, if it is a node's, runs it for two seconds.


func _initialize() -> void:
	var script: GDScript = load(OS.get_cmdline_user_args()[0])
	if script != null and script.can_instantiate():
		if ClassDB.is_parent_class(script.get_instance_base_type(), &"Node"):
			root.add_child(script.new())
			await create_timer(2.0).timeout
		print("DONE")
	quit()

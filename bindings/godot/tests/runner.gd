extends Node
## Runs every `test_` method of the scripts in cases/, each on a new instance.

const CASES: String = "res://cases/"


func _ready() -> void:
	await get_tree().process_frame
	var filter: String = "".join(OS.get_cmdline_user_args())
	var tests: int = 0
	for file: String in DirAccess.get_files_at(CASES):
		var name_in_editor: String = file.trim_suffix(".remap")
		if name_in_editor.ends_with(".gd") and (filter.is_empty() or filter in file):
			tests += await _run_file(load(CASES + name_in_editor))
	if tests > 0:
		print("PASSED %d tests, %d checks" % [tests, Case.checks])
	get_tree().quit()


func _run_file(script: GDScript) -> int:
	var tests: int = 0
	for method: Dictionary in script.get_script_method_list():
		if method.name.begins_with("test_"):
			var case: Case = script.new()
			var checks_before: int = Case.checks
			add_child(case)
			await case.call(method.name)
			if Case.checks == checks_before:
				push_error("%s checks nothing" % method.name)
			case.queue_free()
			await get_tree().process_frame
			tests += 1
	return tests

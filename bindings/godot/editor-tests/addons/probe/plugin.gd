@tool
extends EditorPlugin
## Tests the parts of Keel's tools that need the editor, when it is started with `-- probe`.

const Barracks := preload("barracks.gd")
const BeingPicker := preload("res://addons/keel/editor/data/being_picker.gd")
const KeelPlugin := preload("res://addons/keel/editor/plugin.gd")
const Nodes := preload("nodes.gd")
const Playing := preload("playing.gd")
const Workspace := preload("res://addons/keel/editor/workspace.gd")

const RULES := "res://support/shown.rules"


func _ready() -> void:
	if "probe" not in OS.get_cmdline_user_args():
		return
	var case := Case.new()
	add_child(case)
	await case.frames(2)
	while EditorInterface.get_resource_filesystem().is_scanning():
		await case.frames(1)
	await _test_picker(case)
	await _test_main_screen(case)
	await _test_rule_files(case)
	var playing := Playing.new()
	add_child(playing)
	await playing.test_the_tab_follows_a_game(_find(get_tree().root, KeelPlugin)[0])
	var nodes := Nodes.new()
	add_child(nodes)
	await nodes.test_the_scene_dock_warns_and_has_icons()
	nodes.test_every_icon_loads_and_has_a_class()
	await nodes.test_the_help_describes_every_member()
	print("PASSED %d checks" % Case.checks)
	get_tree().quit()


func _find(root: Node, script: Script) -> Array[Node]:
	return root.find_children("*", "", true, false).filter(
		func(it: Node) -> bool: return it.get_script() == script
	)


func _offered(picker: BeingPicker) -> Array:
	picker.button.pressed.emit()
	return range(picker.beings.list.item_count).map(picker.beings.list.get_item_text)


func _test_picker(case: Case) -> void:
	var barracks := Barracks.new()
	EditorInterface.inspect_object(barracks)
	await case.frames(2)
	var pickers := _find(EditorInterface.get_inspector(), BeingPicker)
	case.equal(pickers.size(), 1)
	var picker: BeingPicker = pickers[0]
	case.equal(picker.field.tooltip_text, "The data has no being `Dragons`.")
	case.equal(_offered(picker), ["Archers", "Knights", "Spearmen"])
	picker.beings.list.item_selected.emit(1)
	await case.frames(2)
	case.equal([barracks.unit, picker.field.tooltip_text], [&"Knights", ""])
	var node := KeelStateMachine.new()
	EditorInterface.inspect_object(node)
	await case.frames(2)
	picker = _find(EditorInterface.get_inspector(), BeingPicker)[0]
	case.equal(_offered(picker), ["ArmyAI"])
	picker.popup.hide()
	EditorInterface.inspect_object(null)
	await case.frames(2)
	node.free()


func _test_main_screen(case: Case) -> void:
	EditorInterface.set_main_screen_editor("Keel")
	var workspace: Workspace = _find(EditorInterface.get_editor_main_screen(), Workspace)[0]
	workspace.tabs.current_tab = 1
	await case.frames(3)
	case.equal([workspace.visible, workspace.machines.preview.state], [true, "Rest"])
	workspace.machines.add_button.pressed.emit()
	case.equal(workspace.machines.get_unsaved_paths(), ["res://data/army.json"])
	EditorInterface.save_all_scenes()
	case.check(
		"State1" in FileAccess.get_file_as_string("res://data/army.json"), "saved with the scenes"
	)
	workspace.machines.undo_button.pressed.emit()
	workspace.machines.save()
	await case.frames(3)


func _test_rule_files(case: Case) -> void:
	var files := EditorInterface.get_resource_filesystem()
	while files.is_scanning():
		await case.frames(1)
	case.equal(files.get_file_type(RULES), "TextFile")
	EditorInterface.select_file(RULES)
	await case.frames(2)
	for tree: Tree in EditorInterface.get_file_system_dock().find_children(
		"*", "Tree", true, false
	):
		if tree.get_selected() and is_same(tree.get_selected().get_metadata(0), RULES):
			tree.item_activated.emit()
	await case.frames(2)
	var code: CodeEdit = EditorInterface.get_script_editor().get_current_editor().get_base_editor()
	var colors := code.syntax_highlighter.get_line_syntax_highlighting(0)
	var settings := EditorInterface.get_editor_settings()
	case.equal(code.get_line(0), 'global { day: text = "# {1}" }  # A note')
	for part: Array in [[0, "keyword"], [14, "base_type"], [21, "string"], [32, "comment"]]:
		var wanted: Color = settings.get_setting(
			"text_editor/theme/highlighting/%s_color" % part[1]
		)
		case.equal(colors[part[0]].color, wanted)
	case.write_file(
		"res://data/broken.rules", "global { gold: int }\nrule R every day { gould += 1 }"
	)
	var workspace: Workspace = _find(EditorInterface.get_editor_main_screen(), Workspace)[0]
	workspace.watcher.poll()
	var problem := workspace.problems.get_item_text(0)
	case.check(problem.begins_with("broken.rules:2") and "`gold`" in problem, problem)
	workspace.problems.item_selected.emit(0)
	case.check(
		not workspace.source_view.code.syntax_highlighter.get_line_syntax_highlighting(1).is_empty()
	)
	DirAccess.remove_absolute("res://data/broken.rules")

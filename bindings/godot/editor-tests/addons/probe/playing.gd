@tool
extends Case
## Plays a game from the editor, and works the debugger's tab.

const KeelPlugin := preload("res://addons/keel/editor/plugin.gd")
const Tab := preload("res://addons/keel/editor/debugger/tab.gd")

const FILE := "res://scratch/played/game.rules"
const RULES := "global { gold: int }\nrule Earn every tick { gold += 1 }\n"


func test_the_tab_follows_a_game(plugin: KeelPlugin) -> void:
	var tab: Tab = plugin.debugger.tabs[0]
	var workspace := plugin.workspace
	write_file(FILE, RULES)
	EditorInterface.play_custom_scene("res://support/played.tscn")
	await _until(tab, func() -> bool: return _gold(tab) == "0")
	tab.clock.step_button.pressed.emit()
	await _until(tab, func() -> bool: return _gold(tab) == "1")

	tab.place_chosen.emit(FILE, 2)
	equal([workspace.rules.code.is_visible_in_tree(), workspace.rules.code.path], [true, FILE])
	workspace.rules.code.text = RULES.replace("int", "int; tin: int").replace("1", "20")
	workspace.rules.save_button.pressed.emit()
	await _until(tab, func() -> bool: return tab.tables.grid.tree.columns == 3)

	tab.clock.stride.value = 2
	tab.clock.step_button.pressed.emit()
	await _until(tab, func() -> bool: return "breakpoint" in tab.notice.text and _gold(tab) == "41")
	plugin.debugger.get_session(0).send_message("continue", [])
	await _until(tab, func() -> bool: return not tab.clock.step_button.disabled)
	tab.clock.step_button.pressed.emit()
	await _until(tab, func() -> bool: return "has ended" in tab.notice.text)


func _gold(tab: Tab) -> String:
	var rows := tab.tables.grid.tree.get_root()
	return rows.get_first_child().get_text(1) if rows and rows.get_child_count() else ""


## Keeps the tab in view meanwhile, since the editor turns to others as a game starts and stops.
func _until(tab: Tab, is_done: Callable) -> void:
	var deadline := Time.get_ticks_msec() + 60_000
	while not is_done.call() and Time.get_ticks_msec() < deadline:
		var control: Control = tab
		while control != null:
			control.show()
			control = control.get_parent_control()
		await frames(1)
	check(is_done.call(), "waiting, with the tab at `%s` and `%s`," % [_gold(tab), tab.notice.text])

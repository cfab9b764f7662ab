extends ScreenCase

const MachineEditor := preload("res://addons/keel/editor/machine/machine_editor.gd")

const GUARD := """// A guard.
{
	"Torch": {"$Item": {"Weight": 1.50}}, /* Not a machine. */
	"Guard": {
		"$Brain": {
			"StateGroup": {
				"defaultState": "Idle",
				"states": {
					"Idle": {
						"transitions": [
							// Wakes easily.
							{"targetState": "Alert", "conditions": {
								"all": [{"signal": "Noise", "op": ">", "value": 0.10}]}},
						]
					},
					"Alert": {"transitions": [{"targetState": "Idle", "after": 3}]}
				}
			}
		}
	}
}
"""

var editor: MachineEditor:
	get:
		return workspace.machines


func title_of(state: String) -> Vector2:
	var node: GraphNode = editor.graph.nodes[state]
	return node.get_global_transform() * Vector2(node.size.x / 2, 10)


## By default the port that makes a new transition.
func port_of(state: String, index: int = -1) -> Vector2:
	var node: GraphNode = editor.graph.nodes[state]
	return (
		node.get_global_transform()
		* node.get_output_port_position(posmod(index, node.get_output_port_count()))
	)


func empty_spot() -> Vector2:
	return editor.graph.global_position + editor.graph.size * Vector2(0.15, 0.8)


func select(state: String) -> void:
	await drag(title_of(state), title_of(state))


func targets_of(source: String) -> Array:
	return editor.file.get_transitions(source).map(
		func(it: Dictionary) -> String: return it["target"]
	)


## The states that an agent of the saved file goes through, with a step for each set of signals.
func play(steps: Array[Dictionary]) -> Array:
	var crowd := KeelPopulation.create(
		KeelMachine.from_knowledge(KeelKnowledge.load([path_of("")]), "Guard")
	)
	var agent := crowd.spawn()[0]
	var states := []
	for signals in steps:
		for signal_name: String in signals:
			crowd.table.set_float(agent, signal_name, signals[signal_name])
		crowd.step()
		states.append(String(crowd.get_state_name(agent)))
	return states


func add_chase_and_flight() -> void:
	await click(editor.add_button)
	await type(editor.state_form.name_field, "Chase")
	await choose(editor.state_form.parent_choice, "Alert")
	await select("Alert")
	await choose(editor.state_form.initial_choice, "Chase")
	await drag(port_of("Chase"), empty_spot())
	var form := editor.transition_form
	await click(form.add_buttons["all"])
	var condition: Node = form.lists["all"].get_child(0)
	await type(condition.get_node("signal"), "Health")
	await choose(condition.get_node("op"), "<")
	await type(condition.get_node("value"), "0.3")
	await type(form.fields["priority"], "5")
	await select("State1")
	await type(editor.state_form.name_field, "Flee")
	await drag(port_of("Flee"), title_of("Idle"))
	await type(form.fields["after"], "2")
	await click(editor.graph.nodes["Idle"].rows[0])
	await type(form.lists["all"].get_child(0).get_node("value"), "0.5")


func test_an_edited_machine_behaves_as_edited_and_undoes_to_its_bytes() -> void:
	await open(1, {"guard.json": "\ufeff" + GUARD.replace("\n", "\r\n")})
	var path := path_of("guard.json")
	var original := FileAccess.get_file_as_bytes(path)
	await add_chase_and_flight()
	equal([editor.status.text, workspace.problems.item_count], ["", 0])
	equal(FileAccess.get_file_as_bytes(path), original)
	await click(editor.save_button)
	var edited := FileAccess.get_file_as_bytes(path)
	var steps: Array[Dictionary] = [
		{"Noise": 0.3, "Health": 1}, {"Noise": 0.6}, {"Health": 0.2}, {}, {}
	]
	equal(play(steps), ["Idle", "Chase", "Flee", "Flee", "Idle"])
	for kept: String in ["// A guard.\r\n", "1.50}}, /* Not a machine. */", "// Wakes easily.\r\n"]:
		check(kept in edited.get_string_from_utf8(), kept)
	var edits := editor.file.get_undo_count()
	for edit in edits:
		await click(editor.undo_button)
	await click(editor.save_button)
	equal(
		[FileAccess.get_file_as_bytes(path) == original, editor.undo_button.disabled], [true, true]
	)
	for edit in edits:
		await press_key(KEY_Z, true, true)
	await click(editor.save_button)
	equal(FileAccess.get_file_as_bytes(path), edited)
	await show_screen(1)
	equal([editor.graph.nodes.size(), editor.graph.frames.keys()], [5, ["Alert"]])
	equal(editor.graph.get_connection_list().size(), 4)


func test_gestures_add_nest_redirect_and_remove() -> void:
	await open(1, {"guard.json": GUARD})
	await drag(empty_spot(), empty_spot(), MOUSE_BUTTON_RIGHT)
	await choose(editor.state_form.parent_choice, "Alert")
	await drag(empty_spot(), empty_spot(), MOUSE_BUTTON_RIGHT)
	await drag(title_of("State2"), editor.graph.frames["Alert"].get_global_rect().get_center())
	equal(editor.file.get_states()[-1]["parent"], "Alert")
	editor.graph.arrange()
	await frames(4)
	await drag(port_of("Idle", 0), title_of("State2"))
	equal(targets_of("Idle"), ["State2"])
	await choose(editor.transition_form.source_choice, "Any state")
	equal([targets_of("Idle"), targets_of("")], [[], ["State2"]])
	await click(editor.graph.nodes["Alert"].rows[0])
	await select("Alert")
	check(editor.state_form.visible)
	await click(editor.graph.nodes["Alert"].rows[0])
	await press_key(KEY_DELETE)
	equal([targets_of("Alert"), "Alert" in editor.graph.nodes], [[], true])
	await select("State2")
	await press_key(KEY_DELETE)
	equal([targets_of(""), "State2" in editor.graph.nodes], [[], false])
	await press_key(KEY_Z, true)
	equal(targets_of(""), ["State2"])


func test_a_refused_edit_says_why_and_changes_nothing() -> void:
	await open(1, {"guard.json": GUARD})
	await select("Idle")
	await type(editor.state_form.name_field, "alert")
	check("already" in editor.status.text and editor.state_form.name_field.text == "Idle")
	await click(editor.graph.nodes["Idle"].rows[0])
	await type(editor.transition_form.fields["priority"], "high")
	check("must be a number" in editor.status.text, editor.status.text)
	equal([editor.file.get_text(), editor.transition_form.fields["priority"].text], [GUARD, "0"])


func test_sliders_make_the_machine_decide() -> void:
	await open(1, {"guard.json": GUARD})
	var preview := editor.preview
	await click(preview.step_button)
	check(
		(
			"does not pass" in preview.reasons.get_parsed_text()
			and editor.graph.nodes["Idle"].is_active()
		)
	)
	await click(preview.sliders["Noise"])
	check("taken" in preview.reasons.get_parsed_text())
	await click(preview.run_button)
	await get_tree().create_timer(0.3).timeout
	equal(
		[editor.graph.nodes["Idle"].is_active(), editor.graph.nodes["Alert"].is_active()],
		[false, true]
	)
	await click(preview.run_button)
	await click(editor.graph.nodes["Alert"].rows[0])
	await type(editor.transition_form.fields["after"], "")
	await type(editor.transition_form.fields["event"], "Calm")
	equal(preview.state, "Alert")
	await click(preview.event_buttons["Calm"])
	equal(preview.state, "Idle")


func test_a_formula_is_edited_and_tried_and_own_keys_stay() -> void:
	var own := '"Clip": {"Name": "doze", "Speed": 1.50}, '
	await open(1, {"guard.json": GUARD.replace('"Alert": {', '"Alert": {' + own)})
	var formula := 'name == "[b]Bob" and hunger > kind.Limit'
	await click(editor.graph.nodes["Idle"].rows[0])
	await click(editor.transition_form.lists["all"].get_child(0).get_node("remove"))
	await type(editor.transition_form.fields["when"], formula)
	equal([editor.file.get_transitions("Idle")[0]["when"], editor.status.text], [formula, ""])
	equal(editor.graph.nodes["Idle"].rows[0].tooltip_text, "To Alert: when " + formula)
	var preview := editor.preview
	check("when %s: false" % formula in preview.reasons.get_parsed_text())
	await click(preview.formula_checks[formula])
	await click(preview.step_button)
	equal(preview.state, "Alert")
	await select("Alert")
	await type(editor.state_form.name_field, "Awake")
	check('"Awake": {' + own in editor.file.get_text())
	equal(workspace.problems.item_count, 0)


func test_a_change_on_disk_is_followed_and_never_lost() -> void:
	await open(1, {"guard.json": GUARD})
	write_file(path_of("guard.json"), GUARD.replace("Alert", "Awake"))
	workspace.poll()
	await frames(2)
	check("Awake" in editor.graph.nodes)
	await click(editor.add_button)
	write_file(path_of("guard.json"), GUARD)
	await click(editor.save_button)
	check("changed on disk" in editor.status.text)
	equal(FileAccess.get_file_as_string(path_of("guard.json")), GUARD)
	await click(editor.reload_button)
	equal(editor.file.get_text(), GUARD)
	await click(editor.undo_button)
	check("State1" in editor.graph.nodes)


func test_positions_are_kept_outside_the_data() -> void:
	await open(1, {"guard.json": GUARD})
	await drag(title_of("Alert"), title_of("Alert") + Vector2(40, 200))
	var moved: Vector2 = editor.graph.nodes["Alert"].position_offset
	await show_screen(1)
	check(moved.y >= 200 and moved.is_equal_approx(editor.graph.nodes["Alert"].position_offset))
	equal(FileAccess.get_file_as_string(path_of("guard.json")), GUARD)


func test_a_new_machine_gets_a_new_file() -> void:
	await open(1, {"item.json": '{"Torch": {"$Item": {}}}'})
	check(editor.add_button.disabled)
	editor.new_dialog.being.text = "Guard"
	editor.new_dialog.path.text = path_of("new.json")
	editor.new_dialog.confirmed.emit()
	await frames(4)
	await drag(port_of("Idle"), empty_spot())
	await click(editor.save_button)
	equal(play([{}]), ["State1"])


func test_an_heir_adds_to_what_it_inherits() -> void:
	var heir := '{"Captain": {"$inherits": "Guard", "StateGroup": {"states": {"Salute": {}}}}}'
	await open(1, {"guard.json": GUARD, "heir.json": heir})
	await choose(editor.machine_choice, "Captain  (heir.json)")
	await frames(3)
	await drag(port_of("Idle"), title_of("Salute"))
	check("$append" in editor.file.get_text())
	refused(editor.file.remove_state.bind("Idle"), ERR_UNAVAILABLE, "change it there")
	refused(editor.file.add_transition.bind("", {"taget": "Idle"}), ERR_INVALID_PARAMETER, "target")
	refused(editor.file.remove_transition.bind("Idle", 1), ERR_DOES_NOT_EXIST, "index 1")


func test_a_broken_machine_is_drawn_with_its_problems() -> void:
	var states := '{"A":{"parent":"B", "transitions":[{"targetState":"Gone"}]}, "B":{"parent":"A"}}'
	await open(
		1,
		{
			"odd.json":
			'{"Odd": {"$Brain": {"StateGroup": {"defaultState": "A", "states": %s}}}}' % states
		}
	)
	equal([editor.graph.nodes.size(), editor.preview.step_button.disabled], [3, true])
	check(workspace.problems.item_count > 0)

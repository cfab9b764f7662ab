extends ScreenCase

const RULES := "global { gold: int }\nrule Earn every day { gold += 1 }\n"


func retype(from: String, to: String) -> void:
	var code := workspace.rules.code
	code.text = code.text.replace(from, to)
	code.text_changed.emit()
	await get_tree().create_timer(Workspace.RulesEditor.TYPING_SECONDS + 0.1).timeout


func test_faults_show_as_rules_are_typed() -> void:
	await open(0, {"a.rules": "# Empty", "b.rules": RULES, ".gdignore": ""})
	workspace.show_place(path_of("b.rules"), 2)
	workspace.source_view.open_requested.connect(workspace.open_rules)
	await frames(3)
	await click(workspace.source_view.get_child(0).get_child(1))
	var code := workspace.rules.code
	equal([code.path, code.get_caret_line(), code.has_focus()], [path_of("b.rules"), 1, true])
	await retype("gold +=", "gould +=")
	check("b.rules:2" in workspace.problems.get_item_text(0), workspace.problems.get_item_text(0))
	equal(
		[code.get_line_background_color(0).a, code.get_line_background_color(1).a > 0], [0.0, true]
	)
	await retype("gould += 1", "gold += 2")
	equal([workspace.problems.item_count, code.get_line_background_color(1).a], [0, 0.0])
	equal(workspace.rules.get_unsaved_paths(), [path_of("b.rules")])
	await press_key(KEY_S, true)
	equal(FileAccess.get_file_as_string(path_of("b.rules")), RULES.replace("1", "2"))


func test_saving_keeps_the_encoding_and_the_line_ends() -> void:
	var saved := "# Caf?\r\nglobal { gold: int = 1 }\r\n".to_ascii_buffer()
	saved[5] = 0xE9
	await open(2, {"keel.json": '{"$$encoding": "windows-1252"}'})
	var file := FileAccess.open(path_of("a.rules"), FileAccess.WRITE)
	file.store_buffer(saved)
	file.close()
	workspace.poll()
	await retype("1", "2")
	await click(workspace.rules.save_button)
	saved[saved.find("1".unicode_at(0))] += 1
	equal(FileAccess.get_file_as_bytes(path_of("a.rules")), saved)
	await retype("é", "語")
	await click(workspace.rules.save_button)
	check("encoding" in workspace.rules.status.text, workspace.rules.status.text)
	equal(FileAccess.get_file_as_bytes(path_of("a.rules")), saved)


func test_a_change_on_disk_is_followed_and_never_written_over() -> void:
	await open(2, {"a.rules": RULES})
	write_file(path_of("a.rules"), RULES.replace("1", "3"))
	workspace.poll()
	await retype("3", "4")
	write_file(path_of("a.rules"), RULES.replace("1", "5"))
	workspace.poll()
	await click(workspace.rules.save_button)
	check("changed on disk" in workspace.rules.status.text, workspace.rules.status.text)
	await click(workspace.rules.reload_button)
	equal(workspace.rules.code.text, RULES.replace("1", "5"))
	workspace.rules.code.undo()
	equal(workspace.rules.code.text, RULES.replace("1", "4"))

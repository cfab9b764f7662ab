extends ScreenCase

const CREATURES := """{
  "Goblin": { "$Creature": { "Health": { "Max": 10, "Regen": 1 }, "Foe": { "$ref": "Wolf" } } },
  "Chief": {
    "$inherits": "Goblin",
    "Health": { "Max": { "$mul": 3 } }
  },
  "Wolf": { "$Beast": { "Call": "howl" } }
}"""


func listed() -> Array:
	var list := workspace.browser.beings.list
	return range(list.item_count).map(list.get_item_text)


func row(path: String) -> TreeItem:
	var item := workspace.browser.values.get_root()
	for key in path.split("."):
		item = item.get_children().filter(func(it: TreeItem) -> bool: return it.get_text(0) == key)[0]
	return item


func marked_line() -> String:
	var code := workspace.source_view.code
	return code.get_line(code.get_caret_line()).strip_edges()


func test_search_goes_by_name_value_and_concept() -> void:
	await open(0, {"creatures.json": CREATURES})
	equal(listed(), ["Chief", "Goblin", "Wolf"])
	await type(workspace.browser.beings.search, "wolf")
	equal(listed(), ["Wolf", "Chief", "Goblin"])
	await type(workspace.browser.beings.search, "HOWL")
	equal(listed(), ["Wolf"])
	await type(workspace.browser.beings.search, "")
	await choose(workspace.browser.beings.concepts, "Creature")
	equal(listed(), ["Chief", "Goblin"])


func test_a_value_shows_where_it_came_from() -> void:
	await open(0, {"creatures.json": CREATURES})
	await type(workspace.browser.beings.search, "chief")
	equal(row("Health.Max").get_text(1), "30")
	check(row("Health.Regen").get_text(2).ends_with("creatures.json:2  (Goblin)"))
	row("Health.Max").select(0)
	var steps := workspace.browser.steps.get_root().get_children()
	equal([steps[0].get_text(1), steps[-1].get_text(1)], ["10", "30"])
	steps[-1].select(0)
	equal(marked_line(), '"Health": { "Max": { "$mul": 3 } }')
	row("Foe").select(0)
	workspace.browser.values.item_activated.emit()
	await frames(1)
	equal(row("Call").get_text(1), "howl")


func test_a_change_rebuilds_and_a_problem_leads_to_its_line() -> void:
	await open(0, {"creatures.json": CREATURES})
	await type(workspace.browser.beings.search, "chief")
	write_file(path_of("creatures.json"), CREATURES.replace('"$mul": 3', '"$mul": 4'))
	await get_tree().create_timer(Workspace.POLL_SECONDS + 0.1).timeout
	equal([row("Health.Max").get_text(1), workspace.problems.visible], ["40", false])
	write_file(path_of("more/imp.json"), '{\n"Imp": {\n"$inherits": "Gobln"}}')
	workspace.poll()
	await frames(2)
	check("imp.json:3" in workspace.problems.get_item_text(0), workspace.problems.get_item_text(0))
	var first := (
		workspace.problems.global_position + workspace.problems.get_item_rect(0).get_center()
	)
	await drag(first, first)
	equal([marked_line(), row("Health.Max").get_text(1)], ['"$inherits": "Gobln"}}', "40"])


func test_a_folder_is_added_and_generated() -> void:
	await open(0, {"creatures.json": CREATURES})
	_KeelProjectData.get_settings().save({"sources": []})
	workspace.poll()
	equal(workspace.browser.title.text, "No data yet")
	workspace.folder_dialog.dir_selected.emit(path_of(""))
	equal(listed().size(), 3)
	await click(workspace.generate_button)
	equal(KeelKnowledge.load(["res://generated/data.keel"]).get_int("Chief", "Health.Max"), 30)


func test_a_source_with_its_scheme_gets_advice() -> void:
	_KeelProjectData.get_settings().save({"sources": ["res://data"]})
	await show_screen(0)
	check("write `data`" in workspace.problems.get_item_text(0))

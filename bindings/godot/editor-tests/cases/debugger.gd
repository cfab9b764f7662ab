extends ScreenCase
## The debugger's tab, joined to its game's side with no socket between them.

const Observer := preload("res://addons/keel/editor/debugger/observer.gd")
const Tab := preload("res://addons/keel/editor/debugger/tab.gd")

const DATA := '{"Fair": {"$Effect": {"Modifiers": {"towns": {"tax": {"add": 5}}}}}}'
const RULES := """global { gold: int = 100; feast: $Effect; held: date }
table towns { name: text = "[b]{id}[/b]"; people: int = mod(id, 100); stat tax => people }
rule Begin at start { for n in range(0, 1200) { spawn(towns) }; apply @Fair to towns[2] }
rule Grow every tick for towns { people += 1 }
rule Earn every tick { gold += 1 }
rule Plunder every 10 ticks { gold = 0; feast = @Fair; held = now + 1 day }
"""

var tab := Tab.new()
var runtime: KeelRuntime
var requests := 0
var _observer := Observer.new()


func start() -> void:
	_folder = "user://debugged"
	write_file(path_of("game.rules"), RULES)
	write_file(path_of("data.json"), DATA)
	runtime = start_runtime([], {"sources": [path_of("")]})
	screen.size = Vector2i(1600, 500)
	add_child(screen)
	screen.add_child(tab)
	tab.size = screen.size
	tab.asked.connect(carry, CONNECT_DEFERRED)
	tab.begin_game()
	await settle()


## As bytes with no objects in them, which is how the engine sends them.
func carry(request: Dictionary) -> void:
	requests += 1
	var answer := _observer.answer(bytes_to_var(var_to_bytes(request)))
	tab.show_answer(bytes_to_var(var_to_bytes(answer)))


func settle() -> void:
	await frames(2)
	tab.ask()
	await frames(2)


func column(tree: Tree, index: int) -> Array:
	var items := tree.get_root().get_children()
	return items.map(func(item: TreeItem) -> String: return item.get_text(index))


func test_a_table_is_paged_filtered_and_sorted() -> void:
	await start()
	var grid := tab.tables.grid
	equal(column(tab.tables.list, 1), ["1", "1,200"])
	equal(column(grid.tree, 1).slice(0, 2), ["[b]1[/b]", "[b]2[/b]"])
	check(column(grid.tree, 0).size() in range(8, 20), "only the rows in view")
	grid.scroll.value = 5000
	await settle()
	equal(column(grid.tree, 0)[-1], "1200")
	await type(tab.tables.filter, "people > 97")
	equal(tab.tables.status.text, "24 of 1,200 rows")
	grid.tree.column_title_clicked.emit(2, MOUSE_BUTTON_LEFT)
	await settle()
	equal(column(grid.tree, 0).slice(0, 2), ["99", "199"])
	runtime.world.advance()
	await get_tree().create_timer(Tab.PATIENCE_SECONDS).timeout
	equal(tab.tables.status.text, "36 of 1,200 rows")
	await type(tab.tables.filter, "peeple > 1")
	check("did you mean `people`" in tab.tables.status.text, tab.tables.status.text)
	equal(column(grid.tree, 0), [])


func test_a_row_has_its_stats_broken_down() -> void:
	await start()
	tab.tables.grid.tree.get_root().get_child(1).select(3)
	await settle()
	var stat := tab.tables.row.tree.get_root().get_first_child()
	equal([tab.tables.row.title.text, stat.get_text(0), stat.get_text(1)], ["towns[2]", "tax", "7"])
	equal([stat.get_child(0).get_text(0), stat.get_child(1).get_text(0)], ["Base: 2", "Fair: +5"])
	runtime.world.execute("remove towns[2]")
	await settle()
	equal(tab.tables.row.title.text, "towns[2] is gone")


func test_formulas_are_shown_plotted_and_rewound() -> void:
	await start()
	tab.tabs.current_tab = 1
	for formula: String in ["gold", "@Fair", "gould"]:
		await type(tab.formulas.field, formula)
	tab.clock.stride.value = 12
	await click(tab.clock.step_button)
	equal(column(tab.formulas.list, 1).slice(0, 2), ["2", "Fair"])
	check("did you mean `gold`" in tab.formulas.status.text, tab.formulas.status.text)
	var values := tab.formulas.plot.get_values("gold")
	equal([values[0], values[1], values[-1], runtime.paused], [100.0, 101.0, 2.0, true])
	tab.clock.stride.value = 5
	await click(tab.clock.back_button)
	equal([runtime.world.clock.tick, tab.formulas.plot.get_values("gold")[-1]], [7, 107.0])
	await click(tab.clock.pause_button)
	equal(runtime.paused, false)


func test_why_names_the_rule_that_emptied_the_treasury() -> void:
	await start()
	runtime.world.advance(10)
	tab.tables.list.get_root().get_first_child().select(0)
	await settle()
	tab.tables.grid.tree.get_root().get_first_child().select(1)
	tab.tables.grid.tree.item_activated.emit()
	await settle()
	var last := tab.why.list.get_root().get_first_child()
	equal(range(5).map(last.get_text), ["10", "rule Plunder", "110", "0", "game.rules:6"])
	equal(tab.why.status.text, "11 writes from tick 0 to 10")
	var opened := []
	tab.place_chosen.connect(func(file: String, line: int) -> void: opened.assign([file, line]))
	last.select(0)
	tab.why.list.item_activated.emit()
	equal(opened, [path_of("game.rules"), 6])
	for pair: Array in [["feast", "Fair"], ["held", "1-1-2"]]:
		await type(tab.why.field, pair[0])
		equal(column(tab.why.list, 3), [pair[1]])
	await type(tab.why.field, "towns[1].tax")
	check("is a stat" in tab.why.status.text, tab.why.status.text)


func test_a_hidden_tab_costs_the_game_nothing() -> void:
	await start()
	tab.tabs.current_tab = 3
	await settle()
	runtime.world.advance(5)
	await settle()
	check("over 5 ticks" in tab.profile.status.text, tab.profile.status.text)
	equal(column(tab.profile.list, 4)[column(tab.profile.list, 0).find("Grow")], "6,000")
	tab.hide()
	await frames(2)
	requests = 0
	runtime.world.advance(5)
	await get_tree().create_timer(2 * Tab.PATIENCE_SECONDS).timeout
	equal([requests, runtime.world.get_history_start()], [0, -1])
	equal(runtime.tick_ended.get_connections(), [])
	equal(runtime.world.get_rule_profile()[1].nanoseconds, 0)


func test_a_history_that_is_pinned_or_the_games_own_is_kept() -> void:
	await start()
	await click(tab.clock.keep_button)
	tab.hide()
	await frames(2)
	runtime.world.advance(3)
	equal(runtime.world.get_history_start(), 0)
	tab.clock.keep_button.button_pressed = false
	runtime.world.keep_history(50)
	await settle()
	equal(runtime.world.get_history_start(), 0)


func test_worlds_come_and_go() -> void:
	await start()
	var other := runtime.create_world("Other")
	other.execute("remove towns[1]")
	start_runtime()
	await settle()
	equal(tab.worlds.item_count, 3)
	await choose(tab.worlds, "Other")
	equal(tab.tables.status.text, "1,199 rows")
	await choose(tab.worlds, tab.worlds.get_item_text(2))
	check("no rules" in tab.notice.text and not tab.tables.visible, tab.notice.text)
	await choose(tab.worlds, "Other")
	other.destroy()
	await settle()
	equal(tab.tables.status.text, "1,200 rows")
	get_tree().call_group(&"_keel_runtimes", &"free")
	await settle()
	equal(tab.notice.text, "The game has no world now.")


func test_a_stopped_game_is_read_and_left_as_it_is() -> void:
	await start()
	refused(runtime.world.query.bind("nonsense"), ERR_PARSE_ERROR, "nonsense")
	tab.set_stopped(true)
	tab.clock.step_button.pressed.emit()
	await type(tab.tables.filter, "id < 4")
	equal([tab.tables.status.text, tab.clock.step_button.disabled], ["3 of 1,200 rows", true])
	check("nonsense" in Keel.get_last_error_message(), "the game's last error")
	equal(runtime.world.clock.tick, 0)

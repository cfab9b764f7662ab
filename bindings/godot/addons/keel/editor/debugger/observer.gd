extends RefCounted
## The game's side of the debugger's tab: it reads one world, and steers its clock.
##
## A request says what the tab shows. It has `is_stopped`, and any of `world`, `keeps_history`,
## `commands`, `page`, `row`, `formulas`, `plotted` and `profile`. What it leaves out is turned off.

## How far back a rewind and a "why" reach.
const HISTORY_TICKS := 2400
## The game gets at least this many times as long as the tab takes of it.
const GAME_SHARE := 10
const MOST_COLUMNS := 100

var _world: KeelWorld
var _knowledge: KeelKnowledge
## Whether the tab has turned the history on, and not the game.
var _owns_history := false
## The ticks since the profile was cleared, or -1 while the rules are not timed.
var _timed_ticks := -1
var _plotted := PackedStringArray()
## By formula: ticks and values in turn, since the last answer.
var _samples := {}
var _next_sample_usec := 0
## By formula or filter: why it was refused. One that passes a limit is too slow to try each time.
var _refusals := {}


func answer(request: Dictionary) -> Dictionary:
	var began := Time.get_ticks_usec()
	var reply: Dictionary = Keel._call_unnoticed(_gather.bind(request))
	var is_routine: bool = request.get("commands", []).is_empty()
	reply.rest_seconds = (Time.get_ticks_usec() - began) * GAME_SHARE / 1e6 if is_routine else 0.0
	return reply


func _gather(request: Dictionary) -> Dictionary:
	var worlds := _find_worlds()
	var wanted: String = request.get("world", "")
	var title: String = wanted if wanted in worlds or worlds.is_empty() else worlds.keys()[0]
	_follow(worlds.get(title), request)
	var reply := {"worlds": PackedStringArray(worlds.keys()), "world": title}
	if _world == null:
		return reply
	for command: Array in request.get("commands", []):
		_obey(command, request.is_stopped, reply)
	if not _world.is_alive():
		return reply
	var clock := _world.clock
	reply.clock = {
		"tick": clock.tick,
		"date": str(clock.get_date()),
		"is_paused": clock.paused,
		"history_start": _world.get_history_start(),
	}
	reply.has_rules = _world.has_rules()
	if reply.has_rules:
		_read_rules(request, reply)
	return reply


## By a title that no other has.
func _find_worlds() -> Dictionary:
	var worlds := {}
	var runtimes := (Engine.get_main_loop() as SceneTree).get_nodes_in_group(&"_keel_runtimes")
	for runtime: KeelRuntime in runtimes:
		for world in runtime.get_worlds():
			var title := world.name
			if title in worlds:
				title += " (%s)" % runtime.get_path()
			worlds[title] = world
	return worlds


## Turns on what the request needs of a world, and turns off the rest.
func _follow(world: KeelWorld, request: Dictionary) -> void:
	if world != _world:
		if _world != null and _world.is_alive():
			_set_up({})
		_world = world
		_owns_history = false
		_timed_ticks = -1
		_samples = {}
	if world == null:
		return
	if world.knowledge != _knowledge:
		_knowledge = world.knowledge
		_refusals.clear()
		_timed_ticks = mini(_timed_ticks, 0)
		if _timed_ticks == 0:
			world.time_rules(true)
	_set_up(request)


func _set_up(request: Dictionary) -> void:
	var kept := _world._get_history_length()
	if request.get("keeps_history", false):
		if kept == 0:
			_owns_history = _world.keep_history(HISTORY_TICKS) == OK
	elif _owns_history:
		_owns_history = false
		_world.keep_history(0 if kept == HISTORY_TICKS else kept)
	if request.has("profile") != (_timed_ticks >= 0):
		_world.time_rules(request.has("profile"))
		_timed_ticks = 0 if request.has("profile") else -1
	_plotted = request.get("plotted", PackedStringArray())
	# Stepping through a script must not lead into this one.
	var listens: bool = not request.get("is_stopped") and (_plotted or _timed_ticks >= 0)
	var tick_ended := Signal(_world.get_runtime(), &"tick_ended")
	if listens and not tick_ended.is_connected(_on_tick_ended):
		tick_ended.connect(_on_tick_ended)
	elif not listens and tick_ended.is_connected(_on_tick_ended):
		tick_ended.disconnect(_on_tick_ended)


func _obey(command: Array, is_stopped: bool, reply: Dictionary) -> void:
	match command:
		["retry"]:
			_refusals.clear()
			return
		["clear_profile"]:
			_timed_ticks = mini(_timed_ticks, 0)
			_world.time_rules(_timed_ticks == 0)
		["why", var cell]:
			reply.why = _world._show_writes(cell)
			reply.why.merge({"cell": cell, "refusal": _get_cause()})
			return
		_ when is_stopped:
			reply.refusal = "The game is at a breakpoint. Continue it first."
			return
		["pause", var is_paused]:
			_world.clock.paused = is_paused
			return
		["step", var ticks]:
			_world.clock.paused = true
			_world.advance(ticks)
		["rewind", var tick]:
			if _world.rewind(tick) == OK:
				_world.clock.paused = true
				_samples = {}
				return
	if Keel.get_last_error() != OK:
		reply.refusal = Keel.get_last_error_message()


func _read_rules(request: Dictionary, reply: Dictionary) -> void:
	if request.has("page"):
		_read_tables(request, reply)
	reply.formulas = {}
	for formula: String in request.get("formulas", []):
		reply.formulas[formula] = _evaluate(formula)
	reply.samples = _samples
	_samples = {}
	if request.has("profile"):
		reply.profile = {"ticks": _timed_ticks, "rules": Array(_world.get_rule_profile())}


func _read_tables(request: Dictionary, reply: Dictionary) -> void:
	var tables := _world.list_tables()
	if tables.is_empty():
		reply.refusal = Keel.get_last_error_message()
		return
	var columns := {}
	for listed in tables:
		columns[listed.name] = listed.columns
		listed.erase("columns")
	reply.tables = Array(tables)
	var table: String = request.page.table
	if table not in columns:
		table = tables[mini(1, tables.size() - 1)].name
	reply.page = _read_page(table, columns[table].slice(0, MOST_COLUMNS), request.page)
	if request.has("row") and request.page.table == table:
		reply.row = _read_row(table, request.row, columns[table].duplicate(true))


func _read_page(table: String, columns: Array, wanted: Dictionary) -> Dictionary:
	var is_sorted := func(column: Dictionary) -> bool:
		return column.name == wanted.order.lstrip("-")
	var order: String = wanted.order if columns.any(is_sorted) else ""
	var read := _world.read_page.bind(table, wanted.filter, order, wanted.first, wanted.count)
	var page := _unless_refused([table, wanted.filter, order], read)
	page.merge({"columns": columns, "rows": [], "matches": 0})
	page.merge({"table": table, "asked_for": wanted.table, "order": order})
	for row: Dictionary in page.rows:
		row.cells = row.cells.slice(0, MOST_COLUMNS)
	return page


## Each column with its `value`, and the `lines` that break down a stat or explain a machine.
func _read_row(table: String, id: int, columns: Array) -> Dictionary:
	var cells: Variant = _world._read_row(table, id)
	if cells == null:
		columns.clear()
	for index in columns.size():
		var column: Dictionary = columns[index]
		var text := ""
		if column.kind == "stat":
			text = _world.explain_stat(table, id, column.name).get("text", "")
		elif column.kind == "machine":
			text = _world.explain_machine(table, id, column.name).get("text", "")
		column.value = cells[index]
		# The first line is the value again.
		column.lines = text.split("\n", false).slice(1, MOST_COLUMNS)
	return {"table": table, "id": id, "is_gone": cells == null, "columns": columns}


func _evaluate(formula: String) -> Dictionary:
	return _unless_refused(formula, _world._show_formula.bind(formula))


func _unless_refused(key: Variant, read: Callable) -> Dictionary:
	if key not in _refusals:
		var result: Dictionary = read.call()
		if not result.is_empty():
			return result
		_refusals[key] = _get_cause()
	return {"refusal": _refusals[key]}


## The last refusal without its place, which says little about a formula of one line.
func _get_cause() -> String:
	var message := Keel.get_last_error_message()
	var has_place := message.begins_with("formula:")
	return message.split("error: ", true, 1)[-1] if has_place else message


func _on_tick_ended(world: KeelWorld, tick: int, _hash: int) -> void:
	if world != _world:
		return
	if _timed_ticks >= 0:
		_timed_ticks += 1
	var began := Time.get_ticks_usec()
	if began >= _next_sample_usec:
		Keel._call_unnoticed(_sample.bind(tick))
		_next_sample_usec = began + (Time.get_ticks_usec() - began) * GAME_SHARE


func _sample(tick: int) -> void:
	for formula in _plotted:
		var number: Variant = _evaluate(formula).get("number")
		if number != null:
			_samples.get_or_add(formula, []).append_array([float(tick), float(number)])

@tool
extends VBoxContainer
## The debugger's Keel tab. It asks the game for what is in view, one request at a time.

signal asked(request: Dictionary)
signal place_chosen(file: String, line: int)

const ClockBar := preload("clock_bar.gd")
const FormulaPage := preload("formula_page.gd")
const ProfilePage := preload("profile_page.gd")
const TablePage := preload("table_page.gd")
const WhyPage := preload("why_page.gd")
const Widgets := preload("../widgets.gd")

const POLL_SECONDS := 0.2
## The engine drops messages when its queue is full, so an answer may never come.
const PATIENCE_SECONDS := 5.0
const NO_GAME := "Run a game that has a KeelRuntime, and its world shows here."

var worlds: OptionButton
var clock := ClockBar.new()
var tabs := TabBar.new()
var tables := TablePage.new()
var formulas := FormulaPage.new()
var why := WhyPage.new()
var profile := ProfilePage.new()
var notice := Label.new()
var _pages: Array[Control] = [tables, formulas, why, profile]
var _timer := Timer.new()
var _world := ""
var _commands: Array[Array] = []
var _has_game := false
var _has_rules := false
var _is_stopped := false
var _is_waiting := false
## Whether the view has changed since the request that is waiting.
var _is_stale := false
## Why the game refused the last command.
var _refusal := ""


func _init() -> void:
	name = "Keel"
	# Most text here is the game's own names.
	auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	var bar := Widgets.row(self)
	tabs.clip_tabs = false
	for title: String in ["Tables", "Formulas", "Why", "Profile"]:
		tabs.add_tab(title)
	tabs.tab_changed.connect(_show_page.unbind(1))
	tabs.tab_changed.connect(ask.unbind(1))
	bar.add_child(tabs)
	worlds = Widgets.choice(bar, _choose_world)
	worlds.size_flags_horizontal = SIZE_FILL
	worlds.custom_minimum_size.x = 130 * Widgets.scale
	worlds.tooltip_text = "The world to show"
	Widgets.fill(bar, clock)
	notice.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	notice.add_theme_color_override(&"font_color", Widgets.color("warning"))
	add_child(notice)
	for page in _pages:
		Widgets.fill(self, page)
	for part: Control in [clock, tables, formulas, why, profile]:
		part.connect(&"commanded", _command)
	for part: Control in [clock, tables, formulas]:
		part.connect(&"changed", ask)
	tables.why_asked.connect(_ask_why)
	why.place_chosen.connect(place_chosen.emit)
	profile.place_chosen.connect(place_chosen.emit)
	_timer.one_shot = true
	_timer.timeout.connect(_send)
	add_child(_timer)
	visibility_changed.connect(ask)
	clock.set_enabled(false)
	_tell(NO_GAME)
	_show_page()


func _exit_tree() -> void:
	if _has_game:
		asked.emit({"is_stopped": _is_stopped})


func begin_game() -> void:
	_has_game = true
	_refusal = ""
	formulas.plot.clear()
	why.clear()
	if is_visible_in_tree() or clock.keep_button.button_pressed:
		_send()


## What was last shown stays, to be read.
func end_game() -> void:
	_tell("The game has ended. This is the last that it showed." if _has_rules else NO_GAME)
	_has_game = false
	_is_stopped = false
	_is_waiting = false
	_commands.clear()
	_timer.stop()
	clock.set_enabled(false)


func set_stopped(is_stopped: bool) -> void:
	_is_stopped = is_stopped
	# A request that is waiting for the end of the frame gets no answer at a breakpoint.
	_is_waiting = false
	if _has_game and is_visible_in_tree():
		_timer.start(POLL_SECONDS)


## Asks as soon as the game has answered the last request.
func ask() -> void:
	if _is_waiting:
		_is_stale = true
	else:
		_send()


func show_answer(answer: Dictionary) -> void:
	_is_waiting = false
	_timer.stop()
	if not _has_game:
		return
	_show_world(answer)
	if _is_stale:
		_send()
	elif is_visible_in_tree() or (clock.keep_button.button_pressed and not answer.has("clock")):
		_timer.start(clampf(answer.rest_seconds, POLL_SECONDS, PATIENCE_SECONDS))


func _send() -> void:
	if not _has_game:
		return
	var request := {
		"is_stopped": _is_stopped,
		"world": _world,
		"keeps_history": is_visible_in_tree() or clock.keep_button.button_pressed,
		"commands": _commands,
	}
	if is_visible_in_tree():
		request.plotted = formulas.get_plotted()
		_pages[tabs.current_tab].call(&"add_to_request", request)
	_commands = []
	_is_stale = false
	_is_waiting = true
	_timer.start(PATIENCE_SECONDS)
	asked.emit(request)


func _show_world(answer: Dictionary) -> void:
	if answer.worlds != worlds.get_meta(&"titles", PackedStringArray()) or answer.world != _world:
		worlds.set_meta(&"titles", answer.worlds)
		Widgets.offer(worlds, answer.worlds, answer.world)
	if answer.world != _world and not _is_stale:
		_world = answer.world
		formulas.plot.clear()
	_refusal = answer.get("refusal", _refusal)
	_has_rules = answer.get("has_rules", false)
	_show_page()
	clock.set_enabled(answer.has("clock") and not _is_stopped)
	if not answer.has("clock"):
		_tell("The game has no world now.")
		return
	clock.show_clock(answer.clock)
	if not _has_rules:
		_tell(_refusal if _refusal else "This world has no rules, so only its clock shows.")
		return
	_tell("The game is at a breakpoint, perhaps within a tick." if _is_stopped else _refusal)
	if answer.world == _world:
		for page in _pages:
			page.call(&"show_answer", answer)


func _tell(text: String) -> void:
	notice.text = text
	notice.visible = not text.is_empty()


func _show_page() -> void:
	worlds.visible = worlds.item_count > 1
	for index in _pages.size():
		_pages[index].visible = _has_rules and index == tabs.current_tab


func _choose_world(title: String) -> void:
	_world = title
	_refusal = ""
	formulas.plot.clear()
	why.clear()
	ask()


func _command(command: Array) -> void:
	if not _has_game:
		return
	_refusal = ""
	# A drag of the slider asks for many ticks, of which only the last matters.
	if _commands and command[0] == "rewind" and _commands[-1][0] == "rewind":
		_commands.pop_back()
	_commands.append(command)
	ask()


func _ask_why(cell: String) -> void:
	tabs.current_tab = _pages.find(why)
	why.ask(cell)

class_name Menu
extends PanelContainer
## New games, mods, saves and multiplayer.

var _game: Game
var _mods: Array[CheckButton] = []
var _load: Button
var _host: Button
var _join: Button
var _leave: Button
var _address := LineEdit.new()
var _port := SpinBox.new()


func _init(game: Game) -> void:
	_game = game
	visible = false
	custom_minimum_size.x = 380
	var column := Look.add_box(self, true)
	Look.add_label(column, "Eight Crowns", &"Title").horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
	Look.add_button(column, "Resume", hide)
	_add_action(column, "Save", game.save_game)
	_load = _add_action(column, "Load", game.load_game)

	Look.add_label(column, "Mods for a new game", &"Faded")
	for mod in Mods.list():
		var toggle := CheckButton.new()
		toggle.text = mod
		toggle.focus_mode = FOCUS_NONE
		column.add_child(toggle)
		_mods.append(toggle)
	_add_action(column, "New game", _start)

	Look.add_label(column, "Multiplayer. To host for other machines, enter * here.", &"Faded")
	var place := Look.add_box(column, false)
	_address.text = "127.0.0.1"
	_address.size_flags_horizontal = SIZE_EXPAND_FILL
	_port.min_value = 1024
	_port.max_value = 65535
	_port.value = 21200
	place.add_child(_address)
	place.add_child(_port)
	_host = _add_action(
		column, "Host this game", _connect_by.bind(game.link.host_at, "Hosting at %s.")
	)
	_join = _add_action(column, "Join", _connect_by.bind(game.link.join_at, "Calling %s..."))
	_leave = _add_action(column, "Play on alone", game.link.leave)
	column.add_child(HSeparator.new())
	Look.add_button(column, "Quit", game.get_tree().quit)
	visibility_changed.connect(_refresh)


func _refresh() -> void:
	var state := _game.link.get_state()
	_load.disabled = state >= KeelMatch.STATE_JOINING or not FileAccess.file_exists(Game.SAVE)
	_host.visible = state == KeelMatch.STATE_ALONE
	_join.visible = _host.visible
	_leave.visible = not _host.visible
	for toggle in _mods:
		toggle.button_pressed = _game.campaign.mods.has(toggle.text)


func _add_action(column: Control, text: String, action: Callable) -> Button:
	var button := Look.add_button(column, text, action)
	button.pressed.connect(hide)
	return button


func _start() -> void:
	var chosen := PackedStringArray()
	for toggle in _mods:
		if toggle.button_pressed:
			chosen.append(toggle.text)
	_game.new_game(chosen)


func _connect_by(way: Callable, news: String) -> void:
	var place := "%s:%d" % [_address.text, _port.value]
	var error: Error = way.call(_address.text.strip_edges(), int(_port.value))
	if error == OK:
		_game.hud.tell(news % place)
	else:
		_game.hud.alert("Cannot use %s: %s." % [place, error_string(error)])

class_name TimeBar
extends PanelContainer
## The date, the pace, the map's mode and the way to the menu.

const DATE := "{day} {monthName}, year {year}"

var _game: Game
var _date: Label
var _pause: Button
var _speeds: Array[Button] = []
var _terrain: Button


func _init(game: Game) -> void:
	_game = game
	var row := Look.add_box(self, false)
	row.add_theme_constant_override(&"separation", 5)
	_date = Look.add_label(row, "", &"Title")
	_date.custom_minimum_size.x = 270
	_pause = _add_toggle(row, "Pause", "Space", game.toggle_pause)
	for speed in Game.SPEEDS:
		var key := str(_speeds.size() + 1)
		_speeds.append(
			_add_toggle(row, key, "%d days a second" % speed, game.link.set_pace.bind(speed, false))
		)
	row.add_child(VSeparator.new())
	_terrain = _add_toggle(
		row, "Terrain", "T", func() -> void: game.map_view.political = not _terrain.button_pressed
	)
	Look.add_button(row, "Menu", func() -> void: game.hud.menu.visible = not game.hud.menu.visible)


func _process(_delta: float) -> void:
	var clock := _game.campaign.world.clock
	_date.text = clock.get_date().format(DATE)
	_pause.set_pressed_no_signal(clock.paused)
	_terrain.set_pressed_no_signal(not _game.map_view.political)
	for index in _speeds.size():
		_speeds[index].set_pressed_no_signal(clock.speed == Game.SPEEDS[index])


func _add_toggle(row: Control, text: String, tip: String, pressed: Callable) -> Button:
	var button := Look.add_button(row, text, pressed)
	button.toggle_mode = true
	button.tooltip_text = tip
	return button

extends Check
## Plays through the interface with injected clicks and keys.

const BRENNIA := 2
const ESKELD := 5
const ARMY := 3

var _game: Game


func _run() -> bool:
	DirAccess.remove_absolute(Game.SAVE)
	get_window().size = Vector2i(1600, 900)
	_game = (load("res://game.tscn") as PackedScene).instantiate()
	add_child(_game)
	await _settle()
	for part: Callable in [_rule, _march, _look_around, _save_and_load, _meet_bad_files]:
		if not await part.call():
			return false
	return true


func _rule() -> bool:
	var province := await _claim()
	expect(_game.selection.province == province, "a click selects a province")
	expect(_game.selection.own_country() == BRENNIA, "the player rules Brennia")
	expect(_find("Barracks").disabled, "a building whose condition is unmet is grey")
	expect(_tip("Barracks").contains("It needs a castle"), "its tooltip says why")
	expect(_tip("Castle").contains("Defence +60"), "a building's tooltip has its modifiers")
	await _press("Castle")
	expect(_game.campaign.read(&"countries", BRENNIA, "gold") == 70, "it is paid for while paused")
	await _press("Heavy taxes")
	expect(_tip("Tax ").contains("Heavy taxes: +25% (from Brennia)"), "a law shows in the tax")
	return true


func _march() -> bool:
	var campaign := _game.campaign
	var abroad := campaign.map.get_country_capital(ESKELD)
	await _click(_game.markers.place_of(ARMY))
	expect(_game.selection.army == ARMY, "a click selects an army")
	await _click(_on_screen(abroad), MOUSE_BUTTON_RIGHT)
	expect(_find("There is no way there") != null, "a closed border is explained")
	var goal := _game.selection.in_range()[-1]
	await _click(_on_screen(goal), MOUSE_BUTTON_RIGHT)
	expect(campaign.read(&"armies", ARMY, "goal") == goal, "a right click orders it")
	var days := _game.selection.days_to(goal)
	campaign.world.advance((days - 1) * 24)
	expect(campaign.read(&"armies", ARMY, "place") != goal, "it is not there a day early")
	campaign.world.advance(24)
	expect(campaign.read(&"armies", ARMY, "place") == goal, "it arrives on the day shown")

	await _click(_on_screen(abroad) + Vector2(0, -40))
	expect(_find("Offer peace").disabled, "there is no peace without war")
	await _press("Declare war")
	await _click(_game.markers.place_of(ARMY))
	expect(not _game.selection.route_to(abroad).is_empty(), "war opens the border")
	await _type(KEY_5)
	await until(func() -> bool: return campaign.world.clock.tick > (days + 10) * 24)
	await _type(KEY_SPACE)
	expect(campaign.paused and campaign.speed == Game.SPEEDS[4], "the keys set the pace")
	return true


func _look_around() -> bool:
	var camera := _game.camera
	var mouse := Vector2(500, 400)
	var under_mouse := camera.to_map(mouse)
	var zoom := camera.zoom.x
	await _click(mouse, MOUSE_BUTTON_WHEEL_UP)
	expect(
		camera.zoom.x > zoom and camera.to_map(mouse).distance_to(under_mouse) < 0.1,
		"the wheel zooms to the mouse"
	)
	await _press("Terrain")
	expect(not _game.map_view.political, "the map shows the terrain")
	return true


func _save_and_load() -> bool:
	var campaign := _game.campaign
	var saved := campaign.world.save_to_bytes()
	await _type(KEY_F5)
	for button: String in ["Menu", "horse-lords", "New game"]:
		await _press(button)
	expect(campaign.map.get_country_name(&"FEN") == "Fenreach Horde", "the mod is on")
	expect(campaign.world.clock.tick == 0 and _game.selection.own_country() == 0, "the game is new")
	await _play_the_mod()
	for button: String in ["Menu", "Load"]:
		await _press(button)
	expect(campaign.mods.is_empty(), "the load switches the mod off again")
	expect(
		KeelSave.diff(saved, campaign.world.save_to_bytes()).is_empty(),
		"the load brings the game back"
	)
	return true


func _meet_bad_files() -> bool:
	var campaign := _game.campaign
	var dialog: AcceptDialog = _game.hud.find_children("", "AcceptDialog", true, false)[0]
	var before := campaign.world.get_hash()
	Keel.set_error_logging_enabled(false)
	FileAccess.open(Game.SAVE, FileAccess.WRITE).store_string("damaged")
	await _type(KEY_F9)
	expect(dialog.visible and dialog.dialog_text.contains("not a save"), "a bad save is explained")
	expect(campaign.world.get_hash() == before, "a bad save changes nothing")

	var mod := Mods.INSTALLED.path_join("broken")
	DirAccess.make_dir_absolute(mod)
	FileAccess.open(mod.path_join("oops.json"), FileAccess.WRITE).store_string("{")
	_game.new_game(["broken"])
	DirAccess.remove_absolute(mod.path_join("oops.json"))
	DirAccess.remove_absolute(mod)
	await _settle()
	expect(dialog.dialog_text.contains("oops.json"), "a bad mod's file is named")
	expect(campaign.is_running() and campaign.mods.is_empty(), "a game without mods starts")
	return true


func _play_the_mod() -> void:
	var campaign := _game.campaign
	var province := await _claim()
	expect(_tip("Stud farm").contains("Tax +0.75"), "the mod's building is offered")
	await _press("Stud farm")
	campaign.world.advance(24 * 100)
	await _settle()
	expect(_tip("Tax ").contains("Stud farm: +0.75"), "it shows in the breakdown of the tax")

	var development := campaign.map.get_province_development(province)
	var arguments := {p = province, c = BRENNIA}
	campaign.world.execute("ask Nomads(provinces[p]) of countries[c]", arguments)
	await _settle()
	expect(_find("Riders from the steppe") != null, "the mod's choice is offered")
	expect(_tip("Give them pasture").contains("development +2"), "an option says what it does")
	await _press("Give them pasture")
	expect(campaign.map.get_province_development(province) == development + 2, "it is carried out")
	expect(_find("Riders from the steppe") == null, "the choice is gone")


## Takes Brennia by a click on some of its plains, and returns that province.
func _claim() -> int:
	var formula := "best(p in provinces where p.owner.id == c and p.terrain == @Plains: p.x)"
	var province: int = _game.campaign.world.query(formula, {c = BRENNIA})
	await _click(_on_screen(province))
	await _press("Rule Brennia")
	return province


func _on_screen(province: int) -> Vector2:
	return get_viewport().canvas_transform * _game.campaign.map.get_province_anchor(province)


## The visible button or label whose text starts so, or null.
func _find(text: String) -> Control:
	for control: Control in _game.hud.find_children("", "Control", true, false):
		if str(control.get(&"text")).begins_with(text) and control.is_visible_in_tree():
			return control
	return null


func _tip(text: String) -> String:
	return _find(text).get_tooltip()


func _press(text: String) -> void:
	await _click(_find(text).get_global_rect().get_center())


func _click(at: Vector2, button: MouseButton = MOUSE_BUTTON_LEFT) -> void:
	var motion := InputEventMouseMotion.new()
	motion.position = at
	get_viewport().push_input(motion, true)
	for pressed: bool in [true, false]:
		var event := InputEventMouseButton.new()
		event.position = at
		event.button_index = button
		event.pressed = pressed
		get_viewport().push_input(event, true)
	await _settle()


func _type(key: Key) -> void:
	var event := InputEventKey.new()
	event.keycode = key
	event.pressed = true
	get_viewport().push_input(event)
	await _settle()


func _settle() -> void:
	for frame in 3:
		await get_tree().process_frame

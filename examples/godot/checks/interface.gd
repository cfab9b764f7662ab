extends Check
## Plays through the interface with injected clicks and keys.

const BRENNIA := 2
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
	var map := _game.campaign.map
	var province := map.get_owned_provinces(BRENNIA)[0]
	var development := map.get_province_development(province)
	await _click(_on_screen(province))
	expect(_game.selection.province == province, "a click selects a province")
	await _press("Rule Brennia")
	expect(_game.selection.own_country() == BRENNIA, "the player rules Brennia")
	await _press("Develop for 50 gold")
	expect(
		map.get_province_development(province) == development + 1,
		"the province is developed while paused"
	)
	expect(_game.campaign.countries.get_float(BRENNIA, &"Gold") == 50, "that costs 50 gold")
	return true


func _march() -> bool:
	var campaign := _game.campaign
	await _click(_game.markers.place_of(ARMY))
	expect(_game.selection.army == ARMY, "a click selects an army")
	var goal := _game.selection.in_range()[-1]
	await _click(_on_screen(goal), MOUSE_BUTTON_RIGHT)
	expect(campaign.armies.get_int(ARMY, &"Goal") == goal, "a right click orders it")
	var days := _game.selection.days_along(_game.selection.route())
	campaign.world.advance((days - 1) * 24)
	expect(campaign.armies.get_int(ARMY, &"Province") != goal, "it is not there a day early")
	campaign.world.advance(24)
	expect(
		campaign.armies.get_int(ARMY, &"Province") == goal,
		"it arrives on the day that the route shows"
	)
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


func _on_screen(province: int) -> Vector2:
	return get_viewport().canvas_transform * _game.campaign.map.get_province_anchor(province)


func _press(text: String) -> void:
	for button: Button in _game.hud.find_children("", "Button", true, false):
		if button.text == text and button.is_visible_in_tree():
			await _click(button.get_global_rect().get_center())
			return
	expect(false, "there is a button `%s`" % text)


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

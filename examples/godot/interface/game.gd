class_name Game
extends Node
## Joins the rules, the network and the screen. It reads the campaign freely, and changes it only by
## actions.

const SAVE := "user://campaign.save"
## Game days a second.
const SPEEDS: Array[float] = [2.0, 5.0, 12.0, 25.0, 60.0]

@onready var campaign: Campaign = $Campaign
@onready var link: Link = $Link
@onready var map_view: MapView = $MapView
@onready var camera: MapCamera = $Camera
@onready var markers: Markers = $Screen/Markers
@onready var hud: Hud = $Screen/Hud
@onready var selection := Selection.new(campaign, link)
@onready var tips := Tips.new(campaign)
@onready var _names: CountryNames = $CountryNames


func _ready() -> void:
	campaign.opened.connect(_on_opened)
	campaign.action_refused.connect(_on_action_refused)
	camera.clicked.connect(_select)
	map_view.borders_moved.connect(_names.queue_redraw)
	link.joined.connect(
		func() -> void: hud.tell("You are in the host's game, as player %d." % link.player)
	)
	link.player_joined.connect(
		func(player: int) -> void: hud.tell("Player %d has joined." % player)
	)
	link.player_left.connect(
		func(player: int, _reason: String) -> void: hud.tell("Player %d has left." % player)
	)
	link.ended.connect(hud.alert)
	link.desynced.connect(func(_player: int, _tick: int, report: String) -> void: hud.alert(report))
	if campaign.open([]) != OK:
		OS.alert(Keel.get_last_error_message(), "The game's data does not load")
		get_tree().quit(1)
		return
	markers.watch(campaign, selection)
	hud.build(self)
	add_child(Herald.new(self))


func _process(_delta: float) -> void:
	if not campaign.is_running():
		return
	if not campaign.armies.has_row(selection.army):
		selection.army = 0
	map_view.mark(selection.in_range(), selection.province, selection.hovered)


func _unhandled_input(event: InputEvent) -> void:
	var mouse := event as InputEventMouse
	var key := event as InputEventKey
	if mouse != null:
		selection.hovered = _land_at(mouse.position)
		if (
			event.is_pressed()
			and (event as InputEventMouseButton).button_index == MOUSE_BUTTON_RIGHT
		):
			_march_to(selection.hovered)
	elif key != null and key.pressed and not key.echo:
		_on_key(key.keycode)


## A mod with errors leaves a game without mods.
func new_game(mods: PackedStringArray) -> void:
	link.leave()
	link.own_player = 1
	if campaign.open(mods) != OK:
		hud.alert("The mods do not load: %s" % Keel.get_last_error_message())
		campaign.open([])


func save_game() -> void:
	# The note lets a load switch the same mods on and seat the same player.
	var note := JSON.stringify({mods = campaign.mods, player = link.own_player})
	if campaign.world.save(SAVE, note.to_utf8_buffer()) == OK:
		hud.tell("Saved.")
	else:
		hud.alert(Keel.get_last_error_message())


func load_game() -> void:
	if link.get_state() >= KeelMatch.STATE_JOINING:
		hud.tell("Only the host can load.")
		return
	if KeelSave.verify(SAVE) != OK:
		hud.alert(Keel.get_last_error_message())
		return
	var parsed: Variant = JSON.parse_string(KeelSave.inspect(SAVE).note.get_string_from_utf8())
	var note: Dictionary = parsed if parsed is Dictionary else {}
	var mods := PackedStringArray(note.get("mods", campaign.mods))
	if mods != campaign.mods:
		var missing := Array(mods).filter(
			func(mod: String) -> bool: return not Mods.list().has(mod)
		)
		if link.get_state() == KeelMatch.STATE_HOSTING or not missing.is_empty():
			hud.alert(
				"That save needs a game of its own, with these mods: %s." % Mods.describe(mods)
			)
			return
		new_game(mods)
	if campaign.world.load(SAVE) != OK:
		hud.alert(Keel.get_last_error_message())
		return
	if link.get_state() == KeelMatch.STATE_ALONE:
		link.own_player = note.get("player", 1)
	selection.clear()
	link.set_pace(campaign.speed, true)
	hud.forget_news()
	hud.tell("Loaded.")


func toggle_pause() -> void:
	link.set_pace(campaign.speed, not campaign.paused)


func _on_opened() -> void:
	campaign.world.set_translations({"{day} {monthName} {eraYear}": TimeBar.DATE})
	selection.clear()
	link.set_pace(SPEEDS[1], true)
	map_view.show_map(campaign.map)
	_names.show_map(campaign.map)
	camera.frame(campaign.map.get_image_size())
	hud.forget_news()


func _on_key(key: Key) -> void:
	match key:
		KEY_SPACE:
			toggle_pause()
		KEY_1, KEY_2, KEY_3, KEY_4, KEY_5:
			link.set_pace(SPEEDS[key - KEY_1], false)
		KEY_T:
			map_view.political = not map_view.political
		KEY_F5:
			save_game()
		KEY_F9:
			load_game()
		KEY_ESCAPE when selection.army != 0 or selection.province != 0:
			selection.clear()
		KEY_ESCAPE:
			hud.menu.visible = not hud.menu.visible


func _land_at(on_screen: Vector2) -> int:
	var province := campaign.map.get_province_at(camera.to_map(on_screen))
	return (
		0
		if province == 0 or campaign.map.get_province_flags(province) & KeelMap.FLAG_WATER
		else province
	)


func _select(on_screen: Vector2) -> void:
	selection.army = markers.army_at(on_screen)
	selection.province = _land_at(on_screen) if selection.army == 0 else 0


func _march_to(goal: int) -> void:
	if selection.commands_army() and goal != 0:
		link.act(&"March", [selection.army, goal])


func _on_action_refused(_world: KeelWorld, player: int, refusal: Dictionary) -> void:
	if player == link.own_player:
		hud.tell("%s." % refusal.text, Look.RED)

extends Node2D
## Draws the colony and sends the player's actions. The game itself is in the rules.

const Land := preload("res://land.gd")
const Hud := preload("res://hud.gd")
const Link := preload("res://link.gd")
const Ranges := preload("res://ranges.gd")
const SAVE := "user://colony.keel"
const DRAWING := {"scale": 32, "custom_data": [&"picture", &"facing", &"hunger", &"load"]}
const FOLIAGE := {
	"Spring": Color(0.55, 0.75, 0.35, 0.0),
	"Summer": Color(0.62, 0.7, 0.26, 0.6),
	"Autumn": Color(0.82, 0.58, 0.24, 0.85),
	"Winter": Color(0.88, 0.92, 0.96, 0.95),
}

var _action := &"Build"
var _foliage: Color = FOLIAGE.Spring
## The row of the tile under the mouse, or 0.
var _tile: int = 0

@onready var _runtime: KeelRuntime = $Runtime
@onready var _world: KeelWorld = _runtime.world
@onready var _link: Link = $Runtime/Link
@onready var _floor: Land = $Floor
@onready var _things: Land = $Things
@onready var _folk: MultiMeshInstance2D = $Folk
@onready var _cursor: ColorRect = $Cursor
@onready var _ranges: Ranges = $Ranges
@onready var _hud: Hud = $Hud


func _ready() -> void:
	_hud.tool_chosen.connect(func(action: StringName) -> void: _action = action)
	_hud.speed_chosen.connect(_set_pace)
	_hud.save_pressed.connect(_save)
	_hud.load_pressed.connect(_load)
	_hud.add_lobby(_link)
	_link.news.connect(_hud.tell)
	_runtime.action_refused.connect(_on_action_refused)
	var timer := Timer.new()
	timer.timeout.connect(_refresh)
	add_child(timer)
	timer.start(0.25)
	_floor.refresh(_world)
	_refresh()
	if OS.get_cmdline_user_args().has("check"):
		add_child(load("res://check.gd").new())


func _process(delta: float) -> void:
	_world.fill_multimesh(_folk.multimesh, &"folk", DRAWING)
	_foliage = _foliage.lerp(FOLIAGE.get(_world.query('"{season}"'), _foliage), minf(delta, 1.0))
	_floor.material.set_shader_parameter(&"foliage", _foliage)
	var is_allowed: bool = _tile != 0 and _world.explain_action(_action, [_tile]).allowed
	_cursor.color = Color(1, 1, 1, 0.45) if is_allowed else Color(1, 0.2, 0.2, 0.45)
	_ranges.visible = _action == &"BuildKitchen"
	if _ranges.visible:
		_ranges.refresh(_world, _cursor.get_rect().get_center())


func _unhandled_input(event: InputEvent) -> void:
	if event is not InputEventMouse:
		return
	var cell := _floor.local_to_map(make_input_local(event).position)
	var tile: int = _world.query("tiles[x, y]", {"x": cell.x, "y": cell.y})
	var is_click: bool = event.is_pressed() and event.button_index == MOUSE_BUTTON_LEFT
	var is_drag: bool = tile != _tile and event.button_mask & MOUSE_BUTTON_MASK_LEFT != 0
	if is_click:
		get_viewport().gui_release_focus()
	_tile = tile
	_cursor.position = cell * Land.TILE
	if tile != 0 and (is_click or (is_drag and _action != &"BuildKitchen")):
		_act()


func _act() -> void:
	if _link.get_state() == KeelMatch.STATE_JOINING:
		return
	var needs := _world.explain_action(_action, [_tile])
	if not needs.allowed:
		_hud.tell(needs.text)
		return
	_world.submit_action(_action, [_tile])
	# Alone, the wall stands at once. In a running match it waits for its tick.
	if _runtime.paused or _link.get_state() == KeelMatch.STATE_ALONE:
		_world.apply_commands()
	_refresh()


## Another player may have taken the tile or the planks first.
func _on_action_refused(_where: KeelWorld, player: int, refusal: Dictionary) -> void:
	if player == _link.player:
		_hud.tell(refusal.text)


func _set_pace(speed: float) -> void:
	_runtime.paused = speed == 0.0
	if speed > 0.0:
		_runtime.speed = speed
	_hud.show_speed(speed)


func _refresh() -> void:
	_things.refresh(_world)
	_hud.refresh(_world)
	_hud.show_speed(0.0 if _runtime.paused else _runtime.speed)


func _save() -> void:
	_hud.tell("Saved" if _world.save(SAVE) == OK else Keel.get_last_error_message())


func _load() -> void:
	if _link.get_state() >= KeelMatch.STATE_JOINING:
		_hud.tell("Only the host can load")
		return
	if not FileAccess.file_exists(SAVE):
		_hud.tell("There is no saved game yet")
		return
	_hud.tell("Loaded" if _world.load(SAVE) == OK else Keel.get_last_error_message())
	_refresh()

class_name MapView
extends CanvasLayer
## Feeds the map's shader the id image and a small palette, and runs it only when its picture would
## change.

signal borders_moved

enum Row { OWNER, TERRAIN, RANGE, OCCUPIER }

const WATER := Color.BLACK
const NOBODY := Color(0, 0, 0, 0)
const FADE_SECONDS := 0.25

## Whether the countries show, or the terrain.
var political := true

var _map: KeelMap
var _revision := 0
var _fade := 1.0
var _in_range := PackedInt64Array()
var _palette: Image
var _palette_texture: ImageTexture

@onready var _picture: SubViewport = $Map
@onready var _ground: SubViewport = $Map/Ground
@onready var _distances: SubViewport = $Map/Distances
@onready var _shader := ($Map/Pass as CanvasItem).material as ShaderMaterial


func _ready() -> void:
	($Picture as TextureRect).texture = _picture.get_texture()
	_set_uniform(&"ground", _ground.get_texture())
	_set_uniform(&"distances", _distances.get_texture())
	for noise: StringName in [&"ridges", &"clouds"]:
		(_shader.get_shader_parameter(noise) as Texture2D).changed.connect(_redraw)


func _process(delta: float) -> void:
	if _map == null:
		return
	_fade = move_toward(_fade, float(political), delta / FADE_SECONDS)
	_set_uniform(&"political", _fade)
	_follow_camera()
	# Polling the revision catches loads as well as conquests.
	if _map.get_revision() != _revision:
		for province in _map.get_changed_provinces(_revision):
			_paint(province)
		_revision = _map.get_revision()
		_palette_texture.update(_palette)
		_distances.render_target_update_mode = SubViewport.UPDATE_ONCE
		_redraw()
		borders_moved.emit()


func show_map(map: KeelMap) -> void:
	_map = map
	_revision = 0
	_in_range = PackedInt64Array()
	var columns := map.get_province_count() + 1
	_palette = Image.create_empty(columns, Row.size(), false, Image.FORMAT_RGBA8)
	_palette.set_pixel(0, Row.OWNER, WATER)
	_palette_texture = ImageTexture.create_from_image(_palette)
	var ids := ImageTexture.create_from_image(map.create_id_image(true))
	for item: CanvasItem in [$Map/Pass, $Map/Ground/Pass, $Map/Distances/Pass]:
		(item.material as ShaderMaterial).set_shader_parameter(&"ids", ids)
		(item.material as ShaderMaterial).set_shader_parameter(&"palette", _palette_texture)
	_ground.render_target_update_mode = SubViewport.UPDATE_ONCE


func mark(in_range: PackedInt64Array, selected: int, hovered: int) -> void:
	_set_uniform(&"selected", -1 if selected == 0 else _column(selected))
	_set_uniform(&"hovered", -1 if hovered == 0 else _column(hovered))
	if in_range != _in_range:
		_in_range = in_range
		_palette.fill_rect(Rect2i(0, Row.RANGE, _palette.get_width(), 1), Color.BLACK)
		for province in in_range:
			_palette.set_pixel(_column(province), Row.RANGE, Color.WHITE)
		_palette_texture.update(_palette)
		_redraw()


func _column(province: int) -> int:
	return _map.get_province_index(province) + 1


func _redraw() -> void:
	_picture.render_target_update_mode = SubViewport.UPDATE_ONCE


func _set_uniform(uniform: StringName, value: Variant) -> void:
	if not is_same(_shader.get_shader_parameter(uniform), value):
		_shader.set_shader_parameter(uniform, value)
		_redraw()


func _follow_camera() -> void:
	var window := get_window()
	var view := window.get_final_transform() * window.canvas_transform
	if view != _picture.canvas_transform or window.size != _picture.size:
		_picture.canvas_transform = view
		_picture.size = window.size
		_redraw()


func _paint(province: int) -> void:
	var country := _map.get_province_owner(province)
	var terrain := _map.get_province_terrain(province)
	var banner := WATER if _map.get_province_flags(province) & KeelMap.FLAG_WATER else NOBODY
	if country != 0:
		banner = Color(_map.get_country_color(country), (country + 0.25) / 255.0)
	var ground := _map.get_terrain_color(terrain)
	ground.a = clampf((_map.get_terrain_move_cost(terrain) - 1.0) / 3.0, 0.0, 1.0)
	_palette.set_pixel(_column(province), Row.OWNER, banner)
	_palette.set_pixel(_column(province), Row.TERRAIN, ground)
	var holder := _map.get_province_controller(province)
	var stripes := NOBODY if holder in [0, country] else _map.get_country_color(holder)
	_palette.set_pixel(_column(province), Row.OCCUPIER, stripes)

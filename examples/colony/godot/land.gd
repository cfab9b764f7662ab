extends TileMapLayer
## Shows a column of the grid `tiles`, whose values are pictures in tiles.svg.

const PICTURES := preload("res://tiles.svg")
const TILE := Vector2i(32, 32)
const KITCHEN := Vector2i(12, 0)

@export var column: StringName

var _shown: Array[PackedInt64Array] = []


func _ready() -> void:
	var atlas := TileSetAtlasSource.new()
	atlas.texture = PICTURES
	atlas.texture_region_size = TILE
	for picture: int in atlas.get_atlas_grid_size().x:
		atlas.create_tile(Vector2i(picture, 0))
	# Above the creatures, or their crowd would hide it.
	atlas.get_tile_data(KITCHEN, 0).z_index = 1
	tile_set = TileSet.new()
	tile_set.tile_size = TILE
	tile_set.add_source(atlas, 0)


## Redraws the lines of the grid that have changed.
func refresh(world: KeelWorld) -> void:
	var size: Vector2i = world.get_grid(&"tiles").size
	var pictures := world.read_ints(&"tiles", column)
	_shown.resize(size.y)
	for y: int in size.y:
		var line := pictures.slice(y * size.x, (y + 1) * size.x)
		if line != _shown[y]:
			_shown[y] = line
			for x: int in size.x:
				set_cell(Vector2i(x, y), 0 if line[x] >= 0 else -1, Vector2i(line[x], 0))

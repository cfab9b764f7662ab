extends Case

const RING: String = "g,g,g\ng,w,g\ng,b,g"
const LEGEND: Dictionary = {"g": 1, "w": KeelGrid.BLOCKED, "b": 5}
const GRASS := Vector2i(0, 0)
const FLOWERS := Vector2i(1, 0)
const WALL := Vector2i(2, 0)

var ring := KeelGrid.from_data(RING.to_utf8_buffer(), {"legend": LEGEND})


func test_queries_take_ids_or_coordinates() -> void:
	equal([ring.size, ring.layout], [Vector2i(3, 3), KeelGrid.LAYOUT_SQUARE_4])
	equal([ring.get_cell(Vector2i(1, 2)), ring.get_cell(Vector2i(3, 0))], [8, 0])
	equal(ring.get_coords(8), Vector2i(1, 2))
	equal(ring.find_path(Vector2i(0, 1), 6), [4, 1, 2, 3, 6])
	equal([ring.find_path(7, 5).size(), ring.get_path_cost(7, 5)], [0, -1.0])
	equal(ring.find_path(7, 5, true), [7, 4])
	equal(ring.find_nearest(7, [8, Vector2i(1, 0)]), 2)
	equal(ring.get_reach(1, 1), {1: 0.0, 2: 1.0, 4: 1.0})
	equal(ring.get_flow_field(3).next, [2, 3, 0, 1, 2, 3, 4, 9, 6])
	equal([ring.sees(1, 3), ring.sees(4, 6), ring.are_connected(5, 9)], [true, false, true])
	equal(ring.get_visible_cells(1, 1.5), [1, 2, 4, 5])
	equal(ring.get_cells_within(1, 1), [1, 2, 4])
	equal(ring.get_neighbors(2), [1, 3, 5])
	equal([ring.get_region(9), ring.get_distance(1, 3)], [1, 2.0])
	equal(ring.get_centers(6), [Vector2(2.5, 1.5)])
	var folk := KeelTable.new()
	folk.add_column(&"place", KeelTable.COLUMN_INT32)
	folk.add_rows(3)
	folk.write(&"place", [9, 2, 0])
	equal(ring.get_rows_within(folk, &"place", 1, 1), [2])
	refused(ring.find_path.bind(1, Vector2i(3, 0)), ERR_DOES_NOT_EXIST, "outside the grid of 3 x 3")
	refused(ring.set_costs.bind([1, 10], 4), ERR_DOES_NOT_EXIST, "no cell 10")
	equal(ring.get_cost(1), 1.0)


func test_a_grid_loads_from_an_image() -> void:
	var image := Image.create_empty(2, 1, false, Image.FORMAT_RGB8)
	image.set_pixel(1, 0, Color.RED)
	image.save_png("user://grid.png")
	var grid := KeelGrid.load("user://grid.png", {"legend": {Color.BLACK: -1, Color.RED: 2.5}})
	equal(grid.get_costs(), [-1.0, 2.5])
	refused(func() -> Variant: return KeelGrid.load("user://grid.png"), ERR_PARSE_ERROR, "#FF0000")


func test_a_world_rolls_a_grid_back() -> void:
	var world := start_runtime().world
	world.adopt(&"land", ring)
	world.take_snapshot()
	ring.set_cost(2, KeelGrid.BLOCKED)
	var revision := ring.get_changes().revision
	equal(ring.find_path(4, 6), [4, 7, 8, 9, 6])
	world.restore_snapshot()
	equal(ring.get_changes(revision).changed, [2])
	equal(ring.find_path(4, 6), [4, 1, 2, 3, 6])
	equal(world.create_view().find_part(&"land").get_cost(8), 5.0)


func test_hexes_have_the_neighbours_that_godot_gives_them() -> void:
	for axis: int in 2:
		for layout: int in 6:
			for origin: Vector2i in [Vector2i(0, 0), Vector2i(-3, -1)]:
				var layer := _layer()
				layer.tile_set.tile_shape = TileSet.TILE_SHAPE_HEXAGON
				layer.tile_set.set(&"tile_offset_axis", axis)
				layer.tile_set.set(&"tile_layout", layout)
				layer.set_cell(origin, 0, GRASS)
				layer.set_cell(origin + Vector2i(5, 5), 0, GRASS)
				var tiles := KeelTiles.create_grid(layer, "cost")
				for place: Vector2i in [origin + Vector2i(2, 2), origin + Vector2i(3, 3)]:
					var around: Array = Array(layer.get_surrounding_cells(place))
					around = around.map(tiles.get_cell)
					around.sort()
					equal(tiles.grid.get_neighbors(tiles.get_cell(place)), around)


func test_a_layer_fills_a_grid_and_shows_its_changes() -> void:
	var layer := _layer()
	layer.set_cell(Vector2i(-1, -1), 0, GRASS)
	layer.set_cell(Vector2i(0, -1), 0, FLOWERS)
	layer.set_cell(Vector2i(0, 0), 0, WALL)
	var tiles := KeelTiles.create_grid(layer, "cost")
	equal(tiles.grid.get_costs(), [1.0, 1.0, -1.0, -1.0])
	equal(tiles.get_positions([1]), [layer.map_to_local(Vector2i(-1, -1))])
	equal(tiles.write(), 0)
	tiles.grid.set_costs([1, 4], [KeelGrid.BLOCKED, 2])
	refused(tiles.write, ERR_DOES_NOT_EXIST, "no tile has 2 as its `cost`")
	equal(layer.get_cell_atlas_coords(Vector2i(-1, -1)), GRASS)
	tiles.grid.set_cost(4, 1)
	equal(tiles.write(), 2)
	var places: Array = [Vector2i(-1, -1), Vector2i(0, -1), Vector2i(-1, 0), Vector2i(0, 0)]
	equal(places.map(layer.get_cell_atlas_coords), [WALL, FLOWERS, -Vector2i.ONE, GRASS])
	var misspelt := func() -> Variant: return KeelTiles.of_grid(layer, "cots", ring)
	refused(misspelt, ERR_DOES_NOT_EXIST, "`cots`")
	layer.free()
	refused(tiles.read, ERR_UNAVAILABLE, "freed")


func test_a_layer_fills_a_column_of_beings() -> void:
	var grounds: Dictionary = {"Grass": {"$Ground": {}}, "Rock": {"$Ground": {}}}
	var knowledge := KeelKnowledge.from_data(grounds)
	var cells := KeelTable.new()
	start_runtime([], {"knowledge": knowledge}).world.adopt(&"cells", cells)
	cells.add_column(&"ground", KeelTable.COLUMN_BEING)
	cells.add_rows(4)
	var layer := _layer()
	layer.set_cell(Vector2i(1, 0), 0, WALL)
	var tiles := KeelTiles.of_column(layer, "ground", cells, &"ground", 2)
	tiles.read()
	equal(cells.read_ints(&"ground"), [0, knowledge.find_being(&"Rock"), 0, 0])
	cells.write(&"ground", [0, 0, "Grass", 0])
	equal(tiles.write(), 2)
	equal(layer.get_used_cells(), [Vector2i(0, 1)])
	equal(layer.get_cell_atlas_coords(Vector2i(0, 1)), GRASS)


func _layer() -> TileMapLayer:
	var layer := TileMapLayer.new()
	var atlas := TileSetAtlasSource.new()
	layer.tile_set = TileSet.new()
	for data: Array in [[0, "cost", TYPE_FLOAT], [1, "ground", TYPE_STRING]]:
		layer.tile_set.add_custom_data_layer()
		layer.tile_set.set_custom_data_layer_name(data[0], data[1])
		layer.tile_set.set_custom_data_layer_type(data[0], data[2])
	var image := Image.create_empty(48, 16, false, Image.FORMAT_RGB8)
	atlas.texture = ImageTexture.create_from_image(image)
	layer.tile_set.add_source(atlas, 0)
	for tile: Array in [[GRASS, 1.0, "Grass"], [FLOWERS, 1.0, "Grass"], [WALL, -5.0, "Rock"]]:
		atlas.create_tile(tile[0])
		atlas.get_tile_data(tile[0], 0).set_custom_data("cost", tile[1])
		atlas.get_tile_data(tile[0], 0).set_custom_data("ground", tile[2])
	add_child(layer)
	return layer

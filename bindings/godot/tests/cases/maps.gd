extends Case

var map := ring_map()


func test_a_map_loads_from_images_and_knowledge() -> void:
	var sample := KeelMap.load("res://sample/map", KeelKnowledge.load("res://sample/data"))
	var ids := sample.create_id_image()
	equal(ids.get_size(), sample.get_image_size())
	for province: int in sample.get_owned_provinces(&"ALD"):
		var anchor := sample.get_province_anchor(province)
		var pixel := ids.get_pixelv(anchor)
		equal([pixel.r8 + pixel.g8 * 256, sample.get_province_at(anchor)], [province, province])
		check(sample.get_province_bounds(province).has_point(anchor))
	var picture := Image.new()
	picture.load_png_from_buffer(FileAccess.get_file_as_bytes("res://sample/map/provinces.png"))
	equal(sample.get_province_color(1), picture.get_pixelv(sample.get_province_anchor(1)))
	equal(sample.get_country_color(&"ALD").to_html(false), "3f6fd1")
	equal(sample.get_terrain_flags(&"Ocean"), KeelMap.FLAG_WATER)
	equal(sample.province_table.get_rows(), sample.get_provinces())
	equal(sample.get_province_at(Vector2(NAN, -1)), 0)
	refused(map.create_id_image, ERR_UNAVAILABLE, "not built from an image")
	refused(
		func() -> Variant: return KeelMap.load("res://data/base"),
		ERR_DOES_NOT_EXIST,
		"provinces.png"
	)


func test_changes_are_signalled_and_handlers_may_make_more() -> void:
	var red := map.add_country(&"RED", Color.RED)
	var revision := map.get_revision()
	map.province_changed.connect(_on_province_changed)
	equal(map.set_province_owner(2, &"RED"), OK)
	equal([map.get_province_controller(2), map.get_province_development(2)], [red, 7])
	equal(map.get_changed_provinces(revision), [2])
	equal(map.country_table.get_int(red, &"province_count"), 1)
	refused(
		map.write_province_field.bind(KeelMap.FIELD_OWNER, [1, 5], [1, 3]), ERR_DOES_NOT_EXIST, "5"
	)
	equal(map.get_owned_provinces(red), [2])


func test_edges() -> void:
	equal(map.get_edge_kind(map.find_edge(1, 3)), &"strait")
	check("strait" in map.get_edge_kind_names())
	var edges := [map.find_edge(1, 2), map.find_edge(2, 1)]
	var revision := map.get_revision()
	map.set_border_open(1, 2, false)
	equal(map.get_changed_edges(revision), edges)
	equal(map.get_neighbors(1), [3])
	equal(map.get_neighbors(1, true), [2, 3])
	equal(map.get_regions(), [1, 1, 1, 1, 2])
	equal(map.get_statistics().closed_edges, 2)


func test_edges_change_together_or_not_at_all() -> void:
	var edges := map.get_edges_from(1)
	equal(map.set_edge_lengths(edges, [4, 0.5]), OK)
	equal(Array(edges).map(map.get_edge_length), [4.0, 0.5])
	refused(map.set_edge_lengths.bind(edges, [1]), ERR_INVALID_PARAMETER, "one number or 2")
	refused(map.set_edges_open.bind([edges[0], 99], false), ERR_DOES_NOT_EXIST, "99")
	check(map.is_edge_open(edges[0]))
	map.set_edge_lengths(edges, 3)
	map.set_edges_open(edges[0], false)
	equal([map.get_edge_length(edges[1]), map.find_path(1, 4).cost], [3.0, 5.5])


func test_profiles_price_routes() -> void:
	equal(map.find_path(1, 4).provinces, [1, 2, 4])
	map.set_province_terrain(2, &"Marsh")
	map.add_profile(&"foot", true)
	check(map.prepare_paths(&"foot"))
	var route := map.find_path(1, 4, &"foot")
	equal([route.cost, route.get_cost_bits()], [5.0, 5 << 32])
	equal(route.leg_costs, [2.5, 2.5])
	check(route.get_explored_count() > 0 and not route.is_cached())
	check(map.find_path(1, 4, &"foot").is_cached())
	map.set_charge(&"foot", KeelMap.BY_EDGE_KIND, &"strait", INF)
	equal(map.find_path(1, 4, &"foot").cost, 9.0)
	equal(map.get_charge(&"foot", KeelMap.BY_EDGE_KIND, &"strait"), INF)
	equal(map.find_path(1, 9).status, KeelRoute.STATUS_NO_ROUTE)
	equal(map.find_path(-1, 4).status, KeelRoute.STATUS_INVALID_START)
	refused(map.find_path.bind(1, 4, "fot"), ERR_DOES_NOT_EXIST, "fot")


func test_the_other_queries() -> void:
	equal(map.find_nearest(1, [3, 4]).provinces, [1, 2, 4])
	equal(map.find_range(1, 2.0).provinces, [1, 2, 4])
	equal(map.find_flow_field(4).get_via_of(1), 2)
	equal(map.find_flow_field(4).get_cost_of(9), INF)
	equal(map.find_costs([1, 2], [4, 9]), [2.0, INF, 1.0, INF])
	var query := KeelPathQuery.new()
	query.forbidden = [2]
	var routes := map.find_paths([1, 1], [4, 4], [null, query])
	equal([routes[0].cost, routes[1].cost], [2.0, 5.0])
	query.max_cost = 4.0
	equal(map.find_path(1, 4, query).status, KeelRoute.STATUS_OVER_BUDGET)


func test_a_cost_callable_reads_blocks_and_aborts() -> void:
	equal(map.find_path(1, 4, _pricing(INF)).provinces, [1, 3, 4])
	equal(map.find_path(1, 4, _pricing(NAN)).status, KeelRoute.STATUS_ABORTED)
	refused(map.find_path.bind(1, 4, _pricing("dear")), ERR_INVALID_DATA, "String")
	refused(map.find_path.bind(1, 4, _pricing(-1)), ERR_INVALID_PARAMETER, "negative")
	refused(map.find_flow_field.bind(4, _pricing(1)), ERR_INVALID_PARAMETER, "cost callable")


func test_a_cost_callable_with_other_parameters_is_named() -> void:
	var query := KeelPathQuery.new()
	query.cost_callable = func(_from: int, _to: int) -> float: return 1.0
	refused(map.find_path.bind(1, 4, query), ERR_INVALID_PARAMETER, "cost: float, edge: int")


func test_a_cost_callable_cannot_change_the_map() -> void:
	var query := KeelPathQuery.new()
	query.cost_callable = func(_from: int, _to: int, _cost: float, _edge: int) -> float:
		refused(map.set_province_development.bind(1, 1), ERR_BUSY, "cost callback")
		return NAN
	map.find_path(1, 4, query)
	equal(map.set_province_development(1, 1), OK)


func _pricing(of_second: Variant) -> KeelPathQuery:
	var query := KeelPathQuery.new()
	query.cost_callable = func(from: int, to: int, _cost: float, _edge: int) -> Variant:
		return of_second if to == 2 else map.find_path(from, to).cost
	return query


func _on_province_changed(province: int, field: KeelMap.Field, _before: int, _after: int) -> void:
	if field == KeelMap.FIELD_OWNER:
		map.set_province_development(province, 7)

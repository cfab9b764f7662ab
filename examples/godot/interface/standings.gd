class_name Standings
extends PanelContainer
## The countries, by how many provinces they own.

var _game: Game
var _rows: BoxContainer


func _init(game: Game) -> void:
	_game = game
	custom_minimum_size.x = 190
	_rows = Look.add_box(self, true)
	_rows.add_theme_constant_override(&"separation", 2)


func _process(_delta: float) -> void:
	var campaign := _game.campaign
	var sizes := campaign.countries.read_ints(&"province_count")
	var ranked := Array(campaign.country_ids())
	ranked.sort_custom(
		func(a: int, b: int) -> bool: return Vector2i(sizes[a - 1], b) > Vector2i(sizes[b - 1], a)
	)
	while _rows.get_child_count() > ranked.size():
		_rows.get_child(0).free()
	while _rows.get_child_count() < ranked.size():
		var row := Look.add_box(_rows, false)
		row.add_child(Shield.new(12))
		Look.add_label(row).size_flags_horizontal = SIZE_EXPAND_FILL
		Look.add_label(row, "", &"Faded")
	for place in ranked.size():
		var country: int = ranked[place]
		var row := _rows.get_child(place)
		var player := campaign.player_of(country)
		var ruler := (
			""
			if player == 0
			else " (you)" if player == _game.link.own_player else " (player %d)" % player
		)
		(row.get_child(0) as Shield).show_country(campaign.map, country)
		(row.get_child(1) as Label).text = campaign.map.get_country_name(country) + ruler
		(row.get_child(2) as Label).text = str(sizes[country - 1])

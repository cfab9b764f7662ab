class_name Standings
extends PanelContainer
## The countries, by their crowns and then their provinces.

var _game: Game
var _rows: BoxContainer


func _init(game: Game) -> void:
	_game = game
	custom_minimum_size.x = 210
	_rows = Look.add_box(self, true)
	_rows.add_theme_constant_override(&"separation", 2)


func _process(_delta: float) -> void:
	var campaign := _game.campaign
	var own := _game.selection.own_country()
	var enemies: Dictionary = campaign.read(&"countries", own, "enemies")
	var ranked: Array = campaign.world.query("top(20, c in countries where c.size > 0: c.score)")
	while _rows.get_child_count() > ranked.size():
		_rows.get_child(0).free()
	while _rows.get_child_count() < ranked.size():
		var row := Look.add_box(_rows, false)
		row.add_child(Shield.new(12))
		Look.add_label(row).size_flags_horizontal = SIZE_EXPAND_FILL
		Look.add_label(row).add_theme_color_override(&"font_color", Look.GOLD)
		var size_label := Look.add_label(row, "", &"Faded")
		size_label.custom_minimum_size.x = 24
		size_label.horizontal_alignment = HORIZONTAL_ALIGNMENT_RIGHT
	for place in ranked.size():
		var country: int = ranked[place]
		var row := _rows.get_child(place)
		var player := campaign.player_of(country)
		var ruler := "" if player == 0 else " (you)" if country == own else " (player %d)" % player
		(row.get_child(0) as Shield).show_country(campaign.map, country)
		(row.get_child(1) as Label).text = campaign.map.get_country_name(country) + ruler
		(row.get_child(1) as Label).modulate = Look.RED if enemies.has(country) else Color.WHITE
		(row.get_child(2) as Label).text = "★".repeat(
			campaign.read(&"countries", country, "crowns")
		)
		(row.get_child(3) as Label).text = str(campaign.read(&"countries", country, "size"))

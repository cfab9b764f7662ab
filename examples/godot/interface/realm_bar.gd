class_name RealmBar
extends PanelContainer
## The player's country and its accounts.

var _game: Game
var _shield := Shield.new(26)
var _title: Label
var _accounts: Label


func _init(game: Game) -> void:
	_game = game
	var row := Look.add_box(self, false)
	row.add_theme_constant_override(&"separation", 14)
	row.add_child(_shield)
	_title = Look.add_label(row, "", &"Title")
	_accounts = Look.add_label(row)
	_accounts.custom_minimum_size.y = 32
	_accounts.vertical_alignment = VERTICAL_ALIGNMENT_CENTER


func _process(_delta: float) -> void:
	var campaign := _game.campaign
	var country := _game.selection.own_country()
	_shield.show_country(campaign.map, country)
	if country == 0:
		_title.text = "Eight Crowns"
		_accounts.text = "Click a country on the map to choose it."
		return
	var countries := campaign.countries
	_title.text = campaign.map.get_country_name(country)
	_accounts.text = (
		"%d gold (%+.1f last month)   ·   %d provinces   ·   %d armies"
		% [
			countries.get_float(country, &"Gold"),
			countries.get_float(country, &"Income") - countries.get_float(country, &"Upkeep"),
			campaign.map.get_owned_provinces(country).size(),
			campaign.armies.read_ints(&"Country").count(country),
		]
	)

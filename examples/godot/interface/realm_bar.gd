class_name RealmBar
extends PanelContainer
## The player's country and its accounts.

var _game: Game
var _country := 0
var _shield := Shield.new(26)
var _title: Label
var _welcome: Label
var _figures: BoxContainer
var _gold: Figure
var _armies: Figure
var _crowns: Figure


func _init(game: Game) -> void:
	_game = game
	var row := Look.add_box(self, false)
	row.add_theme_constant_override(&"separation", 14)
	row.custom_minimum_size.y = 32
	row.add_child(_shield)
	_title = Look.add_label(row, "", &"Title")
	_welcome = Look.add_label(row, "Click a country to rule it. Four crowns ★ win the game.")
	_figures = Look.add_box(row, false)
	_figures.add_theme_constant_override(&"separation", 24)
	_gold = Figure.new(_figures, _explain_gold)
	_armies = Figure.new(_figures, _explain_armies)
	_crowns = Figure.new(_figures, _explain_crowns)


func _process(_delta: float) -> void:
	var before := _country
	_country = _game.selection.own_country()
	if before == 0 and _country != 0:
		_game.hud.tell("Recruit and build in your provinces. Space starts the clock.")
	_shield.show_country(_game.campaign.map, _country)
	_welcome.visible = _country == 0
	_figures.visible = _country != 0
	_title.text = "Eight Crowns" if _country == 0 else _read("name")
	_gold.text = "%d gold (%+.1f)" % [_read("gold"), _read("balance")]
	_gold.modulate = Look.RED if _read("balance") < 0 else Color.WHITE
	_armies.text = "%d of %d armies" % [_read("army_count"), _read("army_limit")]
	_crowns.text = "%d of 4 crowns" % _read("crowns")


func _read(column: String) -> Variant:
	return _game.campaign.read(&"countries", _country, column)


func _explain_gold() -> String:
	var words := "Each month\nTaxes: %+.1f\nWages: %+.1f\nWith no gold left, an army deserts."
	return words % [_read("taxes"), -_read("wages")]


func _explain_armies() -> String:
	return Tips.sentence(
		_game.campaign.world.explain_stat(&"countries", _country, &"army_limit").text
	)


func _explain_crowns() -> String:
	return "Each star on the map is a crown.\nTake it by siege, and hold it until the peace."

class_name ArmyPanel
extends PanelContainer
## The selected army.

var _game: Game
var _shield := Shield.new(20)
var _title: Label
var _facts: Label
var _stats: StatList
var _hint: Label


func _init(game: Game) -> void:
	_game = game
	custom_minimum_size.x = 320
	var column := Look.add_box(self, true)
	var heading := Look.add_box(column, false)
	heading.add_child(_shield)
	_title = Look.add_label(heading, "", &"Title")
	_facts = Look.add_label(column)
	_stats = StatList.new(game.campaign, &"armies", [&"attack", &"speed", &"wage"])
	column.add_child(_stats)
	_hint = Look.add_label(column, "", &"Faded")


func _process(_delta: float) -> void:
	visible = _game.campaign.armies.has_row(_game.selection.army)
	if not visible:
		return
	_shield.show_country(_game.campaign.map, _read("country"))
	_title.text = _read("name")
	_facts.text = "%d of %d men\n%s" % [_read("men"), _read("unit.Troops.Men"), _doing()]
	_stats.show_row(_game.selection.army)
	_hint.text = "The lit land is %d days' march." % Selection.RANGE_DAYS
	if _game.selection.commands_army():
		_hint.text += " Right-click to order."


func _read(column: String) -> Variant:
	return _game.campaign.read(&"armies", _game.selection.army, column)


func _doing() -> String:
	var map := _game.campaign.map
	var place := map.get_province_name(_read("place"))
	if _read("foe") != 0:
		return "Fighting the %s in %s" % [_read("foe.name"), place]
	if _read("besieging"):
		return "Besieging %s: day %d of %d" % [place, _read("place.siege"), _read("place.defence")]
	if _read("marching"):
		var verb := "Fleeing" if _read("fleeing") else "Marching"
		return "%s to %s" % [verb, map.get_province_name(_read("goal"))]
	return "Camped in %s" % place

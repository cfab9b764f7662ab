class_name ProvincePanel
extends PanelContainer
## The selected province, and what its owner can do there. The buildings come from the data.

var _game: Game
var _province := 0
var _title: Label
var _facts: Label
var _stats: StatList
var _actions: GridContainer


func _init(game: Game) -> void:
	_game = game
	custom_minimum_size.x = 300
	var column := Look.add_box(self, true)
	_title = Look.add_label(column, "", &"Title")
	_facts = Look.add_label(column)
	_stats = StatList.new(game.campaign, &"provinces", [&"tax", &"defence", &"unrest"])
	column.add_child(_stats)
	_actions = Look.add_grid(column)
	game.campaign.opened.connect(_offer.bind(0))


func _process(_delta: float) -> void:
	if _game.selection.province != _province:
		_offer(_game.selection.province)
	visible = _province != 0
	if not visible:
		return
	var map := _game.campaign.map
	var holder := map.get_province_controller(_province)
	var lines: Array[String] = [
		"%s, development %d" % [_name_of(_read("terrain")), _read("development")]
	]
	var buildings := (_read("buildings") as Array).map(_name_of)
	if _read("project") != 0:
		buildings.append("%s (being built)" % _name_of(_read("project")))
	if buildings:
		lines.append(", ".join(buildings))
	if holder == 0:
		lines.append("Free land: an army that stays here takes it")
	elif holder != _read("owner"):
		lines.append("Occupied by %s" % map.get_country_name(holder))
	_title.text = map.get_province_name(_province)
	_facts.text = "\n".join(lines)
	_stats.show_row(_province)
	_actions.visible = _read("owner.player") == _game.link.own_player


func _offer(province: int) -> void:
	_province = province
	Look.clear(_actions)
	if province == 0:
		return
	_actions.add_child(ActionButton.new(_game, "Develop", &"Develop", [province]))
	_actions.add_child(ActionButton.new(_game, "Recruit", &"Recruit", [province]))
	for kind in _game.campaign.knowledge.get_members(&"Building"):
		var about := "%s\n%s" % [_name_of(kind), _game.tips.of_modifier(kind)]
		_actions.add_child(
			ActionButton.new(_game, _name_of(kind), &"Build", [province, kind], about)
		)


func _read(column: String) -> Variant:
	return _game.campaign.read(&"provinces", _province, column)


func _name_of(being: int) -> String:
	return _game.campaign.knowledge.get_being_name(being)

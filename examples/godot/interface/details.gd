class_name Details
extends PanelContainer
## The selected army or province, and what the player can do with it.

const DOINGS := {
	&"Rest": "Resting in",
	&"Plan": "Awaiting orders in",
	&"March": "Marching through",
	&"Siege": "Besieging",
	&"Conquer": "Taking",
	&"Retreat": "Retreating through",
	&"Muster": "Mustering in",
}

var _game: Game
var _campaign: Campaign
var _selection: Selection
var _country := 0
var _shield := Shield.new(20)
var _title: Label
var _facts: Label
var _hint: Label
var _claim: Button
var _develop: Button


func _init(game: Game) -> void:
	_game = game
	_campaign = game.campaign
	_selection = game.selection
	custom_minimum_size.x = 290
	var column := Look.add_box(self, true)
	var heading := Look.add_box(column, false)
	heading.add_child(_shield)
	_title = Look.add_label(heading, "", &"Title")
	_facts = Look.add_label(column)
	_hint = Look.add_label(column, "", &"Faded")
	_claim = Look.add_button(
		column, "", func() -> void: game.link.order(Order.Kind.CLAIM_COUNTRY, _country)
	)
	_develop = Look.add_button(
		column,
		"Develop for %d gold" % Economy.DEVELOPMENT_PRICE,
		func() -> void: game.link.order(Order.Kind.DEVELOP_PROVINCE, _selection.province)
	)


func _process(_delta: float) -> void:
	var is_army := _campaign.armies.has_row(_selection.army)
	visible = is_army or _selection.province != 0
	if not visible:
		return
	if is_army:
		_show_army(_selection.army)
	else:
		_show_province(_selection.province)
	var own := _selection.own_country()
	_shield.show_country(_campaign.map, _country)
	_hint.visible = is_army
	_develop.visible = not is_army and own != 0 and _country == own
	_claim.visible = own == 0 and _country != 0 and _campaign.player_of(_country) == 0
	if _claim.visible:
		_claim.text = "Rule %s" % _campaign.map.get_country_name(_country)


func _show_army(army: int) -> void:
	var armies := _campaign.armies
	var map := _campaign.map
	var state := _campaign.minds.get_state_name(army)
	var goal := armies.get_int(army, &"Goal")
	_country = armies.get_int(army, &"Country")
	var unit := _campaign.knowledge.get_being_name(armies.get_int(army, &"Unit"))
	_title.text = "%s of %s" % [unit, map.get_country_name(_country)]
	_facts.text = (
		"%d of %d men, attack %.1f\n%s %s"
		% [
			armies.get_int(army, &"Men"),
			armies.get_int(army, &"FullMen"),
			armies.get_float(army, &"Attack"),
			(
				DOINGS.get(state, "%s in" % state)
				if goal == 0 or state == &"Retreat"
				else DOINGS[&"March"]
			),
			map.get_province_name(armies.get_int(army, &"Province")),
		]
	)
	if goal != 0:
		_facts.text += " to %s" % map.get_province_name(goal)
	_hint.text = "The lit land is %d days' march." % Selection.RANGE_DAYS
	if _selection.commands_army():
		_hint.text += " Right-click to order."


func _show_province(province: int) -> void:
	var map := _campaign.map
	var development := map.get_province_development(province)
	_country = map.get_province_owner(province)
	_title.text = map.get_province_name(province)
	_facts.text = (
		"%s, %s\nDevelopment %d, last tax %.2f gold"
		% [
			map.get_terrain_name(map.get_province_terrain(province)),
			"unclaimed" if _country == 0 else "in " + map.get_country_name(_country),
			development,
			_campaign.provinces.get_float(province, &"Tax"),
		]
	)
	var can_pay := (
		_country != 0
		and _campaign.countries.get_float(_country, &"Gold") >= Economy.DEVELOPMENT_PRICE
	)
	_develop.disabled = not can_pay or development >= Economy.MOST_DEVELOPMENT

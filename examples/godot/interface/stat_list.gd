class_name StatList
extends HBoxContainer
## Some stats of a row, each with its breakdown as a tooltip.

var _campaign: Campaign
var _table: StringName
var _row := 0
var _figures := {}


func _init(campaign: Campaign, table: StringName, stats: Array[StringName]) -> void:
	_campaign = campaign
	_table = table
	add_theme_constant_override(&"separation", 16)
	for stat in stats:
		_figures[stat] = Figure.new(self, _explain.bind(stat))


func show_row(row: int) -> void:
	_row = row
	for stat: StringName in _figures:
		var value: float = _campaign.read(_table, row, stat)
		(_figures[stat] as Figure).text = "%s %s" % [stat.capitalize(), Tips.number(value)]


func _explain(stat: StringName) -> String:
	return Tips.sentence(_campaign.world.explain_stat(_table, _row, stat).text)

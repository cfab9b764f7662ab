class_name Tips
extends RefCounted
## The words of tooltips. They come from the data and the rules, so a mod's show too.

const AMOUNTS := {add = "%s%s", percent = "%s%s%%"}

var _campaign: Campaign


func _init(campaign: Campaign) -> void:
	_campaign = campaign


static func number(value: float) -> String:
	return String.num(value, 2).trim_suffix(".0")


static func sentence(text: String) -> String:
	return (text.left(1).to_upper() + text.substr(1)).replace("_", " ")


## What a building, a law or another modifier does.
func of_modifier(being: int) -> String:
	var lines := PackedStringArray()
	var tables: Dictionary = _campaign.knowledge.get_aspects(being).get("Modifiers", {})
	for table: String in tables:
		for stat: String in tables[table]:
			for part: String in tables[table][stat]:
				lines.append("  %s %s" % [sentence(stat), _amount(part, tables[table][stat][part])])
	return "\n".join(lines) if lines else "  No effect"


## The changes of a preview that a player cares about.
func of_changes(changes: Array) -> PackedStringArray:
	var lines := PackedStringArray()
	for change: Dictionary in changes:
		if change.kind == "apply":
			lines.append(change.text + "\n" + of_modifier(change.name))
		elif change.kind == "spawn" and change.table == "armies":
			lines.append("A new army")
		elif change.kind == "write" and change.name in ["gold", "development", "owner", "opinion"]:
			lines.append(change.text)
	return lines


## An amount may be a formula.
func _amount(part: String, amount: Variant) -> String:
	if amount is String:
		return "varies"
	if part == "times":
		return "× " + number(amount)
	return AMOUNTS[part] % ["+" if amount >= 0 else "", number(amount)]

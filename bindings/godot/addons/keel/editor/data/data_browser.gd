@tool
extends HSplitContainer
## The beings, the values that each ends up with, and the steps that shaped each value.

signal place_chosen(file: String, line: int)

const BeingList := preload("being_list.gd")
const Widgets := preload("../widgets.gd")

const MOST_ITEMS := 200

var beings := BeingList.new()
var values := Widgets.table(["Field", "Value", "From"])
var steps := Widgets.table(["Step", "Result", "Source", "Being", "Place"])
var title: Label
var _facts: Label
var _knowledge: KeelKnowledge


func _init() -> void:
	var right := VBoxContainer.new()
	var split := VSplitContainer.new()
	Widgets.fill(self, beings)
	Widgets.fill(self, right, 3.5)
	title = Widgets.heading(right)
	_facts = Widgets.caption(right)
	_facts.add_theme_color_override(&"font_color", Widgets.faint())
	Widgets.fill(right, split)
	Widgets.fill(split, values, 2.5)
	Widgets.fill(split, steps)
	beings.selected.connect(_show_being)
	values.item_selected.connect(_explain)
	values.item_activated.connect(_follow)
	steps.item_selected.connect(func() -> void: _lead_to(steps.get_selected().get_metadata(0)))


## While the data has errors, the last that built stays in view.
func show_data(knowledge: KeelKnowledge, has_sources: bool) -> void:
	if knowledge != null and knowledge != _knowledge:
		_knowledge = knowledge
		beings.show_beings(knowledge)
	_show_being(beings.chosen)
	if knowledge == null:
		_facts.text = (
			"The data has errors." + (" This is the last that built." if _knowledge else "")
		)
	elif not has_sources:
		title.text = "No data yet"
		_facts.text = 'Press "Add data folder", and choose where the game\'s JSON and CSV files are.'


func _show_being(being: String) -> void:
	values.clear()
	steps.clear()
	var id := _knowledge.find_being(being) if _knowledge else 0
	title.text = being if id else "Choose a being"
	_facts.text = ""
	if id == 0:
		return
	var users := Array(_knowledge.get_referrers(id).slice(0, 20)).map(_knowledge.get_being_name)
	_facts.text = (
		", ".join(_knowledge.get_concept_names(id))
		+ ("  ·  used by " + ", ".join(users) if users else "")
	)
	var root := values.create_item()
	var aspects := _knowledge.get_aspects(id)
	for aspect: String in aspects:
		_add_value(root, aspect, aspects[aspect], aspect, 0)


## The items of a list have no `path`, and share the steps of the list.
func _add_value(parent: TreeItem, key: String, value: Variant, path: String, depth: int) -> void:
	var item := parent.create_child()
	var is_field := not path.is_empty() and _knowledge.find_field(path) != 0
	var history: Array = _knowledge.explain(beings.chosen, path) if is_field else []
	item.set_text(0, key)
	item.set_metadata(0, history if is_field or depth == 0 else parent.get_metadata(0))
	item.set_metadata(1, value if value is StringName else null)
	item.collapsed = depth > 1 or value is Array
	if value is Dictionary:
		for inner: String in value:
			_add_value(item, inner, value[inner], path + "." + inner if path else "", depth + 1)
		return
	item.set_text(1, _brief(value))
	if value is Array:
		for index in mini(value.size(), MOST_ITEMS):
			_add_value(item, str(index), value[index], "", depth + 1)
	elif value is StringName:
		item.set_custom_color(1, Widgets.color("accent"))
		item.set_tooltip_text(1, "Double-click to go to %s" % value)
	if not history.is_empty():
		var last: Dictionary = history.back()
		if value is float:
			item.set_text(1, last["result"])
		var giver: String = last["being"]
		var via := "  (%s)" % giver if giver and giver.nocasecmp_to(beings.chosen) != 0 else ""
		item.set_text(2, _place(last) + via)
		item.set_custom_color(2, Widgets.faint())


func _brief(value: Variant) -> String:
	if value is float:
		# Nine places hide the rounding of fixed point.
		return Widgets.number(
			snappedf(value, 1e-9) if absf(value) > 1e-4 and absf(value) < 1e9 else value
		)
	if value is not Array:
		return String(value) if value is StringName else str(value)
	var items: Array = value
	if items.size() > 8 or items.any(func(item: Variant) -> bool: return item is Dictionary):
		return "1 item" if items.size() == 1 else "%d items" % items.size()
	return "[%s]" % ", ".join(items.map(_brief))


func _place(step: Dictionary) -> String:
	return "%s:%d" % [step["file"], step["line"]] if step["line"] else str(step["file"])


func _explain() -> void:
	steps.clear()
	var root := steps.create_item()
	var history: Array = values.get_selected().get_metadata(0)
	for step: Dictionary in history:
		var item := root.create_child()
		var cells: Array = [
			step["action"], step["result"], step["source"], step["being"], _place(step)
		]
		for column in cells.size():
			item.set_text(column, cells[column])
		item.set_metadata(0, step)


func _follow() -> void:
	var item := values.get_selected()
	var history: Array = item.get_metadata(0)
	if item.get_metadata(1) != null:
		beings.chosen = item.get_metadata(1)
		beings.search.clear()
		beings.show_beings(_knowledge)
		_show_being.call_deferred(beings.chosen)
	elif not history.is_empty():
		_lead_to(history.back())


func _lead_to(step: Dictionary) -> void:
	place_chosen.emit(step["file"], step["line"])

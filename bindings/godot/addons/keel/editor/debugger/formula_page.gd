@tool
extends HSplitContainer
## Formulas with their values of the moment, and a plot of those that are ticked.

signal changed
signal commanded(command: Array)

const Plot := preload("plot.gd")
const Widgets := preload("../widgets.gd")

var field := LineEdit.new()
var list := Widgets.table(["Formula", "Value"])
var plot := Plot.new()
var status: Label
var _added := 0


func _init() -> void:
	var left := VBoxContainer.new()
	Widgets.fill(self, left)
	Widgets.fill(self, plot, 1.4)
	field.placeholder_text = "A formula, as in: sum(t in towns: t.people)"
	field.text_submitted.connect(_add)
	left.add_child(field)
	Widgets.fill(left, list)
	status = Widgets.caption(left)
	status.mouse_filter = MOUSE_FILTER_PASS
	status.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	status.text_overrun_behavior = TextServer.OVERRUN_NO_TRIMMING
	status.max_lines_visible = 3
	status.hide()
	list.hide_folding = true
	list.set_column_expand_ratio(0, 2)
	list.create_item()
	list.item_edited.connect(_on_list_changed)
	list.button_clicked.connect(_on_button_clicked)


func get_plotted() -> PackedStringArray:
	return PackedStringArray(plot.colors.keys())


func add_to_request(request: Dictionary) -> void:
	request.formulas = list.get_root().get_children().map(_formula_of)


func show_answer(answer: Dictionary) -> void:
	for formula: String in answer.samples:
		plot.add_samples(formula, answer.samples[formula])
	plot.end_at(answer.clock.tick)
	var refusal := ""
	for item in list.get_root().get_children():
		var value: Dictionary = answer.formulas.get(_formula_of(item), {})
		if value.is_empty():
			continue
		refusal = value.get("refusal", refusal)
		item.set_text(1, Widgets.one_line(value.get("text", refusal)))
		item.set_custom_color(1, Widgets.color("error" if value.has("refusal") else "font"))
		if value.get("number") != null:
			plot.add_samples(_formula_of(item), [float(answer.clock.tick), float(value.number)])
	Widgets.show_status(status, "", refusal)
	status.visible = not refusal.is_empty()


func _formula_of(item: TreeItem) -> String:
	return item.get_text(0)


func _add(text: String) -> void:
	var formula := text.strip_edges()
	field.clear()
	if formula and formula not in list.get_root().get_children().map(_formula_of):
		var item := list.get_root().create_child()
		item.set_cell_mode(0, TreeItem.CELL_MODE_CHECK)
		item.set_editable(0, true)
		item.set_checked(0, true)
		item.set_text(0, formula)
		item.set_custom_color(0, Plot.color_of(_added))
		_added += 1
		if Widgets.icon(&"Remove"):
			item.add_button(1, Widgets.icon(&"Edit"), 0, false, "Edit")
			item.add_button(1, Widgets.icon(&"Remove"), 1, false, "Remove")
	_choose_plotted()
	commanded.emit(["retry"])


func _on_button_clicked(item: TreeItem, _column: int, id: int, _button: int) -> void:
	if id == 0:
		field.text = _formula_of(item)
		field.grab_focus()
		field.caret_column = field.text.length()
	item.free()
	_on_list_changed()


func _on_list_changed() -> void:
	_choose_plotted()
	changed.emit()


func _choose_plotted() -> void:
	var colors := {}
	for item in list.get_root().get_children():
		if item.is_checked(0):
			colors[_formula_of(item)] = item.get_custom_color(0)
	plot.colors = colors

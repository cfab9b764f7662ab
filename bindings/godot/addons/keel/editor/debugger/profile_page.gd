@tool
extends VBoxContainer
## What each rule has cost since this page was opened, dearest first.

signal commanded(command: Array)
signal place_chosen(file: String, line: int)

const Widgets := preload("../widgets.gd")

var status: Label
var list := Widgets.table(["Rule", "Share", "ms a tick", "Runs", "Rows", "One by one", "Runs on"])


func _init() -> void:
	var bar := Widgets.row(self)
	status = Widgets.caption(bar)
	Widgets.button(bar, "Clear", &"Clear", commanded.emit.bind(["clear_profile"]))
	list.hide_folding = true
	list.set_column_expand_ratio(0, 2)
	list.set_column_expand_ratio(6, 6)
	for column in range(1, 6):
		list.set_column_title_alignment(column, HORIZONTAL_ALIGNMENT_RIGHT)
	list.item_activated.connect(_open)
	Widgets.fill(self, list)


func add_to_request(request: Dictionary) -> void:
	request.profile = true


func show_answer(answer: Dictionary) -> void:
	if not answer.has("profile"):
		return
	var rules: Array = answer.profile.rules
	var ticks := maxi(answer.profile.ticks, 1)
	var total := 0.0
	for rule: Dictionary in rules:
		total += rule.nanoseconds
	rules.sort_custom(_is_dearer)
	var items := Widgets.resize(list, rules.size())
	for index in items.size():
		var rule: Dictionary = rules[index]
		var share: float = rule.nanoseconds / maxf(total, 1)
		var way := "blocks" if rule.is_on_blocks else "rows"
		if rule.reason:
			way += (", but " if rule.is_on_blocks else ", since ") + rule.reason
		var times := ["%.0f%%" % (share * 100), "%.3f" % (rule.nanoseconds / 1e6 / ticks)]
		var counts := [rule.runs, rule.rows, rule.rows_one_by_one].map(Widgets.count)
		Widgets.set_texts(items[index], [rule.name] + times + counts + [way])
		items[index].set_metadata(0, rule)
		items[index].set_custom_bg_color(1, Color(Widgets.color("accent"), share * 0.6))
		items[index].set_custom_color(6, Widgets.faint())
		for column in range(1, 6):
			items[index].set_text_alignment(column, HORIZONTAL_ALIGNMENT_RIGHT)
	var facts := [total / 1e6 / ticks, Widgets.count(answer.profile.ticks)]
	status.text = "%.3f ms a tick, over %s ticks. Double-click a rule to open it." % facts


func _is_dearer(one: Dictionary, other: Dictionary) -> bool:
	return [-one.nanoseconds, one.name] < [-other.nanoseconds, other.name]


func _open() -> void:
	var rule: Dictionary = list.get_selected().get_metadata(0)
	place_chosen.emit(rule.file, rule.line)

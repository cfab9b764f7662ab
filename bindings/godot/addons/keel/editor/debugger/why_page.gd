@tool
extends VBoxContainer
## Each recent write to one stored cell, newest first.

signal commanded(command: Array)
signal place_chosen(file: String, line: int)

const Widgets := preload("../widgets.gd")

var field: LineEdit
var status: Label
var list := Widgets.table(["Tick", "Written by", "Before", "After", "Place", "Mod"])


func _init() -> void:
	var bar := Widgets.row(self)
	field = Widgets.search_box(bar, "A stored cell, as in: countries[3].gold")
	field.size_flags_horizontal = SIZE_EXPAND_FILL
	field.text_submitted.connect(ask)
	Widgets.tool(bar, "Ask again", &"Reload", func() -> void: ask(field.text))
	status = Widgets.caption(bar)
	status.size_flags_stretch_ratio = 2
	status.mouse_filter = MOUSE_FILTER_PASS
	list.hide_folding = true
	list.set_column_expand_ratio(1, 2)
	list.set_column_expand_ratio(4, 2)
	list.item_activated.connect(_open)
	Widgets.fill(self, list)
	clear()


func clear() -> void:
	list.clear()
	Widgets.show_status(status, "Enter a cell, or double-click one under Tables.", "")


func ask(cell: String) -> void:
	field.text = cell
	clear()
	if not cell.strip_edges().is_empty():
		commanded.emit(["why", cell])


## The past is played again only when it is asked about.
func add_to_request(_request: Dictionary) -> void:
	pass


func show_answer(answer: Dictionary) -> void:
	if not answer.has("why"):
		return
	var why: Dictionary = answer.why
	var writes: Array = why.get("writes", [])
	var items := Widgets.resize(list, writes.size())
	for index in items.size():
		var write: Dictionary = writes[-1 - index]
		var writer: String = ("%s %s" % [write.kind, write.name]).strip_edges()
		writer += ", within " + write.via if write.via else ""
		var place: String = "%s:%d" % [write.file.get_file(), write.line] if write.line else ""
		var tick := Widgets.count(write.tick)
		Widgets.set_texts(items[index], [tick, writer, write.before, write.after, place, write.mod])
		items[index].set_metadata(0, write)
		items[index].set_custom_color(4, Widgets.color("accent"))
		items[index].set_tooltip_text(4, "Double-click to open " + write.file if place else "")
	var total: int = writes.size() + why.get("omitted", 0)
	var span := [Widgets.count(why.get("since", 0)), Widgets.count(answer.clock.tick)]
	var summary := "1 write" if total == 1 else "%s writes" % Widgets.count(total)
	summary += " from tick %s to %s" % span
	if total > writes.size():
		summary += ", of which these are the last %s" % Widgets.count(writes.size())
	Widgets.show_status(status, summary, why.refusal)


func _open() -> void:
	var write: Dictionary = list.get_selected().get_metadata(0)
	if write.line > 0:
		place_chosen.emit(write.file, write.line)

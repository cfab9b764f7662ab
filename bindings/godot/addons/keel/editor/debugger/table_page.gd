@tool
extends HSplitContainer
## A world's tables, the rows of one, and the row that is selected.

signal changed
signal commanded(command: Array)
signal why_asked(cell: String)

const Grid := preload("grid.gd")
const RowView := preload("row_view.gd")
const Widgets := preload("../widgets.gd")

var list := Widgets.table(["Table", "Rows"])
var filter: LineEdit
var status: Label
var grid := Grid.new()
var row := RowView.new()
var _table := ""
var _row := 0
## By table: the filter that was last entered.
var _filters := {}


func _init() -> void:
	var right := HSplitContainer.new()
	var middle := VBoxContainer.new()
	list.custom_minimum_size.x = 180 * Widgets.scale
	list.set_column_expand(1, false)
	list.set_column_custom_minimum_width(1, int(80 * Widgets.scale))
	list.set_column_title_alignment(1, HORIZONTAL_ALIGNMENT_RIGHT)
	list.item_selected.connect(_choose_table)
	add_child(list)
	Widgets.fill(self, right)
	Widgets.fill(right, middle, 1.8)
	Widgets.fill(right, row)
	var bar := Widgets.row(middle)
	filter = Widgets.search_box(bar, "Filter, as in: id > 10")
	filter.size_flags_horizontal = SIZE_EXPAND_FILL
	filter.text_submitted.connect(_set_filter)
	filter.text_changed.connect(_on_filter_typed)
	status = Widgets.caption(bar)
	status.mouse_filter = MOUSE_FILTER_PASS
	status.horizontal_alignment = HORIZONTAL_ALIGNMENT_RIGHT
	Widgets.fill(middle, grid)
	grid.changed.connect(changed.emit)
	grid.row_selected.connect(_select_row)
	grid.cell_activated.connect(_ask_why)
	row.cell_activated.connect(_ask_why)
	row.hide()


func add_to_request(request: Dictionary) -> void:
	request.page = {"table": _table, "filter": _filters.get(_table, "")}
	grid.add_to_request(request.page)
	if _row != 0:
		request.row = _row


func show_answer(answer: Dictionary) -> void:
	if not answer.has("page") or answer.page.asked_for != _table:
		return
	var page: Dictionary = answer.page
	if page.table != _table:
		_show_table(page.table)
	var total := 0
	var items := Widgets.resize(list, answer.tables.size())
	for index in items.size():
		var table: Dictionary = answer.tables[index]
		Widgets.set_texts(items[index], [table.name, Widgets.count(table.rows)])
		items[index].set_text_alignment(1, HORIZONTAL_ALIGNMENT_RIGHT)
		items[index].set_custom_color(1, Widgets.faint())
		if table.name == _table:
			total = table.rows
			if not items[index].is_selected(0):
				items[index].select(0)
	var part := "" if page.matches == total else Widgets.count(page.matches) + " of "
	var counted := "%s%s %s" % [part, Widgets.count(total), "row" if total == 1 else "rows"]
	Widgets.show_status(status, counted, page.get("refusal", ""))
	grid.show_page(page, _row)
	if answer.has("row") and [answer.row.table, answer.row.id] == [_table, _row]:
		row.show_row(answer.row)


func _choose_table() -> void:
	var table := list.get_selected().get_text(0)
	if table != _table:
		_show_table(table)
		changed.emit()


func _show_table(table: String) -> void:
	_table = table
	_row = 1 if table == "global" else 0
	row.hide()
	filter.text = _filters.get(table, "")
	grid.reset()


func _on_filter_typed(text: String) -> void:
	if text.is_empty():
		_set_filter(text)


func _set_filter(text: String) -> void:
	_filters[_table] = text
	grid.scroll.set_value_no_signal(0)
	commanded.emit(["retry"])


func _select_row(id: int) -> void:
	_row = id
	changed.emit()


func _ask_why(column: String) -> void:
	why_asked.emit(column if _table == "global" else "%s[%d].%s" % [_table, _row, column])

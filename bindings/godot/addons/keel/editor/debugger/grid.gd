@tool
extends HBoxContainer
## The rows of a table that fit in view. Its scroll bar stands for all, which stay in the game.

signal changed
signal row_selected(id: int)
## A stored cell of the selected row has been double-clicked.
signal cell_activated(column: String)

const Widgets := preload("../widgets.gd")

const WIDEST := 260

var tree := Widgets.table(["id"])
var scroll := VScrollBar.new()
## A column's name, with a `-` before it for the highest first.
var _order := ""
var _columns: Array = []
## They only grow, so that the columns keep still while the values change.
var _widths := PackedInt32Array()


func _init() -> void:
	add_theme_constant_override(&"separation", 0)
	Widgets.fill(self, tree)
	add_child(scroll)
	tree.select_mode = Tree.SELECT_SINGLE
	tree.hide_folding = true
	tree.column_title_clicked.connect(_sort.unbind(1))
	tree.cell_selected.connect(_on_selected)
	tree.item_activated.connect(_on_activated)
	tree.gui_input.connect(_on_input)
	scroll.step = 1
	scroll.value_changed.connect(changed.emit.unbind(1))


func reset() -> void:
	_order = ""
	scroll.set_value_no_signal(0)


func add_to_request(page: Dictionary) -> void:
	page.merge({"order": _order, "first": int(scroll.value), "count": _rows_in_view()})


func show_page(page: Dictionary, selected: int) -> void:
	var selected_column := maxi(tree.get_selected_column(), 0)
	if page.columns != _columns:
		_columns = page.columns
		selected_column = 0
		tree.clear()
		tree.columns = _columns.size() + 1
		_widths.clear()
		_widths.resize(tree.columns)
	scroll.set_block_signals(true)
	scroll.max_value = page.matches
	scroll.page = _rows_in_view()
	scroll.set_block_signals(false)
	scroll.visible = page.matches > _rows_in_view()
	tree.set_block_signals(true)
	tree.deselect_all()
	var items := Widgets.resize(tree, page.rows.size())
	for index in items.size():
		var row: Dictionary = page.rows[index]
		Widgets.set_texts(items[index], [str(row.id)] + row.cells)
		if row.id == selected:
			items[index].select(selected_column)
	tree.set_block_signals(false)
	for column in tree.columns:
		_show_column(column, page.order, items, selected)


func _show_column(column: int, order: String, items: Array[TreeItem], selected: int) -> void:
	var about: Dictionary = _columns[column - 1] if column > 0 else {"name": "id", "type": "int"}
	var title: String = about.name + {about.name: " ↑", "-" + about.name: " ↓"}.get(order, "")
	var is_number: bool = about.type in ["int", "fixed"]
	var side := HORIZONTAL_ALIGNMENT_RIGHT if is_number else HORIZONTAL_ALIGNMENT_LEFT
	var tint := Widgets.color("accent" if about.get("kind") in ["derived", "stat"] else "font")
	var longest := title
	for item in items:
		item.set_text_alignment(column, side)
		item.set_custom_color(column, tint if column > 0 else Widgets.faint())
		var is_selected := int(item.get_text(0)) == selected
		item.set_custom_bg_color(column, Color(Widgets.color("accent"), 0.12 * int(is_selected)))
		if item.get_text(column).length() > longest.length():
			longest = item.get_text(column)
	var width := maxf(_measure(longest), _measure(title)) + 28 * Widgets.scale
	_widths[column] = maxi(_widths[column], int(minf(width, WIDEST * Widgets.scale)))
	tree.set_column_title(column, title)
	tree.set_column_title_alignment(column, side)
	tree.set_column_expand(column, false)
	tree.set_column_clip_content(column, true)
	tree.set_column_custom_minimum_width(column, _widths[column])


func _measure(text: String) -> float:
	var font_size := tree.get_theme_font_size(&"font_size")
	return tree.get_theme_font(&"font").get_string_size(text, 0, -1, font_size).x


func _rows_in_view() -> int:
	var first := tree.get_root().get_first_child() if tree.get_root() else null
	var height := tree.get_item_area_rect(first).size.y if first else 32 * Widgets.scale
	height += tree.get_theme_constant(&"v_separation")
	# The titles, the margins and the sideways scroll bar take up to three rows.
	return maxi(int(tree.size.y / height) - 3, 1)


func _sort(column: int) -> void:
	var wanted: String = _columns[column - 1].name if column > 0 else ""
	_order = wanted if wanted.is_empty() or _order == "-" + wanted else "-" + wanted
	scroll.set_value_no_signal(0)
	changed.emit()


func _on_selected() -> void:
	row_selected.emit(int(tree.get_selected().get_text(0)))


func _on_activated() -> void:
	var column := tree.get_selected_column()
	if column > 0 and _columns[column - 1].kind == "stored":
		cell_activated.emit(_columns[column - 1].name)


func _on_input(event: InputEvent) -> void:
	var rows := 0.0
	if event is InputEventMouseButton and event.pressed and not event.shift_pressed:
		rows = {MOUSE_BUTTON_WHEEL_UP: -3, MOUSE_BUTTON_WHEEL_DOWN: 3}.get(event.button_index, 0)
	elif event is InputEventPanGesture and absf(event.delta.y) > absf(event.delta.x):
		rows = signf(event.delta.y) * ceilf(absf(event.delta.y))
	elif event is InputEventKey and event.pressed:
		rows = {KEY_PAGEUP: -1, KEY_PAGEDOWN: 1}.get(event.keycode, 0) * scroll.page
	if rows != 0:
		scroll.value += rows
		tree.accept_event()
